/* Running one recipe on every executor, and checking the pictures. */
#pragma once

#include "pictures/transfer.h"
#include "reference/reference.h"
#include "support/daemon.h"

enum {
    EXECUTOR_CPU,
    EXECUTOR_AVX2,
    EXECUTOR_PORTABLE,
    EXECUTOR_GLES,
    EXECUTOR_COMPUTE,
    MAX_EXECUTORS
};

extern struct daemon executors[MAX_EXECUTORS];
extern const char *const executor_names[MAX_EXECUTORS];

/* Compute shaders are slow on software GL, so a program gets that executor only if it calls
 * executors_start_all, or $BLURD_TEST_ALL is set. */
extern int executor_count;
#define EXECUTOR_COUNT executor_count

int executors_start(void **state);
int executors_start_all(void **state);
/* For a test that software GL would make slow: it leaves out the executors from this one on, unless
 * $BLURD_TEST_ALL is set. */
#define test_before(executor, test)                                                   \
    cmocka_unit_test_prestate_setup_teardown(test, executors_narrow, executors_widen, \
                                             &(int){executor})
int executors_narrow(void **state);
int executors_widen(void **state);
/* A test, to be run last: cmocka does not fail a program for its group's teardown. */
void executors_exit_cleanly(void **state);

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares that name
#define EACH_EXECUTOR(e) for (int e = 0; (e) < EXECUTOR_COUNT; (e)++)

struct coding {
    enum blurd_format format;
    enum blurd_alpha alpha;
};

#define STRAIGHT8 ((struct coding){BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT})
#define PREMULTIPLIED8 ((struct coding){BLURD_FORMAT_RGBA8, BLURD_ALPHA_PREMULTIPLIED})
#define STRAIGHT16 ((struct coding){BLURD_FORMAT_RGBA16, BLURD_ALPHA_STRAIGHT})

struct blurd_chain *recipe_chain(struct blurd *blurd, struct recipe recipe);

/* The input and the output both have that coding. */
struct picture render_chain(struct blurd *blurd, struct picture input,
                            const struct blurd_chain *chain, struct blurd_stream *stream,
                            struct coding coding);
struct picture render(struct blurd *blurd, struct picture input, struct recipe recipe,
                      struct coding coding);

/* In 8-bit levels. A tolerance of 0 allows for the rounding of floats, and no more. */
void assert_close(struct picture actual, struct picture expected, double most_levels,
                  const char *what);

/* Renders on every executor. Prints each PSNR, and returns how many fell short. */
int count_below_psnr(struct picture input, struct recipe recipe, struct coding coding,
                     struct picture expected, double least_psnr);

/* The same, against the recipe's definition. */
int count_off_definition(struct picture input, struct recipe recipe, struct coding coding,
                         double least_psnr);

/* The same, at 50 dB, or at 45 dB for a recipe with a zoom or a spin. */
int count_inaccurate(struct picture input, struct recipe recipe, struct coding coding);

/* The recipe, as blurctl would be given it. */
const char *recipe_text(struct recipe recipe);

/* Every blur, from sub-pixel strengths to longer than the picture. Returns how many fell short. */
int count_inaccurate_blurs(struct picture input);
/* The same for camera and shake, at 45 dB. */
int count_inaccurate_moves(struct picture input);
