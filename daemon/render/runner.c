/* The render thread's loop and its queues of tasks. */
#include "render/runner.h"

#include "base/counters.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The maximum of tasks that wait for the GPU. With two, one is read back while the next is
 * drawn. */
#define MAX_WAITING_TASKS 2

struct runner {
    struct backend_options options;
    struct backends backends;
    struct error failure;
    pthread_t thread;
    uv_async_t wake_loop;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool ready, quit, trims;
    bool wants_gpu;
    atomic_bool has_sought_gpu;
    bool has_compiled; /* a shader has compiled since the `compiling` tasks were last resumed */
    int warmed_clients;
    atomic_bool contended;
    _Atomic uint64_t piece_start; /* 0 between pieces */
    /* A task is in one of its owner's lists, or in one of these. */
    struct task_list waiting, compiling, cancelled, finished;
    struct runner_task *current;
    int task_count, waiting_count, compiling_count;
    struct time_share time;
    struct attachment_sink sink;
    struct attachment *discarded;
};

/* Sets `contended` if another task should have a turn after the current one. Needs the lock. */
static void note_contention(struct runner *runner)
{
    const struct runner_task *task = runner->current;
    runner->contended =
        task && (!TAILQ_EMPTY(&runner->cancelled) ||
                 runner->task_count - runner->waiting_count - runner->compiling_count >
                     task->owner->time.tasks ||
                 (!task->tiny && !TAILQ_EMPTY(&task->owner->tasks[true])));
}

static struct runner_task *first_task(const struct runner_share *owner)
{
    return TAILQ_FIRST(&owner->tasks[!TAILQ_EMPTY(&owner->tasks[true])]);
}

/* Moves a task to another list, and updates the counts and the time shares. Needs the lock. */
static void move_to(struct runner *runner, struct runner_task *task, struct task_list *list)
{
    struct runner_share *owner = task->owner;
    struct task_list *own = &owner->tasks[task->tiny];
    if (task->list)
        TAILQ_REMOVE(task->list, task, link);
    /* A task that has waited for a shader keeps its place before those that have not started. */
    if (list == own && task->list)
        TAILQ_INSERT_HEAD(list, task, link);
    else
        TAILQ_INSERT_TAIL(list, task, link);
    if (task->list == own)
        time_share_remove_task(&owner->time, task->took);
    if (list == own)
        time_share_add_task(&owner->time);
    runner->waiting_count += (list == &runner->waiting) - (task->list == &runner->waiting);
    runner->compiling_count += (list == &runner->compiling) - (task->list == &runner->compiling);
    runner->task_count += !task->list - (list == &runner->finished);
    task->list = list;
    owner->time.expected = first_task(owner) ? first_task(owner)->expected : 0;
    note_contention(runner);
}

/* Returns the task whose turn it is, or NULL. Needs the lock. */
static struct runner_task *next_task(struct runner *runner)
{
    if (!TAILQ_EMPTY(&runner->cancelled))
        return TAILQ_FIRST(&runner->cancelled);
    struct runner_task *waiting = TAILQ_FIRST(&runner->waiting);
    if (waiting && (runner->waiting_count >= MAX_WAITING_TASKS || !waiting->run ||
                    runner->backends.gpu->impl->is_ready(waiting->run)))
        return waiting;
    struct time_share *time = time_share_next(&runner->time);
    return time ? first_task(container_of(time, struct runner_share, time)) : waiting;
}

static bool is_on_gpu(const struct runner_task *task)
{
    return task->plans[task->plan].gpu_methods;
}

static void abandon_work(struct runner_task *task)
{
    trial_finish(task->trial);
    if (task->run)
        task->executor->impl->finish(task->run);
    task->trial = NULL;
    task->run = NULL;
}

/* Runs the trials that a task needs. None of it is rendered until the GPU is trusted with all of
 * it. */
