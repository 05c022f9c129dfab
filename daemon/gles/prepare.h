/* Fits a plan to a GPU's textures, and works out how much memory those take. No GL is called. */
#pragma once

#include "plan/executor.h"

/* The executor's `prepare`. A pass that fits no texture gives ERROR_LIMIT. */
bool gles_prepare(const struct executor *executor, struct plan *plan);

/* The output that is a pass's only reader, and so can draw it straight to its image, or NULL. */
const struct plan_output *sole_output_of(const struct plan *plan, const struct pass *pass);
