#include "cpu/schedule/schedule.h"

#include "cpu/passes/kinds.h"
#include "cpu/schedule/layout.h"
#include "cpu/schedule/precision.h"
#include "plan/filter.h"

#include <math.h>

/* How many times its own area a pass may be recomputed before it is stored instead. */
#define MAX_OVERLAP 1.5
/* Bounds the scratch memory. */
#define MAX_FUSED 8

/* A stage that reads this many bytes of stored passes takes in no further mix, so that the terms of
 * a long sum do not all have to exist at once. */
#define MAX_STORED_INPUTS ((int64_t)30 << 20)
/* In samples, of a nanosecond or two each. */
#define MAX_TILE_WORK 2e6

#define CORNERS 4

/* Where a pass is computed, and what the tiles in that stage's corners ask of it. The corners are
 * where a zoom or a spin reaches furthest. */
struct placement {
    struct stage *stage;
    bool stored;
    int depth;
    int last_read;    /* the stage */
    double tile_area; /* of a tile, in this pass's pixels */
    struct rect asked[CORNERS];
};

/* Sets the tile that suits a pass, and returns whether the usual one would not do. */
static bool choose_tile(const struct pass *pass, int *width, int *height)
{
    const struct cpu_kind *kind = cpu_kinds[pass->kind];
    *width = TILE_WIDTH;
    *height = TILE_HEIGHT;
    return kind->shape_tile && kind->shape_tile(pass, width, height);
}

static void start_stage(struct stage *stage, struct placement *place)
{
    choose_tile(stage->pass, &stage->tile_width, &stage->tile_height);
    /* For as many bytes, if its inputs too turn out to suit fixed point. */
    stage->tile_width *= stage->fixed ? 2 : 1;
    struct rect rect = stage->rect;
    int width = min_int(stage->tile_width, rect_width(rect));
    int height = min_int(stage->tile_height, rect_height(rect));
    *place = (struct placement){stage, !stage->output, .last_read = place->last_read,
                                .tile_area = (double)width * height};
    for (int i = 0; i < CORNERS; i++) {
        int x = i & 1 ? rect.x.end - width : rect.x.start;
        int y = i & 2 ? rect.y.end - height : rect.y.start;
        place->asked[i] = (struct rect){{x, x + width}, {y, y + height}};
    }
}

/* The part of a pass that stands for `rect`. */
static struct rect within(const struct pass *pass, struct rect rect)
{
    return pass->bounded ? (struct rect){edge_fold_span(EDGE_CLAMP, pass->frame.x, rect.x),
                                         edge_fold_span(EDGE_CLAMP, pass->frame.y, rect.y)}
                         : rect;
}

/* Returns whether the input is better off inside its reader's tiles. */
static bool try_fusing(const struct plan *plan, const struct pass *reader, int input,
                       const struct placement *outer, struct placement *inner)
{
    const struct pass *pass = reader->inputs[input];
    *inner = (struct placement){
        .stage = outer->stage,
        .depth = outer->depth + 1,
        .last_read = inner->last_read,
        .tile_area = outer->tile_area * pass_density(reader),
    };
    double largest = 0;
    for (int i = 0; i < CORNERS; i++) {
        struct rect asked = pass_reads_mostly_in_place(reader)
                                ? outer->asked[i]
                                : pass_reads(reader, input, outer->asked[i]);
        largest = fmax(largest, (double)rect_area(asked));
        inner->asked[i] = within(pass, asked);
    }
    if (pass->kind == PASS_SOURCE)
        return !plan->in_place || pass_is_data(pass);
    bool recodes_source = pass->kind == PASS_RECODE && pass->inputs[0]->kind == PASS_SOURCE;
    /* The steps of estimating motion fetch just the colours that they need. */
    if (pass_reads_anywhere(reader))
        return reader->kind == PASS_FLOW && recodes_source;
    /* A matrix costs less to apply again than floats do to store. */
    if (recodes_source && !pass->recode->converts)
        return true;

    /* Each group of taps would compute it anew. */
    bool regroups = reader->kind == PASS_TAPS && reader->taps.count > GROUP_TAPS;
    int width, height;
    return pass->reader_count == 1 && reader->kind != PASS_STREAK && reader->kind != PASS_LINE &&
           !regroups && inner->depth < MAX_FUSED && pass_density(reader) <= 2 &&
           largest <= MAX_OVERLAP * inner->tile_area && !choose_tile(pass, &width, &height);
}

/* Of rendering `rect`, with all that is computed in the same tiles. */
static double tile_work(const struct placement *places, const struct pass *pass, struct rect rect)
{
    double area = (double)rect_area(rect),
           work = area * (pass->kind == PASS_FILTER ? 2 : pass_cost(pass));
    for (int n = 0; n < pass->input_count; n++) {
        const struct pass *input = pass->inputs[n];
        bool fused = !places[input->index].stored && input->kind != PASS_SOURCE;
        bool same = pass_reads_mostly_in_place(pass);
        if (!fused && (pass->kind == PASS_TAPS || pass->kind == PASS_DISPLACE))
            continue;
        struct rect reads = same ? rect : pass_reads(pass, n, rect);
        if (pass->kind == PASS_FILTER)
            work += (double)rect_height(rect) *
                    ((double)rect_width(reads) * pass->filter[AXIS_Y].stride +
                     (double)rect_width(rect) * pass->filter[AXIS_X].stride) /
                    4;
        work += fused ? tile_work(places, input, within(input, reads)) : (double)rect_area(reads);
    }
    return work;
}

