/* `auto` on a driver that nobody has tried. `--device 0` has it accept a software renderer. */
#include "pictures/stage.h"
#include "support/executors.h"
#include "support/figures.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define WIDTH 120
#define HEIGHT 80
#define AUTO "blurd --device 0 2>log"
#define VELOCITY "velocity:map=f0,depth=f1"
/* A word that only the layered exposure's shaders have. */
#define LAYERS_ONLY "GPU_BAD_WORD=expose_plainly "

static struct daemon cpu;
static struct picture frames[3], images[2];

static void assert_as_on_cpu(const struct daemon *daemon, const char *effects, bool uses_gpu)
{
    struct recipe recipe = {effects, .images = images};
    struct picture expected = render(cpu.blurd, frames[0], recipe, STRAIGHT8);
    for (int i = 0; i < 2; i++) {
        double draws = figure(daemon->blurd, "gles.draws");
        struct picture actual = render(daemon->blurd, frames[0], recipe, STRAIGHT8);
        if (uses_gpu)
            assert_true(picture_difference(actual, expected).psnr >= 45);
        else
            assert_close(actual, expected, 0, effects);
        /* The first time includes the trial. */
        if (i > 0)
            assert_int_equal(figure(daemon->blurd, "gles.draws") > draws, uses_gpu);
        picture_destroy(actual);
    }
    picture_destroy(expected);
}

static void assert_says(const struct daemon *daemon, const char *reason)
{
    expect_shell(0, reason, "cat log");
    expect_shell(0, reason, text("blurctl --socket %s info", daemon->socket));
}

static void a_sound_driver_is_trusted(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, AUTO);
    assert_as_on_cpu(&daemon, "motion:length=20,angle=30", true);
    assert_as_on_cpu(&daemon, VELOCITY, true);
    assert_int_equal(blurd_get_info(daemon.blurd, NULL)->cpu_reason_count, 0);
    daemon_stop(&daemon);
}

static void a_method_that_comes_out_wrong_goes_to_the_cpu(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    shell("touch gpu-computes-nothing");
    daemon_start(&daemon, FAULTY_GPU AUTO " --shaders fragment");
    assert_as_on_cpu(&daemon, VELOCITY, false);
    assert_as_on_cpu(&daemon, "lens:radius=6,focus=3,depth=f1", false);
    assert_as_on_cpu(&daemon, "gaussian:sigma=5", true);
    assert_says(&daemon, "velocity blur: the GPU's test picture differs");
    assert_says(&daemon, "depth of field: the GPU's test picture differs");
    daemon_stop(&daemon);
    shell("rm gpu-computes-nothing");
}

static void so_does_one_that_does_not_compile(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    shell("touch gpu-miscompiles");
    daemon_start(&daemon, FAULTY_GPU LAYERS_ONLY AUTO);
    assert_as_on_cpu(&daemon, VELOCITY, false);
    assert_as_on_cpu(&daemon, VELOCITY ",method=smear", true);
    assert_says(&daemon, "velocity blur: the driver cannot compile a shader");
    daemon_stop(&daemon);
    shell("rm gpu-miscompiles");
}

static void a_gpu_that_draws_nothing_is_not_used(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    shell("touch gpu-draws-nothing");
    daemon_start(&daemon, FAULTY_GPU AUTO " --shaders fragment");
    assert_string_equal(blurd_get_info(daemon.blurd, NULL)->backend, "cpu");
    assert_as_on_cpu(&daemon, "motion:length=20,angle=30", false);
    assert_says(&daemon, "the GPU's test picture differs");
    daemon_stop(&daemon);
    shell("rm gpu-draws-nothing");
}

/* A stream's earlier frames start on the GPU, and have to follow it to the CPU. */
static void assert_trail_as_on_cpu(struct blurd *blurd, struct recipe second)
{
    struct blurd *blurds[] = {cpu.blurd, blurd};
    struct blurd_stream *streams[] = {blurd_stream_create(cpu.blurd, NULL),
                                      blurd_stream_create(blurd, NULL)};
    for (int frame = 0; frame < COUNT_OF(frames); frame++) {
        struct recipe recipe = frame == 1 ? second : (struct recipe){"trail:frames=3"};
        struct picture results[2];
        for (int i = 0; i < 2; i++) {
            struct blurd_chain *chain = recipe_chain(blurds[i], recipe);
            results[i] = render_chain(blurds[i], frames[frame], chain, streams[i], STRAIGHT8);
            blurd_chain_destroy(chain);
        }
        assert_close(results[1], results[0], 1, recipe.effects);
        for (int i = 0; i < 2; i++)
            picture_destroy(results[i]);
    }
    for (int i = 0; i < 2; i++)
        blurd_stream_destroy(streams[i]);
}

/* The shader that fails is the one that reads a picture as linear light. */
static void a_stream_leaves_a_gpu_that_fails_to_move_pixels(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    shell("touch gpu-miscompiles");
    daemon_start(&daemon, FAULTY_GPU "GPU_BAD_WORD='define IN_LINEAR 1' " AUTO);
    assert_trail_as_on_cpu(daemon.blurd, (struct recipe){"trail:frames=3", .linear = true});
    assert_says(&daemon, "moving pixels: the driver cannot compile a shader");
    daemon_stop(&daemon);
    shell("rm gpu-miscompiles");
}

