/* The residual and correct steps. The exposure has averaged each pixel along its surface's path.
 * Where something moves over that surface, these steps replace that mean with the one along the
 * thing's own path.
 *
 * They judge the two halves of the exposure apart. So the ground keeps its texture on either side
 * of a shadow's edge, and only what the edge sweeps is blurred.
 *
 * The executor defines sum_along(first, step, count), a sum of bilinear samples of the frame. */

/* Returns the start and end of one half of the exposure. The halves meet at the current frame, if
 * the shutter is open then. */
FUNCTION vec2 half_of_exposure(int index)
{
    float middle = velocity.open < 0.0F && velocity.close > 0.0F
                       ? 0.0F
                       : (velocity.open + velocity.close) / 2.0F;
    return index == 0 ? vec2(velocity.open, middle) : vec2(middle, velocity.close);
}

/* Tests whether the difference in lightness between two points of the level stays where it is or
 * travels along `vector`. Returns how badly each of those two fits the neighbouring frames. */
FUNCTION vec2 evidence(vec2 from, vec2 to, vec2 vector)
{
    vec4 start = level_sample(from), end = level_sample(to);
    vec4 starts =
        vec4(start[0], start[2], level_sample(from - vector)[0], level_sample(from + vector)[2]);
    vec4 ends = vec4(end[0], end[2], level_sample(to - vector)[0], level_sample(to + vector)[2]);
    vec4 known = are_known(max4(starts, ends)),
         misses = (ends - starts - (end[1] - start[1])) * known;
    misses = max4(misses, -misses);
    /* An unseen neighbour takes the other's miss. If both are unseen, the miss is 0. */
    misses += vec4(misses[1], misses[0], misses[3], misses[2]) * (1.0F - known);
    vec2 stays = vec2(min(misses[0], misses[1]), max(misses[0], misses[1]));
    vec2 travels = vec2(min(misses[2], misses[3]), max(misses[2], misses[3]));
    return vec2(stays[1] * (stays[0] + STAYING_WORSE_SHARE * stays[1]),
                travels[1] * (travels[0] + TRAVELLING_WORSE_SHARE * travels[1]));
}

FUNCTION bool is_same_surface(Camera camera, vec2 at, vec2 speed)
{
    return norm(speed_of(motion_near(camera, level_to_frame(at))) - speed) <=
           SAME_SPEED_PIXELS + SAME_SPEED_SHARE * norm(speed);
}

/* Returns, for each half of the exposure, the share of what `vector` would bring to a pixel that
 * really moves with it. */
FUNCTION vec2 shares_moving(Camera camera, vec2 at, vec2 speed, vec2 vector)
{
    vec4 sums = ZERO4;
    for (int i = 0; i < ROLLED(2 * EVIDENCE_TAPS); i++) {
        vec2 times = half_of_exposure(i / EVIDENCE_TAPS);
        float t = times[0] +
                  (times[1] - times[0]) * (FLOAT(i % EVIDENCE_TAPS) + 0.5F) / FLOAT(EVIDENCE_TAPS);
        vec2 from = at - speed * (t / velocity.shrink), to = from - vector * t;
        vec2 misfits = evidence(from, to, vector);
        misfits = is_same_surface(camera, from, speed) && is_same_surface(camera, to, speed)
                      ? misfits
                      : vec2(0, OTHER_SURFACE_PENALTY * (misfits[0] + misfits[1]));
        sums += i < EVIDENCE_TAPS ? join(misfits, ZERO2) : join(ZERO2, misfits);
    }
    /* A residual is doubted more on a fast surface, which turns and changes by itself, and whose
     * own blur hides most of what is missed. */
    float doubt = DOUBT + DOUBT_OF_SPEED * square(speed / velocity.shrink);
    return vec2(sums[0] / (sums[0] + doubt * sums[1] + MIN_EVIDENCE),
                sums[2] / (sums[2] + doubt * sums[3] + MIN_EVIDENCE));
}

/* Returns a pixel of the residual: its vector in pixels of the frame, and the two shares_moving,
 * which are negative where only sparks move. The four patches over the pixel are weighted by how
 * near they are, and by how well they suit it. */
