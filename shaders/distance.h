/* The signed distance to a mask's outline, which is where its slightly smoothed grey is one half.
 *
 * That outline is known exactly where it crosses a row or a column of pixel centres. One step finds
 * each pixel's nearest crossing in its own row and column, and the next the nearest of all those.
 * The includer defines INPUT(x, y), which reads the step before, with a clamped edge. */

/* Distances outside the mask are clamped to this, in pixels. */
#define OUTSIDE_LIMIT 3.0F
/* Crossings of neighbouring lines are joined by a segment if they are less than this many pixels
 * apart along the lines. */
#define JOINED_CROSSINGS 1.5F
#define NO_CROSSING 1e4F

FUNCTION float smoothed_grey(int x, int y)
{
    vec4 sum = ZERO4;
    for (int i = 0; i < 9; i++) {
        int across = i % 3 - 1, down = i / 3 - 1;
        sum += FLOAT((2 - across * across) * (2 - down * down)) * INPUT(x + across, y + down);
    }
    return dot4(sum, vec4(0.2126F, 0.7152F, 0.0722F, 0)) / 16.0F;
}

/* Returns the signed offset to the nearest crossing along one axis, or NO_CROSSING. */
FUNCTION float nearest_crossing(int x, int y, int across, int down, float limit)
{
    float ahead = INPUT(x, y)[0] - 0.5F, behind = ahead;
    bool is_inside = ahead >= 0.0F;
    for (int i = 0; FLOAT(i) < (is_inside ? limit : OUTSIDE_LIMIT); i++) {
        float next = INPUT(x + (i + 1) * across, y + (i + 1) * down)[0] - 0.5F;
        float previous = INPUT(x - (i + 1) * across, y - (i + 1) * down)[0] - 0.5F;
        float forward = (next >= 0.0F) != is_inside ? ahead / (ahead - next) : NO_CROSSING;
        float back = (previous >= 0.0F) != is_inside ? behind / (behind - previous) : NO_CROSSING;
        if (min(forward, back) < NO_CROSSING)
            return forward < back ? FLOAT(i) + forward : -FLOAT(i) - back;
        ahead = next;
        behind = previous;
    }
    return NO_CROSSING;
}

/* Returns the offsets to the crossings in the row and in the column, and the sign of the
 * distance. */
FUNCTION vec4 find_crossings(int x, int y, float limit)
{
    return vec4(nearest_crossing(x, y, 1, 0, limit), nearest_crossing(x, y, 0, 1, limit),
                INPUT(x, y)[0] >= 0.5F ? 1 : -1, 0);
}

/* Returns the crossing of the row `line` below the pixel, or of the column `line` to its right, as
 * an offset along that line and across it. */
FUNCTION vec2 crossing_of_line(int x, int y, int line, bool of_rows)
{
    return vec2(of_rows ? INPUT(x, y + line)[0] : INPUT(x + line, y)[1], line);
}

/* Returns the squared distance to the outline as the rows, or the columns, know it: to the nearest
 * crossing, or to a segment from there to the next line's. */
FUNCTION float nearest_among_lines(int x, int y, bool of_rows, float limit)
{
    vec2 nearest = crossing_of_line(x, y, 0, of_rows);
    for (int i = 1; FLOAT(i * i) < min(square(nearest), limit * limit); i++) {
        vec2 after = crossing_of_line(x, y, i, of_rows),
             before = crossing_of_line(x, y, -i, of_rows);
        after = square(before) < square(after) ? before : after;
        nearest = square(after) < square(nearest) ? after : nearest;
    }
    float found = square(nearest);
    for (int side = -1; side <= 1; side += 2) {
        vec2 along = crossing_of_line(x, y, INT(nearest[1]) + side, of_rows) - nearest;
        float share = clampf(-dot2(nearest, along) / square(along), 0.0F, 1.0F);
        if (fabsf(along[0]) < JOINED_CROSSINGS)
            found = min(found, square(nearest + share * along));
    }
    return found;
}

FUNCTION float find_distance(int x, int y, float limit)
{
    float side = INPUT(x, y)[2], furthest = side > 0.0F ? limit : OUTSIDE_LIMIT;
    return side * min(sqrtf(min(nearest_among_lines(x, y, true, furthest),
                                nearest_among_lines(x, y, false, furthest))),
                      furthest);
}

/* Returns the distance, and its gradient by Sobel's weights, which also round off a ridge. */
FUNCTION vec4 with_gradient(int x, int y)
{
    vec2 sum = ZERO2;
    for (int i = 0; i < 9; i++) {
        int across = i % 3 - 1, down = i / 3 - 1;
        sum += vec2(across * (2 - down * down), down * (2 - across * across)) *
               INPUT(x + across, y + down)[0];
    }
    return vec4(INPUT(x, y)[0], sum[0] / 8.0F, sum[1] / 8.0F, 0);
}
