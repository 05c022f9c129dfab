/* Keyframes, the times between which an effect is on, and the library's queue of frames. */
#include "support/executors.h"

#include <math.h>

static struct picture sample;

static struct blurd_buffer *try_at(int executor, const char *effects, double clock,
                                   struct blurd_error *error)
{
    struct blurd *blurd = executors[executor].blurd;
    struct blurd_chain *chain = blurd_chain_parse(effects, error);
    struct blurd_request request = {
        sizeof request,
        chain,
        picture_upload(blurd, sample, BLURD_FORMAT_RGBA8, BLURD_ALPHA_OPAQUE),
        .format = BLURD_FORMAT_RGBA8,
        .clock = clock,
        .check_regions = true};
    struct blurd_buffer *result = blurd_run(blurd, &request, error);
    blurd_buffer_destroy(request.input);
    blurd_chain_destroy(chain);
    return result;
}

static struct picture render_at(int executor, const char *effects, double clock)
{
    struct blurd_error error;
    struct blurd_buffer *result = try_at(executor, effects, clock, &error);
    assert_done(result);
    struct picture picture = picture_download(result);
    blurd_buffer_destroy(result);
    return picture;
}

static void a_timed_effect_is_the_plain_one_of_that_time(void **state)
{
    (void)state;
    static const struct {
        const char *timed;
        double clock;
        const char *plain;
    } cases[] = {
        {"gaussian:sigma=2@1s~8@2s", 0, "gaussian:2"},
        {"gaussian:2@1s~8@2s", 1.25, "gaussian:3.5"},
        {"gaussian:2px @ 1 ~ 8px @ 2", 9, "gaussian:8"},
        {"gaussian:0@1:00~4@1:02.5~1@1:00:00", 61.25, "gaussian:2"},
        {"gaussian:0@0~8@200ms,ease=smooth", 0.05, "gaussian:1.25"},
        {"gaussian:1@0~5@0.3~9@1,ease=hold", 0.29, "gaussian:1"},
        {"gaussian:1@0~5@0.3~9@1,ease=hold", 0.7 - 0.4, "gaussian:5"},
        {"gaussian:1@0~1@1~6@1~6@2", 1, "gaussian:6"},
        {"pixelate:4@0~9@1", 0.3, "pixelate:6"},
        {"pixelate:8,region=10/10/40/40@0~50%/20/60/40@2", 1, "pixelate:8,region=45/15/50/40"},
        {"pixelate:8,region=10/10/40/40@0~900/10/40/40@1", 0.5, "pixelate:0"},
        {"pixelate:8,region=nowhere@0~10/10/40/40@1", 0.9, "pixelate:0"},
        {"frost:2,tint=00ff0000@0~ff000080@1", 0.5, "frost:2,tint=ff000040"},
        {"crop:left=0@0~50@1,width=90 flip", 0.5, "crop:left=25,width=90 flip"},
        {"gaussian:3,from=1,until=0:02", 0.99, "gaussian:0"},
        {"gaussian:3,from=1,until=0:02", 1, "gaussian:3"},
        {"gaussian:3,from=1,until=0:02", 2, "gaussian:0"},
        {"gaussian:3,from=1 box:2,region=9/9/50/50", 0, "box:2,region=9/9/50/50"},
        {"camera:x=7,angle=3,scale=1.1", 5,
         "camera:from-x=7,to-x=7,from-angle=3,to-angle=3,from-scale=1.1,to-scale=1.1"},
        {"camera:x=0@0~80@2,scale=1@0~2@2,exposure=0.25", 1,
         "camera:from-x=30,to-x=40,from-scale=1.375,to-scale=1.5"},
    };
    for (int i = 0; i < COUNT_OF(cases) * EXECUTOR_COUNT; i++) {
        int e = i % EXECUTOR_COUNT, n = i / EXECUTOR_COUNT;
        struct picture timed = render_at(e, cases[n].timed, cases[n].clock),
                       plain = render_at(e, cases[n].plain, 0);
        assert_close(timed, plain, 1, cases[n].timed);
        picture_destroy(timed);
        picture_destroy(plain);
    }
}

