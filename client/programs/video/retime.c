/* Interpolates and exposes frames with the daemon's velocity effect. */
#include "video/retime.h"

#include "cli/pairs.h"
#include "video/pixels.h"

#include <math.h>

/* A time this near to a frame's, as a share of the gap between frames, counts as that frame's. */
#define SAME_TIME 0.02
/* Acceleration is estimated only from gaps between frames that differ by less than this share. */
#define SAME_GAP 0.1
/* An exposure that is not a box is cut into at least this many slices, each with a constant
 * weight. */
#define WEIGHTED_SLICES 6
/* A gaussian exposure spans this many of its sigmas. */
#define GAUSSIAN_SIGMAS 5

enum {
    PREVIOUS,
    CURRENT,
    NEXT,
    OUTER
};

static bool has(const struct retimer *retimer, int which)
{
    return retimer->window[which].pixels;
}

/* The time from that frame of the window to the one after it. */
static double gap_after(const struct retimer *retimer, int which)
{
    return has(retimer, which) && has(retimer, which + 1)
               ? retimer->window[which + 1].time - retimer->window[which].time
               : retimer->gap;
}

/* Whether motion has to be estimated between that frame of the window and the one after it. */
static bool moves_after(const struct retimer *retimer, int which)
{
    return has(retimer, which) && has(retimer, which + 1) &&
           !retimer->window[which + 1].is_unchanged &&
           strcmp(retimer->order->quality, "blend") != 0;
}

/* The first slot of `spares` that is idle or empty. The arrays are sized so that there always is
 * one. */
static struct blurd_buffer **idle_slot(struct blurd_buffer **spares)
{
    while (*spares && !blurd_buffer_is_idle(*spares))
        spares++;
    return spares;
}

/* An exposure over several frames blurs each only as far as the next, so a coarser estimate is
 * enough. */
static const char *quality_of_pairs(const struct retimer *retimer)
{
    const char *quality = retimer->order->quality;
    return retimer->shutter < 2 * retimer->gap * (1 - SAME_TIME) ? quality
           : strcmp(quality, "best") == 0                        ? "normal"
                                                                 : "fast";
}

/* Sets a key of the chain's velocity to the flow that starts at that frame of the window,
 * estimating it if needed. */
static bool set_pair(struct retimer *retimer, struct blurd_chain *chain, const char *key, int which,
                     struct blurd_error *error)
{
    if (!retimer->pairs[which]) {
        struct blurd_buffer **spare = idle_slot(retimer->spare_pairs);
        retimer->pairs[which] = pair_estimate(
            retimer->pool->blurd, NULL, retimer->window[which].pixels,
            retimer->window[which + 1].pixels, quality_of_pairs(retimer), *spare, error);
        if (retimer->pairs[which] && !*spare)
            *spare = blurd_buffer_retain(retimer->pairs[which]);
    }
    return retimer->pairs[which] &&
           blurd_chain_set_buffer(chain, 0, key, retimer->pairs[which], error);
}

static bool set_neighbour(struct retimer *retimer, struct blurd_chain *chain, int which,
                          struct blurd_error *error)
{
    bool is_next = which == NEXT;
    return blurd_chain_set_buffer(chain, 0, is_next ? "next" : "previous",
                                  retimer->window[which].pixels, error) &&
           set_pair(retimer, chain, is_next ? "next-pair" : "previous-pair",
                    is_next ? CURRENT : PREVIOUS, error);
}

/* A new chain of one velocity effect, at a time in frames from the current one. */
static struct blurd_chain *velocity_at(struct retimer *retimer, double at,
                                       struct blurd_error *error)
{
    const struct video_order *order = retimer->order;
    struct blurd_chain *plain = cli_or_exit(blurd_chain_parse("velocity", error)), *chain = NULL;
    if (blurd_chain_set_number(plain, 0, "at", at, error) &&
        blurd_chain_set_text(plain, 0, "overlays", order->overlays, error) &&
        (!order->mask || blurd_chain_set_text(plain, 0, "mask", order->mask, error)))
        chain = keys_load(&retimer->keys, plain, retimer->window[CURRENT].time + order->start);
    blurd_chain_destroy(plain);
    return chain;
}

