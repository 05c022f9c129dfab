#include "cli/tracker.h"

#include "cli/pairs.h"

#include <math.h>
#include <stdlib.h>

/* Motion is estimated in a window around the box, scaled so that the box has about this many pixels
 * across, unless the window would then have more than the second. */
#define BOX_PIXELS 40
#define WINDOW_PIXELS 40000
/* The box's motion is read on a grid of this many places a side. */
#define GRID 12
#define PLACES (GRID * GRID)

/* Lengths below are shares of the box's size, and times are in seconds. */

#define SAME_MOTION 0.06     /* vectors this near belong to one thing */
#define MOST_GROWTH 0.1      /* of the box, from one frame to the next */
#define CORRECTION 0.12      /* how far from where it was carried its likeness is looked for */
#define CORRECTION_COST 0.06 /* the misfit that a correction so large has to save */
#define SHARE_WEIGHT 0.8     /* of the box's colours, against the misfit of its cells */
#define CONTEXT_GROWTH 2.2   /* of the context's box */
#define CONTEXT_WEIGHT 0.4   /* in the misfit */
#define SNAPSHOT_WAY \
    1.2 /* how far the thing moves over the scenery from one snapshot to the next */
#define SCENERY_CHANGE                                                                           \
    0.35                   /* a box that differs less from a snapshot begins to count as scenery \
                            */
#define SCENERY_MISFIT 0.6 /* what it adds to the misfit if it does not differ at all */
#define LEARNING_TIME 0.6  /* in which the likeness follows a change */
#define SPEED_TIME 0.25    /* over which the speed is averaged */
/* The thing is hidden if its misfit rises this far above the usual one, and found again where that
 * is within the second. */
#define HIDDEN_MISFIT 0.2
#define FOUND_MISFIT 0.15
#define FIRST_MISFIT 0.2
#define LEAST_SHARE 0.6    /* of the thing's own colours that the box held at the keyframe */
#define LEAST_VISIBLE 0.25 /* of a box at the picture's edge, to judge it by */
#define DOUBT_SPEED 0.6    /* a second: how fast the region grows while the thing is hidden */
#define DOUBT_SHARE 0.5    /* of the way that it coasts, by which that may be wrong */
#define FIRST_DOUBT 0.15
#define CHANGED_TIME \
    0.5 /* a thing that has moved as expected for this long has only changed its looks */
#define REPEAT_CHANGE 0.02 /* a frame whose context changes less is passed over, */
#define LONGEST_REPEAT 0.2 /* for up to this long */
#define LONGEST_HIDDEN 2.0
#define LONGEST_FLASH 0.25 /* a change of the whole picture that lasts longer is a cut */
/* The region has a margin for drift, which widens with the time since the keyframe. */
#define FIRST_MARGIN 0.06
#define MARGIN_SPEED 0.15
#define MOST_MARGIN 0.2

static double size_of(struct box box)
{
    return sqrt((box.right - box.left) * (box.bottom - box.top));
}

static struct way centre_of(struct box box)
{
    return (struct way){(box.left + box.right) / 2, (box.top + box.bottom) / 2};
}

static struct way way_between(struct box from, struct box to)
{
    return (struct way){centre_of(to).x - centre_of(from).x, centre_of(to).y - centre_of(from).y};
}

