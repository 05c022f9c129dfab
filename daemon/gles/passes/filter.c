/* Draws a PASS_FILTER one axis at a time: as taps if it is uniform, and else from a table. */
#include "plan/filter.h"
#include "gles/painter.h"
#include "shaders.h"

#include <stdlib.h>

/* Two neighbouring pixels in one bilinear sample. Their weights must not differ in sign. */
struct merged_pair {
    double offset; /* from the first pixel, 0 to 1 */
    float weight;
};

/* Merges weights[index] with the next one, if `count` leaves one. */
static struct merged_pair merge_pair(const float *weights, int index, int count)
{
    float next = index + 1 < count ? weights[index + 1] : 0, sum = weights[index] + next;
    return (struct merged_pair){sum != 0 ? next / sum : 0, sum};
}

static int filter_table_texels(const struct filter_axis *filter)
{
    return divide_up(filter->stride, filter->has_lobes ? 2 : 4);
}

static int filter_table_rows(const struct filter_axis *filter)
{
    return divide_up(span_length(filter->outputs) * filter_table_texels(filter), TABLE_WIDTH);
}

/* Makes a tap for each pair of adjacent pixels, from `start` on. Returns how many taps. */
static int paired_taps(struct tap *taps, enum axis axis, int start, const float *weights, int count)
{
    for (int i = 0; i < count; i += 2) {
        struct merged_pair pair = merge_pair(weights, i, count);
        taps[i / 2] = tap_along(axis, start + i + pair.offset, pair.weight, 0);
    }
    return divide_up(count, 2);
}

static struct pass *rewrite_axis(struct plan *plan, struct pass *input, const struct pass *filter,
                                 enum axis axis)
{
    const struct filter_axis *along = &filter->filter[axis];
    if (!along->uniform)
        return plan_filter_axis(plan, input, filter, axis);
    if (along->stride == 1)
        return input;

    int count = span_length(along->windows[0]);
    struct tap taps[PASS_MAX_TAPS];
    struct pass *pass = plan_taps(
        plan, input, taps, paired_taps(taps, axis, along->windows[0].start, along->weights, count));
    if (pass)
        *(axis == AXIS_X ? &pass->frame.x : &pass->frame.y) = along->outputs;
    return pass;
}

static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    return rewrite_axis(plan, rewrite_axis(plan, pass->inputs[0], pass, AXIS_Y), pass, AXIS_X);
}

/* The one axis that a rewritten filter works along. */
static enum axis filtered_axis(const struct pass *pass)
{
    return pass->filter[AXIS_X].uniform ? AXIS_Y : AXIS_X;
}

/* Uploads the table of weights that shaders/filter.glsl describes. */
static bool upload_table(struct painter *painter, struct draw *draw, enum axis axis, int texels,
                         struct error *error)
{
    const struct filter_axis *filter = &draw->pass->filter[axis];
    const struct surface *input = &draw->inputs[0];
    int origin = axis == AXIS_X ? input->x : input->y;
    double size = axis == AXIS_X ? input->texture->width : input->texture->height;
    int rows = filter_table_rows(filter);

    draw->table = texture_take_roomy(&painter->textures, GL_RGBA32F, TABLE_WIDTH, rows, error);
    if (!draw->table)
        return false;
    float *table = calloc((size_t)rows * TABLE_WIDTH, 4 * sizeof(float)), *at = table;
    if (!table)
        return fail_memory(error);
    for (int output = filter->outputs.start; output < filter->outputs.end; output++) {
        struct span window = filter_window(filter, output);
        /* Weights of both signs cannot share a sample. */
        int step = filter->has_lobes ? 1 : 2;
        for (int i = 0; i < 2 * step * texels; i += step) {
            struct merged_pair pair = {-i, 0};
            if (i < span_length(window))
                pair = merge_pair(filter_weights(filter, output), i,
                                  min_int(i + step, span_length(window)));
            *at++ = (float)((window.start - origin + i + pair.offset + 0.5) / size);
            *at++ = pair.weight;
        }
    }
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, TABLE_WIDTH, rows, GL_RGBA, GL_FLOAT, table);
    free(table);
    return true;
}

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    enum axis axis = filtered_axis(draw->pass);
    const struct filter_axis *filter = &draw->pass->filter[axis];
    int texels = filter_table_texels(filter);
    if (!draw->table && !upload_table(painter, draw, axis, texels, error))
        return false;

    painter_bind_filtered(painter, draw, &draw->variant);
    if (!painter_use(painter, draw, shader_filter, error))
        return false;
    const struct program *program = painter->program;
    painter_bind(1, draw->table, painter->exact_sampler);
    const struct surface *input = &draw->inputs[0], *target = &draw->target;
    glUniform1i(program->count, texels);
    glUniform2f(program->axis, (float)(axis == AXIS_X), (float)(axis == AXIS_Y));
    glUniform4i(program->origins, (axis == AXIS_X ? target->x : target->y) - filter->outputs.start,
                axis == AXIS_X ? target->y - input->y : target->x - input->x, 0, 0);
    return true;
}

static struct cost cost(const struct pass *pass)
{
    double samples = 3 * filter_table_texels(&pass->filter[filtered_axis(pass)]);
    return (struct cost){samples, samples};
}

static int table_rows(const struct pass *pass)
{
    return filter_table_rows(&pass->filter[filtered_axis(pass)]);
}

const struct gles_kind gles_filter = {rewrite, set_up, cost, .table_rows = table_rows};
