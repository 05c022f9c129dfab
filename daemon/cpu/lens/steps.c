#include "cpu/lens/stack.h"

#define EACH_PIXEL_OF(rect)                             \
    for (int y = (rect).y.start; y < (rect).y.end; y++) \
        for (int x = (rect).x.start; x < (rect).x.end; x++)

/* Of a pass of one float a pixel. */
INLINE float *scalar_at(const struct view *to, int x, int y)
{
    return view_at(to, to->rect.x.start, y) + (x - to->rect.x.start);
}

/* find_radius, with each pixel's own radius worked out once. */
static bool write_radii(struct tiler *tiler, const struct view *to)
{
    struct rect around = rect_grow(to->rect, 1, 1);
    ptrdiff_t stride = rect_width(around);
    float *radii = tile_allocate(tiler, (size_t)rect_area(around) * sizeof *radii), *at = radii,
          focus = find_focus();
    if (!radii)
        return false;
    EACH_PIXEL_OF(around) *at++ = radius_for(x, y, focus);
    EACH_PIXEL_OF(to->rect)
    {
        at = radii + (y - around.y.start) * stride + x - around.x.start;
        *scalar_at(to, x, y) = widened(*at, min(min(at[-1], at[1]), min(at[-stride], at[stride])));
    }
    return true;
}

/* Whether all of a run is far enough from a further surface to hide nothing. */
INLINE bool hides_nothing(int x, int y)
{
    if (x < 2 || y < 2 || x + VEC_FLOATS + 2 > WIDTH_OF(RADII) || y + 2 >= HEIGHT_OF(RADII))
        return false;
    vec own = scalars_at(RADII, x, y);
    vec furthest = vec_max(vec_max(scalars_at(RADII, x - 2, y), scalars_at(RADII, x + 2, y)),
                           vec_max(scalars_at(RADII, x, y - 2), scalars_at(RADII, x, y + 2)));
    return !vec_bits((furthest > BEYOND_SURFACE(own, vec_abs(own))) | (own < SEE_THROUGH));
}

static void write_matte(const struct view *to)
{
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int left = to->rect.x.start; left < to->rect.x.end; left += (int)VEC_FLOATS) {
            int count = min_int((int)VEC_FLOATS, to->rect.x.end - left);
            bool none = hides_nothing(left, y);
            for (int x = left; x < left + count; x++)
                *scalar_at(to, x, y) = none ? 0 : pack_matte(find_hidden(x, y));
        }
    }
}

static bool write_level(struct tiler *tiler, const struct view *to, int step)
{
    struct rect rect = {to->rect.x,
                        {to->rect.y.start / LEVEL_TEXELS, to->rect.y.end / LEVEL_TEXELS}};
    int size = 1 << (int)lens.level, half = step == LENS_SPLIT ? size / 2 : 0;
    int bands = bands_in((struct rect){{rect.x.start * size - half, rect.x.end * size + half},
                                       {rect.y.start * size - half, rect.y.end * size + half}});
    size_t count = (size_t)rect_area(rect);
    Light *near = tile_allocate(tiler, 2 * count * sizeof *near);
    if (!near)
        return false;
    for (int side = 0; side < 2; side++) {
        Light *lights = near + (side ? count : 0);
        if (!has_side(bands, (int)lens.level, side))
            memset(lights, 0, count * sizeof *lights);
        else if (!(step == LENS_SPLIT ? split_side(tiler, lights, side, rect)
                                      : spread_side(tiler, lights, side, rect, bands)))
            return false;
    }
    EACH_PIXEL_OF(rect)
    {
        PIXEL(view_at(to, x, LEVEL_TEXELS * y)) = near->colour;
        PIXEL(view_at(to, x, LEVEL_TEXELS * y + 1)) = near[count].colour;
        PIXEL(view_at(to, x, LEVEL_TEXELS * y + 2)) = covers_of(*near, near[count]);
        near++;
    }
    return true;
}

bool LENS_SYMBOL(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    if (pass->step.number == LENS_LIGHT && pass->step.settings.lens.highlights == 0)
        return tile_render(tiler, pass->inputs[0], EDGE_CLAMP, to);
    if (!open_inputs(tiler, pass, to->rect))
        return false;
    switch (pass->step.number) {
    case LENS_FIT:
        EACH_PIXEL_OF(to->rect)
        {
            if (pass->type == TYPE_SCALAR)
                *scalar_at(to, x, y) = fit(x, y)[0];
            else
                PIXEL(view_at(to, x, y)) = fit(x, y);
        }
        return true;
    case LENS_DISPARITY:
        EACH_PIXEL_OF(to->rect) PIXEL(view_at(to, x, y)) = find_disparity(x, y);
        return true;
    case LENS_RADII:
        return write_radii(tiler, to);
    case LENS_TO_COLOUR:
        EACH_PIXEL_OF(to->rect) PIXEL(view_at(to, x, y)) = radius_as_colour(x, y);
        return true;
    case LENS_FROM_COLOUR:
        EACH_PIXEL_OF(to->rect) * scalar_at(to, x, y) = colour_as_radius(x, y);
        return true;
    case LENS_LIGHT:
        EACH_PIXEL_OF(to->rect) PIXEL(view_at(to, x, y)) = find_light(x, y);
        return true;
    case LENS_MATTE:
        write_matte(to);
        return true;
    case LENS_HIDDEN:
        /* The other pixels are never used. */
        EACH_PIXEL_OF(to->rect)
        {
            if (READ_ONE(MATTE, x, y) > 0)
                PIXEL(view_at(to, x, y)) = find_hidden(x, y).colour;
        }
        return true;
    case LENS_CELLS:
        EACH_PIXEL_OF(to->rect) PIXEL(view_at(to, x, y)) = bands_in_cell(x, y);
        return true;
    case LENS_NEARBY:
        EACH_PIXEL_OF(to->rect) PIXEL(view_at(to, x, y)) = bands_nearby(x, y);
        return true;
    case LENS_COMPOSE:
        return compose_tile(tiler, to);
    default:
        return write_level(tiler, to, pass->step.number);
    }
}
