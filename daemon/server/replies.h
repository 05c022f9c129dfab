/* Builds and sends each kind of reply. All return what channel_send does. */
#pragma once

#include "proto/channel.h"
#include "render/job.h"

int reply_error(struct channel *channel, uint64_t id, const struct error *error);
int reply_done(struct channel *channel, uint64_t id);
int reply_hello(struct channel *channel, uint64_t id, uint32_t version);
int reply_rendered(struct channel *channel, uint64_t id, const struct job *job);
/* `encodings` has a bit for each Blurd__Encoding to list. */
int reply_description(struct channel *channel, uint64_t id, uint32_t encodings);
int reply_info(struct channel *channel, uint64_t id, const struct backends *backends);