static double distance(struct way a, struct way b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

static struct box moved(struct box box, struct way by, double growth)
{
    box = box_grown(box, growth * (box.right - box.left) / 2, growth * (box.bottom - box.top) / 2);
    return (struct box){box.left + by.x, box.top + by.y, box.right + by.x, box.bottom + by.y};
}

/* The motion in a part of the picture. */
struct field {
    struct blurd_buffer *pair;
    struct box window;
    struct way pixels; /* of the frames that the pair was made from, to one of the picture's */
};

/* Returns how well the way back agrees, from 0 to 1. */
static double way_at(const struct field *field, struct way at, struct way *way)
{
    const struct blurd_layout *layout = blurd_buffer_layout(field->pair);
    struct box window = field->window;
    double across = layout->width / (window.right - window.left),
           down = layout->height / (window.bottom - window.top);
    const float *there = pair_at(field->pair, (int)((at.x - window.left) * across),
                                 (int)((at.y - window.top) * down));
    *way = (struct way){there[0] / field->pixels.x, there[1] / field->pixels.y};
    const float *back = pair_at(field->pair, (int)((at.x + way->x - window.left) * across),
                                (int)((at.y + way->y - window.top) * down)) +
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
static struct way way_around(const struct field *field, struct box box)
{
    double xs[2 * GRID], ys[2 * GRID];
    for (int i = 0; i < 2 * GRID; i++) {
        struct way way, at = {centre_of(box).x + cos(i * M_PI / GRID) * 3 * size_of(box),
                              centre_of(box).y + sin(i * M_PI / GRID) * 3 * size_of(box)};
        way_at(field, at, &way);
        xs[i] = way.x;
        ys[i] = way.y;
    }
    return (struct way){median(xs, 2 * GRID), median(ys, 2 * GRID)};
}

struct place {
    struct way at, way;
    double weight;
};

static double agreement(const struct place *place, struct way way, double radius)
{
    double apart = distance(place->way, way) / radius;
    return place->weight / ((1 + apart * apart) * (1 + apart * apart));
}

/* By how much the places that move with `way` draw apart. */
static double growth_of(const struct place *places, struct way way, double radius)
{
    double ratios[PLACES];
    int count = 0;
    for (int i = 0; i < PLACES; i++) {
        const struct place *a = &places[i], *b = &places[(i + PLACES / 2 + GRID / 3) % PLACES];
        struct way ends[] = {{a->at.x + a->way.x, a->at.y + a->way.y},
                             {b->at.x + b->way.x, b->at.y + b->way.y}};
        if (fmin(agreement(a, way, 2 * radius), agreement(b, way, 2 * radius)) > 0.08)
            ratios[count++] = distance(ends[0], ends[1]) / distance(a->at, b->at);
    }
    return count < GRID ? 0 : fmin(fmax(median(ratios, count) - 1, -MOST_GROWTH), MOST_GROWTH);
}

/* Moves a box as most of the thing in it moves. Of two such motions it prefers the expected one. */
static struct box carry(const struct tracker *tracker, const struct field *field, struct box box,
                        struct way expected)
{
    struct place places[PLACES];
    double radius = SAME_MOTION * size_of(box) + 0.5, best = -1, sum = 1e-9;
    for (int i = 0; i < PLACES; i++) {
        int column = i % GRID, row = i / GRID;
        double x = (column + 0.5) / GRID, y = (row + 0.5) / GRID, share;
        struct place *place = &places[i];
        place->at = (struct way){box.left + x * (box.right - box.left),
                                 box.top + y * (box.bottom - box.top)};
        share = likeness_share(&tracker->likeness, tracker->picture, place->at.x, place->at.y);
        place->weight = way_at(field, place->at, &place->way) * share * share *
                        sqrt(16 * x * (1 - x) * y * (1 - y));
    }
    struct way mode = expected, mean = {0};
    for (int i = 0; i < PLACES; i++) {
        double support = 0;
        for (int n = 0; n < PLACES; n++)
            support += agreement(&places[n], places[i].way, radius);
        support /= 1 + (tracker->has_speed ? distance(places[i].way, expected) / (2 * radius) : 0);
        mode = support > best ? places[i].way : mode;
        best = fmax(support, best);
    }
    for (int i = 0; i < PLACES; i++) {
        double weight = agreement(&places[i], mode, 2 * radius);
        mean = (struct way){mean.x + weight * (places[i].way.x - mode.x),
                            mean.y + weight * (places[i].way.y - mode.y)};
        sum += weight;
    }
    mode = (struct way){mode.x + mean.x / sum, mode.y + mean.y / sum};
    return moved(box, mode, growth_of(places, mode, radius));
}

static struct box context_of(struct box box)
{
    return moved(box, (struct way){0}, CONTEXT_GROWTH);
}

/* What was there before the thing came is not the thing, however like it. */
static struct fit fit_of(const struct tracker *tracker, const struct blurd_buffer *picture,
                         struct box box)
{
    struct fit fit = likeness_fit(&tracker->likeness, picture, box);
    fit.misfit += (likeness_fit(&tracker->context, picture, context_of(box)).misfit - fit.misfit) *
                  CONTEXT_WEIGHT;
    double change = 1;
    for (int i = 0; i < COUNT_OF(tracker->snapshots); i++) {
        const struct snapshot *snapshot = &tracker->snapshots[i];
        struct box then = moved(box, (struct way){-snapshot->shift.x, -snapshot->shift.y}, 0);
        if (snapshot->picture &&
            distance(centre_of(then), centre_of(snapshot->thing)) > SNAPSHOT_WAY * size_of(box))
            change = fmin(
                change, likeness_change(&tracker->likeness, picture, box, snapshot->picture, then));
    }
    fit.misfit += SCENERY_MISFIT * fmax(1 - change / SCENERY_CHANGE, 0);
    return fit;
}

/* Keeps the last frame if the thing has moved far enough. The scenery has since moved by `shift`.
 */
static void take_snapshot(struct tracker *tracker, struct way shift, bool was_sure)
{
    struct snapshot *older = tracker->snapshots, *newer = older + 1;
    if (was_sure && distance(way_between(newer->thing, tracker->box), newer->shift) >
                        2 * SNAPSHOT_WAY * size_of(tracker->box)) {
        blurd_buffer_destroy(older->picture);
        *older = *newer;
        *newer = (struct snapshot){blurd_buffer_retain(tracker->picture), .thing = tracker->box};
    }
    for (struct snapshot *at = older; at <= newer; at++)
        at->shift = (struct way){at->shift.x + shift.x, at->shift.y + shift.y};
}

/* The box within `reach` of one that is most like the thing. Its distance counts against it. */
static struct box search(const struct tracker *tracker, const struct blurd_buffer *picture,
                         struct box start, double reach, double cost, struct fit *found)
{
    struct box best = start;
    double least = INFINITY;
    /* A coarse grid, and then finer ones around the best so far. */
    int steps = (int)fmin(ceil(reach / (CORRECTION * size_of(start))) + 1, 12);
    double coarsest = reach / steps;
    for (int level = 0; ldexp(coarsest, -level) > size_of(start) / 100; level++, steps = 1) {
        double step = ldexp(coarsest, -level);
        struct box middle = best;
        for (int i = 0; i < (2 * steps + 1) * (2 * steps + 1); i++) {
            int column = i % (2 * steps + 1) - steps, row = i / (2 * steps + 1) - steps;
            struct box box = moved(middle, (struct way){column * step, row * step}, 0);
            struct fit fit = fit_of(tracker, picture, box);
            double off = distance(centre_of(box), centre_of(start)) / reach;
            double score = fit.misfit - SHARE_WEIGHT * fit.share + cost * off * off +
                           (fit.visible < LEAST_VISIBLE);
            if (score < least) {
                least = score;
                best = box;
                *found = fit;
            }
        }
    }
    return best;
}

/* How far from its boxes the thing may be, in pixels. */
static double doubt_of(const struct tracker *tracker)
{
    double hidden = fabs(tracker->time - tracker->sure_time);
    return hidden > 0 ? (FIRST_DOUBT + DOUBT_SPEED * hidden) * size_of(tracker->box) +
                            DOUBT_SHARE * hypot(tracker->speed.x, tracker->speed.y) * hidden
                      : 0;
}

static void accept(struct tracker *tracker, const struct blurd_buffer *picture, struct box box,
                   double misfit, double rate)
{
    tracker->box = tracker->carried = box;
    tracker->sure_time = tracker->time;
    tracker->is_past_cut = false;
    tracker->was_at_edge =
        likeness_fit(&tracker->likeness, picture, moved(box, (struct way){0}, 1)).visible < 1;
    tracker->usual_misfit += (misfit - tracker->usual_misfit) * rate;
    likeness_learn(&tracker->likeness, picture, box, rate);
    likeness_learn(&tracker->context, picture, context_of(box), rate);
}

static bool is_match(const struct tracker *tracker, struct fit fit, double allowed)
{
    return fit.visible >= LEAST_VISIBLE && fit.misfit < tracker->usual_misfit + allowed &&
           fit.share > LEAST_SHARE * tracker->first_share;
}

/* For a thing that was not seen for sure in the last frame, or is not where it was carried. */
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
        tracker->state = hidden > LONGEST_FLASH ? TRACKING_CUT : TRACKING_ON;
    else if (is_match(tracker, carried_fit, agree ? FOUND_MISFIT : FOUND_MISFIT / 3))
        accept(tracker, picture, carried, carried_fit.misfit, rate);
    else if (agree && hidden > CHANGED_TIME && is_match(tracker, carried_fit, 2 * HIDDEN_MISFIT))
        accept(tracker, picture, carried, tracker->usual_misfit, 0.5);
    else if (hidden > CHANGED_TIME && tracker->was_at_edge &&
             likeness_fit(&tracker->likeness, picture, tracker->box).visible == 0)
        tracker->state = TRACKING_LEFT;
    else if (hidden > LONGEST_HIDDEN)
        tracker->state = TRACKING_LOST;
}

/* Estimates the motion of the part of the picture that a box may move in. */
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
                   const struct field *field, struct way around, double seconds, bool was_sure)
{
    struct way expected = {around.x + tracker->speed.x * seconds,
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
        tracker->carried = moved(before, way_between(before, carried), 0);
        look_again(tracker, picture, rate);
        return;
    }
    accept(tracker, picture, found, fit.misfit, rate);
    struct way way = way_between(before, found);
    double share = tracker->has_speed ? 1 - exp(-seconds / SPEED_TIME) : 1;
    tracker->speed.x += ((way.x - around.x) / seconds - tracker->speed.x) * share;
    tracker->speed.y += ((way.y - around.y) / seconds - tracker->speed.y) * share;
    tracker->has_speed = true;
}

