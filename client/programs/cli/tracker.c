/* One step of tracking: estimate the flow, carry the box, correct it, and decide if it is found. */
#include "cli/tracker.h"

#include "cli/pairs.h"

#include <math.h>
#include <stdlib.h>

/* Flow is estimated in a window around the box, scaled so that the box is about BOX_PIXELS across,
 * unless the window's area would then pass WINDOW_PIXELS. */
#define BOX_PIXELS 40
#define WINDOW_PIXELS 40000
/* The box's flow is sampled on a grid of this many points a side. */
#define GRID 12
#define GRID_POINTS (GRID * GRID)
/* A point counts towards the box's growth only if its agreement with the box's flow is higher. */
#define MIN_AGREEMENT 0.08

/* Lengths below are in units of the box's size, times are in seconds, and misfits are those of
 * likeness.h. */

#define SAME_MOTION 0.06     /* vectors that differ by less belong to one object */
#define MAX_GROWTH 0.1       /* how much the box may grow or shrink in one frame */
#define CORRECTION 0.12      /* how far from the carried box the best fit is looked for */
#define CORRECTION_COST 0.06 /* the misfit that a correction of that full length has to save */
#define SHARE_WEIGHT 0.8     /* in a search, the weight of the colours' share against the misfit */
#define CONTEXT_GROWTH 2.2   /* the context's box is larger than the object's by this much */
#define CONTEXT_WEIGHT 0.4   /* the context's share of the misfit */
/* A snapshot shows background at a box only if the object was at least this far from it. */
#define SNAPSHOT_DISTANCE 1.2
/* A box that differs less from a snapshot begins to count as background. */
#define BACKGROUND_CHANGE 0.35
#define BACKGROUND_MISFIT 0.6 /* added to the misfit of a box that equals a snapshot */
#define LEARNING_TIME 0.6 /* the time constant with which the appearance model follows a change */
#define SPEED_TIME 0.25   /* the time constant with which the speed is averaged */
/* The object counts as hidden once its misfit is HIDDEN_MISFIT above the usual one, and as found
 * again under FOUND_MISFIT above it. FIRST_MISFIT is the usual one at the keyframe. */
#define HIDDEN_MISFIT 0.2
#define FOUND_MISFIT 0.15
#define FIRST_MISFIT 0.2
/* A match keeps this part of the colour share that it had at the keyframe. */
#define MIN_SHARE 0.6
#define MIN_VISIBLE 0.25 /* a box is judged only if this share of it is in the picture */
#define DOUBT_SPEED 0.6  /* how much the region grows each second while the object is hidden */
#define DOUBT_SHARE 0.5  /* the share of the distance coasted by which the box may be wrong */
#define FIRST_DOUBT 0.15 /* how much the region grows as soon as the object is hidden */
/* An object that has moved as expected for this long is not hidden, but has changed its looks. */
#define CHANGED_TIME 0.5
#define REPEAT_CHANGE 0.02  /* a frame whose context changes less is skipped as a repeat */
#define MAX_REPEAT_TIME 0.2 /* repeats are skipped for up to this long */
#define MAX_HIDDEN_TIME 2.0 /* an object that is hidden for longer is lost */
#define MAX_FLASH_TIME 0.25 /* a change of all the picture that lasts longer is a cut */
/* The region has a margin for drift. It starts at FIRST_MARGIN, and widens by MARGIN_SPEED for each
 * second from the keyframe. */
#define FIRST_MARGIN 0.06
#define MARGIN_SPEED 0.15
#define MAX_MARGIN 0.2

static double size_of(struct box box)
{
    return sqrt((box.right - box.left) * (box.bottom - box.top));
}

static struct vector centre_of(struct box box)
{
    return (struct vector){(box.left + box.right) / 2, (box.top + box.bottom) / 2};
}

static struct vector offset_between(struct box from, struct box to)
{
    return (struct vector){centre_of(to).x - centre_of(from).x,
                           centre_of(to).y - centre_of(from).y};
}

