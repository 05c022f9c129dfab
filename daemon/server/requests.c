#include "server/requests.h"

#include "server/validate.h"

#include <stdlib.h>

struct request {
    TAILQ_ENTRY(request) link;
    struct request_queue *queue;
    uint64_t id;
    uint64_t arrived;  /* as uv_hrtime gives it */
    uint64_t deadline; /* on the loop's clock, or 0 */
    struct charge charge;
    struct job job;
};

/* The body may end `request`. */
#define EACH_REQUEST(queue)                                                \
    for (struct request *request = TAILQ_FIRST(&(queue)->requests), *next; \
         request && (next = TAILQ_NEXT(request, link), true); request = next)

void request_queue_init(struct request_queue *queue)
{
    TAILQ_INIT(&queue->requests);
    queue->buffers.runner = queue->renderer->runner;
    queue->buffers.account = queue->streams.account = &queue->owner.account;
    queue->streams.discard = runner_sink(queue->renderer->runner);
}

void request_queue_finish(struct request_queue *queue)
{
    buffer_table_finish(&queue->buffers);
    stream_table_finish(&queue->streams);
    runner_forget(queue->renderer->runner, &queue->owner.runner);
}

static void free_request(struct request *request)
{
    job_finish(&request->job);
    charge_release(&request->charge);
    free(request);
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

static bool must_wait(const struct request *request)
{
    const struct request *earlier = TAILQ_FIRST(&request->queue->requests);
    while (earlier != request && !job_conflicts(&earlier->job, &request->job))
        earlier = TAILQ_NEXT(earlier, link);
    return earlier != request;
}

void request_queue_start(struct request_queue *queue)
{
    /* Finding what may start takes the square of this, on the thread that serves everyone. */
    enum {
        MOST_CONSIDERED = 256
    };
    int considered = 0;
    EACH_REQUEST(queue)
    {
        if (request->job.stage == JOB_NEW && !must_wait(request) &&
            !job_start(&request->job, queue->renderer, &queue->owner, on_job_done))
            complete(queue, request);
        else if (++considered == MOST_CONSIDERED)
            break;
    }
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
    /* The clock is rounded down, and a deadline must not come early. */
    uint32_t patience = message->render->deadline_ms;
    request->deadline = patience ? uv_now(queue->renderer->loop) + patience + 1 : 0;
    request->charge = (struct charge){0};
    job_init(&request->job);
    struct account amounts = {.fds = message->render->acquire_fence != NULL};
    if (!charge_take(&request->charge, &queue->owner.account, amounts, sizeof *request, error) ||
        !validate_render(&request->job, message->render, &queue->buffers, fds, error) ||
        !join_stream(queue, &request->job, message->render->stream, error)) {
        free_request(request);
        return false;
    }
    TAILQ_INSERT_TAIL(&queue->requests, request, link);
    queue->count++;
    queue->stats->in_flight++;
    return true;
}
