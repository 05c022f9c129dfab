/* Single runs of blurctl with no daemon running, as scripts make them. The rows of `apply` are its
 * CPU time beside ImageMagick's, on files in memory. */
#include "bench/bench.h"

#include <stdio.h>
#include <stdlib.h>

#define BLURCTL PROGRAM_FOLDER "/blurctl --backend cpu "
#define RUNS 15

static double run_in(const char *folder, const char *command)
{
    char line[1024];
    snprintf(line, sizeof line, "cd %s && exec %s", folder, command);
    return command_cpu_ms(line);
}

static void compare(struct bench *bench, const char *folder, const char *label, const char *ours,
                    const char *theirs, double target)
{
    double times[2][RUNS];
    for (int i = 0; i < RUNS; i++) {
        times[0][i] = run_in(folder, ours);
        times[1][i] = run_in(folder, theirs);
    }
    report_cost(bench, label, percentile(times[0], RUNS, 0.5), "ImageMagick",
                percentile(times[1], RUNS, 0.5), target);
}

void bench_commands(struct bench *bench)
{
    char folder[] = "/dev/shm/blurd-bench-XXXXXX";
    require(mkdtemp(folder), "there is no folder for the files");
    run_in(folder, BLURCTL "apply " SOURCE_FOLDER "/docs/images/sample.png 4k.ppm "
                           "resize:width=3840,height=2160,fit=cover,enlarge=yes");
    run_in(folder, BLURCTL "apply 4k.ppm tiny.png resize:width=16");
    compare(bench, folder, "Frost on a 4K PPM, against shrinking, blurring and enlarging",
            BLURCTL "apply 4k.ppm ours.ppm frost",
            "convert 4k.ppm -scale 10% -blur 0x2.5 -resize 1000% theirs.ppm", 0.4);
    compare(bench, folder, "A gaussian on a PNG of 16x9",
            BLURCTL "apply tiny.png ours.png gaussian:2", "convert tiny.png -blur 0x2 theirs.png",
            3.9);
    run_in(folder, "rm -r \"$PWD\"");
}

/* It prints tables of its own. */
void bench_compare(struct bench *bench)
{
    (void)bench;
    fflush(stdout);
    command_cpu_ms("BUILD=" PROGRAM_FOLDER "/.. node " SOURCE_FOLDER
                   "/tests/bench/compare.mjs " PROGRAM_FOLDER "/blurctl " NPM_FOLDER);
}
