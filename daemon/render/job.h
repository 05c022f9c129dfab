/* One render, from its inputs to its output: probe, plan, admit, decode, wait, execute, encode.
 * Every function here is called, and every callback made, on the event loop's thread. */
#pragma once

#include "effects/call.h"
#include "render/buffer.h"
#include "render/owner.h"
#include "render/stream.h"
#include "render/waiter.h"

struct job_source {
    STAILQ_ENTRY(job_source) link;
    struct buffer *buffer;
    struct buffer *decoded; /* the decoded pixels, if `buffer` is encoded */
    struct image image;     /* what the plan reads */
    enum content content;
    bool is_kept; /* the decoded pixels stay for later requests: for a parameter, or on request */
    bool is_required;    /* a render pass that must exist; a missing optional one has no size */
    struct buffer *file; /* the encoded file, even where `buffer` is its kept pixels; or NULL */
    struct probe probe;
    bool is_hdr; /* a file in PQ or HLG, or with a gain map, whose pixels depend on the outputs */
    enum pixel_format sdr_format; /* what an HDR file is decoded to unless job->keeps_light */
    struct drawing drawing;
    int shrink;             /* the factor by which the decoder shrinks the picture */
    struct rect window;     /* the part of the shrunk picture to decode; empty for all */
    struct point full_size; /* the picture's size before `shrink` and `window` */
    char label[48];         /* says which image an error is about; empty for the main input */
};

enum job_stage {
    JOB_NEW,
    JOB_PROBE,
    JOB_REFUSED, /* the GPU was not trusted with the work, so it is planned again */
    JOB_PLAN,
    JOB_ADMIT,
    JOB_REPLAN, /* the plans are made again: after waiting for admission, or for another frame */
    JOB_DECODE,
    JOB_WAIT,
    JOB_EXECUTE,
    JOB_ENCODE,
    JOB_DONE
};

/* The values are those of Mode in blurd.proto. */
enum job_mode {
    JOB_RENDER,
    JOB_WARM_UP,
    JOB_MEASURE,
    JOB_IDENTIFY
};

#define JOB_MAX_OUTPUTS 16
#define JOB_MAX_WARNINGS 8
/* This counts the outputs' own effects too, and one for each placeholder. */
#define JOB_MAX_CALLS 96

/* One result. It goes into the job's target, else into a new file, else into new pixels. */
struct job_output {
    int first_call, end_call; /* the output's own effects in job->calls, after the shared ones */
    struct writing writing;
    struct image image; /* the request gives new pixels their format and alpha */
    struct buffer *pixels, *file;
    bool is_rendered; /* done by the first render: see job_turn_to_sdr */
};

struct job {
    /* The request. */
    STAILQ_HEAD(, job_source) sources; /* the main input first */
    struct buffer *input; /* the buffer that the request named; set only during validation */
    bool keeps_input;
    int call_count, shared_calls;
    struct call *calls;
    bool linear;
    bool animated;
    bool keeps_credit;
    bool keeps_gamut;    /* the pixels stay in the gamut of the main input, which is a file */
    struct rect display; /* the picture's place in pixels that include overscan; else empty */
    enum edge edge;
    struct stream *stream; /* or NULL */
    enum job_mode mode;
    double clock;
    bool has_damage;
    struct rect_set damage;
    int acquire_fence; /* or -1 */
    uint32_t fence_timeout_ms;
    bool wants_fence;
    bool checks_regions;
    bool independent; /* it takes turns with its connection's other jobs, like another client */
    struct {
        uint64_t pixels, memory, work;
    } limits;              /* the request's own limits, each 0 for none */
    struct buffer *target; /* the client's output buffer, or NULL */
    bool lists_outputs;
    int output_count;
    struct job_output *outputs;

    /* The result. */
    int reach[2];      /* how far a change of the input spreads along x and y, in pixels */
    int release_fence; /* or -1 */
    char *warnings[JOB_MAX_WARNINGS];
    int warning_count;
    struct error error;

    struct renderer *renderer;
    struct owner *owner;
    struct shares *shares, own_shares; /* `shares` points to `own_shares` or to the owner's */
    void (*done)(struct job *job);
    enum job_stage stage;
    struct job_source *current; /* the source being probed or decoded */
    int cropped_on_load;        /* 1 if the first effect is a crop that the decoder does */
    bool keeps_light;           /* HDR files are decoded to linear floats */
    struct loading loading;     /* tells the first effect how the main input was decoded */
    int frames, frame; /* an animation's length, or 0 for a still; and the frame under way */
    int histories;     /* how many of the stream's histories the current plan has taken */
    bool on_cpu;       /* the executor that job_prepare chose last */
    int plan_count;
    struct plan *plans;
    struct waiter *waiter;
    uint64_t fence_deadline;
    int encoded; /* how many outputs the encode stage has dealt with */
    struct planning planning;
    struct ticket ticket;
    struct codec_task codec_task;
    struct runner_task runner_task;
};

/* How many frames a source's or an output's image holds, stacked from top to bottom. */
static inline int job_source_frames(const struct job *job, const struct job_source *source)
{
    return job->frames && source == STAILQ_FIRST(&job->sources) ? job->frames : 1;
}

static inline int job_output_frames(const struct job *job, const struct job_output *output)
{
    return job->frames && output->writing.encoder && output->writing.encoder->animates ? job->frames
                                                                                       : 1;
}

/* Makes room for that many calls and outputs. Call job_finish even after a failure. */
bool job_init(struct job *job, int calls, int outputs, struct error *error);
/* The bytes that the job's description of its request takes. */
int64_t job_bytes(const struct job *job);
void job_drop_plans(struct job *job);
/* Frees all that a job holds. The job must be done, or not have started. */
void job_finish(struct job *job);

/* Whether the job can use a file's kept pixels. Those are one frame in sRGB, without the file's
 * metadata. */
bool job_reuses_decoded(const struct job *job, enum content content);

/* Adds an image for the job to read, or finds it if it is there already. Returns NULL on
 * failure. */
struct job_source *job_add_source(struct job *job, struct buffer *buffer, enum content content,
                                  const char *label, struct error *error);

/* Fails if that many frames of this size are past the request's own pixel limit. */
bool job_check_pixels(const struct job *job, const char *what, struct rect size, int frames,
                      struct error *error);

/* Adds a copy of the warning, unless the job has it already. Accepts NULL. */
void job_warn(struct job *job, const char *warning);

/* Whether either job writes memory that the other uses, or they share a stream. */
bool job_conflicts(const struct job *a, const struct job *b);

/* Both return whether the job is still under way. If it is, `done` will be called once.
 * Otherwise, and in `done`, error.code tells how it ended. */
bool job_start(struct job *job, struct renderer *renderer, struct owner *owner,
               void (*done)(struct job *job));
bool job_cancel(struct job *job, enum error_code code, const char *why);
