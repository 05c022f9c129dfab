/* Bands and levels. Pixels are sorted into bands, each an octave of radii: band 0 is under a pixel,
 * band n reaches to 2^n, and negative bands are in front of the focus. A pixel close to a border is
 * partly in both bands. Bands up to 8 pixels are spread at full size, which is level 0, and each
 * further pair on a level of half the size again. */

#define LAST_BAND 9
#define LAST_FULL_BAND 3 /* the last band that is spread at full size */

FUNCTION int size_of(int band)
{
    return band < 0 ? -band : band;
}

FUNCTION int level_of(int band)
{
    return size_of(band) <= LAST_FULL_BAND ? 0 : size_of(band) / 2 - 1;
}

FUNCTION int bit_of(int band)
{
    return 1 << (band + LAST_BAND);
}

/* Returns the signed radius at the border between a band and the next. */
FUNCTION float border_after(int band)
{
    return band >= 0 ? FLOAT(1 << band) : -FLOAT(1 << (-band - 1));
}

/* Returns the ramp that gives a pixel's share in the bands behind `band`, from its radius: the
 * value at a radius of 0, and the slope. The share is clamped to 0..1. */
FUNCTION vec2 ramp_after(int band)
{
    if (band >= LAST_BAND || band < -LAST_BAND)
        return vec2(band < 0, 0);
    float slope = 0.5F / (BAND_FADE * fabsf(border_after(band)));
    return vec2(0.5F - border_after(band) * slope, slope);
}

FUNCTION float share_after(int band, float radius)
{
    return clampf(dot2(ramp_after(band), vec2(1, radius)), 0.0F, 1.0F);
}

FUNCTION float largest_in(int band)
{
    return min(FLOAT(1 << size_of(band)) * (1.0F + BAND_FADE), LARGEST_RADIUS);
}
