/* Cuts one layer out of the frame, over some rectangle. */
#pragma once

#include "cpu/velocity/hidden.h"

/* One layer of the open tile by itself, at one pixel of the frame. */
static Patch layer_within(Tile tile, int index, int x, int y)
{
    Patch plain = {READ(FRAME, x, y), 1};
    if (tile.count == 1)
        return plain;
    float matte = matte_at(x, y);
    vec4 behind = behind_at(x, y), next = between_at(x, y);
    next = hidden_layer(next) > 0 ? next : behind;
    bool is_next = hidden_layer(next) > 0 && linked_layer(tile, x, y, hidden_layer(next)) == index;
    if (linked_layer(tile, x, y, matte_layer(matte)) == index)
        return is_next ? plain : front_of(plain.colour, matte, next);
    if (is_next ||
        (hidden_layer(behind) > 0 && linked_layer(tile, x, y, hidden_layer(behind)) == index))
        return (Patch){hidden_colour(is_next ? next : behind), 1};
    return (Patch){0};
}

#include "shaders/velocity/beyond.h"
#include "shaders/velocity/expose.h"

/* Unless `covers` has pixels, the colours' alpha is their cover. */
struct patch {
    struct view colours, covers;
    bool has_any, is_translucent;
};

INLINE ivec is_among(ivec layer, int layer_bits)
{
    return -((layer_bits - (ivec){0}) >> layer & 1);
}

/* Takes the layer's number out of its alpha. */
INLINE vec unpack_hidden(vec hidden, ivec *layer)
{
    *layer = TO_INTS(vec_alpha(hidden) * 0.5F);
    return hidden - TO_FLOATS(*layer) * (vec)EACH_PIXEL(0, 0, 0, 2);
}

/* layer_within, for part of a row of one cell. `layer_bits` are those of the cell's own tile. */
INLINE void cut_row(struct patch *patch, int count, int layer_bits, struct span span, int y)
{
    const float *colours = (const float *)input_at(FRAME, span.start, y);
    vec any = {0}, differs = {0};
    /* Stores may alias anything, so these are worked out once. */
    const float *matte = count > 1 ? matte_row(y) : NULL;
    const float *behind = count > 1 ? (const float *)input_at(BEHIND, 0, y) : NULL;
    const float *between = count > 2 ? (const float *)input_at(BETWEEN, 0, y) : NULL;
    float *to = view_at(&patch->colours, span.start, y),
          *covers = patch->covers.pixels ? view_at(&patch->covers, span.start, y) : NULL;
    for (int x = span.start; x < span.end; x += VEC_PIXELS, colours += VEC_FLOATS) {
        int pixels = min_int(VEC_PIXELS, span.end - x);
        vec colour = vec_load(colours, pixels), cover = vec_all(1);
        if (count > 1) {
            float mattes[4] = {0};
            if (pixels == VEC_PIXELS)
                memcpy(mattes, matte + x, VEC_PIXELS * sizeof(float));
            for (int i = 0; pixels < VEC_PIXELS && i < pixels; i++)
                mattes[i] = matte[x + i];
            ivec last_layer, next_layer, packed = TO_INTS(vec_spread(mattes) * 0.5F);
            vec last = unpack_hidden(vec_load(behind + (ptrdiff_t)4 * x, pixels), &last_layer);
            vec next = unpack_hidden(
                count > 2 ? vec_load(between + (ptrdiff_t)4 * x, pixels) : (vec){0}, &next_layer);
            next = vec_select(next_layer > 0, next, last);
            next_layer |= last_layer & (next_layer == 0);
            ivec in_front = is_among(packed & (MAX_LAYERS - 1), layer_bits);
            ivec is_next = is_among(next_layer, layer_bits & ~1),
                 is_last = is_among(last_layer, layer_bits & ~1);
            vec share = vec_select((next_layer > 0) & ~is_next,
                                   vec_spread(mattes) - 2 * TO_FLOATS(packed), cover);
            if (vec_bits(share < 1)) {
                vec darker = (next - vec_max(colour, (vec){0})) / vec_max(next, vec_all(DIMMEST));
                share = vec_max(vec_max(share, SWIZZLE(darker, 0, 0, 0, 0)),
                                vec_max(SWIZZLE(darker, 1, 1, 1, 1), SWIZZLE(darker, 2, 2, 2, 2)));
            }
            colour = vec_select(in_front, colour - next * (1 - share),
                                vec_select(is_next, next, (vec)((ivec)last & is_last)));
            cover = vec_select(in_front, share, (vec)((ivec)cover & (is_next | is_last)));
        }
        vec_store(to + (ptrdiff_t)4 * (x - span.start), colour, pixels);
        if (covers)
            vec_store(covers + (ptrdiff_t)4 * (x - span.start), cover, pixels);
        ivec real = VEC_INDICES < (float)(4 * pixels);
        any = vec_max(any, (vec)((ivec)(vec_abs(colour) + cover) & real));
        differs = vec_max(differs, (vec)((ivec)vec_abs(vec_alpha(colour) - cover) & real));
    }
    patch->has_any |= vec_bits(any > 0) != 0;
    patch->is_translucent |= vec_bits(differs > 1e-5F) != 0;
}

