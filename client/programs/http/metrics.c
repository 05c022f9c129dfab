/* Prints the gateway's counts in Prometheus's text format. */
#include "http/metrics.h"

#include <inttypes.h>
#include <string.h>

#define PREFIX "blurd_http_"

const char *const route_paths[ROUTE_COUNT] = {
    "/v1/render", "/v1/placeholder", "/v1/image/", "/v1/effects", "/healthz", "/metrics", "other"};

static const double bounds[DURATION_BUCKETS] = {0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                                0.5,   1,    2.5,   5,    10,  30};

void metrics_time_render(struct metrics *metrics, double seconds)
{
    int bucket = 0;
    while (bucket < DURATION_BUCKETS && seconds > bounds[bucket])
        bucket++;
    metrics->durations[bucket]++;
    metrics->seconds += seconds;
}

static void introduce(FILE *to, const char *name, const char *type, const char *help)
{
    fprintf(to, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help, name, type);
}

void metrics_print_one(FILE *to, const char *name, const char *help, uint64_t value)
{
    introduce(to, name, strstr(name, "_total") ? "counter" : "gauge", help);
    fprintf(to, PREFIX "%s %" PRIu64 "\n", name, value);
}

void metrics_print(const struct metrics *metrics, FILE *to)
{
    introduce(to, "requests_total", "counter", "Requests answered.");
    for (int route = 0; route < ROUTE_COUNT; route++) {
        for (int status = 0; status <= LAST_STATUS; status++) {
            if (metrics->answers[route][status] || (status == 200 && route != ROUTE_UNKNOWN))
                fprintf(to, PREFIX "requests_total{route=\"%s\",status=\"%d\"} %" PRIu64 "\n",
                        route_paths[route], status, metrics->answers[route][status]);
        }
    }

    introduce(to, "render_seconds", "histogram", "From the end of an upload to its result.");
    uint64_t count = 0;
    for (int i = 0; i < DURATION_BUCKETS; i++)
        fprintf(to, PREFIX "render_seconds_bucket{le=\"%g\"} %" PRIu64 "\n", bounds[i],
                count += metrics->durations[i]);
    count += metrics->durations[DURATION_BUCKETS];
    fprintf(to, PREFIX "render_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n", count);
    fprintf(to, PREFIX "render_seconds_sum %.3f\n", metrics->seconds);
    fprintf(to, PREFIX "render_seconds_count %" PRIu64 "\n", count);

    metrics_print_one(to, "received_bytes_total", "Bytes of request bodies.", metrics->bytes_in);
    metrics_print_one(to, "sent_bytes_total", "Bytes of response bodies.", metrics->bytes_out);
}
