/* What the benchmark's sections share. Any failure ends the program. */
#pragma once

#include "pictures/stage.h"
#include "pictures/transfer.h"

#include <sys/types.h>

#define WIDTH 1920
#define HEIGHT 1080

/* At this time its path covers 29.4 px and 0.47 degrees during the exposure. */
#define BENCH_SHAKE "shake:trauma=1,time=1.21"

/* A private daemon, and a frame of premultiplied RGBA8 in and out. */
struct client {
    struct blurd *blurd;
    struct blurd_buffer *input, *output;
    struct blurd_stream *stream;     /* or NULL */
    const struct blurd_rect *damage; /* one, or NULL */
    bool linear;
};

struct bench {
    struct client cpu, gles;
    const uint8_t *frame; /* the same pixels, for the peers */
    double memcpy_ms;
    int missed;
};

/* Of a private daemon. */
struct blurd *connect_private(const char *backend);

/* A child that dies with the benchmark. */
pid_t fork_helper(void);
void stop_helper(pid_t child);

struct shared_daemon {
    pid_t pid;
    char folder[32], socket[64];
};

void shared_daemon_start(struct shared_daemon *daemon, const char *backend, const char *limits);
void shared_daemon_stop(const struct shared_daemon *daemon);
struct blurd *shared_daemon_connect(const struct shared_daemon *daemon);

/* A 12-megapixel JPEG, with a photograph's grain. It stays this function's. */
const void *sample_jpeg(size_t *size);

__attribute__((noreturn)) void give_up(const char *why);
#define require(done, why) ((done) ? (void)0 : give_up(why))

double now_ms(void);

/* The CPU time of a shell command, with all that it starts. */
double command_cpu_ms(const char *command);

/* Sorts the times. */
double percentile(double *times, int count, double share);

/* The median over 0.6 seconds of calls, after a warm-up. */
double median_ms(void (*work)(void *context), void *context);

/* Of whole round trips through the socket. */
double time_chain(const struct client *client, struct blurd_chain *chain);
double time_effect(const struct client *client, const char *effect);

/* Times two effects frame about, so that a machine whose speed drifts treats them alike. */
void time_in_turns(const struct client *client, const char *const effects[2], double ms[2]);

/* Each prints one row. A target of 0 is none. */
void report_faster(struct bench *bench, const char *work, double ours, const char *peer,
                   double theirs, double at_least);
void report_cost(struct bench *bench, const char *work, double ours, const char *unit,
                 double unit_ms, double at_most);

struct blurd_buffer *upload_and_destroy(struct blurd *blurd, struct picture picture,
                                        enum blurd_format format);
/* To a key of the chain's first effect. It destroys the picture. */
void give_picture(struct blurd *blurd, struct blurd_chain *chain, const char *key,
                  struct picture picture, enum blurd_format format);

struct shot {
    const struct stage *stage;
    int frames;   /* 1 to 3 */
    double noise; /* on its vectors, in pixels, beside that of rounding them to half floats */
};

#define FILM_BLUR "velocity:shutter=0.5,phase=-0.5"

void give_scene(struct blurd *blurd, struct blurd_chain *chain, struct shot shot);

/* Of three frames of the street scene, at the size of the client's buffers. */
double time_exposure(const struct client *client);
/* Of the same scene at 1080p: from three frames with no vectors, and with radii up to 32. */
double time_estimation(const struct client *client);
double time_depth_of_field(const struct client *client);
/* With that picture as the input. It destroys the chain and the picture. */
double time_on_picture(const struct client *client, struct blurd_chain *chain,
                       struct picture picture);
/* ffmpeg's directional blur, less what ffmpeg takes to pass a frame through. */
double time_ffmpeg_dblur(const uint8_t *frame, double length, double degrees);

/* ffmpeg's motion blur by minterpolate and tmix, for each frame that it writes. */
double time_ffmpeg_minterpolate(const uint8_t *first, const uint8_t *second);

void bench_animations(struct bench *bench);
#define MAX_FRAMES 100

struct animation {
    enum blurd_edge edge;
    int count;
    char frames[MAX_FRAMES][160];
};

/* Fills in the median time of each frame, which $BLURD_BENCH_FRAMES also prints. Returns the time
 * of a call of warpAffine in the same rounds. */
double time_frames(const struct bench *bench, const struct animation *animation, double *medians);
/* Reports the slowest frame, in calls of warpAffine. */
void report_slowest(struct bench *bench, const char *label, const struct animation *animation,
                    double target);

void bench_counts(struct bench *bench);
void bench_warps(struct bench *bench);
void bench_sweeps(struct bench *bench);
void bench_sharp(struct bench *bench);
void bench_lens(struct bench *bench);
void bench_video(struct bench *bench);
void bench_clips(struct bench *bench);
void bench_gameplay(struct bench *bench);
void bench_commands(struct bench *bench);
void bench_compare(struct bench *bench);
void bench_fairness(struct bench *bench);
void bench_isolation(struct bench *bench);
void bench_linear(struct bench *bench);
void bench_half(struct bench *bench);
void bench_scale(struct bench *bench);
void bench_gles(struct bench *bench);
void bench_blurs(struct bench *bench);
void bench_renders(struct bench *bench);
void bench_velocity(struct bench *bench);
void bench_compositor(struct bench *bench);
void bench_thumbnails(struct bench *bench);
