/* The smear: averages each pixel along its own vector, with about one sample for each pixel of the
 * streak. */

FUNCTION int smear_samples(vec2 vector)
{
    float streak = (velocity.close - velocity.open) * norm(vector);
    return streak > 0.0F ? clampi(MIN_SAMPLES + INT(streak), 1, MAX_SAMPLES) : 1;
}

FUNCTION vec4 edged_texel(int column, int row)
{
    int x = fold(column, frame_width(), INT(velocity.edge)),
        y = fold(row, frame_height(), INT(velocity.edge));
    bool missing = INT(velocity.edge) == EDGE_TRANSPARENT && (x != column || y != row);
    return missing ? ZERO4 : READ(FRAME, x, y);
}

FUNCTION vec4 edged_sample(vec2 at)
{
    int left = floor_int(at[0]), top = floor_int(at[1]);
    vec2 share = at - vec2(left, top);
    vec4 upper = edged_texel(left, top), lower = edged_texel(left, top + 1);
    upper += (edged_texel(left + 1, top) - upper) * share[0];
    lower += (edged_texel(left + 1, top + 1) - lower) * share[0];
    return upper + (lower - upper) * share[1];
}

FUNCTION bool is_between_pixels(vec2 at)
{
    return in_frame(at - 0.5F) && in_frame(at + 0.5F);
}

FUNCTION vec4 smear(int x, int y)
{
    vec2 at = vec2(x, y), vector = xy(stored_motion(READ(MAP, x, y), velocity.two_way));
    int samples = smear_samples(vector);
    /* The fast samples clamp at the edge, so other edge modes can use them only inside the
     * frame. */
    bool clamps = samples > 1 && (INT(velocity.edge) == EDGE_CLAMP ||
                                  (is_between_pixels(at - vector * velocity.open) &&
                                   is_between_pixels(at - vector * velocity.close)));
    vec4 sum = ZERO4;
    for (int i = 0; i < (clamps ? samples : 0); i++)
        sum += frame_sample(0, at - vector * instant_time(i, samples));
    for (int i = 0; i < (clamps ? 0 : samples); i++)
        sum += edged_sample(at - vector * instant_time(i, samples));
    return sum / FLOAT(samples);
}
