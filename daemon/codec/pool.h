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

/* One client's place in the queue. Initialise it to zero, except for `user`. */
struct codec_share {
    uid_t user;    /* a worker that has seen one user's files is never given another's */
    uint64_t turn; /* the pool's turn at which the client was last served */
};

struct codec_file {
    int fd;           /* the caller still owns the fd */
    const char *pass; /* the render pass to read; NULL for the colour */
};

/* What a probe finds, besides the image. */
struct probe {
    int64_t scratch; /* bytes that decoding takes besides the pixels */
    bool can_shrink, can_animate;
    bool is_drawing;                      /* the file can be decoded at any size */
    double drawing_width, drawing_height; /* a drawing's size, before rounding to pixels */
    bool has_gain_map;
    bool has_gamut; /* `gamut` is set: the task asked to keep it, and it is not sRGB */
    struct gamut gamut;
    struct rect stored; /* with overscan, all stored pixels relative to the picture; else empty */
    int frames;
    double frame_seconds; /* the mean duration of a frame */
    /* By axis: the upright picture starts with the file's last pixels, which shrinking pads. */
    bool reversed[2];
    Blurd__Identity *identity; /* set if the task `identifies`; the caller frees it */
};

struct codec_task {
    struct codec_share *owner;
    enum codec_operation operation;
    struct codec_file file;
    /* The main input, for its gamut, timing and credit; its fd may be -1. */
    struct codec_file original;
    bool keeps_gamut;  /* the pixels are in the original's gamut */
    bool has_overscan; /* the pixels cover all of probe.stored */
    bool animates;     /* all frames may be asked for */
    int frames;        /* how many frames the pixels hold */
    struct rect window;
    struct drawing drawing;
    bool applies_gain;  /* the pixels are linear floats, brightened by the file's gain map */
    int pixels_fd;      /* the caller still owns the fd; a probe has none */
    struct image image; /* describes the pixels; a probe fills it in */
    struct writing writing;
    int shrink;
    const char *sibling; /* NULL, or the pass to read instead, of the same layer */
    bool needs_sibling;  /* if false, `sibling` is read only if it exists and no pass is named */
    char warning[256];   /* from a decode that succeeded, or empty */
    bool data;           /* the file holds numbers, not colours */
    bool identifies;     /* a probe is to fill in probe.identity */
    struct probe probe;
    /* Called once, and never from within codec_submit. `error` is NULL on success. */
    void (*done)(struct codec_task *task, const struct error *error);

    TAILQ_ENTRY(codec_task) link;
    struct codec_worker *worker;
};

struct codec_pool *codec_pool_create(uv_loop_t *loop, int cores, struct error *error);
/* There must be no tasks. The pool is freed as the loop runs on and its workers end. */
void codec_pool_close(struct codec_pool *pool);

/* Call these around the render of a frame that someone is waiting for. Workers are paused
 * meanwhile, but never for more than two thirds of the time. */
void codec_pool_begin_frame(struct codec_pool *pool);
void codec_pool_end_frame(struct codec_pool *pool);

/* Ends the workers that have had no task since the last call. */
void codec_pool_trim(struct codec_pool *pool);

/* A bit for each Blurd__Encoding that the last worker to answer could write. It is 0 until one has
 * answered, which a CODEC_SURVEY task brings about. */
uint32_t codec_pool_encodings(const struct codec_pool *pool);

void codec_submit(struct codec_pool *pool, struct codec_task *task);
/* Drops a task without calling `done`. A worker that has the task is killed. */
void codec_cancel(struct codec_pool *pool, struct codec_task *task);
