/* Confines an effect to its regions and its mask. */
#include "effects/region.h"

#include "effects/keyframes.h"
#include "effects/redaction.h"
#include "plan/lens.h"

#include <math.h>

/* Depth networks round their sides to multiples of 14 or 32 pixels. */
#define SHAPE_TOLERANCE 0.03

static int key(const struct call *call, int which)
{
    return call->effect->parameter_count + which;
}

static int overhang_of(const struct call *call)
{
    return call->effect->overhang ? call->effect->overhang(call) : 0;
}

bool call_changes(const struct call *call, struct rect frame, struct rect_set *rects)
{
    if (!call_is_on(call))
        return true;
    for (int i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].parameter != key(call, SHARED_REGION))
            continue;
        struct region region = argument_region(&call->arguments[i], frame);
        if (!call->arguments[i].is_nowhere)
            rect_set_add(rects,
                         rect_grow(region_bounds(&region), overhang_of(call), overhang_of(call)));
    }
    return call_count(call, key(call, SHARED_REGION));
}

bool call_is_confined(const struct call *call)
{
    return call_count(call, key(call, SHARED_REGION)) ||
           call_count(call, key(call, SHARED_CORNER)) || call_count(call, key(call, SHARED_MASK));
}

double call_softness(const struct call *call)
{
    return call->effect->softness && !call_is_confined(call) && call_is_on(call)
               ? call->effect->softness(call)
               : 0;
}

static struct pass *mix_within(struct plan *plan, struct pass *input, struct pass *result,
                               struct pass *mask, const struct region *regions, int count)
{
    struct pass *pass = plan_mix(plan, MIX_WITHIN, input, result);
    if (!pass)
        return NULL;
    pass->mix.regions = regions;
    pass->mix.region_count = count;
    if (mask)
        pass->inputs[pass->input_count++] = mask;
    return pass;
}

struct pass *lay_shape(struct plan *plan, struct pass *input, struct pass *result,
                       const struct shape *shape)
{
    return result == input
               ? input
               : mix_within(plan, input, result, shape->mask, shape->regions, shape->region_count);
}

/* The picture, with the edge mode in place of all that lies outside `rect`. */
static struct pass *isolate(struct plan *plan, struct pass *input, struct rect rect)
{
    struct tap same = {.transform = affine_shift(0, 0), .weight = 1};
    struct pass *part = plan_taps(plan, input, &same, 1);
    if (!part)
        return NULL;
    part->frame = rect;
    struct pass *extended = plan_taps(plan, part, &same, 1);
    if (extended)
        extended->frame = input->frame;
    return extended;
}

/* A normalised convolution: the effect on what the mask keeps, divided by its effect on the mask.
 */
static struct pass *lower_masked(struct plan *plan, struct pass *input, const struct call *call,
                                 struct pass *mask)
{
    if (!input || !mask || call->effect->draws)
        return input ? call->effect->lower(plan, input, call) : NULL;
    struct pass *kept = plan_mix(plan, MIX_MASKED, input, mask);
    if (!kept)
        return NULL;
    struct reach before = plan->reach;
    struct pass *result = call->effect->lower(plan, kept, call);
    if (!result || result == kept)
        return result ? input : NULL;
    plan->divides = plan->reach.amplified = true;
    /* If the input is opaque, the result's alpha is already the blurred mask. */
    if (input->opaque && plan->edge != EDGE_TRANSPARENT)
        return plan_mix(plan, MIX_KEEP_ALPHA, input, result);
    /* The divisor is the result's alpha plus its transparency, so that an effect which is not quite
     * linear still leaves solid pixels solid. */
    struct pass *rest = plan_mix(plan, MIX_LEFT_OUT, input, mask);
    before.amplified = true;
    plan->reach = before;
    return plan_mix(plan, MIX_RESTORED, result,
                    rest ? call->effect->lower(plan, rest, call) : NULL);
}

