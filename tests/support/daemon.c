#include "support/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct blurd *try_connecting(const struct daemon *daemon, struct blurd_error *error)
{
    struct blurd_options options = {
        .size = sizeof options, .socket = daemon->socket, .timeout_ms = 300000};
    return blurd_connect(&options, error);
}

struct blurd *daemon_connect(const struct daemon *daemon)
{
    struct blurd_error error;
    struct blurd *blurd = try_connecting(daemon, &error);
    assert_done(blurd);
    return blurd;
}

pid_t process_start(const char *command)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execlp("sh", "sh", "-c", text("exec %s", command), (char *)NULL);
        _exit(127);
    }
    return child;
}

void daemon_start(struct daemon *daemon, const char *command)
{
    static int started;
    if (!daemon->socket[0])
        snprintf(daemon->socket, sizeof daemon->socket, "daemon-%d.sock", ++started);
    daemon->pid = process_start(text("%s --socket %s", command, daemon->socket));
    wait_until((daemon->blurd = try_connecting(daemon, NULL)));
}

void daemon_stop(struct daemon *daemon)
{
    blurd_disconnect(daemon->blurd);
    daemon->blurd = NULL;
    kill(daemon->pid, SIGCONT);
    kill(daemon->pid, SIGTERM);
    int status;
    wait_until(waitpid(daemon->pid, &status, WNOHANG) == daemon->pid);
    assert_int_equal(status, 0);
    assert_int_equal(access(daemon->socket, F_OK), -1);
}

void daemon_freeze(const struct daemon *daemon)
{
    kill(daemon->pid, SIGSTOP);
    assert_int_equal(waitpid(daemon->pid, NULL, WUNTRACED), daemon->pid);
}

pid_t process_child(pid_t pid)
{
    return (pid_t)strtol(shell(text("cat /proc/%d/task/%d/children", pid, pid)), NULL, 10);
}

int process_count_fds(pid_t pid)
{
    return (int)strtol(shell(text("ls /proc/%d/fd | wc -l", pid)), NULL, 10);
}

double process_peak_memory(pid_t pid)
{
#if defined BLURD_ASAN || defined BLURD_TSAN
    return 0 * pid;
#else
    return 1024 * strtod(shell(text("awk '/VmHWM/ { print $2 }' /proc/%d/status", pid)), NULL);
#endif
}

int process_count_shared_mappings(pid_t pid)
{
    return (int)strtol(shell(text("grep -c memfd: /proc/%d/maps; true", pid)), NULL, 10);
}

int daemon_setup(void **state)
{
    struct daemon *daemon = *state = calloc(1, sizeof *daemon);
    daemon_start(daemon, "blurd --backend cpu");
    return 0;
}

int daemon_teardown(void **state)
{
    daemon_stop(*state);
    free(*state);
    return 0;
}
