/* The glass effect: frost, seen through panes with a rounded rim. */
#include "plan/glass.h"
#include "effects/frost.h"
#include "effects/gaussian.h"
#include "effects/region.h"

#include <math.h>

enum {
    BEVEL = FROST_KEYS,
    THICKNESS,
    IOR,
    DISPERSION,
    SHINE,
    LIGHT_ANGLE,
    MERGE,
    SHADOW,
    SHADOW_SIGMA,
    SHADOW_X,
    SHADOW_Y
};

enum {
    LOOK_CLEAR = FROST_LOOKS,
    LOOK_LIQUID,
    LOOK_SMOKED
};

/* In pixels. A narrower rim covers nothing that can be seen. */
#define NARROWEST_BEVEL 0.001F
/* Past this many sigmas a shadow is fainter than two 16-bit levels. */
#define SHADOW_SIGMAS 4

static const char *const looks[] = {FROST_LOOK_NAMES, "clear", "liquid", "smoked", NULL};

/* clang-format off */
static const struct choice_default look_defaults[] = {
    FROST_LOOK_DEFAULTS,
    {LOOK_CLEAR, FROST_SIGMA, 0.8}, {LOOK_CLEAR, FROST_TINT, 0xffffff14},
    {LOOK_CLEAR, THICKNESS, 48}, {LOOK_CLEAR, DISPERSION, 0.12}, {LOOK_CLEAR, SHINE, 1},
    {LOOK_CLEAR, SHADOW, 0x00000038},
    {LOOK_LIQUID, FROST_SIGMA, 5}, {LOOK_LIQUID, FROST_SATURATION, 1.5},
    {LOOK_LIQUID, FROST_TINT, 0xffffff38}, {LOOK_LIQUID, FROST_LUMINOSITY, 0.1},
    {LOOK_LIQUID, THICKNESS, 56}, {LOOK_LIQUID, DISPERSION, 0.15}, {LOOK_LIQUID, SHINE, 1},
    {LOOK_LIQUID, SHADOW, 0x00000040},
    {LOOK_SMOKED, FROST_SIGMA, 7}, {LOOK_SMOKED, FROST_SATURATION, 1.2},
    {LOOK_SMOKED, FROST_TINT, 0x10131e8c}, {LOOK_SMOKED, FROST_LUMINOSITY, 0.2},
    {LOOK_SMOKED, THICKNESS, 56}, {LOOK_SMOKED, DISPERSION, 0.1}, {LOOK_SMOKED, SHINE, 0.55},
    {LOOK_SMOKED, SHADOW, 0x00000059},
};
/* clang-format on */

#define LENGTH(key, lowest, highest, usual, text)                                   \
    {                                                                               \
        .name = (key), .type = PARAMETER_NUMBER, .unit = "pixels", .min = (lowest), \
        .max = (highest), .useful = 100, .fallback = (usual), .help = (text)        \
    }

static const struct parameter parameters[] = {
    FROST_PARAMETERS(looks),
    [BEVEL] = LENGTH("bevel", 0, 512, 24,
                     "The rim is this wide, inside each region's or the mask's outline. A lone "
                     "region limits it to half of its shorter side. Across the rim the surface "
                     "rises as a quarter of an ellipse."),
    [THICKNESS] = LENGTH(
        "thickness", 0, 512, 32,
        "The rim rises this high. A ray comes straight down, and is bent there by Snell's law."),
    [IOR] = {.name = "ior",
             .type = PARAMETER_NUMBER,
             .min = 1,
             .max = 3,
             .fallback = 1.5,
             .help = "The glass has this index of refraction."},
    [DISPERSION] = FROST_SHARE(
        "dispersion", "Red's index lies below ior, and blue's above it, by this share of ior - 1."),
    [SHINE] = {.name = "shine",
               .type = PARAMETER_NUMBER,
               .max = 1,
               .fallback = 0.6,
               .help = "The rim gets a highlight this strong where it faces the light, and a "
                       "fainter one opposite."},
    [LIGHT_ANGLE] = {.name = "light-angle",
                     .type = PARAMETER_NUMBER,
                     .unit = "degrees",
                     .min = -36000,
                     .max = 36000,
                     .useful = 180,
                     .fallback = -120,
                     .help = "The light comes from this direction: 0 is the right, and -90 "
                             "above."},
    [MERGE] = LENGTH("merge", 0, 256, 0, "Regions that come this close flow into one."),
    [SHADOW] = {.name = "shadow",
                .type = PARAMETER_COLOUR,
                .optional = true,
                .help = "The panes cast a shadow of this colour, such as 00000040. It is not "
                        "seen through them."},
    [SHADOW_SIGMA] = LENGTH("shadow-sigma", 0, 256, 12, "The shadow is blurred with this sigma."),
    [SHADOW_X] = LENGTH("shadow-x", -256, 256, 0, "The shadow falls this far to the right."),
    [SHADOW_Y] = LENGTH("shadow-y", -256, 256, 6, "The shadow falls this far down."),
};