/* Makes the chain end by mixing its picture with another. */
static bool mix_in(struct blurd_chain *chain, double own_weight, struct blurd_buffer *other,
                   double other_weight, struct blurd_error *error)
{
    size_t at = blurd_chain_name(chain, 0) != NULL;
    return blurd_chain_append(chain, "accumulate", error) &&
           blurd_chain_set_buffer(chain, at, "frame", other, error) &&
           blurd_chain_add_number(chain, at, "weight", own_weight / (own_weight + other_weight),
                                  error) &&
           blurd_chain_add_number(chain, at, "weight", other_weight / (own_weight + other_weight),
                                  error);
}

static struct blurd_buffer *new_frame(const struct retimer *retimer, struct blurd_error *error)
{
    AVFrame *frame = cli_or_exit(av_frame_alloc());
    copy_shape(frame, retimer->shape);
    *error = (struct blurd_error){BLURD_ERROR_RESOURCES, "there is no memory for a frame"};
    struct blurd_buffer *output =
        pool_allocate(retimer->pool, frame) >= 0 ? pool_share(retimer->pool, frame, error) : NULL;
    av_frame_free(&frame);
    return output;
}

/* A buffer for an exposure's sum. It has floats, since a sum of YUV may lie outside the range of
 * RGB. It is linear except for HDR, where that would also change the primaries. */
static struct blurd_buffer *new_sum(struct retimer *retimer, struct blurd_error *error)
{
    const struct blurd_layout *own = blurd_buffer_layout(retimer->window[CURRENT].pixels);
    struct blurd_layout layout = {
        .size = sizeof layout,
        .width = own->width,
        .height = own->height,
        .format = BLURD_FORMAT_RGBA32F,
        .alpha = own->alpha == BLURD_ALPHA_OPAQUE ? own->alpha : BLURD_ALPHA_PREMULTIPLIED,
        .colour.transfer = is_hdr(retimer->shape) ? own->colour.transfer : BLURD_TRANSFER_LINEAR};
    struct blurd_buffer **spare = idle_slot(retimer->spare_sums);
    if (!*spare)
        *spare = blurd_buffer_create_with(retimer->pool->blurd, &layout, error);
    return *spare ? blurd_buffer_retain(*spare) : NULL;
}

/* Runs the chain, into a finished frame or into a sum, for the caller to destroy. Destroys the
 * chain, which may be NULL after an earlier failure. */
static struct blurd_buffer *render(struct retimer *retimer, struct blurd_chain *chain,
                                   struct blurd_buffer *input, bool is_finished,
                                   struct blurd_error *error)
{
    struct blurd_buffer *result = NULL;
    if (chain && !blurd_chain_name(chain, 0) &&
        (!is_finished || input == retimer->window[CURRENT].pixels)) {
        result = blurd_buffer_retain(input);
    } else if (chain) {
        struct blurd_request request = {sizeof request, chain, input,
                                        .output = is_finished ? new_frame(retimer, error)
                                                              : new_sum(retimer, error)};
        blurd_chain_set_linear(chain, retimer->shutter > 0);
        if (request.output && !(result = blurd_run(retimer->pool->blurd, &request, error)))
            blurd_buffer_destroy(request.output);
    }
    blurd_chain_destroy(chain);
    return result;
}

/* Returns the chain if `done`, and otherwise destroys it and returns NULL. */
static struct blurd_chain *unless_failed(struct blurd_chain *chain, bool done)
{
    if (!done)
        blurd_chain_destroy(chain);
    return done ? chain : NULL;
}

