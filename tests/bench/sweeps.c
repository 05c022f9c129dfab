/* The CPU in calls of warpAffine, and each effect over its range, where a cliff would show. */
#include "bench/bench.h"
#include "bench/opencv.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define STEPS 24

static void report_warps(struct bench *bench, const char *label, const char *effect, double target)
{
    struct animation still = {.count = 1};
    snprintf(still.frames[0], sizeof still.frames[0], "%s", effect);
    report_slowest(bench, label, &still, target);
}

/* Times strengths in equal ratios, and reports the one that costs the most beside a stronger one.
 * `key` ends with its equals sign. */
static void report_cliff(struct bench *bench, const char *key, double from, double to)
{
    struct animation sweep = {.count = STEPS};
    for (int i = 0; i < STEPS; i++)
        snprintf(sweep.frames[i], sizeof sweep.frames[i], "%s%.3g", key,
                 from * pow(to / from, i / (STEPS - 1.0)));
    double times[MAX_FRAMES];
    time_frames(bench, &sweep, times);
    int weak = 0, strong = 1;
    for (int i = 0; i < STEPS; i++) {
        for (int j = i + 1; j < STEPS; j++) {
            if (times[i] / times[j] > times[weak] / times[strong])
                weak = i, strong = j;
        }
    }
    report_cost(bench, sweep.frames[weak], times[weak], strrchr(sweep.frames[strong], '=') + 1,
                times[strong], 1.3);
}

void bench_warps(struct bench *bench)
{
    report_warps(bench, "gaussian 2", "gaussian:2", 0.55);
    report_warps(bench, "gaussian 8", "gaussian:8", 0.55);
    report_warps(bench, "frost 20", "frost:20", 0.5);
    report_warps(bench, "motion 64 at 30°", "motion:64,angle=30", 0.7);
    report_warps(bench, "motion 30 at 45°", "motion:30,angle=45", 1);
    report_warps(bench, "zoom 0.0563", "zoom:0.0563", 1.1);
    report_warps(bench, "spin 8°", "spin:8", 1.6);
    report_warps(bench, "lens 13", "lens:13", 2);
}

void bench_sweeps(struct bench *bench)
{
    static const struct {
        const char *key;
        double from, to;
    } ranges[] = {{"gaussian:sigma=", 0.5, 256}, {"box:radius=", 1, 256},
                  {"frost:sigma=", 1, 128},      {"zoom:amount=", 0.004, 0.8},
                  {"spin:angle=", 0.25, 90},     {"lens:radius=", 1, 128},
                  {"sharpen:sigma=", 0.5, 32}};
    static const int angles[] = {0, 1, 10, 30, 45, 80, 90};
    for (int i = 0; i < COUNT_OF(angles); i++) {
        char key[64];
        snprintf(key, sizeof key, "motion:angle=%d,length=", angles[i]);
        report_cliff(bench, key, 3, 256);
    }
    for (int i = 0; i < COUNT_OF(ranges); i++)
        report_cliff(bench, ranges[i].key, ranges[i].from, ranges[i].to);
}
