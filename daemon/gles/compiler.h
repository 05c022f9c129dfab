/* Compiles and links programs on threads of their own, so that the render thread never waits for
 * the driver's compiler. Each thread has a context that shares objects with the executor's. */
#pragma once

#include "gles/context.h"

#include <GLES3/gl31.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

/* The bindings that every program is given. A method's inputs have the units of their roles. */
#define WORDS_UNIT 3
#define INPUT_UNITS 12
#define CORNERS_BLOCK 1
#define STRIPS_BLOCK 2

/* One program to make. The compiler owns it from compiler_submit until `is_done`. */
struct compilation {
    STAILQ_ENTRY(compilation) link;
    char *text; /* the fragment or compute shader's source; the compiler frees it */
    bool computes;
    GLenum target; /* the format of a texture that the program can write */
    atomic_bool is_done;
    GLuint program; /* 0 on failure */
    struct error error;
};

/* One compiling thread and its queue. The thread starts at the first submission. */
struct compiler {
    const struct gl_context *shared;
    void (*wake)(void *user); /* called on the compiler's thread after each compilation */
    void *user;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    STAILQ_HEAD(, compilation) queue;
    pthread_t thread;
    bool is_started, quits;
};

void compiler_init(struct compiler *compiler, const struct gl_context *shared,
                   void (*wake)(void *user), void *user);
/* Waits for the compilation under way, and drops those that are queued. */
void compiler_finish(struct compiler *compiler);

void compiler_submit(struct compiler *compiler, struct compilation *compilation);

/* Makes a program at once, in the current context. Returns 0 on failure. */
GLuint compiler_link(const char *text, bool computes, struct error *error);
