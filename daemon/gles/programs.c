/* Assembles the source of each variant, and caches the compiled programs. */
#include "gles/programs.h"

#include "plan/pass.h"
#include "shaders.h"

#include <GLES2/gl2ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *first_lines(GLenum stored)
{
#define COMPUTE_LINES(extension, format) \
    "#version 310 es\n" extension "#define TARGET_FORMAT " format "\n"
    switch (stored) {
    case GL_RGBA8:
        return COMPUTE_LINES("", "rgba8");
    case GL_RGBA16F:
        return COMPUTE_LINES("", "rgba16f");
    case GL_RGBA32F:
        return COMPUTE_LINES("", "rgba32f");
    case GL_R32F:
        return COMPUTE_LINES("", "r32f");
    case GL_RGBA16UI:
        return COMPUTE_LINES("", "rgba16ui");
    case GL_RGBA32UI:
        return COMPUTE_LINES("", "rgba32ui");
    case GL_RGBA16_EXT:
        return COMPUTE_LINES("#extension GL_NV_image_formats : require\n", "rgba16");
    default:
        return "#version 300 es\n";
    }
}

/* The number that stands for a pixel format in a shader. */
static int shader_format(enum pixel_format format)
{
    return 2 * (int)format_info(format)->sample + format_info(format)->blue_first;
}

#define CONSTANT(name) \
    {                  \
#name, name    \
    }

/* Joins a variant's switches and its sources into one text, which the caller frees. Returns NULL if
 * memory runs out. */
static char *assemble(const struct variant *variant, struct program_source source)
{
    const struct {
        const char *name;
        int value;
    } switches[] = {
        CONSTANT(ALPHA_STRAIGHT),
        CONSTANT(ALPHA_PREMULTIPLIED),
        CONSTANT(ALPHA_OPAQUE),
        CONSTANT(SAMPLE_UNORM8),
        CONSTANT(SAMPLE_UNORM10),
        CONSTANT(SAMPLE_UNORM16),
        CONSTANT(SAMPLE_HALF),
        CONSTANT(TRANSFER_SRGB),
        CONSTANT(TRANSFER_LINEAR),
        CONSTANT(TRANSFER_HLG),
        CONSTANT(TRANSFER_BT709),
        CONSTANT(TYPE_VECTORS),
        CONSTANT(EDGE_CLAMP),
        CONSTANT(EDGE_MIRROR),
        CONSTANT(EDGE_WRAP),
        CONSTANT(EDGE_TRANSPARENT),
        {"STEP", variant->step},
        {"IN_TYPE", variant->in_type},
        {"IN_FORMAT", shader_format((enum pixel_format)variant->in_format)},
        {"IN_ALPHA", variant->in_alpha},
        {"IN_LINEAR", variant->in_linear},
        {"OUT_FORMAT", shader_format((enum pixel_format)variant->out_format)},
        {"OUT_ALPHA", variant->out_alpha},
        {"OUT_LINEAR", variant->out_linear},
        {"IN_NATIVE", variant->in_native},
        {"OUT_NATIVE", variant->out_native},
        {"UNROLLED_TAPS", variant->unrolled_taps},
        {"TWO_INPUTS", variant->two_inputs},
        {"FADES", variant->fades},
        {"BY_HAND", variant->by_hand},
        {"MIX_MODE", variant->mix_mode},
        {"ALL_MAPPED", variant->all_mapped},
        {"HALF_TARGET", variant->half_target},
        {"MAX_TAPS", PASS_MAX_TAPS},
        CONSTANT(TABLE_WIDTH),
        {"COMPUTE", variant->stored != 0},
        CONSTANT(GROUP_SIDE),
    };
    char header[2048];
    snprintf(header, sizeof header, "%s", first_lines(variant->stored));
    for (int i = 0; i < COUNT_OF(switches); i++) {
        size_t used = strlen(header);
        snprintf(header + used, sizeof header - used, "#define %s %d\n", switches[i].name,
                 switches[i].value);
    }
    char *text;
    return asprintf(&text, "%s%s%s%s%s", header, shader_common, shader_stored, source.text,
                    source.is_kernel ? "" : shader_output) < 0
               ? NULL
               : text;
}

static struct program *start_compiling(struct programs *programs, const struct variant *variant,
                                       struct program_source source)
{
    struct program *program = malloc(sizeof *program);
    char *text = program ? assemble(variant, source) : NULL;
    if (!text) {
        free(program);
        return NULL;
    }
    *program = (struct program){
        programs->list, *variant,
        .compilation = {.text = text, .computes = variant->stored != 0, .target = source.target}};
    programs->list = program;
    compiler_submit(&programs->compilers[source.is_step], &program->compilation);
    return program;
}

static void find_uniforms(struct program *program)
{
    GLuint id = program->id = program->compilation.program;
    program->origins = glGetUniformLocation(id, "origins");
    program->split = glGetUniformLocation(id, "split");
    program->count = glGetUniformLocation(id, "count");
    program->axis = glGetUniformLocation(id, "axis");
    program->share = glGetUniformLocation(id, "share");
    program->flips = glGetUniformLocation(id, "flips");
    program->slant = glGetUniformLocation(id, "slant");
    program->viewport = glGetUniformLocation(id, "viewport");
}

enum program_state program_use(struct programs *programs, const struct variant *variant,
                               struct program_source source, const struct program **used,
                               struct error *error)
{
    struct program **place = &programs->list;
    while (*place && memcmp(&(*place)->variant, variant, sizeof *variant) != 0)
        place = &(*place)->next;
    struct program *program = *place;
    /* A failure for lack of resources is forgotten, so that the next use tries again. */
    if (program && program->compilation.is_done &&
        program->compilation.error.code == ERROR_RESOURCES) {
        *place = program->next;
        *error = program->compilation.error;
        free(program);
        return PROGRAM_FAILED;
    }
    if (!program && !(program = start_compiling(programs, variant, source))) {
        error_set_memory(error);
        return PROGRAM_FAILED;
    }
    if (!program->compilation.is_done)
        return PROGRAM_COMPILING;
    if (!program->compilation.program) {
        *error = program->compilation.error;
        return PROGRAM_FAILED;
    }
    if (!program->id)
        find_uniforms(program);
    glUseProgram(program->id);
    *used = program;
    return PROGRAM_READY;
}

void programs_init(struct programs *programs, const struct gl_context *context,
                   void (*wake)(void *user), void *user)
{
    programs->list = NULL;
    for (int i = 0; i < COUNT_OF(programs->compilers); i++)
        compiler_init(&programs->compilers[i], context, wake, user);
}

void programs_finish(struct programs *programs)
{
    for (int i = 0; i < COUNT_OF(programs->compilers); i++)
        compiler_finish(&programs->compilers[i]);
    for (struct program *program = programs->list, *next; program; program = next) {
        next = program->next;
        glDeleteProgram(program->compilation.program);
        free(program);
    }
}