/* Halves the tile, by whichever side saves more, until the one in the middle is quick enough. */
static void bound_tile(struct stage *stage, const struct placement *places)
{
    struct rect rect = stage->rect;
    for (;;) {
        int width = min_int(stage->tile_width, rect_width(rect));
        int height = min_int(stage->tile_height, rect_height(rect));
        int x = rect.x.start + (rect_width(rect) - width) / 2;
        int y = rect.y.start + (rect_height(rect) - height) / 2;
        struct rect tile = {{x, x + width}, {y, y + height}}, left = tile, top = tile;
        double work = tile_work(places, stage->pass, tile);
        if (work <= MAX_TILE_WORK)
            return;
        left.x.end = x + divide_up(width, 2);
        top.y.end = y + divide_up(height, 2);
        double narrower = tile_work(places, stage->pass, left),
               lower = tile_work(places, stage->pass, top);
        if (fmin(narrower, lower) > 0.9 * work)
            return;
        if (narrower < lower)
            stage->tile_width = rect_width(left);
        else
            stage->tile_height = rect_height(top);
    }
}

bool schedule_build(struct schedule *schedule, struct plan *plan)
{
    /* Stages are found last to first, and fill the array from its end. */
    int capacity = plan->pass_count + plan->output_count, next = capacity;
    struct stage *stages = plan_allocate(plan, capacity, sizeof *stages);
    struct placement *places = plan_allocate(plan, plan->pass_count, sizeof *places);
    const bool *suits = passes_that_suit_fixed_point(plan);
    if (plan->error.code)
        return false;

    for (int i = plan->output_count - 1; i >= 0; i--) {
        const struct plan_output *output = &plan->outputs[i];
        const struct pass *pass = output->pass;
        struct placement *place = &places[pass->index];
        stages[--next] = (struct stage){
            .pass = pass, .output = output, .rect = output->rect, .fixed = suits[pass->index]};
        start_stage(&stages[next], place);
        place->stored = pass->kind == PASS_SOURCE ? plan->in_place && !pass_is_data(pass)
                                                  : pass->reader_count > 1 || pass_is_data(pass);
        place->last_read = max_int(place->last_read, next);
    }

    for (int i = plan->pass_count - 1; i >= 0 && plan_may_go_on(plan); i--) {
        const struct pass *pass = plan->order[i];
        struct placement *place = &places[i];
        place->stored |= pass->kind == PASS_MIX && place->depth > 0 &&
                         place->stage->stored_inputs > MAX_STORED_INPUTS;
        if (place->stored) {
            if (pass->reader_count == 1)
                place->stage->stored_inputs +=
                    rect_area(pass->needed) *
                    (int64_t)storage_pixel_size(plan_storage_of(plan, pass));
            stages[--next] = (struct stage){.pass = pass,
                                            .rect = pass->needed,
                                            .last_stage = place->last_read,
                                            .fixed = suits[i]};
            start_stage(&stages[next], place);
        }

        for (int n = 0; n < pass->input_count; n++) {
            struct placement *inner = &places[pass->inputs[n]->index];
            inner->stored = !try_fusing(plan, pass, n, place, inner);
            place->stage->fixed &= suits[pass->inputs[n]->index] ||
                                   (inner->stored && pass->inputs[n]->type == TYPE_COLOUR);
            inner->last_read = max_int(inner->last_read, (int)(place->stage - stages));
        }
    }

    *schedule = (struct schedule){capacity - next, stages + next, 0};
    for (int i = next; i < capacity && plan_may_go_on(plan); i++) {
        stages[i].last_stage -= next;
        stages[i].tile_width /= suits[stages[i].pass->index] && !stages[i].fixed ? 2 : 1;
        if (!pass_reads_anywhere(stages[i].pass) &&
            (!stages[i].output || !places[stages[i].pass->index].stored))
            bound_tile(&stages[i], places);
        if (stages[i].output && image_is_yuv(stages[i].output->image)) {
            /* No two tiles may share a sample of chroma. */
            stages[i].tile_width += stages[i].tile_width % 2;
            stages[i].tile_height += stages[i].tile_height % 2;
        }
    }
    return schedule_lay_out(schedule, plan);
}

int stage_tile_count(const struct stage *stage)
{
    return divide_up(rect_width(stage->rect), stage->tile_width) *
           divide_up(rect_height(stage->rect), stage->tile_height);
}

struct rect stage_tile(const struct stage *stage, int index)
{
    int columns = divide_up(rect_width(stage->rect), stage->tile_width);
    int x = stage->rect.x.start + index % columns * stage->tile_width;
    int y = stage->rect.y.start + index / columns * stage->tile_height;
    struct rect tile = {{x, x + stage->tile_width}, {y, y + stage->tile_height}};
    return rect_intersection(tile, stage->rect);
}
