/* Chooses the resolution, window, frames and dynamic range at which a job's files are decoded. */
#include "render/decoding.h"

#include "effects/keyframes.h"
#include "effects/region.h"

#include <math.h>
#include <string.h>

#define MAX_FRAMES 10000
/* The decoder's own filter is coarse, so this factor of a reduction is left to the resize effect.
 * With LEFT_IF_LOSSY, photographs are within 40 dB of a full decode instead of 45 to 55, which is
 * still less than an encoder loses at up to LOSSY_QUALITY. */
#define LEFT_TO_RESIZE 2
#define LEFT_IF_LOSSY 1.125
#define LOSSY_QUALITY 85
/* Sigmas, in pixels. A blur of the whole picture hides the decoder's filter from HIDES_FILTER on,
 * and also a decode at half the size from HIDES_HALVING on. */
#define HIDES_FILTER 3
#define HIDES_HALVING 10
/* The largest factor by which libjpeg shrinks as it decodes. */
#define MAX_SHRINK 8

/* A file's bit depth comes from its options, or else from the input. Raw floats count as 8 bits. */
enum pixel_format job_file_pixels(const struct job *job, const struct job_output *output)
{
    const struct job_source *input = STAILQ_FIRST(&job->sources);
    const struct encoder *encoder = output->writing.encoder;
    const struct encoder_options *options = &output->writing.options;
    enum pixel_format own = input->is_hdr ? input->sdr_format : input->image.format;
    enum sample_type sample = options->depth == DEPTH_FLOAT                   ? SAMPLE_FLOAT
                              : options->depth == DEPTH_16                    ? SAMPLE_UNORM16
                              : options->depth == DEPTH_8 || options->palette ? SAMPLE_UNORM8
                              : input->image.transfer == TRANSFER_LINEAR && !input->is_hdr
                                  ? SAMPLE_FLOAT
                              : format_info(own)->sample == SAMPLE_UNORM16 ? SAMPLE_UNORM16
                                                                           : SAMPLE_UNORM8;
    sample =
        (enum sample_type)clamp_int((int)sample, (int)encoder->shallowest, (int)encoder->deepest);
    return sample == SAMPLE_FLOAT     ? PIXEL_RGBA32F
           : sample == SAMPLE_UNORM16 ? PIXEL_RGBA16
                                      : PIXEL_RGBA8;
}

static bool holds_light(const struct job *job, const struct job_output *output)
{
    return output->writing.encoder && job_file_pixels(job, output) == PIXEL_RGBA32F;
}

/* The call at `position` in an output's chain: the shared effects, then its own. NULL past the
 * last. */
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

/* How many times smaller the input may be decoded for this output. Adds the part that the output
 * reads to `reads`. */
static double spare_resolution(const struct job *job, const struct job_output *output,
                               struct rect cropped, struct rect *reads)
{
    const struct call *call = call_at(job, output, job->cropped_on_load),
                      *next = call_at(job, output, job->cropped_on_load + 1);
    struct rect own = cropped;
    double spare = 1;
    if (call && call->effect->scaled_size) {
        struct point size = {cropped.x.end, cropped.y.end},
                     scaled = call->effect->scaled_size(call, size, false, &own);
        spare = fmin(size.x / scaled.x, size.y / scaled.y) /
                left_to_resize(job, &output->writing, next);
    }
    *reads = rect_union(*reads, own);
    return spare;
}

/* Sets one axis of the window to decode, and returns where `kept` starts in it. Shrinking pads the
 * end that the file stores last. */
static double place_window(struct span *window, int side, bool reversed, int shrink,
                           struct span kept, struct span reads)
{
    int start = kept.start + reversed * (divide_up(side, shrink) * shrink - side);
    *window = (struct span){(start + reads.start) / shrink, divide_up(start + reads.end, shrink)};
    return (double)start / shrink - window->start;
}

/* If the chain starts with a crop, leaves that to the decoder. Returns the part of the main input
 * that is kept. */
static struct rect take_over_crop(struct job *job, struct rect frame)
{
    const struct call *first =
        job->shared_calls || job->output_count == 1 ? call_at(job, job->outputs, 0) : NULL;
    struct rect crop =
        first && first->effect->crop ? first->effect->crop(first, frame) : (struct rect){0};
    job->cropped_on_load = !rect_is_empty(crop) && rect_contains(frame, crop);
    return job->cropped_on_load ? crop : frame;
}

/* The drawn pixels that cover `reads`, of a picture with that side. */
static struct span drawn_span(struct span reads, double side, double drawn)
{
    double end = reads.end + 1 > side ? drawn : reads.end / side * drawn;
    return (struct span){(int)fmin(reads.start / side * drawn, INT32_MAX),
                         (int)fmin(ceil(end), INT32_MAX)};
}

/* A drawing is drawn at the largest size that any output needs: the one that it is resized to
 * first, or else its own. */