static Glass glass_of(const struct call *call)
{
    double strength = call_number(call, FROST_STRENGTH), ior = call_number(call, IOR);
    double spread = call_number(call, DISPERSION) * (ior - 1);
    double angle = call_number(call, LIGHT_ANGLE) * M_PI / 180;
    bool has_rim = call_number(call, BEVEL) > 0;
    return (Glass){
        .inverse_ior = 1 / vec4(ior - spread, ior, ior + spread, ior),
        .light = vec2(cos(angle), sin(angle)),
        .bevel = (float)fmax(call_number(call, BEVEL), NARROWEST_BEVEL),
        .thickness = (float)(has_rim * strength * call_number(call, THICKNESS)),
        .shine = (float)(has_rim * strength * call_number(call, SHINE)),
        .blend = MIN_BLEND + BLEND_PER_GAP * (float)call_number(call, MERGE),
    };
}

static double shadow_opacity(const struct call *call)
{
    return call_number(call, FROST_STRENGTH) * ((uint32_t)call_number(call, SHADOW) & 255) / 255;
}

/* How far from its pane a shadow can be seen, in pixels. */
static int shadow_reach(const struct call *call)
{
    double offset = fmax(fabs(call_number(call, SHADOW_X)), fabs(call_number(call, SHADOW_Y)));
    return shadow_opacity(call) > 0
               ? (int)ceil(SHADOW_SIGMAS * call_number(call, SHADOW_SIGMA) + offset) + 1
               : 0;
}

static int overhang(const struct call *call)
{
    float blend = glass_of(call).blend;
    return (blend > MIN_BLEND ? (int)ceilf(blend) + 1 : 0) + shadow_reach(call);
}

/* Lays `top` over `below` in the panes' shape, and through their rim. */
static struct pass *lay_panes(struct plan *plan, struct pass *below, struct pass *top, Glass glass,
                              const struct shape *shape)
{
    bool has_rim = glass.thickness > 0 || glass.shine > 0;
    if (shape->mask_is_outline)
        return lay_shape(plan, below,
                         has_rim ? plan_rim_of_mask(plan, top, glass, shape->mask) : top, shape);
    if (!has_rim && (glass.blend == MIN_BLEND || shape->region_count < 2))
        return lay_shape(plan, below, top, shape);
    struct pass *panes = plan_panes(plan, below, top, glass, shape->regions, shape->region_count);
    struct region *all = plan_allocate(plan, 1, sizeof *all);
    if (!panes || !all || !shape->mask)
        return panes;
    *all = region_of(panes->frame);
    return lay_shape(plan, below, panes, &(struct shape){all, 1, true, shape->mask, false});
}

/* Shifts and scales `input` into a new frame. Where that reaches past the input, the edge mode
 * fills it. */
static struct pass *shifted(struct plan *plan, struct pass *input, struct point by, double weight,
                            struct rect frame)
{
    struct pass *pass =
        plan_taps(plan, input, &(struct tap){affine_shift(-by.x, -by.y), (float)weight, 0}, 1);
    if (pass) {
        pass->frame = frame;
        pass->opaque = false;
    }
    return pass;
}

