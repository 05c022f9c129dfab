// Glass and displacement: each pixel is the mean of a few rays into the first input, as rays.h
// describes. STEP is one of glass.h's FIELD_ kinds.

#include "regions.glsl"
#include "glass.h"
#include "rays.h"

uniform Glass glass;
uniform vec4 map_scale; // from the picture's pixels to the map's, and from its vectors to offsets
uniform bool is_bright;
uniform int unknown_zero; // keeps the compiler from unrolling a loop

vec4 picture_at(vec2 point)
{
    vec2 size = vec2(textureSize(first, 0));
    // Beyond a transparent edge, a sample is the clamped one times the share of it inside.
    vec2 inside = FADES != 0 ? clamp(min(point, size - point) + 0.5, 0.0, 1.0) : vec2(1);
    return inside.x * inside.y * bilinear(first, point / size);
}

// Returns the map's vector at a point, or the distance to the outline and its gradient. It
// interpolates by hand, since a sampler's weights are too coarse for that.
vec4 field_at(ivec2 texel, vec2 point)
{
#if STEP == FIELD_REGIONS
    vec4 sum = vec4(0);
    for (int group = 0; group * 128 < count; group++) {
        for (uvec4 bits = regions_near(texel, group); bits != uvec4(0);) {
            int index = 128 * group + take_bit(bits);
            sum = add_pane(sum, region_distance(point, regions[index], corners[index]), glass.blend);
        }
    }
    return merged_panes(sum, glass.blend);
#else
    vec2 at = point * map_scale.xy - 0.5, share = at - floor(at);
    ivec4 around = clamp(ivec4(floor(at).xyxy) + ivec4(0, 0, 1, 1), ivec4(0), textureSize(second, 0).xyxy - 1);
    vec4 a = texelFetch(second, around.xy, 0), b = texelFetch(second, around.zy, 0);
    vec4 c = texelFetch(second, around.xw, 0), d = texelFetch(second, around.zw, 0);
    return bilinear_field(a, b, c, d, share);
#endif
}

Ray ray_at(ivec2 texel, vec4 stratum)
{
    vec4 field = field_at(texel, vec2(texel + position) + stratum.xy);
#if STEP == FIELD_MAP
    return map_ray(field, map_scale.zw, glass.reach);
#else
    return glass_ray(glass, field, stratum.zw);
#endif
}

vec4 trace(ivec2 texel, vec2 axes)
{
    vec4 centre, a, b, c, d;
    for (int i = unknown_zero; i < 5; i++) {
        centre = a;
        a = b;
        b = c;
        c = d;
        d = probe_of(ray_at(texel, probe_place(i)));
    }
    vec2 strata = choose_strata(centre, a, b, c, d, axes), middle = vec2(texel + position) + 0.5;
    vec4 sum = vec4(0);
    float shine = 0.0, total = 0.0;
    for (int row = 0; float(row) < strata.y; row++) {
        for (int column = 0; float(column) < strata.x; column++) {
            vec4 stratum = stratum_of(column, row, 1.0 / strata);
            Ray ray = ray_at(texel, stratum);
            vec4 seen = picture_at(middle + vec2(ray.x.g, ray.y.g));
            if (glass.inverse_ior.r != glass.inverse_ior.b) {
                seen.r = picture_at(middle + vec2(ray.x.r, ray.y.r)).r;
                seen.b = picture_at(middle + vec2(ray.x.b, ray.y.b)).b;
            }
            float weight = ray.weight * stratum.z * stratum.w;
            sum += weight * seen;
            shine += weight * ray.shine;
            total += weight;
        }
    }
    return with_shine(sum / total, shine / total, is_bright);
}

vec4 shade(ivec2 texel)
{
    ivec2 pixel = texel + position;
#if STEP == FIELD_MAP
    return trace(texel, vec2(1));
#else
    vec4 outline = field_at(texel, vec2(pixel) + 0.5);
    if (is_past_rim(glass, outline) || (STEP == FIELD_DISTANCE && is_outside(outline)))
        return texelFetch(first, pixel, 0);
    float share = STEP == FIELD_REGIONS ? glass_cover(glass, total_cover(texel), outline) : 1.0;
    vec4 below = share < 1.0 ? texelFetch(second, pixel, 0) : vec4(0);
    return share > 0.0 ? below + share * (trace(texel, inward_of(outline)) - below) : below;
#endif
}
