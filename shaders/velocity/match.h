/* The cost of matching a patch of the aligned level. search.h uses it to try all vectors within
 * reach at a coarser size, and settle.h to refine the best of those.
 *
 * A vector gets the lower of two costs. One compares lightness with the neighbours', which suits a
 * reflection. The other compares the change since the previous frame with the change until the
 * next, in which a still texture under a shadow cancels. */

#define PATCH_SIDE 8
#define PATCH_AREA (PATCH_SIDE * PATCH_SIDE)
#define SEARCH_SIDE (2 * SEARCH_REACH + 1)
#define WINDOW_SIDE (PATCH_SIDE + 2 * SEARCH_REACH)

/* Sums over a patch for each of add_pixel's four differences: of their squares, and of how many are
 * known. */
STRUCT(Mismatch)
{
    vec4 squares, counts;
};

/* The patch that is being matched. */
SHARED vec4 own_patch[PATCH_AREA];

/* Adds one pixel of the patch. `before` and `after` are the level's pixels to which the vector
 * leads in the previous and the next frame. */
FUNCTION Mismatch add_pixel(Mismatch sum, vec4 before, vec4 own, vec4 after)
{
    vec4 differences = vec4(before[0], after[2], before[0] - before[1], after[2] - after[1]) -
                       vec4(own[1], own[1], own[1] - own[2], own[1] - own[0]);
    sum.squares += known_squares(differences);
    sum.counts += are_known(differences);
    return sum;
}

FUNCTION Mismatch no_mismatch(void)
{
    Mismatch none;
    none.squares = none.counts = ZERO4;
    return none;
}

FUNCTION float length_cost(int across, int down)
{
    return LENGTH_COST * norm(vec2(across, down)) / velocity.coarser;
}

/* Returns the share of a patch's change that a vector leaves unexplained. */
FUNCTION float unexplained(Mismatch sum, float change)
{
    float direct = (sum.squares[0] + sum.squares[1] + DOUBTED_PIXELS * change) /
                   (sum.counts[0] + sum.counts[1] + DOUBTED_PIXELS);
    float of_changes = (sum.squares[2] + sum.squares[3] + DOUBTED_PIXELS * change) /
                       (sum.counts[2] + sum.counts[3] + DOUBTED_PIXELS);
    return min(direct, of_changes) / change;
}

/* Returns the mean square of own_patch's changes between frames, or 0 if it stands still. */
FUNCTION float change_in_patch(void)
{
    group_sync();
    vec4 sums = ZERO4;
    IN_PARALLEL (i, PATCH_AREA) {
        vec4 own = own_patch[i];
        vec4 differences =
            vec4(own[0], own[2], own_patch[i ^ 1][1], own_patch[i ^ PATCH_SIDE][1]) - own[1];
        vec4 squares = known_squares(differences), known = are_known(differences);
        sums += vec4(squares[0] + squares[1], known[0] + known[1], squares[2] + squares[3], 0);
    }
    sums = group_sum(sums);
    float change = sums[0] / (sums[1] + DOUBTED_PIXELS);
    return change > MIN_CHANGE + RESAMPLING * sums[2] / FLOAT(PATCH_AREA) ? change : 0.0F;
}

/* Returns a patch's first pixel along one axis. Patches overlap by half. */
FUNCTION int patch_start(int index)
{
    return index * RESIDUAL_STRIDE - (PATCH_SIDE - RESIDUAL_STRIDE) / 2;
}
