/* How the files of shaders/velocity/ reach their inputs on the CPU. As in a shader these are
 * globals, and each thread has its own for as long as it works on one rectangle.
 *
 * What earlier steps have found is read from its store, and a map of floats where it lies. Frames
 * and other maps are converted a block at a time, as they are first read. */
#pragma once

#include "cpu/kernels/simd.h"
#include "cpu/velocity/steps.h"

#define BLOCK_WIDTH 32
#define BLOCK_HEIGHT 8
#define BLOCKS_ACROSS 8
#define BLOCKS_DOWN 16
#define BLOCK_SLOTS (BLOCKS_ACROSS * BLOCKS_DOWN)

typedef vec4 pixel_block[BLOCK_HEIGHT][BLOCK_WIDTH];

struct input {
    const struct pass *pass;    /* or NULL */
    const unsigned char *store; /* the top row of an input that is read without blocks */
    ptrdiff_t stride;
    pixel_block *blocks;
    unsigned held[BLOCK_SLOTS]; /* which block each slot has; 0 for none */
};

static _Thread_local Velocity velocity;
static _Thread_local struct input inputs[VELOCITY_INPUTS];
static _Thread_local struct tiler *scratch_tiler;
static _Thread_local const struct view *records; /* that a step writes */
static _Thread_local bool out_of_scratch;
static _Thread_local bool probes; /* it reads pixels too far apart for blocks to pay */

/* Whether a map or a depth is already laid out as the steps read it. Two steps size a fetch by the
 * vectors and then read them again, so they take a copy, which a client cannot change meanwhile. */
static bool is_read_in_place(int step, int role, const struct pass *input)
{
    if (step == STEP_SMEAR || step == STEP_CORRECT || input->kind != PASS_SOURCE ||
        !pass_is_data(input))
        return false;
    const struct image *image = input->source;
    return image->format == (role == DEPTH ? PIXEL_R32F : PIXEL_RGBA32F) &&
           ((uintptr_t)image->pixels | image->stride) % pixel_format_size(image->format) == 0;
}

static bool open_inputs(struct tiler *tiler, const struct pass *pass)
{
    velocity = pass->step.settings.velocity;
    scratch_tiler = tiler;
    out_of_scratch = false;
    probes = pass->step.number == STEP_CAMERA || pass->step.number == STEP_CALIBRATE;
    for (int role = 0; role < VELOCITY_INPUTS; role++)
        inputs[role].pass = NULL;
    for (int i = 0; i < pass->input_count; i++) {
        int role = pass->step.roles[i];
        const struct store *store = &tiler->stores[pass->inputs[i]->index];
        struct input *input = &inputs[role];
        *input = (struct input){pass->inputs[i], store->memory, .stride = (ptrdiff_t)store->stride};
        if (role >= CAMERA)
            continue;
        if (is_read_in_place(pass->step.number, role, input->pass)) {
            const struct image *image = input->pass->source;
            input->store = image_at(image, 0, 0);
            input->stride = (ptrdiff_t)image->stride * (image->flipped ? -1 : 1);
        } else if (!(input->blocks = tile_allocate(tiler, BLOCK_SLOTS * sizeof *input->blocks))) {
            return false;
        }
    }
    return true;
}

static __attribute__((noinline)) void convert_block(struct input *input, unsigned slot, int x,
                                                    int y)
{
    int left = x - x % BLOCK_WIDTH, top = y - y % BLOCK_HEIGHT;
    struct view block = {(float *)input->blocks[slot],
                         (ptrdiff_t)4 * BLOCK_WIDTH,
                         {{left, left + BLOCK_WIDTH}, {top, top + BLOCK_HEIGHT}},
                         NULL,
                         4};
    struct view part =
        view_part(&block, probes ? (struct rect){{x, x + 1}, {y, y + 1}}
                                 : rect_intersection(block.rect, input->pass->frame));
    out_of_scratch |= !tile_render(scratch_tiler, input->pass, EDGE_CLAMP, &part);
    /* A depth has one channel, which moves to the start of its row. */
    for (int row = part.rect.y.start; input == &inputs[DEPTH] && row < part.rect.y.end; row++) {
        float *depths = view_at(&block, left, row);
        for (ptrdiff_t i = part.rect.x.start - left; i < part.rect.x.end - left; i++)
            depths[i] = depths[4 * i];
    }
}

INLINE const void *row_in_place(int role, int y)
{
    return inputs[role].store + y * inputs[role].stride;
}