/* Describes the next frame to make. Returns false if that is not known yet. */
static bool peek(const struct retimer *retimer, struct blurd_frame *frame)
{
    *frame = (struct blurd_frame){sizeof *frame, .number = retimer->number,
                                  .time = (double)retimer->number / retimer->fps, retimer->number};
    return retimer->fps > 0 || (retimer->wanted && av_fifo_peek(retimer->wanted, frame, 1, 0) >= 0);
}

/* Passes on the next frame, and destroys `pixels`, which is NULL after a failure. */
static bool give(struct retimer *retimer, struct blurd_buffer *pixels)
{
    struct blurd_frame frame;
    peek(retimer, &frame);
    frame.input = pixels;
    retimer->number++;
    if (retimer->fps == 0)
        av_fifo_drain2(retimer->wanted, 1);
    bool given = pixels && retimer->give(retimer->user, &frame);
    blurd_buffer_destroy(pixels);
    return given;
}

/* Whether the video lasts until that time, as far as is known. The last frame lasts for one gap. */
static bool lasts_until(const struct retimer *retimer, double time)
{
    return has(retimer, NEXT) || retimer->fps == 0 ||
           time < retimer->window[CURRENT].time + retimer->gap * (1 - SAME_TIME / 2);
}

/* The chain for the frame at that share of the way from the current frame to the next. */
static struct blurd_chain *in_between(struct retimer *retimer, double share,
                                      struct blurd_error *error)
{
    if (share < SAME_TIME || !moves_after(retimer, CURRENT)) {
        struct blurd_chain *chain = cli_or_exit(blurd_chain_create(error));
        return unless_failed(
            chain, share < SAME_TIME ||
                       mix_in(chain, 1 - share, retimer->window[NEXT].pixels, share, error));
    }
    bool bends = strcmp(retimer->order->quality, "fast") != 0;
    for (int which = PREVIOUS; which <= NEXT; which += 2)
        bends &= moves_after(retimer, which) &&
                 fabs(gap_after(retimer, which) / gap_after(retimer, CURRENT) - 1) < SAME_GAP;
    struct blurd_chain *chain = velocity_at(retimer, share, error);
    return unless_failed(chain,
                         chain && set_neighbour(retimer, chain, NEXT, error) &&
                             (!bends || (set_neighbour(retimer, chain, PREVIOUS, error) &&
                                         set_pair(retimer, chain, "outer-pair", NEXT, error))));
}

/* Makes the sharp frames from the current one up to the next. */
static bool take_instants(struct retimer *retimer, bool is_first, struct blurd_error *error)
{
    for (struct blurd_frame frame;
         peek(retimer, &frame) && (is_first || lasts_until(retimer, frame.time));
         is_first = false) {
        double share = has(retimer, NEXT) ? (frame.time - retimer->window[CURRENT].time) /
                                                gap_after(retimer, CURRENT)
                                          : 0;
        if (share > 1 - SAME_TIME)
            break;
        if (!give(retimer, render(retimer, in_between(retimer, share, error),
                                  retimer->window[CURRENT].pixels, true, error)))
            return false;
    }
    return true;
}

/* The light that has come in by that share of an exposure's time, up to a constant: only
 * differences count. */
static double light_until(enum weighting weighting, double share)
{
    share = fmin(fmax(share, 0), 1);
    if (weighting == WEIGHTING_TRIANGLE)
        return share < 0.5 ? 2 * share * share : 1 - 2 * (1 - share) * (1 - share);
    return weighting == WEIGHTING_GAUSSIAN ? erf((share - 0.5) * GAUSSIAN_SIGMAS / M_SQRT2) / 2
                                           : share;
}

/* When the shutter of exposures[index] opens. */
static double opening(const struct retimer *retimer, int index)
{
    return (double)(retimer->number + index) / retimer->fps - retimer->shutter / 2;
}

