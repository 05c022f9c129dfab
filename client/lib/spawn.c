/* Finding, starting and reaping a private daemon. */
#include "lib/spawn.h"

#include "lib/common.h"
#include "proto/address.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_FD 3
#define CHILD_FD_TEXT "3"
#define EXIT_TIMEOUT_MS 1000

/* Spawns the daemon with the socket, /dev/null and no other fd of ours. It gets a process group of
 * its own, so that a Ctrl-C does not end it before its owner. Returns 0 or an errno value. */
static int start(const char *program, const char *backend, int socket, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

    posix_spawn_file_actions_init(&files);
    int status = posix_spawn_file_actions_adddup2(&files, socket, CHILD_FD);
    for (int fd = 0; fd < CHILD_FD && !status; fd++)
        status = posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
    if (!status)
        status = posix_spawn_file_actions_addclosefrom_np(&files, CHILD_FD + 1);

    char *const arguments[] = {"blurd",     "--private",     CHILD_FD_TEXT,
                               "--backend", (char *)backend, NULL};
    if (!status)
        status = posix_spawnp(child, program, &files, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return status;
}

static const char *find_daemon(char path[PATH_MAX])
{
    if (address_of_sibling(path, "blurd") && access(path, X_OK) == 0)
        return path;
    /* The programs' folder relative to the library's: as installed, and in a build tree. */
    static const char *const relative_paths[] = {LIBRARY_TO_PROGRAMS, "../bin"};
    Dl_info library;
    char folder[PATH_MAX];
    if (!dladdr(relative_paths, &library) || !realpath(library.dli_fname, folder))
        return "blurd";
    dirname(folder);
    for (size_t i = 0; i < sizeof relative_paths / sizeof *relative_paths; i++) {
        if (snprintf(path, PATH_MAX, "%s/%s/blurd", folder, relative_paths[i]) < PATH_MAX &&
            access(path, X_OK) == 0)
            return path;
    }
    return "blurd";
}

int spawn_daemon(const struct blurd_options *options, pid_t *child, struct blurd_error *error)
{
    const char *backend = options->backend ? options->backend : "auto";
    if (strcmp(backend, "auto") != 0 && strcmp(backend, "gles") != 0 &&
        strcmp(backend, "cpu") != 0) {
        set_error(error, BLURD_ERROR_INVALID, "the backend is auto, gles or cpu, not \"%s\"",
                  backend);
        return -1;
    }
    char path[PATH_MAX];
    const char *program = options->program ? options->program : find_daemon(path);

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0) {
        set_error(error, BLURD_ERROR_RESOURCES, "cannot make a socket: %s", strerror(errno));
        return -1;
    }
    int status = start(program, backend, ends[1], child);
    close(ends[1]);
    if (!status)
        return ends[0];
    close(ends[0]);
    set_error(error, BLURD_ERROR_NO_DAEMON, "cannot start %s: %s", program, strerror(status));
    return -1;
}

void reap_daemon(pid_t child)
{
    /* An error from waitpid means that the application has reaped the child, so the pid is no
     * longer ours to kill. */
    for (int waited = 0; waitpid(child, NULL, WNOHANG) == 0; waited++) {
        if (waited == EXIT_TIMEOUT_MS)
            kill(child, SIGKILL);
        usleep(1000);
    }
}
