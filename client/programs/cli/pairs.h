/* The motion both ways between two frames, as velocity:show=pair gives it. */
#pragma once

#include <blurd.h>

/* Returns four floats for each pixel, for the caller to destroy. `effects` is text, or NULL: what
 * is done to both frames first. `spare` is a pair of the same size to write over, or NULL. */
struct blurd_buffer *pair_estimate(struct blurd *blurd, const char *effects,
                                   struct blurd_buffer *earlier, struct blurd_buffer *later,
                                   const char *quality, struct blurd_buffer *spare,
                                   struct blurd_error *error);

/* The way from the earlier frame's pixel to the later frame, and then from the later one's back.
 * The place is in the pair's own pixels, and is clamped. The vectors are in the frames' pixels. */
const float *pair_at(const struct blurd_buffer *pair, int x, int y);

bool pair_is_cut(const struct blurd_buffer *pair);
