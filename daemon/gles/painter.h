/* The GL state that the kinds of pass are drawn with. */
#pragma once

#include "gles/pace.h"
#include "gles/programs.h"
#include "gles/textures.h"
#include "plan/executor.h"

/* The GL objects that all runs share. */
struct painter {
    struct programs programs;
    struct textures textures;
    struct pace pace;
    GLuint samplers[2][3]; /* bilinear, then nearest: clamping, mirroring and wrapping */
    bool filters_floats;
    GLuint exact_sampler;
    GLuint tap_buffer;
    const struct program *program; /* in use */
    enum program_state state;      /* of the last program that was asked for */
    bool computes;                 /* it uses compute shaders where it can */
};

/* A texture and where it lies: texel (0, 0) is pixel (x, y). */
struct surface {
    struct texture *texture;
    int x, y;
    bool flipped; /* only an image that is being loaded, or an output */
};

/* How a GPU runs one step of a method. */
struct step_shader {
    const char *source;
    struct cost cost; /* of one texel of the target */
    /* The texels of the target that one workgroup writes, if the step is a kernel: a compute shader
     * with a main of its own. Otherwise 0. */
    int group_width, group_height;
    GLenum format; /* of the target, or 0 for the usual one of the pass's type */
    int planes;    /* of the target, if it is an array texture */
};

struct draw {
    const struct pass *pass; /* NULL to read inputs[0] as variant.in_* describes it */
    struct surface inputs[PASS_MAX_INPUTS];
    struct surface target;
    struct step_shader step; /* zeroed unless the pass is a step of a method */
    struct variant variant;  /* in_* and out_* */
    bool rehearsal;          /* compile its programs, and draw only one texel */
    struct texture *table;   /* draw_rect may set it; the caller gives it back */
};

/* The last three arguments are those of programs_init. */
void painter_init(struct painter *painter, const struct gl_context *context,
                  void (*wake)(void *user), void *user);
void painter_finish(struct painter *painter);

void painter_bind(int unit, const struct texture *texture, GLuint sampler);

/* Binds a draw's inputs for bilinear samples under its pass's edge mode, and sets the variant to
 * suit them. */
void painter_bind_filtered(const struct painter *painter, const struct draw *draw,
                           struct variant *variant);

/* Makes the draw's target the one that is written, and sets variant.stored to suit it. */
bool painter_aim(const struct painter *painter, struct draw *draw, struct error *error);
/* Runs the program in use over some of the target's texels. The slant counts from their corner. */
void painter_cover(const struct painter *painter, struct rect texels, struct slant slant);
/* Runs the kernel in use over a rectangle of its workgroups. */
void painter_dispatch(const struct painter *painter, struct rect groups);
/* Runs the program in use over one texel, since drivers finish compiling for the state of the
 * first real draw. */
void painter_touch(const struct painter *painter);

/* Makes a draw's program current. It also returns false, with no error, while that is compiled:
 * painter->state tells. */
bool painter_use(struct painter *painter, const struct draw *draw, const char *source,
                 struct error *error);
/* The same, for a shader that reads its inputs texel by texel, which it binds. */
bool painter_use_exact(struct painter *painter, const struct draw *draw, const char *source,
                       struct error *error);
/* The same, for a step of a method, whose inputs and settings it binds as shaders/inputs.glsl has
 * them. */
bool painter_use_step(struct painter *painter, struct draw *draw, struct error *error);
GLint painter_uniform(const struct painter *painter, const char *name);

/* How a GPU runs one kind of pass. */
struct gles_kind {
    /* Optional: passes that give the same picture and have a shader. `again` is for those. */
    struct pass *(*rewrite)(struct plan *plan, struct pass *pass, plan_rewrite_fn *again);
    /* Sets the program, textures and uniforms. NULL if it is always rewritten. */
    bool (*set_up)(struct painter *painter, struct draw *draw, struct error *error);
    /* Optional: of one pixel, where pass_cost does not tell. */
    struct cost (*cost)(const struct pass *pass);
    /* Optional: of the table that it uploads. */
    int (*table_rows)(const struct pass *pass);
    /* Optional: the only part of its first input that the pass changes, if it has one. */
    struct rect (*changes)(const struct pass *pass);
    /* For a method. Its steps write working textures only, so that each is compiled once. */
    struct step_shader (*step)(const struct pass *pass);
};
