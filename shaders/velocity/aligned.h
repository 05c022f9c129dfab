/* Reads the aligned level, in which the residual motion is found.
 *
 * A renderer's vectors miss whatever moves over a surface: a shadow, a reflection, a spark. The
 * motion of such a thing, less the surface's own, is the residual. The level is a small copy of the
 * three frames with the neighbours warped along the vectors, so that only the residual moves.
 *
 * A pixel of the level holds its lightness in the previous, the current and the next frame, and
 * then that in the current frame again. */

/* UNSEEN is the lightness of a point that a frame does not show. It is so large that even a small
 * share of it in a bilinear sample exceeds KNOWN, the bound on real lightnesses. */
#define UNSEEN 1e9F
#define KNOWN 100.0F

/* Returns 1 for each difference of lightnesses that has no UNSEEN in it, and otherwise 0. */
FUNCTION vec4 are_known(vec4 values)
{
    return max4(min4(KNOWN * KNOWN - values * values, vec4(1, 1, 1, 1)), ZERO4);
}

FUNCTION vec4 known_squares(vec4 values)
{
    return values * are_known(values) * values;
}

FUNCTION int level_width(void)
{
    return WIDTH_OF(ALIGNED);
}

FUNCTION int level_height(void)
{
    return HEIGHT_OF(ALIGNED);
}

/* Outside the level the channels get different multiples of UNSEEN, so that they do not cancel in a
 * difference between frames. */
FUNCTION vec4 level_texel(int x, int y)
{
    return x >= 0 && y >= 0 && x < level_width() && y < level_height()
               ? READ(ALIGNED, x, y)
               : vec4(UNSEEN, -UNSEEN, 3.0F * UNSEEN, -UNSEEN);
}

FUNCTION vec4 level_sample(vec2 at)
{
    return SAMPLE(ALIGNED, at);
}

FUNCTION vec2 level_to_frame(vec2 at)
{
    return (at + 0.5F) * velocity.shrink - 0.5F;
}

FUNCTION vec4 motion_near(Camera camera, vec2 at)
{
    return motion_at(camera, round_int(at[0]), round_int(at[1]));
}

/* Returns each frame's novelty: its lightness less the median of the three frames'. It is 0 where a
 * neighbour is unseen. */
FUNCTION vec4 novelty_of(vec4 texel)
{
    float high = max(texel[0], texel[2]);
    return high < KNOWN ? texel - clampf(texel[1], min(texel[0], texel[2]), high) : ZERO4;
}