/* For bleed=no: applies the effect to each region's own rectangle alone, and joins the results. */
static struct pass *lower_apart(struct plan *plan, struct pass *input, const struct call *call,
                                struct pass *mask, const struct region *regions, int count)
{
    if (call->effect->frames_before) {
        error_set(
            &plan->error, ERROR_INVALID,
            "%s: bleed=no with a region is for effects of a single frame; give a mask instead",
            call->effect->name);
        return NULL;
    }
    struct pass *joined = input;
    struct reach before = plan->reach;
    for (int i = 0; joined && i < count; i++) {
        struct rect rect = rect_intersection(region_bounds(&regions[i]), input->frame);
        if (rect_is_empty(rect))
            continue;
        bool all = rect_contains(rect, input->frame);
        struct pass *part = all ? input : isolate(plan, input, rect);
        plan->reach = before;
        part = lower_masked(plan, part, call, all || !mask ? mask : isolate(plan, mask, rect));
        joined = count == 1 ? part : mix_within(plan, joined, part, NULL, regions, i + 1);
        if (joined && count > 1)
            joined->mix.joins = true;
    }
    if (plan->edge == EDGE_WRAP)
        plan_reach(plan, INFINITY, INFINITY);
    return joined;
}

/* Whether two sizes have the same aspect ratio, given that the smaller one's sides may be
 * rounded. */
static bool has_same_shape(struct rect a, struct rect b)
{
    double across = (double)rect_width(a) * rect_height(b),
           down = (double)rect_height(a) * rect_width(b);
    double half_perimeter = max_int(rect_width(a) + rect_height(a), rect_width(b) + rect_height(b));
    return fabs(across - down) <= fmax(SHAPE_TOLERANCE * across, half_perimeter / 2);
}

static struct region region_union(struct region a, struct region b)
{
    return (struct region){fminf(a.left, b.left), fminf(a.top, b.top), fmaxf(a.right, b.right),
                           .bottom = fmaxf(a.bottom, b.bottom)};
}

struct region call_box_of_regions(const struct call *call, struct rect frame)
{
    struct region box = {INFINITY, INFINITY, -INFINITY, .bottom = -INFINITY};
    for (const struct argument *at = call->arguments; at < call->arguments + call->argument_count;
         at++) {
        if (at->parameter == key(call, SHARED_REGION) && !at->is_nowhere)
            box = region_union(box, argument_region(at, frame));
    }
    return box;
}

static bool is_mask_of_regions(const struct call *call, int parameter)
{
    return parameter == key(call, SHARED_MASK) && call_count(call, key(call, SHARED_REGION));
}

static bool covers_regions(const struct call *call, int parameter)
{
    return is_mask_of_regions(call, parameter) &&
           call_integer(call, key(call, SHARED_MASK_COVERS)) == COVERS_REGION;
}

struct pass *call_unfitted_map(struct plan *plan, const struct pass *input, const struct call *call,
                               int parameter, enum pass_type type)
{
    const char *name = effect_parameter_at(call->effect, parameter)->name;
    const struct image *image = call_image(call, parameter);
    if (!image)
        return NULL;
    if (!covers_regions(call, parameter) &&
        !has_same_shape(rect_of_size(image->width, image->height), input->frame)) {
        error_set(&plan->error, ERROR_BUFFER,
                  "%s: %s is %dx%d, but the effect's input is %dx%d, which is another shape%s",
                  call->effect->name, name, image->width, image->height, rect_width(input->frame),
                  rect_height(input->frame),
                  is_mask_of_regions(call, parameter)
                      ? "; for that of the region, add mask-covers=region"
                      : "");
        return NULL;
    }
    if (type == TYPE_MASK && !pixel_format_is_picture(image->format)) {
        error_set(&plan->error, ERROR_BUFFER, "%s: %s has to be a picture", call->effect->name,
                  name);
        return NULL;
    }
    return plan_typed_source(plan, image, type);
}

struct pass *call_map(struct plan *plan, struct pass *input, const struct call *call, int parameter,
                      enum pass_type type)
{
    struct pass *map = call_unfitted_map(plan, input, call, parameter, type);
    return covers_regions(call, parameter)
               ? plan_stretch_mask(plan, map, call_box_of_regions(call, input->frame), input->frame)
               : plan_fit_map(plan, map, input, call->effect->follows_edges);
}

