/* Reads a layer beyond the edge of the frame, for the exposure. The executor defines layer_within,
 * which returns one layer by itself at a pixel inside the frame. */

/* Returns a layer's colour and cover at any pixel. Past a clamped edge they come from the
 * neighbouring frames if `sighting` has a verdict. Otherwise the colour is the mean of three edge
 * pixels, which lie further apart the further out the pixel is. `past` is a subpixel offset that
 * applies only to the neighbouring frames. */
FUNCTION Patch layer_texel(Tile tile, int index, int column, int row, Sighting sighting, vec2 past)
{
    int x = fold(column, frame_width(), INT(velocity.edge)),
        y = fold(row, frame_height(), INT(velocity.edge));
    bool outside = x != column || y != row, clamps = outside && INT(velocity.edge) == EDGE_CLAMP;
    Patch part;
    part.colour = ZERO4;
    part.cover = 0.0F;
    if (clamps && sighting.verdict != SHOWS_NEARER) {
        Finding seen = sighted_colour(tile, index, vec2(column, row) + past, sighting);
        part.colour = seen.colour / max(seen.weight, 1.0F);
        part.cover = sighting.verdict == SHOWS_LAYER ? 1.0F : 0.0F;
        return part;
    }
    float covers = 0.0F;
    /* The fourth look, at the mirrored pixel, limits the cover: an object that the edge cuts is
     * taken to reach as far out of the frame as it reaches in. */
    int looks = !clamps ? 1 : index < tile.count - 1 ? 4 : 3;
    for (int i = 0; i < looks; i++) {
        int side = i == 2 ? -1 : i;
        Patch beside = layer_within(
            tile, index, clamp_column(i == 3 ? 2 * x - column : x + side * (row - y) / 2),
            clamp_row(i == 3 ? 2 * y - row : y + side * (column - x) / 2));
        part.colour += i == 3 ? ZERO4 : beside.colour;
        part.cover = i == 0 ? beside.cover : i == 3 ? min(part.cover, beside.cover) : part.cover;
        covers += i == 3 ? 0.0F : beside.cover;
    }
    part.colour *= !outside                                 ? 1.0F
                   : INT(velocity.edge) == EDGE_TRANSPARENT ? 0.0F
                   : clamps                                 ? part.cover / max(covers, 1e-6F)
                                                            : 1.0F;
    return part;
}
