/* The daemon's side of blurd-codec: worker processes, started on first need, one task each.
 * Everything here runs on the event loop's thread. */
#pragma once

#include "codec/drawing.h"
#include "image/gamut.h"
#include "image/image.h"
#include "proto/encoders.h"

#include <sys/queue.h>
#include <uv.h>

/* The values are those of Operation in codec.proto. */
enum codec_operation {
    CODEC_PROBE,
    CODEC_DECODE,
    CODEC_ENCODE,
    CODEC_SURVEY
};

/* One client's part. It starts out zeroed, but for `user`. */
struct codec_share {
    uid_t user;    /* a worker that has seen one user's files is never given another's */
    uint64_t turn; /* when it was last served */
};

struct codec_file {
    int fd;           /* it stays the caller's */
    const char *pass; /* NULL for the colour */
};

/* What a probe finds, besides the image. */
struct probe {
    int64_t scratch; /* bytes that decoding takes besides the pixels */
    bool can_shrink, can_animate;
    bool is_drawing;                      /* it can be decoded at any size */
    double drawing_width, drawing_height; /* before they are rounded to pixels */
    bool has_gain_map;
    bool has_gamut; /* of its own, which the task asked to keep */
    struct gamut gamut;
    struct rect stored; /* around the picture, if the file has pixels past it; else empty */
    int frames;
    double frame_seconds; /* their mean */
    bool reversed[2];     /* by axis: the file's last pixels, which shrinking pads, come first */
    Blurd__Identity *identity; /* if it was asked for; the caller frees it */
};

struct codec_task {
    struct codec_share *owner;
    enum codec_operation operation;
    struct codec_file file;
    struct codec_file original; /* for its gamut, timing and credit; its fd may be -1 */
    bool keeps_gamut;           /* the pixels are in the original's */
    bool has_overscan;          /* they cover what a probe found stored */
    bool animates;              /* all frames may be asked for */
    int frames;                 /* in the pixels */
    struct rect window;
    struct drawing drawing;
    bool applies_gain;  /* the pixels are linear floats, brightened by the file's gain map */
    int pixels_fd;      /* it stays the caller's; a probe has none */
    struct image image; /* describes the pixels; a probe fills it in */
    struct writing writing;
    int shrink;
    const char *sibling; /* NULL, or the pass to read instead, of the same layer */
    bool needs_sibling;  /* or else takes it only if it is there, and no pass is named */
    char warning[256];   /* of a decode that succeeded, or empty */
    bool data;           /* the file holds numbers, not colours */
    bool identifies;     /* for a probe */
    struct probe probe;
    /* Called once, and never from within codec_submit. `error` is NULL on success. */
    void (*done)(struct codec_task *task, const struct error *error);

    TAILQ_ENTRY(codec_task) link;
    struct codec_worker *worker;
};

struct codec_pool *codec_pool_create(uv_loop_t *loop, int cores, struct error *error);
/* There must be no tasks. The pool is freed as the loop runs on and its workers end. */
void codec_pool_close(struct codec_pool *pool);

/* Between these two, workers are paused, but never for more than two thirds of the time. */
void codec_pool_begin_frame(struct codec_pool *pool);
void codec_pool_end_frame(struct codec_pool *pool);

/* Ends the workers that have had no task since the last call. */
void codec_pool_trim(struct codec_pool *pool);

/* A bit for each Blurd__Encoding that the last worker to answer could write. It is 0 until one has
 * answered, which a CODEC_SURVEY task brings about. */
uint32_t codec_pool_encodings(const struct codec_pool *pool);

void codec_submit(struct codec_pool *pool, struct codec_task *task);
/* `done` is then not called. */
void codec_cancel(struct codec_pool *pool, struct codec_task *task);
