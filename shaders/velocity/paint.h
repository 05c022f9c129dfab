/* The taps for inpainting a layer where no frame shows it. They read the layer's own pixels close
 * by, and along the line on which the layer in front will uncover the place. */

#define PAINT_TAPS (AROUND - 1 + 2 * PAINT_STEPS)

/* Returns a tap's offset, in whole pixels, or zero if the tap is of no use. `displacement` is the
 * vector of the layer in front, less that of the layer to paint. */
FUNCTION vec2 paint_offset(vec2 displacement, int tap)
{
    if (tap < AROUND - 1)
        return around(tap + 1);
    int steps = (tap - (AROUND - 1)) / 2 + 1;
    float reach = norm(displacement) * longest_time(), along = FLOAT(steps) / FLOAT(PAINT_STEPS);
    float distance = PAINT_START + PAINT_STRIDE * FLOAT(steps) + reach * along * along * along;
    displacement *=
        reach > MIN_PAINT_REACH ? (tap % 2 == 0 ? distance : -distance) / norm(displacement) : 0.0F;
    return vec2(round_int(displacement[0]), round_int(displacement[1]));
}

FUNCTION float paint_weight(vec2 offset)
{
    return square(offset) > 0.0F ? 1.0F / (square(offset) * square(offset)) : 0.0F;
}
