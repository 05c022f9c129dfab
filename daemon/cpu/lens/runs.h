/* The functions of shaders/lens/ that every pixel goes through, for runs of VEC_FLOATS pixels. */
#pragma once

#include "cpu/lens/method.h"

/* A Light, with a plane for each of its numbers. */
enum {
    COVER = 4,
    RADIUS,
    PLANES
};

struct run {
    vec of[PLANES];
};

INLINE vec vec_within(vec value, float low, float high)
{
    return vec_min(vec_max(value, vec_all(low)), vec_all(high));
}

INLINE bool is_inside(int role, int x)
{
    return x >= 0 && x + VEC_FLOATS <= WIDTH_OF(role);
}

INLINE vec scalars_at(int role, int x, int row)
{
    if (is_inside(role, x))
        return CONST_VEC(&READ_ONE(role, x, row));
    vec values = {0};
    for (int i = 0; i < VEC_FLOATS; i++)
        values[i] = READ_ONE(role, folded(x + i, WIDTH_OF(role)), row);
    return values;
}

INLINE void planes_at(vec planes[4], int role, int x, int row)
{
    vec4 copy[VEC_FLOATS];
    for (int i = 0; !is_inside(role, x) && i < VEC_FLOATS; i++)
        copy[i] = READ(role, folded(x + i, WIDTH_OF(role)), row);
    vec_planes(planes, (const float *)(is_inside(role, x) ? &READ(role, x, row) : copy));
}

INLINE vec share_between(const vec2 ramps[2], vec radius)
{
    return vec_within(ramps[0][0] + ramps[0][1] * radius, 0, 1) -
           vec_within(ramps[1][0] + ramps[1][1] * radius, 0, 1);
}

/* Which pixels of a run show anything, where `size` of the picture's make one of them. */
INLINE ivec lit_lanes(int x, int y, int size)
{
    vec column = (VEC_INDICES + (float)x) * (float)size;
    ivec inside = (column >= 0) & (column < lens.width) & -(int)in_picture(0, y * size);
    return inside | -(int)((int)lens.edge != EDGE_TRANSPARENT);
}

INLINE void add_planes(struct run *sum, const vec colour[4], ivec lit, vec share, vec radii)
{
    vec brightness = {0};
    UNROLL for (int c = 0; c < 4; c++)
    {
        vec value = (vec)((ivec)colour[c] & lit);
        sum->of[c] += value * share;
        brightness += c < 3 ? value : vec_all(1);
    }
    sum->of[COVER] += share;
    sum->of[RADIUS] += radii * brightness;
}

/* add_pixel. Returns false if the run has nothing in those bands. */
INLINE bool load_pixels(struct run *run, const vec2 ramps[2], int x, int y)
{
    int row = folded(y, HEIGHT_OF(RADII));
    vec radius = scalars_at(RADII, x, row), matte = scalars_at(MATTE, x, row), colour[4];
    vec share = share_between(ramps, radius);
    bool shows = vec_bits(share > 0), hides = vec_bits(matte > 0);
    if (!shows && !hides)
        return false;
    *run = (struct run){0};
    ivec lit = lit_lanes(x, y, 1);
    if (shows) {
        planes_at(colour, LIGHT, x, row);
        add_planes(run, colour, lit, share, share * vec_abs(radius));
    }
    if (hides) {
        vec code = TO_FLOATS(TO_INTS(matte * 0.5F)), shown = matte - 2 * code,
            behind = (code - 1) / 8 - LARGEST_RADIUS;
        vec added = vec_select(matte > 0, share_between(ramps, behind) * (1 - share * (1 - shown)),
                               (vec){0});
        planes_at(colour, HIDDEN, x, row);
        add_planes(run, colour, lit & (matte > 0), added - share * shown,
                   added * vec_abs(behind) - share * shown * vec_abs(radius));
    }
    return true;
}

INLINE bool load_level(struct run *run, int band, int x, int y)
{
    int row = folded(y, HEIGHT_OF(LEVEL) / LEVEL_TEXELS) * LEVEL_TEXELS, side = band > 0;
    vec covers[4];
    planes_at(covers, LEVEL, x, row + 2);
    run->of[COVER] = side ? covers[1] : covers[0];
    run->of[RADIUS] = side ? covers[3] : covers[2];
    if (!vec_bits(run->of[COVER] > 0))
        return false;
    planes_at(run->of, LEVEL, x, row + side);
    return true;
}

/* The rest of source_at. The radius that it leaves is where the weights end, or 0 for no light. */
INLINE void to_source(struct run *run, int band, float area, vec2 middle, int x, int y)
{
    int level = level_of(band);
    vec radius = run->of[RADIUS] /
                 vec_max(run->of[COVER] + run->of[0] + run->of[1] + run->of[2], vec_all(1e-9F));
    vec share = vec_all(1);
    ivec lit = ~(ivec){0};
    if (level > 0) {
        share = vec_within(middle[0] + middle[1] * radius * (band < 0 ? -1.0F : 1.0F), 0, 1);
        if (band == first_band(level, band > 0))
            share = 1 - share;
        lit = lit_lanes(x, y, 1 << level);
    }
    radius = vec_within(radius, 0, largest_in(band)) * (1.0F / (float)(1 << level));
    radius = vec_sqrt(vec_max(radius * radius - (level > 0 ? LEVEL_SOFTNESS : PIXEL_SOFTNESS),
                              MIN_SHARPENED_SQUARE * radius * radius));
    vec reach = radius + 0.5F,
        small = vec_min(reach, vec_all(1)) +
                4 * (vec_max(reach - 1, (vec){0}) + vec_max(reach - 1.414F, (vec){0}));
    share /= vec_select((radius > 1.5F) | -(int)(area != PI),
                        vec_max(area * (radius * radius + 1.0F / 12), vec_all(1)), small);
    share = vec_select(run->of[COVER] > 0, share, (vec){0});
    UNROLL for (int c = 0; c < 4; c++) run->of[c] *= vec_select(lit, share, (vec){0});
    run->of[COVER] *= share;
    run->of[RADIUS] = (vec)((ivec)reach & (share > 0));
}
