/* Chooses the conversions of alpha, curve and chroma for a plan's sources and outputs. */
#include "plan/coding.h"

bool plan_applies_srgb(const struct plan *plan, const struct image *image)
{
    return plan->linear && image->transfer == TRANSFER_SRGB && !image->working &&
           !image_is_yuv(image) && !transfer_is_hdr(plan->transfer);
}

/* A plain copy skips the round trip through premultiplied and linear values, which would lose the
 * colour of transparent pixels. */
bool plan_is_copy(const struct plan *plan)
{
    const struct plan_output *output = &plan->outputs[0];
    return plan->output_count == 1 && output->pass->kind == PASS_SOURCE &&
           output->pass->source->alpha == output->image->alpha &&
           output->pass->source->transfer == output->image->transfer;
}

static struct coding copy_coding(const struct image *image)
{
    return (struct coding){image->alpha == ALPHA_OPAQUE ? ALPHA_OPAQUE : ALPHA_PREMULTIPLIED, false,
                           false};
}

struct coding plan_source_coding(const struct plan *plan, const struct pass *source)
{
    const struct image *image = source->source;
    if (pass_is_data(source))
        return (struct coding){.alpha = ALPHA_PREMULTIPLIED};
    return plan_is_copy(plan)
               ? copy_coding(image)
               : (struct coding){image->alpha,
                                 plan_applies_srgb(plan, image) && source->type == TYPE_COLOUR,
                                 plan->output_count == 1 &&
                                     pixel_format_has_bytes(plan->outputs->image->format)};
}

struct coding plan_output_coding(const struct plan *plan, const struct plan_output *output)
{
    if (plan_is_copy(plan) || output->image->working || pass_is_data(output->pass))
        return copy_coding(output->image);
    return (struct coding){output->pass->opaque ? ALPHA_OPAQUE : output->image->alpha,
                           plan_applies_srgb(plan, output->image), false};
}

bool plan_copies_bytes(const struct plan *plan)
{
    const struct image *to = plan->outputs[0].image;
    return plan_is_copy(plan) && !plan->in_place &&
           to->format == plan->outputs[0].pass->source->format &&
           (to->alpha != ALPHA_OPAQUE || format_info(to->format)->channels == 3) &&
           to->yuv.siting == plan->outputs[0].pass->source->yuv.siting &&
           !format_info(to->format)->floating;
}

/* Repeating a sample and then averaging gives it back exactly, wherever it is sited. So chroma is
 * interpolated only where it moves, or becomes RGB. */
static struct chroma_axis chroma_axis(const struct plan *plan, const struct image *image,
                                      enum axis axis)
{
    int shift = format_info(image->format)->chroma_shift[axis];
    bool is_cosited = image->yuv.siting == SITING_TOP_LEFT ||
                      (image->yuv.siting == SITING_LEFT && axis == AXIS_X);
    return !shift                ? (struct chroma_axis){0, 0, 0, {0, 1, 0}}
           : !plan->moves_chroma ? (struct chroma_axis){1, 0, 0, {0, 0.5F, 0.5F}}
           : is_cosited          ? (struct chroma_axis){1, 0, 0.5F, {0.25F, 0.5F, 0.25F}}
                                 : (struct chroma_axis){1, 0.25F, 0.25F, {0, 0.5F, 0.5F}};
}

struct plane_coding plan_plane_coding(const struct plan *plan, const struct image *image,
                                      struct coding coding)
{
    const struct format_info *format = format_info(image->format);
    struct plane_coding planes = {
        .axes = {chroma_axis(plan, image, AXIS_X), chroma_axis(plan, image, AXIS_Y)},
        .alpha = coding.alpha,
        .top = (float)((1 << format->bits) - 1),
        .scale = format->planes == 2 ? 1 << (8 * (int)format->size - format->bits) : 1};
    for (int channel = 0; channel < 3 && !plan_is_copy(plan); channel++)
        planes.black[channel] = (float)image_levels(image, channel).zero;
    return planes;
}

struct rect plan_output_reads(const struct plan *plan, const struct plan_output *output)
{
    struct rect rect = output->rect;
    rect.x.start -= rect.x.start > 0 && chroma_axis(plan, output->image, AXIS_X).weights[0] > 0;
    rect.y.start -= rect.y.start > 0 && chroma_axis(plan, output->image, AXIS_Y).weights[0] > 0;
    return rect;
}
