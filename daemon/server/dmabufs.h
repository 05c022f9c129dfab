/* Which dma-bufs a daemon takes, and checking one that a client adds. */
#pragma once

#include "blurd.pb-c.h"
#include "render/buffer.h"
#include "render/runner.h"

/* Calls `visit` for each format and modifier. `direct` means that the GPU uses it with no copy. */
void dmabufs_list(const struct executor *executor,
                  void (*visit)(void *user, struct dmabuf_support layout, bool direct), void *user);

/* Takes over the fds of `dmabuf`, even on failure. */
struct buffer *dmabufs_import(struct runner *runner, const Blurd__Dmabuf *message,
                              struct dmabuf dmabuf, struct error *error);
