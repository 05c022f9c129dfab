/* The table of the kinds of pass: what each reads and costs. Also the geometry that this needs. */
#include "plan/pass.h"

#include <math.h>
#include <stdlib.h>

/* In pixels: more than single-precision coordinates and 8-bit sampler weights can stray. It is not
 * a round number, so that no likely offset lands exactly on a step of floor(). */
#define SAMPLER_SLACK (M_PI / 100)
/* In pixels: a rim and its rays that span less than this are a small part of a pane. */
#define NARROW_RIM 128

/* Rough costs for pass_cost, in samples per pixel. They only have to size pieces of work. */
#define PLAIN_COST 2 /* a kind whose cost does not depend on its parameters */
#define TONE_COST 16
#define DATA_STEP_COST 4    /* a method's step that writes data and states no cost */
#define COLOUR_STEP_COST 24 /* one that writes colour */
#define RAYS_COST 200       /* a displacement by a map or a mask, which may bend every pixel */

double affine_drift(const struct affine *transform)
{
    const struct affine *t = transform;
    return fmax(fabs(t->xx - 1) + fabs(t->xy), fabs(t->yx) + fabs(t->yy - 1));
}

struct affine affine_then(struct affine first, struct affine second)
{
    const struct affine *a = &second, *b = &first;
    struct point origin = affine_apply(a, b->x0, b->y0);
    return (struct affine){a->xx * b->xx + a->xy * b->yx, a->xx * b->xy + a->xy * b->yy, origin.x,
                           a->yx * b->xx + a->yy * b->yx, a->yx * b->xy + a->yy * b->yy, origin.y};
}

struct affine affine_inverse(const struct affine *transform)
{
    const struct affine *t = transform;
    double area = t->xx * t->yy - t->xy * t->yx;
    struct affine linear = {
        .xx = t->yy / area, .xy = -t->xy / area, .yx = -t->yx / area, .yy = t->xx / area};
    return affine_then(affine_shift(-t->x0, -t->y0), linear);
}

struct region region_of(struct rect rect)
{
    return (struct region){(float)rect.x.start, (float)rect.y.start, (float)rect.x.end,
                           .bottom = (float)rect.y.end};
}

struct rect region_bounds(const struct region *region)
{
    return (struct rect){{(int)floorf(region->left), (int)ceilf(region->right)},
                         {(int)floorf(region->top), (int)ceilf(region->bottom)}};
}

struct rect mix_touches(const struct mix *mix, struct rect rect)
{
    struct rect touched = {0};
    for (int i = mix->joins ? mix->region_count - 1 : 0; i < mix->region_count; i++)
        touched = rect_union(touched, rect_intersection(region_bounds(&mix->regions[i]), rect));
    return touched;
}

/* The pixels under bilinear samples at positions from `low` to `high`. */
static struct span sampled_span(double low, double high)
{
    return (struct span){(int)floor(low - 0.5 - SAMPLER_SLACK),
                         (int)floor(high - 0.5 + SAMPLER_SLACK) + 2};
}

