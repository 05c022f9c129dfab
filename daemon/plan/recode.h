/* Effects are written for RGB in one curve. Images in YUV, or with other curves, get a pass between
 * them and the plan.
 *
 * A mean of colours commutes with the YUV matrix. So a plan that only takes means, between images
 * of one kind, is left to work on their codes. That is cheaper, and rounds nothing that stays. */
#pragma once

#include "plan/plan.h"

/* Inserts those passes, and leaves the plan ordered. An executor calls this once, before
 * plan_resolve. */
bool plan_recode(struct plan *plan);
