#include "video/retime.h"

#include "video/pixels.h"

#include <math.h>

/* As a share of the gap between two frames, a time this near to one is that frame's. */
#define SAME_TIME 0.02

bool retimer_push(struct retimer *retimer, const struct blurd_frame *frame,
                  struct blurd_error *error)
{
    if (!retimer->queue) {
        struct blurd_chain *chain = blurd_chain_parse("velocity", error);
        retimer->queue =
            chain ? blurd_queue_create(retimer->pool->blurd, chain, false, error) : NULL;
        blurd_chain_destroy(chain);
    }
    return retimer->queue && blurd_queue_push(retimer->queue, frame, error);
}

void retimer_finish(struct retimer *retimer)
{
    blurd_queue_destroy(retimer->queue);
    blurd_buffer_destroy(retimer->sum);
}

/* In frames, from the current one. */
static double frames_to(const struct retimer *retimer, double time)
{
    double now = blurd_queue_frame(retimer->queue, 0)->time;
    const struct blurd_frame *other = blurd_queue_frame(retimer->queue, time < now ? -1 : 1);
    return (time - now) / (other ? fabs(other->time - now) : retimer->gap);
}

static struct blurd_buffer *take_output(const struct retimer *retimer, struct blurd_error *error)
{
    AVFrame *frame = av_frame_alloc();
    if (frame)
        copy_shape(frame, retimer->shape);
    *error = (struct blurd_error){BLURD_ERROR_RESOURCES, "there is no memory for a frame"};
    struct blurd_buffer *output = frame && pool_allocate(retimer->pool, frame) >= 0
                                      ? pool_share(retimer->pool, frame, error)
                                      : NULL;
    av_frame_free(&frame);
    return output;
}

/* The chain for the mean of the light between two times, and of the sum so far. */
static bool describe(const struct retimer *retimer, struct blurd_chain *chain, double open,
                     double close, struct blurd_error *error)
{
    double from = frames_to(retimer, open), to = frames_to(retimer, close);
    bool moves = (blurd_queue_frame(retimer->queue, -1) || blurd_queue_frame(retimer->queue, 1)) &&
                 fabs(from) + fabs(to) > 2 * SAME_TIME;
    blurd_chain_set_linear(chain, retimer->shutter > 0);
    if (moves && (!blurd_chain_append(chain, "velocity", error) ||
                  !blurd_chain_set_number(chain, 0, "at", (from + to) / 2, error) ||
                  (to != from && !blurd_chain_set_number(chain, 0, "shutter", to - from, error))))
        return false;
    return !retimer->sum ||
           (blurd_chain_append(chain, "accumulate", error) &&
            blurd_chain_set_buffer(chain, moves, "frame", retimer->sum, error) &&
            blurd_chain_add_number(chain, moves, "weight", close - open, error) &&
            blurd_chain_add_number(chain, moves, "weight", retimer->exposed, error));
}

static struct blurd_buffer *render(const struct retimer *retimer, double open, double close,
                                   bool completes, struct blurd_error *error)
{
    struct blurd_buffer *input = blurd_queue_frame(retimer->queue, 0)->input, *result = NULL;
    struct blurd_chain *chain = blurd_chain_create(error);
    /* A sum of YUV may lie outside the range of RGB. */
    struct blurd_request request = {.size = sizeof request,
                                    .chain = chain,
                                    .format = is_rgb(retimer->shape->format) ? BLURD_FORMAT_RGBA16
                                                                             : BLURD_FORMAT_RGBA32F,
                                    .alpha = blurd_buffer_layout(input)->alpha};
    if (chain && describe(retimer, chain, open, close, error)) {
        if (!blurd_chain_name(chain, 0))
            result = blurd_buffer_retain(input);
        else if (blurd_queue_prepare(retimer->queue, &request, 0, error) &&
                 (!completes || (request.output = take_output(retimer, error))))
            result = blurd_run(retimer->pool->blurd, &request, error);
    }
    if (!result)
        blurd_buffer_destroy(request.output);
    blurd_chain_destroy(chain);
    return result;
}

bool retimer_pull(struct retimer *retimer, struct blurd_frame *made, struct blurd_error *error)
{
    const struct blurd_frame *previous = blurd_queue_frame(retimer->queue, -1),
                             *current = blurd_queue_frame(retimer->queue, 0),
                             *next = blurd_queue_frame(retimer->queue, 1);
    *made = (struct blurd_frame){.size = sizeof *made};
    if (!current)
        return true;
    /* The current frame stands for the time half way to each neighbour. The last one is held. */
    double now = current->time, hair = SAME_TIME * retimer->gap / 2;
    double start = previous ? (previous->time + now) / 2 : now - retimer->gap / 2;
    double end = next ? (now + next->time) / 2 : now + retimer->gap / 2;
    if (!retimer->started)
        retimer->number = llround(now * retimer->fps);
    double time = made->time = (double)retimer->number / retimer->fps;
    double open = time - retimer->shutter / 2, close = time + retimer->shutter / 2;
    made->number = made->tag = retimer->number;
    bool first = !retimer->started;
    retimer->started = true;
    if (next ? open > end - hair : time > now + retimer->gap - hair && !retimer->sum && !first)
        return true;

    bool completes = !next || close < end + hair;
    if (retimer->shutter == 0 || open > end - hair)
        open = close = fmin(fmax(time, previous ? start : now), next ? end : now);
    else if (close < start + hair)
        open = close = now;
    open = fmax(open, start);
    close = fmin(close, end);
    struct blurd_buffer *result = render(retimer, open, close, completes, error);
    blurd_buffer_destroy(retimer->sum);
    retimer->sum = completes ? NULL : result;
    retimer->exposed = completes ? 0 : retimer->exposed + close - open;
    retimer->number += completes;
    made->input = completes ? result : NULL;
    return result;
}
