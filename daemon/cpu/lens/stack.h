/* spread and compose, a row at a time. */
#pragma once

#include "cpu/lens/gather.h"

struct stack {
    struct row shown, fill;
};

/* put_behind. Returns whether any of the row is still uncovered. */
static bool put_row_behind(struct stack *stack, const struct row *row, float filling, int count)
{
    unsigned uncovered = 0;
    for (int x = 0; x < count; x += (int)VEC_FLOATS) {
        vec cover = CONST_VEC(row->covers + x), left = 1 - CONST_VEC(stack->shown.covers + x);
        float shares[VEC_FLOATS];
        VEC(shares) = vec_select(cover > left, left / vec_max(cover, vec_all(1e-20F)), vec_all(1));
        VEC(stack->shown.covers + x) =
            vec_min(CONST_VEC(stack->shown.covers + x) + cover, vec_all(1));
        VEC(stack->fill.covers + x) += cover * filling;
        uncovered |= vec_bits(cover < left);
        UNROLL for (int i = 0; i < VEC_FLOATS; i += VEC_PIXELS)
        {
            vec colours = CONST_VEC(row->colours + x + i);
            VEC(stack->shown.colours + x + i) += colours * vec_spread(shares + i);
            VEC(stack->fill.colours + x + i) += colours * filling;
        }
    }
    return uncovered;
}

/* Those of all the cells that a rectangle of the picture touches. */
static int bands_in(struct rect rect)
{
    int bands = 0;
    for (int y = rect.y.start; y < rect.y.end + CELL_SIDE - 1; y += CELL_SIDE) {
        for (int x = rect.x.start; x < rect.x.end + CELL_SIDE - 1; x += CELL_SIDE)
            bands |= bands_at(min_int(x, rect.x.end - 1), min_int(y, rect.y.end - 1));
    }
    return bands;
}

static bool spread_side(struct tiler *tiler, Light *lights, int side, struct rect rect, int bands)
{
    struct sources sources[2] = {0};
    for (int i = 0; i < 2; i++) {
        int band = first_band((int)lens.level, side) + i;
        if (bands & bit_of(band) && !load_sources(tiler, &sources[i], band, rect))
            return false;
    }
    for (int y = 0; y < rect_height(rect); y++) {
        struct stack stack = {0};
        for (int i = 0; i < 2; i++) {
            struct row row;
            if (!sources[i].lines)
                continue;
            gather_row(&row, &sources[i], y, rect_width(rect));
            put_row_behind(&stack, &row, 0, rect_width(rect));
        }
        for (int x = 0; x < rect_width(rect); x++)
            *lights++ = (Light){stack.shown.colours[x], stack.shown.covers[x], 0};
    }
    return true;
}

/* enlarge. The pixels between two of the level's share all that they read. */
static void enlarge_row(struct row *to, int level, int side, int left, int y, int count)
{
    int role = LEVEL + level - 1, last = HEIGHT_OF(role) / LEVEL_TEXELS - 1;
    float step = 1.0F / (float)(1 << level), row = ((float)y + 0.5F) * step - 0.5F,
          at = ((float)left + 0.5F) * step - 0.5F;
    int top = clampi(floor_int(row), 0, last) * LEVEL_TEXELS,
        bottom = clampi(floor_int(row) + 1, 0, last) * LEVEL_TEXELS;
    float down = row - floorf(row), across = at - floorf(at) + 2;
    Light before = no_light(), after = before;
    for (int x = 0, next = floor_int(at); x < count; x++) {
        for (; across >= 1; next++) {
            int column = clampi(next, 0, WIDTH_OF(role) - 1);
            vec4 above = READ(role, column, top + side);
            float cover = READ(role, column, top + 2)[side];
            before = after;
            after.colour = above + (READ(role, column, bottom + side) - above) * down;
            after.cover = cover + (READ(role, column, bottom + 2)[side] - cover) * down;
            across -= 1;
        }
        to->colours[x] = before.colour + (after.colour - before.colour) * across;
        to->covers[x] = before.cover + (after.cover - before.cover) * across;
        across += step;
    }
}

static bool compose_tile(struct tiler *tiler, const struct view *to)
{
    struct sources sources[LAYERS] = {0};
    int bands = bands_in(to->rect), count = rect_width(to->rect);
    for (int layer = 0; layer < LAYERS; layer++) {
        if (!level_in(layer) && has_layer(bands, layer) &&
            !load_sources(tiler, &sources[layer], layer - LAYERS / 2, to->rect))
            return false;
    }
    struct row row = {0};
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        struct stack stack = {0};
        bool uncovered = true;
        for (int layer = 0; layer < LAYERS && uncovered; layer++) {
            if (sources[layer].lines)
                gather_row(&row, &sources[layer], y - to->rect.y.start, count);
            else if (level_in(layer) && has_layer(bands, layer))
                enlarge_row(&row, level_in(layer), layer > LAYERS / 2, to->rect.x.start, y, count);
            else
                continue;
            uncovered = put_row_behind(&stack, &row, filling_of(layer), count);
        }
        for (int x = 0; x < count; x += (int)VEC_FLOATS)
            VEC(stack.fill.covers + x) = (1 - VEC(stack.shown.covers + x)) /
                                         vec_max(VEC(stack.fill.covers + x), vec_all(1e-20F));
        for (int x = 0; x < count; x++)
            PIXEL(view_at(to, to->rect.x.start + x, y)) =
                stack.shown.colours[x] + stack.fill.colours[x] * stack.fill.covers[x];
    }
    return true;
}
