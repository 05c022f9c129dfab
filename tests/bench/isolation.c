/* What the heaviest legal requests do to a bystander, to their own deadlines, and to memory. */
#include "bench/bench.h"
#include "pictures/hogs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_CONNECTIONS 20
#define WATCH_MS 2500

struct flood {
    struct blurd *clients[MAX_CONNECTIONS];
    struct blurd_request requests[MAX_CONNECTIONS];
    int count, each, under_way;
    enum blurd_code refusal;
};

static void on_answer(void *user, const struct blurd_result *result)
{
    struct flood *flood = user;
    enum blurd_code code = result->error ? result->error->code : BLURD_OK;
    require(code != BLURD_ERROR_DISCONNECTED, "the daemon died");
    if (code && code != BLURD_ERROR_CANCELLED && code != BLURD_ERROR_DEADLINE)
        flood->refusal = code;
    blurd_buffer_destroy(result->created);
    flood->under_way--;
}

static void submit_all(struct flood *flood, uint32_t deadline_ms)
{
    for (int i = 0; i < flood->count * flood->each; i++, flood->under_way++) {
        struct blurd_request *request = &flood->requests[i % flood->count];
        request->deadline_ms = deadline_ms;
        require(blurd_submit(flood->clients[i % flood->count], request, on_answer, flood, NULL),
                "a request cannot be sent");
    }
}

static void dispatch_all(struct flood *flood)
{
    for (int i = 0; i < flood->count; i++)
        blurd_dispatch(flood->clients[i], NULL);
}

static double drain(struct flood *flood)
{
    for (; dispatch_all(flood), flood->under_way; usleep(200))
        continue;
    return now_ms();
}

static double peak_megabytes(pid_t pid)
{
    char line[128];
    snprintf(line, sizeof line, "/proc/%d/status", pid);
    FILE *status = fopen(line, "re");
    require(status, "the daemon died");
    while (fgets(line, sizeof line, status) && strncmp(line, "VmHWM:", 6) != 0)
        continue;
    fclose(status);
    return strtod(line + 6, NULL) * 1024 / 1e6;
}

/* The longest that a small render takes while the flood is kept up. */
static double watch(struct flood *flood, struct blurd *blurd)
{
    static const struct hog small = {"", 128, 128, .effect = "motion:length=8,angle=30"};
    struct blurd_request request = hog_request(blurd, &small);
    request.output = request.input;
    struct blurd_error error;
    double longest = 0;
    require(blurd_run(blurd, &request, &error), error.message);
    for (double end = now_ms() + WATCH_MS; now_ms() < end; usleep(5000), dispatch_all(flood)) {
        if (!flood->under_way)
            submit_all(flood, 0);
        double start = now_ms();
        require(blurd_run(blurd, &request, &error), error.message);
        longest = fmax(longest, now_ms() - start);
    }
    hog_request_finish(request);
    return longest;
}

static void report_hog(const struct hog *hog, const char *backend, const char *limits)
{
    struct shared_daemon daemon;
    shared_daemon_start(&daemon, backend, limits);
    struct flood flood = {.count = (int)fmax(hog->connections, 1),
                          .each = (int)fmax(hog->requests, 1)};
    for (int i = 0; i < flood.count; i++)
        flood.requests[i] = hog_request(flood.clients[i] = shared_daemon_connect(&daemon), hog);
    struct blurd *bystander = shared_daemon_connect(&daemon);
    double longest = watch(&flood, bystander), start = now_ms();
    for (int i = 0; i < flood.count; i++)
        blurd_cancel(flood.clients[i], &flood);
    double late = drain(&flood) - start;
    for (uint32_t deadline = 20; deadline < 1000; deadline *= 3) {
        submit_all(&flood, deadline);
        start = now_ms();
        late = fmax(late, drain(&flood) - start - deadline);
    }
    printf("| %s%s | %s | %.1f | %.1f | %.0f |\n", hog->name, flood.refusal ? " (refused)" : "",
           backend, longest, late, peak_megabytes(daemon.pid));
    for (int i = 0; i < flood.count; i++) {
        hog_request_finish(flood.requests[i]);
        blurd_disconnect(flood.clients[i]);
    }
    blurd_disconnect(bystander);
    shared_daemon_stop(&daemon);
}

void bench_isolation(struct bench *bench)
{
    (void)bench;
    puts("| Request | Backend | Bystander, longest ms | Cancel or deadline, latest ms | Peak MB "
         "|\n|---|---|--:|--:|--:|");
    for (int i = 0; i < hog_count; i++)
        report_hog(&hogs[i], "cpu", "memory=256");
}
