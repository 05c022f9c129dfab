/* The fit step: scales a depth or a mask to the picture's size. With a GUIDE it is a joint
 * bilateral upsampling (Kopf and others, 2007): a pixel takes the map's values from where the
 * shrunken picture has its own colour. */

FUNCTION vec4 as_seen(vec4 colour)
{
    for (int c = 0; c < 3 && lens.linear > 0.0F; c++)
        colour[c] = sqrtf(clampf(colour[c], 0.0F, 1.0F));
    return colour;
}

FUNCTION vec4 fit(int x, int y)
{
    vec2 at = (vec2(x, y) + 0.5F) * vec2(WIDTH_OF(SCALED), HEIGHT_OF(SCALED)) /
              vec2(lens.width, lens.height);
    int left = clampi(floor_int(at[0]), 0, WIDTH_OF(SCALED) - 1),
        top = clampi(floor_int(at[1]), 0, HEIGHT_OF(SCALED) - 1);
    if (!HAS(GUIDE))
        return READ(SCALED, left, top);
    vec4 own = as_seen(READ(PICTURE, x, y)), sum = ZERO4;
    float weights = 0.0F;
    for (int down = -FIT_REACH; down <= FIT_REACH; down++) {
        for (int across = -FIT_REACH; across <= FIT_REACH; across++) {
            int column = clampi(left + across, 0, WIDTH_OF(SCALED) - 1),
                row = clampi(top + down, 0, HEIGHT_OF(SCALED) - 1);
            float nearness = 1.0F - square(vec2(left + across, top + down) + 0.5F - at) /
                                        FLOAT(FIT_REACH * FIT_REACH);
            if (nearness <= 0.0F)
                continue;
            vec4 apart = as_seen(READ(GUIDE, column, row)) - own;
            float likeness = 1.0F / (1.0F + min(dot4(apart, apart), FIT_MAX_DIFFERENCE) /
                                                (FIT_COLOUR * FIT_COLOUR));
            float weight = nearness * nearness * nearness *
                           (likeness * likeness * likeness * likeness + FIT_FLOOR * nearness);
            sum += READ(SCALED, column, row) * weight;
            weights += weight;
        }
    }
    return sum / weights;
}
