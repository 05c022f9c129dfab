/* Estimates the GPU's speed from fences, and sizes pieces by it. */
#include "gles/pace.h"

#include "base/clock.h"

#include <math.h>

/* The duration that a piece aims for: about half a frame at 60 Hz, so that others wait less than
 * one. */
#define PIECE_NANOSECONDS 8e6
/* The first estimate is slower than any GPU. A fast one outgrows it in a few pieces. */
#define FIRST_SAMPLE_NANOSECONDS 200
/* The factors by which one piece can change the estimate. Its samples may have been cheap, or a
 * software renderer may have compiled a shader during it. */
#define MAX_SPEED_UP 4
#define MAX_SLOW_DOWN 16
/* One piece of an upload or a readback, which takes a few milliseconds to copy. */
#define TRANSFER_BYTES (8 << 20)

void pace_init(struct pace *pace)
{
    *pace = (struct pace){.sample_nanoseconds = FIRST_SAMPLE_NANOSECONDS,
                          .confirmed_nanoseconds = FIRST_SAMPLE_NANOSECONDS};
}

void pace_finish(struct pace *pace)
{
    glDeleteSync(pace->in_flight.fence);
}

void pace_begin_piece(struct pace *pace)
{
    pace->piece_start = now_nanoseconds();
    pace->recording = (struct batch){.start = pace->piece_start};
}

static double samples_left(const struct pace *pace, const struct batch *batch)
{
    return PIECE_NANOSECONDS / pace->sample_nanoseconds - batch->drawn.max;
}

/* A batch counts as full a little early, since the rest may be too small for a few more rows. */
static bool is_full(const struct pace *pace, const struct batch *batch)
{
    return samples_left(pace, batch) < batch->drawn.max / 2;
}

bool pace_piece_is_over(const struct pace *pace)
{
    return is_full(pace, &pace->recording) ||
           (double)(now_nanoseconds() - pace->piece_start) > PIECE_NANOSECONDS;
}

/* Moves the estimate into one batch's bounds on a sample's time. A rise applies at once, but lasts
 * only if the next batch confirms it, since a late waking makes a single batch seem slow. */
static void estimate_within(struct pace *pace, double low, double high)
{
    double known = pace->sample_nanoseconds, confirmed = pace->confirmed_nanoseconds;
    double found = fmax(fmin(fmax(confirmed, low), high), confirmed / MAX_SPEED_UP);
    pace->sample_nanoseconds = fmin(found, known * MAX_SLOW_DOWN);
    pace->confirmed_nanoseconds = fmin(found, known);
}

/* Waits for the batch in flight, and keeps the estimate within the bounds on its duration.
 *
 * The upper bound is the whole time since the batch's start, with its wait behind the one before.
 * That one's end is known only by when this thread woke, and a late waking would make the GPU seem
 * faster than it is. The lower bound does count from that waking. For a batch that is already
 * complete, it is the time spent recording, which is when a synchronous driver draws. */
static void retire(struct pace *pace)
{
    struct batch *batch = &pace->in_flight;
    if (!batch->fence)
        return;
    bool waits = glClientWaitSync(batch->fence, 0, 0) == GL_TIMEOUT_EXPIRED;
    if (waits)
        glClientWaitSync(batch->fence, 0, INT64_MAX);
    glDeleteSync(batch->fence);
    batch->fence = NULL;
    uint64_t now = now_nanoseconds();
    double longest = (double)(now - batch->start);
    double shortest = waits ? fmin(longest, (double)(now - pace->last_completion))
                            : (double)batch->recording_nanoseconds;
    /* A small batch says more about the driver than about the GPU, and is ignored. */
    if (batch->drawn.max > 0 && (is_full(pace, batch) || shortest > PIECE_NANOSECONDS))
        estimate_within(pace, shortest / batch->drawn.max, longest / batch->drawn.min);
    if (waits)
        pace->last_completion = now;
}

void pace_submit(struct pace *pace)
{
    struct batch batch = pace->recording;
    batch.fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    batch.recording_nanoseconds = now_nanoseconds() - batch.start;
    retire(pace);
    pace->in_flight = batch;
    pace->recording = (struct batch){.start = now_nanoseconds()};
}

void pace_settle(struct pace *pace)
{
    pace_submit(pace);
    retire(pace);
    pace->recording.start = now_nanoseconds();
}

void pace_excuse(struct pace *pace, uint64_t start)
{
    pace->recording.start += now_nanoseconds() - start;
}

static int64_t affordable(const struct pace *pace, int64_t wanted, struct cost each)
{
    return (int64_t)fmax(fmin(samples_left(pace, &pace->recording) / each.max, (double)wanted), 1);
}

static void spend(struct pace *pace, int64_t count, struct cost each)
{
    pace->recording.drawn.min += (double)count * each.min;
    pace->recording.drawn.max += (double)count * each.max;
}

/* Takes about `pixels` more of `rect`: whole bands of `step` rows if it can, and else part of
 * one. */
static struct rect cut(struct rect rect, int step, int64_t *done, int64_t pixels)
{
    int64_t width = rect_width(rect), band = width * step;
    int y = rect.y.start + (int)(*done / band) * step;
    int rows = min_int(step, rect.y.end - y), x = rect.x.start + (int)(*done % band / rows);
    int columns = (int)((pixels < band ? pixels : band) / step) + (pixels < step);
    struct rect part = {rect.x, {y, min_int(y + (int)(pixels / band) * step, rect.y.end)}};
    if (pixels >= rect_area(rect) - *done && x == rect.x.start)
        part.y.end = rect.y.end;
    else if (x > rect.x.start || pixels < band)
        part = (struct rect){{x, min_int(x + divide_up(columns, step) * step, rect.x.end)},
                             {y, y + rows}};
    *done += rect_area(part);
    return part;
}

struct rect pace_cut(struct pace *pace, struct rect rect, int step, int64_t *done,
                     struct cost pixel)
{
    struct rect part = cut(rect, step, done, affordable(pace, rect_area(rect), pixel));
    spend(pace, rect_area(part), pixel);
    return part;
}

struct rect pace_cut_transfer(struct rect rect, int64_t *done, int pixel_size)
{
    return cut(rect, 1, done, TRANSFER_BYTES / pixel_size);
}
