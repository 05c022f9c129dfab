/* GPUs that are smaller, poorer or slower than the one that the other tests run on. */
#include "support/executors.h"

#include <math.h>
#include <stdlib.h>

#define GLES "blurd --backend gles --shaders fragment"

static struct daemon cpu;

static struct picture render_frames(struct blurd *blurd, struct picture input, struct recipe recipe,
                                    struct coding coding)
{
    struct blurd_stream *stream = blurd_stream_create(blurd, NULL);
    struct blurd_chain *chain = recipe_chain(blurd, recipe);
    struct picture result = render_chain(blurd, input, chain, stream, coding);
    blurd_chain_destroy(chain);
    blurd_stream_destroy(stream);
    return result;
}

/* In a stream that keeps frames, which stays on the GPU wherever it can. */
static void assert_as_on(const struct daemon *usual, const struct daemon *odd, struct picture input,
                         struct recipe recipe, struct coding coding, double most_levels)
{
    recipe.effects = text("trail:frames=2 %s", recipe.effects);
    struct picture expected = render_frames(usual->blurd, input, recipe, coding);
    struct picture actual = render_frames(odd->blurd, input, recipe, coding);
    assert_close(actual, expected, most_levels, recipe_text(recipe));
    picture_destroy(actual);
    picture_destroy(expected);
}

/* As 1080p and 1440p are to textures of 4096 pixels. */
static void a_picture_that_fits_a_texture_can_be_blurred(void **state)
{
    (void)state;
    struct daemon usual = {0}, small = {0};
    daemon_start(&usual, GLES);
    daemon_start(&small, FAULTY_GPU "GPU_TEXTURE_SIDE=512 GPU_READS_WIDE=1 " GLES);
    struct picture input = picture_sample(480, 270), map = picture_flat(480, 270, 0xffc000ff);
    static const char *const effects[] = {
        "motion:length=64,angle=60", "motion:length=900,angle=20",
        "spin:angle=70,x=0",         "box:radius=100",
        "camera:to-x=90,to-angle=3", "velocity:map=f0,scale=6,method=smear"};
    static const struct coding codings[] = {{BLURD_FORMAT_RGBA8, BLURD_ALPHA_PREMULTIPLIED},
                                            {BLURD_FORMAT_RGBA16, BLURD_ALPHA_STRAIGHT},
                                            {BLURD_FORMAT_RGBA32F, BLURD_ALPHA_PREMULTIPLIED}};
    for (int i = 0; i < COUNT_OF(effects); i++)
        assert_as_on(&usual, &small, input, (struct recipe){effects[i], .images = &map},
                     codings[i % 3], i % 3 ? 0.1 : 1);
    /* The layers of an exposure outgrow such a texture, so the stream moves to the CPU. */
    assert_as_on(&cpu, &small, input, (struct recipe){"velocity:map=f0,scale=6", .images = &map},
                 codings[2], 0);

    struct picture wide = picture_sample(600, 40);
    struct recipe blur = {"motion:length=30,angle=60"};
    struct picture expected = render(cpu.blurd, wide, blur, STRAIGHT8);
    struct picture actual = render_frames(small.blurd, wide, blur, STRAIGHT8);
    assert_close(actual, expected, 0, "what fits no texture, and keeps no frames, on the CPU");
    const struct picture pictures[] = {input, map, wide, expected, actual};
    for (int i = 0; i < COUNT_OF(pictures); i++)
        picture_destroy(pictures[i]);
    daemon_stop(&small);
    daemon_stop(&usual);
}

