/* The text of shaders/flow/ up to its sums, and how it reaches its inputs on the CPU. As in a
 * shader these are globals, which each thread has for as long as it works on one rectangle. */
#pragma once

#include "cpu/flow/steps.h"
#include "cpu/kernels/simd.h"

struct input {
    const vec4 *pixels;
    ptrdiff_t stride;
    int width, height; /* the width is 0 if there is none */
};

static _Thread_local Flow flow;
static _Thread_local struct input inputs[FLOW_INPUTS];

#define HAS(role) (inputs[role].width > 0)
#define READ(role, x, y) (inputs[role].pixels[(y)*inputs[role].stride + (x)])
#define WIDTH_OF(role) (inputs[role].width)
#define HEIGHT_OF(role) (inputs[role].height)

#define SAMPLER(name, role)                                               \
    FUNCTION vec4 name(vec2 at)                                           \
    {                                                                     \
        int x = whole(at[0]), y = whole(at[1]);                           \
        vec2 share = at - vec2(x, y);                                     \
        vec4 top = CLAMPED(role, x, y), bottom = CLAMPED(role, x, y + 1); \
        top += (CLAMPED(role, x + 1, y) - top) * share[0];                \
        bottom += (CLAMPED(role, x + 1, y + 1) - bottom) * share[0];      \
        return top + (bottom - top) * share[1];                           \
    }

/* The order matters. */
/* clang-format off */
#include "shaders/maths.h"
#include "shaders/flow/sampling.h"
#include "shaders/flow/compare.h"
/* clang-format on */
