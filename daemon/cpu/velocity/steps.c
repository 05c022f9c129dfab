#include "cpu/velocity/steps.h"

#include "cpu/velocity/exposure.h"
#include "cpu/velocity/mattes.h"
#include "cpu/velocity/records.h"
#include "cpu/velocity/residual.h"
#include "cpu/velocity/smear.h"
#include "shaders/velocity/instant.h"
#include "shaders/velocity/prepare.h"

static bool write_prepared(const struct view *to)
{
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int x = to->rect.x.start; x < to->rect.x.end; x++)
            PIXEL(view_at(to, x, y)) = prepare(x, y);
    }
    return true;
}

static void write_instant(Camera camera, Tile tile, const struct view *to)
{
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int x = to->rect.x.start; x < to->rect.x.end; x++)
            PIXEL(view_at(to, x, y)) = instant_pixel(camera, tile, x, y);
    }
}

/* `rect` lies in one tile. */
static bool write_tile(struct tiler *tiler, const struct pass *pass, const struct view *to,
                       struct rect rect)
{
    int step = pass->step.number;
    struct view part = step == STEP_MATTE ? *to : view_part(to, rect);
    if (step == STEP_SMEAR)
        return smear_tile(tiler, pass, &part);
    if (step == STEP_CORRECT)
        return correct_tile(tiler, read_camera(), &part);
    if (step == STEP_PREPARE)
        return write_prepared(&part);
    Tile tile = begin_tile(rect.x.start / TILE_SIDE, rect.y.start / TILE_SIDE);
    forget_sightings();
    if (step == STEP_MATTE && tile.count > 1)
        write_matte(tiler, pass, read_camera(), tile, rect);
    if (step == STEP_HIDDEN && has_hidden(tile))
        return write_hidden(tiler, read_camera(), tile, &part);
    if (step == STEP_INSTANT)
        write_instant(read_camera(), tile, &part);
    return step != STEP_EXPOSE || expose_tile(tiler, read_camera(), tile, &part);
}

bool VELOCITY_SYMBOL(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    if (!open_inputs(tiler, pass))
        return false;
    if (pass->step.number < STEP_MATTE || pass->step.number == STEP_CALIBRATE) {
        write_records(pass->step.number, to);
        return !out_of_scratch;
    }
    if (pass->step.number >= STEP_ALIGN && pass->step.number < STEP_CORRECT)
        return write_residual(pass->step.number, to);
    unsigned char *mark = tiler->scratch;
    for (int y = to->rect.y.start & -TILE_SIDE; y < to->rect.y.end; y += TILE_SIDE) {
        for (int x = to->rect.x.start & -TILE_SIDE; x < to->rect.x.end; x += TILE_SIDE) {
            struct rect tile = {{x, x + TILE_SIDE}, {y, y + TILE_SIDE}};
            if (!write_tile(tiler, pass, to, rect_intersection(tile, to->rect)))
                return false;
            tiler->scratch = mark;
        }
    }
    return !out_of_scratch;
}