/* Of a cell's row, or -1 if it has a silhouette. */
INLINE int only_layer(int left, int y)
{
    const float *row = matte_row(y) + left;
    unsigned differing = 0;
    UNROLL for (int x = 0; x < CELL_SIDE; x += (int)VEC_FLOATS) differing |=
        vec_bits(CONST_VEC(row + x) != *row);
    return differing || matte_cover(*row) < 1 ? -1 : matte_layer(*row);
}

INLINE void clear_part(const struct patch *patch, struct rect part)
{
    for (int y = part.y.start; y < part.y.end; y++) {
        for (int x = part.x.start; x < part.x.end; x += VEC_PIXELS) {
            vec_store(view_at(&patch->colours, x, y), (vec){0},
                      min_int(VEC_PIXELS, part.x.end - x));
            if (patch->covers.pixels)
                vec_store(view_at(&patch->covers, x, y), (vec){0},
                          min_int(VEC_PIXELS, part.x.end - x));
        }
    }
}

static __attribute__((noinline)) void cut_cell(Tile tile, int index, struct patch *patch,
                                               struct rect part)
{
    const struct link *link = link_at(tile, part.x.start, part.y.start);
    int layer_bits = 0;
    for (int i = 0; i < link->count; i++)
        layer_bits |= (link->layers[i] == index) << i;
    for (int y = part.y.start; layer_bits && y < part.y.end; y++) {
        /* Most rows show one layer throughout. If that is this one or lies behind it, what they
         * hide does not matter. */
        int shown = link->count == 1 ? 0 : only_layer(part.x.start & -CELL_SIDE, y);
        if (shown >= 0 && layer_bits >> shown & 1)
            cut_row(patch, 1, layer_bits, part.x, y);
        else if (shown >= 0 && !(layer_bits >> shown))
            clear_part(patch, (struct rect){part.x, {y, y + 1}});
        else
            cut_row(patch, link->count, layer_bits, part.x, y);
    }
    if (!layer_bits)
        clear_part(patch, part);
}

static __attribute__((noinline)) void cut_outside(Camera camera, Tile tile, int index,
                                                  struct patch *patch, struct rect inside)
{
    struct rect rect = patch->colours.rect;
    for (int y = rect.y.start; y < rect.y.end; y++) {
        for (int x = rect.x.start; x < rect.x.end; x++) {
            if (x == inside.x.start && y >= inside.y.start && y < inside.y.end) {
                x = inside.x.end - 1;
                continue;
            }
            Sighting sighting = (int)velocity.edge == EDGE_CLAMP
                                    ? sight_pixel(camera, tile, index, x, y, false)
                                    : no_sighting();
            Patch part = layer_texel(tile, index, x, y, sighting, ZERO2);
            PIXEL(view_at(&patch->colours, x, y)) = part.colour;
            if (patch->covers.pixels)
                PIXEL(view_at(&patch->covers, x, y)) = part.cover - ZERO4;
            patch->is_translucent |= fabsf(part.colour[3] - part.cover) > 1e-5F;
            patch->has_any = true;
        }
    }
}

static void cut_out(Camera camera, Tile tile, int index, struct patch *patch)
{
    struct rect rect = patch->colours.rect,
                inside = rect_intersection(rect, inputs[FRAME].pass->frame);
    if (rect_is_empty(inside)) {
        inside = (struct rect){0};
    } else if (tile.count == 1) {
        struct view part = view_part(&patch->colours, inside);
        out_of_scratch |= !tile_render(scratch_tiler, inputs[FRAME].pass, EDGE_CLAMP, &part);
        patch->has_any = true;
    }
    for (int y = inside.y.start & -CELL_SIDE; tile.count > 1 && y < inside.y.end; y += CELL_SIDE) {
        for (int x = inside.x.start & -CELL_SIDE; x < inside.x.end; x += CELL_SIDE)
            cut_cell(
                tile, index, patch,
                rect_intersection(inside, (struct rect){{x, x + CELL_SIDE}, {y, y + CELL_SIDE}}));
    }
    if (!rect_contains(inside, rect))
        cut_outside(camera, tile, index, patch, inside);
}

/* The one layer of a tile covers everything. */
static bool fill_patch(struct tiler *tiler, Camera camera, Tile tile, int index, struct rect rect,
                       struct patch *patch)
{
    *patch = (struct patch){0};
    if (!tile_allocate_view(tiler, rect, &patch->colours))
        return false;
    cut_out(camera, tile, index, patch);
    if (!patch->is_translucent || tile.count == 1)
        return true;
    if (!tile_allocate_view(tiler, rect, &patch->covers))
        return false;
    cut_out(camera, tile, index, patch);
    return true;
}
