/* Where each point of a displacement looks, and how many such rays make a pixel.
 *
 * A pixel is the mean, over the points of its square, of the picture at the pixel's centre plus
 * that point's offset. So an even offset is one bilinear sample, and a squeezed picture is
 * filtered. The square is cut into a grid of strata, with a ray through the middle of each. */

/* Strata to each pixel that the offset changes by within a pixel. */
#define STRATA_PER_PIXEL 2.5F
#define MAX_STRATA_ALONG 24.0F
#define MAX_STRATA 30.0F
/* A change of shine from 0 to 1 gets as many strata as an offset of this many pixels. */
#define SHINE_AS_PIXELS 3.0F

/* The highlight is a line at the outline, a tenth of the bevel wide, and a glow over the rim.
 * This is the glow's share. */
#define GLOW_SHARE 0.25F
/* Of the highlight on the side that faces away from the light. */
#define FAR_SIDE_SHINE 0.6F

/* Where merged panes are this flat, their outline is smoothed as if they were steeper. */
#define MIN_OUTLINE_SLOPE 0.25F

/* Of a stratum outside the glass. It is not 0, since a pixel may have no other. */
#define OUTSIDE_WEIGHT 1e-4F

/* NaN, and the mark for unknown motion in a .flo file, both arrive as more than this. */
#define LONGEST_VECTOR 1e6F

STRUCT(Ray)
{
    vec4 x, y; /* the offset, for each channel */
    float shine;
    float weight; /* the share of its stratum that lies in the glass */
};

/* A field between four of its pixels, the top two first. */
FUNCTION vec4 bilinear_field(vec4 a, vec4 b, vec4 c, vec4 d, vec2 share)
{
    vec4 top = a + share[0] * (b - a), bottom = c + share[0] * (d - c);
    return top + share[1] * (bottom - top);
}

/* A vector that is not a number moves nothing. */
FUNCTION Ray map_ray(vec4 vector, vec2 scale, float reach)
{
    vec2 offset = max_norm(xy(vector)) < LONGEST_VECTOR ? xy(vector) * scale : ZERO2;
    Ray ray;
    ray.x = ZERO4 + clampf(offset[0], -reach, reach);
    ray.y = ZERO4 + clampf(offset[1], -reach, reach);
    ray.shine = 0.0F;
    ray.weight = 1.0F;
    return ray;
}

/* Panes merge by the 4-norm of their distances, each counted from `blend` outside its outline. The
 * order of the panes does not matter, and a pane by itself keeps its own distance. `sum` starts at
 * zero, and merged_panes turns it into a distance and its gradient. */
FUNCTION vec4 add_pane(vec4 sum, vec4 outline, float blend)
{
    float depth = max(outline[0] + blend, 0.0F);
    return sum + depth * depth * depth * vec4(depth, outline[1], outline[2], 0);
}

FUNCTION vec4 merged_panes(vec4 sum, float blend)
{
    float depth = sqrtf(sqrtf(sum[0])), cube = max(depth * depth * depth, 1e-20F);
    return vec4(depth - blend, sum[1] / cube, sum[2] / cube, 0);
}

FUNCTION vec2 inward_of(vec4 outline)
{
    vec2 gradient = vec2(outline[1], outline[2]);
    return gradient / max(norm(gradient), 1.0F);
}

/* How much of a pixel the glass covers: what its regions do, or else a bridge between them. */
FUNCTION float glass_cover(Glass glass, float regions_cover, vec4 outline)
{
    float slope = max(norm(inward_of(outline)), MIN_OUTLINE_SLOPE);
    return max(min(regions_cover, 1.0F),
               clampf(outline[0] / slope + 0.5F, 0.0F, 1.0F) * min(glass.blend - MIN_BLEND, 1.0F));
}

/* Whether no ray of the pixel with this at its centre meets the rim. */
FUNCTION bool is_past_rim(Glass glass, vec4 outline)
{
    return outline[0] > glass.bevel + 1.0F;
}

FUNCTION bool is_outside(vec4 outline)
{
    return outline[0] < -1.0F;
}

/* Of a stratum of that size with that depth at its middle: the depth of its part that is inside the
 * outline, and that part's share. */
FUNCTION vec2 part_inside(float depth, vec2 inward, vec2 stratum)
{
    float extent = max(fabsf(inward[0]) * stratum[0] + fabsf(inward[1]) * stratum[1], 1e-4F);
    return vec2(max(depth, (depth + extent / 2.0F) / 2.0F),
                clampf(depth / extent + 0.5F, OUTSIDE_WEIGHT, 1.0F));
}

/* How far inward red, green and blue land from a point at that depth in the rim, and then its shine
 * if it faces the light. `steepness` is the size of the depth's gradient. */
