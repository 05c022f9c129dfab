/* What goes into a stamp. A change here makes every existing output look out of date. */
#include "cli/stamp.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

void stamp_begin(struct sha256_ctx *hash, const struct cli *cli,
                 const struct blurd_request *request, char *const *effects, int count)
{
    char numbers[96];
    snprintf(numbers, sizeof numbers, "%d %d %d %d %d %d", cli->linear, cli->edge, cli->animated,
             request->format, request->quality, count);
    sha256_init(hash);
    digest_add_text(hash, blurd_version());
    digest_add_text(hash, numbers);
    digest_add_text(hash, request->background);
    digest_add_text(hash, request->options);
    if (cli->clock != 0)
        sha256_update(hash, sizeof cli->clock, (const uint8_t *)&cli->clock);
    for (int i = 0; i < count; i++)
        digest_add_text(hash, effects[i]);
}

void stamp_add_file(struct sha256_ctx *hash, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    digest_add_file_status(hash, &status);
}

struct stamp stamp_end(struct sha256_ctx hash)
{
    struct stamp stamp = {""};
    digest_in_hex(&hash, stamp.text, STAMP_DIGITS);
    return stamp;
}
