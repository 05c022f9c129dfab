/* The checks that a Render request passes before it becomes a job. */
#pragma once

#include "render/job.h"
#include "server/buffers.h"

/* Checks a Render request, and initialises a job from it. Call job_finish even after a failure. */
bool validate_render(struct job *job, const Blurd__Render *render,
                     const struct buffer_table *buffers, struct fd_list *fds, struct error *error);
