/* The steps that compare the two frames. shaders/exposure/ has the same ones. */
#include "cpu/kernels/simd.h"
#include "cpu/scene.h"

static float largest(pixel value)
{
    float a = value[0] > value[1] ? value[0] : value[1], b = value[2] > value[3] ? value[2] : value[3];
    return a > b ? a : b;
}

static pixel distance(pixel a, pixel b)
{
    return (vec)((ivec)(a - b) & INT32_MAX);
}

static pixel colour_at(const struct scene *scene, int which, int x, int y)
{
    return CONST_PIXEL(view_at(&scene->layers[which].colour, x, y));
}

struct sample {
    pixel colour, contrast;
};

/* At an offset from pixel (x, y) that ends within the frame. */
static inline struct sample sample_at(const struct scene *scene, int which, int x, int y, float across,
                                      float down)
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
    return largest(distance(colour, sample.colour) - MATCH_CONTRAST * sample.contrast) <= MATCH_TOLERANCE;
}

/* Whether the previous frame shows this pixel of the current one, or has no view of it. */
static bool was_visible(const struct scene *scene, int x, int y)
{
    const struct layer *layer = &scene->layers[CURRENT];
    float across = layer->across[scene_index(scene, x, y)], down = layer->down[scene_index(scene, x, y)];
    return !scene->has_previous || !scene_holds(scene, pixel_after(x, -across), pixel_after(y, -down)) ||
           matches(colour_at(scene, CURRENT, x, y), sample_at(scene, PREVIOUS, x, y, -across, -down));
}

/* It reads no depth, since other threads are writing that. */
static float oddness(const struct scene *scene, int x, int y)
{
    const struct layer *layer = &scene->layers[CURRENT];
    return fabsf(layer->across[scene_index(scene, x, y)] - (float)scene->common.x) +
           fabsf(layer->down[scene_index(scene, x, y)] - (float)scene->common.y);
}

/* What moves unlike the background is in front of it, unless the background hid it before. What both
 * frames show is in front of what only one does. */
static float invent_depth(const struct scene *scene, int x, int y)
{
    const struct layer *layer = &scene->layers[CURRENT];
    float odd = oddness(scene, x, y), level = 2;
    if (odd > SURFACE_GAP && was_visible(scene, x, y)) {
        level = 0;
    } else if (odd > SURFACE_GAP) {
        ptrdiff_t i = scene_index(scene, x, y);
        int rival_x = pixel_after(x, (float)scene->common.x - layer->across[i]);
        int rival_y = pixel_after(y, (float)scene->common.y - layer->down[i]);
        bool behind = scene_holds(scene, rival_x, rival_y) &&
                      oddness(scene, rival_x, rival_y) <= SURFACE_GAP &&
                      was_visible(scene, rival_x, rival_y);
        level = behind ? 3 : 1;
    }
    return level + 8 / (odd + 9);
}

void scene_order(struct scene *scene, struct rect rect)
{
    for (int y = rect.y.start; y < rect.y.end; y++) {
        for (int x = rect.x.start; x < rect.x.end; x++)
            scene->layers[CURRENT].depth[scene_index(scene, x, y)] = key_of_depth(invent_depth(scene, x, y));
    }
}

bool scene_land(struct scene *scene, struct tiler *tiler, struct rect rect)
{
    struct arrivals arrivals;
    struct canvas *canvas = tile_allocate(tiler, sizeof *canvas);
    if (!canvas || !scene_find_arrivals(scene, tiler, 1, rect, -1, -1, &arrivals))
        return false;
    scene_start_canvas(scene, 1, rect, canvas);
    scene_scatter(scene, tiler->kernels, &arrivals, rect, -1, canvas);

    const struct layer *layer = &scene->layers[PREVIOUS];
    struct match_counts counts = {0};
    for (int y = rect.y.start; y < rect.y.end; y++) {
        ptrdiff_t i = scene_index(scene, rect.x.start, y), at = canvas_index(0, y - rect.y.start);
        for (int x = rect.x.start; x < rect.x.end; x++, i++, at++) {
            float across = layer->across[i] = canvas->across[at], down = layer->down[i] = canvas->down[at];
            layer->depth[i] = key_with_rank(canvas->keys[at], 0);
            scene->states[i] = STATE_UNSEEN;
            if (canvas->keys[at] == KEY_NONE ||
                !scene_contains(scene, pixel_after(x, across), pixel_after(y, down)))
                continue;
            bool same = matches(colour_at(scene, PREVIOUS, x, y), sample_at(scene, CURRENT, x, y, across, down));
            scene->states[i] = same ? STATE_SEEN : STATE_DIFFERS;
            counts.landed[across != 0 || down != 0]++;
            counts.differing[across != 0 || down != 0] += !same;
        }
    }
    for (int i = 0; i < 2; i++) {
        scene->landed[i] += counts.landed[i];
        scene->differing[i] += counts.differing[i];
    }
    return true;
}

