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
    GLuint samplers[2][3]; /* [bilinear or nearest][clamp, mirror or wrap] */
    bool filters_floats;
    GLuint exact_sampler;
    GLuint tap_buffer;
    const struct program *program; /* the program in use */
    enum program_state state;      /* the state of the last program that was asked for */
    bool computes;                 /* compute shaders are used wherever they can be */
};

/* A texture and where it lies: texel (0, 0) is pixel (x, y). */
struct surface {
    struct texture *texture;
    int x, y;
    bool flipped; /* only for an image that is being loaded, or an output */
};

/* How a GPU runs one step of a method. */
struct step_shader {
    const char *source;
    struct cost cost; /* per texel of the target */
    /* The texels of the target that one workgroup writes, if the step is a kernel: a compute shader
     * with a main of its own. Otherwise 0. */
    int group_width, group_height;
    GLenum format; /* the target's format, or 0 for the usual one of the pass's type */
    int planes;    /* the target's layers, if it is an array texture */
};

struct draw {
    const struct pass *pass; /* NULL to read inputs[0] as variant.in_* describes it */
    struct surface inputs[PASS_MAX_INPUTS];
    struct surface target;
    struct step_shader step; /* zeroed unless the pass is a step of a method */
    struct variant variant;  /* the caller sets in_* and out_*, and set_up the rest */
    bool rehearsal;          /* compile the programs, and draw only one texel */
    struct texture *table;   /* the kind's set_up may take one; the caller gives it back */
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

/* Makes a draw's program current. While the program is compiling, this returns false with no error,
 * and painter->state says so. */
bool painter_use(struct painter *painter, const struct draw *draw, const char *source,
                 struct error *error);
/* painter_use for a shader that fetches exact texels. It binds the first two inputs. */
bool painter_use_exact(struct painter *painter, const struct draw *draw, const char *source,
                       struct error *error);
/* painter_use for a step of a method. It binds the inputs and settings as shaders/inputs.glsl
 * expects them. */
bool painter_use_step(struct painter *painter, struct draw *draw, struct error *error);
GLint painter_uniform(const struct painter *painter, const char *name);

/* How a GPU runs one kind of pass. */
struct gles_kind {
    /* Optional: returns passes that give the same picture and have a shader. `again` rewrites any
     * of those that need it. */
    struct pass *(*rewrite)(struct plan *plan, struct pass *pass, plan_rewrite_fn *again);
    /* Sets the program, textures and uniforms. NULL for a kind that is always rewritten. */
    bool (*set_up)(struct painter *painter, struct draw *draw, struct error *error);
    /* Optional: the cost of one pixel, where pass_cost does not tell. */
    struct cost (*cost)(const struct pass *pass);
    /* Optional: the rows of the table texture that set_up uploads. */
    int (*table_rows)(const struct pass *pass);
    /* Optional: the only part of the first input that the pass changes. */
    struct rect (*changes)(const struct pass *pass);
    /* Set for a method: the shader of one step. Steps write only working textures, so that each is
     * compiled once. */
    struct step_shader (*step)(const struct pass *pass);
};
