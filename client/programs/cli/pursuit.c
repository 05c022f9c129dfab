/* Tracks outward from keyframes and between them. */
#include "cli/pursuit.h"

#include "cli/tracker.h"

#include <math.h>
#include <stdlib.h>

/* A run has reached a keyframe's object if their centres are nearer than this share of its size. */
#define ARRIVAL 0.4
/* In seconds: a region that stands still for no longer, and then jumps, was in repeated frames. */
#define MAX_STALL 0.3
#define STALL_PIXELS 0.5 /* a box whose centre moves less stands still */
/* In seconds: an object that was hidden for longer may have been mistaken for another, which gets a
 * note. */
#define NOTED_ABSENCE 0.25

/* One run of the tracker, forward or backward from a keyframe. */
struct run {
    struct pursuit *pursuit;
    const struct sample *key;
    double until;
    bool backward;
    struct tracker tracker;
    struct path path; /* in the order of tracking */
};

static struct box scaled(struct box box, double scale)
{
    return (struct box){box.left * scale, box.top * scale, box.right * scale, box.bottom * scale};
}

static bool start(struct run *run, struct blurd_buffer *frame, double time)
{
    const struct screening *screening = &run->pursuit->screening;
    const struct film *film = screening->film;
    struct box box = run->key->box;
    if (!run->pursuit->is_quiet &&
        (box.right <= 0 || box.bottom <= 0 || box.left >= screening->width ||
         box.top >= screening->height || fmin(box.right - box.left, box.bottom - box.top) < 2))
        return cli_fail(film->cli, EXIT_USAGE,
                        "%s: region %d at %g seconds holds nothing to follow in the %gx%g picture; "
                        "regions are in pixels, or percentages such as 17%%",
                        run->pursuit->effect, run->pursuit->number, run->key->time,
                        screening->width, screening->height);
    tracker_init(&run->tracker, film->cli->blurd, frame, time, scaled(box, screening->scale));
    path_add(&run->path, (struct sample){time, .box = box});
    return true;
}

static bool step(void *user, struct blurd_buffer *frame, double time)
{
    struct run *run = user;
    const struct screening *screening = &run->pursuit->screening;
    struct blurd_error error;
    double last_sure = run->tracker.sure_time;
    if (!run->path.count) {
        if (!start(run, frame, time))
            return false;
    } else if (tracker_step(&run->tracker, frame, time, &error)) {
        path_add(&run->path,
                 (struct sample){time, scaled(tracker_region(&run->tracker), 1 / screening->scale),
                                 run->tracker.state == TRACKING_LEFT});
        if (run->tracker.sure_time == time &&
            fabs(time - last_sure) > fmax(NOTED_ABSENCE, 1.5 / screening->film->rate) &&
            !run->pursuit->is_quiet)
            cli_note("%s: region %d is unsure of its thing from %.2f to %.2f seconds; check that "
                     "it has the same one %s that",
                     run->pursuit->effect, run->pursuit->number, fmin(time, last_sure),
                     fmax(time, last_sure), run->backward ? "before" : "after");
    } else {
        return cli_report(screening->film->cli, NULL, &error);
    }
    return run->tracker.state == TRACKING_ON &&
           (run->backward ? time - run->until : run->until - time) > 0.5 / screening->film->rate;
}

/* Tracks from a keyframe to `until`, and leaves the run's path in the order of time. The caller
 * frees its samples. */
static void follow_from(struct run *run, struct pursuit *pursuit, const struct sample *key,
                        double until)
{
    *run = (struct run){pursuit, key, until, .backward = until < key->time};
    screening_show(&pursuit->screening, key->time, run->backward, step, run);
    tracker_finish(&run->tracker);
    struct sample *samples = run->path.samples;
    /* Drop the samples past a cut, which are of another scene. */
    while (run->tracker.state == TRACKING_CUT &&
           samples[run->path.count - 1].time != run->tracker.sure_time)
        run->path.count--;
    if (!run->path.count)
        path_add(&run->path, *key);
    for (size_t i = 0; run->backward && i < run->path.count / 2; i++) {
        struct sample kept = samples[i];
        samples[i] = samples[run->path.count - 1 - i];
        samples[run->path.count - 1 - i] = kept;
    }
}

static void report_end(const struct run *run)
{
    static const char *const ends[] = {[TRACKING_ON] = "loses its thing",
                                       [TRACKING_LOST] = "loses its thing",
                                       [TRACKING_CUT] = "meets a cut",
                                       [TRACKING_LEFT] = "leaves the picture"};
    const struct tracker *tracker = &run->tracker;
    bool is_hidden = fabs(tracker->time - tracker->sure_time) > NOTED_ABSENCE;
    if ((tracker->state != TRACKING_ON || is_hidden) && !run->pursuit->is_quiet)
        cli_note("%s: region %d %s %s %.2f seconds, and %s; if the thing shows %s, give it a "
                 "keyframe there",
                 run->pursuit->effect, run->pursuit->number, ends[tracker->state],
                 run->backward ? "before" : "after", tracker->sure_time,
                 tracker->state == TRACKING_LEFT ? "ends" : "stays where it is",
                 run->backward ? "earlier" : "later");
}

