#include "support/videos.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static struct daemon shared;

double video_psnr(const char *first, const char *second)
{
    return strtod(
        shell(text(
            "ffmpeg -nostdin -i %s -i %s -lavfi psnr -f null - 2>&1 | grep -Po 'average:\\K\\S+'",
            first, second)),
        NULL);
}

int videos_start(void **state)
{
    (void)state;
    daemon_start(&shared, "blurd --backend cpu");
    setenv("BLURD_SOCKET", text("%s/%s", getcwd((char[PATH_MAX]){0}, PATH_MAX), shared.socket), 1);
    shell("blurd-draw");
    return 0;
}

int videos_stop(void **state)
{
    (void)state;
    daemon_stop(&shared);
    return 0;
}
