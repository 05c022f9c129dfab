/* Inserts the passes that convert YUV, transfer curves and gamuts at a plan's sources and
 * outputs. */
#include "plan/recode.h"

#include "plan/coding.h"

#include <string.h>

static const float identity[3][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
/* BT.2100 gives PQ and HLG the primaries of BT.2020. The figures are BT.2087's and BT.2407's. */
static const float to_wide[3][4] = {
    {0.6274F, 0.3293F, 0.0433F}, {0.0691F, 0.9195F, 0.0114F}, {0.0164F, 0.0880F, 0.8956F}};
static const float from_wide[3][4] = {
    {1.6605F, -0.5876F, -0.0729F}, {-0.1246F, 1.1329F, -0.0083F}, {-0.0182F, -0.1006F, 1.1188F}};

/* The shares of red and of blue in luma. */
static const double luma_shares[][2] = {[MATRIX_BT709] = {0.2126, 0.0722},
                                        [MATRIX_BT601] = {0.299, 0.114},
                                        [MATRIX_BT2020] = {0.2627, 0.0593}};

static void fill_matrix(float matrix[3][4], const struct image *image, bool to_rgb)
{
    double r = luma_shares[image->yuv.matrix][0], b = luma_shares[image->yuv.matrix][1],
           g = 1 - r - b, cb = 2 * (1 - b), cr = 2 * (1 - r);
    const double forward[3][3] = {{r, g, b}, {-r / cb, -g / cb, 0.5}, {0.5, -g / cr, -b / cr}},
                 back[3][3] = {{1, 0, cr}, {1, -b * cb / g, -r * cr / g}, {1, cb, 0}};
    for (int row = 0; row < 3; row++) {
        double offset = to_rgb ? 0 : image_levels(image, row).zero;
        for (int column = 0; column < 3; column++) {
            struct levels levels = image_levels(image, to_rgb ? column : row);
            double span = levels.one - levels.zero;
            double entry = to_rgb ? back[row][column] / span : forward[row][column] * span;
            matrix[row][column] = (float)entry;
            offset -= to_rgb ? entry * levels.zero : 0;
        }
        matrix[row][3] = (float)offset;
    }
}

/* Whether two curves need no conversion. BT.709 counts as sRGB, so that a picture laid over a video
 * keeps its values. */
static bool are_alike(enum transfer a, enum transfer b)
{
    return (a == TRANSFER_BT709 ? TRANSFER_SRGB : a) == (b == TRANSFER_BT709 ? TRANSFER_SRGB : b);
}

/* Puts a pass after `input` that takes it from the image's values to the plan's, or the other way.
 * Returns `input` itself if those are the same. */
static struct pass *recode(struct plan *plan, struct pass *input, const struct image *image,
                           bool is_output)
{
    enum transfer own = plan->linear ? TRANSFER_LINEAR : plan->transfer;
    bool is_wide = transfer_is_hdr(image->transfer),
         has_gamut = is_wide != transfer_is_hdr(plan->transfer);
    bool converts = input->type == TYPE_COLOUR && !(is_output && plan->gives_numbers) &&
                    !plan_applies_srgb(plan, image) &&
                    (has_gamut || !are_alike(image->transfer, own));
    if (image->working || pass_is_data(input) || (!converts && !image_is_yuv(image)))
        return input;
    struct pass *pass = plan_pass(plan, PASS_RECODE, input);
    struct recoding *how = plan_allocate(plan, 1, sizeof *how);
    if (!pass || !how)
        return NULL;
    *how = (struct recoding){.converts = converts,
                             .from = is_output ? own : image->transfer,
                             .to = is_output ? image->transfer : own,
                             .flattens = is_output && image->alpha == ALPHA_OPAQUE};
    memcpy(how->before, identity, sizeof identity);
    memcpy(how->after, identity, sizeof identity);
    memcpy(how->gamut,
           !has_gamut             ? identity
           : is_wide == is_output ? to_wide
                                  : from_wide,
           sizeof identity);
    if (image_is_yuv(image))
        fill_matrix(is_output ? how->after : how->before, image, !is_output);
    pass->recode = how;
    pass->type = input->type;
    pass->opaque = input->opaque || how->flattens;
    plan->overshoots |= input->type == TYPE_COLOUR;
    return pass;
}

static bool is_picture_source(const struct pass *pass)
{
    return pass->kind == PASS_SOURCE && pass->type == TYPE_COLOUR;
}

static bool have_same_codes(const struct image *a, const struct image *b)
{
    return a->transfer == b->transfer && image_is_yuv(a) == image_is_yuv(b) && !a->working &&
           (!image_is_yuv(a) ||
            (a->yuv.matrix == b->yuv.matrix && a->yuv.full_range == b->yuv.full_range &&
             format_info(a->format)->bits == format_info(b->format)->bits));
}

static bool takes_means(const struct pass *pass)
{
    switch (pass->kind) {
    case PASS_MIX:
        return pass->mix.mode == MIX_BLEND || pass->mix.mode == MIX_WITHIN ||
               pass->mix.mode == MIX_OVER;
    case PASS_DISPLACE:
        return pass->displace.field == FIELD_MAP;
    default:
        return pass->kind != PASS_COLOUR && pass->kind != PASS_TONE && !pass_reads_anywhere(pass);
    }
}

/* Whether the plan can work on its images' codes as they are, with no conversion. */
static bool keeps_codes(const struct plan *plan)
{
    const struct image *model = plan->outputs->image;
    bool keeps = plan->pass_count == 1 || (!plan->linear && image_is_yuv(model));
    for (int i = 0; i < plan->output_count; i++)
        keeps = keeps && have_same_codes(plan->outputs[i].image, model);
    for (int i = 0; i < plan->pass_count; i++) {
        const struct pass *pass = plan->order[i];
        keeps = keeps && takes_means(pass) &&
                (!is_picture_source(pass) || have_same_codes(pass->source, model));
    }
    return keeps;
}

static bool have_same_chroma(const struct image *a, const struct image *b)
{
    const struct format_info *first = format_info(a->format), *second = format_info(b->format);
    return a->yuv.siting == b->yuv.siting &&
           memcmp(first->chroma_shift, second->chroma_shift, sizeof first->chroma_shift) == 0;
}

/* Whether every picture that is written has its chroma where some YUV source has it. */
static bool keeps_chroma(const struct plan *plan)
{
    for (const struct plan_output *output = plan->outputs;
         output < plan->outputs + plan->output_count; output++) {
        bool keeps = output->image->working || pass_is_data(output->pass);
        for (int i = 0; i < plan->pass_count; i++)
            keeps |= is_picture_source(plan->order[i]) &&
                     have_same_chroma(plan->order[i]->source, output->image);
        if (!keeps)
            return false;
    }
    return true;
}

bool plan_recode(struct plan *plan)
{
    if (!plan_order(plan) || plan->moves_history)
        return !plan->error.code;
    plan->moves_chroma |= !keeps_chroma(plan);
    bool keeps = keeps_codes(plan);
    if (keeps && image_is_yuv(plan->outputs->image))
        plan->bright = false;
    for (int i = 0; i < plan->pass_count; i++) {
        struct pass *pass = plan->order[i];
        if (pass->kind != PASS_SOURCE || (keeps && pass->type == TYPE_COLOUR))
            continue;
        /* The new pass is copied over the source, which the readers point to. */
        struct pass *source = plan_typed_source(plan, pass->source, pass->type);
        struct pass *recoded = source ? recode(plan, source, pass->source, false) : NULL;
        if (recoded && recoded != source)
            *pass = *recoded;
    }
    for (int i = 0; i < plan->output_count && !keeps && !plan->error.code; i++)
        plan->outputs[i].pass = recode(plan, plan->outputs[i].pass, plan->outputs[i].image, true);
    return !plan->error.code && plan_order(plan);
}
