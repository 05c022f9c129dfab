/* Gives a pass's regions to a shader that includes shaders/regions.glsl. */
#pragma once

#include "gles/painter.h"

/* Sets the region uniforms of the program in use. The shader considers a region for the texels
 * within `margin` pixels of it. */
void upload_regions(const struct painter *painter, const struct draw *draw,
                    const struct region *regions, int count, int margin);
