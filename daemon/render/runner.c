#include "render/runner.h"

#include "base/counters.h"
#include "base/log.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Each task that has started holds its working images, so few long ones start at a time. Those
 * never shut out a short one. */
#define MOST_STARTED_LONG 8
#define MOST_STARTED 256
#define LONG_SAMPLES 256e6
/* With this many on the GPU, one is being read back while the next is drawn. */
#define MOST_WAITING 2

/* How far ahead of the others a client may come back from a rest: enough for a whole frame. */
#define CREDIT_NANOSECONDS 30000000

TAILQ_HEAD(task_list, runner_task);

struct runner {
    struct runner_options options;
    struct executor *executor;
    /* Copies for the loop's thread: of the first executor, and of the CPU if that has taken over.
     */
    struct executor described[2];
    atomic_bool fell_back;
    struct executor *spare; /* the CPU beside a GPU, from when it is first needed */
    struct error fallback, failure;
    pthread_t thread;
    uv_async_t wake_loop;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool ready, quit, trims;
    int warmed_clients;
    atomic_bool contended;
    _Atomic uint64_t piece_start; /* 0 between pieces */
    struct task_list tasks, finished;
    int started;
    uint64_t clock; /* the account of the client whose turn it was last */
    struct attachment_sink sink;
    struct attachment *discarded;
};

static struct executor *create_executor(struct runner *runner)
{
    const struct runner_options *options = &runner->options;
    if (options->backend == BACKEND_GLES || options->device)
        return gles_create(options->device, false, options->shaders, &runner->failure);
    if (options->backend == BACKEND_AUTO) {
        struct error reason;
        struct executor *gles = gles_create(NULL, true, options->shaders, &reason);
        if (gles)
            return gles;
        runner->fallback = reason;
    }
    return cpu_create(options->threads, options->simd, &runner->failure);
}

/* With the lock held. */
static void note_contention(struct runner *runner)
{
    const struct runner_task *first = TAILQ_FIRST(&runner->tasks), *task = first;
    while (task && task->owner == first->owner && task->tiny == first->tiny)
        task = TAILQ_NEXT(task, link);
    runner->contended = task != NULL;
}

static bool may_run(const struct runner *runner, const struct runner_task *task)
{
    int places = task->samples < LONG_SAMPLES ? MOST_STARTED : MOST_STARTED_LONG;
    return !task->waiting && !task->parked &&
           (task->started || (!task->owner->started[task->tiny] && runner->started < places));
}

/* Time spent resting or queueing earns only a little credit, and the less the longer the client's
 * last task took. So frames go before bursts of larger work. */
static void catch_up(const struct runner *runner, struct runner_share *owner)
{
    uint64_t credit =
        owner->last_took < CREDIT_NANOSECONDS ? CREDIT_NANOSECONDS - owner->last_took : 0;
    if (owner->used < runner->clock - credit)
        owner->used = runner->clock - credit;
}

/* With the lock held. Returns the task whose turn it is, or NULL. */
static struct runner_task *next_task(struct runner *runner)
{
    struct runner_task *task, *best = NULL, *oldest_waiting = NULL, *newest_parked = NULL;
    int waiting = 0;
    TAILQ_FOREACH (task, &runner->tasks, link) {
        if (task->cancelled)
            return task;
        if (task->waiting && !waiting++)
            oldest_waiting = task;
        if (task->parked)
            newest_parked = task;
        if (may_run(runner, task) && (!best || task->owner->used < best->owner->used ||
                                      (task->owner == best->owner && task->tiny && !best->tiny)))
            best = task;
    }
    if (waiting &&
        (!best || waiting >= MOST_WAITING || runner->executor->impl->is_ready(oldest_waiting->run)))
        return oldest_waiting;
    /* If all wait for each other's memory, one has to give up. */
    if (!best)
        return newest_parked;
    if (!best->started) {
        catch_up(runner, best->owner);
        best->started = best->owner->started[best->tiny] = true;
        runner->started++;
    }
    if (best->owner->used > runner->clock)
        runner->clock = best->owner->used;
    return best;
}

/* With the lock held. */
static void give_up_place(struct runner *runner, struct runner_task *task)
{
    if (task->started) {
        task->started = task->owner->started[task->tiny] = false;
        runner->started--;
    }
}

/* With the lock held. */
static void retire(struct runner *runner, struct runner_task *task)
{
    give_up_place(runner, task);
    task->owner->last_took = task->took;
    task->owner->tasks--;
    struct runner_task *other;
    TAILQ_FOREACH (other, &runner->tasks, link)
        other->parked = false;
    TAILQ_REMOVE(&runner->tasks, task, link);
    /* What a client used while nobody waited is no debt. */
    if (TAILQ_EMPTY(&runner->tasks) && task->owner->used > runner->clock)
        runner->clock = task->owner->used;
    note_contention(runner);
    TAILQ_INSERT_TAIL(&runner->finished, task, link);
    uv_async_send(&runner->wake_loop);
}

