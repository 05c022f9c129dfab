/* Tries one method on a GPU: renders the method's example on a small test card with both executors,
 * and compares the two. It runs in pieces, on the render thread. */
#pragma once

#include "plan/executor.h"

struct trial;

/* Starts a trial, or returns NULL on failure. */
struct trial *trial_start(enum method method, struct executor *gpu, struct executor *cpu,
                          struct error *error);
/* Does the next piece, like an executor's `step`. If the GPU is at fault, the error's code is
 * ERROR_UNSUPPORTED. */
enum run_state trial_step(struct trial *trial, struct error *error);
enum method trial_method(const struct trial *trial);
/* Accepts NULL. */
void trial_finish(struct trial *trial);