FUNCTION vec4 bend_at(Glass glass, float depth, float steepness)
{
    float outer = clampf(1.0F - depth / glass.bevel, 0.0F, 1.0F);
    float height = sqrtf(1.0F - outer * outer);
    /* The surface's slope is rise / run. Snell's law gives the ray's angle to the normal. */
    float rise = glass.thickness * outer * steepness, run = glass.bevel * height;
    float side = 1.0F / max(norm(vec2(rise, run)), 1e-12F), sine = rise * side, cosine = run * side;
    vec4 bent = sine * glass.inverse_ior, squared = max4(1.0F - bent * bent, ZERO4 + 1e-12F);
    vec4 bent_cosine = vec4(sqrtf(squared[0]), sqrtf(squared[1]), sqrtf(squared[2]), 1);
    vec4 travel = glass.thickness * height * (sine * bent_cosine - cosine * bent) /
                  max4(cosine * bent_cosine + sine * bent, ZERO4 + 1e-12F);
    travel = min4(travel, ZERO4 + glass.reach) / max(steepness, 1e-6F);
    float fourth = outer * outer * outer * outer, line = fourth * fourth * fourth * fourth;
    return vec4(travel[0], travel[1], travel[2],
                glass.shine *
                    (GLOW_SHARE * outer * outer + (1.0F - GLOW_SHARE) * line * (2.0F - line)));
}

FUNCTION Ray bent_ray(Glass glass, vec4 bend, vec2 inward, float weight)
{
    float facing = -dot2(inward, glass.light);
    vec4 travel = vec4(bend[0], bend[1], bend[2], bend[1]);
    Ray ray;
    ray.x = travel * inward[0];
    ray.y = travel * inward[1];
    ray.shine = bend[3] * facing * facing * (facing > 0.0F ? 1.0F : FAR_SIDE_SHINE);
    ray.weight = weight;
    return ray;
}

/* The ray through a stratum of that size, which has `outline` at its middle. */
FUNCTION Ray glass_ray(Glass glass, vec4 outline, vec2 stratum)
{
    vec2 inward = inward_of(outline), inside = part_inside(outline[0], inward, stratum);
    return bent_ray(glass, bend_at(glass, inside[0], norm(inward)), inward, inside[1]);
}

/* As strata of no size, the five places that choose_strata takes, in its order. */
FUNCTION vec4 probe_place(int index)
{
    return index == 0 ? vec4(0.5F, 0.5F, 0, 0) : vec4((index - 1) & 1, (index - 1) >> 1, 0, 0);
}

/* What choose_strata compares. Blue is bent the most. */
FUNCTION vec4 probe_of(Ray ray)
{
    return vec4(ray.x[2], ray.y[2], SHINE_AS_PIXELS * ray.shine, 0);
}

FUNCTION float probes_differ(vec4 a, vec4 b)
{
    return sqrtf(dot4(a - b, a - b));
}

/* The strata across and down, from probes at a pixel's centre and corners. The counts are not
 * whole, so that the result is continuous: the last stratum is a narrower one. `axes` says how much
 * a curve between the probes may lie along each axis. */
FUNCTION vec2 choose_strata(vec4 centre, vec4 top_left, vec4 top_right, vec4 bottom_left,
                            vec4 bottom_right, vec2 axes)
{
    float curve =
        probes_differ(2.0F * centre, (top_left + top_right + bottom_left + bottom_right) / 2.0F);
    float across =
        max(probes_differ(top_left, top_right), probes_differ(bottom_left, bottom_right));
    float down = max(probes_differ(top_left, bottom_left), probes_differ(top_right, bottom_right));
    across = clampf(STRATA_PER_PIXEL * (across + curve * fabsf(axes[0])), 1.0F, MAX_STRATA_ALONG);
    down = clampf(STRATA_PER_PIXEL * (down + curve * fabsf(axes[1])), 1.0F, MAX_STRATA_ALONG);
    /* A slanted rim squeezes along one line, on which the strata of a grid fall between each other.
     */
    return vec2(across, down) * sqrtf(min(across + down - 1.0F, MAX_STRATA) / (across * down));
}

/* The middle of a stratum within its pixel, and then its size, from that of a whole one. */
FUNCTION vec4 stratum_of(int column, int row, vec2 size)
{
    vec2 start = vec2(column, row) * size, end = start + size;
    end = vec2(min(end[0], 1.0F), min(end[1], 1.0F));
    return join((start + end) / 2.0F, end - start);
}

/* A mean of rays, with its highlight. Dispersion may have taken a colour past its alpha. */
FUNCTION vec4 with_shine(vec4 colour, float shine, bool is_bright)
{
    vec4 white = ZERO4 + colour[3];
    return (is_bright ? colour : min4(colour, white)) + shine * max4(white - colour, ZERO4);
}
