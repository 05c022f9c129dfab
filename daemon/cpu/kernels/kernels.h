/* The CPU executor's inner loops. They work on rows of pixels, and all counts are in pixels.
 *
 * An instruction set has up to two tables. In table.c a pixel is four floats. In fixed_table.c it
 * is four 16-bit integers, in the room of two floats, which halves the memory that a blur of 8-bit
 * pictures goes through. That table lacks what only floats can do. */
#pragma once

#include "cpu/kernels/planes.h"
#include "plan/coding.h"

/* In fixed point, the steps to an 8-bit level. Fewer than 128 leave room for rounding above white,
 * and this many go into 32768 almost evenly. */
#define FIXED_LEVEL 113
#define FIXED_LEVELS 290
#define FIXED_WHITE (255 * FIXED_LEVEL)

/* Pixels that a call to `sample_scaled` or `sample_warped` handles at most. */
#define SAMPLE_RUN 128

/* A row's samples under one tap that keeps the axes. */
struct scaled_tap {
    const float *top, *bottom; /* the two source rows */
    float top_weight, bottom_weight;
    int32_t offsets[SAMPLE_RUN]; /* in floats, of each sample's left pixel */
    float fractions[SAMPLE_RUN];
};

/* A row's samples under any tap. Positions count from the centre of the source's first pixel. */
struct warped_tap {
    float x, y, step_x, step_y;
    float weight;
};

#define STRETCHED_ROWS 8
#define STRETCHED_TAPS 128
#define TURNED_BLOCK 4
#define WIDEST_STRIP 8
/* How far a block of pixels may drift against its source, and still lie among three of those. */
#define MAX_DRIFT 0.98F

/* Some rows' samples under one tap that stretches, or that only shifts. */
struct stretched_tap {
    const float *top; /* row n of the output lies among the source rows from n below this one */
    float x, drift;   /* pixel n of a row samples at x + n + n · drift */
    int terms;        /* how many source rows that takes: 2 or 3 */
    float weights[3 * STRETCHED_ROWS]; /* for each of those, of each row */
    /* In place of the last two, if it also turns: pixel n of row m samples at y + m + m · drift_y +
     * n · lean. */
    float y, drift_y, lean, weight;
    bool still; /* it moves nothing, and so only that weight counts */
};

struct stretching {
    float *to;
    ptrdiff_t to_stride;
    const struct stretched_tap *taps;
    ptrdiff_t stride;
    int tap_count;
    bool add, turns;
};

/* A box's mean is `inner` times the sum of `whole` pixels, plus `outer` times the sum of those and
 * one more at each end. */
struct box_run {
    int whole;
    float inner, outer;
};

/* The weights of a stencil that lie one below the other. */
struct column {
    ptrdiff_t offset; /* of the first one's pixel, in floats */
    const float *weights;
    int terms;
};

struct columns {
    const struct column *list;
    int count;
    float total; /* of all their weights */
};

/* Each of a ray's three colours may have two rows to itself. */
#define MAX_RAYS 64
#define MAX_REFRACTED_ROWS (6 * MAX_RAYS)

struct refracted_row {
    ptrdiff_t offset; /* in floats */
    float weights[4]; /* of each channel; over all the rows they sum to 1 */
};

struct refraction {
    struct refracted_row *rows;
    int row_count;
    float shine;
    bool is_bright;
};

struct kernels {
    const char *name;
    int pitch;                   /* floats to a pixel */
    const struct kernels *fixed; /* the same instruction set in fixed point, or NULL */
    const struct plane_kernels *planes;

    void (*load)(float *to, const unsigned char *from, int count, enum pixel_format format,
                 struct coding coding);
    /* Numbers, as enum pass_type describes them. Channels that the format lacks are 0. */
    void (*load_data)(float *to, const unsigned char *from, int count, enum pixel_format format,
                      bool is_signed);
    void (*store)(unsigned char *to, const float *from, int count, enum pixel_format format,
                  struct coding coding);

