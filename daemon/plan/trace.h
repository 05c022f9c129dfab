/* The mean of a picture along any path of affine transforms.
 *
 * A stretch of the path that is nearly straight is cut into equal blocks. One short blur then
 * serves for all of them, and a tap for each block puts it in place. A stretch that bends too much
 * for that is halved, until it is short enough for a tap every pixel or so. Where the path
 * shrinks the picture, the taps read a level of its pyramid. */
#pragma once

#include "plan/plan.h"

/* Gives the transform from output to input positions at a time from 0 to 1. */
typedef struct affine trace_fn(const void *context, double time);

/* Averages `input` along `path`, and adds the path's reach to the plan's. */
struct pass *plan_trace(struct plan *plan, struct pass *input, trace_fn *path, const void *context);

/* The poses of a PASS_TRACE differ from their mean by no more than this affine_drift. */
#define TRACE_MAX_DRIFT 0.02
#define TRACE_MAX_TAPS 64

/* Two ways to rewrite a PASS_TRACE. trace_by_blocks treats it like any other path. trace_by_cells
 * takes many taps, for an executor that simplifies them in each cell of the picture. */
struct pass *trace_by_blocks(struct plan *plan, const struct pass *pass);
struct pass *trace_by_cells(struct plan *plan, const struct pass *pass);