/* Whether a pixel of the previous frame, if it were on that surface, would now be out of sight. */
static bool would_be_hidden(const struct scene *scene, int x, int y, struct surface surface)
{
    int now_x = pixel_after(x, surface.across), now_y = pixel_after(y, surface.down);
    return !scene_contains(scene, now_x, now_y) ||
           (scene_holds(scene, now_x, now_y) &&
            surface_hides(surface_at(scene, CURRENT, now_x, now_y), surface));
}

static struct surface earlier_motion(const struct scene *scene, int x, int y)
{
    const struct exposure *exposure = &scene->pass->exposure;
    struct surface surface = {0};
    exposure_read_vectors(exposure, exposure->previous_map, x, y, 1, &surface.across, &surface.down);
    return surface;
}

/* Follows a ray to a pixel that both frames show. Returns its distance, or 0. */
static int find_seen(const struct scene *scene, int ray, int *x, int *y)
{
    static const int rays[GUESS_RAYS][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};
    int from_x = *x, from_y = *y;
    float reach = 1.3F;
    for (int step = 0; step < GUESS_STEPS; step++, reach *= GUESS_GROWTH) {
        *x = from_x + rays[ray][0] * (int)reach;
        *y = from_y + rays[ray][1] * (int)reach;
        if (!scene_holds(scene, *x, *y))
            break;
        if (scene->states[scene_index(scene, *x, *y)] == STATE_SEEN)
            return (int)reach;
    }
    return 0;
}

static struct surface guess(const struct scene *scene, int x, int y)
{
    struct surface landed = surface_at(scene, PREVIOUS, x, y), best = landed;
    bool differs = scene->states[scene_index(scene, x, y)] == STATE_DIFFERS;
    bool mapped = scene->pass->exposure.previous_map;
    struct surface earlier = mapped ? earlier_motion(scene, x, y) : landed;
    float best_cost = INFINITY;
    for (int ray = 0; ray < GUESS_RAYS; ray++) {
        int seen_x = x, seen_y = y, reach = find_seen(scene, ray, &seen_x, &seen_y);
        if (!reach)
            continue;
        struct surface surface = surface_at(scene, PREVIOUS, seen_x, seen_y);
        if ((differs && !surface_hides(surface, landed)) || !would_be_hidden(scene, x, y, surface))
            continue;
        float cost = (float)reach * (ray < 4 ? 1 : 1.41F) +
                     GUESS_COLOUR_COST * largest(distance(colour_at(scene, PREVIOUS, x, y),
                                                          colour_at(scene, PREVIOUS, seen_x, seen_y)));
        if (mapped)
            cost = surface_gap(earlier, earlier_motion(scene, seen_x, seen_y)) + 0.001F * cost;
        if (cost < best_cost) {
            best_cost = cost;
            best = surface;
        }
    }
    if (!mapped || best_cost <= 3 * SURFACE_GAP)
        return best;

    /* No neighbour moved like it, so it keeps its speed, just behind whatever is now in its place. */
    int now_x = pixel_after(x, earlier.across), now_y = pixel_after(y, earlier.down);
    earlier.depth = scene_holds(scene, now_x, now_y)
                        ? surface_at(scene, CURRENT, now_x, now_y).depth * 1.00001F
                        : (best.depth < KEY_NONE ? best.depth : key_of_depth(1e30F)) * 0.99999F;
    earlier.depth = key_with_rank(earlier.depth, 0);
    return (!differs || surface_hides(earlier, landed)) && would_be_hidden(scene, x, y, earlier) ? earlier : best;
}

void scene_guess(struct scene *scene, struct rect rect)
{
    const struct layer *layer = &scene->layers[PREVIOUS];
    for (int y = rect.y.start; y < rect.y.end; y++) {
        ptrdiff_t i = scene_index(scene, rect.x.start, y);
        for (int x = rect.x.start; x < rect.x.end; x++, i++) {
            if (scene->states[i] == STATE_SEEN)
                continue;
            struct surface surface = guess(scene, x, y);
            layer->across[i] = surface.across;
            layer->down[i] = surface.down;
            layer->depth[i] = surface.depth;
        }
    }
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
