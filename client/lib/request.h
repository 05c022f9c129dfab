/* Puts a render request on the wire. */
#pragma once

#include "lib/buffer.h"

/* Sends a request that read_sized has copied. Fills `formats` with those of the new buffers that it
 * asks for. */
bool request_send(struct blurd *blurd, const struct blurd_request *request, Blurd__Mode mode,
                  enum blurd_format formats[BLURD_MAX_OUTPUTS], struct pending *pending,
                  struct blurd_error *error);
