/* Runs a plan on the GPU. Each pass is drawn into a texture of its own, which goes back to the
 * cache after its last reader. An output's last pass draws the output's bytes directly. */
#include "gles/run.h"

#include "base/clock.h"
#include "base/counters.h"
#include "gles/draw.h"
#include "gles/passes/kinds.h"
#include "gles/planes.h"
#include "gles/prepare.h"
#include "gles/sharing.h"
#include "gles/timer.h"
#include "plan/coding.h"
#include "plan/recode.h"

/* The texture that holds one pass's result. */
struct slot {
    struct surface surface;
    bool attached; /* the texture is an image's, not the cache's */
    int unread;    /* readers still to be drawn */
};

struct run {
    struct gles *gles;
    struct plan *plan;
    struct slot *slots; /* indexed by pass->index */
    struct plane_view *views;
    int item; /* the item under way: the passes in order, then the outputs */

    /* The state of the item under way. */
    struct draw draw;
    struct texture *upload; /* a source's bytes, while they are being decoded */
    bool target_attached;
    bool pastes; /* the target holds only the part of the first input that the pass changes */
    enum {
        PHASE_BEGIN,
        PHASE_UPLOAD,
        PHASE_DRAW,
        PHASE_DOWNLOAD,
        PHASE_END
    } phase;
    struct rect rect; /* the pixels that each phase covers */
    int64_t done;     /* how many pixels of `rect` the phase has done */

    struct gl_timer timer;
    struct readback *readbacks;
    GLsync sent; /* set once all is submitted, while the GPU catches up */
};

bool gles_run_prepare(const struct executor *executor, struct plan *plan)
{
    struct plane_view *views = NULL;
    if (!plan_recode(plan) || !planes_take_apart(plan, &views) || !gles_prepare(executor, plan))
        return false;
    struct run *run = plan->prepared = plan_allocate(plan, 1, sizeof *run);
    struct slot *slots = plan_allocate(plan, plan->pass_count, sizeof *slots);
    if (plan->error.code)
        return false;
    for (int i = 0; i < plan->pass_count; i++)
        slots[i].unread = plan->order[i]->reader_count;
    *run = (struct run){.plan = plan, .slots = slots, .views = views};
    return true;
}

struct run *gles_run_start(struct executor *executor, struct plan *plan, struct error *error)
{
    (void)error;
    struct run *run = plan->prepared;
    run->gles = container_of(executor, struct gles, executor);
    planes_refresh(run->views);
    run->timer.available = run->gles->has_timer;
    counters.texture_bytes += (uint64_t)plan->texture_bytes;
    cache_begin_job(&run->gles->painter.textures.cache, plan->rehearsal);
    return run;
}

static const struct plan_output *current_output(const struct run *run)
{
    int index = run->item - run->plan->pass_count;
    return index >= 0 && index < run->plan->output_count ? &run->plan->outputs[index] : NULL;
}

/* Whether a pass's only reader is an output, which then draws it directly. A compute shader cannot
 * write a dma-buf, so such an output gets a copy instead. */
static bool drawn_by_output(const struct run *run, const struct pass *pass)
{
    const struct plan_output *output = sole_output_of(run->plan, pass);
    return output &&
           !(run->gles->painter.computes && output->image->dmabuf && output->image->attachment);
}

static GLenum working_format(const struct run *run, const struct pass *pass)
{
    struct step_shader step = gles_step_of(pass);
    enum storage storage = plan_storage_of(run->plan, pass);
    /* Not every driver lets a compute shader store 16-bit fixed point. */
    return step.format                                      ? step.format
           : step.group_width && storage == STORAGE_FIXED16 ? GL_RGBA16F
                                                            : run->gles->working_formats[storage];
}

/* A pass that changes a part of a picture that nothing else reads is drawn only there, and takes
 * over that picture's texture. Many small regions then cost no more than their own pixels. */
static void try_pasting(struct run *run, const struct pass *pass)
{
    if (!gles_kinds[pass->kind]->changes)
        return;
    const struct pass *below = pass->inputs[0];
    const struct slot *slot = &run->slots[below->index];
    if (!pass->bounded || !below->bounded || slot->unread > 1 || slot->attached ||
        slot->surface.texture->format != working_format(run, pass))
        return;
    struct rect changed = gles_kinds[pass->kind]->changes(pass);
    run->pastes = !rect_is_empty(changed) && 2 * rect_area(changed) < rect_area(run->rect);
    if (run->pastes)
        run->rect = changed;
}

