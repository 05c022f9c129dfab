#include "bench/bench.h"
#include "bench/opencv.h"
#include "bench/shaders.h"

#include <math.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SWEEP_FRAMES 300

/* 5% of the frame. */
static const struct blurd_rect part = {700, 400, 432, 240};
#define PANE "region=360/190/1200/700,corner=32"
#define PART_TEXT "700/400/432/240"

static void echo(void *context)
{
    char byte = 0;
    require(write(*(int *)context, &byte, 1) == 1 && read(*(int *)context, &byte, 1) == 1,
            "the echo failed");
}

static double time_socket_pair(void)
{
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0, "there is no socket pair");
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        for (char byte; read(ends[1], &byte, 1) == 1 && write(ends[1], &byte, 1) == 1;)
            continue;
        _exit(0);
    }
    close(ends[1]);
    double time = median_ms(echo, &ends[0]);
    close(ends[0]);
    waitpid(child, NULL, 0);
    return time;
}

static double time_small(struct blurd *blurd, const char *effect)
{
    struct client small = {
        blurd,
        blurd_buffer_create(blurd, 64, 64, BLURD_FORMAT_RGBA8, BLURD_ALPHA_PREMULTIPLIED, NULL),
        blurd_buffer_create(blurd, 64, 64, BLURD_FORMAT_RGBA8, BLURD_ALPHA_PREMULTIPLIED, NULL)};
    double time = effect ? time_effect(&small, effect) : time_chain(&small, NULL);
    blurd_buffer_destroy(small.input);
    blurd_buffer_destroy(small.output);
    return time;
}

static void report_part(struct bench *bench, const char *name, const char *effect)
{
    char label[64], confined[128];
    double whole = time_effect(&bench->cpu, effect);
    snprintf(label, sizeof label, "CPU %s, a region of 5%%", name);
    snprintf(confined, sizeof confined, "%s,corner=16,region=" PART_TEXT, effect);
    report_faster(bench, label, time_effect(&bench->cpu, confined), "the whole frame", whole, 6);
    struct client in_place = bench->cpu;
    in_place.input = in_place.output;
    snprintf(label, sizeof label, "CPU %s, a region of 5%%, in place", name);
    report_faster(bench, label, time_effect(&in_place, confined), "the whole frame", whole, 6);
    struct client damaged = bench->cpu;
    damaged.damage = &part;
    snprintf(label, sizeof label, "CPU %s, damage of 5%%", name);
    report_faster(bench, label, time_effect(&damaged, effect), "the whole frame", whole, 6);
}

static void report_sweep(struct bench *bench, const char *label, const char *effect,
                         const char *key, double most)
{
    const struct client *client = &bench->cpu;
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_parse(effect, &error);
    struct blurd_request request = {
        .size = sizeof request, .chain = chain, .input = client->input, .output = client->output};
    require(chain && blurd_warm_up(client->blurd, &request, chain, 0, key, 0, most, &error),
            error.message);
    double times[SWEEP_FRAMES];
    for (int i = 0; i < SWEEP_FRAMES; i++) {
        double start = now_ms();
        request.clock = i / 60.0;
        require(blurd_chain_set_number(chain, 0, key, most * i / (SWEEP_FRAMES - 1), &error) &&
                    blurd_run(client->blurd, &request, &error),
                error.message);
        times[i] = now_ms() - start;
    }
    report_cost(bench, label, percentile(times, SWEEP_FRAMES, 0.99), "its median",
                percentile(times, SWEEP_FRAMES, 0.5), 0);
    blurd_chain_destroy(chain);
}

void bench_compositor(struct bench *bench)
{
    report_cost(bench, "CPU shake, 30 px and 0.5°", time_effect(&bench->cpu, BENCH_SHAKE),
                "OpenCV warpAffine", time_opencv_warp(bench->frame), 2.5);
    report_faster(bench, "CPU frost 20", time_effect(&bench->cpu, "frost:sigma=20"),
                  "dual Kawase, 3 levels", time_kawase_shaders(bench->frame), 6);
    double panes[2];
    time_in_turns(&bench->cpu, (const char *[]){"glass:dispersion=0.3," PANE, "frost:" PANE},
                  panes);
    report_cost(bench, "CPU glass, a pane of 1200x700 with dispersion", panes[0], "frost", panes[1],
                1.6);
    report_cost(bench, "CPU frost 20 on a linear ramp",
                time_effect(&bench->cpu, "frost:ramp=linear"), "no ramp",
                time_effect(&bench->cpu, "frost"), 0);
    report_part(bench, "frost 20", "frost:sigma=20");
    report_part(bench, "motion 64", "motion:length=64,angle=30");
    double echo_ms = time_socket_pair();
    report_cost(bench, "CPU 64x64, a copy", time_small(bench->cpu.blurd, NULL),
                "a socket pair's round trip", echo_ms, 5);
    report_cost(bench, "CPU 64x64, motion 8",
                time_small(bench->cpu.blurd, "motion:length=8,angle=30"),
                "a socket pair's round trip", echo_ms, 5);
    report_sweep(bench, "p99 of frost, sigma 0 to 40", "frost", "sigma", 40);
    report_sweep(bench, "p99 of shake, trauma 0 to 1", "shake", "trauma", 1);
}
