/* Gives what has since been hidden the motion of a neighbour, as shaders/exposure/guess.glsl does.
 */
#include "cpu/scene_colour.h"

/* The different motions that a search has come across. */
struct candidates {
    int count;
    struct surface list[GUESS_RAYS];
};

/* Whether a pixel of the previous frame could be on that surface, and now out of sight. A depth
 * that was only inferred gives way: it is moved behind whatever hides the pixel. */
static bool is_plausible(const struct scene *scene, int x, int y, struct surface *surface)
{
    if (scene->states[scene_index(scene, x, y)] == STATE_DIFFERS &&
        !surface_hides(*surface, surface_at(scene, PREVIOUS, x, y)))
        return false;
    int now_x = pixel_after(x, surface->across), now_y = pixel_after(y, surface->down);
    if (!scene_holds(scene, now_x, now_y))
        return !scene_contains(scene, now_x, now_y);
    struct surface front = surface_at(scene, CURRENT, now_x, now_y);
    if (!scene->pass->exposure.depth && surface->depth <= front.depth &&
        fabs(surface->across - scene->common.x) + fabs(surface->down - scene->common.y) <=
            SURFACE_GAP)
        surface->depth = key_of_depth(LAYER_BARED + 8.0F / 9);
    return surface_hides(front, *surface);
}

static struct surface earlier_motion(const struct scene *scene, int x, int y)
{
    const struct exposure *exposure = &scene->pass->exposure;
    struct surface surface = {0};
    exposure_read_vectors(exposure, exposure->previous_map, x, y, 1, &surface.across,
                          &surface.down);
    return surface;
}

/* Follows a ray to a pixel that both frames show. Returns what it costs to get there, or 0. */
static float find_seen(const struct scene *scene, int ray, int *x, int *y)
{
    static const int rays[GUESS_RAYS][2] = {{1, 0}, {-1, 0},  {0, 1},  {0, -1},
                                            {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};
    int from_x = *x, from_y = *y;
    float reach = 1.3F;
    for (int step = 0; step < GUESS_STEPS; step++, reach *= GUESS_GROWTH) {
        *x = from_x + rays[ray][0] * (int)reach;
        *y = from_y + rays[ray][1] * (int)reach;
        if (!scene_holds(scene, *x, *y))
            break;
        if (scene->states[scene_index(scene, *x, *y)] == STATE_SEEN)
            return reach * (ray < 4 ? 1 : 1.41F) +
                   GUESS_COLOUR_COST * largest(distance(colour_at(scene, PREVIOUS, from_x, from_y),
                                                        colour_at(scene, PREVIOUS, *x, *y)));
    }
    return 0;
}

static void note(struct candidates *candidates, struct surface surface)
{
    for (int i = 0; i < candidates->count; i++) {
        struct surface *known = &candidates->list[i];
        if (surface_gap(*known, surface) <= SURFACE_GAP / 4) {
            /* The furthest is the likeliest to be hidden. */
            if (surface.depth > known->depth)
                *known = surface;
            return;
        }
    }
    candidates->list[candidates->count++] = surface;
}

static struct surface search(const struct scene *scene, int x, int y, struct candidates *candidates)
{
    struct surface best = surface_at(scene, PREVIOUS, x, y);
    bool mapped = scene->pass->exposure.previous_map;
    struct surface earlier = mapped ? earlier_motion(scene, x, y) : best;
    float best_cost = INFINITY;
    candidates->count = 0;
    for (int ray = 0; ray < GUESS_RAYS; ray++) {
        int seen_x = x, seen_y = y;
        float cost = find_seen(scene, ray, &seen_x, &seen_y);
        if (cost == 0)
            continue;
        struct surface surface = surface_at(scene, PREVIOUS, seen_x, seen_y);
        note(candidates, surface);
        if (mapped)
            cost = surface_gap(earlier, earlier_motion(scene, seen_x, seen_y)) + 0.001F * cost;
        if (cost < best_cost && is_plausible(scene, x, y, &surface)) {
            best_cost = cost;
            best = surface;
        }
    }
    if (!mapped || best_cost <= 3 * SURFACE_GAP)
        return best;

    /* No neighbour moved like it, so it keeps its speed, just behind what is now in its place. */
    int now_x = pixel_after(x, earlier.across), now_y = pixel_after(y, earlier.down);
    earlier.depth = scene_holds(scene, now_x, now_y)
                        ? surface_at(scene, CURRENT, now_x, now_y).depth * 1.00001F
                        : (best.depth < KEY_NONE ? best.depth : key_of_depth(1e30F)) * 0.99999F;
    earlier.depth = key_with_rank(earlier.depth, 0);
    return is_plausible(scene, x, y, &earlier) ? earlier : best;
}

/* Mostly the motions that the last search met leave just one choice, which spares a new search. */
static struct surface guess(const struct scene *scene, int x, int y, struct candidates *candidates)
{
    struct surface choice = surface_at(scene, PREVIOUS, x, y);
    int choices = 0;
    for (int i = 0; i < candidates->count; i++) {
        struct surface surface = candidates->list[i];
        if (is_plausible(scene, x, y, &surface) && !choices++)
            choice = surface;
    }
    bool settled = choices == 1 || (!choices && candidates->count && choice.depth < KEY_NONE);
    if (settled && scene->pass->exposure.previous_map)
        settled = surface_gap(earlier_motion(scene, x, y), choice) <= 3 * SURFACE_GAP;
    return settled ? choice : search(scene, x, y, candidates);
}

void scene_guess(struct scene *scene, struct rect rect)
{
    const struct layer *layer = &scene->layers[PREVIOUS];
    for (int top = rect.y.start; top < rect.y.end; top += CELL_SIDE) {
        for (int left = rect.x.start; left < rect.x.end; left += CELL_SIDE) {
            struct candidates candidates;
            candidates.count = 0;
            for (int y = top; y < min_int(top + CELL_SIDE, rect.y.end); y++) {
                ptrdiff_t i = scene_index(scene, left, y);
                if (memcmp(scene->states + i, (uint8_t[CELL_SIDE]){STATE_SEEN}, CELL_SIDE) == 0)
                    continue;
                for (int x = left; x < min_int(left + CELL_SIDE, rect.x.end); x++, i++) {
                    if (scene->states[i] == STATE_SEEN)
                        continue;
                    struct surface surface = guess(scene, x, y, &candidates);
                    layer->across[i] = surface.across;
                    layer->down[i] = surface.down;
                    layer->depth[i] = surface.depth;
                }
            }
        }
    }
}
