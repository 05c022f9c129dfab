#include "cpu/passes/group.h"

#include <math.h>

/* Neighbouring taps share pixels, and a term for one of those is among the last few. */
#define MERGE_DEPTH 8

struct stencil {
    int terms;
    ptrdiff_t offsets[8 * GROUP_TAPS];
    float weights[2][8 * GROUP_TAPS]; /* at half steps, for even and for odd outputs */
};

static bool is_step(double along, double across)
{
    return across == 0 && (along == 0.5 || along == 1 || along == 2);
}

bool tap_is_stencil(const struct tap *tap)
{
    const struct affine *t = &tap->transform;
    return is_step(t->xx, t->yx) || is_step(t->yx, t->xx) || is_step(t->xy, t->yy);
}

static void add_term(struct stencil *stencil, ptrdiff_t offset, int parity, double weight)
{
    if (fabs(weight) < 1e-9)
        return;
    int n = stencil->terms - 1, oldest = max_int(0, stencil->terms - MERGE_DEPTH);
    while (n >= oldest && stencil->offsets[n] != offset)
        n--;
    if (n < oldest) {
        n = stencil->terms++;
        stencil->offsets[n] = offset;
        stencil->weights[0][n] = stencil->weights[1][n] = 0;
    }
    stencil->weights[parity][n] += (float)weight;
}

/* For the row that starts at output pixel (x, y). */
static void build(struct stencil *stencil, const struct group *group, int x, int y)
{
    const struct view *from = &group->from;
    int parities = group->taps->transform.xx == 0.5 ? 2 : 1;
    stencil->terms = 0;
    for (const struct tap *tap = group->taps; tap < group->taps + group->count; tap++) {
        for (int parity = 0; parity < parities; parity++) {
            struct point at = affine_apply(&tap->transform, x + parity + 0.5, y + 0.5);
            double across = at.x - 0.5 - from->rect.x.start, down = at.y - 0.5 - from->rect.y.start;
            int column = (int)across, row = (int)down;
            double right = across - column, lower = (down - row) * tap->weight;
            double upper = tap->weight - lower;
            ptrdiff_t offset = row * from->stride + (ptrdiff_t)from->pitch * column;
            add_term(stencil, offset, parity, upper * (1 - right));
            add_term(stencil, offset + from->pitch, parity, upper * right);
            add_term(stencil, offset + from->stride, parity, lower * (1 - right));
            add_term(stencil, offset + from->stride + from->pitch, parity, lower * right);
        }
    }
}

static void run_rows(const struct tiler *tiler, const struct group *group, const struct view *to)
{
    const struct affine *transform = &group->taps->transform;
    const struct kernels *kernels = tiler->kernels;
    bool slides = affine_is_shift(transform);
    int width = rect_width(to->rect);
    struct stencil stencil;
    for (int row = 0; row < rect_height(to->rect); row++) {
        if (row == 0 || !slides)
            build(&stencil, group, to->rect.x.start, to->rect.y.start + row);
        struct view band = view_band(to, to->rect.y.start + row, 1);
        float *line = band.pixels;
        const float *from = group->from.pixels + (slides ? row * group->from.stride : 0);
        if (transform->xx == 0.5)
            kernels->weigh_doubling(line, from, stencil.offsets, stencil.weights[0],
                                    stencil.weights[1], stencil.terms, width, group->add);
        else
            (transform->xx == 1 ? kernels->weigh : kernels->weigh_halving)(
                line, from, stencil.offsets, stencil.weights[0], stencil.terms, width, group->add);
        tile_drain(tiler, &band);
    }
}

bool run_stencil(struct tiler *tiler, const struct group *group, const struct view *to)
{
    const struct affine *first = &group->taps->transform;
    if (affine_is_shift(first) && run_columns(tiler, group, to))
        return true;
    if (is_step(first->xx, first->yx)) {
        run_rows(tiler, group, to);
        return true;
    }

    /* The kernels run along rows, so the side that has the steps down its columns is transposed. */
    bool input = is_step(first->yx, first->xx);
    struct tap taps[GROUP_TAPS] = {0};
    for (int i = 0; i < group->count; i++) {
        struct affine t = group->taps[i].transform;
        taps[i] = group->taps[i];
        taps[i].transform = input ? (struct affine){t.yx, t.yy, t.y0, t.xx, t.xy, t.x0}
                                  : (struct affine){t.xy, t.xx, t.x0, t.yy, t.yx, t.y0};
    }
    const struct view *original = input ? &group->from : to;
    struct view turned;
    if (!tile_allocate_view(tiler, (struct rect){original->rect.y, original->rect.x}, &turned))
        return false;
    if (input || group->add)
        tile_transpose(tiler, &turned, original);
    run_rows(tiler, &(struct group){taps, group->count, input ? turned : group->from, group->add},
             input ? to : &turned);
    if (!input)
        tile_transpose(tiler, to, &turned);
    return true;
}
