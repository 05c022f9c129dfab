/* The rays of glass and displacement: where each point samples the picture, and how many rays make
 * a pixel. An `outline` is the signed distance to the glass's edge, positive inside, and then its
 * gradient.
 *
 * A pixel is the mean, over the points of its square, of the picture at the pixel's centre plus
 * that point's offset. So a constant offset is one bilinear sample, and a squeezed picture is
 * filtered. The square is cut into a grid of strata, with a ray through the middle of each. */

/* A pixel gets this many strata for each pixel by which the offset changes across it, up to a limit
 * along each axis and a limit in all. */
#define STRATA_PER_PIXEL 2.5F
#define MAX_STRATA_ALONG 24.0F
#define MAX_STRATA 30.0F
/* A change of shine from 0 to 1 gets as many strata as an offset of this many pixels. */
#define SHINE_AS_PIXELS 3.0F

/* The highlight is a line at the outline, a tenth of the bevel wide, plus a glow over the rim. This
 * is the glow's share. */
#define GLOW_SHARE 0.25F
/* The side that faces away from the light gets this share of the highlight. */
#define FAR_SIDE_SHINE 0.6F

/* Where the distance field of merged panes is flatter than this, its outline is antialiased as if
 * it had this slope. */
#define MIN_OUTLINE_SLOPE 0.25F

/* A stratum outside the glass has this weight. It is not 0, since a pixel may have no other
 * stratum. */
#define OUTSIDE_WEIGHT 1e-4F

/* NaN, and the mark for unknown motion in a .flo file, both arrive as more than this. */
#define LONGEST_VECTOR 1e6F

STRUCT(Ray)
{
    vec4 x, y; /* the offset, for each channel */
    float shine;
    float weight; /* the share of its stratum that lies in the glass */
};

/* Interpolates a field between four of its pixels, the top two first. */
FUNCTION vec4 bilinear_field(vec4 a, vec4 b, vec4 c, vec4 d, vec2 share)
{
    vec4 top = a + share[0] * (b - a), bottom = c + share[0] * (d - c);
    return top + share[1] * (bottom - top);
}

/* Returns the ray for a map's vector. An unknown vector or a NaN moves nothing. */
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

/* Returns how much of a pixel the glass covers: by its regions, or by the bridge that blending
 * makes between them. */
FUNCTION float glass_cover(Glass glass, float regions_cover, vec4 outline)
{
    float slope = max(norm(inward_of(outline)), MIN_OUTLINE_SLOPE);
    return max(min(regions_cover, 1.0F),
               clampf(outline[0] / slope + 0.5F, 0.0F, 1.0F) * min(glass.blend - MIN_BLEND, 1.0F));
}

/* Whether a pixel with this outline at its centre lies so far inside that none of its rays meets
 * the rim. */
FUNCTION bool is_past_rim(Glass glass, vec4 outline)
{
    return outline[0] > glass.bevel + 1.0F;
}

FUNCTION bool is_outside(vec4 outline)
{
    return outline[0] < -1.0F;
}

/* Clips a stratum to the glass, given its size and the depth at its middle. Returns the depth of
 * the part inside the outline, and that part's share. */
FUNCTION vec2 part_inside(float depth, vec2 inward, vec2 stratum)
{
    float extent = max(fabsf(inward[0]) * stratum[0] + fabsf(inward[1]) * stratum[1], 1e-4F);
    return vec2(max(depth, (depth + extent / 2.0F) / 2.0F),
                clampf(depth / extent + 0.5F, OUTSIDE_WEIGHT, 1.0F));
}

/* Refracts a ray at that depth in the rim. Returns how far inward red, green and blue land, and
 * then the shine that the point has if it faces the light. `steepness` is the length of the depth's
 * gradient. */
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

/* Returns the ray through a stratum of that size, which has `outline` at its middle. */
FUNCTION Ray glass_ray(Glass glass, vec4 outline, vec2 stratum)
{
    vec2 inward = inward_of(outline), inside = part_inside(outline[0], inward, stratum);
    return bent_ray(glass, bend_at(glass, inside[0], norm(inward)), inward, inside[1]);
}

/* Returns one of the five places that choose_strata takes, in its order, as a stratum of no
 * size. */
FUNCTION vec4 probe_place(int index)
{
    return index == 0 ? vec4(0.5F, 0.5F, 0, 0) : vec4((index - 1) & 1, (index - 1) >> 1, 0, 0);
}

/* Returns what choose_strata compares of a ray: its shine, and the offset of blue, which is bent
 * the most. */
FUNCTION vec4 probe_of(Ray ray)
{
    return vec4(ray.x[2], ray.y[2], SHINE_AS_PIXELS * ray.shine, 0);
}

FUNCTION float probes_differ(vec4 a, vec4 b)
{
    return sqrtf(dot4(a - b, a - b));
}

/* Returns the numbers of strata across and down, from probes at a pixel's centre and corners. They
 * are fractional, so that the result is continuous: the last stratum is a narrower one. `axes` says
 * how much of the curvature between the probes may lie along each axis. */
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
    /* A slanted rim squeezes along only one direction, onto which a grid's strata project between
     * each other. So the total need only be about the sum of the two counts. */
    return vec2(across, down) * sqrtf(min(across + down - 1.0F, MAX_STRATA) / (across * down));
}

/* Returns a stratum's middle within its pixel, and then its size. `size` is that of a full
 * stratum. */
FUNCTION vec4 stratum_of(int column, int row, vec2 size)
{
    vec2 start = vec2(column, row) * size, end = start + size;
    end = vec2(min(end[0], 1.0F), min(end[1], 1.0F));
    return join((start + end) / 2.0F, end - start);
}

/* Adds the highlight to a mean of rays. The colour is first limited to its alpha, which dispersion
 * may have taken it past. */
FUNCTION vec4 with_shine(vec4 colour, float shine, bool is_bright)
{
    vec4 white = ZERO4 + colour[3];
    return (is_bright ? colour : min4(colour, white)) + shine * max4(white - colour, ZERO4);
}
