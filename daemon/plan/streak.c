/* Rewrites a long line blur as a resampling, a box and a resampling back. */
#include "plan/streak.h"

#include <math.h>

/* In pixels: the maximum distance from one resampling tap to the next. */
#define TAP_SPACING 1.18
/* The box's radius, in rows of the working image. MIN_RADIUS leaves an error of a third of a level
 * on a photograph. A longer streak has one more row to a side for each LENGTH_PER_RADIUS pixels. */
#define MIN_RADIUS 9
#define LENGTH_PER_RADIUS 96
/* In pixels along the streak. Closer rows would only repeat what lies between them. */
#define MIN_ROW_SPACING 1.5
/* In pixels across the streak: the maximum distance between working columns. Wide columns soften
 * what runs along the streak, and one under SHORT_LENGTH pixels leaves most of that to be seen. */
#define MAX_COLUMN_SPACING 0.72
#define MAX_COLUMN_SPACING_IF_SHORT 0.6
#define SHORT_LENGTH 56
/* In pixels: the maximum step aside from one run along an axis to the next. */
#define MAX_RUN_STEP 0.2

static int radius_for(double length)
{
    return (int)fmin(length / (2 * MIN_ROW_SPACING),
                     fmax(MIN_RADIUS, MIN_RADIUS - 1 + length / LENGTH_PER_RADIUS));
}

/* Inverts a grid. Its zeros stay exact, so that an executor can tell that it steps along an
 * axis. */
static struct affine inverse(const struct affine *t)
{
    if (t->yx == 0)
        return (struct affine){
            .xx = 1 / t->xx, .xy = -t->xy / (t->xx * t->yy), .x0 = -t->x0 / t->xx, .yy = 1 / t->yy};
    return (struct affine){
        .xx = -t->yy / (t->xy * t->yx), .xy = 1 / t->yx, .x0 = -t->y0 / t->yx, .yx = 1 / t->xy};
}

/* Chooses the transform from the working image to the picture. The working rows run along the
 * picture's rows, unless the streak nearly does so itself, or that would take many more rows. */
static struct affine choose_grid(struct rect frame, struct point step, double widest)
{
    double length = hypot(step.x, step.y), cosine = fabs(step.x) / length;
    double sine = fabs(step.y) / length;
    double level_rows = rect_height(frame) * cosine, upright_rows = rect_width(frame) * sine;
    bool level = sine > STREAK_MIN_LEVEL_SINE ? level_rows <= 4 * upright_rows
                                              : 4 * level_rows < upright_rows;

    /* Columns that are a pixel apart along a row are only the sine or cosine apart across. Along an
     * axis they fall on the pixels themselves. */
    double across = level ? sine : cosine;
    double spacing = across == 1 ? 1 : exp2(floor(log2(widest / across)));

    /* One column runs through the centre of the first pixel. At 45 degrees every pixel then lies on
     * a column, and is not softened by being interpolated between two. */
    double slope = level ? step.x / step.y : step.y / step.x,
           origin = remainder((1 - spacing - slope) / 2, spacing);
    return level ? (struct affine){.xx = spacing, .xy = step.x, .x0 = origin, .yy = step.y}
                 : (struct affine){.xy = step.x, .yx = spacing, .yy = step.y, .y0 = origin};
}

/* The columns that streaks from within the frame pass through, `reach` rows to either side. */
static struct slant slant_of(struct rect frame, const struct affine *grid, double reach)
{
    bool level = grid->xx != 0;
    double spacing = level ? grid->xx : grid->yx, origin = level ? grid->x0 : grid->y0;
    struct span side = level ? frame.x : frame.y;
    double per_row = -(level ? grid->xy : grid->yy) / spacing, margin = reach * fabs(per_row) + 3;
    return (struct slant){(side.start - origin) / spacing - margin,
                          (side.end - origin) / spacing + margin, per_row};
}

struct streak {
    int radius;
    struct affine grid;
    struct point middle; /* from a pixel to the middle of its streak */
};

static struct streak measure(const struct pass *line)
{
    struct point shift = line->line.shift;
    double share = line->line.to - line->line.from, middle = line->line.from + share / 2;
    double length = hypot(shift.x, shift.y) * share;
    int radius = radius_for(length);
    double row = share / (2 * radius + 1);
    double widest = length < SHORT_LENGTH ? MAX_COLUMN_SPACING_IF_SHORT : MAX_COLUMN_SPACING;
    return (struct streak){
        radius,
        choose_grid(line->frame, (struct point){shift.x * row, shift.y * row}, widest),
        {middle * shift.x, middle * shift.y}};
}

