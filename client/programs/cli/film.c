/* Shrinks a film's frames, and plays them forward or backward. */
#include "cli/film.h"

#include <math.h>
#include <string.h>

/* Frames are shrunk to this many pixels for tracking, which keeps a reel near 200 MB. */
#define MAX_PIXELS 1e6
/* A film plays only forward, so it is shown backward in reels of this many frames. */
#define REEL_FRAMES 48

struct still {
    struct blurd_buffer *pixels;
    double time;
};

struct showing {
    struct screening *screening;
    double from;
    film_viewer *view;
    void *viewer;
    bool has_begun, has_ended;
    struct still reel[REEL_FRAMES];
    int count;
};

static struct blurd_buffer *shrink_frame(struct screening *screening, struct blurd_buffer *frame,
                                         double time)
{
    struct cli *cli = screening->film->cli;
    struct blurd_error error;
    struct blurd_request request = {sizeof request,
                                    screening->chain,
                                    frame,
                                    .format = BLURD_FORMAT_RGBA8,
                                    .alpha = BLURD_ALPHA_PREMULTIPLIED,
                                    .clock = time};
    uint32_t width, height;
    bool is_ready = screening->width > 0;
    if (!is_ready && blurd_get_size(cli->blurd, &request, &width, &height, &error)) {
        char resize[96];
        screening->width = width;
        screening->height = height;
        screening->scale = fmin(sqrt(MAX_PIXELS / width / height), 1);
        snprintf(resize, sizeof resize, "resize:width=%.0f,height=%.0f,fit=fill,enlarge=yes",
                 ceil(width * screening->scale), ceil(height * screening->scale));
        is_ready = blurd_chain_append(screening->chain, resize, &error);
    }
    struct blurd_buffer *pixels = is_ready ? blurd_run(cli->blurd, &request, &error) : NULL;
    if (!pixels)
        cli_report(cli, NULL, &error);
    return pixels;
}

/* Passes a still to the viewer, and destroys it. Returns whether to go on. */
static bool show(struct showing *showing, struct still *still)
{
    showing->has_begun = true;
    showing->has_ended = showing->has_ended || showing->screening->film->cli->status ||
                         !showing->view(showing->viewer, still->pixels, still->time);
    blurd_buffer_destroy(still->pixels);
    return !showing->has_ended;
}

/* Puts a frame on the reel, and drops the oldest if the reel holds `capacity` already. */
static bool add_to_reel(struct showing *showing, struct blurd_buffer *frame, double time,
                        int capacity)
{
    if (showing->count == capacity) {
        blurd_buffer_destroy(showing->reel->pixels);
        memmove(showing->reel, showing->reel + 1, (size_t)--showing->count * sizeof *showing->reel);
    }
    showing->reel[showing->count++] =
        (struct still){shrink_frame(showing->screening, frame, time), time};
    return showing->reel[showing->count - 1].pixels;
}

/* Whether a frame's time is no later than `from`, give or take half a frame. */
static bool is_up_to(const struct showing *showing, double time)
{
    return time <= showing->from + 0.5 / showing->screening->film->rate;
}

static bool take_forward(void *user, struct blurd_buffer *frame, double time)
{
    struct showing *showing = user;
    if (showing->count && !is_up_to(showing, time)) {
        showing->count = 0;
        if (!show(showing, showing->reel))
            return false;
    }
    return add_to_reel(showing, frame, time, 1);
}

static bool take_backward(void *user, struct blurd_buffer *frame, double time)
{
    struct showing *showing = user;
    bool is_wanted =
        showing->has_begun ? time < showing->from : is_up_to(showing, time) || !showing->count;
    return is_wanted && add_to_reel(showing, frame, time, REEL_FRAMES);
}

bool screening_show(struct screening *screening, double from, bool backward, film_viewer *view,
                    void *viewer)
{
    const struct film *film = screening->film;
    struct showing showing = {screening, from, view, .viewer = viewer};
    for (bool goes_on = true; goes_on;) {
        film->play(film->user, showing.from - (backward ? REEL_FRAMES - 2 : 0) / film->rate,
                   backward ? take_backward : take_forward, &showing);
        goes_on = backward && showing.count;
        showing.from = showing.reel->time;
        while (showing.count)
            goes_on &= show(&showing, &showing.reel[--showing.count]);
    }
    return !film->cli->status;
}
