/* The steps of shaders/distance.h. Each is stored, and reads the one before it where that lies. */
#include "cpu/tile/tile.h"

/* As in a shader this is a global, which a thread has while it works on one rectangle. */
static _Thread_local struct view input;

#include "shaders/maths.h"

static inline vec4 read_input(int x, int y)
{
    x = clampi(x, input.rect.x.start, input.rect.x.end - 1);
    y = clampi(y, input.rect.y.start, input.rect.y.end - 1);
    return input.pitch == 1 ? ZERO4 + *view_at(&input, x, y) : view_read(&input, x, y);
}

#define INPUT read_input
#include "shaders/distance.h"

/* Whether a search from anywhere in the tile would go all the way to its limit, and find nothing.
 */
static bool is_deep_inside(const struct pass *pass, struct rect tile)
{
    struct rect reads = rect_intersection(pass_reads(pass, 0, tile), input.rect);
    for (int y = reads.y.start; y < reads.y.end; y++) {
        for (int x = reads.x.start; x < reads.x.end; x++) {
            const float *at = view_at(&input, x, y);
            if (pass->distance.step == DISTANCE_CROSSINGS
                    ? at[0] < 0.5F
                    : at[2] < 0 || min(at[0], at[1]) < NO_CROSSING)
                return false;
        }
    }
    return true;
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    enum distance_step step = pass->distance.step;
    const struct pass *before = pass->inputs[0];
    if (step != DISTANCE_GREY)
        input = tile_data_view(tiler, before, before->needed);
    else if (!tile_fetch(tiler, pass, 0, pass_reads(pass, 0, to->rect), &input))
        return false;
    float limit = (float)pass->distance.limit;
    bool is_deep =
        (step == DISTANCE_CROSSINGS || step == DISTANCE_NEAREST) && is_deep_inside(pass, to->rect);
    struct view own = tile_data_view(tiler, pass, to->rect);
    for (int y = own.rect.y.start; y < own.rect.y.end; y++) {
        for (int x = own.rect.x.start; x < own.rect.x.end; x++) {
            if (step == DISTANCE_GREY)
                *view_at(&own, x, y) = smoothed_grey(x, y);
            else if (step == DISTANCE_CROSSINGS)
                view_write(&own, x, y,
                           is_deep ? vec4(NO_CROSSING, NO_CROSSING, 1, 0)
                                   : find_crossings(x, y, limit));
            else if (step == DISTANCE_NEAREST)
                *view_at(&own, x, y) = is_deep ? limit : find_distance(x, y, limit);
            else
                view_write(&own, x, y, with_gradient(x, y));
        }
    }
    return true;
}

static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    (void)pass;
    *width = *height = TILE_HEIGHT;
    return true;
}

const struct cpu_kind cpu_distance = {.shape_tile = shape_tile, .render = render};