    /* Three kernels for fixed point, which count pairs (see tile/planes.h). `unpair` takes each
     * pair's first pixel from one row of pairs and its second from another, which may be the same.
     */
    void (*unpair)(float *to, const float *firsts, const float *seconds, int count);
    /* `pair` may work in place. Cosited chroma also takes in the pixel before `from`. */
    void (*pair)(float *to, const float *from, int count, bool is_cosited);
    /* Copies `own`, with its chroma moved that share of the way to `other`'s. */
    void (*blend_chroma)(float *to, const float *own, const float *other, float share, int count);

    /* From fixed point to floats. */
    void (*widen)(float *to, const float *from, int count);

    /* In the next six, `add` adds to what `to` holds. */

    /* to[i] = the sum of weights[n] · from[offsets[n] + i], with the offsets in floats. */
    void (*weigh)(float *to, const float *from, const ptrdiff_t *offsets, const float *weights,
                  int terms, int count, bool add);
    /* The same, from every other pixel: from[offsets[n] + 2i]. */
    void (*weigh_halving)(float *to, const float *from, const ptrdiff_t *offsets,
                          const float *weights, int terms, int count, bool add);
    /* The same, into two pixels: to[2i] by the even weights, and to[2i + 1] by the odd ones. */
    void (*weigh_doubling)(float *to, const float *from, const ptrdiff_t *offsets,
                           const float *even, const float *odd, int terms, int count, bool add);
    void (*sample_scaled)(float *to, const struct scaled_tap *taps, int tap_count, int count,
                          bool add);
    void (*sample_warped)(float *to, const float *from, ptrdiff_t stride,
                          const struct warped_tap *tap, int count, bool add);

    /* The same, at any count, and faster for a tap that steps nearly one pixel to the right. */
    void (*sample_gliding)(float *to, const float *from, ptrdiff_t stride,
                           const struct warped_tap *tap, int count, bool add);

    /* `rows` is STRETCHED_ROWS, TURNED_BLOCK or 1, and not the first for taps that turn. */
    void (*sample_stretched)(const struct stretching *job, int count, int rows);
    /* The width and the height are those of `to`. */
    void (*transpose)(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                      int width, int height);

    /* Converts weights for the next three, in place if need be. Floats stay as they are. */
    void (*hold_weights)(float *held, const float *weights, int count);
    /* Filters with one row of weights. `from` is at the first pixel of the first window. */
    void (*convolve_along)(float *to, const float *from, const float *weights, int terms,
                           int count);
    void (*convolve_down)(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                          const float *weights, int terms, int count, int rows);
    /* The sum of several of those. */
    void (*convolve_columns)(float *to, ptrdiff_t to_stride, const float *from,
                             ptrdiff_t from_stride, const struct columns *columns, int count,
                             int rows);
    int convolved_rows; /* the most, and the fastest */

    /* Makes the rows `outputs` from the rows `inputs`, at which `from` points. It adds to a row
     * whose window began before them. */
    void (*filter_down)(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                        struct span inputs, const struct filter_axis *axis, struct span outputs,
                        int count);

    /* `from` starts at the pixel before the first output's whole ones. */
    void (*box_row)(float *to, const float *from, const struct box_run *run, int count);
    /* to = before + weight · (entering − leaving). `to` may be any of them. */
    void (*slide)(float *to, const float *before, const float *entering, const float *leaving,
                  float weight, int count);
    void (*refract)(float *to, const float *from, const struct refraction *how, int count);
    /* `first` is also the output. */
    void (*mix)(float *first, const float *second, int count, struct mix mix);

    /* Moves `first` toward `second` by each pixel's share, up to 1, times the grey of `mask`, if
     * any. */
    void (*fade)(float *first, const float *second, const float *shares, const float *mask,
                 const struct mix *mix, int count);
    /* It may work in place. The first pixel is at (x, y). */
    void (*colour)(float *to, const float *from, int x, int y, int count,
                   const struct colouring *how);
    void (*recode)(float *pixels, int count, const struct recoding *how);
};

extern const struct kernels kernels_portable;
extern const struct kernels kernels_avx2;   /* on x86-64 only */
extern const struct kernels kernels_avx512; /* likewise */