static struct executor *executor_for(struct runner *runner, struct runner_task *task)
{
    if (!task->on_cpu || strcmp(runner->executor->name, "cpu") == 0)
        return runner->executor;
    if (!runner->spare)
        runner->spare = cpu_create(runner->options.threads, runner->options.simd, &task->error);
    return runner->spare;
}

/* Returns whether the task has more to do. */
static bool take_turn(struct executor *executor, struct runner_task *task)
{
    if (task->cancelled)
        error_set(&task->error, ERROR_CANCELLED, "the request was cancelled");
    else if (task->plans[task->plan].era != counters.context_losses)
        error_set(&task->error, ERROR_BUSY, "the GPU was reset; send the request again");
    else if (task->bracket && !task->begun)
        task->bracket(task, false);
    task->begun |= !task->error.code;

    if (!task->error.code && !task->run)
        task->run = executor->impl->start(executor, &task->plans[task->plan], &task->error);
    enum run_state state =
        task->error.code ? RUN_FAILED : executor->impl->step(task->run, &task->error);
    task->waiting = state == RUN_WAITING;
    task->parked = state == RUN_SHORT && !task->parked;
    if (task->parked)
        task->error.code = ERROR_NONE;
    if (state == RUN_UNFINISHED || task->waiting || task->parked)
        return true;
    if (task->run)
        executor->impl->finish(task->run);
    task->run = NULL;
    if (!task->error.code && ++task->plan < task->plan_count)
        return true;
    if (task->bracket && task->begun)
        task->bracket(task, true);
    return false;
}

/* With the lock held. */
static void free_discarded(struct runner *runner)
{
    while (runner->discarded) {
        struct attachment *attachment = runner->discarded;
        runner->discarded = attachment->next;
        pthread_mutex_unlock(&runner->lock);
        if (attachment->handle)
            runner->executor->impl->detach(runner->executor, attachment->handle);
        free(attachment);
        pthread_mutex_lock(&runner->lock);
    }
}

static void discard(struct attachment_sink *sink, struct attachment *attachment)
{
    struct runner *runner = container_of(sink, struct runner, sink);
    pthread_mutex_lock(&runner->lock);
    attachment->next = runner->discarded;
    runner->discarded = attachment;
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_signal(&runner->changed);
}

struct attachment_sink *runner_sink(struct runner *runner)
{
    return &runner->sink;
}

/* With the lock held. The tasks that were under way fail at their next turn. */
static void replace_lost_executor(struct runner *runner)
{
    struct runner_task *task;
    TAILQ_FOREACH (task, &runner->tasks, link) {
        if (task->run && !task->on_cpu) {
            runner->executor->impl->finish(task->run);
            task->run = NULL;
        }
        task->waiting = false;
    }
    pthread_mutex_unlock(&runner->lock);
    runner->executor->impl->destroy(runner->executor);
    const struct runner_options *options = &runner->options;
    struct error reason, failure;
    runner->executor =
        gles_create(options->device, options->backend == BACKEND_AUTO && !options->device,
                    options->shaders, &reason);
    if (runner->executor) {
        log_event(LOG_WARNING, "gpu-reset", NULL,
                  "the GPU was reset, and its context has been rebuilt");
    } else {
        runner->executor =
            runner->spare ? runner->spare : cpu_create(options->threads, options->simd, &failure);
        runner->spare = NULL;
        log_event(LOG_ERR, "gpu-lost", NULL, "the GPU was reset and does not come back (%s); %s",
                  reason.message, runner->executor ? "falling back to the CPU" : failure.message);
        if (!runner->executor)
            abort();
        runner->described[1] = *runner->executor;
        runner->fell_back = true;
    }
    pthread_mutex_lock(&runner->lock);
}

/* With the lock held. */
static void trim(struct runner *runner)
{
    bool keeps_warmed = runner->warmed_clients > 0;
    runner->trims = false;
    pthread_mutex_unlock(&runner->lock);
    runner->executor->impl->trim(runner->executor, keeps_warmed);
    if (runner->spare)
        runner->spare->impl->trim(runner->spare, keeps_warmed);
    malloc_trim(0);
    pthread_mutex_lock(&runner->lock);
}

/* With the lock held. */
static void run_piece(struct runner *runner, struct runner_task *task)
{
    task->plans[task->plan].pipelined |=
        task->plan == task->plan_count - 1 && TAILQ_NEXT(TAILQ_FIRST(&runner->tasks), link);
    pthread_mutex_unlock(&runner->lock);
    uint64_t start = uv_hrtime();
    runner->piece_start = start;
    struct executor *chosen = executor_for(runner, task);
    if (chosen)
        chosen->contended = &runner->contended;
    bool more = chosen && take_turn(chosen, task), lost = chosen && chosen->lost;
    counters.context_losses += lost;
    uint64_t took = uv_hrtime() - start;
    pthread_mutex_lock(&runner->lock);

    task->took += took;
    task->owner->used += took;
    if (task->waiting)
        give_up_place(runner, task);
    /* Before the reply, so that the client finds the new backend. */
    if (lost)
        replace_lost_executor(runner);
    if (!more)
        retire(runner, task);
    runner->piece_start = 0;
}

