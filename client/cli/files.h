/* Image files named on the command line, where "-" is stdin or stdout. */
#pragma once

#include "cli/cli.h"

/* The name to use in a message about an input. */
const char *file_label(const char *path);

/* A blurd_loader whose `user` is the connection. */
struct blurd_buffer *file_load(void *user, const char *path, struct blurd_error *error);

/* `name` is the value of --format, or NULL to go by the path's extension. */
bool file_choose_format(struct cli *cli, const char *path, const char *name,
                        enum blurd_format *format);

/* A regular file appears whole or not at all, and keeps its mode if it existed. */
bool file_save(struct cli *cli, const char *path, const struct blurd_buffer *buffer);
