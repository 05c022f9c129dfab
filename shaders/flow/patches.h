/* Each patch of a level looks for itself in the other frame: among the vectors that its neighbours
 * have, then in a window, and last between the pixels.
 *
 * The executor defines patch_cost and patch_slopes, and is_new(vector, count). That says whether a
 * vector is none of the first `count` that were tried, and makes it the next of them. */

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
    /* What has left the frame matches nothing, and is no worse for that. */
    if (!in_level(patch_centre(column, row) + vector))
        cost = OUTSIDE_COST + OUTSIDE_PRIOR * min(off, PRIOR_REACH);
    cost = with_prior(cost, off);
    if (cost < best.cost) {
        best.cost = cost;
        best.vector = vector;
    }
    return best;
}

/* The Lucas-Kanade step, with the patch's own gradients. */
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

/* After the usual vector come no motion, the opposite flow, and the level above on two rings. */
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

/* The best vector that the level above offers, its cost, and the reach of the window to search. */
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
    /* What the frame on the other side shows is only hidden in this one, and would match by chance.
     */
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

/* After a patch's own vector come the usual one, and those of the patches on two rings. */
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

/* Takes up a neighbour's vector, where that fits better. FLOW is the patches'. */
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
