/* The order in which bands are composited. They are added from front to back until a pixel is
 * covered, so the parts of one surface add up and a nearer surface hides a further one. What then
 * stays uncovered was hidden from the camera, and is filled mostly from the furthest layer. */

/* The layers are, from front to back: the levels' near sides, the seven bands at full size, and the
 * levels' far sides. */
#define LAYERS (2 * LEVELS + 2 * LAST_FULL_BAND + 1)

FUNCTION int level_in(int layer)
{
    return clampi(size_of(layer - LAYERS / 2) - LAST_FULL_BAND, 0, LEVELS);
}

FUNCTION bool has_layer(int bands, int layer)
{
    return level_in(layer) > 0 ? has_side(bands, level_in(layer), INT(layer > LAYERS / 2))
                               : (bands & bit_of(layer - LAYERS / 2)) != 0;
}

/* Returns a layer's weight in filling what stays uncovered. It doubles with each layer further
 * back. */
FUNCTION float filling_of(int layer)
{
    return FLOAT(1 << layer);
}
