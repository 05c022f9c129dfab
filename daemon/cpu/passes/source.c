#include "cpu/tile/planes.h"

static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    (void)pass;
    *width = 16 * TILE_WIDTH;
    *height = TILE_HEIGHT / 4;
    return false;
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct image *image = pass->source;
    if (image_is_yuv(image))
        return planes_read(tiler, pass, to);
    struct coding coding = plan_source_coding(tiler->plan, pass);
    int x = to->rect.x.start, width = rect_width(to->rect);
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        tile_prefetch_row(image, x, y, width);
        if (pass_is_data(pass))
            tiler->kernels->load_data(view_at(to, x, y), image_at(image, x, y), width,
                                      image->format, pass->type == TYPE_VECTORS);
        else
            tiler->kernels->load(view_at(to, x, y), image_at(image, x, y), width, image->format,
                                 coding);
    }
    return true;
}

static int roundings(const struct pass *pass)
{
    const struct image *image = pass->source;
    return pixel_format_has_bytes(image->format) && image->alpha != ALPHA_STRAIGHT ? 0
                                                                                   : NEEDS_FLOATS;
}

static bool has_pairs(const struct tiler *tiler, const struct pass *pass, struct rect pairs)
{
    (void)pairs;
    return tile_is_fixed(tiler) && image_is_yuv(pass->source);
}

const struct cpu_kind cpu_source = {.roundings = roundings,
                                    .shape_tile = shape_tile,
                                    .render = render,
                                    .has_pairs = has_pairs,
                                    .render_pairs = planes_read_pairs};
