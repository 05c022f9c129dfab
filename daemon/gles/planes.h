/* A GPU reads and writes each plane of a YUV image as an image of its own. */
#pragma once

#include "plan/plan.h"

struct plane_view;

/* Replaces each YUV source and output of an ordered plan by one for each plane, with passes that
 * join and split them. It lists the planes' images in `views`. */
bool planes_take_apart(struct plan *plan, struct plane_view **views);

/* Points the views at their images' memory. Call it just before the plan runs, since a new image
 * gets its memory only then. */
void planes_refresh(struct plane_view *views);
