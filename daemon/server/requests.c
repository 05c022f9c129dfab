/* Queues a connection's renders, and starts each once no earlier one conflicts with it. */
#include "server/requests.h"

#include "base/reclaim.h"
#include "server/validate.h"

#include <stdlib.h>

/* Jobs that one connection starts before the others get a turn. */
#define START_BURST 4
/* Only this many requests are considered for starting, since the search is quadratic and runs on
 * the thread that serves everyone. */
#define MAX_CONSIDERED 256
/* A connection may queue this many requests even past the limit on its user's queues. */
#define ALWAYS_QUEUED 4

struct request {
    TAILQ_ENTRY(request) link;
    struct request_queue *queue;
    uint64_t id;
    uint64_t serial;
    uint64_t cleared;  /* no request up to this serial conflicts with this one */
    uint64_t arrived;  /* as uv_hrtime gives it */
    uint64_t deadline; /* on the loop's clock, or 0 */
    struct charge charge;
    struct job job;
};

/* Loops over a queue's requests. The body may free `request`. */
#define EACH_REQUEST(queue)                                                \
    for (struct request *request = TAILQ_FIRST(&(queue)->requests), *next; \
         request && (next = TAILQ_NEXT(request, link), true); request = next)

bool request_queue_init(struct request_queue *queue, uid_t user)
{
    TAILQ_INIT(&queue->requests);
    queue->buffers.runner = queue->renderer->runner;
    queue->buffers.account = queue->streams.account = &queue->owner.account;
    queue->streams.discard = runner_sink(queue->renderer->runner);
    return owner_init(&queue->owner, queue->renderer, user);
}

void request_queue_finish(struct request_queue *queue)
{
    buffer_table_finish(&queue->buffers);
    stream_table_finish(&queue->streams);
    owner_finish(&queue->owner, queue->renderer);
}

static void free_request(struct request *request)
{
    int64_t bytes = request->charge.amounts.of[RESOURCE_MEMORY];
    request->queue->owner.user->queued -= bytes;
    job_finish(&request->job);
    charge_release(&request->charge);
    free(request);
    reclaim_heap((size_t)bytes);
}

static void complete(struct request_queue *queue, struct request *request)
{
    if (!request->job.error.code)
        stats_time_render(queue->stats, uv_hrtime() - request->arrived);
    queue->answer(queue, request->id, &request->job);
    TAILQ_REMOVE(&queue->requests, request, link);
    queue->count--;
    queue->stats->in_flight--;
    free_request(request);
}

static void on_job_done(struct job *job)
{
    struct request *request = container_of(job, struct request, job);
    struct request_queue *queue = request->queue;
    complete(queue, request);
    queue->changed(queue);
}

static bool must_wait(struct request *request)
{
    const struct request *earlier = TAILQ_FIRST(&request->queue->requests);
    for (; earlier != request; earlier = TAILQ_NEXT(earlier, link)) {
        if (earlier->serial <= request->cleared)
            continue;
        if (job_conflicts(&earlier->job, &request->job))
            return true;
        request->cleared = earlier->serial;
    }
    return false;
}

bool request_queue_start(struct request_queue *queue)
{
    int considered = 0, started = 0;
    EACH_REQUEST(queue)
    {
        /* While one job waits for memory, any other would only be planned in order to wait too. */
        if (considered++ == MAX_CONSIDERED || queue->owner.shares.admission.waiting)
            break;
        if (request->job.stage != JOB_NEW || must_wait(request))
            continue;
        if (started++ == START_BURST)
            return true;
        if (!job_start(&request->job, queue->renderer, &queue->owner, on_job_done)) {
            complete(queue, request);
            considered--;
        }
    }
    return false;
}

static void cancel(struct request_queue *queue, struct request *request, enum error_code code,
                   const char *why)
{
    request->deadline = 0;
    if (!job_cancel(&request->job, code, why))
        complete(queue, request);
}

void request_queue_cancel(struct request_queue *queue, uint64_t id, const char *why)
{
    EACH_REQUEST(queue)
    {
        if (!id || request->id == id)
            cancel(queue, request, ERROR_CANCELLED, why);
    }
}

uint64_t request_queue_expire(struct request_queue *queue)
{
    uint64_t first = UINT64_MAX;
    EACH_REQUEST(queue)
    {
        if (request->deadline && request->deadline <= uv_now(queue->renderer->loop))
            cancel(queue, request, ERROR_DEADLINE, "the request's deadline has passed");
        else if (request->deadline && request->deadline < first)
            first = request->deadline;
    }
    return first;
}

static bool join_stream(struct request_queue *queue, struct job *job, uint32_t id,
                        struct error *error)
{
    struct stream *stream = id ? stream_table_open(&queue->streams, id, error) : NULL;
    if (stream)
        job->stream = stream_retain(stream);
    return stream || !id;
}

static bool charge_request(struct request_queue *queue, struct request *request,
                           struct error *error)
{
    struct user *user = queue->owner.user;
    int64_t bytes = (int64_t)sizeof *request + job_bytes(&request->job);
    if (queue->count >= ALWAYS_QUEUED && user->queued + bytes > limit_of(LIMIT_QUEUE))
        return fail_limit(error, ERROR_BUSY, LIMIT_QUEUE,
                          "one more unanswered would take this user");
    struct amounts amounts = {
        {[RESOURCE_FDS] = request->job.acquire_fence >= 0, [RESOURCE_MEMORY] = bytes}};
    if (!charge_add(&request->charge, amounts, error))
        return false;
    user->queued += bytes;
    return true;
}

bool request_queue_add(struct request_queue *queue, const Blurd__Request *message,
                       struct fd_list *fds, struct error *error)
{
    queue->stats->renders++;
    if (queue->count >= limit_of(LIMIT_REQUESTS))
        return fail_limit(error, ERROR_BUSY, LIMIT_REQUESTS,
                          "one more unanswered would take the connection");
    struct request *request = malloc(sizeof *request);
    if (!request)
        return fail_memory(error);
    request->queue = queue;
    request->id = message->id;
    request->arrived = uv_hrtime();
    /* The deadline gets 1 ms more, since the loop's clock is rounded down and it must not come
     * early. */
    uint32_t patience = message->render->deadline_ms;
    request->deadline = patience ? uv_now(queue->renderer->loop) + patience + 1 : 0;
    request->serial = ++queue->serial;
    request->cleared = 0;
    request->charge = (struct charge){.account = &queue->owner.account};
    if (!validate_render(&request->job, message->render, &queue->buffers, fds, error) ||
        !charge_request(queue, request, error) ||
        !join_stream(queue, &request->job, message->render->stream, error)) {
        free_request(request);
        return false;
    }
    TAILQ_INSERT_TAIL(&queue->requests, request, link);
    queue->count++;
    queue->stats->in_flight++;
    return true;
}
