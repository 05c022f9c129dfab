/* Checks a codec worker's answer. The worker has parsed an untrusted file, so its answer is
 * untrusted too. */
#pragma once

#include "codec.pb-c.h"
#include "codec/pool.h"

#define WORKER_NAME "blurd-codec"

/* Fills in the task's results, and may take the outcome's identity. Fails if the worker did. */
bool outcome_read(struct codec_task *task, Codec__Outcome *outcome, struct error *error);