/* Adds a sample, unless the path already goes up to its time. */
static void append(struct path *path, struct sample sample)
{
    if (!path->count || sample.time > path->samples[path->count - 1].time)
        path_add(path, sample);
}

static void follow_outward(struct pursuit *pursuit, const struct sample *key, double until,
                           struct path *path)
{
    struct run run;
    follow_from(&run, pursuit, key, until);
    report_end(&run);
    for (size_t i = 0; i < run.path.count; i++)
        append(path, run.path.samples[i]);
    free(run.path.samples);
}

static bool arrives(const struct run *run, const struct sample *key)
{
    struct box own = scaled(run->tracker.box, 1 / run->pursuit->screening.scale), box = key->box;
    double apart = hypot(own.left + own.right - box.left - box.right,
                         own.top + own.bottom - box.top - box.bottom) /
                   2;
    return run->tracker.state == TRACKING_ON &&
           apart < ARRIVAL * sqrt((box.right - box.left) * (box.bottom - box.top));
}

/* Whether a run got as far as this time. */
static bool reaches(const struct run *run, double time)
{
    return run->backward ? time >= run->path.samples->time
                         : time <= run->path.samples[run->path.count - 1].time;
}

/* Tracks from each keyframe towards the other. If only one run arrives, it alone is used. Otherwise
 * the region covers what both have found. */
static void follow_between(struct pursuit *pursuit, const struct sample *first,
                           const struct sample *second, struct path *path)
{
    struct run runs[2];
    follow_from(&runs[0], pursuit, first, second->time);
    follow_from(&runs[1], pursuit, second, first->time);
    bool arrived[] = {arrives(&runs[0], second), arrives(&runs[1], first)};
    bool have_met = reaches(&runs[0], runs[1].path.samples->time);
    for (int i = 0; i < 2 && !have_met; i++)
        report_end(&runs[i]);
    if (have_met && !arrived[0] && !arrived[1] && !pursuit->is_quiet &&
        runs[0].tracker.state != TRACKING_CUT)
        cli_note("%s: region %d is unsure from %.2f to %.2f seconds, and covers two guesses; give "
                 "it a keyframe between",
                 pursuit->effect, pursuit->number, first->time, second->time);
    for (int own = 0; own < 2; own++) {
        for (size_t i = 0; i < runs[own].path.count; i++) {
            struct sample sample = {runs[own].path.samples[i].time, .is_nowhere = true};
            for (int n = 0; n < 2; n++) {
                struct box box;
                bool is_at_key = sample.time == runs[n].tracker.start_time;
                if ((arrived[n] || !arrived[!n] || is_at_key) && reaches(&runs[n], sample.time) &&
                    path_covers(&runs[n].path, sample.time, sample.time, &box))
                    sample = (struct sample){
                        sample.time, sample.is_nowhere ? box : box_union(sample.box, box), false};
            }
            append(path, sample);
        }
    }
    free(runs[0].path.samples);
    free(runs[1].path.samples);
}

void cover_stalls(struct path *path, size_t first)
{
    for (size_t start = first, end; start < path->count; start = end) {
        struct sample *samples = path->samples, own = samples[start];
        for (end = start + 1;
             end < path->count &&
             hypot(samples[end].box.left + samples[end].box.right - own.box.left - own.box.right,
                   samples[end].box.top + samples[end].box.bottom - own.box.top - own.box.bottom) <
                 2 * STALL_PIXELS;)
            end++;
        for (size_t i = start + 1; end < path->count && !samples[end].is_nowhere &&
                                   samples[end].time - own.time <= MAX_STALL && i < end;
             i++)
            samples[i].box = box_union(samples[i].box, samples[end].box);
    }
}

void pursue(struct pursuit *pursuit, const struct path *keys, struct path *path)
{
    const struct film *film = pursuit->screening.film;
    const struct sample *first = keys->samples, *last = first + keys->count - 1;
    size_t earlier = path->count;
    if (!first->is_nowhere && pursuit->from < first->time)
        follow_outward(pursuit, first, pursuit->from, path);
    for (const struct sample *key = first; key <= last && !film->cli->status; key++) {
        double next = key < last ? key[1].time : INFINITY;
        if (key->is_nowhere || next < pursuit->from || key->time > pursuit->to ||
            next - key->time < 1.5 / film->rate)
            append(path, *key);
        else if (key == last || key[1].is_nowhere)
            follow_outward(pursuit, key, fmin(next - 1 / film->rate, pursuit->to), path);
        else
            follow_between(pursuit, key, key + 1, path);
    }
    cover_stalls(path, earlier);
}
