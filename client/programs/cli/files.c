/* Opening input files, and choosing the formats of outputs. */
#include "cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* More than any image that the daemon's limits allow, so that an endless pipe is an error. */
#define MAX_PIPED_BYTES ((size_t)2 << 30)

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *file_label(const char *path)
{
    return is_standard(path) ? "stdin" : path;
}

/* Copies a pipe into a memfd, since the daemon takes only regular files. Returns -1 and sets errno
 * on failure. */
static int copy_to_memory(int from)
{
    int memory = memfd_create("blurctl", MFD_CLOEXEC);
    char block[65536];
    for (size_t total = 0; memory >= 0;) {
        ssize_t count = read(from, block, sizeof block);
        if (count == 0)
            break;
        if (count > 0 && (total += (size_t)count) > MAX_PIPED_BYTES)
            errno = EFBIG;
        else if (count > 0 && cli_write_all(memory, block, (size_t)count))
            continue;
        close(memory);
        memory = -1;
    }
    return memory;
}

const char *file_split_pass(const char *name, char path[PATH_MAX])
{
    const char *mark = strrchr(name, '#');
    snprintf(path, PATH_MAX, "%.*s", mark ? (int)(mark - name) : 0, name);
    if (mark && access(name, F_OK) < 0 && (is_standard(path) || access(path, F_OK) == 0))
        return mark + 1;
    snprintf(path, PATH_MAX, "%s", name);
    return NULL;
}

struct blurd_buffer *file_load(struct cli *cli, const char *name, struct blurd_error *error)
{
    char path[PATH_MAX];
    const char *pass = file_split_pass(name, path);
    int fd = is_standard(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        file_protect_fd(cli, fd);
    struct stat status;
    if (fd >= 0 && (is_standard(path) || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))) {
        int stream = fd;
        fd = copy_to_memory(stream);
        close(stream);
    }
    if (fd < 0) {
        error->code = BLURD_ERROR_BUFFER;
        snprintf(error->message, sizeof error->message, "cannot read %.400s: %s", file_label(path),
                 strerror(errno));
        return NULL;
    }
    struct blurd_buffer *buffer = blurd_buffer_import_pass(cli->blurd, fd, pass, error);
    close(fd);
    return buffer;
}

struct blurd_buffer *file_load_original(struct cli *cli, const char *name,
                                        struct blurd_error *error)
{
    char path[PATH_MAX];
    struct stat status = {0};
    file_split_pass(name, path);
    if (is_standard(path))
        fstat(STDIN_FILENO, &status);
    else
        stat(path, &status);
    cli->original_inode = (struct inode){status.st_dev, status.st_ino};
    return cli->original = file_load(cli, name, error);
}

enum blurd_format file_format_named(const char *name)
{
    enum blurd_format format = blurd_format_named(name);
    return format == BLURD_FORMAT_BLURHASH || format == BLURD_FORMAT_THUMBHASH
               ? BLURD_FORMAT_UNKNOWN
               : format;
}

static const char *list_formats(void)
{
    static char names[256];
    size_t used = 0;
    for (enum blurd_format format = BLURD_FORMAT_PNG; blurd_format_name(format); format++) {
        const char *name = blurd_format_name(format);
        if (file_format_named(name))
            used += (size_t)snprintf(names + used, sizeof names - used, "%s%s",
                                     !used                           ? ""
                                     : blurd_format_name(format + 1) ? ", "
                                                                     : " or ",
                                     name);
    }
    return names;
}

/* Stats the file and returns "", or if it does not exist, stats its folder and returns the file's
 * name. Returns NULL if neither exists. */
static const char *locate(const char *path, struct stat *status)
{
    if (stat(path, status) == 0)
        return "";
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    return stat(folder, status) == 0 ? name : NULL;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat a, b;
    const char *first = locate(path, &a), *second = locate(other, &b);
    return first && second && strcmp(first, second) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

const char *file_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : NULL;
}

enum blurd_format file_format_of(const char *path)
{
    return file_extension(path) ? file_format_named(file_extension(path)) : BLURD_FORMAT_UNKNOWN;
}

bool file_take_option(struct cli *cli, int code, struct blurd_output *output)
{
    if (code == OPTION_BACKGROUND)
        output->background = optarg;
    if (code == OPTION_QUALITY)
        output->quality = cli_option_integer(cli, "--quality", 1, 100);
    if (code == OPTION_FORMAT) {
        char name[32];
        size_t length = strcspn(optarg, ":");
        snprintf(name, sizeof name, "%.*s", (int)length, optarg);
        output->options = optarg[length] ? optarg + length + 1 : NULL;
        output->format = file_format_named(name);
    }
    if (code == OPTION_FORMAT && !output->format) {
        cli_fail(cli, EXIT_USAGE, "--format is %s, not \"%s\"", list_formats(), optarg);
        exit(EXIT_USAGE);
    }
    return code == OPTION_BACKGROUND || code == OPTION_QUALITY || code == OPTION_FORMAT;
}

bool file_choose_format(struct cli *cli, const char *path, enum blurd_format *format)
{
    if (is_standard(path) && isatty(STDOUT_FILENO))
        return cli_fail(cli, EXIT_USAGE, "stdout is a terminal; redirect it, or name a file");
    if (!*format)
        *format = file_extension(path) ? file_format_of(path) : BLURD_FORMAT_PNG;
    return *format || cli_fail(cli, EXIT_USAGE,
                               "cannot write \"%s\": the name must end in that of a format: %s",
                               path, list_formats());
}
