/* Collects the figures of a Stats reply. */
#include "server/stats.h"

#include "base/account.h"
#include "base/counters.h"
#include "base/util.h"
#include "blurd.pb-c.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define MAX_FIGURES 64

struct figures {
    size_t count;
    Blurd__Figure messages[MAX_FIGURES], *list[MAX_FIGURES];
    char names[MAX_FIGURES][48];
};

static void add(struct figures *figures, const char *group, const char *name, double value)
{
    size_t i = figures->count++;
    snprintf(figures->names[i], sizeof figures->names[i], "%s.%s", group, name);
    blurd__figure__init(figures->list[i] = &figures->messages[i]);
    figures->messages[i].name = figures->names[i];
    figures->messages[i].value = value;
}

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void add_latencies(struct figures *figures, const struct stats *stats)
{
    float sorted[STATS_WINDOW];
    size_t count = stats->timed < STATS_WINDOW ? stats->timed + !stats->timed : STATS_WINDOW;
    qsort(memcpy(sorted, stats->latencies, sizeof sorted), count, sizeof *sorted, by_value);
    add(figures, "latency", "median_ms", sorted[count / 2]);
    add(figures, "latency", "p99_ms", sorted[count * 99 / 100]);
    add(figures, "latency", "max_ms", sorted[count - 1]);
}

static void add_errors(struct figures *figures, const struct stats *stats)
{
    static const char *const names[COUNT_OF(stats->errors)] = {
        "total",     "invalid",  "buffer",   "image",     "unsupported", "limit",  "busy",
        "resources", "protocol", "internal", "cancelled", "fence",       "format", "deadline"};
    uint64_t total = 0;
    for (int code = 1; code < COUNT_OF(names); code++)
        total += stats->errors[code];
    for (int code = 0; code < COUNT_OF(names); code++)
        add(figures, "errors", names[code], (double)(code ? stats->errors[code] : total));
}

int reply_stats(struct channel *channel, uint64_t id, const struct stats *stats)
{
    struct figures figures = {0};
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    add(&figures, "requests", "total", (double)stats->renders);
    add(&figures, "requests", "in_flight", (double)stats->in_flight);
    add(&figures, "frames", "missed", (double)stats->missed_frames);
    add_errors(&figures, stats);
    add_latencies(&figures, stats);
    add(&figures, "memory", "resident_bytes", (double)resident);
    add(&figures, "memory", "reserved_bytes", (double)memory_held());
    add(&figures, "clients", "connected", (double)stats->clients);
    add(&figures, "clients", "total", (double)stats->connections);
    add(&figures, "daemon", "uptime_seconds", (double)(uv_hrtime() - stats->started) / 1e9);
    add(&figures, "daemon", "gpu_resets", (double)counters.context_losses);
    add(&figures, "daemon", "codec_failures", (double)counters.codec_failures);
    add(&figures, "gles", "draws", (double)counters.draws);
    add(&figures, "gles", "compile_seconds", (double)counters.compile_nanoseconds / 1e9);
    add(&figures, "gles", "texels_written", (double)counters.texels_written);
    add(&figures, "gles", "texture_bytes", (double)counters.texture_bytes);
    for (int i = 0; i < LIMIT_COUNT; i++)
        add(&figures, "limits", limits[i].name, (double)limits[i].value);

    Blurd__Stats body = BLURD__STATS__INIT;
    body.n_figures = figures.count;
    body.figures = figures.list;
    Blurd__Reply reply = BLURD__REPLY__INIT;
    reply.id = id;
    reply.body_case = BLURD__REPLY__BODY_STATS;
    reply.stats = &body;
    return channel_send(channel, &reply.base, NULL, 0);
}
