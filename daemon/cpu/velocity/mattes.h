/* A tile's matte. Only its silhouettes go through find_matte. */
#pragma once

#include "cpu/velocity/runs.h"

/* label_at for VEC_FLOATS pixels, in a row that is wholly in the frame. Returns false, and leaves
 * them to that, if some vector needs more than scaling. */
INLINE bool label_run(Camera camera, Tile tile, int x, int y, unsigned char *to)
{
    struct motions motions;
    if (!run_stored_motion((const float *)input_at(MAP, x, y), velocity.two_way, &motions))
        return false;
    struct points vector = motions.vector;
    vec depths = HAS(DEPTH) ? CONST_VEC(depth_at(x, y)) : (vec){0};
    vec nearness =
        velocity.nearer *
        vec_min(vec_select(depths > -DEEPEST, depths, vec_all(-DEEPEST)), vec_all(DEEPEST));
    ivec sky =
        (nearness <= velocity.nearer * velocity.far) &
        (run_square(vector) <= STILL_SKY_NOISE * STILL_SKY_NOISE * camera.noise * camera.noise);
    if (velocity.sky_follows > 0 && HAS(DEPTH) && vec_bits(sky)) {
        struct points at = {(float)x + VEC_INDICES, vec_all((float)y)};
        vector = points_select(sky, run_sky_motion(camera, at).vector, vector);
    }
    vec best = vec_all(ENDLESS), next = best, label = {0};
    for (int i = 0; i < tile.count; i++) {
        vec4 first = layer_motion(tile, layers[i], vec2(x, y));
        vec off_x = first[0] + layers[i].per_x[0] * VEC_INDICES - vector.x,
            off_y = first[1] + layers[i].per_x[1] * VEC_INDICES - vector.y;
        vec miss = vec_select((nearness > layers[i].range[0]) & (nearness <= layers[i].range[1]),
                              off_x * off_x + off_y * off_y, vec_all(ENDLESS));
        next = vec_min(next, vec_max(miss, best));
        label = vec_select(miss < best, vec_all((float)i), label);
        best = vec_min(miss, best);
    }
    ivec pure = best <= vec_max(vec_all(pure_miss(camera)), PURE_SHARE * PURE_SHARE * next);
    typedef unsigned char bytes __attribute__((vector_size(VEC_FLOATS), aligned(1), may_alias));
    *(bytes *)to = __builtin_convertvector(TO_INTS(label) + (~pure & BLENDED), bytes);
    return true;
}

static void label_tile(Camera camera, Tile tile)
{
    int left = tile.column * TILE_SIDE, top = tile.row * TILE_SIDE - LABEL_MARGIN;
    for (int y = 0; y < LABEL_SIDE; y++) {
        struct rect ahead = {{left - (int)VEC_FLOATS, left + TILE_SIDE + (int)VEC_FLOATS},
                             {y ? top + y + PREFETCH_ROWS : top, top + y + PREFETCH_ROWS + 1}};
        prefetch_motion(ahead);
        unsigned char row[TILE_SIDE + 2 * VEC_FLOATS];
        for (int x = left - (int)VEC_FLOATS; x <= left + TILE_SIDE; x += (int)VEC_FLOATS) {
            unsigned char *to = row + (x - left + VEC_FLOATS);
            if (x >= 0 && x + VEC_FLOATS <= frame_width() &&
                label_run(camera, tile, x, clamp_row(top + y), to))
                continue;
            for (int i = 0; i < VEC_FLOATS; i++)
                to[i] = (unsigned char)label_at(camera, tile, x + i, top + y);
        }
        memcpy(labels[y], row + VEC_FLOATS - LABEL_MARGIN, LABEL_SIDE);
    }
}

static __attribute__((noinline)) void write_matte(const struct tiler *tiler,
                                                  const struct pass *pass, Camera camera, Tile tile,
                                                  struct rect rect)
{
    typedef unsigned char row_of_labels
        __attribute__((vector_size(TILE_SIDE), aligned(1), may_alias));
    label_tile(camera, tile);
    for (int y = rect.y.start; y < rect.y.end; y++) {
        const unsigned char *own = &labels[y - rect.y.start + LABEL_MARGIN][LABEL_MARGIN];
        row_of_labels differs = *(const row_of_labels *)own & BLENDED;
        UNROLL for (int i = 1; i < AROUND; i++) differs |=
            *(const row_of_labels *)own ^
            *(const row_of_labels *)(own + INT(around(i)[1]) * LABEL_SIDE + INT(around(i)[0]));
        float *to = (float *)(void *)tile_store_at(tiler, pass, rect.x.start, y);
        for (int x = 0; x < rect_width(rect); x++)
            to[x] = differs[x] ? find_matte(camera, tile, rect.x.start + x, y)
                               : pack_matte(own[x] % BLENDED, 0, 1);
        /* Whole cells are read. */
        for (int x = rect_width(rect); x % CELL_SIDE; x++)
            to[x] = 0;
    }
}
