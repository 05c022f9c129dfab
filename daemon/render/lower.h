/* Lowering: turns a job's calls into plans of passes. */
#pragma once

#include "render/job.h"

/* Describes the job's outputs and makes its plans, once every source's size is known. Regions and
 * damage give a plan for each rectangle that has to be rendered, and maybe none at all. */
bool job_lower(struct job *job, struct error *error);