double taps_length(const struct tap *taps, int count, struct point at)
{
    enum {
        CHORDS = 4
    };
    double length = 0;
    struct point from = affine_apply(&taps->transform, at.x, at.y);
    for (int i = 1; i <= CHORDS; i++) {
        struct point to = affine_apply(&taps[i * (count - 1) / CHORDS].transform, at.x, at.y);
        length += sqrt((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
        from = to;
    }
    return length;
}

bool tap_stretches(const struct tap *tap)
{
    const struct affine *t = &tap->transform;
    double stretch = fmax(fabs(t->xx - 1), fabs(t->yy - 1));
    return affine_keeps_axes(t) && stretch > 0 && stretch <= PASS_MAX_STRETCH;
}

struct rect tap_reads(const struct tap *tap, struct rect rect)
{
    const struct affine *t = &tap->transform;
    double half_x = (rect_width(rect) - 1) / 2.0, half_y = (rect_height(rect) - 1) / 2.0;
    struct point middle = affine_apply(t, rect.x.start + 0.5 + half_x, rect.y.start + 0.5 + half_y);
    double stretch = fmax(fabs(t->xx - 1), fabs(t->yy - 1));
    double margin = stretch > 0 && stretch <= PASS_MAX_STRETCH ? 1 : 0;
    double x = fabs(t->xx) * half_x + fabs(t->xy) * half_y + margin;
    double y = fabs(t->yx) * half_x + fabs(t->yy) * half_y + margin;
    return (struct rect){sampled_span(middle.x - x, middle.x + x),
                         sampled_span(middle.y - y, middle.y + y)};
}

static struct span axis_reads(const struct filter_axis *axis, struct span span)
{
    struct span reads = filter_window(axis, span.end - 1);
    int end = axis->uniform ? span.start + 1 : span.end;
    for (int output = span.start; output < end; output++)
        reads = span_union(reads, filter_window(axis, output));
    return reads;
}

static struct rect filter_reads(const struct pass *pass, int input, struct rect rect)
{
    (void)input;
    return (struct rect){axis_reads(&pass->filter[AXIS_X], rect.x),
                         axis_reads(&pass->filter[AXIS_Y], rect.y)};
}

static struct rect box_reads(const struct pass *pass, int input, struct rect rect)
{
    (void)input;
    int reach = (int)pass->box.radius + 1;
    return pass->box.axis == AXIS_X ? rect_grow(rect, reach, 0) : rect_grow(rect, 0, reach);
}

/* In pixels: how far to the side of a line the shifts of cpu/passes/shear.c may read. */
#define LINE_MARGIN 5

static struct rect line_reads(const struct pass *pass, int input, struct rect rect)
{
    (void)input;
    double x = pass->line.shift.x, y = pass->line.shift.y;
    struct tap from = {.transform = affine_shift(pass->line.from * x, pass->line.from * y)};
    struct tap to = {.transform = affine_shift(pass->line.to * x, pass->line.to * y)};
    return rect_grow(rect_union(tap_reads(&from, rect), tap_reads(&to, rect)), LINE_MARGIN, 0);
}

static struct rect streak_reads(const struct pass *pass, int input, struct rect rect)
{
    (void)input;
    struct affine t = pass->streak.transform;
    int lean = pass->streak.lean, radius = pass->streak.radius;
    struct tap leaning = {.transform = {t.xx + lean * t.yx, t.xy + lean * t.yy,
                                        t.x0 + lean * (t.y0 - 0.5), t.yx, t.yy, t.y0}};
    return rect_grow(tap_reads(&leaning, rect), abs(lean) * (radius + 2), radius);
}

static struct rect taps_reads(const struct pass *pass, int input, struct rect rect)
{
    struct rect reads = {0};
    for (int i = 0; i < pass->taps.count; i++) {
        if (pass->taps.list[i].input == input)
            reads = rect_union(reads, tap_reads(&pass->taps.list[i], rect));
    }
    int slack = pass->taps.liberty == TAPS_AS_SHIFTS ? 3 : pass->taps.liberty != TAPS_EXACT ? 2 : 0;
    return rect_grow(reads, slack, slack);
}

static struct rect trace_reads(const struct pass *pass, int input, struct rect rect)
{
    (void)input;
    struct rect reads = {0};
    for (int i = 0; i < pass->trace.count; i++)
        reads = rect_union(
            reads, tap_reads(&(struct tap){.transform = pass->trace.moments[i].pose}, rect));
    return reads;
}

/* Replaces empty `reads` by one pixel, since every pass must be needed somewhere. */
static struct rect or_first_pixel(struct rect reads, struct rect rect)
{
    return rect_is_empty(reads)
               ? (struct rect){{rect.x.start, rect.x.start + 1}, {rect.y.start, rect.y.start + 1}}
               : reads;
}

static struct rect mix_reads(const struct pass *pass, int input, struct rect rect)
{
    return or_first_pixel(
        pass->mix.mode == MIX_WITHIN && input > 0 ? mix_touches(&pass->mix, rect) : rect, rect);
}

struct point displacement_field_scale(const struct pass *pass)
{
    struct rect field = pass->inputs[1]->frame;
    return (struct point){(double)rect_width(field) / rect_width(pass->frame),
                          (double)rect_height(field) / rect_height(pass->frame)};
}

static struct rect displace_reads(const struct pass *pass, int input, struct rect rect)
{
    const struct displacement *how = &pass->displace;
    if (input == 1 && how->field == FIELD_REGIONS)
        return rect;
    if (input == 1) {
        struct point scale = displacement_field_scale(pass);
        return rect_intersection(
            (struct rect){sampled_span(rect.x.start * scale.x, rect.x.end * scale.x),
                          sampled_span(rect.y.start * scale.y, rect.y.end * scale.y)},
            pass->inputs[1]->frame);
    }
    struct rect bent = how->field == FIELD_REGIONS ? (struct rect){0} : rect;
    int overhang = displacement_overhang(how), reach = (int)how->glass.reach + 2;
    for (int i = 0; i < how->region_count; i++)
        bent = rect_union(bent, rect_intersection(rect, rect_grow(region_bounds(&how->regions[i]),
                                                                  overhang, overhang)));
    return rect_grow(or_first_pixel(bent, rect), reach, reach);
}

static struct rect distance_reads(const struct pass *pass, int input, struct rect rect)
{
    (void)input;
    return rect_grow(rect, distance_reach(pass), distance_reach(pass));
}

/* A running sum starts a pixel early. */
static struct rect aperture_reads(const struct pass *pass, int input, struct rect rect)
{
    (void)input;
    return rect_grow(rect, pass->aperture.reach + 1, pass->aperture.reach);
}

static struct rect planes_reads(const struct pass *pass, int input, struct rect rect)
{
    bool joins = pass->planes.plane == JOINS_PLANES;
    int plane = joins ? input : pass->planes.plane;
    if (plane != 1 && plane != 2)
        return rect;
    int x = pass->planes.coding->axes[AXIS_X].shift, y = pass->planes.coding->axes[AXIS_Y].shift;
    return joins ? (struct rect){{(rect.x.start >> x) - x, ((rect.x.end - 1) >> x) + 1 + x},
                                 {(rect.y.start >> y) - y, ((rect.y.end - 1) >> y) + 1 + y}}
                 : (struct rect){{(rect.x.start << x) - x, rect.x.end << x},
                                 {(rect.y.start << y) - y, rect.y.end << y}};
}

static struct rect reads_in_place(const struct pass *pass, int input, struct rect rect)
{
    (void)pass, (void)input;
    return rect;
}

static struct rect reads_anywhere(const struct pass *pass, int input, struct rect rect)
{
    (void)rect;
    return pass->inputs[input]->frame;
}

static int filter_cost(const struct pass *pass)
{
    double inputs = (double)rect_area(pass->inputs[0]->frame) / (double)rect_area(pass->frame);
    return (int)inputs + pass->filter[AXIS_X].stride + pass->filter[AXIS_Y].stride;
}

/* The weights of a line that the CPU shears. Any other line is rewritten before it is costed. */
static int line_cost(const struct pass *pass)
{
    (void)pass;
    return 10;
}

static int taps_cost(const struct pass *pass)
{
    return pass->taps.count;
}

static int aperture_cost(const struct pass *pass)
{
    return 3 * pass->aperture.reach + 1;
}

/* Most of a pane is flat, but where panes crowd, each ray visits them all. */
static int displace_cost(const struct pass *pass)
{
    const struct displacement *how = &pass->displace;
    return how->field == FIELD_REGIONS ? 40 * how->crowding - 32 : RAYS_COST;
}

static int distance_cost(const struct pass *pass)
{
    return 8 + 2 * distance_reach(pass);
}

static int tone_cost(const struct pass *pass)
{
    (void)pass;
    return TONE_COST;
}

static int method_cost(const struct pass *pass)
{
    return pass->step.cost      ? pass->step.cost
           : pass_is_data(pass) ? DATA_STEP_COST
                                : COLOUR_STEP_COST;
}

static const struct {
    struct rect (*reads)(const struct pass *pass, int input, struct rect rect);
    int (*cost)(const struct pass *pass); /* NULL for a small, constant cost */
    enum method method;                   /* unused for a method's step, which names its own */
} kinds[PASS_KINDS] = {
    [PASS_SOURCE] = {.method = METHOD_TRANSFER},
    [PASS_FILTER] = {filter_reads, filter_cost, METHOD_FILTER},
    [PASS_BOX] = {box_reads, NULL, METHOD_TAPS},
    [PASS_LINE] = {line_reads, line_cost, METHOD_TAPS},
    [PASS_STREAK] = {streak_reads, NULL, METHOD_TAPS},
    [PASS_TAPS] = {taps_reads, taps_cost, METHOD_TAPS},
    [PASS_TRACE] = {trace_reads, method_cost, METHOD_TAPS},
    [PASS_MIX] = {mix_reads, NULL, METHOD_MIX},
    [PASS_COLOUR] = {reads_in_place, NULL, METHOD_COLOUR},
    [PASS_VELOCITY] = {reads_anywhere, .cost = method_cost},
    [PASS_FLOW] = {reads_anywhere, .cost = method_cost},
    [PASS_APERTURE] = {aperture_reads, aperture_cost, METHOD_TAPS},
    [PASS_LENS] = {reads_anywhere, .cost = method_cost},
    [PASS_RECODE] = {reads_in_place, NULL, METHOD_YUV},
    [PASS_PLANES] = {planes_reads, NULL, METHOD_YUV},
    [PASS_TONE] = {reads_in_place, tone_cost, METHOD_COLOUR},
    [PASS_DISPLACE] = {displace_reads, displace_cost, METHOD_DISPLACEMENT},
    [PASS_DISTANCE] = {distance_reads, distance_cost, METHOD_DISPLACEMENT},
};

struct rect pass_reads(const struct pass *pass, int input, struct rect rect)
{
    return kinds[pass->kind].reads(pass, input, rect);
}

void pass_take_roles(struct pass *pass, struct pass *const *inputs, int roles)
{
    pass->input_count = 0;
    for (int role = 0; role < roles; role++) {
        pass->step.roles[pass->input_count] = (unsigned char)role;
        pass->inputs[pass->input_count] = inputs[role];
        pass->input_count += inputs[role] != NULL;
    }
}

void pass_inputs_by_role(const struct pass *pass, struct pass *inputs[PASS_MAX_INPUTS])
{
    for (int role = 0; role < PASS_MAX_INPUTS; role++)
        inputs[role] = NULL;
    for (int i = 0; i < pass->input_count; i++)
        inputs[pass->step.roles[i]] = pass->inputs[i];
}

enum method pass_method(const struct pass *pass)
{
    return pass_reads_anywhere(pass) ? pass->step.method : kinds[pass->kind].method;
}

bool pass_reads_mostly_in_place(const struct pass *pass)
{
    return pass->kind == PASS_MIX ||
           (pass->kind == PASS_DISPLACE && pass->displace.field == FIELD_REGIONS &&
            pass->displace.glass.bevel + pass->displace.glass.reach < NARROW_RIM &&
            pass->displace.glass.blend == MIN_BLEND);
}

bool pass_reads_anywhere(const struct pass *pass)
{
    return kinds[pass->kind].reads == reads_anywhere;
}

struct rect pass_clip(const struct pass *pass, struct rect rect)
{
    const struct slant *slant = &pass->slant;
    if (slant->per_row == 0)
        return rect;
    double top = slant->per_row * rect.y.start, bottom = slant->per_row * rect.y.end;
    rect.x.start = max_int(rect.x.start, (int)floor(slant->start + fmin(top, bottom)));
    rect.x.end = min_int(rect.x.end, (int)ceil(slant->end + fmax(top, bottom)));
    return rect;
}

int pass_cost(const struct pass *pass)
{
    return kinds[pass->kind].cost ? kinds[pass->kind].cost(pass) : PLAIN_COST;
}
