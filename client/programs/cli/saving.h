/* Writing results to files, and keeping them from replacing what the command reads. */
#pragma once

#include "cli/cli.h"

/* Marks a file as one that no output may replace, under whatever name. file_load does so itself. */
void file_protect(struct cli *cli, const char *path);
void file_protect_fd(struct cli *cli, int fd);
bool file_is_protected(const struct cli *cli, const char *path);

/* Refuses a protected file, and says why. The one exception is cli->original, which a result may
 * replace if it holds no less. `result` is NULL if it is not a picture. */
bool file_may_replace(struct cli *cli, const char *path, struct blurd_buffer *result);

/* Opens a blurd_new_file whose temporary name, if it has one, is removed by the signals that end a
 * program. Only one may be open at a time. */
struct blurd_new_file *file_begin(const char *path, struct blurd_error *error);
/* Destroys the file of file_begin. Accepts NULL. */
void file_end(struct blurd_new_file *file);

/* Writes a file atomically, or stdout for "-". It does not ask file_may_replace. */
bool file_write(const char *path, const void *data, size_t size, struct blurd_error *error);
/* file_may_replace and then file_write. A failure has been reported. */
bool file_save(struct cli *cli, const char *path, struct blurd_buffer *result);

/* Makes the missing folders of a file's path. */
bool file_make_folders(const char *path, struct blurd_error *error);
