/* Whole commands on H.264 clips, from start to exit, beside ffmpeg with its nearest filter. Both
 * write raw video to /dev/null. The rows are for each frame. */
#include "bench/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define RUNS 5

struct clip {
    const char *size, *pixels;
    int frames, file;
};

static double time_command(const char *command)
{
    double start = now_ms();
    require(system(command) == 0, command);
    return now_ms() - start;
}

/* A pan over the sample, with a camera's grain. */
static void encode(struct clip *clip, int still)
{
    clip->file = memfd_create("clip", 0);
    char command[512];
    snprintf(command, sizeof command,
             "ffmpeg -v error -nostdin -y -f rawvideo -pix_fmt rgba -s %dx%d -stream_loop -1 "
             "-i /dev/fd/%d -frames %d -vf scroll=h=0.003,scale=s=%s,format=yuv420p,noise=c0s=4:"
             "c0f=t,format=%s -c:v libx264 -preset veryfast -f matroska /dev/fd/%d",
             WIDTH, HEIGHT, still, clip->frames, clip->size, clip->pixels, clip->file);
    time_command(command);
}

static void compare(struct bench *bench, const struct clip *clip, const char *label,
                    const char *effect, const char *peer, const char *filter, double target)
{
    char ours[512], theirs[512];
    snprintf(ours, sizeof ours,
             PROGRAM_FOLDER "/blurctl --backend cpu video /dev/fd/%d - --format rawvideo %s "
                            ">/dev/null 2>&1",
             clip->file, effect);
    snprintf(theirs, sizeof theirs,
             "ffmpeg -v error -nostdin -i /dev/fd/%d -vf '%s' -f rawvideo - >/dev/null", clip->file,
             filter);
    double times[2][RUNS];
    for (int i = 0; i < RUNS; i++) {
        times[0][i] = time_command(ours) / clip->frames;
        times[1][i] = time_command(theirs) / clip->frames;
    }
    report_cost(bench, label, percentile(times[0], RUNS, 0.5), peer,
                percentile(times[1], RUNS, 0.5), target);
}

/* One round trip, with no decoding. */
static void compare_with_rgba(struct bench *bench, const char *effect)
{
    struct client yuv = {bench->cpu.blurd};
    yuv.input =
        blurd_buffer_create(yuv.blurd, WIDTH, HEIGHT, BLURD_FORMAT_NV12, BLURD_ALPHA_OPAQUE, NULL);
    yuv.output =
        blurd_buffer_create(yuv.blurd, WIDTH, HEIGHT, BLURD_FORMAT_NV12, BLURD_ALPHA_OPAQUE, NULL);
    require(blurd_render(yuv.blurd, NULL, bench->cpu.input, yuv.input, NULL), "cannot make NV12");
    char label[64];
    snprintf(label, sizeof label, "NV12, %s", effect);
    report_cost(bench, label, time_effect(&yuv, effect), "RGBA8", time_effect(&bench->cpu, effect),
                1);
    blurd_buffer_destroy(yuv.input);
    blurd_buffer_destroy(yuv.output);
}

void bench_clips(struct bench *bench)
{
    int still = memfd_create("frame", 0);
    require(write(still, bench->frame, 4 * WIDTH * HEIGHT) == 4 * WIDTH * HEIGHT,
            "cannot hold the frame");
    struct clip full_hd = {"1920x1080", "yuv420p", 120}, deep = {"3840x2160", "yuv420p10le", 30};
    encode(&full_hd, still);
    encode(&deep, still);
    compare(bench, &full_hd, "1080p, gaussian 8", "gaussian:8", "ffmpeg gblur", "gblur=8", 0.9);
    compare(bench, &full_hd, "1080p, motion 40 at 30°", "motion:40,angle=30", "ffmpeg dblur",
            "dblur=angle=30:radius=20", 0);
    compare(bench, &full_hd, "1080p, pixelate in a region", "pixelate:24,region=600/300/480/480",
            "ffmpeg crop, pixelize, overlay",
            "split[a][b];[b]crop=480:480:600:300,pixelize=24:24[c];[a][c]overlay=600:300", 0);
    compare(bench, &deep, "10-bit 4K, gaussian 16", "gaussian:16", "ffmpeg gblur", "gblur=16", 0);
    close(full_hd.file);
    close(deep.file);
    close(still);
    compare_with_rgba(bench, "gaussian:2");
    compare_with_rgba(bench, "gaussian:8");
    compare_with_rgba(bench, "motion:64,angle=30");
    compare_with_rgba(bench, BENCH_SHAKE);
}
