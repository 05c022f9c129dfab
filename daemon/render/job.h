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
    struct buffer *decoded; /* if `buffer` is encoded */
    struct image image;     /* what the plan reads */
    enum content content;
    bool is_kept;     /* decoded, for later requests: a parameter, or an input that asks for it */
    bool is_required; /* of a pass; where the file lacks one that is not, the image has no size */
    struct buffer *file; /* the encoded one, even where `buffer` is what was kept of it; or NULL */
    struct probe probe;
    bool is_hdr; /* a file in PQ or HLG, or with a gain map, whose pixels depend on the outputs */
    enum pixel_format sdr_format; /* what such a file is decoded to where its light is not kept */
    struct drawing drawing;
    int shrink;             /* on load */
    struct rect window;     /* the part of that which is decoded; empty for all */
    struct point full_size; /* before either */
    char label[48];         /* says which image an error is about; empty for the main input */
};

enum job_stage {
    JOB_NEW,
    JOB_PROBE,
    JOB_REFUSED, /* the GPU has turned out not to do its work */
    JOB_PLAN,
    JOB_ADMIT,
    JOB_REPLAN, /* it has waited for admission without its plans, or is at its next frame */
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

#define JOB_MOST_OUTPUTS 16
#define JOB_MOST_WARNINGS 8
/* Outputs' own effects count too, and a placeholder adds one. */
#define JOB_MOST_CALLS 96

/* It goes into the job's target, else into a new file, else into new pixels. */
struct job_output {
    int first_call, end_call; /* its own effects, which follow the shared ones */
    struct writing writing;
    struct image image; /* the request gives new pixels their format and alpha */
    struct buffer *pixels, *file;
    bool is_rendered; /* already, before the job turned to its other outputs */
};

struct job {
    /* The request. */
    STAILQ_HEAD(, job_source) sources; /* the main input first */
    struct buffer *input;              /* as it was named; only while the request is checked */
    bool keeps_input;
    int call_count, shared_calls;
    struct call *calls;
    bool linear;
    bool animated;
    bool keeps_credit;
    bool keeps_gamut;    /* the pixels are in that of the main input, a file */
    struct rect display; /* the picture, within pixels that carry its overscan; else empty */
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
    bool independent; /* it takes turns with its connection's other jobs, as another client would */
    struct {
        uint64_t pixels, memory, work;
    } most;                /* the request's own limits, each 0 for none */
    struct buffer *target; /* or NULL */
    bool lists_outputs;
    int output_count;
    struct job_output *outputs;

    /* The result. */
    int reach[2];
    int release_fence; /* or -1 */
    char *warnings[JOB_MOST_WARNINGS];
    int warning_count;
    struct error error;

    struct renderer *renderer;
    struct owner *owner;
    struct shares *shares, own_shares; /* the first is the second, or the owner's */
    void (*done)(struct job *job);
    enum job_stage stage;
    struct job_source *current; /* being probed or decoded */
    int cropped_on_load;        /* 1 if the first effect is a crop that the decoder does */
    bool keeps_light;           /* HDR files are decoded to linear floats */
    struct loading loading;     /* for the effects that come next */
    int frames, frame;          /* it renders that many one after another, or 0 for a still */
    int histories;              /* that the plan being made has taken */
    bool on_cpu;                /* as job_prepare has last chosen */
    int plan_count;
    struct plan *plans;
    struct waiter *waiter;
    uint64_t fence_deadline;
    int encoded; /* outputs that have had their turn */
    struct planning planning;
    struct ticket ticket;
    struct codec_task codec_task;
    struct runner_task runner_task;
};

/* How many frames one of its images holds, each below the last. */
static inline int job_source_frames(const struct job *job, const struct job_source *source)
{
    return job->frames && source == STAILQ_FIRST(&job->sources) ? job->frames : 1;
}

static inline int job_output_frames(const struct job *job, const struct job_output *output)
{
    return job->frames && output->writing.encoder && output->writing.encoder->animates ? job->frames
                                                                                       : 1;
}

/* Makes room for that many. Even after a failure it has to be finished. */
bool job_init(struct job *job, int calls, int outputs, struct error *error);
/* The memory that the request half takes. */
int64_t job_bytes(const struct job *job);
void job_drop_plans(struct job *job);
/* For a job that has not started, or is done. */
void job_finish(struct job *job);

/* A file's kept pixels are one frame in sRGB, and no longer say what the file was. */
bool job_reuses_decoded(const struct job *job, enum content content);

/* Returns NULL on failure. */
struct job_source *job_add_source(struct job *job, struct buffer *buffer, enum content content,
                                  const char *label, struct error *error);

/* Refuses that many frames of this size if they are past the request's own limit. */
bool job_check_pixels(const struct job *job, const char *what, struct rect size, int frames,
                      struct error *error);

/* Copies the line, unless the job has it already. */
void job_warn(struct job *job, const char *warning);

/* Whether one of the two writes memory that the other uses, or they share a stream. */
bool job_conflicts(const struct job *a, const struct job *b);

/* Both return whether the job is still under way. If it is, `done` will be called once.
 * Otherwise, and in `done`, error.code tells how it ended. */
bool job_start(struct job *job, struct renderer *renderer, struct owner *owner,
               void (*done)(struct job *job));
bool job_cancel(struct job *job, enum error_code code, const char *why);
