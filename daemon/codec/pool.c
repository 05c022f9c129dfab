/* Starts, feeds, pauses and kills the codec workers. */
#include "codec/pool.h"

#include "base/counters.h"
#include "base/limits.h"
#include "codec/outcome.h"
#include "proto/address.h"
#include "proto/channel.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Workers are paused for at most this long at a time, so that files progress under constant
 * frames. */
#define MAX_PAUSE_MS 40
/* A probe, or a task of up to this many pixels, is light. Heavy tasks leave one worker to those, so
 * that a thumbnail never waits for a large picture. */
#define LIGHT_PIXELS 1000000

struct codec_worker {
    LIST_ENTRY(codec_worker) link;
    struct codec_pool *pool;
    uv_process_t process;
    uv_poll_t poll;
    uv_timer_t deadline;
    int open_handles;
    struct channel channel; /* closed once the worker is retired */
    struct codec_task *task;
    uid_t user;
    bool fresh; /* the worker has had a task since the last trim */
    bool has_preloaded;
};

struct codec_pool {
    uv_idle_t dispatcher;
    LIST_HEAD(, codec_worker) workers; /* all workers that are not retired */
    int vacancies, max_heavy;
    uint64_t turns;
    uint32_t encodings;
    bool preloads; /* some file has needed fonts or modules, so new workers load those */
    TAILQ_HEAD(, codec_task) waiting;

    int frames; /* how many frames are being rendered */
    enum {
        RUNNING,
        PAUSED,
        CATCHING_UP
    } pace;
    uv_timer_t pace_timer; /* runs until PAUSED or CATCHING_UP ends */
    uint64_t pause_start;
};

static void dispatch(uv_idle_t *dispatcher);

static void on_handle_closed(uv_handle_t *handle)
{
    struct codec_worker *worker = handle->data;
    if (--worker->open_handles == 0)
        free(worker);
}

static void close_handle(struct codec_worker *worker, void *handle)
{
    ((uv_handle_t *)handle)->data = worker;
    uv_close(handle, on_handle_closed);
}

/* Kills a worker. It has nothing to save, and may be too stuck to notice that its socket has
 * closed. */
static void retire(struct codec_worker *worker)
{
    if (worker->channel.fd < 0)
        return;
    if (!uv_is_closing((uv_handle_t *)&worker->process))
        uv_process_kill(&worker->process, SIGKILL);
    worker->task = NULL;
    LIST_REMOVE(worker, link);
    worker->pool->vacancies++;
    close_handle(worker, &worker->poll);
    close_handle(worker, &worker->deadline);
    channel_finish(&worker->channel);
    uv_idle_start(&worker->pool->dispatcher, dispatch);
}

static void lose_worker(struct codec_worker *worker, enum error_code code, const char *what)
{
    struct codec_task *task = worker->task;
    retire(worker);
    if (!task)
        return;
    counters.codec_failures++;
    struct error error;
    if (code == ERROR_LIMIT)
        fail_limit(&error, code, LIMIT_CODEC_TIME, WORKER_NAME " %s,", what);
    else
        error_set(&error, code, WORKER_NAME " %s", what);
    task->done(task, &error);
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal)
{
    (void)status, (void)signal;
    struct codec_worker *worker = container_of(process, struct codec_worker, process);
    close_handle(worker, process);
    lose_worker(worker, ERROR_INTERNAL, "died before it answered");
}

static void on_deadline(uv_timer_t *timer)
{
    lose_worker(container_of(timer, struct codec_worker, deadline), ERROR_LIMIT,
                "took too long over this image");
}

