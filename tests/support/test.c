#include "support/test.h"

#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define EXIT_SKIPPED 77

static char sandbox[PATH_MAX];

const char *text(const char *format, ...)
{
    static char ring[9][8192];
    static int next;
    char *result = ring[next++ % COUNT_OF(ring)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result, sizeof ring[0], format, arguments);
    va_end(arguments);
    return result;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void leave_sandbox(void)
{
    nftw(sandbox, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void test_enter_sandbox(void)
{
    char self[PATH_MAX];
    snprintf(sandbox, sizeof sandbox, "%s/blurd-test-XXXXXX",
             getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!realpath("/proc/self/exe", self) || !mkdtemp(sandbox) || chdir(sandbox) < 0)
        abort();
    atexit(leave_sandbox);
    setvbuf(stdout, NULL, _IOLBF, 0);
    const char *build = dirname(dirname(self));
    setenv("BUILD", build, 1);
    setenv("SOURCE", SOURCE_FOLDER, 1);
    setenv("PATH", text("%s/bin:%s", build, getenv("PATH")), 1);
    setenv("XDG_RUNTIME_DIR", sandbox, 1);
    /* Compiling for software GL would otherwise take half of the tests' time. */
    setenv("GALLIVM_PERF", "nopt", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "false", 1);
    setenv("MESA_SHADER_CACHE_DIR", text("%s/../build/shader-cache", build), 1);
    setenv("LC_ALL", "C", 1);
    unsetenv("BLURD_SOCKET");
}

void test_require_shared(void)
{
    setenv("SHARED", SOURCE_FOLDER "/../shared", 1);
    if (access(SOURCE_FOLDER "/../shared/corpus", R_OK) < 0) {
        puts("skipped: there is no ../shared beside the source");
        exit(EXIT_SKIPPED);
    }
    test_enter_sandbox();
}

double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void pause_briefly(void)
{
    usleep(2000);
}

void check_contains(const char *haystack, const char *needle, const char *file, int line)
{
    if (strstr(haystack, needle))
        return;
    print_error("\"%s\" is not in: %s\n", needle, haystack);
    _fail(file, line);
}

const char *check_shell(int status, const char *expected, const char *command, const char *file,
                        int line)
{
    static char output[65536];
    FILE *capture = fdopen(memfd_create("output", MFD_CLOEXEC), "r");
    assert_non_null(capture);
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(capture), STDOUT_FILENO);
        dup2(fileno(capture), STDERR_FILENO);
        execlp("bash", "bash", "-o", "pipefail", "-c", command, (char *)NULL);
        _exit(127);
    }
    int ended;
    assert_int_equal(waitpid(child, &ended, 0), child);
    rewind(capture);
    output[fread(output, 1, sizeof output - 1, capture)] = '\0';
    fclose(capture);
    if (!WIFEXITED(ended) || WEXITSTATUS(ended) != status || !strstr(output, expected)) {
        print_error("%s\nexpected status %d and \"%s\", got %d and:\n", command, status, expected,
                    WEXITSTATUS(ended));
        fputs(output, stderr);
        _fail(file, line);
    }
    return output;
}
