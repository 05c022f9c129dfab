/* Puts a render request on the wire. */
#pragma once

#include "lib/buffer.h"

/* `request` is of our own size. Fills in the formats of the new buffers that it asks for. */
bool request_send(struct blurd *blurd, const struct blurd_request *request, Blurd__Mode mode,
                  enum blurd_format formats[BLURD_MAX_OUTPUTS], struct pending *pending,
                  struct blurd_error *error);
