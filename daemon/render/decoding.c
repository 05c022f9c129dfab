#include "render/decoding.h"

#include "effects/keyframes.h"
#include "effects/region.h"

#include <math.h>
#include <string.h>

#define MOST_FRAMES 10000
/* The decoder's own filter is coarse, so this much of a reduction is left to the effect. With the
 * second, photographs are within 40 dB of a full decode and not 45 to 55, which is still less than
 * an encoder loses up to that quality. */
#define LEFT_TO_RESIZE 2
#define LEFT_IF_LOSSY 1.125
#define LOSSY_QUALITY 85
/* From these sigmas on, a blur of the whole picture hides the decoder's filter, and then a decode
 * at half the size too. */
#define HIDES_FILTER 3
#define HIDES_HALVING 10

/* A file is as deep as its options say, or else as the input. Raw floats count as 8 bits. */
static enum pixel_format file_pixels(const struct writing *how, const struct image *input, bool hdr)
{
    const struct encoder *encoder = how->encoder;
    enum sample_type sample =
        how->options.depth == DEPTH_FLOAT                             ? SAMPLE_FLOAT
        : how->options.depth == DEPTH_16                              ? SAMPLE_UNORM16
        : how->options.depth == DEPTH_8 || how->options.palette       ? SAMPLE_UNORM8
        : input->transfer == TRANSFER_LINEAR && !hdr                  ? SAMPLE_FLOAT
        : hdr || format_info(input->format)->sample == SAMPLE_UNORM16 ? SAMPLE_UNORM16
                                                                      : SAMPLE_UNORM8;
    sample =
        (enum sample_type)clamp_int((int)sample, (int)encoder->shallowest, (int)encoder->deepest);
    return sample == SAMPLE_FLOAT     ? PIXEL_RGBA32F
           : sample == SAMPLE_UNORM16 ? PIXEL_RGBA16
                                      : PIXEL_RGBA8;
}

enum pixel_format job_file_pixels(const struct job *job, const struct job_output *output)
{
    const struct job_source *input = STAILQ_FIRST(&job->sources);
    return file_pixels(&output->writing, &input->image, input->is_hdr);
}

/* Of the shared effects and then the output's own. NULL past the last. */
static const struct call *call_at(const struct job *job, const struct job_output *output,
                                  int position)
{
    if (position < job->shared_calls)
        return &job->calls[position];
    position += output->first_call - job->shared_calls;
    return position < output->end_call ? &job->calls[position] : NULL;
}

static double left_to_resize(const struct job *job, const struct writing *how,
                             const struct call *next)
{
    double quality = how->options.quality,
           softness = next && !job->linear ? call_softness(next) : 0;
    bool lossy = quality > 0 && quality <= LOSSY_QUALITY && !how->options.lossless;
    if (softness >= HIDES_FILTER)
        return lossy && softness >= HIDES_HALVING ? 0.5 : 1;
    return lossy && !next ? LEFT_IF_LOSSY : LEFT_TO_RESIZE;
}

/* How many times smaller the input of an output's chain may be. Adds what that reads of it. */
static double spare_resolution(const struct job *job, const struct job_output *output,
                               struct rect whole, struct rect *reads)
{
    const struct call *call = call_at(job, output, job->cropped_on_load),
                      *next = call_at(job, output, job->cropped_on_load + 1);
    struct rect own = whole;
    double spare = 1;
    if (call && call->effect->reduction)
        spare = call->effect->reduction(call, (struct point){whole.x.end, whole.y.end}, &own) /
                left_to_resize(job, &output->writing, next);
    *reads = rect_union(*reads, own);
    return spare;
}

/* Shrinking pads the side that the file has last. Returns where `kept` starts in the window. */
static double place_window(struct span *window, int side, bool reversed, int shrink,
                           struct span kept, struct span reads)
{
    int start = kept.start + reversed * (divide_up(side, shrink) * shrink - side);
    *window = (struct span){(start + reads.start) / shrink, divide_up(start + reads.end, shrink)};
    return (double)start / shrink - window->start;
}