/* How far a streak strays from the nearer axis, in pixels. */
static double drift_of(const struct pass *line)
{
    return fmin(fabs(line->line.shift.x), fabs(line->line.shift.y)) *
           (line->line.to - line->line.from);
}

/* A streak that hardly leaves its row or column keeps that one's detail, which resampling would
 * lose. It is a few runs along the axis instead, each a little further aside. */
static struct pass *along_axis(struct plan *plan, const struct pass *line, plan_rewrite_fn *rewrite)
{
    struct point shift = line->line.shift;
    double share = line->line.to - line->line.from;
    int count = max_int(1, 2 * (int)ceil(drift_of(line) / (2 * MAX_RUN_STEP)));
    struct pass *box =
        plan_box(plan, line->inputs[0], fabs(shift.x) > fabs(shift.y) ? AXIS_X : AXIS_Y,
                 (fmax(fabs(shift.x), fabs(shift.y)) * share / count - 1) / 2);
    box = box ? rewrite(plan, box) : NULL;
    struct tap taps[PASS_MAX_TAPS];
    for (int i = 0; i < count; i++) {
        double middle = line->line.from + share * (i + 0.5) / count;
        if (count == 1 && middle == 0)
            return box;
        taps[i] =
            (struct tap){affine_shift(middle * shift.x, middle * shift.y), 1.0F / (float)count, 0};
    }
    return plan_taps(plan, pass_unbounded(box), taps, count);
}

/* The working image, with row y moved right by lean · y pixels. Each of its pixels is a tent along
 * the streak, so that a small object's streak glides with it and does not jump from row to row. */
static struct pass *resample(struct plan *plan, struct pass *input, const struct streak *streak,
                             int lean)
{
    const struct affine *grid = &streak->grid;
    struct point step = {grid->xy, grid->yy}, moved = {lean * grid->xx, lean * grid->yx};
    int per_row = (int)ceil(hypot(step.x, step.y) / TAP_SPACING), count = 2 * per_row - 1;
    struct tap taps[PASS_MAX_TAPS];
    for (int i = 0; i < count; i++) {
        double along = (i + 1.0) / per_row - 1;
        taps[i] = (struct tap){
            .transform = {grid->xx, step.x - moved.x,
                          grid->x0 + streak->middle.x + along * step.x + moved.x / 2, grid->yx,
                          step.y - moved.y,
                          grid->y0 + streak->middle.y + along * step.y + moved.y / 2},
            .weight = (float)((1 - fabs(along)) / per_row),
        };
    }
    return pass_unbounded(plan_taps(plan, input, taps, count));
}

struct pass *streak_by_box(struct plan *plan, const struct pass *line, plan_rewrite_fn *rewrite)
{
    if (drift_of(line) > 0 && drift_of(line) < STREAK_MIN_DRIFT)
        return along_axis(plan, line, rewrite);
    struct streak streak = measure(line);
    struct pass *resampled = resample(plan, line->inputs[0], &streak, 0);
    if (!resampled)
        return NULL;
    resampled->slant = slant_of(line->frame, &streak.grid, streak.radius + 3);

    struct pass *box = plan_box(plan, resampled, AXIS_Y, streak.radius);
    struct tap back = {.transform = inverse(&streak.grid), .weight = 1};
    struct pass *result =
        plan_taps(plan, pass_unbounded(box ? rewrite(plan, box) : NULL), &back, 1);
    if (result)
        result->slant = (struct slant){0};
    return result;
}

struct pass *streak_by_lattice(struct plan *plan, const struct pass *line, plan_rewrite_fn *rewrite)
{
    if (drift_of(line) < STREAK_MIN_DRIFT)
        return along_axis(plan, line, rewrite);
    struct streak streak = measure(line);
    const struct affine *grid = &streak.grid;
    int lean = (int)lround(grid->xx != 0 ? grid->xy / grid->xx : grid->yy / grid->yx);
    struct pass *pass =
        plan_pass(plan, PASS_STREAK, resample(plan, line->inputs[0], &streak, lean));
    if (pass) {
        pass->streak.transform = inverse(grid);
        pass->streak.radius = streak.radius;
        pass->streak.lean = lean;
    }
    return pass;
}
