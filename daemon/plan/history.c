#include "plan/history.h"

#include "base/counters.h"

#include <stdlib.h>
#include <string.h>

static void drop_frames(struct history *history, int first)
{
    for (int i = first; i < HISTORY_MOST_FRAMES; i++) {
        struct image *frame = history->frames[i];
        if (frame) {
            history->discard->take(history->discard, frame->attachment);
            free(frame->pixels);
            free(frame);
        }
        history->frames[i] = NULL;
    }
    history->count = min_int(history->count, first);
}

/* On GLES the pixels are never touched, and so take no memory: a texture is attached instead. */
static struct image *create_frame(struct image layout)
{
    struct image *frame = malloc(sizeof *frame);
    layout.pixels = malloc(image_extent(&layout));
    layout.attachment = calloc(1, sizeof *layout.attachment);
    if (!frame || !layout.pixels || !layout.attachment) {
        free(frame);
        free(layout.pixels);
        free(layout.attachment);
        return NULL;
    }
    counters.image_allocations++;
    *frame = layout;
    return frame;
}

int history_recall(struct history *history, struct plan *plan, struct pass *input, int most,
                   struct pass **earlier)
{
    struct image layout = image_packed(rect_width(input->frame), rect_height(input->frame),
                                       plan->linear || plan->deep ? PIXEL_RGBA32F : PIXEL_RGBA16,
                                       ALPHA_PREMULTIPLIED);
    layout.working = true;
    if (image_extent(&layout) * (size_t)(most + 1) > HISTORY_MOST_BYTES) {
        error_set(&plan->error, ERROR_LIMIT,
                  "%d frames of %dx%d are past a history's limit of %zu GiB", most + 1,
                  layout.width, layout.height, HISTORY_MOST_BYTES >> 30);
        return 0;
    }
    const struct image *newest = history->frames[0];
    if (newest && (newest->width != layout.width || newest->height != layout.height ||
                   newest->format != layout.format || history->linear != plan->linear))
        drop_frames(history, 0);
    history->linear = plan->linear;

    struct image **spare = &history->frames[history->count];
    if (!*spare)
        *spare = create_frame(layout);
    if (!*spare) {
        error_set_memory(&plan->error);
        return 0;
    }
    plan_add_output(plan, input, *spare);
    history->wanted = most;
    int count = min_int(history->count, most);
    for (int i = 0; i < count; i++)
        earlier[i] = plan_source(plan, history->frames[i]);
    return count;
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