bool tracker_step(struct tracker *tracker, struct blurd_buffer *picture, double time,
                  struct blurd_error *error)
{
    /* A repeated frame says nothing of the thing's speed, which the next one will need. */
    struct box context = context_of(tracker->box);
    if (tracker->time == tracker->sure_time && fabs(time - tracker->time) < LONGEST_REPEAT &&
        likeness_change(&tracker->context, picture, context, tracker->picture, context) <
            REPEAT_CHANGE)
        return true;
    const struct blurd_layout *layout = blurd_buffer_layout(picture);
    struct field whole = {pair_estimate(tracker->blurd, NULL, tracker->picture, picture, "fast",
                                        NULL, error),
                          {0, 0, layout->width, layout->height},
                          {1, 1}},
                 near = {0};
    if (!whole.pair)
        return false;
    double seconds = fabs(time - tracker->time);
    bool is_cut = pair_is_cut(whole.pair), was_sure = tracker->time == tracker->sure_time;
    struct way around = is_cut ? (struct way){0} : way_around(&whole, tracker->box), own = around;
    if (!is_cut)
        way_at(&whole, centre_of(tracker->carried), &own);
    struct box reached = box_union(box_union(tracker->carried, moved(tracker->carried, own, 0)),
                                   moved(tracker->carried,
                                         (struct way){around.x + tracker->speed.x * seconds,
                                                      around.y + tracker->speed.y * seconds},
                                         0));
    bool done = is_cut || estimate_near(tracker, picture, reached, &near, error);
    if (done) {
        tracker->time = time;
        tracker->is_past_cut |= is_cut;
        take_snapshot(tracker, around, was_sure);
        follow(tracker, picture,
               is_cut                   ? NULL
               : pair_is_cut(near.pair) ? &whole
                                        : &near,
               around, seconds, was_sure);
        blurd_buffer_destroy(tracker->picture);
        tracker->picture = blurd_buffer_retain(picture);
    }
    blurd_buffer_destroy(whole.pair);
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
    tracker->snapshots[1] = (struct snapshot){blurd_buffer_retain(picture), .thing = box};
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
        fmin(FIRST_MARGIN + MARGIN_SPEED * fabs(tracker->time - tracker->start_time), MOST_MARGIN) *
            size_of(tracker->box) +
        1;
    return box_union(
        box_grown(tracker->box, margin + doubt_of(tracker), margin + doubt_of(tracker)),
        box_grown(tracker->carried, margin, margin));
}