static void deep_pixels_stay_exact_without_deep_textures(void **state)
{
    (void)state;
    struct daemon poor = {0};
    daemon_start(&poor, "env MESA_EXTENSION_OVERRIDE='-GL_EXT_texture_norm16 "
                        "-GL_OES_texture_float_linear' " GLES);
    uint64_t seed = 5;
    struct picture input = picture_create(90, 60);
    for (int i = 0; i < 4 * picture_area(input); i++)
        input.values[i] = i % 4 == 3 ? 1 : (float)random_below(&seed, 65536) / 65535;
    static const char *const effects[] = {"box:radius=0", "box:radius=13.5", "gaussian:sigma=9",
                                          "motion:length=9.5,angle=20,samples=4"};
    for (int i = 0; i < 4 * COUNT_OF(effects); i++) {
        struct recipe recipe = {effects[i / 4], (enum blurd_edge)(i % 4), .linear = i % 3 == 0};
        struct picture expected = render(cpu.blurd, input, recipe, STRAIGHT16);
        struct picture actual = render(poor.blurd, input, recipe, STRAIGHT16);
        /* Two 16-bit levels, for the two executors' rounding. */
        assert_close(actual, expected, i / 4 ? 2.0 / 257 : 0, recipe_text(recipe));
        picture_destroy(actual);
        picture_destroy(expected);
    }
    picture_destroy(input);
    daemon_stop(&poor);
}

/* Mesa truncates what a shader stores in half floats, unless the shader has rounded it. */
static void half_floats_do_not_darken_a_picture(void **state)
{
    (void)state;
    static const char *const shaders[] = {"fragment", "compute"};
    static const char *const effects[] = {"gaussian:sigma=9", "motion:length=40,angle=20",
                                          "velocity:map=f0,scale=9"};
    struct picture input = picture_sample(320, 200), map = picture_flat(320, 200, 0xffc000ff);
    for (int i = 0; i < COUNT_OF(shaders); i++) {
        struct daemon poor = {0};
        daemon_start(&poor, text("env MESA_EXTENSION_OVERRIDE=-GL_EXT_texture_norm16 "
                                 "blurd --backend gles --shaders %s",
                                 shaders[i]));
        for (int j = 0; j < COUNT_OF(effects); j++) {
            struct recipe recipe = {effects[j], .images = &map};
            struct picture expected = render(cpu.blurd, input, recipe, PREMULTIPLIED8);
            struct picture actual = render(poor.blurd, input, recipe, PREMULTIPLIED8);
            double levels = 0;
            for (int k = 0; k < 4 * picture_area(input); k++)
                levels += 255.0 * (actual.values[k] - expected.values[k]);
            levels /= 4 * (double)picture_area(input);
            print_message("%+.4f levels  %s, %s\n", levels, effects[j], shaders[i]);
            assert_true(fabs(levels) < 0.015);
            picture_destroy(actual);
            picture_destroy(expected);
        }
        daemon_stop(&poor);
    }
    picture_destroy(map);
    picture_destroy(input);
}

/* The whole of any pass here would keep it busy for over a second. Panfrost allows half of one. */
static void a_slow_gpu_is_given_little_at_a_time(void **state)
{
    (void)state;
    struct daemon slow = {0};
    daemon_start(&slow, FAULTY_GPU "GPU_PIXEL_MICROSECONDS=4 " GLES);
    struct picture input = picture_sample(640, 420), map = picture_flat(640, 420, 0xffc000ff);
    struct recipe recipe = {"velocity:map=f0,scale=9,method=smear", .images = &map};
    struct picture actual = render(slow.blurd, input, recipe, PREMULTIPLIED8);
    struct picture expected = render(cpu.blurd, input, recipe, PREMULTIPLIED8);
    assert_true(picture_difference(actual, expected).psnr > 50);
    assert_int_in_range(strtol(shell("cat gpu-most-queued"), NULL, 10), 1, 250000);
    const struct picture pictures[] = {input, map, expected, actual};
    for (int i = 0; i < COUNT_OF(pictures); i++)
        picture_destroy(pictures[i]);
    daemon_stop(&slow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_that_fits_a_texture_can_be_blurred),
        cmocka_unit_test(deep_pixels_stay_exact_without_deep_textures),
        cmocka_unit_test(half_floats_do_not_darken_a_picture),
        cmocka_unit_test(a_slow_gpu_is_given_little_at_a_time),
    };
    test_enter_sandbox();
    daemon_start(&cpu, "blurd --backend cpu");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&cpu);
    return failures;
}
