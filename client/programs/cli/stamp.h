/* Stamps: digests of all that decides an output. While an output's stamp stays the same, rendering
 * it again would give the same file. */
#pragma once

#include "cli/cli.h"
#include "common/digest.h"

#define STAMP_DIGITS 24

struct stamp {
    char text[STAMP_DIGITS + 1];
};

/* Starts a hash with the version, the options and the effects' text. */
void stamp_begin(struct sha256_ctx *hash, const struct cli *cli,
                 const struct blurd_request *request, char *const *effects, int count);
/* Adds the file's inode, size and times, or zeros if it is missing. Call it before the file is
 * read. */
void stamp_add_file(struct sha256_ctx *hash, const char *path);
struct stamp stamp_end(struct sha256_ctx hash);
