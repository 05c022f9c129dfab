/* A tile's matte. Only its silhouettes go through find_matte. */
#pragma once

#include "cpu/velocity/method.h"

/* label_at for VEC_FLOATS pixels, in a row that is wholly in the frame. Returns false, and leaves
 * them to that, if some vector needs more than scaling. */
INLINE bool label_run(Camera camera, Tile tile, int x, int y, unsigned char *to)
{
    vec stored[4], depths[4] = {0};
    vec_planes(stored, (const float *)input_at(MAP, x, y));
    if (HAS(DEPTH))
        vec_planes(depths, (const float *)input_at(DEPTH, x, y));
    if (velocity.two_way == 0) {
        stored[2] = stored[0];
        stored[3] = stored[1];
    }
    float bound =
        min(UNKNOWN_VECTOR, LONGEST_VECTOR / max_norm(vec2(velocity.scale_x, velocity.scale_y)));
    if (vec_bits(vec_abs(stored[0]) + vec_abs(stored[1]) + vec_abs(stored[2]) +
                     vec_abs(stored[3]) <=
                 bound) != ALL_LANES)
        return false;
    vec across = (stored[0] + stored[2]) * (0.5F * velocity.scale_x),
        down = (stored[1] + stored[3]) * (0.5F * velocity.scale_y);
    vec nearness =
        velocity.nearer *
        vec_min(vec_select(depths[0] > -DEEPEST, depths[0], vec_all(-DEEPEST)), vec_all(DEEPEST));
    ivec sky = (nearness <= velocity.nearer * velocity.far) &
               (across * across + down * down <=
                STILL_SKY_NOISE * STILL_SKY_NOISE * camera.noise * camera.noise);
    for (unsigned lanes = velocity.sky_follows > 0 && HAS(DEPTH) ? vec_bits(sky) : 0; lanes;
         lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        vec4 motion = sky_motion(camera, vec2(x + lane, y));
        across[lane] = motion[0];
        down[lane] = motion[1];
    }
    vec best = vec_all(ENDLESS), next = best, label = {0};
    for (int i = 0; i < tile.count; i++) {
        vec4 first = layer_motion(tile, layers[i], vec2(x, y));
        vec off_x = first[0] + layers[i].per_x[0] * VEC_INDICES - across,
            off_y = first[1] + layers[i].per_x[1] * VEC_INDICES - down;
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
