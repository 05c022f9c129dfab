/* Sets up a pass's draw, and issues it in parts that the pace allows. */
#include "gles/draw.h"

#include "base/counters.h"
#include "gles/passes/kinds.h"

#include <math.h>

/* In samples: what writing and encoding a texel costs. */
#define WRITE_COST 3
/* Only a part of a slanted pass's rectangle is drawn, so its lower bound is divided by this. */
#define SLANT_DIVISOR 16

static void cover(const struct painter *painter, const struct draw *draw, struct rect rect)
{
    const struct surface *target = &draw->target;
    struct slant slant = draw->pass ? draw->pass->slant : (struct slant){0};
    if (slant.per_row != 0) {
        rect = pass_clip(draw->pass, rect);
        double shift = slant.per_row * rect.y.start - rect.x.start, slack = fabs(slant.per_row) + 1;
        slant =
            (struct slant){slant.start + shift - slack, slant.end + shift + slack, slant.per_row};
    }
    int top = target->flipped ? target->texture->height - rect.y.end : rect.y.start - target->y;
    if (!rect_is_empty(rect))
        painter_cover(painter,
                      (struct rect){{rect.x.start - target->x, rect.x.end - target->x},
                                    {top, top + rect_height(rect)}},
                      slant);
}

void draw_count(const struct draw *draw, struct rect rect)
{
    uint64_t texels = 0;
    for (int y = rect.y.start; y < rect.y.end; y++) {
        struct rect row = {rect.x, {y, y + 1}};
        texels += (uint64_t)max_int(rect_width(draw->pass ? pass_clip(draw->pass, row) : row), 0);
    }
    counters.draws++;
    counters.texels_written += texels * (uint64_t)max_int(draw->step.planes, 1);
}

static struct cost texel_cost(const struct draw *draw)
{
    const struct pass *pass = draw->pass;
    double usual = pass ? pass_cost(pass) : 1;
    struct cost cost = draw->step.source                      ? draw->step.cost
                       : pass && gles_kinds[pass->kind]->cost ? gles_kinds[pass->kind]->cost(pass)
                                                              : (struct cost){usual, usual};
    return (struct cost){(cost.min + WRITE_COST) /
                             (pass && pass->slant.per_row != 0 ? SLANT_DIVISOR : 1),
                         cost.max + WRITE_COST};
}

bool draw_set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    draw->variant.kind = (int)(draw->pass ? draw->pass->kind : PASS_SOURCE);
    painter->state = PROGRAM_READY;
    if (!painter_aim(painter, draw, error) ||
        !gles_kinds[draw->variant.kind]->set_up(painter, draw, error))
        return false;
    const struct surface *input = &draw->inputs[0], *target = &draw->target;
    glUniform2i(painter->program->flips, input->flipped ? input->texture->height : 0,
                target->flipped ? target->texture->height : 0);
    return true;
}

static bool dispatch_part(struct painter *painter, const struct draw *draw, struct rect rect,
                          int64_t *done)
{
    int width = draw->step.group_width, height = draw->step.group_height;
    struct rect groups = {{rect.x.start / width, divide_up(rect.x.end, width)},
                          {rect.y.start / height, divide_up(rect.y.end, height)}};
    struct cost texel = texel_cost(draw);
    struct cost group = {texel.min * width * height, texel.max * width * height};
    painter_dispatch(painter, draw->rehearsal ? (struct rect){0}
                                              : pace_cut(&painter->pace, groups, 1, done, group));
    return draw->rehearsal || *done == rect_area(groups);
}

bool draw_part(struct painter *painter, const struct draw *draw, struct rect rect, int64_t *done)
{
    if (draw->step.group_width)
        return dispatch_part(painter, draw, rect, done);
    if (draw->rehearsal)
        painter_touch(painter);
    else /* cut at whole workgroups, and whole blocks of a rasteriser */
        cover(painter, draw, pace_cut(&painter->pace, rect, GROUP_SIDE, done, texel_cost(draw)));
    return draw->rehearsal || *done == rect_area(rect);
}
