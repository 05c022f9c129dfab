/* The prepare step: enlarges the map or depth in MAP to the frame's size, and subtracts its rest
 * value. */

FUNCTION vec4 stored_texel(int x, int y)
{
    vec4 stored = READ(MAP, clampi(x, 0, INT(velocity.map_width) - 1),
                       clampi(y, 0, INT(velocity.map_height) - 1));
    /* Godot writes (-1, -1) where it has no vector. */
    bool is_missing = velocity.has_gaps > 0.0F && stored[0] == -1.0F && stored[1] == -1.0F;
    return is_missing ? ZERO4 : stored - velocity.rest;
}

/* Enlarges without blending across silhouettes, where a blend would belong to neither surface. Of
 * the four nearest texels, a pixel takes the one that lies on the colour most like its own, and
 * interpolates only with those of the same surface. */
FUNCTION vec4 prepare(int x, int y)
{
    vec2 ratio = vec2(velocity.map_width / velocity.width, velocity.map_height / velocity.height);
    if (ratio[0] == 1.0F && ratio[1] == 1.0F)
        return stored_texel(x, y);
    vec2 at = (vec2(x, y) + 0.5F) * ratio - 0.5F, chosen = at;
    vec4 own = READ(FRAME, x, y);
    float best = ENDLESS;
    for (int i = 0; i < 4; i++) {
        vec2 texel = vec2(floor_int(at[0]) + (i & 1), floor_int(at[1]) + (i >> 1));
        vec4 apart = frame_sample(0, (texel + 0.5F) / ratio - 0.5F) - own;
        float cost = dot4(apart, apart) + ENLARGING_DISTANCE * square(texel - at);
        chosen = cost < best ? texel : chosen;
        best = min(cost, best);
    }
    vec4 value = stored_texel(INT(chosen[0]), INT(chosen[1])), change = ZERO4;
    for (int i = 0; i < 4; i++) {
        vec2 texel = vec2(floor_int(at[0]) + (i & 1), floor_int(at[1]) + (i >> 1));
        vec4 apart = stored_texel(INT(texel[0]), INT(texel[1])) - value;
        if (max_norm(xy(apart)) <= SAME_SURFACE * max_norm(xy(value)))
            change += apart * ((1.0F - fabsf(texel[0] - at[0])) * (1.0F - fabsf(texel[1] - at[1])));
    }
    return value + change;
}
