/* Turns a job's calls into plans that an executor is ready to run. Any one thread may do so. */
#pragma once

#include "render/job.h"

/* Lowers the job within its allowance, and prepares its plans for the executor chosen as
 * docs/operating.md describes. A failure leaves no plans. */
bool job_prepare(struct job *job, struct error *error);

/* The resources that a prepared job has to be admitted for. */
struct amounts job_needs(const struct job *job, int64_t *result_bytes);