static bool describe(struct runner *runner)
{
    const struct executor *executor = runner->executor;
    struct dmabuf_support *layouts = calloc((size_t)executor->layout_count + 1, sizeof *layouts);
    for (int i = 0; layouts && i < executor->layout_count; i++)
        layouts[i] = executor->layouts[i];
    runner->described[0] = *executor;
    runner->described[0].layouts = layouts;
    return layouts || fail_memory(&runner->failure);
}

static void *render_thread(void *argument)
{
    struct runner *runner = argument;
    runner->executor = create_executor(runner);
    bool works = runner->executor && describe(runner);

    pthread_mutex_lock(&runner->lock);
    runner->ready = true;
    pthread_cond_signal(&runner->changed);
    while (works) {
        if (runner->trims)
            trim(runner);
        free_discarded(runner);
        if (runner->quit)
            break;
        struct runner_task *task = next_task(runner);
        if (task)
            run_piece(runner, task);
        else if (!runner->trims)
            pthread_cond_wait(&runner->changed, &runner->lock);
    }
    pthread_mutex_unlock(&runner->lock);

    if (runner->spare)
        runner->spare->impl->destroy(runner->spare);
    if (runner->executor)
        runner->executor->impl->destroy(runner->executor);
    return NULL;
}

static void on_finished(uv_async_t *async)
{
    struct runner *runner = container_of(async, struct runner, wake_loop);
    struct task_list finished = TAILQ_HEAD_INITIALIZER(finished);
    pthread_mutex_lock(&runner->lock);
    TAILQ_CONCAT(&finished, &runner->finished, link);
    pthread_mutex_unlock(&runner->lock);
    for (struct runner_task *task = TAILQ_FIRST(&finished), *next; task; task = next) {
        next = TAILQ_NEXT(task, link);
        task->done(task, task->error.code ? &task->error : NULL);
    }
}

static void on_closed(uv_handle_t *handle)
{
    struct runner *runner = container_of(handle, struct runner, wake_loop);
    pthread_cond_destroy(&runner->changed);
    pthread_mutex_destroy(&runner->lock);
    free(runner->described[0].layouts);
    free(runner);
}

struct runner *runner_create(uv_loop_t *loop, const struct runner_options *options,
                             struct error *error)
{
    struct runner *runner = calloc(1, sizeof *runner);
    if (!runner || uv_async_init(loop, &runner->wake_loop, on_finished) < 0) {
        error_set_memory(error);
        free(runner);
        return NULL;
    }
    runner->options = *options;
    runner->sink.take = discard;
    runner->clock = CREDIT_NANOSECONDS;
    TAILQ_INIT(&runner->tasks);
    TAILQ_INIT(&runner->finished);
    pthread_mutex_init(&runner->lock, NULL);
    pthread_cond_init(&runner->changed, NULL);

    int status = pthread_create(&runner->thread, NULL, render_thread, runner);
    if (status) {
        error_set(error, ERROR_RESOURCES, "cannot start a thread: %s", strerror(status));
        uv_close((uv_handle_t *)&runner->wake_loop, on_closed);
        return NULL;
    }
    pthread_mutex_lock(&runner->lock);
    while (!runner->ready)
        pthread_cond_wait(&runner->changed, &runner->lock);
    pthread_mutex_unlock(&runner->lock);
    if (runner->described[0].layouts)
        return runner;
    *error = runner->failure;
    runner_close(runner);
    return NULL;
}

void runner_close(struct runner *runner)
{
    pthread_mutex_lock(&runner->lock);
    runner->quit = true;
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_signal(&runner->changed);
    pthread_join(runner->thread, NULL);
    uv_close((uv_handle_t *)&runner->wake_loop, on_closed);
}

const struct executor *runner_executor(const struct runner *runner)
{
    return &runner->described[runner->fell_back];
}

void runner_forget(struct runner *runner, const struct runner_share *share)
{
    pthread_mutex_lock(&runner->lock);
    runner->warmed_clients -= share->warmed;
    pthread_mutex_unlock(&runner->lock);
}

void runner_trim(struct runner *runner)
{
    pthread_mutex_lock(&runner->lock);
    runner->trims = true;
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_signal(&runner->changed);
}

uint64_t runner_stalled_ms(const struct runner *runner)
{
    uint64_t start = runner->piece_start;
    return start ? (uv_hrtime() - start) / 1000000 : 0;
}

const char *runner_fallback_reason(const struct runner *runner)
{
    return runner->fallback.code ? runner->fallback.message : NULL;
}

void runner_submit(struct runner *runner, struct runner_task *task)
{
    task->run = NULL;
    task->error.code = ERROR_NONE;
    for (int i = 0; i < task->plan_count; i++)
        task->samples += plan_estimate_work(&task->plans[i]);
    pthread_mutex_lock(&runner->lock);
    if (task->owner->tasks++ == 0)
        catch_up(runner, task->owner);
    TAILQ_INSERT_TAIL(&runner->tasks, task, link);
    note_contention(runner);
    runner->warmed_clients += task->plans->rehearsal && !task->owner->warmed;
    task->owner->warmed |= task->plans->rehearsal;
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_signal(&runner->changed);
}
