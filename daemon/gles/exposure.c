#include "gles/exposure.h"

#include "gles/cells.h"

#include <math.h>
#include <stdlib.h>

/* The first five are bound to the units of these names in shaders/exposure/. */
enum plane {
    CURRENT_SURFACES,
    PREVIOUS_SURFACES,
    CANVAS,
    FILM_COLOUR,
    FILM_HOLES,
    SPARE, /* drawn to, and then swapped with what it replaces */
    SPARE_HOLES,
    DEPTH_BUFFER,
    CELLS,
    PLANE_COUNT,
};

#define FIRST_PLANE_UNIT 2

struct gl_exposure {
    struct painter *painter;
    const struct draw *draw;
    const struct exposure *spec;
    int width, height;
    struct texture *planes[PLANE_COUNT];
    struct cell_grid grid;
    struct cell_list moving[2], active; /* by frame */
    bool has_previous;
    struct bounds bounds;
    struct point common;
    int instant, instants; /* 0 until it is prepared */

    struct error *error; /* of the step under way */
};

static GLint uniform(const struct gl_exposure *self, const char *name)
{
    return glGetUniformLocation(self->painter->program->id, name);
}

static void bind_plane(const struct gl_exposure *self, enum plane unit, enum plane plane)
{
    painter_bind(FIRST_PLANE_UNIT + (int)unit, self->planes[plane], self->painter->exact_sampler);
}

static void swap(struct gl_exposure *self, enum plane a, enum plane b)
{
    struct texture *kept = self->planes[a];
    self->planes[a] = self->planes[b];
    self->planes[b] = kept;
}

static struct texture *plane_of(struct gl_exposure *self, enum plane plane)
{
    int side = plane == CELLS ? CELL_SIDE : 1;
    if (!self->planes[plane])
        self->planes[plane] = texture_take(
            &self->painter->textures, plane == DEPTH_BUFFER ? GL_DEPTH_COMPONENT32F : GL_RGBA32F,
            divide_up(self->width, side), divide_up(self->height, side), self->error);
    return self->planes[plane];
}

/* Binds everything but the target, which may be NULL after a failure. */
static bool use(struct gl_exposure *self, enum shader shader, struct texture *target)
{
    const struct draw *draw = self->draw;
    enum edge edge = draw->pass->edge;
    struct variant variant = {.shader = (int)shader, .fades = edge == EDGE_TRANSPARENT};
    if (!target || !painter_aim(self->painter, target, &variant, self->error))
        return false;
    self->painter->program = program_use(&self->painter->programs, &variant, self->error);
    if (!self->painter->program)
        return false;
    glViewport(0, 0, target->width, target->height);
    for (int i = 0; i < 2; i++)
        painter_bind(i, draw->inputs[i].texture,
                     self->painter->samplers[edge == EDGE_TRANSPARENT ? EDGE_CLAMP : edge]);
    for (int i = 0; i <= FILM_HOLES; i++)
        painter_bind(FIRST_PLANE_UNIT + i, self->planes[i] == target ? NULL : self->planes[i],
                     self->painter->exact_sampler);
    glUniform2i(uniform(self, "size"), self->width, self->height);
    glUniform1i(uniform(self, "has_previous"), self->has_previous);
    glUniform1i(uniform(self, "has_depth"), self->spec->depth != NULL);
    glUniform2f(uniform(self, "common_motion"), (float)self->common.x, (float)self->common.y);
    return true;
}

static bool use_spare(struct gl_exposure *self, enum shader shader)
{
    return use(self, shader, plane_of(self, SPARE));
}

static void draw_as(struct gl_exposure *self, enum plane plane)
{
    painter_cover(self->painter, 0, 0, self->width, self->height);
    swap(self, plane, SPARE);
}

static bool read_vectors(struct gl_exposure *self, const struct image *map,
                         const struct image *depth, enum plane plane)
{
    struct textures *textures = &self->painter->textures;
    const struct image *images[] = {map, depth};
    struct texture *uploads[2] = {0};
    bool done = true;
    for (int i = 0; done && i < (depth ? 2 : 1); i++) {
        uploads[i] = texture_take_for(textures, images[i], self->error);
        done = uploads[i];
        if (done && !self->draw->rehearsal)
            texture_upload(uploads[i], images[i], self->draw->pass->frame);
    }
    done = done && use_spare(self, SHADER_VECTORS);
    if (done) {
        painter_bind(0, uploads[0], self->painter->exact_sampler);
        painter_bind(1, uploads[1], self->painter->exact_sampler);
        glUniform2i(uniform(self, "formats"), (GLint)map->format, depth ? (GLint)depth->format : 0);
        glUniform2f(uniform(self, "scale"), (float)self->spec->scale.x, (float)self->spec->scale.y);
        glUniform1f(uniform(self, "depth_sign"), !depth                       ? 0.0F
                                                 : self->spec->more_is_nearer ? -1.0F
                                                                              : 1.0F);
        draw_as(self, plane);
    }
    texture_put(textures, uploads[0]);
    texture_put(textures, uploads[1]);
    return done;
}

