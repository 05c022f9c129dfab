/* Keeps a stream's earlier frames, as extra outputs of each plan. */
#include "plan/history.h"

#include "base/counters.h"
#include "base/reclaim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* In bytes: what a frame is charged for its struct and the rest of its last page. */
#define FRAME_OVERHEAD 4352

struct frame {
    struct image image;
    struct charge charge;
};

static void drop_frames(struct history *history, int first)
{
    for (int i = first; i < HISTORY_MAX_FRAMES; i++) {
        struct image *frame = history->frames[i];
        if (frame) {
            history->discard->take(history->discard, frame->attachment);
            charge_release(&container_of(frame, struct frame, image)->charge);
            reclaim_mapping(frame->pixels, image_extent(frame));
            free(frame);
        }
        history->frames[i] = NULL;
    }
    history->count = min_int(history->count, first);
}

/* On GLES a frame lives in an attached texture. Its pixels are never touched, and so take no
 * memory. */
static struct image *create_frame(struct account *account, struct image layout, struct error *error)
{
    struct charge charge = {account, {{0}}};
    size_t size = image_extent(&layout);
    struct amounts amounts = {
        {[RESOURCE_KEPT] = (int64_t)size, [RESOURCE_MEMORY] = (int64_t)(size + FRAME_OVERHEAD)}};
    if (!charge_add(&charge, amounts, error))
        return NULL;
    struct frame *frame = malloc(sizeof *frame);
    layout.attachment = calloc(1, sizeof *layout.attachment);
    layout.pixels = frame && layout.attachment ? mmap(NULL, size, PROT_READ | PROT_WRITE,
                                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                               : MAP_FAILED;
    if (layout.pixels == MAP_FAILED) {
        free(frame);
        free(layout.attachment);
        charge_release(&charge);
        error_set_memory(error);
        return NULL;
    }
    counters.image_allocations++;
    *frame = (struct frame){layout, charge};
    return &frame->image;
}

int history_recall(struct history *history, struct plan *plan, struct pass *input, int max_count,
                   struct pass **earlier)
{
    bool floats = plan->linear || plan->deep || pass_is_data(input);
    struct image layout = image_packed(rect_width(input->frame), rect_height(input->frame),
                                       floats         ? PIXEL_RGBA32F
                                       : plan->bright ? PIXEL_RGBA16F
                                                      : PIXEL_RGBA16,
                                       ALPHA_PREMULTIPLIED);
    layout.working = true;
    if ((int64_t)image_extent(&layout) * (max_count + 1) > limit_of(LIMIT_CLIENT_MEMORY)) {
        fail_limit(&plan->error, ERROR_LIMIT, LIMIT_CLIENT_MEMORY, "%d frames of %dx%d are",
                   max_count + 1, layout.width, layout.height);
        return 0;
    }

    const struct image *newest = history->frames[0];
    if (newest && (newest->width != layout.width || newest->height != layout.height ||
                   newest->format != layout.format || history->linear != plan->linear ||
                   history->generation != plan->generation))
        drop_frames(history, 0);
    history->linear = plan->linear;
    history->generation = plan->generation;

    struct image **spare = &history->frames[history->count];
    if (!*spare)
        *spare = create_frame(history->account, layout, &plan->error);
    if (!*spare)
        return 0;
    plan_add_output(plan, input, *spare);
    history->wanted = max_count;
    int count = min_int(history->count, max_count);
    for (int i = 0; i < count; i++)
        earlier[i] = plan_typed_source(plan, history->frames[i], input->type);
    return count;
}

void history_move(const struct history *history, struct plan *plan, bool to_pixels)
{
    for (int i = 0; i < min_int(history->count, history->wanted); i++) {
        const struct image *frame = history->frames[i];
        struct image *pixels = plan_allocate(plan, 1, sizeof *pixels);
        if (!pixels)
            return;
        *pixels = *frame;
        pixels->working = false;
        pixels->attachment = NULL;
        enum pass_type type = frame->format == PIXEL_RGBA32F ? TYPE_RECORDS : TYPE_MASK;
        plan_add_output(plan, plan_typed_source(plan, to_pixels ? frame : pixels, type),
                        to_pixels ? pixels : frame);
    }
}

void history_commit(struct history *history)
{
    if (history->wanted) {
        struct image *written = history->frames[history->count];
        memmove(history->frames + 1, history->frames,
                (size_t)history->count * sizeof(struct image *));
        history->frames[0] = written;
        history->count = min_int(history->count + 1, history->wanted);
    }
    drop_frames(history, history->wanted ? history->count + 1 : 0);
    history->wanted = 0;
}

void history_abandon(struct history *history)
{
    history->wanted = 0;
}

void history_finish(struct history *history)
{
    drop_frames(history, 0);
}