static void choose_window(struct job *job)
{
    struct job_source *source = STAILQ_FIRST(&job->sources);
    struct rect frame = rect_of_size(source->image.width, source->image.height), kept = frame,
                reads = {0};
    source->full_size = (struct point){frame.x.end, frame.y.end};
    source->shrink = 1;
    for (int i = 0; job->animated && i < job->call_count; i++) {
        if (call_is_timed(&job->calls[i]))
            return;
    }
    if (!source->probe.can_shrink || source->is_kept || !job->output_count)
        return;
    const struct call *first =
        job->shared_calls || job->output_count == 1 ? call_at(job, job->outputs, 0) : NULL;
    struct rect crop =
        first && first->effect->crop ? first->effect->crop(first, frame) : (struct rect){0};
    job->cropped_on_load = !rect_is_empty(crop) && rect_contains(frame, crop);
    if (job->cropped_on_load)
        kept = crop;

    struct rect whole = rect_of_size(rect_width(kept), rect_height(kept));
    double spare = min_int(whole.x.end, whole.y.end);
    for (int i = 0; i < job->output_count; i++)
        spare = fmin(spare, spare_resolution(job, &job->outputs[i], whole, &reads));
    while (source->shrink < 8 && 2 * source->shrink <= spare)
        source->shrink *= 2;
    const bool *reversed = source->probe.reversed;
    job->loading = (struct loading){source->shrink,
                                    {whole.x.end, whole.y.end},
                                    {place_window(&source->window.x, frame.x.end, reversed[AXIS_X],
                                                  source->shrink, kept.x, reads.x),
                                     place_window(&source->window.y, frame.y.end, reversed[AXIS_Y],
                                                  source->shrink, kept.y, reads.y)}};
    source->image = image_packed(rect_width(source->window), rect_height(source->window),
                                 source->image.format, source->image.alpha);
}

static bool choose_frames(struct job *job, struct error *error)
{
    const struct job_source *source = STAILQ_FIRST(&job->sources);
    bool some_animate = false, some_do_not = false;
    for (const struct job_output *output = job->outputs; output < job->outputs + job->output_count;
         output++) {
        const struct encoder *encoder = output->writing.encoder;
        some_animate |= encoder && encoder->animates;
        some_do_not |= !encoder || (!encoder->animates && !encoder->placeholder);
    }
    if (source->probe.frames < 2)
        return true;
    if (job->animated && !source->probe.can_animate)
        job_warn(job,
                 "only the first frame is kept: animations are read from GIF, WebP and PNG alone");
    else if (job->animated && some_do_not)
        job_warn(job, "only the first frame is kept where the output is neither GIF nor WebP");
    else if (!job->animated && some_animate && source->probe.can_animate)
        job_warn(job, "only the first frame is kept; for all of them, ask for animated");
    if (!job->animated || !some_animate || !source->probe.can_animate)
        return true;
    job->frames = source->probe.frames;
    if (job->frames > MOST_FRAMES)
        return fail(error, ERROR_LIMIT, "the animation has %d frames, past the limit of %d",
                    job->frames, MOST_FRAMES);
    return image_check_frames("the animation", &source->image, job->frames, error);
}

/* What lies past a render's display window is blurred in, if every image has the same and no effect
 * cares where the picture ends. */
static void choose_overscan(struct job *job)
{
    struct job_source *source = STAILQ_FIRST(&job->sources);
    struct rect stored = source->probe.stored,
                display = rect_of_size(source->image.width, source->image.height);
    if (rect_is_empty(stored))
        return;
    struct error too_large;
    bool carries = !job->has_damage &&
                   image_check_size("", rect_width(stored), rect_height(stored), &too_large);
    for (int i = 0; i < job->call_count; i++)
        carries =
            carries && job->calls[i].effect->is_stationary && !call_is_confined(&job->calls[i]);
    STAILQ_FOREACH (source, &job->sources, link)
        carries = carries && (memcmp(&source->probe.stored, &stored, sizeof stored) == 0 ||
                              !source->image.width);
    for (int i = 0; !carries && i < job->output_count; i++) {
        if (writing_keeps_windows(&job->outputs[i].writing))
            job_warn(job, "the overscan is left out: it is kept only through blurs of the whole "
                          "picture whose images all have it");
    }
    STAILQ_FOREACH (source, &job->sources, link) {
        enum transfer transfer = source->image.transfer;
        if (carries && source->image.width)
            source->image = image_packed(rect_width(stored), rect_height(stored),
                                         source->image.format, source->image.alpha);
        source->image.transfer = transfer;
    }
    if (carries)
        job->display = (struct rect){{-stored.x.start, display.x.end - stored.x.start},
                                     {-stored.y.start, display.y.end - stored.y.start}};
}

bool job_choose_decoding(struct job *job, struct error *error)
{
    choose_window(job);
    choose_overscan(job);
    bool keeps_light = false;
    for (const struct job_output *output = job->outputs; output < job->outputs + job->output_count;
         output++)
        keeps_light |= output->writing.encoder && job_file_pixels(job, output) == PIXEL_RGBA32F;
    struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        struct image *image = &source->image;
        if (!source->is_hdr)
            continue;
        *image = image_packed(image->width, image->height,
                              keeps_light ? PIXEL_RGBA32F : PIXEL_RGBA16, image->alpha);
        image->transfer = keeps_light ? TRANSFER_LINEAR : TRANSFER_SRGB;
    }
    return choose_frames(job, error);
}