static bool order(struct gl_exposure *self)
{
    for (int round = 0; round <= self->has_previous; round++) {
        if (!use_spare(self, SHADER_ORDER))
            return false;
        glUniform1i(uniform(self, "earlier"), round);
        draw_as(self, CURRENT_SURFACES);
    }
    return true;
}

static bool sum_up_cells(struct gl_exposure *self, enum plane surfaces, bool counts)
{
    if (!use(self, SHADER_CELLS, plane_of(self, CELLS)))
        return false;
    bind_plane(self, CURRENT_SURFACES, surfaces);
    glUniform1i(uniform(self, "counts"), counts);
    painter_cover(self->painter, 0, 0, self->planes[CELLS]->width, self->planes[CELLS]->height);
    return cell_grid_read(&self->grid, self->planes[CELLS], self->error);
}

static bool grade(struct gl_exposure *self, enum plane surfaces)
{
    if (!use_spare(self, SHADER_GRADE))
        return false;
    bind_plane(self, CURRENT_SURFACES, surfaces);
    glUniform1i(uniform(self, "earlier"), surfaces == PREVIOUS_SURFACES);
    draw_as(self, surfaces);
    return sum_up_cells(self, surfaces, false) &&
           cell_list_moving(&self->moving[surfaces], &self->grid, &self->bounds, self->error);
}

static bool scatter(struct gl_exposure *self, int frames, float time)
{
    if (!plane_of(self, DEPTH_BUFFER) || !use(self, SHADER_SCATTER, plane_of(self, CANVAS)))
        return false;
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D,
                           self->planes[DEPTH_BUFFER]->id, 0);
    glClearBufferfv(GL_COLOR, 0, (const float[]){0, 0, KEY_NONE, 0});
    glClearBufferfv(GL_DEPTH, 0, (const float[]){KEY_NONE});
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    for (int i = 0; i < 2 * frames; i++) {
        int frame = i / 2;
        bind_plane(self, CURRENT_SURFACES, (enum plane)frame);
        /* The previous frame's own time is -1. */
        glUniform1f(uniform(self, "time"), time + (float)frame);
        glUniform1i(uniform(self, "as_points"), i % 2);
        cell_list_draw(&self->moving[frame], i % 2);
    }
    glDisable(GL_DEPTH_TEST);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, 0, 0);
    return true;
}

static bool read_previous(struct gl_exposure *self)
{
    if (!scatter(self, 1, -1) || !use_spare(self, SHADER_LAND))
        return false;
    draw_as(self, PREVIOUS_SURFACES);
    if (!sum_up_cells(self, PREVIOUS_SURFACES, true))
        return false;
    struct match_counts counts = {0};
    for (int i = 0; i < 2 * self->grid.columns * self->grid.rows; i++) {
        counts.landed[i % 2] += (int)self->grid.values[i / 2][i % 2];
        counts.differing[i % 2] += (int)self->grid.values[i / 2][2 + i % 2];
    }
    self->has_previous = !exposure_is_cut(&counts);
    if (!self->has_previous)
        return true;

    const struct image *map = self->spec->previous_map;
    if ((map && !read_vectors(self, map, NULL, CANVAS)) || !use_spare(self, SHADER_GUESS))
        return false;
    glUniform1i(uniform(self, "has_map"), map != NULL);
    draw_as(self, PREVIOUS_SURFACES);
    return grade(self, PREVIOUS_SURFACES);
}

/* The target gets the input, of which only the active cells are drawn over. */
static bool copy_input(struct gl_exposure *self)
{
    struct draw copy = {.inputs = {self->draw->inputs[0]},
                        .target = self->draw->target,
                        .rehearsal = self->draw->rehearsal,
                        .variant.in_alpha = ALPHA_PREMULTIPLIED};
    return draw_rect(self->painter, &copy, self->draw->pass->frame, self->error);
}

