/* blurctl's video_run, which execs blurd-video with the same command line; see video.h. */
#include "cli/video.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PROGRAM "blurd-video"

void video_run(struct cli *cli, struct video_order *order)
{
    (void)order;
    char path[PATH_MAX + sizeof PROGRAM] = "";
    char *slash = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') : NULL;
    if (slash) {
        memcpy(slash + 1, PROGRAM, sizeof PROGRAM);
        execv(path, cli->words);
    }
    execvp(PROGRAM, cli->words);
    cli_fail(cli, EXIT_FAILED, "video needs " PROGRAM ", which is a package of its own: %s",
             strerror(errno));
}