/* Gives the worker's task to a new one, which loads what the file needs before it is confined. */
static void replace_worker(struct codec_worker *worker)
{
    struct codec_task *task = worker->task;
    worker->pool->preloads = true;
    retire(worker);
    task->worker = NULL;
    TAILQ_INSERT_HEAD(&worker->pool->waiting, task, link);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct codec_worker *worker = container_of(poll, struct codec_worker, poll);
    struct codec_task *task = worker->task;
    ProtobufCMessage *message;
    struct fd_list fds;
    enum received received =
        channel_receive(&worker->channel, &codec__outcome__descriptor, &message, &fds);
    if (received == RECEIVED_NOTHING && status == 0)
        return;

    struct error error;
    bool succeeded = false, needs_preload = false;
    if (received == RECEIVED_MESSAGE) {
        needs_preload = ((Codec__Outcome *)message)->needs_preload && !worker->has_preloaded;
        succeeded = task && outcome_read(task, (Codec__Outcome *)message, &error);
        if (succeeded)
            worker->pool->encodings = ((Codec__Outcome *)message)->encodings;
        protobuf_c_message_free_unpacked(message, NULL);
        fd_list_close(&fds);
    }
    if (received != RECEIVED_MESSAGE || !task || status < 0) {
        lose_worker(worker, ERROR_INTERNAL, "died before it answered");
        return;
    }
    if (needs_preload) {
        replace_worker(worker);
        return;
    }
    worker->task = NULL;
    uv_timer_stop(&worker->deadline);
    uv_idle_start(&worker->pool->dispatcher, dispatch);
    task->done(task, succeeded ? NULL : &error);
}

