/* A fixed set of threads that share out numbered tasks. */
#pragma once

#include "base/error.h"

struct threads;

/* `thread` is below the count given to threads_create, and 0 is the caller. It returns whether its
 * thread should take another task. */
typedef bool task_fn(void *context, int task, int thread);

struct threads *threads_create(int count, struct error *error);
void threads_destroy(struct threads *threads);

/* Runs tasks from `first` up to `end`, and returns the first that no thread took. Unless it is the
 * `last` batch for now, the threads stay awake a moment for the next. */
int threads_run(struct threads *threads, task_fn *run, void *context, int first, int end,
                bool last);
