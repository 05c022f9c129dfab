/* Finds a frame's predecessor across a host's threads, under one lock. */
#include "frei0r/frames.h"

#include "frei0r/connection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Gaps between frames, in steps. */
#define NEXT_STEP 1.5    /* a smaller gap is one frame's */
#define SEEK_STEP 4      /* a larger gap is a seek */
#define PLAYING_STEPS 16 /* a frame this near shows that the host is playing on */
/* How long to wait for the previous frame, in seconds. */
#define THREAD_WAIT 2.0 /* for a frame that another thread is still making */
#define START_WAIT 0.5  /* in the first START_FRAMES, for threads that have yet to appear */
#define SEEK_WAIT 0.1   /* for another thread, after a seek */
#define START_FRAMES 8
/* About this many bytes are sampled to tell which of two frames is more alike. */
#define COMPARED_BYTES 4096

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, frame) frames = TAILQ_HEAD_INITIALIZER(frames); /* the oldest first */
static LIST_HEAD(, viewer) viewers;
static int viewer_count, last_family;

void viewer_init(struct viewer *viewer, uint32_t width, uint32_t height)
{
    pthread_mutex_lock(&lock);
    *viewer = (struct viewer){.width = width, .height = height, .family = ++last_family};
    LIST_INSERT_HEAD(&viewers, viewer, link);
    viewer_count++;
    pthread_mutex_unlock(&lock);
}

static void hold(struct frame **place, struct frame *frame)
{
    if (*place)
        (*place)->users--;
    if ((*place = frame))
        frame->users++;
}

/* Takes a frame that no instance will look for any more out of the list, or returns NULL. */
static struct frame *take_spent(void)
{
    struct frame *frame, *oldest = NULL;
    int count = 0;
    TAILQ_FOREACH (frame, &frames, link) {
        if (frame->users)
            continue;
        if (frame->has_successor)
            break;
        oldest = count++ ? oldest : frame;
    }
    frame = frame ? frame : count > viewer_count || !viewer_count ? oldest : NULL;
    if (frame)
        TAILQ_REMOVE(&frames, frame, link);
    return frame;
}

void viewer_finish(struct viewer *viewer)
{
    pthread_mutex_lock(&lock);
    hold(&viewer->current, NULL);
    hold(&viewer->previous, NULL);
    LIST_REMOVE(viewer, link);
    viewer_count--;
    pthread_cond_broadcast(&changed);
    for (struct frame *frame; (frame = take_spent()); free(frame))
        connection_free(frame->pixels);
    pthread_mutex_unlock(&lock);
}

static int instances_at(double time)
{
    const struct viewer *other;
    int count = 0;
    LIST_FOREACH (other, &viewers, link)
        count += other->current && other->current->time == time &&
                 pthread_equal(other->thread, pthread_self());
    return count;
}

bool viewer_begin(struct viewer *viewer, double time, const uint32_t *pixels,
                  struct blurd_error *error)
{
    struct frame *frame = malloc(sizeof *frame);
    *error = (struct blurd_error){BLURD_ERROR_RESOURCES, "out of memory"};
    if (!frame)
        return false;
    /* The frame is listed before it is filled, since allocating may have to wait for another
     * thread's render. */
    pthread_mutex_lock(&lock);
    if (!viewer->seen)
        viewer->place = instances_at(time);
    *frame = (struct frame){.width = viewer->width,
                            .height = viewer->height,
                            .time = time,
                            .family = viewer->family,
                            .place = viewer->place};
    TAILQ_INSERT_TAIL(&frames, frame, link);
    /* The same time again is the same frame, as while a slider moves. */
    if (viewer->current && viewer->current->time == time)
        viewer->current->has_successor = true;
    else
        hold(&viewer->previous, NULL);
    hold(&viewer->current, frame);
    viewer->thread = pthread_self();
    viewer->is_busy = true;
    viewer->seen += viewer->seen <= START_FRAMES;
    struct frame *spent = take_spent();
    pthread_mutex_unlock(&lock);

    bool fits = spent && spent->width == viewer->width && spent->height == viewer->height;
    if (spent && !fits)
        connection_free(spent->pixels);
    struct blurd_buffer *buffer =
        fits ? spent->pixels : connection_allocate(viewer->width, viewer->height, error);
    free(spent);
    if (buffer)
        memcpy(blurd_buffer_data(buffer), pixels, blurd_buffer_size(buffer));

    pthread_mutex_lock(&lock);
    frame->pixels = buffer;
    if (!buffer) {
        hold(&viewer->current, NULL);
        TAILQ_REMOVE(&frames, frame, link);
        free(frame);
    }
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return buffer;
}

void viewer_end(struct viewer *viewer)
{
    pthread_mutex_lock(&lock);
    viewer->is_busy = false;
    pthread_mutex_unlock(&lock);
}

