/* Drawing one pass into one texture. */
#pragma once

#include "gles/painter.h"

/* Sets the draw's target, program and inputs. Returns false as painter_use does. */
bool draw_set_up(struct painter *painter, struct draw *draw, struct error *error);

/* Draws as much more of `rect` as the pace allows, after draw_set_up. `done` starts at 0, and
 * tracks the progress. Returns whether the draw is complete. */
bool draw_part(struct painter *painter, const struct draw *draw, struct rect rect, int64_t *done);

/* Adds a draw of `rect` to the counters. */
void draw_count(const struct draw *draw, struct rect rect);
