/* Draws a PASS_TAPS with shaders/taps.glsl. */
#include "gles/painter.h"
#include "shaders.h"

/* Loops of up to this many taps are compiled for their count. A software renderer is then much
 * faster. */
#define MAX_UNROLLED 12

/* Warms up the program for every count of taps, since other strengths of a blur differ only in
 * that. */
static bool rehearse_counts(struct painter *painter, struct draw draw, struct error *error)
{
    for (int taps = 0; taps <= MAX_UNROLLED; taps++) {
        draw.variant.unrolled_taps = taps;
        if (!painter_use(painter, &draw, shader_taps, error))
            return false;
        painter_touch(painter);
    }
    return true;
}

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    const struct pass *pass = draw->pass;
    float vectors[PASS_MAX_TAPS][8] = {0};
    int split = 0;
    for (int i = 0; i < pass->taps.count; i++) {
        const struct tap *tap = &pass->taps.list[i];
        const struct affine *t = &tap->transform;
        const struct surface *input = &draw->inputs[tap->input];
        struct point origin = affine_apply(t, draw->target.x, draw->target.y);
        double width = input->texture->width, height = input->texture->height;
        const double values[] = {
            t->xx / width,  t->xy / width,  (origin.x - input->x) / width, tap->weight,
            t->yx / height, t->yy / height, (origin.y - input->y) / height};
        for (int n = 0; n < COUNT_OF(values); n++)
            vectors[i][n] = (float)values[n];
        split += tap->input == 0;
    }

    struct variant *variant = &draw->variant;
    variant->two_inputs = pass->input_count > 1;
    variant->unrolled_taps = !variant->two_inputs && split <= MAX_UNROLLED ? split : 0;
    for (int i = 0; i < pass->input_count; i++)
        variant->fades |= (pass->edge == EDGE_TRANSPARENT && pass->inputs[i]->bounded) << i;
    painter_bind_filtered(painter, draw, variant);
    if (!painter_use(painter, draw, shader_taps, error))
        return false;
    glUniform1i(painter->program->split, split);
    glUniform1i(painter->program->count, pass->taps.count);
    glBufferData(GL_UNIFORM_BUFFER, sizeof vectors, vectors, GL_STREAM_DRAW);
    return !draw->rehearsal || variant->two_inputs || rehearse_counts(painter, *draw, error);
}

const struct gles_kind gles_taps = {.set_up = set_up};
