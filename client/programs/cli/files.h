/* Image files named on the command line, where "-" is stdin or stdout. */
#pragma once

#include "cli/saving.h"

#include <limits.h>

/* The name to use in a message about an input. */
const char *file_label(const char *path);

/* Splits FILE#PASS, unless a file has that very name. Returns the pass, or NULL. */
const char *file_split_pass(const char *name, char path[PATH_MAX]);

/* Opens an input as a buffer, and protects the file from being replaced by an output. */
struct blurd_buffer *file_load(struct cli *cli, const char *name, struct blurd_error *error);
/* As file_load, for the main input, which becomes cli->original. */
struct blurd_buffer *file_load_original(struct cli *cli, const char *name,
                                        struct blurd_error *error);

/* Whether two paths lead to the same file, which need not exist yet. */
bool file_is_same(const char *path, const char *other);
/* What follows the name's last dot, or NULL. */
const char *file_extension(const char *path);
/* As blurd_format_named, except that placeholders also give BLURD_FORMAT_UNKNOWN. */
enum blurd_format file_format_named(const char *name);
/* The format that a path's extension names, or BLURD_FORMAT_UNKNOWN. */
enum blurd_format file_format_of(const char *path);

/* For the commands that write images. */
#define FILE_OPTIONS                                             \
    {"format", required_argument, NULL, OPTION_FORMAT},          \
        {"quality", required_argument, NULL, OPTION_QUALITY},    \
    {                                                            \
        "background", required_argument, NULL, OPTION_BACKGROUND \
    }

/* For the commands that render each file by itself. */
#define TIME_OPTIONS                                   \
    {"animated", no_argument, NULL, OPTION_ANIMATED},  \
    {                                                  \
        "clock", required_argument, NULL, OPTION_CLOCK \
    }
#define TIME_HELP                                                                      \
    "  --animated        keep every frame of a GIF, WebP or PNG, in a GIF or a WebP\n" \
    "  --clock TIME      when keyframes are read, such as 1.5 or 1:02.5 (default 0)\n"

#define FORMAT_HELP \
    "  --format FORMAT   name[:key=value,key=value...], as blurctl formats lists them\n"

#define FILE_HELP                                                                         \
    "  --quality N       from 1 to 100 (default 90 for JPEG, 80 for WebP, 55 for AVIF)\n" \
    "  --background RGB  RRGGBB, behind a JPEG's transparent pixels (default ffffff)\n"

/* Handles one of FILE_OPTIONS, and returns false for any other code. A wrong value ends the
 * program. */
bool file_take_option(struct cli *cli, int code, struct blurd_output *output);

/* Sets `format` by the path's extension, unless it is set already. A failure has been reported. */
bool file_choose_format(struct cli *cli, const char *path, enum blurd_format *format);