static void a_camera_blurs_along_the_bends_and_jumps_of_its_path(void **state)
{
    (void)state;
    static const char *const paths[][3] = {
        {"camera:x=0@0~20@0.5,y=0@0.5~20@1,exposure=1", "camera:to-x=20",
         "camera:from-x=20,to-x=20,to-y=20"},
        {"camera:x=0@0~20@0.5,ease=hold,exposure=1", "camera:to-x=0", "camera:from-x=20,to-x=20"}};
    for (int i = 0; i < 2 * EXECUTOR_COUNT; i++) {
        const char *const *path = paths[i % 2];
        struct picture actual = render_at(i / 2, path[0], 1),
                       expected = reference_apply(sample, (struct recipe){.effects = path[1]}),
                       second = reference_apply(sample, (struct recipe){.effects = path[2]});
        for (ptrdiff_t n = 0; n < 4 * picture_area(sample); n++)
            expected.values[n] = (expected.values[n] + second.values[n]) / 2;
        assert_true(picture_difference(actual, expected).psnr >= 45);
        picture_destroy(actual);
        picture_destroy(expected);
        picture_destroy(second);
    }
}

static void wrong_keyframes_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"gaussian:1@0~2", "the keyframe \"2\", which is not VALUE@TIME"},
        {"gaussian:1@0~", "is not VALUE@TIME"},
        {"gaussian:1@1:75", "is not VALUE@TIME"},
        {"gaussian:1@soon", "is not VALUE@TIME"},
        {"gaussian:1@2~2@1", "go back from 2 to 1 seconds"},
        {"gaussian:1@0~-3@9", "sigma=-3 is out of range"},
        {"gaussian:1,bleed=no@0", "bleed takes no keyframes"},
        {"gaussian:1,from=1@0", "from takes no keyframes"},
        {"gaussian:1,from=2,until=1", "until=1 is not after from=2"},
        {"resize:50,from=1", "unknown key \"from\""},
        {"crop:width=50%@0~20@1", "mix pixels and percentages"},
        {"box:9,region=0/0/9/9@0~0/0/9/9/2@1", "give radii in every keyframe"},
        {"box:9,region=500/0/9/9@0~600/0/9/9@1", "misses the 160x100 picture"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct blurd_error error;
        assert_null(try_at(EXECUTOR_CPU, cases[i][0], 0, &error));
        assert_contains(error.message, cases[i][1]);
    }
}

/* The sample, 6 pixels further on in each frame. */
static struct picture frame_number(int number)
{
    return picture_crop(sample, 6 * number, 0, 120, 100);
}

/* Pushes the frames with these numbers, and returns the result for the one that is wanted. */
static struct picture through_queue(const char *effects, bool live, const int numbers[3],
                                    int wanted, bool has_history)
{
    struct blurd *blurd = executors[EXECUTOR_CPU].blurd;
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_parse(effects, &error);
    struct blurd_queue *queue = blurd_queue_create(blurd, chain, live, &error);
    struct picture result = {0};
    int rendered = 0;
    for (int i = 0; i < 3 || blurd_queue_is_waiting(queue); i++) {
        struct picture picture = frame_number(numbers[i % 3]);
        struct blurd_frame frame = {
            sizeof frame, picture_upload(blurd, picture, BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT),
            .number = numbers[i % 3], .time = numbers[i % 3]};
        picture_destroy(picture);
        assert_done(blurd_queue_push(queue, i < 3 ? &frame : NULL, &error));
        assert_int_equal(blurd_buffer_is_idle(frame.input), i >= 3);
        blurd_buffer_destroy(frame.input);
        struct blurd_request request = {sizeof request, .format = BLURD_FORMAT_RGBA8};
        if (!blurd_queue_frame(queue, 0))
            continue;
        assert_done(blurd_queue_prepare(queue, &request, 0, &error));
        struct blurd_buffer *output = blurd_run(blurd, &request, &error);
        assert_done(output);
        assert_int_equal(blurd_queue_frame(queue, 0)->number, numbers[rendered++]);
        if (blurd_queue_frame(queue, 0)->number == wanted)
            result = picture_download(output);
        blurd_buffer_destroy(output);
    }
    assert_int_equal(rendered, 3);
    assert_int_equal(blurd_queue_has_history(queue), has_history);
    blurd_queue_destroy(queue);
    blurd_chain_destroy(chain);
    return result;
}

