/* Bands are added from front to back until a pixel is covered, so the parts of one surface add up
 * and a nearer surface hides a further one. What is then uncovered was hidden from the camera, and
 * is made up mostly from the furthest. */

/* From front to back come the near sides of the levels, the seven bands at full size, and the far
 * sides. */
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

FUNCTION float filling_of(int layer)
{
    return FLOAT(1 << layer);
}
