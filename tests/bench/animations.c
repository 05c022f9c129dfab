#include "bench/bench.h"
#include "bench/opencv.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 5

static double time_once(const struct client *client, const char *effect, enum blurd_edge edge)
{
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_parse(effect, &error);
    require(chain, error.message);
    blurd_chain_set_edge(chain, edge);
    double start = now_ms();
    require(blurd_render(client->blurd, chain, client->input, client->output, &error),
            error.message);
    double time = now_ms() - start;
    blurd_chain_destroy(chain);
    return time;
}

/* It is played several times, so that the slowest frame is the costliest and not the unluckiest. */
double time_frames(const struct bench *bench, const struct animation *animation, double *medians)
{
    double times[MAX_FRAMES][ROUNDS], warps[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        warps[round] = time_opencv_warp(bench->frame);
        for (int i = 0; i < animation->count; i++) {
            time_once(&bench->cpu, animation->frames[i], animation->edge);
            times[i][round] = time_once(&bench->cpu, animation->frames[i], animation->edge);
        }
    }
    for (int i = 0; i < animation->count; i++) {
        medians[i] = percentile(times[i], ROUNDS, 0.5);
        if (getenv("BLURD_BENCH_FRAMES"))
            fprintf(stderr, "%.1f %s\n", medians[i], animation->frames[i]);
    }
    return percentile(warps, ROUNDS, 0.5);
}

void report_slowest(struct bench *bench, const char *label, const struct animation *animation,
                    double target)
{
    double medians[MAX_FRAMES], warp = time_frames(bench, animation, medians);
    report_cost(bench, label, percentile(medians, animation->count, 1), "OpenCV warpAffine", warp,
                target);
}

/* A window that shrinks to a tenth, towards a corner. */
static void report_minimise(struct bench *bench, const char *label, int frames)
{
    struct animation minimise = {BLURD_EDGE_TRANSPARENT, frames};
    for (int i = 0; i < frames; i++) {
        double from = 0.9 * i / frames, to = 0.9 * (i + 1) / frames;
        snprintf(minimise.frames[i], sizeof minimise.frames[i],
                 "camera:from-scale=%g,from-x=%g,from-y=%g,to-scale=%g,to-x=%g,to-y=%g", 1 - from,
                 -800 * from, 450 * from, 1 - to, -800 * to, 450 * to);
    }
    report_slowest(bench, label, &minimise, 3);
}

void bench_animations(struct bench *bench)
{
    struct animation shake = {BLURD_EDGE_CLAMP, 60};
    for (int i = 0; i < shake.count; i++)
        snprintf(shake.frames[i], sizeof shake.frames[i], "shake:trauma=1,border=hide,time=%g",
                 1 + i / 60.0);
    report_slowest(bench, "CPU shake, trauma 1, border=hide: the slowest of 60 frames", &shake,
                   2.5);
    report_slowest(bench, "CPU minimise, from half size to 0.4",
                   &(struct animation){BLURD_EDGE_TRANSPARENT,
                                       1,
                                       {"camera:from-scale=0.5,to-scale=0.4,to-x=-80,to-y=45"}},
                   3);
    report_minimise(bench, "CPU minimise: the slowest of 9 frames", 9);
    report_minimise(bench, "CPU minimise: the slowest of 30 frames", 30);
}
