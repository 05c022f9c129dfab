/* A typical piece of work, to tell which kind of shader a GPU runs faster. */
#pragma once

#include "plan/executor.h"

/* On a square picture. It is infinite if the work fails. */
double trial_seconds(struct executor *executor, int side);
