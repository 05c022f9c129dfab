#include "effects/region.h"

#include <math.h>

enum {
    REGION,
    CORNER,
    MASK,
    BLEED
};
enum {
    BLEED_YES,
    BLEED_NO
};

static const char *const bleeds[] = {[BLEED_YES] = "yes", [BLEED_NO] = "no", NULL};

static const struct parameter parameters[] = {
    [REGION] = {.name = "region",
                .type = PARAMETER_REGION,
                .repeats = MIX_MOST_REGIONS,
                .help =
                    "Outside the regions the input is unchanged. They may be fractional, and are "
                    "clipped to the picture. On a file, one that misses it is an error."},
    [CORNER] = {.name = "corner",
                .type = PARAMETER_NUMBER,
                .unit = "pixels",
                .max = IMAGE_MAX_SIDE,
                .help = "The radius of the regions' corners, or with no region, of the picture's."},
    [MASK] = {.name = "mask",
              .type = PARAMETER_IMAGE,
              .data = true,
              .help = "Fades between the input and the effect, by its grey times its alpha."},
    [BLEED] = {.name = "bleed",
               .type = PARAMETER_CHOICE,
               .choices = bleeds,
               .help =
                   "With no, each region sees only its own rectangle, and the edge mode past it."},
};

int effect_parameter_count(const struct effect *effect)
{
    return effect->parameter_count + (effect->resizes ? 0 : COUNT_OF(parameters));
}

const struct parameter *effect_parameter_at(const struct effect *effect, int index)
{
    return index < effect->parameter_count ? &effect->parameters[index]
                                           : &parameters[index - effect->parameter_count];
}

static int key(const struct call *call, int which)
{
    return call->effect->parameter_count + which;
}

bool call_changes(const struct call *call, struct rect_set *rects)
{
    int count = call_count(call, key(call, REGION));
    for (int i = 0; i < count; i++)
        rect_set_add(rects, region_bounds(&call_argument(call, key(call, REGION), i)->region));
    return count;
}

static bool is_confined(const struct call *call)
{
    return call_count(call, key(call, REGION)) || call_count(call, key(call, CORNER)) ||
           call_count(call, key(call, MASK));
}

bool call_erases_detail(const struct call *call)
{
    return call->effect->softness && call->effect->softness(call) >= 3 && !is_confined(call);
}

static struct pass *mix_within(struct plan *plan, const struct call *call, struct pass *input,
                               struct pass *result, struct pass *mask, const struct region *regions,
                               int count)
{
    struct pass *pass = plan_mix(plan, MIX_WITHIN, input, result);
    if (!pass)
        return NULL;
    pass->mix.regions = regions;
    pass->mix.region_count = count;
    pass->mix.corner = (float)call_number(call, key(call, CORNER));
    if (mask)
        pass->inputs[pass->input_count++] = mask;
    return pass;
}

/* The picture, with the edge mode in place of all that lies outside `rect`. */
static struct pass *isolate(struct plan *plan, struct pass *input, struct rect rect)
{
    struct tap same = {.transform = affine_shift(0, 0), .weight = 1};
    struct pass *part = plan_taps(plan, input, &same, 1);
    if (!part)
        return NULL;
    part->frame = rect;
    struct pass *whole = plan_taps(plan, part, &same, 1);
    if (whole)
        whole->frame = input->frame;
    return whole;
}

static struct pass *lower_apart(struct plan *plan, struct pass *input, const struct call *call,
                                struct pass *mask, const struct region *regions, int count)
{
    if (call->effect->keeps_frames) {
        error_set(&plan->error, ERROR_INVALID, "%s: bleed=no is for effects of a single frame",
                  call->effect->name);
        return NULL;
    }
    struct pass *output = input;
    struct reach before = plan->reach;
    for (int i = 0; output && i < count; i++) {
        struct pass *part =
            isolate(plan, input, rect_intersection(region_bounds(&regions[i]), input->frame));
        plan->reach = before;
        output = mix_within(plan, call, output, part ? call->effect->lower(plan, part, call) : NULL,
                            mask, &regions[i], 1);
    }
    if (plan->edge == EDGE_WRAP)
        plan_reach(plan, INFINITY, INFINITY);
    return output;
}

struct pass *call_mask(struct plan *plan, const struct pass *input, const struct call *call,
                       int parameter)
{
    const char *name = effect_parameter_at(call->effect, parameter)->name;
    const struct image *image = call_image(call, parameter);
    if (!image || !call_check_size(call, name, image, input, &plan->error))
        return NULL;
    if (format_info(image->format)->channels < 4) {
        error_set(&plan->error, ERROR_BUFFER, "%s: %s has to be a picture", call->effect->name,
                  name);
        return NULL;
    }
    struct pass *mask = plan_source(plan, image);
    if (mask)
        mask->is_data = true;
    return mask;
}

struct pass *call_lower(struct plan *plan, struct pass *input, const struct call *call)
{
    int given = call_count(call, key(call, REGION)), count = 0;
    if (!is_confined(call))
        return call->effect->lower(plan, input, call);

    struct pass *mask = call_mask(plan, input, call, key(call, MASK));
    struct region *regions = plan_allocate(plan, given + 1, sizeof *regions);
    if (plan->error.code)
        return NULL;
    if (!given)
        regions[count++] =
            (struct region){0, 0, (float)input->frame.x.end, (float)input->frame.y.end};
    for (int i = 0; i < given; i++) {
        regions[count] = call_argument(call, key(call, REGION), i)->region;
        const struct region *region = &regions[count];
        bool hits = region->right > region->left && region->bottom > region->top &&
                    !rect_is_empty(rect_intersection(region_bounds(region), input->frame));
        if (!hits && plan->strict_regions) {
            error_set(&plan->error, ERROR_INVALID,
                      "%s: region %g/%g/%g/%g misses the %dx%d picture", call->effect->name,
                      region->left, region->top, region->right - region->left,
                      region->bottom - region->top, input->frame.x.end, input->frame.y.end);
            return NULL;
        }
        count += hits;
    }
    if (given && call_integer(call, key(call, BLEED)) == BLEED_NO)
        return lower_apart(plan, input, call, mask, regions, count);
    struct pass *result = call->effect->lower(plan, input, call);
    return result && (result == input || !count)
               ? input
               : mix_within(plan, call, input, result, mask, regions, count);
}
