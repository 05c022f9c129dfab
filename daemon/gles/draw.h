/* Drawing one pass into one texture. */
#pragma once

#include "gles/painter.h"

/* Sets the draw's target, program and inputs. Returns false as painter_use does. */
bool draw_set_up(struct painter *painter, struct draw *draw, struct error *error);

/* Once it is set up, draws as much more of `rect` as the pace allows. `done` starts at 0, and says
 * how far it is. Returns whether that was the last of it. */
bool draw_part(struct painter *painter, const struct draw *draw, struct rect rect, int64_t *done);

/* Adds a draw of `rect` to the counters. */
void draw_count(const struct draw *draw, struct rect rect);