static enum run_state try_methods(struct backends *backends, struct runner_task *task)
{
    unsigned methods = 0;
    for (int i = 0; i < task->plan_count; i++)
        methods |= plan_methods_to_try(&task->plans[i]);
    enum run_state state = backends_try(backends, methods, &task->trial, &task->error);
    task->is_refused = task->error.code == ERROR_UNSUPPORTED;
    return state;
}

static enum run_state step_plan(struct backends *backends, struct runner_task *task)
{
    struct plan *plan = &task->plans[task->plan];
    struct executor *executor = task->executor = is_on_gpu(task) ? backends->gpu : backends->cpu;
    if (task->bracket && !task->begun)
        task->bracket(task, false);
    task->begun = true;
    if (!task->run)
        task->run = executor->impl->start(executor, plan, &task->error);
    enum run_state state = task->run ? executor->impl->step(task->run, &task->error) : RUN_FAILED;
    task->is_refused = plan->failed_methods && task->error.code == ERROR_INTERNAL &&
                       backends->options.backend == BACKEND_AUTO;
    if (task->is_refused)
        backends_refuse(backends, (enum method)__builtin_ctz(plan->failed_methods),
                        task->error.message);
    return state;
}

static enum run_state step_task(struct backends *backends, struct runner_task *task)
{
    if (task->cancelled)
        error_set(&task->error, ERROR_CANCELLED, "the request was cancelled");
    else if (is_on_gpu(task) &&
             (!backends->gpu || task->plans->generation != counters.context_losses))
        error_set(&task->error, ERROR_BUSY, "the GPU was reset; send the request again");
    if (task->error.code)
        return RUN_FAILED;
    enum run_state state = task->begun ? RUN_DONE : try_methods(backends, task);
    return state == RUN_DONE ? step_plan(backends, task) : state;
}

/* Does a task's next piece. Returns whether the task has more to do. */
static bool take_turn(struct backends *backends, struct runner_task *task)
{
    task->state = step_task(backends, task);
    if (task->state != RUN_DONE && task->state != RUN_FAILED)
        return true;
    abandon_work(task);
    if (!task->error.code && task->plan + 1 < task->plan_count) {
        task->plan++;
        return true;
    }
    if (task->bracket && task->begun)
        task->bracket(task, true);
    return false;
}

