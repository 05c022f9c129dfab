/* Reads the mask of overlays: things such as a crosshair or a subtitle, which stand still in front
 * of a moving scene. A texel holds one cell of 8x8 pixels, as four integers of 16 bits. Each has
 * two rows, and its lowest bit is the top left pixel. */

FUNCTION bool has_overlay(int column, int row)
{
    vec4 bits = CLAMPED(OVERLAY, column, row);
    return bits[0] + bits[1] + bits[2] + bits[3] > 0.0F;
}

/* Returns the eight bits of one row of pixels in a column of cells. */
FUNCTION int overlay_row(int column, int y)
{
    if (column < 0 || y < 0 || column >= WIDTH_OF(OVERLAY) ||
        y >= OVERLAY_SIDE * HEIGHT_OF(OVERLAY))
        return 0;
    vec4 bits = READ(OVERLAY, column, y >> 3);
    vec2 half_cell = (y & 4) == 0 ? xy(bits) : zw(bits);
    return INT((y & 2) == 0 ? half_cell[0] : half_cell[1]) >> (y & 1) * 8 & 255;
}

/* Whether the pixel nearest to a place in the frame belongs to an overlay. */
FUNCTION bool is_overlay(vec2 at)
{
    if (!HAS(OVERLAY))
        return false;
    int x = clampi(round_int(at[0]), 0, OVERLAY_SIDE * WIDTH_OF(OVERLAY) - 1);
    int y = clampi(round_int(at[1]), 0, OVERLAY_SIDE * HEIGHT_OF(OVERLAY) - 1);
    return (overlay_row(x >> 3, y) >> (x & 7) & 1) != 0;
}

/* Whether any cell that touches some bounds in the frame holds an overlay. */
FUNCTION bool has_overlay_within(vec4 bounds)
{
    if (!HAS(OVERLAY))
        return false;
    vec4 cells = (bounds + 0.5F) / FLOAT(OVERLAY_SIDE);
    int right = clampi(floor_int(cells[2]), 0, WIDTH_OF(OVERLAY) - 1),
        bottom = clampi(floor_int(cells[3]), 0, HEIGHT_OF(OVERLAY) - 1);
    bool has = false;
    for (int row = clampi(floor_int(cells[1]), 0, bottom); row <= bottom && !has; row++) {
        for (int column = clampi(floor_int(cells[0]), 0, right); column <= right; column++)
            has = has || has_overlay(column, row);
    }
    return has;
}
