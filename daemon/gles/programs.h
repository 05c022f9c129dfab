/* Shader programs, each compiled when it is first needed. */
#pragma once

#include "gles/compiler.h"
#include "proto/pixel_formats.h"

/* The width, in texels, of a texture that holds a filter's weights. */
#define TABLE_WIDTH 1024
/* The side, in texels, of the workgroup in which output.glsl runs a pass as a compute shader. */
#define GROUP_SIDE 8

/* The key of a program: the switches of shaders/ that are fixed when it is compiled. No parameter's
 * value is among them. A format of 0 is a working texture. */
struct variant {
    int kind, step;
    int in_type, in_format, in_alpha, in_linear;
    int out_format, out_alpha, out_linear;
    int in_native, out_native; /* the texture has the image's format, rather than just its bytes */
    int unrolled_taps, two_inputs;
    int fades;   /* a bit for each input that has a transparent edge */
    int by_hand; /* the shader interpolates, since the samplers cannot filter an input's floats */
    int mix_mode;
    int all_mapped;  /* each neighbouring frame of a velocity blur has its map */
    int half_target; /* the target is a working texture of half floats */
    GLenum stored;   /* the target's format for a compute shader, or 0 for a fragment shader */
};

struct program {
    struct program *next;
    struct variant variant;
    struct compilation compilation;
    GLuint id; /* 0 until the program is first used */
    GLint origins, split, count, axis, share, flips, viewport, slant; /* uniform locations */
};

struct programs {
    struct program *list;
    /* The second compiler takes the steps of methods, so that a plain blur does not queue behind
     * them. */
    struct compiler compilers[2];
};

/* What a program is made of. */
struct program_source {
    const char *text;
    bool is_kernel; /* it has its own main; other shaders define `shade` for output.glsl */
    bool is_step;   /* it is a step of a method */
    GLenum target;  /* the format of a texture that the program can write */
};

enum program_state {
    PROGRAM_READY,
    PROGRAM_COMPILING,
    PROGRAM_FAILED
};

/* `wake` is called, on some thread, whenever a program may have stopped compiling. */
void programs_init(struct programs *programs, const struct gl_context *context,
                   void (*wake)(void *user), void *user);
void programs_finish(struct programs *programs);

/* Makes the variant's program current, or starts to compile it. */
enum program_state program_use(struct programs *programs, const struct variant *variant,
                               struct program_source source, const struct program **used,
                               struct error *error);
