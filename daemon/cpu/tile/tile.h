/* Renders a rectangle of a pass on one thread, pulling in what that needs of its inputs.
 *
 * An input that the schedule has stored is read from memory. Any other is rendered on the spot into
 * scratch memory, so that a tile goes through several passes while it is in the cache. The
 * functions that return a bool fail only if the scratch memory runs out. */
#pragma once

#include "cpu/kernels/kernels.h"

#define TILE_WIDTH 128
#define TILE_HEIGHT 64
/* Taps that share a fetch at most. */
#define GROUP_TAPS 128
#define NEEDS_FLOATS (-1)
#define CACHE_LINE 64
#define PREFETCH_ROWS 6

/* Premultiplied pixels, as a table of kernels holds them. */
struct view {
    float *pixels;
    ptrdiff_t stride; /* in floats */
    struct rect rect;
    struct drain *drain; /* or NULL */
    int pitch;           /* floats to a pixel */
};

/* Where a finished tile goes. A pass that finishes its rows in order can send them on in bands,
 * while they are still in the first-level cache. */
struct drain {
    struct image image;
    int left, top; /* the pixel that is the image's first */
    struct coding coding;
    bool used;
    /* Optional: it is applied on the way, into the spare row. */
    const struct colouring *colouring;
    float *spare;
};

/* A pass's `needed` rectangle, held whole. */
struct store {
    unsigned char *memory; /* NULL while there is none */
    size_t stride;
    bool fixed; /* it holds the pixels of the fixed-point kernels */
};

struct tiler;

/* How the CPU runs one kind of pass. */
struct cpu_kind {
    /* Optional: passes that give the same picture sooner. `again` is for those it makes. */
    struct pass *(*rewrite)(struct plan *plan, struct pass *pass, plan_rewrite_fn *again);
    /* Optional: changes the tile to suit it. Returns whether it then needs a stage of its own. */
    bool (*shape_tile)(const struct pass *pass, int *width, int *height);
    /* NULL if it is always rewritten. A pass of data is given a view of its store. */
    bool (*render)(struct tiler *tiler, const struct pass *pass, const struct view *to);
    bool drains; /* it can be given a view with a drain */
    /* How many rounded products make a pixel in fixed point. NULL, or NEEDS_FLOATS, if that cannot
     * be. */
    int (*roundings)(const struct pass *pass);
    /* Optional: whether it can render those pairs (see planes.h) for less than their pixels. */
    bool (*has_pairs)(const struct tiler *tiler, const struct pass *pass, struct rect pairs);
    bool (*render_pairs)(struct tiler *tiler, const struct pass *pass, const struct view *to);
};

struct tiler {
    const struct cpu_kind *const *kinds; /* by enum pass_kind */
    const struct kernels *kernels;
    const struct plan *plan;
    const struct store *stores; /* by pass index */
    /* A stack. tile_render pops whatever was pushed during it. */
    unsigned char *scratch, *scratch_end;
};

static inline bool tile_is_fixed(const struct tiler *tiler)
{
    return tiler->kernels == tiler->kernels->fixed;
}

/* What one fetch should stay within, so that it is still cached when it is used. */
static inline int64_t tile_fetch_pixels(const struct tiler *tiler)
{
    return 131072 / tiler->kernels->pitch;
}

static inline float *view_at(const struct view *view, int x, int y)
{
    return view->pixels + (y - view->rect.y.start) * view->stride +
           (ptrdiff_t)view->pitch * (x - view->rect.x.start);
}

static inline struct view view_part(const struct view *view, struct rect rect)
{
    return (struct view){view_at(view, rect.x.start, rect.y.start), view->stride, rect, NULL,
                         view->pitch};
}

/* Where to compute some rows, before they are given to tile_drain. */
static inline struct view view_band(const struct view *view, int top, int rows)
{
    return (struct view){view->drain ? view->pixels : view_at(view, view->rect.x.start, top),
                         view->stride,
                         {view->rect.x, {top, top + rows}},
                         view->drain,
                         view->pitch};
}

static inline size_t view_bytes(const struct view *view, int pixels)
{
    return (size_t)pixels * (size_t)view->pitch * sizeof(float);
}

typedef int16_t fixed_pixel __attribute__((vector_size(8), aligned(4), may_alias));
typedef float float_pixel __attribute__((vector_size(16), aligned(4), may_alias));

/* One pixel as floats, whichever way the view holds it. These two are for passes with no kernel. */
static inline vec4 view_read(const struct view *view, int x, int y)
{
    const void *at = view_at(view, x, y);
    if (view->pitch == 4)
        return *(const float_pixel *)at;
    bvec4 steps = __builtin_convertvector(*(const fixed_pixel *)at, bvec4);
    return __builtin_convertvector(steps, vec4) * (1.0F / FIXED_WHITE);
}

static inline void view_write(const struct view *view, int x, int y, vec4 value)
{
    void *at = view_at(view, x, y);
    if (view->pitch == 4)
        *(float_pixel *)at = value;
    else
        *(fixed_pixel *)at = __builtin_convertvector(
            __builtin_convertvector(value * FIXED_WHITE + 0.5F, bvec4), fixed_pixel);
}

void view_clear(const struct view *view);

/* `to` has the width and the height of `from` the other way round. */
void tile_transpose(const struct tiler *tiler, const struct view *to, const struct view *from);

void *tile_allocate(struct tiler *tiler, size_t bytes);
bool tile_allocate_view(struct tiler *tiler, struct rect rect, struct view *view);

/* Fills `to` with the pass as a reader with that edge mode sees it. */
bool tile_render(struct tiler *tiler, const struct pass *pass, enum edge edge,
                 const struct view *to);

/* Gives a read-only view of an input of `reader`, without a copy where it can. */
bool tile_fetch(struct tiler *tiler, const struct pass *reader, int input, struct rect rect,
                struct view *view);

/* Gives a view of pairs (see planes.h) that lie within the pass's frame. */
bool tile_fetch_pairs(struct tiler *tiler, const struct pass *pass, struct rect pairs,
                      struct view *view);
/* In place, for a view that starts and ends at even columns. */
void view_to_pairs(const struct tiler *tiler, struct view *view);

/* For a pass that can take its input in parts: few enough rows to stay in the first-level cache,
 * unless computing them apart would cost more than that saves. */
int tile_rows_to_fetch(const struct tiler *tiler, const struct pass *reader, struct rect reads);

/* Of a pass that is stored. */
unsigned char *tile_store_at(const struct tiler *tiler, const struct pass *pass, int x, int y);

/* Of a stored pass of data, where it lies. A scalar's view has a pitch of 1. */
struct view tile_data_view(const struct tiler *tiler, const struct pass *pass, struct rect rect);

/* A tile's rows are too short for the processor to see the pattern in time. They come only as far
 * as the second-level cache, since the first has few requests to spare. */
static inline void tile_prefetch(const unsigned char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch(bytes + at, 0, 2);
}

/* Of the row that lies PREFETCH_ROWS below this one. */
void tile_prefetch_row(const struct image *image, int x, int y, int width);

/* It does nothing for a view with no drain. */
void tile_drain(const struct tiler *tiler, const struct view *band);

bool tile_write_store(struct tiler *tiler, const struct pass *pass, struct rect rect);
bool tile_write_output(struct tiler *tiler, const struct plan_output *output, struct rect rect);
