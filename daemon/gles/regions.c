/* Packs regions, and an index of them by strip, into uniform blocks. */
#include "gles/regions.h"

#include <string.h>

/* regions.glsl cuts the target into this many strips each way. */
#define STRIPS 32

/* The three uniform blocks of regions.glsl. GLES guarantees only 16 KB for a block. */
struct blocks {
    float sides[MIX_MAX_REGIONS][4], corners[MIX_MAX_REGIONS][4];
    uint32_t strips[2][STRIPS][MIX_MAX_REGIONS / 32]; /* a bit for each region in a strip */
};

static void mark_strips(struct blocks *blocks, enum axis axis, struct span texels, int size,
                        int region)
{
    int side = divide_up(size, STRIPS);
    for (int strip = texels.start / side; strip * side < texels.end; strip++)
        blocks->strips[axis][strip][region / 32] |= 1U << region % 32;
}

/* Fills in the regions that touch the target, in their order. Returns how many. */
static int describe_regions(struct blocks *blocks, const struct region *regions, int given,
                            int margin, const struct surface *target)
{
    int count = 0, width = target->texture->width, height = target->texture->height;
    for (const struct region *region = regions; region < regions + given; region++) {
        struct rect bounds = rect_grow(region_bounds(region), margin, margin);
        struct rect texels = rect_intersection(
            rect_of_size(width, height),
            (struct rect){{bounds.x.start - target->x, bounds.x.end - target->x},
                          {bounds.y.start - target->y, bounds.y.end - target->y}});
        /* The last region is always kept, since a mix that `joins` expects it there. */
        if (rect_is_empty(texels) && region < regions + given - 1)
            continue;
        memcpy(blocks->sides[count],
               (float[]){region->left, region->top, region->right, region->bottom},
               sizeof blocks->sides[count]);
        memcpy(blocks->corners[count], region->corners, sizeof blocks->corners[count]);
        if (!rect_is_empty(texels)) {
            mark_strips(blocks, AXIS_X, texels.x, width, count);
            mark_strips(blocks, AXIS_Y, texels.y, height, count);
        }
        count++;
    }
    return count;
}

void upload_regions(const struct painter *painter, const struct draw *draw,
                    const struct region *regions, int count, int margin)
{
    glUniform2i(painter_uniform(painter, "position"), draw->target.x, draw->target.y);
    struct blocks blocks = {0};
    glUniform1i(painter->program->count,
                describe_regions(&blocks, regions, count, margin, &draw->target));
    glBufferData(GL_UNIFORM_BUFFER, sizeof blocks, &blocks, GL_STREAM_DRAW);
    glBindBufferRange(GL_UNIFORM_BUFFER, CORNERS_BLOCK, painter->tap_buffer,
                      offsetof(struct blocks, corners), sizeof blocks.corners);
    glBindBufferRange(GL_UNIFORM_BUFFER, STRIPS_BLOCK, painter->tap_buffer,
                      offsetof(struct blocks, strips), sizeof blocks.strips);
    glUniform2i(painter_uniform(painter, "strip_sides"),
                divide_up(draw->target.texture->width, STRIPS),
                divide_up(draw->target.texture->height, STRIPS));
}
