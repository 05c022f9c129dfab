/* Finds repeated frames by comparing thumbnails. */
#include "video/repeats.h"

#include "cli/pairs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Frames are compared at a size at which a codec's noise has averaged out: a third of their own,
 * with the longer side clamped to these lengths in pixels. */
#define MIN_THUMBNAIL_SIDE 64
#define MAX_THUMBNAIL_SIDE 256
/* In 8-bit levels: a difference of a thumbnail's pixel up to this is noise. */
#define NOISE_LEVELS 1
/* A repeat changes by less than this share of what the frames around it do. That leaves room for a
 * codec's keyframe, and for a clock or a webcam inset that keeps moving. */
#define REPEAT_CHANGE 0.2
/* In seconds: the longest that a change of rate shows one frame, as for 10 frames a second in 30. A
 * longer run is not removed. */
#define MAX_FRAME_TIME 0.105
/* If motion is under SHORT_MOTION pixels of the thumbnail, a frame counts as coming after a skip
 * only if it changes at least SKIP_CHANGE times as much as the frame before. */
#define SHORT_MOTION 4
#define SKIP_CHANGE 1.15

static int difference_at(const struct blurd_buffer *a, const struct blurd_buffer *b, size_t x,
                         size_t y)
{
    size_t at = y * blurd_buffer_layout(a)->stride + 4 * x;
    const uint8_t *first = (const uint8_t *)blurd_buffer_data(a) + at,
                  *second = (const uint8_t *)blurd_buffer_data(b) + at;
    int sum = 0;
    for (int c = 0; c < 4; c++)
        sum += abs(first[c] - second[c]);
    return (sum + 2) / 3;
}

/* The mean difference of two thumbnails beyond the noise, in 8-bit levels. */
static double compare_thumbnails(const struct blurd_buffer *a, const struct blurd_buffer *b)
{
    const struct blurd_layout *layout = blurd_buffer_layout(a);
    long sum = 0;
    for (size_t y = 0; y < layout->height; y++) {
        for (size_t x = 0; x < layout->width; x++) {
            int levels = difference_at(a, b, x, y);
            sum += levels > NOISE_LEVELS ? levels - NOISE_LEVELS : 0;
        }
    }
    return (double)sum / layout->width / layout->height;
}

/* Measures how far things move between two frames, in the thumbnail's pixels, where the picture
 * changes. The distance is 0 across a cut. */
static bool measure_motion(const struct repeats *repeats, const struct candidate *from,
                           const struct candidate *to, double *distance, struct blurd_error *error)
{
    struct blurd_buffer *pair =
        pair_estimate(repeats->blurd, NULL, from->thumbnail, to->thumbnail, "normal", NULL, error);
    if (!pair)
        return false;
    const struct blurd_layout *layout = blurd_buffer_layout(pair);
    double sum = 0, weights = 1;
    for (size_t y = 0; y < layout->height && !pair_is_cut(pair); y++) {
        for (size_t x = 0; x < layout->width; x++) {
            const float *vectors = pair_at(pair, (int)x, (int)y);
            /* Weigh by length: the background that a small object uncovers changes too, but stands
             * still and must not count. */
            float length = difference_at(from->thumbnail, to->thumbnail, x, y) > NOISE_LEVELS
                               ? hypotf(vectors[0], vectors[1])
                               : 0;
            sum += length * length;
            weights += length;
        }
    }
    *distance = sum / weights;
    blurd_buffer_destroy(pair);
    return true;
}

static void release(struct candidate *candidate)
{
    blurd_buffer_destroy(candidate->frame.pixels);
    blurd_buffer_destroy(candidate->thumbnail);
}

/* Passes on the oldest waiting frame. Its time is smoothed, to spread what repeats have added over
 * its neighbours. */
