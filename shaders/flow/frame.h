/* The steps that sum up a whole frame. */

#define JUDGED_COLUMNS 32
#define JUDGED_ROWS 24
/* Two frames are of different scenes if they differ by this much along the flow, in this share of
 * it. */
#define CUT_ERROR 0.06F
#define CUT_SHARE 0.4F

FUNCTION int judged_column(int index)
{
    return (2 * (index % JUDGED_COLUMNS) + 1) * WIDTH_OF(FLOW) / (2 * JUDGED_COLUMNS);
}

FUNCTION int judged_row(int index)
{
    return (2 * (index / JUDGED_COLUMNS) + 1) * HEIGHT_OF(FLOW) / (2 * JUDGED_ROWS);
}

/* For FLOW and REVERSE, 1 if it crosses a cut or a flash, and then 1 if it leads to a duplicate. */
FUNCTION vec4 judge(void)
{
    vec4 counts = ZERO4;
    IN_PARALLEL (i, JUDGED_COLUMNS * JUDGED_ROWS) {
        int x = judged_column(i), y = judged_row(i);
        vec4 first = READ(FLOW, x, y), second = READ(REVERSE, x, y);
        counts += vec4(first[2] > CUT_ERROR, second[2] > CUT_ERROR, square(xy(first)) > 0.25F,
                       square(xy(second)) > 0.25F);
    }
    counts = group_sum(counts);
    vec2 failed = xy(counts) / FLOAT(JUDGED_COLUMNS * JUDGED_ROWS), moved = zw(counts);
    return vec4(failed[0] > CUT_SHARE, failed[1] > CUT_SHARE, moved[0] * 20.0F < moved[1],
                moved[1] * 20.0F < moved[0]);
}

/* The geometric median of FLOW, as a speed. */
FUNCTION vec4 background(void)
{
    vec2 median = ZERO2;
    for (int turn = 0; turn < 6; turn++) {
        vec4 sum = ZERO4;
        IN_PARALLEL (i, JUDGED_COLUMNS * JUDGED_ROWS / 3) {
            vec2 vector = xy(READ(FLOW, judged_column(3 * i), judged_row(3 * i)));
            sum += join(vector, vec2(1, 0)) / (norm(vector - median) + 0.1F);
        }
        sum = group_sum(sum);
        median = xy(sum) / sum[2];
    }
    return join(median * flow.side, ZERO2);
}

/* The first and last lines that are clear of the bars: left, top, right and bottom. ONE has what
 * lit_shares found. */
FUNCTION vec4 find_bounds(void)
{
    vec4 bounds = vec4(-NO_BAR, -NO_BAR, NO_BAR, NO_BAR);
    for (int side = 0; side < 4; side++) {
        int axis = side % 2, count = INT(axis == 0 ? flow.width : flow.height);
        int step = side < 2 ? 1 : -1, line = side < 2 ? 0 : count - 1;
        int depth = within_int(count / 2, 0, WIDEST_BAR);
        IN_PARALLEL (i, depth)
            depth = square(xy(READ(ONE, line + step * i, axis))) > 0.0F ? i : depth;
        depth = INT(group_min(vec4(depth, 0, 0, 0))[0]);
        /* In a shrunken picture the next line is a blend. */
        line += step * (flow.scale > 1.0F ? depth + 1 : depth);
        vec2 lit = xy(CLAMPED(ONE, line + step, axis));
        if (depth > 0 && depth + 2 < count / 2 && least(lit[0], lit[1]) > LIT_SHARE)
            bounds[side] = FLOAT(line);
    }
    return bounds;
}