static bool spawn(struct codec_worker *worker, uv_loop_t *loop, int socket, struct error *error)
{
    char path[PATH_MAX] = WORKER_NAME;
    address_of_sibling(path, WORKER_NAME);
    char memory[24];
    snprintf(memory, sizeof memory, "%lld", (long long)limit_of(LIMIT_CODEC_MEMORY));
    uv_stdio_container_t stdio[] = {
        {.flags = UV_IGNORE},
        {.flags = UV_IGNORE},
        {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        {.flags = UV_INHERIT_FD, .data.fd = socket},
    };
    uv_process_options_t options = {
        .exit_cb = on_process_exit,
        .file = path,
        .args = (char *[]){WORKER_NAME, memory, worker->has_preloaded ? "preload" : NULL, NULL},
        .stdio_count = COUNT_OF(stdio),
        .stdio = stdio,
    };
    int status = uv_spawn(loop, &worker->process, &options);
    worker->open_handles++;
    if (status == 0)
        return true;
    close_handle(worker, &worker->process);
    if (status == UV_ENOENT)
        return fail(error, ERROR_UNSUPPORTED,
                    "encoded images need %s, which is not installed; raw pixels work without it",
                    path);
    return fail(error, ERROR_RESOURCES, "cannot start %s: %s", path, uv_strerror(status));
}

static struct codec_worker *start_worker(struct codec_pool *pool, struct error *error)
{
    uv_loop_t *loop = pool->dispatcher.loop;
    int ends[2];
    struct codec_worker *worker = calloc(1, sizeof *worker);
    if (!worker || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0) {
        error_set(error, ERROR_RESOURCES, "cannot start " WORKER_NAME ": %s", strerror(errno));
        free(worker);
        return NULL;
    }
    worker->has_preloaded = pool->preloads;
    bool started = spawn(worker, loop, ends[1], error);
    close(ends[1]);
    if (started && uv_poll_init(loop, &worker->poll, ends[0]) < 0)
        started = fail(error, ERROR_RESOURCES, "cannot watch " WORKER_NAME);
    if (!started) {
        worker->channel.fd = -1;
        close(ends[0]);
        return NULL;
    }

    worker->pool = pool;
    worker->open_handles += 2;
    channel_init(&worker->channel, ends[0]);
    uv_poll_start(&worker->poll, UV_READABLE, on_readable);
    uv_timer_init(loop, &worker->deadline);
    LIST_INSERT_HEAD(&pool->workers, worker, link);
    pool->vacancies--;
    return worker;
}

static void assign(struct codec_worker *worker, struct codec_task *task)
{
    Blurd__Pixels pixels = BLURD__PIXELS__INIT;
    pixels.width = (uint32_t)task->image.width;
    pixels.height = (uint32_t)task->image.height;
    pixels.format = (Blurd__PixelFormat)task->image.format;
    pixels.alpha = (Blurd__Alpha)task->image.alpha;
    Codec__Task message = CODEC__TASK__INIT;
    message.operation = (Codec__Operation)task->operation;
    message.pixels = &pixels;
    message.transfer = task->image.transfer;
    message.pass = (char *)(task->file.pass ? task->file.pass : "");
    message.original_pass = (char *)(task->original.pass ? task->original.pass : "");
    message.sibling = (char *)(task->sibling ? task->sibling : "");
    message.needs_sibling = task->needs_sibling;
    message.identifies = task->identifies;
    message.encoding = task->writing.encoder ? task->writing.encoder->encoding : 0;
    message.options =
        (ProtobufCBinaryData){sizeof task->writing.options, (uint8_t *)&task->writing.options};
    message.keeps_gamut = task->keeps_gamut;
    message.has_overscan = task->has_overscan;
    message.animates = task->animates;
    message.frames = (uint32_t)task->frames;
    message.left = (uint32_t)task->window.x.start;
    message.top = (uint32_t)task->window.y.start;
    message.applies_gain = task->applies_gain;
    message.drawing_scale_x = task->drawing.scale_x;
    message.drawing_scale_y = task->drawing.scale_y;
    message.drawing_x = task->drawing.x;
    message.drawing_y = task->drawing.y;
    message.data = task->data;
    message.shrink = (uint32_t)task->shrink;

    worker->user = task->owner->user;
    worker->fresh = true;
    task->owner->turn = ++worker->pool->turns;
    worker->task = task;
    task->worker = worker;
    uv_timer_start(&worker->deadline, on_deadline, (uint64_t)limit_of(LIMIT_CODEC_TIME), 0);
    const int fds[] = {task->file.fd, task->pixels_fd, task->original.fd};
    int count = task->operation == CODEC_SURVEY  ? 0
                : task->operation == CODEC_PROBE ? 1
                : task->original.fd < 0          ? 2
                                                 : 3;
    if (channel_send(&worker->channel, &message.base, fds, count))
        lose_worker(worker, ERROR_INTERNAL, "died before it took this image");
}

static bool is_heavy(const struct codec_task *task)
{
    return task && (int64_t)task->image.width * task->image.height > LIGHT_PIXELS;
}

/* Of the tasks that may start, returns the first of the client that was served longest ago. */
static struct codec_task *next_task(const struct codec_pool *pool)
{
    int heavy = 0;
    const struct codec_worker *worker;
    LIST_FOREACH (worker, &pool->workers, link)
        heavy += is_heavy(worker->task);
    struct codec_task *task, *best = NULL;
    TAILQ_FOREACH (task, &pool->waiting, link) {
        if ((heavy < pool->max_heavy || !is_heavy(task)) &&
            (!best || task->owner->turn < best->owner->turn))
            best = task;
    }
    return best;
}

/* Returns an idle worker, that user's if there is one, or NULL. */
static struct codec_worker *idle_worker(const struct codec_pool *pool, uid_t user)
{
    struct codec_worker *worker, *best = NULL;
    LIST_FOREACH (worker, &pool->workers, link) {
        if (!worker->task && (!best || worker->user == user))
            best = worker;
    }
    return best;
}

static void dispatch(uv_idle_t *dispatcher)
{
    struct codec_pool *pool = container_of(dispatcher, struct codec_pool, dispatcher);
    uv_idle_stop(dispatcher);
    for (struct codec_task *task; pool->pace != PAUSED && (task = next_task(pool));) {
        struct codec_worker *worker = idle_worker(pool, task->owner->user);
        if (worker && worker->user != task->owner->user) {
            if (!pool->vacancies)
                retire(worker);
            worker = NULL;
        }
        if (!worker && !pool->vacancies)
            return;
        TAILQ_REMOVE(&pool->waiting, task, link);
        struct error error;
        if (!worker)
            worker = start_worker(pool, &error);
        if (worker)
            assign(worker, task);
        else
            task->done(task, &error);
    }
}

uint32_t codec_pool_encodings(const struct codec_pool *pool)
{
    return pool->encodings;
}

void codec_submit(struct codec_pool *pool, struct codec_task *task)
{
    task->worker = NULL;
    /* Work that is under way goes first, so that few decoded images exist at a time. */
    if (task->operation == CODEC_PROBE)
        TAILQ_INSERT_TAIL(&pool->waiting, task, link);
    else
        TAILQ_INSERT_HEAD(&pool->waiting, task, link);
    uv_idle_start(&pool->dispatcher, dispatch);
}

void codec_cancel(struct codec_pool *pool, struct codec_task *task)
{
    if (task->worker)
        retire(task->worker);
    else
        TAILQ_REMOVE(&pool->waiting, task, link);
}

struct codec_pool *codec_pool_create(uv_loop_t *loop, int cores, struct error *error)
{
    struct codec_pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        error_set_memory(error);
        return NULL;
    }
    uv_idle_init(loop, &pool->dispatcher);
    uv_timer_init(loop, &pool->pace_timer);
    pool->max_heavy = cores;
    pool->vacancies = cores + 1;
    TAILQ_INIT(&pool->waiting);
    return pool;
}