/* The chain that blurs the current frame from one time to another. */
static struct blurd_chain *blur_between(struct retimer *retimer, double from, double to,
                                        struct blurd_error *error)
{
    double now = retimer->window[CURRENT].time, ends[] = {from - now, to - now};
    for (int i = 0; i < 2; i++)
        ends[i] /= gap_after(retimer, ends[i] < 0 ? PREVIOUS : CURRENT);
    /* At either end of the video, the only neighbour serves for both directions. */
    bool takes[] = {moves_after(retimer, PREVIOUS) && (ends[0] < -SAME_TIME || !has(retimer, NEXT)),
                    moves_after(retimer, CURRENT) &&
                        (ends[1] > SAME_TIME || !has(retimer, PREVIOUS))};
    if (!takes[0] && !takes[1])
        return cli_or_exit(blurd_chain_create(error));
    struct blurd_chain *chain = velocity_at(retimer, (ends[0] + ends[1]) / 2, error);
    return unless_failed(
        chain, chain && blurd_chain_set_number(chain, 0, "shutter", ends[1] - ends[0], error) &&
                   (!takes[0] || set_neighbour(retimer, chain, PREVIOUS, error)) &&
                   (!takes[1] || set_neighbour(retimer, chain, NEXT, error)));
}

/* Adds what a chain makes of `input` to an exposure, and gives the frame if that finishes it. */
static bool add_light(struct retimer *retimer, int index, struct blurd_chain *chain,
                      struct blurd_buffer *input, double weight, bool finishes,
                      struct blurd_error *error)
{
    struct exposure *exposure = &retimer->exposures[index];
    chain = unless_failed(chain, chain && (!exposure->sum || mix_in(chain, weight, exposure->sum,
                                                                    exposure->weight, error)));
    struct blurd_buffer *result = render(retimer, chain, input, finishes, error);
    blurd_buffer_destroy(exposure->sum);
    *exposure = (struct exposure){finishes ? NULL : result, exposure->weight + weight};
    if (!finishes)
        return result;
    memmove(retimer->exposures, retimer->exposures + 1, (MAX_EXPOSURES - 1) * sizeof *exposure);
    retimer->exposures[MAX_EXPOSURES - 1] = (struct exposure){0};
    return give(retimer, result);
}

/* Adds one slice of time to the first `count` exposures, which are all open throughout it. */
static bool expose_slice(struct retimer *retimer, double from, double to, int count, bool finishes,
                         struct blurd_error *error)
{
    struct blurd_chain *chain = blur_between(retimer, from, to, error);
    struct blurd_buffer *current = retimer->window[CURRENT].pixels, *shared = NULL;
    if (count > 1 && !(shared = render(retimer, chain, current, false, error)))
        return false;
    bool done = true;
    /* Go backward, since finishing the first exposure shifts the others. */
    for (int i = count - 1; done && i >= 0; i--) {
        enum weighting weighting = retimer->order->weighting;
        double weight = light_until(weighting, (to - opening(retimer, i)) / retimer->shutter) -
                        light_until(weighting, (from - opening(retimer, i)) / retimer->shutter);
        done = add_light(retimer, i, shared ? cli_or_exit(blurd_chain_create(error)) : chain,
                         shared ? shared : current, fmax(weight, 1e-9), finishes && i == 0, error);
    }
    blurd_buffer_destroy(shared);
    return done;
}

/* Adds the current frame to the exposures. It stands for the time half way to each neighbour. That
 * time is cut into slices wherever a shutter opens or closes, and each slice is rendered once,
 * however many exposures it is part of. */
