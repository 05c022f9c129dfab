/* Reads the limits on cores and memory from the kernel and the cgroups. */
#include "base/host.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file's number at `position`, or 0 if there is none or it means "no limit". */
static long long read_number(const char *folder, const char *name, int position)
{
    char path[PATH_MAX + 32], line[64] = "", *at = line;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    long long number = 0;
    if (fgets(line, sizeof line, file)) {
        for (int i = 0; i <= position; i++)
            number = strtoll(at, &at, 10);
    }
    fclose(file);
    return number > 0 ? number : 0;
}

/* Lowers `host` to one cgroup's limits. Each has one file name in cgroup v2 and another in v1. */
static void narrow(struct host *host, const char *folder)
{
    long long memory =
        read_number(folder, "memory.max", 0) + read_number(folder, "memory.limit_in_bytes", 0);
    long long quota =
        read_number(folder, "cpu.max", 0) + read_number(folder, "cpu.cfs_quota_us", 0);
    long long period =
        read_number(folder, "cpu.max", 1) + read_number(folder, "cpu.cfs_period_us", 0);
    if (memory && (uint64_t)memory < host->memory)
        host->memory = (uint64_t)memory;
    if (quota && period && quota / period < host->cores)
        host->cores = (int)((quota + period - 1) / period);
}

struct host host_measure(const char *root)
{
    cpu_set_t allowed;
    struct host host = {sched_getaffinity(0, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : (int)sysconf(_SC_NPROCESSORS_ONLN),
                        (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE)};
    char folder[PATH_MAX], line[PATH_MAX / 2];
    snprintf(folder, sizeof folder, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(folder, "re");
    while (groups && fgets(line, sizeof line, groups)) {
        /* A line is ID:CONTROLLERS:PATH, where v2 has no controllers. */
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        int top = path ? snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, controllers)
                       : INT_MAX;
        if (top >= PATH_MAX / 2)
            continue;
        snprintf(folder + top, sizeof folder - (size_t)top, "%s/", path);
        for (char *slash; (slash = strrchr(folder + top, '/'));) {
            *slash = '\0';
            narrow(&host, folder);
        }
    }
    if (groups)
        fclose(groups);
    return host;
}
