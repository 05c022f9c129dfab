/* blurd_new_file: writing a file atomically. */
#include "lib/common.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* As many symbolic links as the kernel follows. */
#define MAX_LINKS 40

struct blurd_new_file {
    int fd;
    bool is_stream; /* the target is a pipe or a device, which is written directly */
    bool is_named;  /* a file exists at `temporary` */
    char given[PATH_MAX], target[PATH_MAX], temporary[PATH_MAX + 32];
};

/* Resolves symbolic links into `target`. Unlike realpath, it also follows a link to a file that
 * does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];
    snprintf(target, PATH_MAX, "%s", path);
    for (int hops = 0; hops < MAX_LINKS; hops++) {
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return true;
        link[length] = '\0';
        const char *slash = strrchr(target, '/');
        size_t kept = link[0] != '/' && slash ? (size_t)(slash + 1 - target) : 0;
        if (kept + (size_t)length >= PATH_MAX)
            break;
        memcpy(target + kept, link, (size_t)length + 1);
    }
    errno = ELOOP;
    return false;
}

/* Gives a file the owner, group and mode of the one it replaces. Only root can keep another user as
 * the owner. Others can keep the group, if they are in it. */
static bool inherit_access(int fd, const struct stat *old)
{
    bool keeps_group =
        fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    /* If the group changes, the new one gets no more rights than everyone had. */
    mode_t mode = old->st_mode & 0777;
    return fchmod(fd, keeps_group ? mode : mode & (0707 | mode << 3)) == 0;
}

/* Opens a file with no name, so that a kill leaves nothing. Where the file system cannot do that,
 * the file has its temporary name from the start. Sets errno on failure. */
static bool open_temporary(struct blurd_new_file *file)
{
    unsigned long long unique;
    if (!follow_links(file->given, file->target) || getrandom(&unique, sizeof unique, 0) < 0)
        return false;
    const char *slash = strrchr(file->target, '/');
    int length = slash ? (int)(slash + 1 - file->target) : 0;
    snprintf(file->temporary, sizeof file->temporary, "%.*s.", length, file->target);
    if (access("/proc/self/fd", X_OK) == 0)
        file->fd = open(file->temporary, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    snprintf(file->temporary + length, 32, ".blurd-%016llx", unique);
    if (file->fd < 0) {
        file->fd = open(file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        file->is_named = file->fd >= 0;
    }
    return file->fd >= 0;
}

static bool open_file(struct blurd_new_file *file, const char *path)
{
    struct stat old;
    errno = *path ? ENAMETOOLONG : ENOENT;
    if (!*path || snprintf(file->given, sizeof file->given, "%s", path) >= PATH_MAX)
        return false;
    bool exists = stat(path, &old) == 0;
    /* The file that stdout is redirected to must not be replaced. */
    bool is_stdout = strcmp(path, "/dev/stdout") == 0;
    file->is_stream = is_stdout || (exists && !S_ISREG(old.st_mode));
    if (file->is_stream)
        return (file->fd = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path, O_WRONLY | O_CLOEXEC)) >= 0;
    return (!exists || access(path, W_OK) == 0) && open_temporary(file) &&
           (!exists || inherit_access(file->fd, &old));
}

/* Reports errno as BLURD_ERROR_FILE, and leaves errno as it is. */
static bool fail_writing(const char *path, struct blurd_error *error)
{
    int cause = errno;
    set_error(error, BLURD_ERROR_FILE, "cannot write %.400s: %s", path, strerror(cause));
    errno = cause;
    return false;
}

struct blurd_new_file *blurd_new_file_create(const char *path, struct blurd_error *error)
{
    struct blurd_new_file *file = calloc(1, sizeof *file);
    if (!file)
        return fail_null(error, OUT_OF_MEMORY);
    file->fd = -1;
    if (open_file(file, path))
        return file;
    fail_writing(path, error);
    blurd_new_file_destroy(file);
    return NULL;
}

int blurd_new_file_fd(const struct blurd_new_file *file)
{
    return file->fd;
}

const char *blurd_new_file_temporary_path(const struct blurd_new_file *file)
{
    return file->is_named ? file->temporary : NULL;
}

bool blurd_new_file_commit(struct blurd_new_file *file, struct blurd_error *error)
{
    if (file->is_stream)
        return true;
    if (fsync(file->fd) < 0)
        return fail_writing(file->given, error);
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", file->fd);
    /* A signal between the two steps would leave the temporary name behind. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    file->is_named =
        file->is_named || linkat(AT_FDCWD, self, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
    bool done = (file->is_named && rename(file->temporary, file->target) == 0) ||
                fail_writing(file->given, error);
    file->is_named &= !done;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}

void blurd_new_file_destroy(struct blurd_new_file *file)
{
    if (!file)
        return;
    int cause = errno;
    if (file->is_named)
        unlink(file->temporary);
    if (file->fd >= 0)
        close(file->fd);
    free(file);
    errno = cause;
}