static bool take_working_target(struct run *run, const struct pass *pass, struct error *error)
{
    struct textures *textures = &run->gles->painter.textures;
    struct rect rect = pass->bounded ? pass->frame : pass->needed;
    GLenum format = working_format(run, pass);
    if (run->pastes)
        rect = run->rect;
    run->draw.target = (struct surface){
        .texture =
            pass->bounded && !run->pastes
                ? texture_take_planes(textures, format, rect_width(rect), rect_height(rect),
                                      run->draw.step.planes, error)
                : texture_take_roomy(textures, format, rect_width(rect), rect_height(rect), error),
        .x = rect.x.start,
        .y = rect.y.start,
    };
    return run->draw.target.texture;
}

static void read_inputs(struct run *run, const struct pass *pass)
{
    run->draw.pass = pass;
    run->draw.step = gles_step_of(pass);
    for (int i = 0; i < pass->input_count; i++)
        run->draw.inputs[i] = run->slots[pass->inputs[i]->index].surface;
}

static struct texture *import(struct gles *gles, const struct image *image, struct error *error)
{
    if (!image->attachment->handle)
        texture_attach(&gles->painter.textures, sharing_import(&gles->context, image, error),
                       image->attachment);
    return image->attachment->handle;
}

static bool begin_source(struct run *run, const struct pass *pass, struct error *error)
{
    const struct image *image = pass->source;
    struct slot *slot = &run->slots[pass->index];
    struct coding coding = plan_source_coding(run->plan, pass);
    bool ready =
        coding.alpha != ALPHA_STRAIGHT && !coding.linear && (image->working || !pass_is_data(pass));
    struct texture *texture;
    if (image->working) {
        texture = image->attachment->handle;
    } else if (image->attachment) {
        texture = import(run->gles, image, error);
        ready = ready && !image->flipped && !run->plan->in_place &&
                !format_info(image->format)->floating;
    } else {
        bool bytes = pixel_format_has_bytes(image->format);
        texture = run->upload = texture_take_for(&run->gles->painter.textures, image,
                                                 bytes ? CARRY_COLOURS : CARRY_WORDS, error);
        ready = ready && bytes;
    }
    if (!texture)
        return false;
    if (ready) {
        slot->surface.texture = run->upload ? NULL : texture;
        slot->attached = !run->upload;
        return true;
    }
    run->draw.inputs[0] =
        (struct surface){.texture = texture, .flipped = !run->upload && image->flipped};
    run->draw.variant = (struct variant){.in_type = pass_is_data(pass) ? (int)pass->type : 0,
                                         .in_format = (int)image->format,
                                         .in_native = !run->upload,
                                         .in_alpha = (int)coding.alpha,
                                         .in_linear = coding.linear};
    return take_working_target(run, pass, error);
}

static struct texture *output_texture(struct run *run, const struct image *image,
                                      struct error *error)
{
    struct textures *textures = &run->gles->painter.textures;
    if (!image->attachment)
        return texture_take_for(textures, image, CARRY_OUTPUT, error);
    if (image->working && !image->attachment->handle) {
        enum storage storage =
            format_info(image->format)->floating ? STORAGE_FLOAT : STORAGE_FIXED16;
        texture_attach(textures,
                       texture_take(textures, run->gles->working_formats[storage], image->width,
                                    image->height, error),
                       image->attachment);
    }
    struct texture *texture =
        image->working ? image->attachment->handle : import(run->gles, image, error);
    /* A rehearsal draws a texel, but not into a client's memory. */
    run->target_attached = !texture || image->working || !run->plan->rehearsal;
    return run->target_attached ? texture : texture_take(textures, GL_RGBA8, 1, 1, error);
}

static bool begin_output(struct run *run, const struct plan_output *output, struct error *error)
{
    const struct image *image = output->image;
    struct coding coding = plan_output_coding(run->plan, output);
    bool native = image->attachment && !image->working;
    run->draw.variant = (struct variant){.in_alpha = ALPHA_PREMULTIPLIED,
                                         .out_format = image->working ? 0 : (int)image->format,
                                         .out_native = native,
                                         .out_alpha = (int)coding.alpha,
                                         .out_linear = coding.linear};
    if (drawn_by_output(run, output->pass))
        read_inputs(run, output->pass);
    else
        run->draw.inputs[0] = run->slots[output->pass->index].surface;
    run->rect = output->rect;
    run->draw.target = (struct surface){.texture = output_texture(run, image, error),
                                        .flipped = native && image->flipped};
    return run->draw.target.texture;
}

