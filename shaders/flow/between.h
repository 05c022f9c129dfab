/* Finds the motion through an in-between frame, which lies at flow.time between ONE and OTHER. */

/* Compares squares of WINDOW_SIDE pixels around `before` in ONE and `after` in OTHER. Returns their
 * mean absolute difference, the variance of their sum, and that of their difference. The executor
 * defines it. */
FUNCTION vec4 compare_windows(vec2 before, vec2 after);

/* Makes the result of compare_windows. `sizes` is the sum of the absolute differences. `sums` and
 * `differences` each hold a total and a total of squares. */
FUNCTION vec4 window_result(float sizes, vec2 sums, vec2 differences)
{
    float count = FLOAT(WINDOW_SIDE * WINDOW_SIDE);
    return vec4(sizes, max(sums[1] - sums[0] * sums[0] / count, 0.0F),
                max(differences[1] - differences[0] * differences[0] / count, 0.0F), 0) /
           count;
}

/* Returns compare_windows for a vector through `at`. The last number is 1 if the vector leaves the
 * picture, where the frames cannot be compared. */
FUNCTION vec4 error_through(vec2 at, vec2 vector)
{
    vec2 before = at - vector * flow.time, after = before + vector;
    return in_picture(before) && in_picture(after) ? compare_windows(before, after)
                                                   : vec4(MIDDLE_OUTSIDE, 1, 0, 1);
}

/* Returns the flow through a pixel of the in-between frame: the mean of the vectors of either frame
 * that pass close to it, weighted by how well the frames agree along each. Then come the doubt in
 * it, from 0 to 1, and 1 if it leaves the picture and so is unchecked. */
FUNCTION vec4 middle(int x, int y)
{
    vec2 at = (vec2(x, y) + 0.5F) * FLOAT(MIDDLE_SIDE) - 0.5F, sum = ZERO2;
    float t = flow.time, weights = 0.0F;
    vec2 here = xy(flow_at(at));
    float far = MIDDLE_RING + MIDDLE_RING_SHARE * max(norm(here), norm(xy(reverse_at(at))));
    /* Most pixels lie in smooth flow, so candidates close to this first guess are skipped. */
    vec2 guess = xy(flow_at(at - here * t));
    float same = MIDDLE_SAME + MIDDLE_SAME_SHARE * norm(guess);
    /* The candidates are both flows at the pixel, and eight places on two rings. Each place reads
     * only one flow, alternating from texel to texel. */
    vec2 ring_offset = vec2(far, 0);
    for (int i = 0; i < 2 + 8; i++) {
        bool forward = (i + x + y) % 2 == 0;
        ring_offset = i == 6 ? vec2(0.7F, 0.7F) * (far * MIDDLE_OUTER)
                             : vec2(-ring_offset[1], ring_offset[0]);
        vec2 from = i < 2 ? at : at + ring_offset;
        int column = round_int(from[0]), row = round_int(from[1]);
        vec2 last = forward ? xy(CLAMPED(FLOW, column, row)) : -xy(CLAMPED(REVERSE, column, row));
        if (i >= 2 && square(last - guess) < same * same)
            continue;
        vec2 vector =
            forward ? xy(flow_at(at - last * t)) : -xy(reverse_at(at + last * (1.0F - t)));
        if (i >= 2 && square(vector - guess) < same * same * MIDDLE_SAME_PATH * MIDDLE_SAME_PATH)
            continue;
        vec4 error = error_through(at, vector);
        float weight =
            1.0F /
            to_the_fourth(error[0] / (1.0F + MIDDLE_CONTRAST * sqrtf(error[1])) + MIDDLE_NOISE +
                          MIDDLE_MISS * min(norm(vector - last), MIDDLE_MAX_MISS));
        vec2 there =
            forward ? -xy(reverse_at(at + vector * (1.0F - t))) : xy(flow_at(at - vector * t));
        weight /= to_the_fourth(1.0F + MIDDLE_TRIP * min(norm(there - vector), MIDDLE_MAX_MISS));
        weight *=
            1.0F + MIDDLE_FRONT * (1.0F - error[3]) *
                       min(square(vector - xy(READ(VERDICT, VERDICT_BACKGROUND, 0)) * flow.side),
                           MIDDLE_FRONT_LIMIT);
        weight *= i < 2 ? MIDDLE_OWN : 1.0F;
        sum += vector * weight;
        weights += weight;
    }
    vec2 vector = sum / weights;
    /* A frame whose own vector differs at its end of this path shows something else there. */
    float off = norm(xy(flow_at(at - vector * t)) - vector) +
                norm(xy(reverse_at(at + vector * (1.0F - t))) + vector);
    vec4 error = error_through(at, vector);
    float doubt = error[0] / (DOUBT_FLAT + DOUBT_CONTRAST * sqrtf(error[1])) *
                      (DOUBT_BASE + DOUBT_OFF * off + DOUBT_SPEED * norm(vector)) -
                  DOUBT_THRESHOLD;
    return join(vector,
                vec2(clampf(doubt, 0.0F, 1.0F) * min(DOUBT_RAMP * t * (1.0F - t), 1.0F), error[3]));
}

