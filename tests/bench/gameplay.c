/* Changes of rate, on a capture of a game from the shared folder, beside ffmpeg's filters. The rows
 * are the CPU time of whole commands, from H.264 to raw video, with the daemon's. */
#include "bench/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CAPTURE SOURCE_FOLDER "/../shared/gameplay/freedoom-240.mp4"
#define RUNS 3

static void compare(struct bench *bench, const char *label, const char *input, int fps,
                    const char *peer, const char *filter, double target)
{
    char ours[1024], theirs[1024];
    snprintf(ours, sizeof ours,
             PROGRAM_FOLDER
             "/blurctl --backend cpu video '%s' - --format rawvideo --fps %d >/dev/null 2>&1",
             input, fps);
    snprintf(theirs, sizeof theirs,
             "ffmpeg -v error -nostdin -i '%s' -vf %s -f rawvideo - >/dev/null", input, filter);
    double times[2][RUNS];
    for (int i = 0; i < RUNS; i++) {
        times[0][i] = command_cpu_ms(ours);
        times[1][i] = command_cpu_ms(theirs);
    }
    report_cost(bench, label, percentile(times[0], RUNS, 0.5), peer,
                percentile(times[1], RUNS, 0.5), target);
}

void bench_gameplay(struct bench *bench)
{
    if (access(CAPTURE, R_OK) != 0) {
        puts("| Skipped: there is no shared folder beside the checkout |");
        return;
    }
    int file = memfd_create("clip", 0);
    char slow[32], command[1024];
    snprintf(slow, sizeof slow, "/dev/fd/%d", file);
    snprintf(command, sizeof command,
             "ffmpeg -v error -nostdin -y -i '" CAPTURE
             "' -vf 'select=not(mod(n\\,4)),setpts=N/60/TB' -r 60 -c:v libx264 -crf 12 -preset "
             "veryfast -f matroska %s",
             slow);
    command_cpu_ms(command);
    compare(bench, "720p, 240 to 60 frames a second", CAPTURE, 60, "ffmpeg tmix",
            "tmix=frames=4,fps=60", 5);
    compare(bench, "720p, 60 to 240 frames a second", slow, 240, "ffmpeg minterpolate",
            "minterpolate=fps=240", 0.5);
    close(file);
}
