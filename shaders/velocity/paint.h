/* Where no frame shows a layer, it is painted in from its own pixels: those close by, and others
 * along the way by which the layer in front will uncover the place. */

#define PAINT_TAPS (AROUND - 1 + 2 * PAINT_STEPS)

/* In whole pixels. It is zero for a tap that is of no use. `displacement` is the vector of the
 * layer in front, less that of the layer to paint. */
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
