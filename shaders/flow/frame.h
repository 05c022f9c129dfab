/* The steps that sum up a whole frame: cuts and repeats, the background's motion, and the bars. */

FUNCTION int judged_column(int index)
{
    return (2 * (index % JUDGED_COLUMNS) + 1) * WIDTH_OF(FLOW) / (2 * JUDGED_COLUMNS);
}

FUNCTION int judged_row(int index)
{
    return (2 * (index / JUDGED_COLUMNS) + 1) * HEIGHT_OF(FLOW) / (2 * JUDGED_ROWS);
}

FUNCTION vec2 to_finest(vec2 at)
{
    return (at + 0.5F) / flow.reach - 0.5F;
}

/* Defines a function that compares a square of ONE with where a vector says that it went, whatever
 * their brightness. It returns the unexplained share of the texture times a weight, and that
 * weight, which is low where the square is flat. */
#define UNEXPLAINED(name, role)                                                           \
    FUNCTION vec2 name(vec2 at, vec2 vector)                                              \
    {                                                                                     \
        vec2 sums = ZERO2, squares = ZERO2;                                               \
        float products = 0.0F, count = FLOAT(JUDGED_SIDE * JUDGED_SIDE);                  \
        for (int i = 0; i < ROLLED(JUDGED_SIDE * JUDGED_SIDE); i++) {                     \
            int column = i % JUDGED_SIDE - JUDGED_SIDE / 2,                               \
                row = i / JUDGED_SIDE - JUDGED_SIDE / 2;                                  \
            vec2 spot = at + vec2(column, row) * JUDGED_SPACING;                          \
            vec2 pair = vec2(one_luma(spot), role(spot + vector));                        \
            sums += pair;                                                                 \
            squares += pair * pair;                                                       \
            products += pair[0] * pair[1];                                                \
        }                                                                                 \
        vec2 variances = (squares - sums * sums / count) / count;                         \
        float both = variances[0] + variances[1], flat_both = 2.0F * CUT_FLAT * CUT_FLAT; \
        float shared_part = 2.0F * (products - sums[0] * sums[1] / count) / count;        \
        return in_level(to_finest(at + vector))                                           \
                   ? vec2(min(both - shared_part, both), both) / (both + flat_both)       \
                   : ZERO2;                                                               \
    }

UNEXPLAINED(unexplained_by_other, other_luma)
UNEXPLAINED(unexplained_by_third, third_luma)

/* Returns the texel VERDICT_LOST. ONE, OTHER and THIRD are a coarse level, where noise has averaged
 * out. flow.reach is that level's size as a share of the flows'. */
FUNCTION vec4 judge(void)
{
    vec4 counts = ZERO4, texture_left = ZERO4;
    float shrink = flow.reach;
    IN_PARALLEL (i, JUDGED_COLUMNS * JUDGED_ROWS) {
        int x = judged_column(i), y = judged_row(i);
        vec4 first = READ(FLOW, x, y), second = READ(REVERSE, x, y);
        counts += vec4(first[2] > FLASH_ERROR, second[2] > FLASH_ERROR,
                       square(xy(first)) > MOVED_SQUARED, square(xy(second)) > MOVED_SQUARED);
        if ((i + i / JUDGED_COLUMNS) % 4 != 0)
            continue;
        vec2 at = (vec2(x, y) + 0.5F) * shrink - 0.5F,
             left = unexplained_by_other(at, xy(first) * shrink);
        texture_left +=
            join(left, HAS(THIRD) ? unexplained_by_third(at, xy(second) * shrink) : left);
    }
    counts = group_sum(counts);
    texture_left = group_sum(texture_left);
    vec2 failed = xy(counts) / FLOAT(JUDGED_COLUMNS * JUDGED_ROWS), moved = zw(counts);
    vec2 unexplained = vec2(texture_left[0] / (texture_left[1] + 1.0F),
                            texture_left[2] / (texture_left[3] + 1.0F));
    return vec4(failed[0] > FLASH_SHARE || unexplained[0] > CUT_SHARE,
                failed[1] > FLASH_SHARE || unexplained[1] > CUT_SHARE,
                moved[0] * REPEAT_RATIO < moved[1], moved[1] * REPEAT_RATIO < moved[0]);
}

/* Returns the texel VERDICT_BACKGROUND. The background's vector is the geometric median of FLOW, by
 * Weiszfeld's iteration. */
FUNCTION vec4 background(void)
{
    vec2 median = ZERO2;
    for (int iteration = 0; iteration < MEDIAN_ITERATIONS; iteration++) {
        vec4 sum = ZERO4;
        IN_PARALLEL (i, JUDGED_COLUMNS * JUDGED_ROWS / 3) {
            vec2 vector = xy(READ(FLOW, judged_column(3 * i), judged_row(3 * i)));
            sum += join(vector, vec2(1, 0)) / (norm(vector - median) + MEDIAN_SOFTENING);
        }
        sum = group_sum(sum);
        median = xy(sum) / sum[2];
    }
    float fastest = 0.0F;
    IN_PARALLEL (i, JUDGED_COLUMNS * JUDGED_ROWS) {
        int x = judged_column(i), y = judged_row(i);
        if (depth_in_picture(vec2(x, y)) < flow.height / (0.5F * FLOAT(JUDGED_ROWS)))
            fastest = max(fastest,
                          max(max_norm(xy(READ(FLOW, x, y))), max_norm(xy(READ(REVERSE, x, y)))));
    }
    return join(median * flow.side, vec2(-group_min(vec4(-fastest, 0, 0, 0))[0], 0));
}

/* Returns the first and last lines that are clear of the bars: left, top, right and bottom. ONE
 * holds what lit_shares found. */
FUNCTION vec4 find_bounds(void)
{
    vec4 bounds = vec4(-NO_BAR, -NO_BAR, NO_BAR, NO_BAR);
    for (int side = 0; side < 4; side++) {
        int axis = side % 2, count = INT(axis == 0 ? flow.width : flow.height);
        int step = side < 2 ? 1 : -1, line = side < 2 ? 0 : count - 1;
        int depth = clampi(count / 2, 0, WIDEST_BAR);
        IN_PARALLEL (i, depth)
            depth = square(xy(READ(ONE, line + step * i, axis))) > 0.0F ? i : depth;
        depth = INT(group_min(vec4(depth, 0, 0, 0))[0]);
        /* In a shrunken picture the line next to a bar is a blend, so it is left out too. */
        line += step * (flow.scale > 1.0F ? depth + 1 : depth);
        vec2 lit = xy(CLAMPED(ONE, line + step, axis));
        if (depth > 0 && depth + 2 < count / 2 && min(lit[0], lit[1]) > LIT_SHARE)
            bounds[side] = FLOAT(line);
    }
    return bounds;
}
