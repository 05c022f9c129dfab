/* The inverse search: each patch of a level finds its match in the other frame, first among its
 * neighbours' vectors, then in a window, and last to a fraction of a pixel.
 *
 * The executor defines patch_cost, patch_slopes and is_new(vector, count). The last says whether a
 * vector differs from the first `count` that were tried, and records it as the next. */

STRUCT(Match)
{
    vec2 vector;
    float cost;
};

/* A vector to try, and its place in the patch's list. */
STRUCT(Candidate)
{
    vec2 vector;
    int index;
};

FUNCTION Match no_match(void)
{
    Match none;
    none.vector = ZERO2;
    none.cost = ENDLESS;
    return none;
}

FUNCTION Candidate first_candidate(vec2 vector)
{
    Candidate first;
    first.vector = vector;
    first.index = 0;
    is_new(vector, 0);
    return first;
}

FUNCTION Match consider(Match best, int column, int row, vec2 vector, vec2 predicted)
{
    float cost = patch_cost(patch_corner(column, row), vector), off = norm(vector - predicted);
    /* A patch that has left the frame cannot be compared, so its cost depends only on the
     * prediction. */
    if (!in_level(patch_centre(column, row) + vector))
        cost = OUTSIDE_COST + OUTSIDE_PRIOR * min(off, PRIOR_REACH);
    cost = with_prior(cost, off);
    if (cost < best.cost) {
        best.cost = cost;
        best.vector = vector;
    }
    return best;
}

/* Refines a vector by Lucas-Kanade steps, with the patch's own gradients. It is left unchanged if
 * it would move too far or leave the frame. */
FUNCTION vec2 descend(int column, int row, vec2 vector, int iterations)
{
    vec2 start = vector;
    for (int iteration = 0; iteration < iterations; iteration++) {
        Slopes slopes = patch_slopes(patch_corner(column, row), vector);
        float share = SHARED_DIFFERENCE / PATCH_PIXELS;
        float a = slopes.xx - slopes.x * slopes.x * share,
              c = slopes.yy - slopes.y * slopes.y * share;
        float b = slopes.mixed - slopes.x * slopes.y * share,
              damping = FLAT_DAMPING + EDGE_DAMPING * (a + c);
        vec2 pull = slopes.pull - vec2(slopes.x, slopes.y) * (slopes.difference * share);
        vector -= solve(a + damping, b, c + damping, pull);
    }
    return square(vector - start) < MAX_DESCENT_SQUARED &&
                   in_level(patch_centre(column, row) + vector)
               ? vector
               : start;
}

/* Returns the next untried candidate. After the predicted vector come no motion, the opposite flow,
 * and the coarser level's vectors on two rings. */
FUNCTION Candidate next_guess(Candidate last, vec2 centre, int count)
{
    for (last.index++; last.index < count; last.index++) {
        int place = last.index - 3;
        last.vector =
            place == -2 ? ZERO2
            : place == -1
                ? xy(reverse_at(centre * 0.5F - 0.25F)) * -2.0F
                : from_coarse(centre + ring(place) * (place < 4 ? 1.0F : GUESS_OUTER) * GUESS_RING);
        if (is_new(last.vector, last.index))
            break;
    }
    return last;
}

/* Returns the best vector that the coarser level offers, its cost, and the reach of the window to
 * search, which is 0 for none. */
FUNCTION vec4 guess(int column, int row)
{
    vec2 centre = patch_centre(column, row), predicted = predicted_at(centre);
    Match best = no_match();
    int count = HAS(COARSE) ? MAX_TRIED : 1;
    for (Candidate next = first_candidate(predicted); next.index < count;
         next = next_guess(next, centre, count)) {
        best = consider(best, column, row, next.vector, predicted);
        count = best.cost > GOOD_MATCH ? count : 0;
    }
    /* A patch that matches the frame on the other side is merely occluded in this one, where a
     * search could only match by chance. */
    bool is_hidden = flow.three_frames > 0.0F && HAS(COARSE) &&
                     reverse_at(centre * 0.5F - 0.25F)[2] < SEEN_MATCH;
    bool searches = (best.cost > BAD_MATCH && !is_hidden) || !HAS(COARSE);
    return join(best.vector, vec2(best.cost, searches ? flow.reach : 0.0F));
}

FUNCTION vec2 median_around(int column, int row)
{
    vec2 nearby[9];
    for (int i = 0; i < 9; i++)
        nearby[i] = xy(CLAMPED(FLOW, column + (i % 3 - 1) * 2, row + (i / 3 - 1) * 2));
    return median_of(nearby);
}

#define NEIGHBOURS_TRIED 10

/* Returns the next untried candidate. After a patch's own vector come the predicted one, and those
 * of the patches on two rings. */
FUNCTION Candidate next_neighbour(Candidate last, int column, int row, vec2 predicted)
{
    for (last.index++; last.index < NEIGHBOURS_TRIED; last.index++) {
        int place = last.index - 2;
        vec2 to = ring(place & 7) * (place < 4 ? 1.0F : SPREAD_OUTER);
        last.vector = place < 0
                          ? predicted
                          : xy(CLAMPED(FLOW, column + round_int(to[0]), row + round_int(to[1])));
        if (is_new(last.vector, last.index))
            break;
    }
    return last;
}

/* Propagation: a patch takes a neighbour's vector where that fits better. FLOW holds the patches'
 * vectors. */
FUNCTION vec4 spread(int column, int row)
{
    vec2 predicted = median_around(column, row), own = xy(READ(FLOW, column, row));
    Match best = no_match();
    for (Candidate next = first_candidate(own); next.index < NEIGHBOURS_TRIED;
         next = next_neighbour(next, column, row, predicted))
        best = consider(best, column, row, next.vector, predicted);
    return join(descend(column, row, best.vector,
                        square(best.vector - own) > 0.0F ? DESCENT_ITERATIONS : 0),
                vec2(best.cost, 0));
}
