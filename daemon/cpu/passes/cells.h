/* A pass of taps, simplified in each small cell of the picture. */
#pragma once

#include "cpu/passes/group.h"

/* Whether the taps allow it, or are nearly shifts and stray from those evenly to both sides. Taking
 * them for shifts within a small cell then moves nothing, and only changes the blur's length a
 * little. */
bool taps_suit_cells(const struct pass *pass);
bool render_cells(struct tiler *tiler, const struct pass *pass, struct rect reads,
                  const struct view *to);