/* Sets up the draw of the next item. The draw gets no target if the item needs none. */
static bool begin_item(struct run *run, struct error *error)
{
    run->draw.rehearsal = run->plan->rehearsal;
    if (current_output(run))
        return begin_output(run, current_output(run), error);
    const struct pass *pass = run->plan->order[run->item];
    run->rect = pass->needed;
    if (pass->kind == PASS_SOURCE)
        return begin_source(run, pass, error);
    if (drawn_by_output(run, pass))
        return true;
    read_inputs(run, pass);
    try_pasting(run, pass);
    return take_working_target(run, pass, error);
}

static void release_slot(struct run *run, struct slot *slot)
{
    if (!slot->attached)
        texture_put(&run->gles->painter.textures, slot->surface.texture);
    slot->surface.texture = NULL;
}

static void release_draw(struct run *run)
{
    struct textures *textures = &run->gles->painter.textures;
    if (!run->target_attached)
        texture_put(textures, run->draw.target.texture);
    run->target_attached = run->pastes = false;
    texture_put(textures, run->draw.table);
    texture_put(textures, run->upload);
    run->draw = (struct draw){0};
    run->upload = NULL;
}

static bool paste(struct run *run, struct error *error)
{
    struct surface *below = &run->slots[run->draw.pass->inputs[0]->index].surface,
                   part = run->draw.target;
    struct rect rect = {{part.x - below->x, run->rect.x.end - below->x},
                        {part.y - below->y, run->rect.y.end - below->y}};
    /* Swap the textures: the input's slot then gives the part's texture back to the cache. */
    run->draw.target = *below;
    *below = part;
    return texture_paste(run->draw.target.texture, rect, part.texture, error);
}

static void end_item(struct run *run)
{
    const struct pass *pass = run->draw.pass;
    for (int i = 0; pass && i < pass->input_count; i++) {
        struct slot *slot = &run->slots[pass->inputs[i]->index];
        if (--slot->unread == 0)
            release_slot(run, slot);
    }
    /* The pass's result is the draw's target or, for a source that needs no decoding, its
     * upload. */
    if (!current_output(run) && run->draw.target.texture) {
        run->slots[run->item].surface = run->draw.target;
        run->draw.target.texture = NULL;
    } else if (run->upload) {
        run->slots[run->item].surface.texture = run->upload;
        run->upload = NULL;
    }
    release_draw(run);
    run->item++;
}

static enum run_state phase_state(const struct run *run)
{
    return run->done == rect_area(run->rect) ? RUN_DONE : RUN_UNFINISHED;
}

static struct rect next_transfer(struct run *run, const struct image *image)
{
    return pace_cut_transfer(run->rect, &run->done, (int)pixel_format_size(image->format));
}

static enum run_state upload_some(struct run *run)
{
    if (!run->upload || run->plan->rehearsal)
        return RUN_DONE;
    gl_timer_stop(&run->timer);
    const struct image *image = run->plan->order[run->item]->source;
    if (!run->done && run->plan->pipelined &&
        transfer_upload(&run->gles->transfers, run->upload, image, run->rect))
        return RUN_DONE;
    texture_upload(run->upload, image, next_transfer(run, image));
    return phase_state(run);
}

/* Counts the draw, and invalidates a cached target's old contents, so that a tiling GPU need not
 * load them. */
static void begin_drawing(const struct run *run)
{
    draw_count(&run->draw, run->rect);
    if (!run->target_attached && !run->draw.variant.stored)
        glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, (const GLenum[]){GL_COLOR_ATTACHMENT0});
}

static enum run_state draw_some(struct run *run, struct error *error)
{
    struct painter *painter = &run->gles->painter;
    if (!run->draw.target.texture)
        return RUN_DONE;
    if (!draw_set_up(painter, &run->draw, error)) {
        if (painter->state == PROGRAM_FAILED && error->code != ERROR_RESOURCES)
            run->plan->failed_methods =
                1U << (run->draw.pass ? pass_method(run->draw.pass) : METHOD_TRANSFER);
        return painter->state == PROGRAM_COMPILING ? RUN_COMPILING : RUN_FAILED;
    }
    if (!run->done && !run->plan->rehearsal)
        begin_drawing(run);
    gl_timer_start(&run->timer);
    if (!draw_part(painter, &run->draw, run->rect, &run->done))
        return RUN_UNFINISHED;
    return !run->pastes || paste(run, error) ? RUN_DONE : RUN_FAILED;
}

