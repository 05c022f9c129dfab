/* Gives the shared code of shaders/flow/ its inputs on the CPU, and includes its first files. As in
 * a shader the inputs are globals, which each thread has for as long as it works on one
 * rectangle. */
#pragma once

#include "cpu/flow/steps.h"
#include "cpu/kernels/simd.h"

struct input {
    const float *values; /* where pixel (0, 0) is, or would be if only a part was fetched */
    ptrdiff_t stride;    /* in floats */
    int width, height;   /* the width is 0 if the input is absent */
};

static _Thread_local Flow flow;
static _Thread_local struct input inputs[FLOW_INPUTS];

#define HAS(role) (inputs[role].width > 0)
#define ROW_OF(role, y) (inputs[role].values + (y)*inputs[role].stride)
#define READ(role, x, y) (((const vec4 *)(const void *)ROW_OF(role, y))[x])
#define READ_ONE(role, x, y) (ROW_OF(role, y)[x])
#define WIDTH_OF(role) (inputs[role].width)
#define HEIGHT_OF(role) (inputs[role].height)

#define BILINEAR(type, name, read, role)                                      \
    FUNCTION type name(vec2 at)                                               \
    {                                                                         \
        int x = floor_int(at[0]), y = floor_int(at[1]);                       \
        vec2 share = at - vec2(x, y);                                         \
        int left = x, right = x + 1, upper = y, lower = y + 1;                \
        if ((unsigned)x >= (unsigned)WIDTH_OF(role) - 1 ||                    \
            (unsigned)y >= (unsigned)HEIGHT_OF(role) - 1) {                   \
            left = clampi(left, 0, WIDTH_OF(role) - 1);                       \
            right = clampi(right, 0, WIDTH_OF(role) - 1);                     \
            upper = clampi(upper, 0, HEIGHT_OF(role) - 1);                    \
            lower = clampi(lower, 0, HEIGHT_OF(role) - 1);                    \
        }                                                                     \
        type top = read(role, left, upper), bottom = read(role, left, lower); \
        top += (read(role, right, upper) - top) * share[0];                   \
        bottom += (read(role, right, lower) - bottom) * share[0];             \
        return top + (bottom - top) * share[1];                               \
    }
#define SAMPLER(name, role) BILINEAR(vec4, name, READ, role)
#define LUMA_SAMPLER(name, role) BILINEAR(float, name, READ_ONE, role)

/* Each of these files uses those before it. */
/* clang-format off */
#include "shaders/maths.h"
#include "shaders/flow/tuning.h"
#include "shaders/flow/sampling.h"
#include "shaders/flow/compare.h"
/* clang-format on */