static bool prepare(struct gl_exposure *self)
{
    const struct exposure *spec = self->spec;
    if ((!spec->depth && !order(self)) || !grade(self, CURRENT_SURFACES) ||
        !cell_list_swept(&self->active, &self->grid,
                         (float)fmin(spec->open, self->has_previous ? -1 : 0),
                         (float)fmax(spec->close, 0), self->error))
        return false;
    if (self->active.whole && self->has_previous && !read_previous(self))
        return false;
    self->instants = exposure_instants(spec, &self->bounds);
    return copy_input(self);
}

static bool expose_instant(struct gl_exposure *self)
{
    float time = exposure_time(self->spec, self->instant, self->instants);
    if (!scatter(self, 1 + self->has_previous, time) || !plane_of(self, SPARE_HOLES) ||
        !use_spare(self, SHADER_GATHER))
        return false;
    glUniform1f(uniform(self, "time"), time);
    glUniform1i(uniform(self, "earlier"), self->instant++ > 0);
    glUniform1i(uniform(self, "clamps"), self->draw->pass->edge == EDGE_CLAMP);
    glUniform1f(uniform(self, "share"),
                self->has_previous ? exposure_previous_share(self->spec) : 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D,
                           self->planes[SPARE_HOLES]->id, 0);
    glDrawBuffers(2, (const GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
    cell_list_draw(&self->active, false);
    glDrawBuffers(1, (const GLenum[]){GL_COLOR_ATTACHMENT0});
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D, 0, 0);
    swap(self, FILM_COLOUR, SPARE);
    swap(self, FILM_HOLES, SPARE_HOLES);
    return true;
}

static bool develop(struct gl_exposure *self)
{
    if (!use(self, SHADER_DEVELOP, self->draw->target.texture))
        return false;
    glUniform1f(uniform(self, "share"), 1 / (float)self->instants);
    cell_list_draw(&self->active, false);
    return true;
}

static bool smear(struct gl_exposure *self)
{
    if (!use(self, SHADER_SMEAR, self->draw->target.texture))
        return false;
    glUniform1f(uniform(self, "time"), (float)self->spec->open);
    glUniform1f(uniform(self, "share"), (float)(self->spec->close - self->spec->open));
    painter_cover(self->painter, 0, 0, self->width, self->height);
    return true;
}

static bool rehearse(struct gl_exposure *self)
{
    for (int plane = 0; plane < (self->spec->smear ? 1 : PLANE_COUNT); plane++) {
        if (!plane_of(self, (enum plane)plane))
            return false;
    }
    for (int shader = SHADER_VECTORS; shader <= SHADER_DEVELOP; shader++) {
        if (!use_spare(self, (enum shader)shader))
            return false;
    }
    return read_vectors(self, self->spec->map, self->spec->depth, CURRENT_SURFACES) &&
           copy_input(self);
}

enum run_state gl_exposure_step(struct gl_exposure *self, int64_t *budget, struct error *error)
{
    self->error = error;
    if (self->draw->rehearsal)
        return rehearse(self) ? RUN_DONE : RUN_FAILED;
    *budget -= (int64_t)8 * self->width * self->height;
    if (!self->instants) {
        self->common = exposure_common_motion(self->spec);
        if (!read_vectors(self, self->spec->map, self->spec->depth, CURRENT_SURFACES) ||
            !(self->spec->smear ? smear : prepare)(self))
            return RUN_FAILED;
        return self->active.whole ? RUN_UNFINISHED : RUN_DONE;
    }
    if (self->instant < self->instants)
        return expose_instant(self) ? RUN_UNFINISHED : RUN_FAILED;
    return develop(self) ? RUN_DONE : RUN_FAILED;
}

struct gl_exposure *gl_exposure_create(struct painter *painter, const struct draw *draw,
                                       struct error *error)
{
    struct gl_exposure *self = malloc(sizeof *self);
    if (!self) {
        error_set_memory(error);
        return NULL;
    }
    *self = (struct gl_exposure){
        .painter = painter,
        .draw = draw,
        .spec = &draw->pass->exposure,
        .width = rect_width(draw->pass->frame),
        .height = rect_height(draw->pass->frame),
        .has_previous = draw->pass->input_count > 1,
        .bounds = BOUNDS_EMPTY,
    };
    return self;
}

void gl_exposure_destroy(struct gl_exposure *self)
{
    if (!self)
        return;
    for (int i = 0; i < PLANE_COUNT; i++)
        texture_put(&self->painter->textures, self->planes[i]);
    cell_list_finish(&self->moving[0]);
    cell_list_finish(&self->moving[1]);
    cell_list_finish(&self->active);
    free(self->grid.values);
    free(self);
}