/* The size of the part of a region that lies inside the picture. */
static struct point size_shown(const struct region *region, struct rect frame)
{
    return (struct point){fminf(region->right, (float)frame.x.end) - fmaxf(region->left, 0),
                          fminf(region->bottom, (float)frame.y.end) - fmaxf(region->top, 0)};
}

/* A region that moves may leave the picture for a while. So it is judged by the keyframe that shows
 * most of it, or if none shows any, by the box around them all. */
static bool check_region(struct plan *plan, const struct call *call,
                         const struct argument *argument, struct rect frame)
{
    struct region best = argument_region(argument, frame), box = best;
    double best_area = 0;
    for (int i = 0; i < argument->keyframe_count; i++) {
        if (argument->keyframes[i].value.is_nowhere)
            continue;
        struct region own = argument_region(&argument->keyframes[i].value, frame);
        struct point shown = size_shown(&own, frame);
        box = region_union(box, own);
        if (fmax(shown.x, 0) * shown.y > best_area) {
            best_area = shown.x * shown.y;
            best = own;
        }
    }
    best = best_area > 0 || !argument->keyframes ? best : box;
    return redaction_check_region(plan, call, &best, size_shown(&best, frame), frame);
}

struct pass *call_lower(struct plan *plan, struct pass *input, const struct call *call)
{
    /* An effect that is off still sees the frames go by, for when it comes on. */
    if (!call_is_on(call))
        return !call->history || call->effect->lower(plan, input, call) ? input : NULL;
    int given = call_count(call, key(call, SHARED_REGION)), count = 0;
    if (!call_is_confined(call) && !call->effect->compose)
        return call->effect->lower(plan, input, call);

    struct pass *mask = call_map(plan, input, call, key(call, SHARED_MASK), TYPE_MASK);
    struct region *regions = plan_allocate(plan, given + 1, sizeof *regions);
    if (plan->error.code)
        return NULL;
    if (mask && plan->checks_regions)
        redaction_check_mask(plan, call, call_image(call, key(call, SHARED_MASK)),
                             given ? (struct rect){0} : input->frame);
    int overhang = overhang_of(call);
    if (!given)
        regions[count++] = region_of(input->frame);
    for (int i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].parameter != key(call, SHARED_REGION) ||
            call->arguments[i].is_nowhere)
            continue;
        struct region *region = &regions[count];
        *region = argument_region(&call->arguments[i], input->frame);
        struct point shown = size_shown(region, input->frame);
        /* An overhang, such as a shadow, may show even though its region does not. */
        bool hangs_over =
            overhang > 0 && region->right > region->left && region->bottom > region->top;
        if (plan->checks_regions && !check_region(plan, call, &call->arguments[i], input->frame))
            return NULL;
        count +=
            (shown.x > 0 && shown.y > 0) || (hangs_over && fmin(shown.x, shown.y) > -2 * overhang);
    }
    float corner = (float)call_number(call, key(call, SHARED_CORNER));
    for (struct region *region = regions; region < regions + count; region++) {
        float max_radius = fminf(region->right - region->left, region->bottom - region->top) / 2;
        for (int i = 0; i < 4; i++)
            region->corners[i] = fminf(
                given && !isnan(region->corners[i]) ? region->corners[i] : corner, max_radius);
    }
    bool is_apart = (given || (mask && !call->effect->frames_before)) &&
                    call_integer(call, key(call, SHARED_BLEED)) == BLEED_NO;
    struct pass *result = is_apart ? lower_apart(plan, input, call, mask, regions, count)
                                   : call->effect->lower(plan, input, call);
    if (!result || !count)
        return result ? input : NULL;
    struct shape shape = {regions, count, given > 0, mask,
                          mask && (!given || covers_regions(call, key(call, SHARED_MASK)))};
    result = call->effect->compose ? call->effect->compose(plan, input, result, call, &shape)
                                   : lay_shape(plan, input, result, &shape);
    /* The reach covers the overhang, so that damage which lists a moved region takes that in
     * too. */
    plan_reach(plan, fmax(overhang - plan->reach.x, 0), fmax(overhang - plan->reach.y, 0));
    return result;
}
