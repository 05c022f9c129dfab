/* A line blur of middling length, by running sums down a sheared copy of the picture's rows. */
#pragma once

#include "cpu/tile/tile.h"

/* Whether a PASS_LINE is steep enough and short enough for it. */
bool line_suits_shear(const struct pass *line);

/* How many rounded products make a pixel in fixed point. */
int shear_roundings(const struct pass *line);

bool render_sheared(struct tiler *tiler, const struct pass *line, const struct view *to);