FUNCTION vec4 residual_at(Camera camera, int x, int y)
{
    vec2 place = (vec2(x, y) + 0.5F) / FLOAT(RESIDUAL_STRIDE) - 0.5F, tried = vec2(ENDLESS, 0),
         shares = ZERO2;
    vec4 sum = ZERO4, sparks = ZERO4;
    float weights = 1e-12F;
    for (int i = 0; i < ROLLED(4); i++) {
        int column = floor_int(place[0]) + i % 2, row = floor_int(place[1]) + i / 2;
        vec4 match = READ(SETTLED, clampi(column, 0, (level_width() - 1) / RESIDUAL_STRIDE),
                          clampi(row, 0, (level_height() - 1) / RESIDUAL_STRIDE));
        if (match[2] == 0.0F)
            continue;
        if (match[3] == 0.0F &&
            square(xy(match) - tried) >
                SAME_RESIDUAL_SQUARED + SAME_RESIDUAL_SHARE * square(xy(match))) {
            tried = xy(match);
            shares =
                shares_moving(camera, vec2(x, y),
                              speed_of(motion_near(camera, level_to_frame(vec2(x, y)))), tried);
        }
        float near = (1.0F - fabsf(FLOAT(column) - place[0])) *
                     (1.0F - fabsf(FLOAT(row) - place[1])) * match[2];
        float suits = shares[0] + shares[1] + MIN_SUITABILITY,
              weight = match[3] > 0.0F ? 0.0F : near * suits * suits;
        sum += join(xy(match) * weight, shares * (near * (1.0F - match[3])));
        weights += weight;
        sparks += join(xy(match) * near * near * near, vec2(near * near * near, near)) * match[3];
    }
    if (sparks[3] > SPARK_MARGIN * max(sum[2], sum[3]))
        return join(xy(sparks) * (velocity.shrink / max(sparks[2], 1e-20F)),
                    ZERO2 - min(sparks[3] / SPARK_BELIEF, 1.0F));
    return join(xy(sum) * (velocity.shrink / weights), zw(sum));
}

/* Returns a spark's own light at a point: the current frame's colour less the median of the three
 * frames'. */
FUNCTION vec4 spark_at(Camera camera, vec2 at)
{
    vec2 place = (at + 0.5F) / velocity.shrink;
    if (fabsf(novelty_of(level_texel(floor_int(place[0]), floor_int(place[1])))[1]) < MIN_NOVELTY)
        return ZERO4;
    vec4 motion = motion_near(camera, at), own = frame_sample(0, at);
    vec4 before = frame_sample(-1, at + step_to(-1, motion)),
         after = frame_sample(1, at + step_to(1, motion));
    return own - min4(max4(own, min4(before, after)), max4(before, after));
}

/* Returns the mean of the frame, or only of its sparks, along a pixel's path between two times. */
FUNCTION vec4 mean_along(Camera camera, vec2 at, vec2 speed, vec2 times, bool of_sparks)
{
    int taps = clampi(
        INT(norm(speed) * (times[1] - times[0]) / CORRECTION_SPACING + CORRECTION_EXTRA_TAPS), 1,
        MAX_CORRECTION_TAPS);
    vec2 step = speed * ((times[0] - times[1]) / FLOAT(taps)),
         first = at - speed * times[0] + step * 0.5F;
    vec4 sum = sum_along(first, step, of_sparks ? 0 : taps);
    for (int i = 0; i < (of_sparks ? taps : 0); i++)
        sum += spark_at(camera, first + step * FLOAT(i));
    return sum / FLOAT(taps);
}

FUNCTION vec4 residual_of(int x, int y)
{
    return SAMPLE(RESIDUAL, (vec2(x, y) + 0.5F) / velocity.shrink - 0.5F);
}

FUNCTION bool needs_correction(vec4 residual)
{
    return max_norm(zw(residual)) > MIN_SHARE;
}

/* Corrects an exposed pixel. For each half of the exposure it adds the mean along the whole motion
 * and subtracts the mean along the surface's, both times that half's share. */
FUNCTION vec4 correct(Camera camera, int x, int y, vec4 residual, vec4 exposed)
{
    if (!needs_correction(residual))
        return exposed;
    vec2 speed = speed_of(motion_at(camera, x, y));
    vec4 sum = ZERO4;
    for (int i = 0; i < ROLLED(4); i++) {
        bool of_sparks = (i < 2 ? residual[2] : residual[3]) < 0.0F;
        float share = (fabsf(i < 2 ? residual[2] : residual[3]) - MIN_SHARE) / (1.0F - MIN_SHARE);
        if (share <= 0.0F)
            continue;
        vec2 times = half_of_exposure(i / 2);
        share *= (times[1] - times[0]) / (velocity.close - velocity.open);
        sum += mean_along(camera, vec2(x, y), i % 2 == 0 ? speed + xy(residual) : speed, times,
                          of_sparks) *
               (i % 2 == 0 ? share : -share);
    }
    /* The correction's darkening is limited, since beside a lamp the two means may differ by more
     * light than the pixel has. */
    sum = max4(exposed + sum, min4(exposed, exposed * DARKENING_FLOOR));
    sum[3] = min(sum[3], 1.0F);
    return in_range(sum);
}
