/* The arithmetic of the last step. At each of a few instants, it takes each layer where it then is,
 * blurred by the way that it moves until the next instant, and composites them from front to back.
 */

/* How far a layer moves in one instant's share of the exposure, within the current frame. */
FUNCTION vec2 stretch_of(Tile tile, Layer layer)
{
    float middle = (velocity.open + velocity.close) / 2.0F;
    float half_step = (velocity.close - velocity.open) / FLOAT(2 * tile.instants);
    vec2 stretch = warp_of(tile, layer, middle + half_step).origin -
                   warp_of(tile, layer, middle - half_step).origin;
    return stretch * (LONGEST_STRETCH / max(max_norm(stretch), LONGEST_STRETCH));
}

/* A stretch is a line of whole pixels, which blurs nothing across it. The two at its ends count by
 * how much of them it covers. */
FUNCTION int stretch_taps(vec2 stretch)
{
    return 2 * clampi(INT(ceilf(max_norm(stretch) / 2.0F - STRETCH_ROUNDING)), 0,
                      MAX_STRETCH_TAPS / 2) +
           1;
}

FUNCTION vec2 stretch_offset(vec2 stretch, int taps, int index)
{
    int past = index - taps / 2;
    vec2 along = stretch * (fabsf(FLOAT(past)) / clampf(max_norm(stretch), 1.0F, FLOAT(taps)));
    return vec2(round_int(along[0]), round_int(along[1])) * (past < 0 ? -1.0F : 1.0F);
}

FUNCTION float stretch_weight(vec2 stretch, int taps, int index)
{
    float size = clampf(max_norm(stretch), 1.0F, FLOAT(taps));
    return (taps > 1 && index % (taps - 1) == 0 ? (size + 2.0F - FLOAT(taps)) / 2.0F : 1.0F) / size;
}

/* A share that is only the rounding of none. */
#define CLOSED 1e-6F

FUNCTION vec4 resolve(vec4 sum, float holes, int instants, int x, int y)
{
    float shown = 1.0F - holes / FLOAT(instants), wanting = max(OWN_SHARE - shown, 0.0F);
    if (wanting > 0.0F)
        sum += READ(FRAME, x, y) * (wanting * FLOAT(instants));
    /* What a silhouette's pixel holds beyond the layer behind it can be less than nothing. */
    return in_range(sum * (1.0F / ((shown + wanting) * FLOAT(instants))));
}