static double distance(struct vector a, struct vector b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

static struct box moved(struct box box, struct vector by, double growth)
{
    box = box_grown(box, growth * (box.right - box.left) / 2, growth * (box.bottom - box.top) / 2);
    return (struct box){box.left + by.x, box.top + by.y, box.right + by.x, box.bottom + by.y};
}

/* The optical flow in a window of the picture. */
struct field {
    struct blurd_buffer *pair;
    struct box window;
    struct vector pixels; /* the pixels of the scaled frames for each pixel of the picture */
};

/* Samples the forward flow at a point. Returns how well the backward flow agrees, from 0 to 1. */
static double flow_at(const struct field *field, struct vector at, struct vector *flow)
{
    const struct blurd_layout *layout = blurd_buffer_layout(field->pair);
    struct box window = field->window;
    double across = layout->width / (window.right - window.left),
           down = layout->height / (window.bottom - window.top);
    const float *there = pair_at(field->pair, (int)((at.x - window.left) * across),
                                 (int)((at.y - window.top) * down));
    *flow = (struct vector){there[0] / field->pixels.x, there[1] / field->pixels.y};
    const float *back = pair_at(field->pair, (int)((at.x + flow->x - window.left) * across),
                                (int)((at.y + flow->y - window.top) * down)) +
                        2;
    double miss = hypotf(there[0] + back[0], there[1] + back[1]);
    return 1 / (1 + miss * miss);
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *numbers, int count)
{
    qsort(numbers, (size_t)count, sizeof *numbers, by_size);
    return numbers[count / 2];
}

/* The median motion on a ring around a box. */
static struct vector flow_around(const struct field *field, struct box box)
{
    double xs[2 * GRID], ys[2 * GRID];
    for (int i = 0; i < 2 * GRID; i++) {
        struct vector flow, at = {centre_of(box).x + cos(i * M_PI / GRID) * 3 * size_of(box),
                                  centre_of(box).y + sin(i * M_PI / GRID) * 3 * size_of(box)};
        flow_at(field, at, &flow);
        xs[i] = flow.x;
        ys[i] = flow.y;
    }
    return (struct vector){median(xs, 2 * GRID), median(ys, 2 * GRID)};
}

struct point {
    struct vector at, flow;
    double weight;
};

/* A point's weight, reduced the further its flow is from `flow`. */
static double agreement(const struct point *point, struct vector flow, double radius)
{
    double apart = distance(point->flow, flow) / radius;
    return point->weight / ((1 + apart * apart) * (1 + apart * apart));
}

/* The box's relative growth: the median of how far pairs of points that move with `flow` draw
 * apart. */
static double growth_of(const struct point *points, struct vector flow, double radius)
{
    double ratios[GRID_POINTS];
    int count = 0;
    for (int i = 0; i < GRID_POINTS; i++) {
        const struct point *a = &points[i],
                           *b = &points[(i + GRID_POINTS / 2 + GRID / 3) % GRID_POINTS];
        struct vector ends[] = {{a->at.x + a->flow.x, a->at.y + a->flow.y},
                                {b->at.x + b->flow.x, b->at.y + b->flow.y}};
        if (fmin(agreement(a, flow, 2 * radius), agreement(b, flow, 2 * radius)) > MIN_AGREEMENT)
            ratios[count++] = distance(ends[0], ends[1]) / distance(a->at, b->at);
    }
    return count < GRID ? 0 : fmin(fmax(median(ratios, count) - 1, -MAX_GROWTH), MAX_GROWTH);
}

/* Moves and scales a box by the dominant flow of the object's points in it. Among rival motions it
 * prefers the one nearer to `expected`. */
static struct box carry(const struct tracker *tracker, const struct field *field, struct box box,
                        struct vector expected)
{
    struct point points[GRID_POINTS];
    double radius = SAME_MOTION * size_of(box) + 0.5, best = -1, sum = 1e-9;
    for (int i = 0; i < GRID_POINTS; i++) {
        int column = i % GRID, row = i / GRID;
        double x = (column + 0.5) / GRID, y = (row + 0.5) / GRID, share;
        struct point *point = &points[i];
        point->at = (struct vector){box.left + x * (box.right - box.left),
                                    box.top + y * (box.bottom - box.top)};
        share = likeness_share(&tracker->likeness, tracker->picture, point->at.x, point->at.y);
        point->weight = flow_at(field, point->at, &point->flow) * share * share *
                        sqrt(16 * x * (1 - x) * y * (1 - y));
    }
    struct vector mode = expected, mean = {0};
    for (int i = 0; i < GRID_POINTS; i++) {
        double support = 0;
        for (int n = 0; n < GRID_POINTS; n++)
            support += agreement(&points[n], points[i].flow, radius);
        support /= 1 + (tracker->has_speed ? distance(points[i].flow, expected) / (2 * radius) : 0);
        mode = support > best ? points[i].flow : mode;
        best = fmax(support, best);
    }
    for (int i = 0; i < GRID_POINTS; i++) {
        double weight = agreement(&points[i], mode, 2 * radius);
        mean = (struct vector){mean.x + weight * (points[i].flow.x - mode.x),
                               mean.y + weight * (points[i].flow.y - mode.y)};
        sum += weight;
    }
    mode = (struct vector){mode.x + mean.x / sum, mode.y + mean.y / sum};
    return moved(box, mode, growth_of(points, mode, radius));
}

static struct box context_of(struct box box)
{
    return moved(box, (struct vector){0}, CONTEXT_GROWTH);
}

/* Fits a box against the object and its context. A box that looks as it did before the object came
 * is background, however like the object, and is penalised. */
static struct fit fit_of(const struct tracker *tracker, const struct blurd_buffer *picture,
                         struct box box)
{
    struct fit fit = likeness_fit(&tracker->likeness, picture, box);
    fit.misfit += (likeness_fit(&tracker->context, picture, context_of(box)).misfit - fit.misfit) *
                  CONTEXT_WEIGHT;
    double change = 1;
    for (int i = 0; i < COUNT_OF(tracker->snapshots); i++) {
        const struct snapshot *snapshot = &tracker->snapshots[i];
        struct box then = moved(box, (struct vector){-snapshot->shift.x, -snapshot->shift.y}, 0);
        if (snapshot->picture && distance(centre_of(then), centre_of(snapshot->object)) >
                                     SNAPSHOT_DISTANCE * size_of(box))
            change = fmin(
                change, likeness_change(&tracker->likeness, picture, box, snapshot->picture, then));
    }
    fit.misfit += BACKGROUND_MISFIT * fmax(1 - change / BACKGROUND_CHANGE, 0);
    return fit;
}

/* Keeps the last frame as a snapshot if the object has moved far enough. `shift` is how far the
 * background has moved since that frame. */
static void take_snapshot(struct tracker *tracker, struct vector shift, bool was_sure)
{
    struct snapshot *older = tracker->snapshots, *newer = older + 1;
    if (was_sure && distance(offset_between(newer->object, tracker->box), newer->shift) >
                        2 * SNAPSHOT_DISTANCE * size_of(tracker->box)) {
        blurd_buffer_destroy(older->picture);
        *older = *newer;
        *newer = (struct snapshot){blurd_buffer_retain(tracker->picture), .object = tracker->box};
    }
    for (struct snapshot *at = older; at <= newer; at++)
        at->shift = (struct vector){at->shift.x + shift.x, at->shift.y + shift.y};
}

/* Finds the box up to `reach` from `start` that is most like the object. A box that far away has
 * `cost` added to its score. */
static struct box search(const struct tracker *tracker, const struct blurd_buffer *picture,
                         struct box start, double reach, double cost, struct fit *found)
{
    struct box best = start;
    double best_score = INFINITY;
    /* A coarse grid, and then finer ones around the best so far. */
    int steps = (int)fmin(ceil(reach / (CORRECTION * size_of(start))) + 1, 12);
    double coarsest = reach / steps;
    for (int level = 0; ldexp(coarsest, -level) > size_of(start) / 100; level++, steps = 1) {
        double step = ldexp(coarsest, -level);
        struct box middle = best;
        for (int i = 0; i < (2 * steps + 1) * (2 * steps + 1); i++) {
            int column = i % (2 * steps + 1) - steps, row = i / (2 * steps + 1) - steps;
            struct box box = moved(middle, (struct vector){column * step, row * step}, 0);
            struct fit fit = fit_of(tracker, picture, box);
            double off = distance(centre_of(box), centre_of(start)) / reach;
            double score = fit.misfit - SHARE_WEIGHT * fit.share + cost * off * off +
                           (fit.visible < MIN_VISIBLE);
            if (score < best_score) {
                best_score = score;
                best = box;
                *found = fit;
            }
        }
    }
    return best;
}

/* How far from its coasting box the object may be, in pixels. */
static double doubt_of(const struct tracker *tracker)
{
    double hidden = fabs(tracker->time - tracker->sure_time);
    return hidden > 0 ? (FIRST_DOUBT + DOUBT_SPEED * hidden) * size_of(tracker->box) +
                            DOUBT_SHARE * hypot(tracker->speed.x, tracker->speed.y) * hidden
                      : 0;
}

/* Takes `box` as the object for sure, and learns from it. */
static void accept(struct tracker *tracker, const struct blurd_buffer *picture, struct box box,
                   double misfit, double rate)
{
    tracker->box = tracker->carried = box;
    tracker->sure_time = tracker->time;
    tracker->is_past_cut = false;
    tracker->was_at_edge =
        likeness_fit(&tracker->likeness, picture, moved(box, (struct vector){0}, 1)).visible < 1;
    tracker->usual_misfit += (misfit - tracker->usual_misfit) * rate;
    likeness_learn(&tracker->likeness, picture, box, rate);
    likeness_learn(&tracker->context, picture, context_of(box), rate);
}

static bool is_match(const struct tracker *tracker, struct fit fit, double allowed)
{
    return fit.visible >= MIN_VISIBLE && fit.misfit < tracker->usual_misfit + allowed &&
           fit.share > MIN_SHARE * tracker->first_share;
}

/* Searches for an object that was hidden in the last frame, or is not where the flow carried it.
 * Ends the tracking if it has been gone for too long. */
static void look_again(struct tracker *tracker, const struct blurd_buffer *picture, double rate)
{
    struct fit coasted_fit, carried_fit;
    double hidden = fabs(tracker->time - tracker->sure_time), size = size_of(tracker->box);
    struct box coasted =
        search(tracker, picture, tracker->box, doubt_of(tracker), CORRECTION_COST, &coasted_fit);
    struct box carried = search(tracker, picture, tracker->carried, CORRECTION * size,
                                CORRECTION_COST, &carried_fit);
    bool agree = distance(centre_of(tracker->box), centre_of(tracker->carried)) <
                 doubt_of(tracker) + CORRECTION * size;
    if (is_match(tracker, coasted_fit, tracker->is_past_cut ? FOUND_MISFIT / 3 : FOUND_MISFIT))
        accept(tracker, picture, coasted, coasted_fit.misfit, rate);
    else if (tracker->is_past_cut)
        tracker->state = hidden > MAX_FLASH_TIME ? TRACKING_CUT : TRACKING_ON;
    else if (is_match(tracker, carried_fit, agree ? FOUND_MISFIT : FOUND_MISFIT / 3))
        accept(tracker, picture, carried, carried_fit.misfit, rate);
    else if (agree && hidden > CHANGED_TIME && is_match(tracker, carried_fit, 2 * HIDDEN_MISFIT))
        accept(tracker, picture, carried, tracker->usual_misfit, 0.5);
    else if (hidden > CHANGED_TIME && tracker->was_at_edge &&
             likeness_fit(&tracker->likeness, picture, tracker->box).visible == 0)
        tracker->state = TRACKING_LEFT;
    else if (hidden > MAX_HIDDEN_TIME)
        tracker->state = TRACKING_LOST;
}

/* Estimates the flow in a window around `reached`, the area that the box may move in. */
static bool estimate_near(const struct tracker *tracker, struct blurd_buffer *picture,
                          struct box reached, struct field *field, struct blurd_error *error)
{
    const struct blurd_layout *layout = blurd_buffer_layout(picture);
    double size = size_of(tracker->box);
    struct box window = box_grown(reached, size + 16, size + 16);
    window.left = floor(fmin(fmax(window.left, 0), layout->width - 1));
    window.top = floor(fmin(fmax(window.top, 0), layout->height - 1));
    double width = fmax(fmin(ceil(window.right), layout->width) - window.left, 1),
           height = fmax(fmin(ceil(window.bottom), layout->height) - window.top, 1);
    double scale = fmin(BOX_PIXELS / size, sqrt(WINDOW_PIXELS / (width * height)));
    double columns = fmax(floor(width * scale), 1), rows = fmax(floor(height * scale), 1);
    char effects[192];
    snprintf(effects, sizeof effects,
             "crop:left=%.0f,top=%.0f,width=%.0f,height=%.0f "
             "resize:width=%.0f,height=%.0f,fit=fill,enlarge=yes",
             window.left, window.top, width, height, columns, rows);
    *field = (struct field){
        pair_estimate(tracker->blurd, effects, tracker->picture, picture, "normal", NULL, error),
        {window.left, window.top, window.left + width, window.top + height},
        {columns / width, rows / height}};
    return field->pair;
}

static void follow(struct tracker *tracker, const struct blurd_buffer *picture,
                   const struct field *field, struct vector around, double seconds, bool was_sure)
{
    struct vector expected = {around.x + tracker->speed.x * seconds,
                              around.y + tracker->speed.y * seconds};
    struct box before = tracker->box;
    double rate = 1 - exp(-seconds / LEARNING_TIME);
    struct box carried = field ? carry(tracker, field, tracker->carried, expected)
                               : moved(tracker->carried, expected, 0);
    struct fit fit = {1, 0, 0};
    struct box found = was_sure && field
                           ? search(tracker, picture, carried, CORRECTION * size_of(carried),
                                    CORRECTION_COST, &fit)
                           : carried;
    if (!is_match(tracker, fit, HIDDEN_MISFIT)) {
        tracker->box = moved(before, expected, 0);
        tracker->carried = moved(before, offset_between(before, carried), 0);
        look_again(tracker, picture, rate);
        return;
    }
    accept(tracker, picture, found, fit.misfit, rate);
    struct vector flow = offset_between(before, found);
    double share = tracker->has_speed ? 1 - exp(-seconds / SPEED_TIME) : 1;
    tracker->speed.x += ((flow.x - around.x) / seconds - tracker->speed.x) * share;
    tracker->speed.y += ((flow.y - around.y) / seconds - tracker->speed.y) * share;
    tracker->has_speed = true;
}

bool tracker_step(struct tracker *tracker, struct blurd_buffer *picture, double time,
                  struct blurd_error *error)
{
    /* Skip a repeated frame, which would spoil the speed that the next frame needs. */
    struct box context = context_of(tracker->box);
    if (tracker->time == tracker->sure_time && fabs(time - tracker->time) < MAX_REPEAT_TIME &&
        likeness_change(&tracker->context, picture, context, tracker->picture, context) <
            REPEAT_CHANGE)
        return true;
    const struct blurd_layout *layout = blurd_buffer_layout(picture);
    struct field frame_field = {pair_estimate(tracker->blurd, NULL, tracker->picture, picture,
                                              "fast", NULL, error),
                                {0, 0, layout->width, layout->height},
                                {1, 1}},
                 near = {0};
    if (!frame_field.pair)
        return false;
    double seconds = fabs(time - tracker->time);
    bool is_cut = pair_is_cut(frame_field.pair), was_sure = tracker->time == tracker->sure_time;
    struct vector around = is_cut ? (struct vector){0} : flow_around(&frame_field, tracker->box),
                  own = around;
    if (!is_cut)
        flow_at(&frame_field, centre_of(tracker->carried), &own);
    struct box reached = box_union(box_union(tracker->carried, moved(tracker->carried, own, 0)),
                                   moved(tracker->carried,
                                         (struct vector){around.x + tracker->speed.x * seconds,
                                                         around.y + tracker->speed.y * seconds},
                                         0));
    bool done = is_cut || estimate_near(tracker, picture, reached, &near, error);
    if (done) {
        tracker->time = time;
        tracker->is_past_cut |= is_cut;
        take_snapshot(tracker, around, was_sure);
        follow(tracker, picture,
               is_cut                   ? NULL
               : pair_is_cut(near.pair) ? &frame_field
                                        : &near,
               around, seconds, was_sure);
        blurd_buffer_destroy(tracker->picture);
        tracker->picture = blurd_buffer_retain(picture);
    }
    blurd_buffer_destroy(frame_field.pair);
    blurd_buffer_destroy(near.pair);
    return done;
}

void tracker_init(struct tracker *tracker, struct blurd *blurd, struct blurd_buffer *picture,
                  double time, struct box box)
{
    *tracker = (struct tracker){blurd,
                                blurd_buffer_retain(picture),
                                time,
                                time,
                                .box = box,
                                .carried = box,
                                .usual_misfit = FIRST_MISFIT,
                                .sure_time = time};
    likeness_init(&tracker->likeness, picture, box);
    tracker->first_share = likeness_fit(&tracker->likeness, picture, box).share;
    likeness_init(&tracker->context, picture, context_of(box));
    tracker->snapshots[1] = (struct snapshot){blurd_buffer_retain(picture), .object = box};
}

void tracker_finish(struct tracker *tracker)
{
    blurd_buffer_destroy(tracker->picture);
    for (int i = 0; i < COUNT_OF(tracker->snapshots); i++)
        blurd_buffer_destroy(tracker->snapshots[i].picture);
}

struct box tracker_region(const struct tracker *tracker)
{
    double margin =
        fmin(FIRST_MARGIN + MARGIN_SPEED * fabs(tracker->time - tracker->start_time), MAX_MARGIN) *
            size_of(tracker->box) +
        1;
    return box_union(
        box_grown(tracker->box, margin + doubt_of(tracker), margin + doubt_of(tracker)),
        box_grown(tracker->carried, margin, margin));
}
