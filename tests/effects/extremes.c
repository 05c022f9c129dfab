/* Any legal request gets a right answer or a clear refusal, in bounded time and memory.
 *
 *     test-extremes [FIRST-SEED [COUNT [MAX-PIXELS]]]
 *
 * A failure names its seed, which repeats it. */
#include "support/draws.h"
#include "support/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_RESIDENT 320e6
/* Far more than that much work takes: this only tells a hang. */
#define DEADLINE_MS 200000

#define QUICK_SEEDS 120

static uint64_t first_seed = 1, seed_count = 600;
static int most_pixels = 20000;

/* The last frame's. It has no values if it was refused. */
static struct picture render_drawn(struct blurd *blurd, const struct drawn *drawn,
                                   struct blurd_error *error)
{
    struct blurd_chain *chain = recipe_chain(blurd, drawn->recipe);
    struct blurd_request request = {
        sizeof request,
        chain,
        picture_upload(blurd, drawn->input, drawn->coding.format, drawn->coding.alpha),
        .format = drawn->coding.format,
        .alpha = drawn->coding.alpha,
        .stream = drawn->frames > 1 ? blurd_stream_create(blurd, NULL) : NULL,
        .deadline_ms = DEADLINE_MS};
    struct blurd_buffer *output = NULL;
    for (int frame = 0; frame < drawn->frames && (output || !frame); frame++) {
        blurd_buffer_destroy(output);
        output = blurd_run(blurd, &request, error);
    }
    struct picture picture = output ? picture_download(output) : (struct picture){0};
    blurd_buffer_destroy(output);
    blurd_buffer_destroy(request.input);
    blurd_stream_destroy(request.stream);
    blurd_chain_destroy(chain);
    return picture;
}

/* It names the limit, or the effect. */
static bool is_clear(const struct blurd_error *error, const struct drawn *drawn)
{
    int name = (int)strcspn(error->message, ":");
    if (error->code == BLURD_ERROR_LIMIT)
        return strstr(error->message, "limit of");
    return (error->code == BLURD_ERROR_INVALID || error->code == BLURD_ERROR_BUFFER) &&
           strstr(drawn->effects, text("%.*s", name, error->message));
}

static const char *check_flat(struct picture result, const struct drawn *drawn)
{
    struct picture flat = picture_flat(result.width, result.height, drawn->flat);
    double off = picture_difference(result, flat).largest;
    picture_destroy(flat);
    /* Eight bits are exact. Deeper ones show the rounding of long sums. */
    return off < 0.25 ? NULL : text("a flat colour is off by %.2f levels", off);
}

static const char *check_agreement(struct picture result, struct picture first,
                                   const struct drawn *drawn, int executor)
{
    bool exposes = strstr(drawn->effects, "velocity") && !strstr(drawn->effects, "smear");
    double least = (executor < EXECUTOR_GLES ? 45 : 36) - 20 * log10(drawn->gain);
    double psnr = picture_difference(result, first).psnr;
    if (exposes && drawn->is_rough)
        least = 0; /* since rounding then decides which layers are kept; a wrong size or a NaN still
                      fails */
    return psnr >= least ? NULL : text("it agrees with the first executor at %.1f dB", psnr);
}

/* Returns how many executors failed. */
static int try_seed(const struct blurd_effect *const *effects, uint64_t seed, int *answered)
{
    struct drawn drawn;
    struct picture first = {0};
    int failures = 0;
    draw_request(&drawn, effects, seed, most_pixels);
    EACH_EXECUTOR (e) {
        struct blurd_error error;
        struct picture result = render_drawn(executors[e].blurd, &drawn, &error);
        const char *fault = !result.values ? is_clear(&error, &drawn) ? NULL : error.message
                            : drawn.flat   ? check_flat(result, &drawn)
                            : first.values ? check_agreement(result, first, &drawn, e)
                                           : NULL;
        if (fault)
            print_error("seed %llu, %s: %s\n  %dx%d, format %d, %d frames: %.600s\n",
                        (unsigned long long)seed, executor_names[e], fault, drawn.input.width,
                        drawn.input.height, drawn.coding.format, drawn.frames,
                        recipe_text(drawn.recipe));
        assert_true(result.values || error.code != BLURD_ERROR_DISCONNECTED);
        failures += fault != NULL;
        *answered += result.values != NULL;
        if (first.values)
            picture_destroy(result);
        else
            first = result;
    }
    picture_destroy(first);
    drawn_finish(&drawn);
    return failures;
}

static void every_legal_request_is_answered_rightly_or_refused_clearly(void **state)
{
    (void)state;
    const struct blurd_effect *const *effects = blurd_describe(executors[0].blurd, NULL);
    double idle = figure(executors[0].blurd, "memory.reserved_bytes");
    int failures = 0, answered = 0;
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++)
        failures += try_seed(effects, seed, &answered);
    print_message("%d of %d renders were answered\n", answered, (int)seed_count * executor_count);
    assert_int_equal(failures, 0);
    assert_true(seed_count < 100 || answered > (int)seed_count * executor_count * 2 / 3);

    EACH_EXECUTOR (e) {
        wait_until(figure(executors[e].blurd, "memory.reserved_bytes") == idle);
        assert_true(e >= EXECUTOR_GLES || process_peak_memory(executors[e].pid) < MAX_RESIDENT);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        test_before(EXECUTOR_GLES, every_legal_request_is_answered_rightly_or_refused_clearly),
        cmocka_unit_test(executors_exit_cleanly),
    };
    if (!getenv("BLURD_TEST_ALL"))
        seed_count = QUICK_SEEDS;
    if (argc > 1) {
        setenv("BLURD_TEST_ALL", "1", 1);
        first_seed = strtoull(argv[1], NULL, 10);
        seed_count = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    }
    if (argc > 3)
        most_pixels = (int)strtol(argv[3], NULL, 10);
    test_enter_sandbox();
    int megapixels = 1 + most_pixels / 20000;
    setenv("BLURD_LIMITS", text("memory=256,pixels=%d,work=%d", megapixels, 30 * megapixels), 1);
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
