/* blurd_queue: a sliding window of a video's frames, which supplies effects with their
 * neighbours. */
#include "lib/chain.h"

#include <stdlib.h>
#include <string.h>

#define NO_EFFECT SIZE_MAX

struct blurd_queue {
    struct blurd *blurd;
    const struct blurd_effect *const *known;
    struct blurd_chain *chain, *prepared;
    /* The position of the effect that is given its neighbours as buffers, or NO_EFFECT. */
    size_t temporal_effect;
    bool has_history; /* some effect takes its neighbours from the stream */
    struct blurd_stream *stream;
    int before, after;
    /* The window: `before` earlier frames, the current one, `after` later. */
    struct blurd_frame *frames;
};

static bool has_text(const struct argument *argument, const char *text)
{
    return argument->message.value_case == BLURD__ARGUMENT__VALUE_TEXT &&
           strstr(argument->message.text, text);
}

/* Whether the effect changes from frame to frame, as with keyframes. If so, the effects after it
 * cannot be given neighbouring frames as buffers. */
static bool varies(const Blurd__Effect *effect, const struct blurd_effect *description)
{
    bool varies = description->has_clock || description->frames_before ||
                  effect_argument(effect, description, "from") ||
                  effect_argument(effect, description, "until");
    for (const struct blurd_parameter *const *key = description->parameters; *key; key++) {
        for (size_t i = 0; (*key)->type != BLURD_TYPE_IMAGE && i < effect->n_arguments; i++) {
            const char *own = effect->arguments[i]->key;
            varies |= has_text(argument_at(effect, i), "@") &&
                      (*own ? strcmp(own, (*key)->name) == 0 : key == description->parameters);
        }
    }
    return varies;
}

static bool says_no(const Blurd__Argument *argument)
{
    return argument->value_case == BLURD__ARGUMENT__VALUE_TEXT
               ? strcmp(parameter_answer(argument->text), "no") == 0
               : argument->number == 0;
}

/* Whether the effect has keys for neighbouring frames. One with `lookahead` on is not given them,
 * since it has asked for the stream to supply its neighbours. */
static bool takes_neighbours(const Blurd__Effect *effect, const struct blurd_effect *description)
{
    const struct argument *lookahead = effect_argument(effect, description, "lookahead");
    for (const struct blurd_parameter *const *key = description->parameters; *key; key++) {
        if ((*key)->frame)
            return !lookahead || says_no(&lookahead->message);
    }
    return false;
}

/* Chooses the effect that is given neighbouring frames, and how many frames the window holds. */
static void plan_window(struct blurd_queue *queue, bool live)
{
    bool is_steady = true;
    for (size_t i = 0; i < queue->chain->effect_count; i++) {
        const Blurd__Effect *effect = queue->chain->effects[i];
        const struct blurd_effect *description = description_of(queue->known, effect);
        if (!description)
            continue;
        if (is_steady && takes_neighbours(effect, description)) {
            queue->temporal_effect = i;
            queue->before = (int)description->frames_before;
            queue->after = live ? 0 : (int)description->frames_after;
        } else {
            queue->has_history |= description->frames_before > 0;
        }
        is_steady &= !varies(effect, description);
    }
}

struct blurd_queue *blurd_queue_create(struct blurd *blurd, const struct blurd_chain *chain,
                                       bool live, struct blurd_error *error)
{
    struct blurd_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return fail_null(error, OUT_OF_MEMORY);
    queue->blurd = connection_retain(blurd);
    queue->temporal_effect = NO_EFFECT;
    if ((queue->known = blurd_describe(blurd, error)) &&
        (queue->chain = blurd_chain_copy(chain, error))) {
        plan_window(queue, live);
        queue->frames =
            calloc((size_t)queue->before + (size_t)queue->after + 1, sizeof *queue->frames);
        if (queue->frames)
            return queue;
        set_error(error, OUT_OF_MEMORY);
    }
    blurd_queue_destroy(queue);
    return NULL;
}

static void release(const struct blurd_frame *frame)
{
    blurd_buffer_destroy(frame->input);
    blurd_chain_destroy((struct blurd_chain *)frame->chain);
}

void blurd_queue_destroy(struct blurd_queue *queue)
{
    if (!queue)
        return;
    for (int i = 0; queue->frames && i <= queue->before + queue->after; i++)
        release(&queue->frames[i]);
    free(queue->frames);
    blurd_chain_destroy(queue->chain);
    blurd_chain_destroy(queue->prepared);
    blurd_stream_destroy(queue->stream);
    connection_release(queue->blurd);
    free(queue);
}

static const struct blurd_chain *chain_of(const struct blurd_queue *queue,
                                          const struct blurd_frame *frame)
{
    return frame->chain ? frame->chain : queue->chain;
}

/* Whether two frames give their first `count` effects the same images. */
static bool have_same_images(const struct blurd_chain *a, const struct blurd_chain *b, size_t count)
{
    for (size_t e = 0; e < count && e < a->effect_count && e < b->effect_count; e++) {
        for (size_t i = 0; i < a->effects[e]->n_arguments && i < b->effects[e]->n_arguments; i++) {
            if (argument_at(a->effects[e], i)->buffer != argument_at(b->effects[e], i)->buffer)
                return false;
        }
    }
    return true;
}