/* Whether the viewer may join a family. It may not if a member is on its own thread, since two
 * instances on one thread belong to two filters. */
static bool may_join(const struct viewer *viewer, int family)
{
    const struct viewer *other;
    LIST_FOREACH (other, &viewers, link) {
        if (other->family == family && other->seen && pthread_equal(other->thread, viewer->thread))
            return family == viewer->family;
    }
    return true;
}

static long difference(const struct frame *a, const struct frame *b)
{
    long sum = 0;
    size_t step = blurd_buffer_size(b->pixels) / COMPARED_BYTES | 1;
    for (size_t i = 0; a->pixels && i < blurd_buffer_size(a->pixels); i += step)
        sum += abs(((const uint8_t *)blurd_buffer_data(a->pixels))[i] -
                   ((const uint8_t *)blurd_buffer_data(b->pixels))[i]);
    return sum;
}

static bool is_likelier(const struct frame *frame, const struct frame *rival,
                        const struct frame *own)
{
    if (frame->time != rival->time)
        return frame->time > rival->time;
    if ((frame->place == own->place) != (rival->place == own->place))
        return frame->place == own->place;
    return difference(frame, own) <= difference(rival, own);
}

/* The latest frame before the viewer's own, or NULL. Of several at one time, it takes the most
 * alike. */
static struct frame *nearest(const struct viewer *viewer, bool of_any_family)
{
    struct frame *own = viewer->current, *best = NULL, *frame;
    TAILQ_FOREACH (frame, &frames, link) {
        if (frame->time < own->time && frame->width == own->width && frame->height == own->height &&
            (of_any_family ? may_join(viewer, frame->family) : frame->family == viewer->family) &&
            (!best || is_likelier(frame, best, own)))
            best = frame;
    }
    return best;
}

static double steps_to(const struct viewer *viewer, const struct frame *frame)
{
    return frame && viewer->step > 0 ? (viewer->current->time - frame->time) / viewer->step
                                     : INFINITY;
}

/* How long to wait for the previous frame, in seconds. */
static double wait_seconds(const struct viewer *viewer)
{
    const struct viewer *other;
    double time = viewer->current->time,
           wait = time != 0 && viewer->seen <= START_FRAMES ? START_WAIT : 0;
    LIST_FOREACH (other, &viewers, link) {
        if (other->family == viewer->family && !other->is_busy && other->current &&
            other->current->time < time)
            wait = fmax(wait, steps_to(viewer, nearest(viewer, false)) < PLAYING_STEPS ? THREAD_WAIT
                                                                                       : SEEK_WAIT);
    }
    return wait;
}

static bool wait_until(struct timespec start, double seconds)
{
    long nanoseconds = start.tv_nsec + lround(seconds * 1e9);
    struct timespec end = {start.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &end) == 0;
}

/* Takes `previous` as the frame before, merges the two families, and learns the step from the
 * gap. */
static void follow(struct viewer *viewer, struct frame *previous)
{
    int joined = previous->family, members = 0;
    double gap = viewer->current->time - previous->time, step = gap;
    struct viewer *other;
    struct frame *frame;
    TAILQ_FOREACH (frame, &frames, link)
        frame->family = frame->family == joined ? viewer->family : frame->family;
    LIST_FOREACH (other, &viewers, link) {
        other->family = other->family == joined ? viewer->family : other->family;
        members += other->family == viewer->family;
        step = other->family == viewer->family && other->step > 0 ? fmin(step, other->step) : step;
    }
    /* An instance by itself sees every frame, so a new gap is a change of rate. */
    if (members == 1 && viewer->step > 0)
        step = fmin(fmax(gap, 0.7 * viewer->step), SEEK_STEP * viewer->step);
    bool is_seek = gap >= SEEK_STEP * (members == 1 && viewer->step > 0 ? viewer->step : step);
    LIST_FOREACH (other, &viewers, link)
        other->step = other->family == viewer->family ? step : other->step;
    previous->has_successor |= members == 1 || gap < NEXT_STEP * step;
    viewer->steps_back = members == 1 ? 1 : round(gap / step);
    hold(&viewer->previous, is_seek ? NULL : previous);
    pthread_cond_broadcast(&changed);
}

void viewer_find_previous(struct viewer *viewer)
{
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    pthread_mutex_lock(&lock);
    for (bool has_waited = false; !viewer->previous;) {
        struct frame *found = nearest(viewer, false);
        if (steps_to(viewer, found) >= NEXT_STEP) {
            if (!has_waited) {
                has_waited = !wait_until(start, wait_seconds(viewer));
                continue;
            }
            found = nearest(viewer, true);
        }
        if (found && !found->pixels) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        if (found)
            follow(viewer, found);
        break;
    }
    pthread_mutex_unlock(&lock);
}