static void a_queue_gives_each_effect_the_neighbours_that_it_can_use(void **state)
{
    (void)state;
    static const struct {
        const char *effects, *by_hand;
        int numbers[3];
        bool live, has_history;
    } cases[] = {
        {"velocity:phase=-0.5", "velocity:phase=-0.5,previous=0,next=1", {1, 2, 3}},
        {"velocity:phase=-0.5", "velocity:phase=-0.5,previous=0", {1, 2, 3}, .live = true},
        {"velocity:phase=-0.5", "velocity:phase=-0.5,next=1", {0, 2, 3}},
        {"velocity:phase=-0.5", "gaussian:sigma=0", {0, 2, 4}},
        {"flip:axis=y velocity:phase=-0.5",
         "flip:axis=y velocity:phase=-0.5,previous=0,next=1",
         {1, 2, 3}},
        {"box:0@0~0@9 velocity:phase=-0.5",
         "velocity:phase=-0.5,previous=0",
         {1, 2, 3},
         .has_history = true},
        {"trail:frames=2,from=2", "accumulate:frame=0", {1, 2, 3}, .has_history = true},
    };
    struct picture current = frame_number(2), images[] = {frame_number(1), frame_number(3)};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct picture actual = through_queue(cases[i].effects, cases[i].live, cases[i].numbers, 2,
                                              cases[i].has_history),
                       expected =
                           render(executors[EXECUTOR_CPU].blurd, current,
                                  (struct recipe){cases[i].by_hand, .images = images}, STRAIGHT8);
        assert_close(actual, expected, 1, cases[i].by_hand);
        picture_destroy(actual);
        picture_destroy(expected);
    }
    picture_destroy(current);
    picture_destroy(images[0]);
    picture_destroy(images[1]);
}

static void a_connection_may_be_made_before_its_daemon(void **state)
{
    (void)state;
    struct blurd_error error;
    struct blurd *blurd = blurd_create(
        &(struct blurd_options){sizeof(struct blurd_options), .socket = "late.sock"}, &error);
    struct blurd_buffer *buffer =
        blurd_buffer_create(blurd, 8, 8, BLURD_FORMAT_NV12, BLURD_ALPHA_OPAQUE, &error);
    assert_false(blurd_keep_connected(blurd, &error));
    assert_int_equal(error.code, BLURD_ERROR_NO_DAEMON);
    for (int life = 0; life < 2; life++) {
        shell("blurd --backend cpu --socket late.sock >/dev/null 2>&1 & echo $! >pid");
        wait_until(blurd_keep_connected(blurd, NULL));
        assert_done(blurd_render(blurd, NULL, buffer, buffer, &error));
        assert_true(blurd_buffer_is_idle(buffer));
        shell("kill $(<pid); while [ -e late.sock ]; do sleep 0.02; done");
        wait_until(!blurd_dispatch(blurd, NULL));
    }
    blurd_buffer_destroy(buffer);
    blurd_disconnect(blurd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timed_effect_is_the_plain_one_of_that_time),
        cmocka_unit_test(a_camera_blurs_along_the_bends_and_jumps_of_its_path),
        cmocka_unit_test(wrong_keyframes_are_named),
        cmocka_unit_test(a_queue_gives_each_effect_the_neighbours_that_it_can_use),
        cmocka_unit_test(a_connection_may_be_made_before_its_daemon),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    sample = picture_sample(160, 100);
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