static bool take_exposures(struct retimer *retimer, bool is_first, struct blurd_error *error)
{
    double now = retimer->window[CURRENT].time,
           epsilon = SAME_TIME * fmin(retimer->gap, retimer->shutter) / 2;
    double from = now - gap_after(retimer, PREVIOUS) / 2,
           end = now + gap_after(retimer, CURRENT) / 2;
    while ((from = fmax(from, opening(retimer, 0))) < end - epsilon) {
        double close = opening(retimer, 0) + retimer->shutter, to = fmin(close, end);
        int count = 1;
        while (count < MAX_EXPOSURES && opening(retimer, count) < from + epsilon)
            count++;
        to = fmax(fmin(to, opening(retimer, count)), from + epsilon);
        if (retimer->order->weighting != WEIGHTING_BOX)
            to = from +
                 (to - from) /
                     fmax(ceil((to - from) * WEIGHTED_SLICES / retimer->shutter - SAME_TIME), 1);
        bool finishes = to > close - epsilon;
        if (finishes && !is_first && !lasts_until(retimer, (double)retimer->number / retimer->fps))
            return true;
        if (!expose_slice(retimer, from, to, count, finishes, error))
            return false;
        is_first &= !finishes;
        from = to;
    }
    /* After the last frame, each exposure ends with what it has. */
    for (; !has(retimer, NEXT) &&
           (is_first || lasts_until(retimer, (double)retimer->number / retimer->fps));
         is_first = false) {
        struct blurd_buffer *sum = retimer->exposures->sum;
        retimer->exposures->sum = NULL;
        bool done = add_light(retimer, 0, cli_or_exit(blurd_chain_create(error)),
                              sum ? sum : retimer->window[CURRENT].pixels, 1, true, error);
        blurd_buffer_destroy(sum);
        if (!done)
            return false;
    }
    return true;
}

static bool advance(struct retimer *retimer, const struct source_frame *frame,
                    struct blurd_error *error)
{
    blurd_buffer_destroy(retimer->window[PREVIOUS].pixels);
    blurd_buffer_destroy(retimer->pairs[PREVIOUS]);
    memmove(retimer->window, retimer->window + 1, OUTER * sizeof *frame);
    memmove(retimer->pairs, retimer->pairs + 1, NEXT * sizeof(struct blurd_buffer *));
    retimer->pairs[NEXT] = NULL;
    retimer->window[OUTER] = frame ? *frame : (struct source_frame){0};
    if (frame)
        blurd_buffer_retain(frame->pixels);
    if (!has(retimer, CURRENT))
        return true;
    bool is_first = !has(retimer, PREVIOUS);
    if (is_first)
        retimer->number = llround(retimer->window[CURRENT].time * retimer->fps);
    return (retimer->shutter > 0 ? take_exposures : take_instants)(retimer, is_first, error);
}

bool retimer_push(void *user, const struct source_frame *frame, struct blurd_error *error)
{
    return advance(user, frame, error) && (frame || advance(user, NULL, error));
}

void retimer_want(struct retimer *retimer, const struct blurd_frame *frame)
{
    if (!retimer->wanted) {
        retimer->wanted = cli_or_exit(av_fifo_alloc2(16, sizeof *frame, AV_FIFO_FLAG_AUTO_GROW));
        av_fifo_auto_grow_limit(retimer->wanted, INT_MAX);
    }
    if (av_fifo_write(retimer->wanted, frame, 1) < 0)
        cli_or_exit(NULL);
}

void retimer_finish(struct retimer *retimer)
{
    for (int i = 0; i < COUNT_OF(retimer->window); i++)
        blurd_buffer_destroy(retimer->window[i].pixels);
    for (int i = 0; i < COUNT_OF(retimer->pairs); i++)
        blurd_buffer_destroy(retimer->pairs[i]);
    for (int i = 0; i < COUNT_OF(retimer->spare_pairs); i++)
        blurd_buffer_destroy(retimer->spare_pairs[i]);
    for (int i = 0; i < MAX_EXPOSURES; i++)
        blurd_buffer_destroy(retimer->exposures[i].sum);
    for (int i = 0; i < COUNT_OF(retimer->spare_sums); i++)
        blurd_buffer_destroy(retimer->spare_sums[i]);
    av_fifo_freep2(&retimer->wanted);
    keys_finish(&retimer->keys);
}
