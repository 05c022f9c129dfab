/* The keys that all effects share, and access to a call's arguments. */
#include "effects/effect.h"

#include "proto/timecode.h"

#include <math.h>

static const char *const bleeds[] = {[BLEED_YES] = "yes", [BLEED_NO] = "no", NULL};
static const char *const follows[] = {"no", "yes", NULL};
static const char *const covers[] = {
    [COVERS_PICTURE] = "picture", [COVERS_REGION] = "region", NULL};

static const char *const eases[] = {
    [EASE_LINEAR] = "linear", [EASE_SMOOTH] = "smooth", [EASE_HOLD] = "hold", NULL};

static const struct parameter parameters[] = {
    [SHARED_EASE] = {.name = "ease",
                     .type = PARAMETER_CHOICE,
                     .choices = eases,
                     .help = "Keyframes are joined evenly, by slowing into each, or by a jump."},
    [SHARED_FROM] = {.name = "from",
                     .type = PARAMETER_NUMBER,
                     .unit = "seconds",
                     .min = -TIMECODE_MAX,
                     .max = TIMECODE_MAX,
                     .useful = 10,
                     .optional = true,
                     .help = "Before this time the effect does nothing."},
    [SHARED_UNTIL] = {.name = "until",
                      .type = PARAMETER_NUMBER,
                      .unit = "seconds",
                      .min = -TIMECODE_MAX,
                      .max = TIMECODE_MAX,
                      .useful = 10,
                      .optional = true,
                      .help = "From this time on the effect does nothing."},
    [SHARED_REGION] = {.name = "region",
                       .type = PARAMETER_REGION,
                       .repeats = MIX_MAX_REGIONS,
                       .help = "Outside the regions the input is unchanged. Regions may be "
                               "fractional or percentages, and are clipped to the picture. One "
                               "that covers under a pixel is an error, except in a compositor; "
                               "the word nowhere stands for no region at all. A fifth number is "
                               "the corners' radius, and four more give each corner its own, "
                               "clockwise from the top left."},
    [SHARED_CORNER] = {.name = "corner",
                       .type = PARAMETER_NUMBER,
                       .unit = "pixels",
                       .max = IMAGE_MAX_SIDE,
                       .help = "Regions with no radii of their own get corners of this radius. "
                               "With no region, the picture does."},
    [SHARED_MASK] = {.name = "mask",
                     .type = PARAMETER_IMAGE,
                     .data = true,
                     .help = "The mask's grey times its alpha fades between the input and the "
                             "effect."},
    [SHARED_BLEED] = {.name = "bleed",
                      .type = PARAMETER_CHOICE,
                      .choices = bleeds,
                      .help = "With no, each region sees only its own rectangle, and the edge mode "
                              "past it. What a mask leaves out then adds no colour."},
    [SHARED_MASK_COVERS] = {.name = "mask-covers",
                            .type = PARAMETER_CHOICE,
                            .choices = covers,
                            .help = "With region, the mask is stretched over the region, or over "
                                    "the box that holds them all."},
    [SHARED_FOLLOW] = {.name = "follow",
                       .type = PARAMETER_CHOICE,
                       .choices = follows,
                       .help = "With yes, blurctl video and sequence keep each region on the "
                               "thing that it holds at its keyframes, before, between and after "
                               "them."},
};

int effect_parameter_count(const struct effect *effect)
{
    return effect->parameter_count + (effect->is_encoder ? 0
                                      : effect->resizes  ? 1
                                                         : COUNT_OF(parameters));
}

const struct parameter *effect_parameter_at(const struct effect *effect, int index)
{
    return index < effect->parameter_count ? &effect->parameters[index]
                                           : &parameters[index - effect->parameter_count];
}

const struct argument *call_argument(const struct call *call, int parameter, int index)
{
    for (int i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].parameter == parameter && index-- == 0)
            return &call->arguments[i];
    }
    return NULL;
}

/* Rounds to 1/64 pixel, so that a tenth of 160 is 16, and touches no further pixel. */
static float part_of(float share, float side)
{
    return roundf(share * side * 64) / 64;
}

struct region argument_region(const struct argument *argument, struct rect frame)
{
    struct region region = argument->region;
    const struct region *shares = &argument->shares;
    float width = (float)rect_width(frame), height = (float)rect_height(frame);
    region.left += part_of(shares->left, width);
    region.right += part_of(shares->right, width);
    region.top += part_of(shares->top, height);
    region.bottom += part_of(shares->bottom, height);
    for (int i = 0; i < 4; i++)
        region.corners[i] +=
            shares->corners[i] * fminf(region.right - region.left, region.bottom - region.top);
    return region;
}

int call_count(const struct call *call, int parameter)
{
    int count = 0;
    for (int i = 0; i < call->argument_count; i++)
        count += call->arguments[i].parameter == parameter;
    return count;
}

bool effect_moves_things(const struct effect *effect)
{
    return effect->moves || (effect->resizes && !effect->scaled_size);
}

static const struct choice_default *chosen_default(const struct call *call, int parameter)
{
    const struct effect *effect = call->effect;
    for (int i = 0; i < effect->defaults.count; i++) {
        const struct choice_default *row = &effect->defaults.list[i];
        if (row->key == parameter && row->choice == call_integer(call, effect->defaults.key))
            return row;
    }
    return NULL;
}

bool call_sets(const struct call *call, int parameter)
{
    return call_count(call, parameter) || chosen_default(call, parameter);
}

double call_number(const struct call *call, int parameter)
{
    const struct argument *argument = call_argument(call, parameter, 0);
    if (argument)
        return argument->number;
    const struct choice_default *chosen = chosen_default(call, parameter);
    return chosen ? chosen->value : effect_parameter_at(call->effect, parameter)->fallback;
}

int call_integer(const struct call *call, int parameter)
{
    return (int)call_number(call, parameter);
}

const struct image *call_image(const struct call *call, int parameter)
{
    const struct argument *argument = call_argument(call, parameter, 0);
    return argument && argument->image->width ? argument->image : NULL;
}

bool call_check_size(const struct call *call, const char *name, const struct image *image,
                     const struct pass *input, struct error *error)
{
    int width = rect_width(input->frame), height = rect_height(input->frame);
    return (image->width == width && image->height == height) ||
           fail(error, ERROR_BUFFER, "%s: %s is %dx%d, but the effect's input is %dx%d",
                call->effect->name, name, image->width, image->height, width, height);
}
