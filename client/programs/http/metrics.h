/* Counts of what the gateway has answered, and their text for Prometheus. */
#pragma once

#include <stdint.h>
#include <stdio.h>

enum route {
    ROUTE_RENDER,
    ROUTE_PLACEHOLDER,
    ROUTE_IMAGE,
    ROUTE_EFFECTS,
    ROUTE_HEALTH,
    ROUTE_METRICS,
    ROUTE_UNKNOWN,
    ROUTE_COUNT
};

extern const char *const route_paths[ROUTE_COUNT];

#define LAST_STATUS 599
#define DURATION_BUCKETS 12

/* Zero the struct before its first use. */
struct metrics {
    uint64_t answers[ROUTE_COUNT][LAST_STATUS + 1];
    uint64_t durations[DURATION_BUCKETS + 1]; /* a histogram of renders' times, not cumulative */
    double seconds;
    uint64_t bytes_in, bytes_out;
};

void metrics_time_render(struct metrics *metrics, double seconds);

void metrics_print(const struct metrics *metrics, FILE *to);
/* A name that ends in _total is a counter, and any other a gauge. */
void metrics_print_one(FILE *to, const char *name, const char *help, uint64_t value);
