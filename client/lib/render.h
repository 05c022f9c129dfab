#pragma once

#include "lib/connection.h"

/* `result` is filled in on success. */
bool render_and_wait(struct blurd *blurd, const struct blurd_request *request, Blurd__Mode mode,
                     struct blurd_result *result, struct blurd_error *error);
