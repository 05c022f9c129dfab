#pragma once

#include "plan/plan.h"

/* The gaussian blur, for the effects that build on it. */
struct pass *gaussian_blur(struct plan *plan, struct pass *input, double sigma);
