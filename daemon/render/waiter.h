/* Waits on the event loop until an fd is ready, so that a slow fence holds up nothing else. */
#pragma once

#include "base/error.h"

#include <uv.h>

struct waiter;

/* Polls without blocking. `events` is POLLIN or POLLOUT. */
bool fd_is_ready(int fd, short events);

/* `done` is called once, when the fd is ready or the loop's clock reaches `deadline`. The waiter
 * must not be used from then on. The caller still owns the fd. */
struct waiter *waiter_start(uv_loop_t *loop, int fd, short events, uint64_t deadline,
                            void (*done)(void *user, bool ready), void *user, struct error *error);
/* Frees the waiter without calling `done`. */
void waiter_cancel(struct waiter *waiter);