/* One pixel of the shadow's colour, opaque. */
static struct pass *shadow_colour(struct plan *plan, const struct call *call)
{
    struct image *image = plan_allocate(plan, 1, sizeof *image);
    unsigned char *bytes = plan_allocate(plan, 4, 1);
    if (!image || !bytes)
        return NULL;
    for (int c = 0; c < 3; c++)
        bytes[c] = (unsigned char)((uint32_t)call_number(call, SHADOW) >> (24 - 8 * c));
    bytes[3] = 255;
    *image = image_packed(1, 1, PIXEL_RGBA8, ALPHA_OPAQUE);
    image->pixels = bytes;
    return plan_source(plan, image);
}

/* Lays the panes' shadow over `below`. The panes are painted on a wider canvas, since one that is
 * just outside the picture casts its shadow into it. */
static struct pass *cast_shadow(struct plan *plan, struct pass *below, const struct call *call,
                                struct shape shape)
{
    int margin = shadow_reach(call);
    struct rect canvas =
        rect_of_size(rect_width(below->frame) + 2 * margin, rect_height(below->frame) + 2 * margin);
    struct point by = {margin + call_number(call, SHADOW_X), margin + call_number(call, SHADOW_Y)};
    struct region *moved = plan_allocate(plan, shape.region_count, sizeof *moved);
    for (int i = 0; moved && i < shape.region_count; i++) {
        moved[i] = shape.regions[i];
        moved[i].left += (float)by.x;
        moved[i].right += (float)by.x;
        moved[i].top += (float)by.y;
        moved[i].bottom += (float)by.y;
    }
    if (moved && shape.mask && !shape.has_regions)
        *moved = region_of(canvas);
    shape.regions = moved;

    struct reach reach = plan->reach;
    enum edge edge = plan->edge;
    plan->edge = EDGE_CLAMP;
    shape.mask = shifted(plan, shape.mask, by, 1, canvas);
    struct pass *colour = shadow_colour(plan, call);
    struct pass *painted = lay_panes(
        plan, shifted(plan, colour, (struct point){0}, 0, canvas),
        shifted(plan, colour, (struct point){0}, shadow_opacity(call), canvas),
        (Glass){vec4(1, 1, 1, 1), .bevel = NARROWEST_BEVEL, .blend = glass_of(call).blend}, &shape);
    struct pass *soft =
        painted ? gaussian_blur(plan, painted, call_number(call, SHADOW_SIGMA)) : NULL;
    soft = shifted(plan, soft, (struct point){-margin, -margin}, 1, below->frame);
    plan->edge = edge;
    plan->reach = reach;
    return plan_mix(plan, MIX_OVER, below, soft);
}

static struct pass *compose(struct plan *plan, struct pass *input, struct pass *frosted,
                            const struct call *call, const struct shape *shape)
{
    if (call_number(call, FROST_STRENGTH) == 0)
        return input;
    struct pass *below = shadow_opacity(call) > 0 ? cast_shadow(plan, input, call, *shape) : input;
    Glass glass = glass_of(call);
    /* Rims that met in the middle of a thin pane would leave a crease there. Several panes share
     * one bevel, which must not depend on them, or resizing one would damage all. */
    const struct region *pane = shape->regions;
    if (call_count(call, COUNT_OF(parameters) + SHARED_REGION) == 1)
        glass.bevel =
            fminf(glass.bevel, fmaxf(fminf(pane->right - pane->left, pane->bottom - pane->top) / 2,
                                     NARROWEST_BEVEL));
    return lay_panes(plan, below, frosted, glass, shape);
}

static bool check(const struct call *call, struct error *error)
{
    if (call_count(call, MERGE) && call_integer(call, COUNT_OF(parameters) + SHARED_BLEED))
        return fail(error, ERROR_INVALID,
                    "glass: with bleed=no each region sees only itself, so they cannot merge");
    return frost_check(call, error);
}

const struct effect effect_glass = {
    .name = "glass",
    .summary = "Frost behind a pane whose rounded rim bends the picture and catches the light.",
    .example = "glass:look=liquid,region=40/40/300/200,corner=40",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .defaults = {FROST_LOOK, look_defaults, COUNT_OF(look_defaults)},
    .check = check,
    .grain = frost_grain,
    .overhang = overhang,
    .lower = frost_lower,
    .compose = compose,
};
