/* Confines the worker with resource limits, Landlock and seccomp. */
#include "codec/worker/confine.h"

#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The workers yield to frames, but still get a fair part of a busy machine. */
#define NICENESS 5

/* A second defence behind seccomp: a Landlock ruleset that governs every access and grants none. */
static void forbid_files(void)
{
    struct landlock_ruleset_attr all = {.handled_access_fs =
                                            (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &all, sizeof all, 0);
    if (ruleset < 0)
        return;
    syscall(SYS_landlock_restrict_self, ruleset, 0);
    close(ruleset);
}

static int add_rules(scmp_filter_ctx filter, int daemon_fd)
{
    static const char *const harmless[] = {
        "brk",
        "clock_getres",
        "clock_gettime",
        "clock_gettime64",
        "clock_nanosleep",
        "close",
        "dup",
        "exit",
        "exit_group",
        "fstat",
        "fstat64",
        "futex",
        "futex_time64",
        "getpid",
        "getrandom",
        "gettid",
        "gettimeofday",
        "_llseek",
        "lseek",
        "madvise",
        "mremap",
        "munmap",
        "nanosleep",
        "poll",
        "ppoll",
        "read",
        "restart_syscall",
        "rseq",
        "rt_sigaction",
        "rt_sigprocmask",
        "rt_sigreturn",
        "sched_getaffinity",
        "sched_yield",
        "set_robust_list",
        "sigaltstack",
        "sysinfo",
        "write",
        "writev",
    };
    const struct {
        const char *name;
        struct scmp_arg_cmp condition;
    } guarded[] = {
        {"clone", SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD)},
        {"mmap", SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {"mmap2", SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {"mprotect", SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {"newfstatat", SCMP_A3(SCMP_CMP_EQ, AT_EMPTY_PATH, 0)},
        {"statx", SCMP_A2(SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, AT_EMPTY_PATH)},
        {"fcntl", SCMP_A1(SCMP_CMP_EQ, F_GETFL, 0)},
        {"prctl", SCMP_A0(SCMP_CMP_EQ, PR_SET_NAME, 0)},
        {"prlimit64", SCMP_A2(SCMP_CMP_EQ, 0, 0)},
        {"recvmsg", SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)daemon_fd, 0)},
        {"sendmsg", SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)daemon_fd, 0)},
        {"tgkill", SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid(), 0)},
    };
    /* A filter cannot see clone3's flags. This makes the C library use clone. */
    int status = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    for (int i = 0; !status && i < COUNT_OF(harmless); i++)
        status =
            seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(harmless[i]), 0);
    for (int i = 0; !status && i < COUNT_OF(guarded); i++)
        status = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW,
                                        seccomp_syscall_resolve_name(guarded[i].name), 1,
                                        &guarded[i].condition);
    return status;
}

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    getrlimit((__rlimit_resource_t)resource, &limit);
    limit.rlim_cur = limit.rlim_max = most < limit.rlim_cur ? most : limit.rlim_cur;
    setrlimit((__rlimit_resource_t)resource, &limit);
}

bool confine(int daemon_fd, uint64_t most_memory, struct error *error)
{
    /* If memory runs out, the kernel should kill the worker first. */
    int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (score >= 0) {
        dprintf(score, "1000");
        close(score);
    }
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_FSIZE, most_memory);
#if !defined BLURD_ASAN && !defined BLURD_TSAN /* the sanitizers map terabytes */
    lower_limit(RLIMIT_DATA, most_memory);
#endif

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    forbid_files();
    /* Libraries try files that they can do without, so a forbidden call only fails. */
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int status = filter ? add_rules(filter, daemon_fd) : -ENOMEM;
    if (!status)
        status = seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1);
    if (!status)
        status = seccomp_load(filter);
    seccomp_release(filter);
    return !status ||
           fail(error, ERROR_UNSUPPORTED,
                "blurd-codec reads no file without a seccomp filter, and cannot load one: %s",
                strerror(-status));
}
