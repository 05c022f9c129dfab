/* The render thread. It owns the executors, and gives each piece of work to the client that has had
 * the least of its time. Every function here is called, and every callback made, on the event
 * loop's thread. */
#pragma once

#include "render/backends.h"
#include "render/time_share.h"

#include <stdatomic.h>
#include <sys/queue.h>
#include <uv.h>

TAILQ_HEAD(task_list, runner_task);

/* One connection's tasks. The share must outlive them. */
struct runner_share {
    struct time_share time;
    struct task_list tasks[2]; /* large tasks in [0], and tiny ones in [1] */
    bool warmed;               /* the connection has warmed up, and counts on what that allocated */
};

struct runner_task {
    struct plan *plans; /* prepared, and run one after another */
    int plan_count;
    /* Optional. Called on the render thread before the first plan, and with `ends` after the
     * last. */
    void (*bracket)(struct runner_task *task, bool ends);
    /* An owner's tasks run one after another, but a tiny one may pass a large one. */
    struct runner_share *owner;
    bool tiny;
    /* Called once, and never from within runner_submit. `error` is NULL on success. */
    void (*done)(struct runner_task *task, const struct error *error);

    TAILQ_ENTRY(runner_task) link;
    struct task_list *list; /* the list that the task is in */
    atomic_bool cancelled;
    int plan; /* the index of the plan under way */
    bool begun;
    enum run_state state;   /* what the last piece returned */
    bool is_refused;        /* it failed only because the GPU is not trusted with its work */
    int64_t expected, took; /* in nanoseconds */
    struct trial *trial;
    struct run *run;
    struct executor *executor; /* the executor of `run` */
    struct error error;
};

/* Returns once the executors are ready. A `lazy` runner that does not insist on a GPU looks for one
 * only when runner_backends is first called. */
struct runner *runner_create(uv_loop_t *loop, const struct backend_options *options, bool lazy,
                             struct error *error);
/* There must be no tasks. The runner is freed as the loop runs on. */
void runner_close(struct runner *runner);

/* Any thread may call these two. */
const struct backends *runner_backends(struct runner *runner);
const struct backend_options *runner_options(const struct runner *runner);

/* The parent of all users' shares. */
struct time_share *runner_time(struct runner *runner);
void runner_share_init(struct runner_share *share, struct time_share *user);

void runner_submit(struct runner *runner, struct runner_task *task);
/* Has `done` called as soon as the piece under way has ended. */
void runner_cancel(struct runner *runner, struct runner_task *task);

/* Forgets the warm-up of a client that is leaving. The client must have no tasks. */
void runner_forget(struct runner *runner, const struct runner_share *share);
/* Has the thread give back the memory that no task has used since the last call. */
void runner_trim(struct runner *runner);
/* How long the piece under way has taken. */
uint64_t runner_stalled_ms(const struct runner *runner);

/* Takes the attachments of images that no task uses any more. */
struct attachment_sink *runner_sink(struct runner *runner);