static bool give(struct repeats *repeats, struct blurd_error *error)
{
    struct candidate *own = &repeats->kept[repeats->given];
    int after = repeats->kept_count - 1 - repeats->given,
        reach = repeats->given < after ? repeats->given : after;
    struct source_frame frame = own->frame;
    for (int i = -reach; i <= reach; i++)
        frame.time +=
            (own[i].idle - own->idle) * (reach + 1 - abs(i)) / ((reach + 1) * (reach + 1));
    repeats->given++;
    bool taken = repeats->take(repeats->user, &frame, error);
    blurd_buffer_destroy(frame.pixels);
    own->frame.pixels = NULL;
    if (repeats->given > EVENED_FRAMES) {
        release(repeats->kept);
        memmove(repeats->kept, repeats->kept + 1, (size_t)--repeats->kept_count * sizeof *own);
        repeats->given--;
    }
    return taken;
}

static const struct candidate *newest_kept(const struct repeats *repeats, int back)
{
    return repeats->kept_count > back ? &repeats->kept[repeats->kept_count - 1 - back] : NULL;
}

/* Keeps a frame, and takes it over. `steps` frames' worth of motion lead to it, and `idle` seconds
 * of repeats. */
static bool keep(struct repeats *repeats, struct candidate candidate, int steps, double idle,
                 struct blurd_error *error)
{
    candidate.idle = idle + (repeats->kept_count ? newest_kept(repeats, 0)->idle : 0);
    repeats->kept[repeats->kept_count++] = candidate;
    repeats->last_steps = steps;
    return repeats->kept_count - repeats->given <= EVENED_FRAMES || give(repeats, error);
}

static bool keep_suspects(struct repeats *repeats, struct blurd_error *error)
{
    bool done = true;
    for (int i = 0; i < repeats->suspect_count; i++) {
        if (done)
            done = keep(repeats, repeats->suspects[i], 1, 0, error);
        else
            release(&repeats->suspects[i]);
    }
    repeats->suspect_count = 0;
    return done;
}

/* Counts the frames' worth of motion between the newest kept frame and `next`: one more for each
 * suspect if the video lagged, and otherwise one. */
static bool count_steps(const struct repeats *repeats, const struct candidate *next, int *steps,
                        struct blurd_error *error)
{
    double before = 0, across = 0;
    if (newest_kept(repeats, 1) &&
        (!measure_motion(repeats, newest_kept(repeats, 1), newest_kept(repeats, 0), &before,
                         error) ||
         !measure_motion(repeats, newest_kept(repeats, 0), next, &across, error)))
        return false;
    int all = repeats->suspect_count + 1;
    double ratio = before > 0 ? across * repeats->last_steps / before : 1;
    /* Short motion is hard to measure, but twice as much of it also changes more of the picture. */
    if (before < SHORT_MOTION && repeats->last_steps == 1 &&
        next->change < SKIP_CHANGE * newest_kept(repeats, 0)->change)
        ratio = 1;
    *steps = ratio > (1 + 2 * all) / 3.0 ? all : (int)fmax(round(ratio), 1);
    return true;
}

/* Takes over a frame that is not a suspect, which decides whether the suspects before it were
 * repeats. */
static bool settle(struct repeats *repeats, struct candidate next, struct blurd_error *error)
{
    int steps = 1, count = repeats->suspect_count;
    bool are_repeats = count > 0;
    for (int i = 0; i < count; i++)
        are_repeats &= repeats->suspects[i].change < REPEAT_CHANGE * next.change;
    double shown = count ? next.frame.time - newest_kept(repeats, 0)->frame.time : 0;
    bool done = !are_repeats || count_steps(repeats, &next, &steps, error);
    if (done && are_repeats && shown / steps < MAX_FRAME_TIME) {
        for (; repeats->suspect_count; repeats->suspect_count--)
            release(&repeats->suspects[repeats->suspect_count - 1]);
        return keep(repeats, next, steps, shown * (count + 1 - steps) / (count + 1), error);
    }
    if (done && keep_suspects(repeats, error))
        return keep(repeats, next, 1, 0, error);
    release(&next);
    return false;
}

/* Holds a frame until just before the next, over a long gap. A screen recording has no frames while
 * nothing changes. */
static bool hold_over_gap(struct repeats *repeats, struct candidate last, double until,
                          struct blurd_error *error)
{
    if (until - last.frame.time <= fmax(MAX_LAG, 2.5 * repeats->gap))
        return true;
    struct candidate held = {{blurd_buffer_retain(last.frame.pixels), until - repeats->gap, true},
                             .thumbnail = blurd_buffer_retain(last.thumbnail)};
    return settle(repeats, held, error);
}

