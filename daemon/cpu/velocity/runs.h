/* The method's arithmetic on motions, for a run of VEC_FLOATS pixels at once. Most names are
 * `run_` and then that of the function in shaders/velocity/ which does the same for one pixel. */
#pragma once

#include "cpu/velocity/method.h"

/* A point or a vector for each pixel of a run. */
struct points {
    vec x, y;
};

/* A motion for each pixel of a run. `bend` is the b of shaders/velocity/motion.h. */
struct motions {
    struct points vector, bend;
};

INLINE struct points points_sum(struct points a, struct points b)
{
    return (struct points){a.x + b.x, a.y + b.y};
}

INLINE struct points points_difference(struct points a, struct points b)
{
    return (struct points){a.x - b.x, a.y - b.y};
}

INLINE struct points points_select(ivec mask, struct points yes, struct points no)
{
    return (struct points){vec_select(mask, yes.x, no.x), vec_select(mask, yes.y, no.y)};
}

INLINE vec run_square(struct points a)
{
    return a.x * a.x + a.y * a.y;
}

INLINE ivec run_in_frame(struct points at)
{
    return (at.x >= -0.5F) & (at.y >= -0.5F) & (at.x < velocity.width - 0.5F) &
           (at.y < velocity.height - 0.5F);
}

/* Returns false if some vector is unknown or too long, and so needs more than scaling. */
INLINE bool run_stored_motion(const float *pixels, float two_way, struct motions *motions)
{
    vec stored[4];
    vec_planes(stored, pixels);
    if (two_way == 0) {
        stored[2] = stored[0];
        stored[3] = stored[1];
    }
    float half_x = 0.5F * velocity.scale_x, half_y = 0.5F * velocity.scale_y;
    *motions =
        (struct motions){{(stored[2] + stored[0]) * half_x, (stored[3] + stored[1]) * half_y},
                         {(stored[2] - stored[0]) * half_x, (stored[3] - stored[1]) * half_y}};
    float bound =
        min(UNKNOWN_VECTOR, LONGEST_VECTOR / max_norm(vec2(velocity.scale_x, velocity.scale_y)));
    return vec_bits(vec_abs(stored[0]) + vec_abs(stored[1]) + vec_abs(stored[2]) +
                        vec_abs(stored[3]) <=
                    bound) == ALL_LANES;
}

INLINE struct motions run_sky_motion(Camera camera, struct points at)
{
    float scale = 1 / max(velocity.width, velocity.height);
    vec x = (at.x * 2 + (1 - velocity.width)) * scale,
        y = (at.y * 2 + (1 - velocity.height)) * scale;
    struct points terms[2];
    UNROLL for (int term = 0; term < 2; term++)
    {
        int i = 2 * term;
        float roll = camera.roll_and_zoom[i];
        vec zoom =
            camera.roll_and_zoom[i + 1] + camera.perspective[i] * x + camera.perspective[i + 1] * y;
        terms[term] = (struct points){camera.shift[i] - y * roll + x * zoom,
                                      camera.shift[i + 1] + x * roll + y * zoom};
    }
    return (struct motions){terms[0], terms[1]};
}

INLINE struct points run_step_to(int frame, struct motions motions)
{
    float bends = (1 - velocity.two_way) * (float)frame + 1;
    return (struct points){motions.vector.x * (float)frame + motions.bend.x * bends,
                           motions.vector.y * (float)frame + motions.bend.y * bends};
}

/* Returns the step to a neighbouring frame that a layer takes from each point. step_to is linear,
 * so it is applied to the terms of the layer's motion. */
INLINE struct points run_layer_step(Tile tile, int index, int frame, struct points at)
{
    vec2 centre = tile_centre(tile.column, tile.row), step = step_to(frame, layers[index].motion);
    vec2 per_x = step_to(frame, layers[index].per_x), per_y = step_to(frame, layers[index].per_y);
    vec x = at.x - centre[0], y = at.y - centre[1];
    return (struct points){step[0] + per_x[0] * x + per_y[0] * y,
                           step[1] + per_x[1] * x + per_y[1] * y};
}
