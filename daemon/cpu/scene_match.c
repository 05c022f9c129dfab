/* The steps that compare the two frames. shaders/exposure/ has the same ones. */
#include "cpu/scene_colour.h"

struct sample {
    pixel colour, contrast;
};

/* At an offset from pixel (x, y) that ends within the frame. */
static inline struct sample sample_at(const struct scene *scene, int which, int x, int y,
                                      float across, float down)
{
    const struct view *view = &scene->layers[which].colour;
    int left = pixel_after(0, across - 0.5F), top = pixel_after(0, down - 0.5F);
    float right = across - (float)left, lower = down - (float)top;
    const float *at = view_at(view, x + left, y + top);
    pixel a = CONST_PIXEL(at);
    if (right == 0 && lower == 0)
        return (struct sample){a, {0}};
    pixel b = CONST_PIXEL(at + 4), c = CONST_PIXEL(at + view->stride);
    pixel d = CONST_PIXEL(at + view->stride + 4);
    pixel upper = a + right * (b - a), below = c + right * (d - c);
    return (struct sample){upper + lower * (below - upper), distance(a, d) + distance(b, c)};
}

static inline bool matches(pixel colour, struct sample sample)
{
    return largest(distance(colour, sample.colour) - MATCH_CONTRAST * sample.contrast -
                   MATCH_SHARE * colour) <= MATCH_TOLERANCE;
}

/* Whether the previous frame shows this pixel of the current one, or has no view of it. */
static bool was_visible(const struct scene *scene, int x, int y)
{
    const struct layer *layer = &scene->layers[CURRENT];
    float across = layer->across[scene_index(scene, x, y)],
          down = layer->down[scene_index(scene, x, y)];
    return !scene->has_previous ||
           !scene_holds(scene, pixel_after(x, -across), pixel_after(y, -down)) ||
           matches(colour_at(scene, CURRENT, x, y),
                   sample_at(scene, PREVIOUS, x, y, -across, -down));
}

/* With no depth, which other threads are writing. */
static struct surface motion_at(const struct scene *scene, int x, int y)
{
    const struct layer *layer = &scene->layers[CURRENT];
    return (struct surface){layer->across[scene_index(scene, x, y)],
                            layer->down[scene_index(scene, x, y)], 0};
}

static float oddness(const struct scene *scene, int x, int y)
{
    return surface_gap(motion_at(scene, x, y),
                       (struct surface){(float)scene->common.x, (float)scene->common.y, 0});
}

static int compare(const struct scene *scene, int x, int y)
{
    bool visible = was_visible(scene, x, y);
    if (oddness(scene, x, y) <= SURFACE_GAP)
        return visible ? LAYER_COMMON : LAYER_BARED;
    if (visible)
        return LAYER_FRONT;
    struct surface own = motion_at(scene, x, y);
    int rival_x = pixel_after(x, (float)scene->common.x - own.across);
    int rival_y = pixel_after(y, (float)scene->common.y - own.down);
    bool behind = scene_holds(scene, rival_x, rival_y) &&
                  oddness(scene, rival_x, rival_y) <= SURFACE_GAP &&
                  was_visible(scene, rival_x, rival_y);
    return behind ? LAYER_BEHIND_COMMON : LAYER_BEHIND_FRONT;
}

/* The states are not needed yet, so their plane holds the layers. */
void scene_compare(struct scene *scene, struct rect rect)
{
    for (int y = rect.y.start; y < rect.y.end; y++) {
        for (int x = rect.x.start; x < rect.x.end; x++)
            scene->states[scene_index(scene, x, y)] = (uint8_t)compare(scene, x, y);
    }
}

/* A moving pixel is as far back as a few others of its surface have been shown to be. */
static int shared_layer(const struct scene *scene, int x, int y)
{
    struct surface own = motion_at(scene, x, y);
    int votes[LAYER_BARED + 1] = {0};
    struct spiral spiral = spiral_start(oddness(scene, x, y) + 8, ORDER_SAMPLES);
    for (int near_x, near_y; spiral_next(&spiral, x, y, &near_x, &near_y);) {
        int layer = scene_holds(scene, near_x, near_y)
                        ? scene->states[scene_index(scene, near_x, near_y)]
                        : 0;
        votes[layer] +=
            layer && surface_gap(motion_at(scene, near_x, near_y), own) <= 2 * SURFACE_GAP;
    }
    if (votes[LAYER_BEHIND_COMMON] >= ORDER_VOTES)
        return LAYER_BEHIND_COMMON;
    return votes[LAYER_BEHIND_FRONT] >= ORDER_VOTES ? LAYER_BEHIND_FRONT : LAYER_FRONT;
}

void scene_order(struct scene *scene, struct rect rect)
{
    for (int y = rect.y.start; y < rect.y.end; y++) {
        for (int x = rect.x.start; x < rect.x.end; x++) {
            ptrdiff_t i = scene_index(scene, x, y);
            float odd = oddness(scene, x, y);
            int layer = scene->states[i];
            if (scene->has_previous && odd > SURFACE_GAP)
                layer = max_int(layer, shared_layer(scene, x, y));
            scene->layers[CURRENT].depth[i] = key_of_depth((float)layer + 8 / (odd + 9));
        }
    }
}