static enum run_state download_some(struct run *run, struct error *error)
{
    const struct plan_output *output = current_output(run);
    struct texture *texture = run->draw.target.texture;
    if (!output || output->image->attachment || run->plan->rehearsal)
        return RUN_DONE;
    gl_timer_stop(&run->timer);
    if (!texture_draw_to(texture, error))
        return RUN_FAILED;
    if (!run->done && run->plan->pipelined &&
        readback_begin(&run->gles->transfers, &run->readbacks, texture, output))
        return RUN_DONE;
    pace_settle(&run->gles->painter.pace);
    uint64_t start = now_nanoseconds();
    bool done = texture_download(texture, output->image, next_transfer(run, output->image), error);
    pace_excuse(&run->gles->painter.pace, start);
    return done ? phase_state(run) : RUN_FAILED;
}

/* Takes the item under way a little further. */
static enum run_state work_on_item(struct run *run, struct error *error)
{
    uint64_t start = now_nanoseconds();
    enum run_state state = RUN_DONE;
    switch (run->phase) {
    case PHASE_BEGIN:
        state = begin_item(run, error) ? RUN_DONE : RUN_FAILED;
        break;
    case PHASE_UPLOAD:
        state = upload_some(run);
        break;
    case PHASE_DRAW:
        state = draw_some(run, error);
        break;
    case PHASE_DOWNLOAD:
        state = download_some(run, error);
        break;
    case PHASE_END:
        end_item(run);
        break;
    }
    if (run->phase <= PHASE_UPLOAD)
        pace_excuse(&run->gles->painter.pace, start);
    if (state == RUN_DONE) {
        run->phase = run->phase == PHASE_END ? PHASE_BEGIN : run->phase + 1;
        run->done = 0;
    }
    return state;
}

static enum run_state conclude(struct run *run, struct error *error)
{
    /* Not every driver keeps a dma-buf's implicit fences, so without a fence to pass on, the run
     * must wait until the GPU is done. */
    struct plan *plan = run->plan;
    plan->fence = plan->wants_fence && plan->outputs[plan->output_count - 1].image->attachment
                      ? sharing_export_fence(&run->gles->context)
                      : -1;
    plan->has_fence = plan->fence >= 0;
    if (!plan->has_fence && plan->pipelined && !run->sent) {
        run->sent = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        glFlush();
        if (run->sent)
            return RUN_WAITING;
    }
    /* pace_settle would wait for the next run's work too. */
    if (run->sent)
        glClientWaitSync(run->sent, 0, INT64_MAX);
    else if (!plan->has_fence)
        pace_settle(&run->gles->painter.pace);
    if (!gl_check(error) || !readbacks_deliver(run->readbacks, error))
        return RUN_FAILED;
    if (!plan->has_fence)
        plan->gpu_nanoseconds = gl_timer_read(&run->timer);
    return RUN_DONE;
}

static enum run_state draw_piece(struct run *run, struct error *error)
{
    struct pace *pace = &run->gles->painter.pace;
    pace_begin_piece(pace);
    while (run->item < run->plan->pass_count + run->plan->output_count) {
        enum run_state state = work_on_item(run, error);
        if (state == RUN_FAILED || state == RUN_COMPILING)
            return state;
        if (run->phase != PHASE_BEGIN && run->phase != PHASE_END && pace_piece_is_over(pace))
            return RUN_UNFINISHED;
    }
    return RUN_DONE;
}

static enum run_state advance(struct run *run, struct error *error)
{
    enum run_state state = draw_piece(run, error);
    gl_timer_stop(&run->timer);
    if (state == RUN_DONE || state == RUN_FAILED)
        return state == RUN_DONE ? conclude(run, error) : state;
    /* Under contention, wait for this piece now. Otherwise another client's job would queue behind
     * it inside the driver, and be charged its time. */
    const atomic_bool *contended = run->gles->executor.contended;
    (contended && *contended ? pace_settle : pace_submit)(&run->gles->painter.pace);
    return gl_check(error) ? state : RUN_FAILED;
}

enum run_state gles_run_step(struct run *run, struct error *error)
{
    enum run_state state = advance(run, error);
    /* In a lost context any call can be the first to fail, so check for a reset. */
    struct error cause;
    if (state == RUN_FAILED && !gl_check(&cause) && cause.code == ERROR_BUSY)
        *error = cause;
    run->gles->executor.lost = state == RUN_FAILED && error->code == ERROR_BUSY;
    return state;
}

bool gles_run_is_ready(struct run *run)
{
    return glClientWaitSync(run->sent, 0, 0) != GL_TIMEOUT_EXPIRED;
}

void gles_run_finish(struct run *run)
{
    glDeleteSync(run->sent);
    gl_timer_finish(&run->timer);
    readbacks_release(&run->gles->transfers, run->readbacks);
    release_draw(run);
    for (int i = 0; i < run->plan->pass_count; i++)
        release_slot(run, &run->slots[i]);
}