static bool choose_drawing(struct job *job, struct job_source *source, struct rect kept,
                           struct error *error)
{
    struct rect cropped = rect_of_size(rect_width(kept), rect_height(kept)), reads = {0};
    struct point rounded = {cropped.x.end, cropped.y.end}, drawn = {0, 0},
                 size = job->cropped_on_load ? rounded
                                             : (struct point){source->probe.drawing_width,
                                                              source->probe.drawing_height};
    for (int i = 0; i < job->output_count; i++) {
        const struct call *call = call_at(job, &job->outputs[i], job->cropped_on_load);
        struct rect own = cropped;
        struct point scaled = call && call->effect->scaled_size
                                  ? call->effect->scaled_size(call, size, true, &own)
                                  : rounded;
        drawn = (struct point){fmax(drawn.x, scaled.x), fmax(drawn.y, scaled.y)};
        reads = (struct rect){{i ? min_int(reads.x.start, own.x.start) : own.x.start,
                               max_int(reads.x.end, own.x.end)},
                              {i ? min_int(reads.y.start, own.y.start) : own.y.start,
                               max_int(reads.y.end, own.y.end)}};
    }
    struct rect window = {drawn_span(reads.x, size.x, drawn.x),
                          drawn_span(reads.y, size.y, drawn.y)};
    struct point scale = {drawn.x / rounded.x, drawn.y / rounded.y},
                 start = {-window.x.start, -window.y.start};
    job->loading = (struct loading){size, drawn, start, .is_drawing = true};
    source->drawing = (struct drawing){scale.x, scale.y, start.x - kept.x.start * scale.x,
                                       start.y - kept.y.start * scale.y};
    source->probe.scratch =
        (int64_t)((double)source->probe.scratch / (source->full_size.x * source->full_size.y) *
                  (double)rect_area(window));
    source->image = image_packed(rect_width(window), rect_height(window), source->image.format,
                                 source->image.alpha);
    return job_check_pixels(job, "the drawing", window, 1, error);
}

/* A JPEG is decoded only as far, and as finely, as its outputs read it. */
static void choose_window(struct job *job, struct job_source *source, struct rect kept)
{
    struct rect frame = rect_of_size(source->image.width, source->image.height),
                cropped = rect_of_size(rect_width(kept), rect_height(kept)), reads = {0};
    double spare = min_int(cropped.x.end, cropped.y.end);
    for (int i = 0; i < job->output_count; i++)
        spare = fmin(spare, spare_resolution(job, &job->outputs[i], cropped, &reads));
    while (source->shrink < MAX_SHRINK && 2 * source->shrink <= spare)
        source->shrink *= 2;
    const bool *reversed = source->probe.reversed;
    struct point size = {cropped.x.end, cropped.y.end};
    job->loading =
        (struct loading){.full_size = size,
                         .decoded_size = {size.x / source->shrink, size.y / source->shrink},
                         .start = {place_window(&source->window.x, frame.x.end, reversed[AXIS_X],
                                                source->shrink, kept.x, reads.x),
                                   place_window(&source->window.y, frame.y.end, reversed[AXIS_Y],
                                                source->shrink, kept.y, reads.y)}};
    source->image = image_packed(rect_width(source->window), rect_height(source->window),
                                 source->image.format, source->image.alpha);
}

static bool choose_resolution(struct job *job, struct error *error)
{
    struct job_source *source = STAILQ_FIRST(&job->sources);
    struct rect frame = rect_of_size(source->image.width, source->image.height);
    source->full_size = (struct point){frame.x.end, frame.y.end};
    source->shrink = 1;
    for (int i = 0; job->animated && i < job->call_count; i++) {
        if (call_is_timed(&job->calls[i]))
            return true;
    }
    if (job->output_count && source->probe.is_drawing)
        return choose_drawing(job, source, take_over_crop(job, frame), error);
    if (job->output_count && source->probe.can_shrink && !source->is_kept &&
        !(source->is_hdr && job->keeps_light))
        choose_window(job, source, take_over_crop(job, frame));
    return true;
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
    if (job->frames > MAX_FRAMES)
        return fail(error, ERROR_LIMIT, "the animation has %d frames, past the limit of %d",
                    job->frames, MAX_FRAMES);
    return image_check_frames("the animation", &source->image, job->frames, error);
}

/* Decodes a render's overscan, which lies past its display window, so that it is blurred into the
 * picture. That needs the same overscan in every image, and no effect that cares where the picture
 * ends. */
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

/* HDR files are decoded to linear light, or else tone-mapped or read without their gain maps. */
static void choose_range(struct job *job)
{
    struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        struct image *image = &source->image;
        if (!source->is_hdr)
            continue;
        /* A photo and its gain map are decoded first, and neither is larger than the photo. */
        if (job->keeps_light && source->probe.has_gain_map)
            source->probe.scratch += 2 * (int64_t)image_extent(image);
        *image = image_packed(image->width, image->height,
                              job->keeps_light ? PIXEL_RGBA32F : source->sdr_format, image->alpha);
        image->transfer = job->keeps_light ? TRANSFER_LINEAR : TRANSFER_SRGB;
    }
}

bool job_choose_decoding(struct job *job, struct error *error)
{
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        for (int i = 0; source->is_hdr && i < job->output_count; i++)
            job->keeps_light |= holds_light(job, &job->outputs[i]);
    }
    if (!choose_resolution(job, error))
        return false;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (source->probe.is_drawing && job->mode != JOB_IDENTIFY &&
            !image_check_size("the drawing", source->image.width, source->image.height, error))
            return false;
    }
    choose_overscan(job);
    choose_range(job);
    return choose_frames(job, error);
}

bool job_turn_to_sdr(struct job *job)
{
    bool some_need_it = false;
    for (int i = 0; job->keeps_light && i < job->output_count; i++)
        some_need_it |= !holds_light(job, &job->outputs[i]);
    if (!some_need_it || job->frames)
        return false;
    job->keeps_light = false;
    for (struct job_output *output = job->outputs; output < job->outputs + job->output_count;
         output++) {
        output->is_rendered = holds_light(job, output);
        if (output->is_rendered)
            continue;
        buffer_release(output->pixels);
        output->pixels = NULL;
    }
    struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (!source->is_hdr)
            continue;
        buffer_release(source->decoded);
        source->decoded = NULL;
    }
    choose_range(job);
    return true;
}
