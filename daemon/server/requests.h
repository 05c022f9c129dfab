/* One client's renders, from when they are read until they are answered. */
#pragma once

#include "render/job.h"
#include "server/buffers.h"
#include "server/stats.h"
#include "server/streams.h"

/* Initialise it to zero, except for the fields up to `changed`; then call request_queue_init. */
struct request_queue {
    struct renderer *renderer;
    struct stats *stats;
    /* Sends the job's reply, which is an error if it has one. */
    void (*answer)(struct request_queue *queue, uint64_t id, const struct job *job);
    /* Called after a job has finished on its own, outside any call of the functions below. */
    void (*changed)(struct request_queue *queue);

    struct owner owner;
    struct buffer_table buffers;
    struct stream_table streams;
    TAILQ_HEAD(, request) requests; /* oldest first */
    int count;
    uint64_t serial; /* the serial of the newest request */
};

/* Fails only for lack of memory. */
bool request_queue_init(struct request_queue *queue, uid_t user);
/* The queue must be empty. */
void request_queue_finish(struct request_queue *queue);

bool request_queue_add(struct request_queue *queue, const Blurd__Request *message,
                       struct fd_list *fds, struct error *error);
/* Starts a few of the requests that wait for no earlier one. Returns whether it left some for
 * later. */
bool request_queue_start(struct request_queue *queue);
/* Cancels the request with that id, or all requests if the id is 0. */
void request_queue_cancel(struct request_queue *queue, uint64_t id, const char *why);
/* Ends the requests that are past their deadlines. Returns the next deadline on the loop's clock,
 * or UINT64_MAX. */
uint64_t request_queue_expire(struct request_queue *queue);