static void without_gles_3_1_a_stream_s_velocity_runs_on_the_cpu(void **state)
{
    (void)state;
    struct daemon old = {0};
    daemon_start(&old, "env MESA_GLES_VERSION_OVERRIDE=3.0 blurd --backend gles 2>log");
    if (!blurd_get_info(old.blurd, NULL)->cpu_reason_count) {
        daemon_stop(&old);
        skip(); /* only Mesa pretends to be old */
    }
    assert_says(&old, "velocity blur: the GPU's driver lacks OpenGL ES 3.1");
    assert_as_on_cpu(&old, "motion:length=40,angle=30 zoom:amount=0.1 box:radius=9", true);
    assert_as_on_cpu(&old, "frost:sigma=9,region=10/10/60/50,corner=8", true);
    assert_trail_as_on_cpu(old.blurd,
                           (struct recipe){"trail:frames=3 " VELOCITY, .images = images});
    daemon_stop(&old);
}

static void others_are_served_while_a_shader_compiles(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    struct blurd_error error;
    shell("touch gpu-compiles-slowly");
    daemon_start(&daemon, FAULTY_GPU LAYERS_ONLY AUTO);
    struct blurd *other = daemon_connect(&daemon);
    struct outcomes outcomes = {0};
    struct blurd_chain *chain = recipe_chain(other, (struct recipe){VELOCITY, .images = images});
    struct blurd_buffer *buffer =
        picture_upload(other, frames[0], BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT);
    struct blurd_request request = {sizeof request, chain, buffer, buffer};
    assert_done(blurd_submit(other, &request, count_outcome, &outcomes, &error));
    wait_until(access("gpu-is-compiling", F_OK) == 0);
    assert_as_on_cpu(&daemon, "gaussian:sigma=5", true);
    assert_int_equal(figure(daemon.blurd, "requests.in_flight"), 1);
    struct blurd *hasty = daemon_connect(&daemon);
    struct blurd_chain *same = recipe_chain(hasty, (struct recipe){VELOCITY, .images = images});
    struct blurd_buffer *own =
        picture_upload(hasty, frames[0], BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT);
    assert_null(blurd_run(
        hasty, &(struct blurd_request){sizeof request, same, own, own, .deadline_ms = 200},
        &error));
    assert_int_equal(error.code, BLURD_ERROR_DEADLINE);
    blurd_buffer_destroy(own);
    blurd_chain_destroy(same);
    blurd_disconnect(hasty);
    shell("rm gpu-compiles-slowly");
    await_outcomes(other, &outcomes, 1);
    assert_int_equal(outcomes.codes[0], 1);
    blurd_buffer_destroy(buffer);
    blurd_chain_destroy(chain);
    blurd_disconnect(other);
    daemon_stop(&daemon);
}

static void a_short_command_on_a_file_loads_no_driver(void **state)
{
    (void)state;
    shell("rm -f gpu-was-loaded && printf 'P5 2 2 255 abcd' >small.pgm");
    shell(FAULTY_GPU "blurctl apply small.pgm out.pgm motion:3 && test ! -e gpu-was-loaded");
    shell(FAULTY_GPU "blurctl info && rm gpu-was-loaded");
}

/* Each example has to show whether its method ran at all. */
static void check_reports_each_method(void **state)
{
    (void)state;
    const char *report = expect_shell(0, "gles: ", "blurctl check --size 152x104");
    assert_contains(report, "depth of field");
    shell("touch gpu-computes-nothing");
    expect_shell(1, "",
                 FAULTY_GPU "blurctl check --size 152x104 >report; s=$?; cat report; exit $s");
    expect_shell(0, "",
                 "for m in 'velocity blur' 'in-betweens from' 'depth of field'; "
                 "do grep \"^$m.*DIFFERS\" report || exit; done");
    shell("rm gpu-computes-nothing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_driver_is_trusted),
        cmocka_unit_test(a_method_that_comes_out_wrong_goes_to_the_cpu),
        cmocka_unit_test(so_does_one_that_does_not_compile),
        cmocka_unit_test(a_gpu_that_draws_nothing_is_not_used),
        cmocka_unit_test(a_stream_leaves_a_gpu_that_fails_to_move_pixels),
        cmocka_unit_test(without_gles_3_1_a_stream_s_velocity_runs_on_the_cpu),
        cmocka_unit_test(others_are_served_while_a_shader_compiles),
        cmocka_unit_test(a_short_command_on_a_file_loads_no_driver),
        cmocka_unit_test(check_reports_each_method),
    };
    test_enter_sandbox();
    struct stage stage = stage_named("street", WIDTH, HEIGHT);
    for (int i = 0; i < COUNT_OF(frames); i++)
        frames[i] = stage_frame(&stage, i);
    images[0] = stage_velocity(&stage, 0);
    images[1] = stage_depth(&stage, 0);
    daemon_start(&cpu, "blurd --backend cpu");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&cpu);
    for (int i = 0; i < COUNT_OF(frames); i++)
        picture_destroy(frames[i]);
    for (int i = 0; i < COUNT_OF(images); i++)
        picture_destroy(images[i]);
    return failures;
}
