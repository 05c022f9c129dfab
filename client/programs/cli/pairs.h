/* Optical flow in both directions between two frames, as velocity:show=pair gives it. */
#pragma once

#include <blurd.h>

/* Returns a buffer of four floats a pixel, for the caller to destroy. `effects` is the text of a
 * chain to apply to both frames first, or NULL. `spare` is a pair of the same size to write over,
 * or NULL. */
struct blurd_buffer *pair_estimate(struct blurd *blurd, const char *effects,
                                   struct blurd_buffer *earlier, struct blurd_buffer *later,
                                   const char *quality, struct blurd_buffer *spare,
                                   struct blurd_error *error);

/* The two vectors at a point: forward from the earlier frame's pixel, then backward from the later
 * frame's. The point is in the pair's pixels, and is clamped. The vectors are in the frames'
 * pixels. */
const float *pair_at(const struct blurd_buffer *pair, int x, int y);

bool pair_is_cut(const struct blurd_buffer *pair);
