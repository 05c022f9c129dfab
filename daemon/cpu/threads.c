#include "cpu/threads.h"

#include "base/clock.h"
#include "base/util.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct helper {
    struct threads *threads;
    pthread_t id;
};

struct threads {
    pthread_mutex_t lock;
    pthread_cond_t work, idle;
    atomic_int seats; /* helpers that may still join this batch */
    atomic_int busy;
    bool last; /* no batch is known to follow */
    bool quit;

    task_fn *run;
    void *context;
    atomic_int next;
    int end;

    int helper_count;
    struct helper helpers[];
};

/* Waking a thread can take as long as a small batch, and the next one mostly follows at once.
 * Yielding meanwhile would give a whole time slice to any busy process. */
#define SPIN_NANOSECONDS 60000

static void spin_while(const atomic_int *value, bool zero)
{
    uint64_t start = now_nanoseconds();
    while ((*value == 0) == zero && now_nanoseconds() - start < SPIN_NANOSECONDS)
        continue;
}

static void drain(struct threads *threads, int thread)
{
    for (int task; (task = threads->next++) < threads->end;) {
        if (!threads->run(threads->context, task, thread))
            break;
    }
}

static void *help(void *argument)
{
    struct helper *helper = argument;
    struct threads *threads = helper->threads;
    pthread_mutex_lock(&threads->lock);
    while (!threads->quit) {
        if (!threads->seats) {
            pthread_cond_wait(&threads->work, &threads->lock);
            continue;
        }
        threads->seats--;
        threads->busy++;
        pthread_mutex_unlock(&threads->lock);
        drain(threads, 1 + (int)(helper - threads->helpers));
        pthread_mutex_lock(&threads->lock);
        if (--threads->busy == 0)
            pthread_cond_signal(&threads->idle);
        if (!threads->last) {
            pthread_mutex_unlock(&threads->lock);
            spin_while(&threads->seats, true);
            pthread_mutex_lock(&threads->lock);
        }
    }
    pthread_mutex_unlock(&threads->lock);
    return NULL;
}

struct threads *threads_create(int count, struct error *error)
{
    struct threads *threads = calloc(1, sizeof *threads + (size_t)count * sizeof(struct helper));
    if (!threads) {
        error_set_memory(error);
        return NULL;
    }
    pthread_mutex_init(&threads->lock, NULL);
    pthread_cond_init(&threads->work, NULL);
    pthread_cond_init(&threads->idle, NULL);
    for (; threads->helper_count < count - 1; threads->helper_count++) {
        struct helper *helper = &threads->helpers[threads->helper_count];
        helper->threads = threads;
        int status = pthread_create(&helper->id, NULL, help, helper);
        if (status) {
            error_set(error, ERROR_RESOURCES, "cannot start a thread: %s", strerror(status));
            threads_destroy(threads);
            return NULL;
        }
    }
    return threads;
}

void threads_destroy(struct threads *threads)
{
    if (!threads)
        return;
    pthread_mutex_lock(&threads->lock);
    threads->quit = true;
    pthread_cond_broadcast(&threads->work);
    pthread_mutex_unlock(&threads->lock);
    for (int i = 0; i < threads->helper_count; i++)
        pthread_join(threads->helpers[i].id, NULL);
    pthread_cond_destroy(&threads->idle);
    pthread_cond_destroy(&threads->work);
    pthread_mutex_destroy(&threads->lock);
    free(threads);
}

int threads_run(struct threads *threads, task_fn *run, void *context, int first, int end, bool last)
{
    int seats = min_int(threads->helper_count, end - first - 1);
    pthread_mutex_lock(&threads->lock);
    threads->run = run;
    threads->context = context;
    threads->next = first;
    threads->end = end;
    threads->last = last;
    threads->seats = seats;
    pthread_mutex_unlock(&threads->lock);
    for (int i = 0; i < seats; i++)
        pthread_cond_signal(&threads->work);

    drain(threads, 0);
    if (threads->busy)
        spin_while(&threads->busy, false);

    pthread_mutex_lock(&threads->lock);
    threads->seats = 0;
    while (threads->busy)
        pthread_cond_wait(&threads->idle, &threads->lock);
    pthread_mutex_unlock(&threads->lock);
    return min_int(threads->next, end);
}
