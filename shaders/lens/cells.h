/* The cells and nearby steps, which let later steps skip empty bands. A cell's record has a bit for
 * each band, and then the largest radius in front of the focus and the largest behind it. */

FUNCTION vec4 bands_in_cell(int column, int row)
{
    vec4 range = NO_BOUNDS;
    int left = column * CELL_SIDE, width = clampi(INT(lens.width) - left, 0, CELL_SIDE);
    for (int y = row * CELL_SIDE; y < (row + 1) * CELL_SIDE && y < INT(lens.height); y++) {
        IN_PARALLEL (x, width) {
            Surfaces here = surfaces_at(left + x, y);
            range[0] = min(range[0], here.radius);
            range[2] = max(range[2], here.matte > 0.0F ? matte_radius(here.matte) : here.radius);
        }
    }
    range = group_bounds(range);
    int bands = 0;
    IN_PARALLEL (i, 2 * LAST_BAND + 1) {
        int band = i - LAST_BAND;
        if (share_after(band - 1, range[2]) > 0.0F && share_after(band, range[0]) < 1.0F)
            bands |= bit_of(band);
    }
    return vec4(group_or(bands), max(-range[0], 0.0F), max(range[2], 0.0F), 0);
}

/* Returns how far the light of that radius and band reaches, including the blur of shrinking to its
 * level. */
FUNCTION float spread_of(float radius, int band)
{
    return radius + FLOAT(LEVEL_SPREAD << level_of(band));
}

/* Returns a record like a cell's own, for all the light that can reach the cell. */
FUNCTION vec4 bands_nearby(int column, int row)
{
    int bands = 0, slack = INT(lens.edge) == EDGE_WRAP ? 2 : 1,
        reach = INT(LARGEST_RADIUS) / CELL_SIDE + 1 + slack;
    int reaching = 2 * bit_of(LAST_BAND) - 1, shortest = 0;
    vec4 largest = ZERO4;
    for (int distance = 0; distance <= reach; distance++) {
        float gap = FLOAT((distance - slack) * CELL_SIDE);
        for (; shortest <= LAST_BAND && spread_of(largest_in(shortest), shortest) < gap; shortest++)
            reaching &= ~(bit_of(shortest) | bit_of(-shortest));
        IN_PARALLEL (i, 4 * (2 * distance + 1)) {
            int along = i / 4 - distance, out_by = i % 2 == 0 ? distance : -distance;
            int x = column + (i % 4 < 2 ? along : out_by), y = row + (i % 4 < 2 ? out_by : along);
            vec4 cell = READ(CELLS, folded(x, WIDTH_OF(CELLS)), folded(y, HEIGHT_OF(CELLS)));
            bands |= reaching & INT(cell[0]);
            for (int side = 0; side < 2; side++) {
                if (spread_of(cell[1 + side], LAST_BAND) >= gap)
                    largest[2 + side] = max(largest[2 + side], cell[1 + side]);
            }
        }
    }
    largest = group_bounds(largest);
    return vec4(group_or(bands), largest[2], largest[3], 0);
}
