/* Turns a job's calls into plans that an executor is ready to run. Any one thread may do so. */
#pragma once

#include "render/job.h"

/* Lowers the job and prepares its plans, within its allowance: for the executor that
 * docs/operating.md says. A failure leaves no plans. */
bool job_prepare(struct job *job, struct error *error);

/* All that the job has to be admitted for, once it is prepared. */
struct amounts job_needs(const struct job *job, int64_t *result_bytes);
