/* Pixels are sorted into bands, each an octave of radii: band 0 is under a pixel, band n reaches to
 * 2^n, and the negative ones are in front. A pixel close to the border is partly in both. Those to
 * 8 pixels are spread at full size, and each further pair at half the size again. */

#define LAST_BAND 9
#define LAST_FULL_BAND 3 /* the last that is spread at full size */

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

/* The radius between a band and the next, with 0 in the middle of band 0. */
FUNCTION float border_after(int band)
{
    return band >= 0 ? FLOAT(1 << band) : -FLOAT(1 << (-band - 1));
}

/* How much of a pixel lies in the bands behind that one, as a line to be clamped: its value at a
 * radius of 0, and its slope. */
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