bool blurd_queue_push(struct blurd_queue *queue, const struct blurd_frame *given,
                      struct blurd_error *error)
{
    struct blurd_frame frame = {0}, *last = &queue->frames[queue->before + queue->after];
    if ((given && !read_sized(&frame, sizeof frame, given, "blurd_frame", error)) ||
        (frame.chain && !(frame.chain = blurd_chain_copy(frame.chain, error))))
        return false;
    frame.size = sizeof frame;
    if (frame.input)
        blurd_buffer_retain(frame.input);
    /* An earlier effect's image differs between frames, so only a stream can supply neighbours. */
    if (queue->temporal_effect != NO_EFFECT && frame.input && last->input &&
        !have_same_images(chain_of(queue, &frame), chain_of(queue, last), queue->temporal_effect)) {
        queue->temporal_effect = NO_EFFECT;
        queue->has_history = true;
    }
    blurd_chain_destroy(queue->prepared);
    queue->prepared = NULL;
    release(queue->frames);
    memmove(queue->frames, queue->frames + 1, (size_t)(last - queue->frames) * sizeof frame);
    *last = frame;
    return true;
}

bool blurd_queue_is_waiting(const struct blurd_queue *queue)
{
    for (int i = 1; i <= queue->after; i++) {
        if (queue->frames[queue->before + i].input)
            return true;
    }
    return false;
}

const struct blurd_frame *blurd_queue_frame(const struct blurd_queue *queue, int offset)
{
    const struct blurd_frame *current = &queue->frames[queue->before];
    bool exists = offset >= -queue->before && offset <= queue->after && current->input &&
                  current[offset].input &&
                  (uint64_t)current[offset].number - (uint64_t)current->number == (uint64_t)offset;
    return exists ? &current[offset] : NULL;
}

bool blurd_queue_has_history(const struct blurd_queue *queue)
{
    return queue->has_history;
}

/* A neighbouring frame's image for a key, or its input if the key is empty. NULL if the current
 * frame has the same image, which then says nothing about the neighbour. */
static struct blurd_buffer *image_for(const struct blurd_queue *queue,
                                      const struct blurd_frame *frame,
                                      const struct blurd_effect *description, const char *key)
{
    const struct blurd_chain *chain = chain_of(queue, frame);
    if (!*key)
        return frame->input;
    if (queue->temporal_effect >= chain->effect_count)
        return NULL;
    const struct argument *theirs = effect_argument(chain->effects[queue->temporal_effect],
                                                    description, key),
                          *own = effect_argument(queue->prepared->effects[queue->temporal_effect],
                                                 description, key);
    return theirs && own && theirs->buffer != own->buffer ? theirs->buffer : NULL;
}

/* Sets the keys for neighbouring frames in the prepared chain. Sets `is_alone` if the effect is
 * left with no neighbour at all. */
static bool give_neighbours(struct blurd_queue *queue, unsigned without, bool *is_alone,
                            struct blurd_error *error)
{
    const Blurd__Effect *effect = queue->prepared->effects[queue->temporal_effect];
    const struct blurd_effect *description = description_of(queue->known, effect);
    if (!description || !description->frames_before)
        return true;
    *is_alone = true;
    for (const struct blurd_parameter *const *at = description->parameters; *at; at++) {
        const struct blurd_parameter *key = *at;
        unsigned side = key->frame < 0 ? BLURD_WITHOUT_EARLIER : BLURD_WITHOUT_LATER;
        const struct blurd_frame *frame = blurd_queue_frame(queue, key->frame);
        if (key->frame && effect_argument(effect, description, key->name)) {
            /* The user supplied this neighbour, so the queue must not add its own neighbour's other
             * images. */
            without |= *key->of ? 0 : side;
            *is_alone = false;
        } else if (key->frame && frame && !(without & side)) {
            struct blurd_buffer *image = image_for(queue, frame, description, key->of);
            if (image && !blurd_chain_set_buffer(queue->prepared, queue->temporal_effect, key->name,
                                                 image, error))
                return false;
            *is_alone = false;
        }
    }
    return true;
}

bool blurd_queue_prepare(struct blurd_queue *queue, struct blurd_request *request, unsigned without,
                         struct blurd_error *error)
{
    const struct blurd_frame *frame = blurd_queue_frame(queue, 0);
    if (!frame || request->size < offsetof(struct blurd_request, clock) + sizeof request->clock)
        return fail(error, BLURD_ERROR_INVALID, "%s",
                    frame ? "set the size field of struct blurd_request to its sizeof"
                          : "the queue has no current frame");
    struct blurd_chain *chain =
        blurd_chain_copy(request->chain ? request->chain : chain_of(queue, frame), error);
    if (!chain)
        return false;
    blurd_chain_destroy(queue->prepared);
    queue->prepared = chain;
    bool is_alone = false;
    if (queue->temporal_effect < chain->effect_count &&
        !give_neighbours(queue, without, &is_alone, error))
        return false;
    /* Without history, the stream is fresh each time: an effect takes a frame with no neighbours
     * only as the first of a stream. */
    if (!queue->has_history) {
        blurd_stream_destroy(queue->stream);
        queue->stream = NULL;
    }
    if ((queue->has_history || is_alone) && !queue->stream &&
        !(queue->stream = blurd_stream_create(queue->blurd, error)))
        return false;
    request->input = frame->input;
    request->clock = frame->time;
    request->chain = chain;
    request->stream = queue->stream;
    return true;
}