static void signal_workers(const struct codec_pool *pool, int signal)
{
    struct codec_worker *worker;
    LIST_FOREACH (worker, &pool->workers, link) {
        /* An idle worker needs no SIGSTOP, since it gets no task during a pause. But every worker
         * gets SIGCONT, since a paused one may have answered already. */
        if (worker->task || signal == SIGCONT)
            uv_process_kill(&worker->process, signal);
    }
}

static void end_catching_up(uv_timer_t *timer);

static void end_pause(uv_timer_t *timer)
{
    struct codec_pool *pool = container_of(timer, struct codec_pool, pace_timer);
    pool->pace = CATCHING_UP;
    signal_workers(pool, SIGCONT);
    uv_idle_start(&pool->dispatcher, dispatch);
    uint64_t lasted = uv_now(timer->loop) - pool->pause_start;
    uv_timer_start(timer, end_catching_up, 1 + lasted / 2, 0);
}

/* Stops the workers while frames render. Niceness alone would not do: a waking render thread queues
 * behind another while a worker keeps the other core. SCHED_IDLE cannot be undone, and starves
 * files on a busy machine. */
static void pause_for_frames(struct codec_pool *pool)
{
    if (!pool->frames || pool->pace != RUNNING || LIST_EMPTY(&pool->workers))
        return;
    pool->pace = PAUSED;
    signal_workers(pool, SIGSTOP);
    pool->pause_start = uv_now(pool->pace_timer.loop);
    uv_timer_start(&pool->pace_timer, end_pause, MAX_PAUSE_MS, 0);
}

static void end_catching_up(uv_timer_t *timer)
{
    struct codec_pool *pool = container_of(timer, struct codec_pool, pace_timer);
    pool->pace = RUNNING;
    pause_for_frames(pool);
}

void codec_pool_begin_frame(struct codec_pool *pool)
{
    pool->frames++;
    pause_for_frames(pool);
}

void codec_pool_end_frame(struct codec_pool *pool)
{
    if (--pool->frames == 0 && pool->pace == PAUSED)
        end_pause(&pool->pace_timer);
}

void codec_pool_trim(struct codec_pool *pool)
{
    for (struct codec_worker *worker = LIST_FIRST(&pool->workers), *next; worker; worker = next) {
        next = LIST_NEXT(worker, link);
        if (worker->task || worker->fresh)
            worker->fresh = worker->task;
        else
            retire(worker);
    }
}

static void on_pool_closed(uv_handle_t *handle)
{
    free(container_of(handle, struct codec_pool, dispatcher));
}

static void on_pause_closed(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&container_of(handle, struct codec_pool, pace_timer)->dispatcher,
             on_pool_closed);
}

void codec_pool_close(struct codec_pool *pool)
{
    while (!LIST_EMPTY(&pool->workers))
        retire(LIST_FIRST(&pool->workers));
    uv_close((uv_handle_t *)&pool->pace_timer, on_pause_closed);
}