/* Smooths the unchecked vectors of `middle` with those that lie flow.reach away in FLOW. Left as
 * they are, they would distort the picture's edge. */
FUNCTION vec4 smooth_unchecked(int x, int y)
{
    vec4 own = READ(FLOW, x, y);
    if (own[3] == 0.0F)
        return own;
    vec2 nearby[9], sum = ZERO2;
    for (int i = 0; i < 9; i++) {
        nearby[i] =
            xy(CLAMPED(FLOW, x + (i % 3 - 1) * INT(flow.reach), y + (i / 3 - 1) * INT(flow.reach)));
        sum += nearby[i];
    }
    /* Far neighbours give a median, since their mean would spread a few wrong vectors over many
     * right ones. */
    return join(flow.reach > 1.0F ? median_of(nearby) : sum / 9.0F, zw(own));
}

/* Returns what `middle` found for a place in the frame, with the vector in the frame's pixels. */
FUNCTION vec4 middle_at(vec2 at)
{
    return flow_at((at + 0.5F) / (flow.scale * FLOAT(MIDDLE_SIDE)) - 0.5F) *
           vec4(flow.scale, flow.scale, 1, 1);
}

/* The monotonised central limiter: the mean of two numbers, but no more than twice the one that is
 * nearer to 0, and 0 if their signs differ. */
FUNCTION float limited_mean(float a, float b)
{
    return median_of_three(0.5F * (a + b), 2.0F * median_of_three(a, b, 0.0F), 0.0F);
}

/* Returns how far a curved path lags behind the straight one, in the frame's pixels. Its
 * acceleration is that on which both its ends agree. THIRD is the packed pair on the far side of
 * ONE, and OUTER_PAIR that on the far side of OTHER. */
FUNCTION vec4 bend(int x, int y)
{
    vec2 at = (vec2(x, y) + 0.5F) * FLOAT(BEND_SIDE) - 0.5F;
    vec2 before = at - xy(flow_at(at - xy(flow_at(at)) * flow.time)) * flow.time,
         after = before + xy(flow_at(before));
    vec4 behind = third_at(before), beyond = outer_pair_at(after);
    vec2 first = xy(flow_at(before)) * flow.scale + (flow.side < 0.0F ? xy(behind) : zw(behind));
    vec2 second = xy(reverse_at(after)) * flow.scale + (flow.side < 0.0F ? zw(beyond) : xy(beyond));
    if (!(fabsf(first[0]) + fabsf(first[1]) + fabsf(second[0]) + fabsf(second[1]) <
          CUT_VECTOR / 2.0F))
        return ZERO4;
    return vec4(limited_mean(first[0], second[0]), limited_mean(first[1], second[1]), 0, 0) *
           (0.5F * flow.time * (1.0F - flow.time));
}

/* Returns the median vector of FLOW's 3x3 texels that lie flow.reach apart. */
FUNCTION vec4 median_texel(int x, int y)
{
    vec2 nearby[9];
    for (int i = 0; i < 9; i++)
        nearby[i] =
            xy(CLAMPED(FLOW, x + (i % 3 - 1) * INT(flow.reach), y + (i / 3 - 1) * INT(flow.reach)));
    return join(median_of(nearby), ZERO2);
}