/* Returns the row of the block that holds a pixel. */
INLINE const void *row_in_block(int role, int x, int y)
{
    struct input *input = &inputs[role];
    unsigned column = (unsigned)x / BLOCK_WIDTH, row = (unsigned)y / BLOCK_HEIGHT;
    unsigned slot = row % BLOCKS_DOWN * BLOCKS_ACROSS + column % BLOCKS_ACROSS;
    unsigned name = (row << 16 | column) + 1;
    if (__builtin_expect(input->held[slot] != name, 0)) {
        convert_block(input, slot, x, y);
        input->held[slot] = probes ? 0 : name;
    }
    return input->blocks[slot][(unsigned)y % BLOCK_HEIGHT];
}

INLINE bool has_blocks(int role)
{
    return role < MAP || (role < CAMERA && inputs[role].blocks);
}

/* After the pixel that input_at or depth_at points to come the next ones of its row, as far as the
 * next multiple of BLOCK_WIDTH. */
INLINE const vec4 *input_at(int role, int x, int y)
{
    return has_blocks(role) ? (const vec4 *)row_in_block(role, x, y) + (unsigned)x % BLOCK_WIDTH
                            : (const vec4 *)row_in_place(role, y) + x;
}

INLINE const float *depth_at(int x, int y)
{
    return has_blocks(DEPTH) ? (const float *)row_in_block(DEPTH, x, y) + (unsigned)x % BLOCK_WIDTH
                             : (const float *)row_in_place(DEPTH, y) + x;
}

/* Prefetches a part of a map, if that is read in place. Converting a block prefetches by itself. */
INLINE void prefetch_map(int role, struct rect rect)
{
    if (!inputs[role].pass || has_blocks(role))
        return;
    rect = rect_intersection(rect, inputs[role].pass->frame);
    size_t size = role == DEPTH ? sizeof(float) : sizeof(vec4);
    for (int y = rect.y.start; !rect_is_empty(rect) && y < rect.y.end; y++)
        tile_prefetch((const unsigned char *)row_in_place(role, y) + (size_t)rect.x.start * size,
                      (size_t)rect_width(rect) * size);
}

INLINE void prefetch_motion(struct rect rect)
{
    prefetch_map(MAP, rect);
    prefetch_map(DEPTH, rect);
}

static __attribute__((noinline)) void read_apart(vec4 corners[4], int role, int x, int y)
{
    struct rect frame = inputs[role].pass->frame;
    for (int i = 0; i < 4; i++)
        corners[i] = *input_at(role, clamp_int(x + i % 2, 0, frame.x.end - 1),
                               clamp_int(y + i / 2, 0, frame.y.end - 1));
}

/* Bilinear, with the edge clamped. As a rule its four pixels lie in one block. */
INLINE vec4 input_sample(int role, vec2 at)
{
    int x = (int)floorf(at[0]), y = (int)floorf(at[1]);
    struct rect frame = inputs[role].pass->frame;
    vec4 corners[4];
    const vec4 *top = corners, *bottom = corners + 2;
    if ((unsigned)x < (unsigned)frame.x.end - 1 && (unsigned)y < (unsigned)frame.y.end - 1 &&
        (!has_blocks(role) || (!probes && x % BLOCK_WIDTH < BLOCK_WIDTH - 1))) {
        top = input_at(role, x, y);
        bottom = has_blocks(role) && y % BLOCK_HEIGHT < BLOCK_HEIGHT - 1 ? top + BLOCK_WIDTH
                                                                         : input_at(role, x, y + 1);
    } else {
        read_apart(corners, role, x, y);
    }
    vec2 share = at - vec2(x, y);
    vec4 upper = top[0] + (top[1] - top[0]) * share[0],
         lower = bottom[0] + (bottom[1] - bottom[0]) * share[0];
    return upper + (lower - upper) * share[1];
}

INLINE const float *matte_row(int y)
{
    return row_in_place(MATTE, y);
}

#define ALL_MAPPED 0
#define HAS(role) (inputs[role].pass != NULL)
#define READ(role, x, y) (*input_at(role, x, y))
#define SAMPLE(role, at) input_sample(role, at)
#define WIDTH_OF(role) (inputs[role].pass->frame.x.end)
#define HEIGHT_OF(role) (inputs[role].pass->frame.y.end)
#define READ_ONE(role, x, y) ((role) == MATTE ? matte_row(y)[x] : *depth_at(x, y))
#define WRITE(x, y, value) (*(vec4 *)(void *)view_at(records, x, y) = (value))
