/* Requests that are under way together, whose transfers overlap on GLES. */
#include "support/executors.h"

#include <poll.h>
#include <signal.h>
#include <string.h>

#define FRAMES 8

struct tally {
    int done, timed;
};

static void count(void *user, const struct blurd_result *result)
{
    struct tally *tally = user;
    assert_null(result->error);
    tally->done++;
    tally->timed += result->gpu_nanoseconds > 0;
}

static void check_executor(int e, const char *effect, enum blurd_format format)
{
    struct blurd *blurd = executors[e].blurd;
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_parse(effect, &error);
    struct blurd_buffer *inputs[FRAMES], *outputs[FRAMES];
    struct tally tally = {0};
    daemon_freeze(&executors[e]);
    for (int i = 0; i < FRAMES; i++) {
        struct picture picture = picture_sample(150 + i / 2, 90);
        picture_set(picture, 9 * i, 40, 0xff00ffff);
        inputs[i] = picture_upload(blurd, picture, format, BLURD_ALPHA_PREMULTIPLIED);
        outputs[i] = picture_upload(blurd, picture, format, BLURD_ALPHA_PREMULTIPLIED);
        picture_destroy(picture);
        struct blurd_request request = {
            .size = sizeof request, .chain = chain, .input = inputs[i], .output = outputs[i]};
        assert_done(blurd_submit(blurd, &request, count, &tally, &error));
    }
    kill(executors[e].pid, SIGCONT);
    while (tally.done < FRAMES && poll(&(struct pollfd){blurd_fd(blurd), POLLIN, 0}, 1, 120000))
        assert_done(blurd_dispatch(blurd, &error));
    assert_int_equal(tally.done, FRAMES);
    assert_int_equal(tally.timed > 0, e >= EXECUTOR_GLES);

    for (int i = 0; i < FRAMES; i++) {
        struct blurd_request request = {.size = sizeof request,
                                        .chain = chain,
                                        .input = inputs[i],
                                        .format = format,
                                        .alpha = BLURD_ALPHA_PREMULTIPLIED};
        struct blurd_buffer *alone = blurd_run(blurd, &request, &error);
        assert_done(alone);
        assert_memory_equal(blurd_buffer_data(alone), blurd_buffer_data(outputs[i]),
                            blurd_buffer_size(alone));
        blurd_buffer_destroy(alone);
        blurd_buffer_destroy(inputs[i]);
        blurd_buffer_destroy(outputs[i]);
    }
    blurd_chain_destroy(chain);
}

static void each_gets_what_it_would_alone(void **state)
{
    (void)state;
    EACH_EXECUTOR (e) {
        check_executor(e, "motion:length=9,angle=20", BLURD_FORMAT_BGRA8);
        check_executor(e, "box:radius=2,region=9/9/30/30,region=90/50/30/30", BLURD_FORMAT_RGBA16);
    }
}

static void compute_shaders_need_gles_3_1(void **state)
{
    (void)state;
    assert_contains(blurd_get_info(executors[EXECUTOR_COMPUTE].blurd, NULL)->device,
                    "compute shaders");
    if (!strstr(blurd_get_info(executors[EXECUTOR_GLES].blurd, NULL)->device, "llvmpipe"))
        skip();
    expect_shell(1, "need OpenGL ES 3.1",
                 "MESA_GLES_VERSION_OVERRIDE=3.0 blurd --backend gles --shaders compute");
    expect_shell(0, "fragment shaders",
                 "MESA_GLES_VERSION_OVERRIDE=3.0 blurctl --backend gles info");
    expect_shell(0, "the GPU drew for", "blurctl --backend gles bench --size 8x8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gets_what_it_would_alone),
        cmocka_unit_test(compute_shaders_need_gles_3_1),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, executors_start_all, NULL);
}
