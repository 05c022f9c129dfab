/* The settle step: refines the search step's vectors for each patch of the aligned level, or finds
 * a spark. Its record is a vector in pixels of the level, the confidence in it, and 1 for a spark.
 * The executor defines level_mismatch(left, top, across, down), which sums add_pixel over a
 * patch. */

/* Returns the vector of one of the four coarse patches around a patch, or zero for index 4. */
FUNCTION vec2 coarse_vector(int column, int row, int index)
{
    int by = INT(velocity.coarser), stride = RESIDUAL_STRIDE * by;
    int x = clampi((column + by / 2) / by - 1 + index % 2, 0, (level_width() - 1) / stride);
    int y = clampi((row + by / 2) / by - 1 + index / 2, 0, (level_height() - 1) / stride);
    return index < 4 ? xy(READ(SEARCHED, x, y)) : ZERO2;
}

/* Returns the offset of the minimum of the parabola through three costs. */
FUNCTION float lowest_between(float before, float own, float after)
{
    return clampf((before - after) / max(2.0F * (before + after - 2.0F * own), 1e-6F), -0.5F, 0.5F);
}

/* Searches around the coarse vectors, to a fraction of a pixel. Returns the cost, an index that
 * breaks ties, and the vector. */
FUNCTION vec4 match_nearby(int column, int row, float change)
{
    int left = patch_start(column), top = patch_start(row), side = INT(velocity.coarser) + 1;
    vec4 best = vec4(1, -1, 0, 0), beside = ZERO4;
    /* The candidates lie in a square around each of the five coarse_vector results. */
    IN_PARALLEL (i, 5 * side * side) {
        int index = i / (side * side), near = i - index * side * side;
        vec2 vector = coarse_vector(column, row, index);
        bool is_new = true;
        for (int earlier = 0; earlier < index; earlier++)
            is_new = is_new && square(coarse_vector(column, row, earlier) - vector) > 0.0F;
        int across = INT(vector[0]) + near % side - side / 2,
            down = INT(vector[1]) + near / side - side / 2;
        float cost = is_new ? unexplained(level_mismatch(left, top, across, down), change) +
                                  length_cost(across, down)
                            : 1.0F;
        best = cost < best[0] ? vec4(cost, i, across, down) : best;
    }
    best = group_min(best);
    IN_PARALLEL (i, 4) {
        int across = INT(best[2]) + (i < 2 ? 2 * i - 1 : 0),
            down = INT(best[3]) + (i < 2 ? 0 : 2 * i - 5);
        beside += vec4(i == 0, i == 1, i == 2, i == 3) *
                  unexplained(level_mismatch(left, top, across, down), change);
    }
    beside = group_sum(beside);
    float own = best[0] - length_cost(INT(best[2]), INT(best[3]));
    return best + vec4(0, 0, lowest_between(beside[0], own, beside[1]),
                       lowest_between(beside[2], own, beside[3]));
}

FUNCTION vec4 settle(int column, int row)
{
    int left = patch_start(column), top = patch_start(row);
    IN_PARALLEL (i, PATCH_AREA)
        own_patch[i] = level_texel(left + i % PATCH_SIDE, top + i / PATCH_SIDE);
    float change = change_in_patch();
    vec4 best = vec4(1, 0, 0, 0), spark = best, peak = find_peak(left, top);
    if (change > 0.0F)
        best = match_nearby(column, row, change);
    if (best[0] > POOR_MATCH && -peak[0] > SPARK_CONTRAST)
        spark = find_spark(left, top, peak);
    bool is_spark = spark[0] < best[0];
    best = is_spark ? spark : best;
    return join(
        zw(best),
        vec2(clampf((1.0F - best[0] - MIN_GAIN) / (FULL_GAIN - MIN_GAIN), 0.0F, 1.0F), is_spark));
}