static int land_pixel(const struct scene *scene, int x, int y)
{
    struct surface landed = surface_at(scene, PREVIOUS, x, y);
    if (landed.depth == KEY_NONE ||
        !scene_contains(scene, pixel_after(x, landed.across), pixel_after(y, landed.down)))
        return STATE_UNSEEN;
    return matches(colour_at(scene, PREVIOUS, x, y),
                   sample_at(scene, CURRENT, x, y, landed.across, landed.down))
               ? STATE_SEEN
               : STATE_DIFFERS;
}

/* Whether a cell's width of pixels all came from one offset within the frame, and all match. */
static bool run_is_seen(const struct scene *scene, const struct canvas *canvas, ptrdiff_t at, int x,
                        int y)
{
    float across = canvas->across[at], down = canvas->down[at];
    int odd = 0;
    for (ptrdiff_t i = 0; i < CELL_SIDE; i++)
        odd |= (canvas->across[at + i] != across) | (canvas->down[at + i] != down) |
               (canvas->keys[at + i] == KEY_NONE);
    int left = pixel_after(0, across - 0.5F), top = pixel_after(0, down - 0.5F);
    if (odd || !scene_contains(scene, x + left, y + top) ||
        !scene_contains(scene, x + left + CELL_SIDE, y + top + 1))
        return false;
    const struct view *now = &scene->layers[CURRENT].colour;
    const float *then = view_at(&scene->layers[PREVIOUS].colour, x, y),
                *source = view_at(now, x + left, y + top);
    prefetch_next_patch(then, 4, CELL_SIDE);
    prefetch_next_patch(source, 4, CELL_SIDE);
    return !scene->kernels->scene->compare_run(then, source, now->stride, across - (float)left,
                                               down - (float)top);
}

static void land_row(struct scene *scene, const struct canvas *canvas, struct rect rect, int y,
                     struct match_counts *counts)
{
    const struct layer *layer = &scene->layers[PREVIOUS];
    ptrdiff_t i = scene_index(scene, rect.x.start, y), at = canvas_index(0, y - rect.y.start);
    memcpy(layer->across + i, canvas->across + at, (size_t)rect_width(rect) * sizeof(float));
    memcpy(layer->down + i, canvas->down + at, (size_t)rect_width(rect) * sizeof(float));
    memset(scene->states + i, STATE_SEEN, PATCH_WIDTH);
    float depths[PATCH_WIDTH];
    for (int x = 0; x < PATCH_WIDTH; x++)
        depths[x] = key_with_rank(canvas->keys[at + x], 0);
    memcpy(layer->depth + i, depths, sizeof depths);

    for (int left = 0; left < rect_width(rect); left += CELL_SIDE) {
        int end = min_int(left + CELL_SIDE, rect_width(rect));
        if (end - left == CELL_SIDE &&
            run_is_seen(scene, canvas, at + left, rect.x.start + left, y)) {
            counts->landed[canvas->across[at + left] != 0 || canvas->down[at + left] != 0] +=
                CELL_SIDE;
            continue;
        }
        for (int x = left; x < end; x++) {
            int state = land_pixel(scene, rect.x.start + x, y);
            bool moves = canvas->across[at + x] != 0 || canvas->down[at + x] != 0;
            scene->states[i + x] = (uint8_t)state;
            counts->landed[moves] += state != STATE_UNSEEN;
            counts->differing[moves] += state == STATE_DIFFERS;
        }
    }
}

bool scene_land(struct scene *scene, struct tiler *tiler, struct rect rect)
{
    struct arrivals arrivals;
    struct canvas *canvas = tile_allocate(tiler, sizeof *canvas);
    if (!canvas || !scene_find_arrivals(scene, tiler, 1, rect, -1, -1, &arrivals))
        return false;
    scene_start_canvas(scene, 1, rect, canvas);
    scene_scatter(scene, &arrivals, rect, -1, canvas);

    struct match_counts counts = {0};
    for (int y = rect.y.start; y < rect.y.end; y++)
        land_row(scene, canvas, rect, y, &counts);
    for (int i = 0; i < 2; i++) {
        scene->landed[i] += counts.landed[i];
        scene->differing[i] += counts.differing[i];
    }
    return true;
}

void scene_blend(const struct scene *scene, int x, int y, float across, float down, float colour[4])
{
    const struct exposure *exposure = &scene->pass->exposure;
    int now_x = pixel_after(x, across), now_y = pixel_after(y, down);
    if (!scene_holds(scene, now_x, now_y))
        return;
    struct surface now = surface_at(scene, CURRENT, now_x, now_y);
    across -= now.across;
    down -= now.down;
    int then_x = pixel_after(x, across), then_y = pixel_after(y, down);
    if (scene_holds(scene, then_x, then_y) &&
        surface_gap(now, surface_at(scene, PREVIOUS, then_x, then_y)) <= SURFACE_GAP)
        PIXEL(colour) += exposure_previous_share(exposure) *
                         (sample_at(scene, PREVIOUS, x, y, across, down).colour - PIXEL(colour));
}
