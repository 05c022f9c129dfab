/* The blocking render, for the library's other files. */
#pragma once

#include "lib/connection.h"

/* Submits a request in any mode, and waits. `result` is filled in on success, but its lists of
 * warnings and outputs are no longer valid. */
bool render_and_wait(struct blurd *blurd, const struct blurd_request *request, Blurd__Mode mode,
                     struct blurd_result *result, struct blurd_error *error);
