/* Gives a pass's regions to a shader that includes shaders/regions.glsl. */
#pragma once

#include "gles/painter.h"

/* For the program in use. A texel is near a region if it lies within `margin` pixels of it. */
void upload_regions(const struct painter *painter, const struct draw *draw,
                    const struct region *regions, int count, int margin);
