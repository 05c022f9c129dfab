/* Protects inputs by their inodes, and writes outputs atomically. */
#include "cli/saving.h"

#include <errno.h>
#include <limits.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int by_inode(const void *first, const void *second)
{
    const struct inode *a = first, *b = second;
    return a->number != b->number ? (a->number > b->number ? 1 : -1)
                                  : (a->device > b->device) - (a->device < b->device);
}

static void protect(struct cli *cli, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return;
    struct inode *inode = cli_or_exit(malloc(sizeof *inode));
    *inode = (struct inode){status->st_dev, status->st_ino};
    if (*(void **)cli_or_exit(tsearch(inode, &cli->protected_files, by_inode)) != inode)
        free(inode);
}

void file_protect(struct cli *cli, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        protect(cli, &status);
}

void file_protect_fd(struct cli *cli, int fd)
{
    struct stat status;
    if (fstat(fd, &status) == 0)
        protect(cli, &status);
}

bool file_is_protected(const struct cli *cli, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           tfind(&(struct inode){status.st_dev, status.st_ino}, &cli->protected_files, by_inode);
}

bool file_may_replace(struct cli *cli, const char *path, struct blurd_buffer *result)
{
    struct stat status;
    struct blurd_error error;
    if (strcmp(path, "-") == 0 || !file_is_protected(cli, path))
        return true;
    if (!result || !cli->original || stat(path, &status) < 0 ||
        by_inode(&(struct inode){status.st_dev, status.st_ino}, &cli->original_inode) != 0)
        return cli_fail(cli, EXIT_USAGE, "cannot write %s: that is an input", path);
    return blurd_check_replacement(cli->blurd, cli->original, result, &error) ||
           cli_fail(cli, error.code == BLURD_ERROR_INVALID ? EXIT_USAGE : EXIT_FAILED,
                    "cannot write %s: that is the input, and %s; give the output another name",
                    path, error.message);
}

static const char *volatile temporary_path;

static void on_signal(int number)
{
    if (temporary_path)
        unlink(temporary_path);
    signal(number, SIG_DFL);
    raise(number);
}

struct blurd_new_file *file_begin(const char *path, struct blurd_error *error)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    struct blurd_new_file *file = blurd_new_file_create(path, error);
    temporary_path = file ? blurd_new_file_temporary_path(file) : NULL;
    for (int i = 0; temporary_path && i < COUNT_OF(endings); i++) {
        if (signal(endings[i], on_signal) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    }
    return file;
}

void file_end(struct blurd_new_file *file)
{
    temporary_path = NULL;
    blurd_new_file_destroy(file);
}

static bool fail_writing(const char *path, struct blurd_error *error)
{
    error->code = BLURD_ERROR_FILE;
    snprintf(error->message, sizeof error->message, "cannot write %.400s: %s",
             strcmp(path, "-") == 0 ? "stdout" : path, strerror(errno));
    return false;
}

bool file_write(const char *path, const void *data, size_t size, struct blurd_error *error)
{
    if (strcmp(path, "-") == 0)
        return cli_write_all(STDOUT_FILENO, data, size) || fail_writing(path, error);
    struct blurd_new_file *file = file_begin(path, error);
    bool done = file &&
                (cli_write_all(blurd_new_file_fd(file), data, size) || fail_writing(path, error)) &&
                blurd_new_file_commit(file, error);
    file_end(file);
    return done;
}

bool file_save(struct cli *cli, const char *path, struct blurd_buffer *result)
{
    struct blurd_error error;
    return file_may_replace(cli, path, result) &&
           (file_write(path, blurd_buffer_data(result), blurd_buffer_size(result), &error) ||
            cli_report(cli, NULL, &error));
}

bool file_make_folders(const char *path, struct blurd_error *error)
{
    char folder[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, 0777) < 0 && errno != EEXIST)
            return fail_writing(path, error);
    }
    return true;
}