/* Frees the attachments of images that are gone. Needs the lock, and drops it meanwhile. */
static void free_discarded(struct runner *runner)
{
    while (runner->discarded) {
        struct attachment *attachment = runner->discarded;
        runner->discarded = attachment->next;
        pthread_mutex_unlock(&runner->lock);
        if (attachment->handle)
            runner->backends.gpu->impl->detach(runner->backends.gpu, attachment->handle);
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
    pthread_cond_broadcast(&runner->changed);
}

struct attachment_sink *runner_sink(struct runner *runner)
{
    return &runner->sink;
}

static void abandon_gpu_work(const struct task_list *list)
{
    struct runner_task *task;
    TAILQ_FOREACH (task, list, link) {
        if (is_on_gpu(task))
            abandon_work(task);
    }
}

/* Reopens the GPU after a reset. Its tasks fail at their next turn. Needs the lock, and drops it
 * meanwhile. */
static void replace_lost_gpu(struct runner *runner)
{
    abandon_gpu_work(&runner->waiting);
    abandon_gpu_work(&runner->compiling);
    abandon_gpu_work(&runner->cancelled);
    struct time_share *user, *time;
    LIST_FOREACH (user, &runner->time.active, link) {
        LIST_FOREACH (time, &user->active, link) {
            for (int tiny = 0; tiny < 2; tiny++)
                abandon_gpu_work(&container_of(time, struct runner_share, time)->tasks[tiny]);
        }
    }
    pthread_mutex_unlock(&runner->lock);
    backends_replace_gpu(&runner->backends);
    pthread_mutex_lock(&runner->lock);
    runner->has_compiled = true;
}

/* Gives unused memory back. Needs the lock, and drops it meanwhile. */
static void trim(struct runner *runner)
{
    struct executor *cpu = runner->backends.cpu, *gpu = runner->backends.gpu;
    bool keeps_warmed = runner->warmed_clients > 0;
    runner->trims = false;
    pthread_mutex_unlock(&runner->lock);
    cpu->impl->trim(cpu, keeps_warmed);
    if (gpu)
        gpu->impl->trim(gpu, keeps_warmed);
    malloc_trim(0);
    pthread_mutex_lock(&runner->lock);
}

/* Runs and times one piece of a task. Needs the lock, and drops it meanwhile. */
static void run_piece(struct runner *runner, struct runner_task *task)
{
    struct backends *backends = &runner->backends;
    task->plans[task->plan].pipelined |=
        task->plan == task->plan_count - 1 && runner->task_count > 1;
    runner->current = task;
    note_contention(runner);
    pthread_mutex_unlock(&runner->lock);
    uint64_t start = uv_hrtime();
    runner->piece_start = start;
    backends->cpu->contended = &runner->contended;
    if (backends->gpu)
        backends->gpu->contended = &runner->contended;
    bool more = take_turn(backends, task), lost = backends->gpu && backends->gpu->lost;
    counters.context_losses += lost;
    int64_t took = (int64_t)(uv_hrtime() - start);
    pthread_mutex_lock(&runner->lock);

    task->took += took;
    time_share_spend(&task->owner->time, took);
    runner->current = NULL;
    if (task->state == RUN_WAITING && !task->cancelled)
        move_to(runner, task, &runner->waiting);
    if (task->state == RUN_COMPILING && !task->cancelled)
        move_to(runner, task, &runner->compiling);
    /* The GPU is replaced before the reply, so that the client finds the new backend. */
    if (lost)
        replace_lost_gpu(runner);
    if (!more) {
        move_to(runner, task, &runner->finished);
        uv_async_send(&runner->wake_loop);
    }
    runner->piece_start = 0;
}

static void on_compiled(void *user)
{
    struct runner *runner = user;
    pthread_mutex_lock(&runner->lock);
    runner->has_compiled = true;
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_broadcast(&runner->changed);
}

/* Requeues the tasks that wait for shaders. One whose shader is still not ready comes back at its
 * next turn. Needs the lock. */
static void resume_compiled(struct runner *runner)
{
    runner->has_compiled = false;
    while (!TAILQ_EMPTY(&runner->compiling)) {
        struct runner_task *task = TAILQ_LAST(&runner->compiling, task_list);
        move_to(runner, task, &task->owner->tasks[task->tiny]);
    }
}

/* Opens the GPU, and offers it to other threads if it can at least return a picture. Needs the
 * lock, and drops it meanwhile. */
static void seek_gpu(struct runner *runner)
{
    struct backends *backends = &runner->backends;
    pthread_mutex_unlock(&runner->lock);
    backends_open_gpu(backends);
    struct trial *trial = NULL;
    struct error fault = {0};
    enum run_state state = backends->gpu ? RUN_UNFINISHED : RUN_FAILED;
    while (state != RUN_DONE && state != RUN_FAILED) {
        state = backends_try(backends, 1U << METHOD_TRANSFER, &trial, &fault);
        pthread_mutex_lock(&runner->lock);
        while (state == RUN_COMPILING && !runner->has_compiled)
            pthread_cond_wait(&runner->changed, &runner->lock);
        runner->has_compiled = false;
        pthread_mutex_unlock(&runner->lock);
    }
    if (backends->gpu)
        backends_offer_gpu(backends, state == RUN_FAILED ? &fault : NULL);
    else if (backends_insist_on_gpu(&runner->options))
        runner->failure = backends->why_no_gpu;
    pthread_mutex_lock(&runner->lock);
    runner->has_sought_gpu = true;
    pthread_cond_broadcast(&runner->changed);
}

static void *render_thread(void *argument)
{
    struct runner *runner = argument;
    bool works =
        backends_init(&runner->backends, &runner->options, on_compiled, runner, &runner->failure);
    pthread_mutex_lock(&runner->lock);
    if (works && runner->wants_gpu && !runner->has_sought_gpu)
        seek_gpu(runner);
    runner->ready = true;
    pthread_cond_broadcast(&runner->changed);
    while (!runner->failure.code) {
        if (runner->trims)
            trim(runner);
        free_discarded(runner);
        if (runner->wants_gpu && !runner->has_sought_gpu)
            seek_gpu(runner);
        if (runner->quit)
            break;
        if (runner->has_compiled)
            resume_compiled(runner);
        struct runner_task *task = next_task(runner);
        if (task)
            run_piece(runner, task);
        else if (!runner->trims && !runner->discarded)
            pthread_cond_wait(&runner->changed, &runner->lock);
    }
    pthread_mutex_unlock(&runner->lock);
    backends_finish(&runner->backends);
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
    free(runner);
}

struct runner *runner_create(uv_loop_t *loop, const struct backend_options *options, bool lazy,
                             struct error *error)
{
    struct runner *runner = calloc(1, sizeof *runner);
    if (!runner || uv_async_init(loop, &runner->wake_loop, on_finished) < 0) {
        error_set_memory(error);
        free(runner);
        return NULL;
    }
    runner->options = *options;
    runner->wants_gpu = !lazy || backends_insist_on_gpu(options);
    runner->has_sought_gpu = options->backend == BACKEND_CPU;
    runner->sink.take = discard;
    TAILQ_INIT(&runner->waiting);
    TAILQ_INIT(&runner->compiling);
    TAILQ_INIT(&runner->cancelled);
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
    if (!runner->failure.code)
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
    pthread_cond_broadcast(&runner->changed);
    pthread_join(runner->thread, NULL);
    uv_close((uv_handle_t *)&runner->wake_loop, on_closed);
}

const struct backends *runner_backends(struct runner *runner)
{
    if (runner->has_sought_gpu)
        return &runner->backends;
    pthread_mutex_lock(&runner->lock);
    runner->wants_gpu = true;
    pthread_cond_broadcast(&runner->changed);
    while (!runner->has_sought_gpu)
        pthread_cond_wait(&runner->changed, &runner->lock);
    pthread_mutex_unlock(&runner->lock);
    return &runner->backends;
}

const struct backend_options *runner_options(const struct runner *runner)
{
    return &runner->options;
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
    pthread_cond_broadcast(&runner->changed);
}

uint64_t runner_stalled_ms(const struct runner *runner)
{
    uint64_t start = runner->piece_start;
    return start ? (uv_hrtime() - start) / 1000000 : 0;
}

struct time_share *runner_time(struct runner *runner)
{
    return &runner->time;
}

void runner_share_init(struct runner_share *share, struct time_share *user)
{
    *share = (struct runner_share){.time.parent = user};
    for (int tiny = 0; tiny < 2; tiny++)
        TAILQ_INIT(&share->tasks[tiny]);
}

void runner_cancel(struct runner *runner, struct runner_task *task)
{
    pthread_mutex_lock(&runner->lock);
    if (!task->cancelled && task->list != &runner->finished)
        move_to(runner, task, &runner->cancelled);
    task->cancelled = true;
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_broadcast(&runner->changed);
}

void runner_submit(struct runner *runner, struct runner_task *task)
{
    /* A sample takes about a nanosecond. */
    for (int i = 0; i < task->plan_count; i++)
        task->expected += (int64_t)task->plans[i].samples;
    pthread_mutex_lock(&runner->lock);
    move_to(runner, task, &task->owner->tasks[task->tiny]);
    runner->warmed_clients += task->plans->rehearsal && !task->owner->warmed;
    task->owner->warmed |= task->plans->rehearsal;
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_broadcast(&runner->changed);
}
