/* Plain loops, which the compiler vectorises for each instruction set. */
#include "cpu/kernels/planes.h"

#include "cpu/kernels/simd.h"

typedef uint16_t word __attribute__((aligned(1), may_alias));
typedef uint32_t double_word __attribute__((aligned(1), may_alias));

/* Calls a function with the size and the step of some samples as constants. */
#define BY_LAYOUT(function, samples, ...)                                                  \
    ((samples).size == 1                                                                   \
         ? (samples).step == 1 ? function(1, 1, __VA_ARGS__) : function(1, 2, __VA_ARGS__) \
     : (samples).step == 1 ? function(2, 1, __VA_ARGS__)                                   \
                           : function(2, 2, __VA_ARGS__))

INLINE void read_as(int size, ptrdiff_t step, float *restrict to,
                    const unsigned char *restrict from, int count, float weight, bool adds)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        int sample = size == 1 ? from[step * i] : ((const word *)from)[step * i];
        to[i] = weight * (float)sample + (adds ? to[i] : 0);
    }
}

static void read_samples(float *to, struct samples from, int count, float weight, bool adds)
{
    if (adds)
        BY_LAYOUT(read_as, from, to, from.first, count, weight, true);
    else
        BY_LAYOUT(read_as, from, to, from.first, count, weight, false);
}

INLINE void write_as(int size, ptrdiff_t step, unsigned char *restrict to,
                     const float *restrict from, int count, float top, int scale)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        float level = from[i] * top + 0.5F;
        level = level > 0 ? level : 0;
        int code = (int)(level < top ? level : top);
        if (size == 1)
            to[step * i] = (unsigned char)code;
        else
            ((word *)to)[step * i] = (uint16_t)(code * scale);
    }
}

static void write_samples(struct samples to, const float *from, int count,
                          const struct plane_coding *coding)
{
    BY_LAYOUT(write_as, to, to.first, from, count, coding->top, coding->scale);
}

static void enlarge(float *restrict to, const float *restrict from, int count,
                    const struct chroma_axis *axis)
{
    float before = axis->before, after = axis->after;
    for (ptrdiff_t i = 0; i < count; i++) {
        to[2 * i] = from[i] + before * (from[i - 1] - from[i]);
        to[2 * i + 1] = from[i] + after * (from[i + 1] - from[i]);
    }
}

static void reduce(float *restrict to, const float *restrict from, int count,
                   const struct chroma_axis *axis, float weight)
{
    float before = weight * axis->weights[0], first = weight * axis->weights[1],
          second = weight * axis->weights[2];
    for (ptrdiff_t i = 0; !axis->shift && i < count; i++)
        to[i] += weight * from[i];
    for (ptrdiff_t i = 0; axis->shift && i < count; i++)
        to[i] += before * from[2 * i - 1] + first * from[2 * i] + second * from[2 * i + 1];
}

INLINE void interleave(float *restrict to, const float *restrict y, const float *restrict cb,
                       const float *restrict cr, const float *restrict alpha, int count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        to[4 * i] = y[i];
        to[4 * i + 1] = cb[i];
        to[4 * i + 2] = cr[i];
        to[4 * i + 3] = alpha[i];
    }
}

static void join(float *to, float *const channels[4], int count, const struct plane_coding *coding)
{
    const float *alpha = channels[3];
    bool straight = coding->alpha == ALPHA_STRAIGHT;
    for (int c = 0; c < 3 && coding->alpha != ALPHA_OPAQUE; c++) {
        float *values = channels[c], black = coding->black[c];
        for (ptrdiff_t i = 0; i < count; i++)
            values[i] = straight ? values[i] * alpha[i] : values[i] - (1 - alpha[i]) * black;
    }
    interleave(to, channels[0], channels[1], channels[2], alpha, count);
}

INLINE void deinterleave(float *restrict y, float *restrict cb, float *restrict cr,
                         float *restrict alpha, const float *restrict from, int count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        y[i] = from[4 * i];
        cb[i] = from[4 * i + 1];
        cr[i] = from[4 * i + 2];
        alpha[i] = from[4 * i + 3];
    }
}

static void split(float *const channels[4], const float *from, int count)
{
    deinterleave(channels[0], channels[1], channels[2], channels[3], from, count);
}

static void unpremultiply(float *restrict values, const float *restrict alphas, int count,
                          const struct plane_coding *coding, int channel)
{
    float black = coding->black[channel], faintest = 0.125F / coding->top;
    bool straight = coding->alpha == ALPHA_STRAIGHT;
    for (ptrdiff_t i = 0; i < count; i++) {
        float divided = values[i] / (alphas[i] > faintest ? alphas[i] : 1);
        values[i] = !straight              ? values[i] + (1 - alphas[i]) * black
                    : alphas[i] > faintest ? divided
                                           : black;
    }
}

/* These go by little-endian words, for which compilers need no shuffles of single bytes. */

INLINE void gather_by(ptrdiff_t step, unsigned char *restrict to, const unsigned char *restrict y,
                      const unsigned char *restrict cb, const unsigned char *restrict cr, int count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        uint16_t lumas = ((const word *)y)[i],
                 chroma = step == 2 ? ((const word *)cb)[i] : (uint16_t)(cb[i] | cr[i] << 8);
        ((word *)to)[2 * i] = (uint16_t)((lumas & 0xff) | chroma << 8);
        ((word *)to)[2 * i + 1] = (uint16_t)(chroma >> 8 | (lumas & 0xff00));
    }
}

static void gather_pairs(unsigned char *to, unsigned char *const planes[3], int step, int count)
{
    if (step == 2)
        gather_by(2, to, planes[0], planes[1], planes[2], count);
    else
        gather_by(1, to, planes[0], planes[1], planes[2], count);
}

static void scatter_luma(unsigned char *restrict to, const unsigned char *restrict from, int count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        uint32_t pair = ((const double_word *)from)[i];
        ((word *)to)[i] = (uint16_t)((pair & 0xff) | (pair >> 16 & 0xff00));
    }
}

INLINE void scatter_by(ptrdiff_t step, unsigned char *restrict cb, unsigned char *restrict cr,
                       const unsigned char *restrict from, int count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        uint16_t chroma = (uint16_t)(((const double_word *)from)[i] >> 8);
        if (step == 2) {
            ((word *)cb)[i] = chroma;
        } else {
            cb[i] = (unsigned char)chroma;
            cr[i] = (unsigned char)(chroma >> 8);
        }
    }
}

static void scatter_chroma(unsigned char *cb, unsigned char *cr, int step,
                           const unsigned char *from, int count)
{
    if (step == 2)
        scatter_by(2, cb, NULL, from, count);
    else
        scatter_by(1, cb, cr, from, count);
}

const struct plane_kernels PLANE_KERNELS_SYMBOL = {
    read_samples, write_samples, enlarge,      reduce,       join,
    split,        unpremultiply, gather_pairs, scatter_luma, scatter_chroma,
};