static struct blurd_buffer *shrink(struct blurd *blurd, struct blurd_buffer *pixels,
                                   struct blurd_error *error)
{
    const struct blurd_layout *layout = blurd_buffer_layout(pixels);
    double side =
        fmin(fmax(fmax(layout->width, layout->height) / 3, MIN_THUMBNAIL_SIDE), MAX_THUMBNAIL_SIDE);
    char resize[64];
    snprintf(resize, sizeof resize, "resize:width=%.0f,height=%.0f", side, side);
    struct blurd_chain *chain = blurd_chain_parse(resize, error);
    struct blurd_request request = {sizeof request, chain, pixels, .format = BLURD_FORMAT_RGBA8,
                                    .alpha = BLURD_ALPHA_PREMULTIPLIED};
    struct blurd_buffer *thumbnail = chain ? blurd_run(blurd, &request, error) : NULL;
    blurd_chain_destroy(chain);
    return thumbnail;
}

static double max_suspect_change(const struct repeats *repeats)
{
    double max = 0;
    for (int i = 0; i < repeats->suspect_count; i++)
        max = fmax(max, repeats->suspects[i].change);
    return max;
}

/* Whether a new frame changes so much less than the suspects that they cannot be repeats. After a
 * cut, or at the start, any frame becomes a suspect, since it changes far less than the one before
 * it did. */
static bool shows_suspects_to_move(const struct repeats *repeats, double change)
{
    const struct candidate *earlier = newest_kept(repeats, 1);
    double max = max_suspect_change(repeats);
    return change < REPEAT_CHANGE * max &&
           max > fmax(NOISE_LEVELS,
                      earlier && isfinite(earlier->change) ? REPEAT_CHANGE * earlier->change : 0);
}

static bool is_suspect(const struct repeats *repeats, const struct candidate *own)
{
    const struct candidate *kept = newest_kept(repeats, 0);
    bool ends_a_run = repeats->suspect_count && isinf(kept->change) &&
                      REPEAT_CHANGE * own->change > max_suspect_change(repeats);
    return own->change < REPEAT_CHANGE * kept->change && !ends_a_run &&
           repeats->suspect_count < MAX_REPEATS && own->frame.time - kept->frame.time < MAX_LAG;
}

bool repeats_push(struct repeats *repeats, const struct blurd_frame *frame,
                  struct blurd_error *error)
{
    if (!frame) {
        bool done = true;
        while (done && repeats->given < repeats->kept_count)
            done = give(repeats, error);
        /* No later frame can decide about the last suspects, so they keep their times and do not
         * affect the others'. */
        for (int i = 0; done && i < repeats->suspect_count; i++)
            done = repeats->take(repeats->user, &repeats->suspects[i].frame, error);
        return done && repeats->take(repeats->user, NULL, error);
    }
    struct candidate own = {{frame->input, frame->time, false},
                            shrink(repeats->blurd, frame->input, error),
                            INFINITY,
                            0};
    if (!own.thumbnail)
        return false;
    blurd_buffer_retain(own.frame.pixels);
    if (!repeats->kept_count)
        return settle(repeats, own, error);
    const struct candidate *last = repeats->suspect_count
                                       ? &repeats->suspects[repeats->suspect_count - 1]
                                       : newest_kept(repeats, 0);
    own.change = compare_thumbnails(last->thumbnail, own.thumbnail);
    own.frame.is_unchanged = own.change == 0;
    if (!hold_over_gap(repeats, *last, frame->time, error) ||
        (shows_suspects_to_move(repeats, own.change) && !keep_suspects(repeats, error))) {
        release(&own);
        return false;
    }
    if (repeats->keeps_repeats || !is_suspect(repeats, &own))
        return settle(repeats, own, error);
    repeats->suspects[repeats->suspect_count++] = own;
    return true;
}

void repeats_finish(struct repeats *repeats)
{
    for (int i = 0; i < repeats->kept_count; i++)
        release(&repeats->kept[i]);
    for (int i = 0; i < repeats->suspect_count; i++)
        release(&repeats->suspects[i]);
}
