/* The arithmetic of the expose step. At each of a few instants, every layer is warped to where it
 * then is, and the layers are composited from front to back. Each layer is first "stretched":
 * box-blurred over its motion from one instant to the next. */

/* Returns a layer's stretch: how far it moves in one instant's share of the exposure, in the
 * current frame's coordinates. */
FUNCTION vec2 stretch_of(Tile tile, Layer layer)
{
    float middle = (velocity.open + velocity.close) / 2.0F;
    float half_step = (velocity.close - velocity.open) / FLOAT(2 * tile.instants);
    vec2 stretch = warp_of(tile, layer, middle + half_step).origin -
                   warp_of(tile, layer, middle - half_step).origin;
    return stretch * (LONGEST_STRETCH / max(max_norm(stretch), LONGEST_STRETCH));
}

/* Returns the odd number of taps in a stretch. The taps lie on pixel centres, so that they blur
 * nothing across the line. The two at the ends are weighted by how much of them the stretch
 * covers. */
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

/* A pixel counts as fully covered once no more than this rounding error is left open. */
#define CLOSED 1e-6F

/* Turns a pixel's sum over the instants into its colour. `holes` is the sum of the shares that no
 * layer covered. The other instants fill those in, or the pixel's own colour if nothing ever
 * showed. */
FUNCTION vec4 resolve(vec4 sum, float holes, int instants, int x, int y)
{
    float shown = 1.0F - holes / FLOAT(instants), wanting = max(OWN_SHARE - shown, 0.0F);
    if (wanting > 0.0F)
        sum += READ(FRAME, x, y) * (wanting * FLOAT(instants));
    /* A silhouette's front layer is a difference of colours, so the sum can be negative. */
    return in_range(sum * (1.0F / ((shown + wanting) * FLOAT(instants))));
}
