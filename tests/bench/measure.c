#include "bench/bench.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#define MIN_CALLS 7
#define MAX_CALLS 20000
#define RUN_MS 600

void give_up(const char *why)
{
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, why);
    exit(EXIT_FAILURE);
}

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double percentile(double *times, int count, double share)
{
    qsort(times, (size_t)count, sizeof *times, by_value);
    return times[share < 1 ? (int)(share * count) : count - 1];
}

double median_ms(void (*work)(void *context), void *context)
{
    static double times[MAX_CALLS];
    work(context);
    work(context);
    int count = 0;
    for (double total = 0; count < MIN_CALLS || (count < MAX_CALLS && total < RUN_MS);) {
        double start = now_ms();
        work(context);
        total += times[count++] = now_ms() - start;
    }
    return percentile(times, count, 0.5);
}

struct round_trip {
    struct blurd *blurd;
    struct blurd_request request;
};

static void make_round_trip(void *context)
{
    const struct round_trip *trip = context;
    struct blurd_error error;
    require(blurd_run(trip->blurd, &trip->request, &error), error.message);
}

double time_chain(const struct client *client, struct blurd_chain *chain)
{
    if (chain)
        blurd_chain_set_linear(chain, client->linear);
    struct round_trip trip = {client->blurd,
                              {.size = sizeof trip.request,
                               .chain = chain,
                               .input = client->input,
                               .output = client->output,
                               .stream = client->stream,
                               .damage = client->damage,
                               .damage_count = 1}};
    return median_ms(make_round_trip, &trip);
}

void time_in_turns(const struct client *client, const char *const effects[2], double ms[2])
{
    enum {
        TURNS = 300
    };
    double times[2][TURNS];
    struct blurd_error error;
    struct blurd_chain *chains[2];
    for (int i = 0; i < 2; i++)
        require(chains[i] = blurd_chain_parse(effects[i], &error), error.message);
    for (int i = 0; i < 2 * TURNS; i++) {
        double start = now_ms();
        require(blurd_render(client->blurd, chains[i % 2], client->input, client->output, &error),
                error.message);
        times[i % 2][i / 2] = now_ms() - start;
    }
    for (int i = 0; i < 2; i++) {
        ms[i] = percentile(times[i], TURNS, 0.5);
        blurd_chain_destroy(chains[i]);
    }
}

double time_effect(const struct client *client, const char *effect)
{
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_parse(effect, &error);
    require(chain, error.message);
    double time = time_chain(client, chain);
    blurd_chain_destroy(chain);
    return time;
}

static void report(struct bench *bench, const char *work, double ours, const char *peer,
                   double theirs, bool faster, double target)
{
    double ratio = faster ? theirs / ours : ours / theirs;
    printf("| %s | %.3g | %.3g | %s | %.4g | %.3g%s |", work, ours, ours / bench->memcpy_ms, peer,
           theirs, ratio, faster ? "x as fast" : " times its cost");
    bool missed = target > 0 && (faster ? ratio < target : ratio > target);
    if (target > 0)
        printf(" %s %g%s", faster ? "at least" : "at most", target, missed ? ", MISSED" : "");
    puts(" |");
    fflush(stdout);
    bench->missed += missed;
}

void report_faster(struct bench *bench, const char *work, double ours, const char *peer,
                   double theirs, double at_least)
{
    report(bench, work, ours, peer, theirs, true, at_least);
}

void report_cost(struct bench *bench, const char *work, double ours, const char *unit,
                 double unit_ms, double at_most)
{
    report(bench, work, ours, unit, unit_ms, false, at_most);
}

static double children_ms(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return 1e3 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-3 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

double command_cpu_ms(const char *command)
{
    double start = children_ms();
    require(system(command) == 0, command);
    return children_ms() - start;
}
