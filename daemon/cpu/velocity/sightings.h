/* Looks hidden layers up in the neighbouring frames, a run of pixels at a time. */
#pragma once

#include "cpu/velocity/runs.h"

/* What the neighbours show of one layer, for a run. */
struct sightings {
    ivec verdicts;
    vec shares[2]; /* of the previous frame, and of the next */
};

/* Reads a neighbouring frame's motion at each point. Returns false where run_stored_motion does. */
INLINE bool run_seen_motion(Camera camera, int frame, struct points at, struct motions *seen)
{
    int role = frame < 0 ? PREVIOUS_MAP : NEXT_MAP;
    ivec x = TO_INTS(vec_min(vec_max(at.x + 0.5F, (vec){0}), vec_all(velocity.width - 1))),
         y = TO_INTS(vec_min(vec_max(at.y + 0.5F, (vec){0}), vec_all(velocity.height - 1)));
    vec4 gathered[VEC_FLOATS];
    const vec4 *pixels = gathered;
    if (!has_blocks(role) &&
        vec_bits((x - x[0] == TO_INTS(VEC_INDICES)) & (y == y[0])) == ALL_LANES)
        pixels = input_at(role, x[0], y[0]);
    for (int i = 0; pixels == gathered && i < VEC_FLOATS; i++)
        gathered[i] = READ(role, x[i], y[i]);
    prefetch_map(role, (struct rect){{x[0], x[0] + (int)VEC_FLOATS},
                                     {y[0] + PREFETCH_ROWS, y[0] + PREFETCH_ROWS + 1}});
    if (!run_stored_motion((const float *)pixels, velocity.all_two_way, seen))
        return false;
    ivec is_sky = run_square(seen->vector) + run_square(seen->bend) == 0;
    if (velocity.sky_follows > 0 && vec_bits(is_sky)) {
        struct motions sky = run_sky_motion(camera, at);
        *seen = (struct motions){points_select(is_sky, sky.vector, seen->vector),
                                 points_select(is_sky, sky.bend, seen->bend)};
    }
    return true;
}

/* Returns what a neighbour's map shows of a layer at each point. `back` is the neighbour's own step
 * from `there` to the current frame. */
INLINE ivec run_map_shows(Camera camera, Tile tile, int index, int frame, struct points at,
                          struct points there, struct points back)
{
    struct points now = points_sum(there, back), own = run_layer_step(tile, index, frame, now);
    vec allowed = SIGHTING_TOLERANCE * (noisy_tolerance(camera, ZERO2) +
                                        FIT_SHARE * vec_max(vec_abs(back.x), vec_abs(back.y)));
    vec bound = allowed * allowed, miss = run_square(points_difference(now, at)),
        other_miss = vec_all(ENDLESS);
    ivec is_further = {0};
    for (int i = 0; i < tile.count; i++) {
        if (i == index)
            continue;
        struct points step = run_layer_step(tile, i, frame, now);
        vec its_miss = run_square(points_sum(back, step));
        ivec fits_better = (run_square(points_difference(step, own)) > pure_miss(camera)) &
                           (its_miss < other_miss);
        other_miss = vec_select(fits_better, its_miss, other_miss);
        is_further = i > index ? is_further | fits_better : is_further & ~fits_better;
    }
    ivec shown = (miss <= bound) & (miss < other_miss * SIGHTING_RATIO);
    is_further &= (other_miss <= bound) & (miss > SIGHTING_REFUSAL * bound);
    return (shown & SHOWS_LAYER) | (is_further & ~shown & SHOWS_FURTHER);
}

/* Does sight_layer's work for the run that starts at (x, y). Returns false, and leaves the run to
 * sight_layer, if a neighbour has no map or some vector needs more than scaling. */
static __attribute__((noinline)) bool run_sight_layer(Camera camera, Tile tile, int index, int x,
                                                      int y, struct sightings *sightings)
{
    struct points at = {(float)x + VEC_INDICES, vec_all((float)y)};
    *sightings = (struct sightings){0};
    UNROLL for (int side = 0; side < 2; side++)
    {
        int frame = 2 * side - 1;
        if (!can_use(camera, frame))
            continue;
        struct points there = points_sum(at, run_layer_step(tile, index, frame, at));
        struct motions seen;
        if (!has_map(frame) || !run_seen_motion(camera, frame, there, &seen))
            return false;
        ivec verdicts = run_in_frame(there) & run_map_shows(camera, tile, index, frame, at, there,
                                                            run_step_to(-frame, seen));
        sightings->shares[side] = TO_FLOATS((verdicts == SHOWS_LAYER) & 1);
        ivec replaces = (sightings->verdicts == SHOWS_NEARER) | (verdicts > SHOWS_NEARER);
        sightings->verdicts = (verdicts & replaces) | (sightings->verdicts & ~replaces);
    }
    return true;
}

/* The run last asked about, for each layer of the open tile. */
static _Thread_local struct sighted_run {
    int x, y;
    bool is_whole; /* or else each pixel is sighted alone */
    struct sightings sightings;
} sighted_runs[MAX_LAYERS];

static void forget_sightings(void)
{
    for (int i = 0; i < MAX_LAYERS; i++)
        sighted_runs[i].x = 1; /* where no run starts */
}

/* Returns what sight_layer does, for a whole pixel within the frame or beyond it. */
INLINE Sighting sight_pixel(Camera camera, Tile tile, int index, int x, int y, bool searches)
{
    struct sighted_run *run = &sighted_runs[index];
    int start = x & -(int)VEC_FLOATS, lane = x - start;
    if (run->x != start || run->y != y) {
        run->x = start;
        run->y = y;
        run->is_whole = run_sight_layer(camera, tile, index, start, y, &run->sightings);
    }
    const struct sightings *all = &run->sightings;
    return run->is_whole
               ? (Sighting){all->verdicts[lane], {all->shares[0][lane], all->shares[1][lane]}}
               : sight_layer(camera, tile, index, vec2(x, y), searches);
}
