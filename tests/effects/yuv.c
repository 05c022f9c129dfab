/* Planar YUV, and the curves of video and HDR. */
#include "reference/yuv.h"
#include "support/executors.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct picture sample, veiled;

static struct blurd_layout layout_for(struct picture picture, enum blurd_format format,
                                      struct blurd_colour colour)
{
    return (struct blurd_layout){sizeof(struct blurd_layout), (uint32_t)picture.width,
                                 (uint32_t)picture.height, format, .colour = colour};
}

static bool is_yuv(const struct blurd_buffer *buffer)
{
    return blurd_buffer_layout(buffer)->format >= BLURD_FORMAT_NV12;
}

static struct blurd_buffer *upload(int executor, struct picture picture, struct blurd_layout layout)
{
    struct blurd_error error;
    struct blurd_buffer *buffer =
        blurd_buffer_create_with(executors[executor].blurd, &layout, &error);
    assert_done(buffer);
    if (is_yuv(buffer))
        yuv_write(picture, blurd_buffer_layout(buffer), blurd_buffer_data(buffer), true);
    else
        picture_write(picture, blurd_buffer_layout(buffer), blurd_buffer_data(buffer));
    return buffer;
}

static struct picture download(const struct blurd_buffer *buffer, bool is_sited)
{
    return is_yuv(buffer)
               ? yuv_read(blurd_buffer_layout(buffer), blurd_buffer_data(buffer), is_sited)
               : picture_download(buffer);
}

/* Into `output`, or else into new pixels like the input's. */
static struct blurd_buffer *run(int executor, struct recipe recipe, struct blurd_buffer *input,
                                struct blurd_buffer *output)
{
    struct blurd_error error;
    struct blurd_chain *chain = recipe_chain(executors[executor].blurd, recipe);
    struct blurd_request request = {sizeof request,
                                    chain,
                                    input,
                                    output,
                                    blurd_buffer_layout(input)->format,
                                    blurd_buffer_layout(input)->alpha};
    output = blurd_run(executors[executor].blurd, &request, &error);
    assert_done(output);
    blurd_chain_destroy(chain);
    return output;
}

/* Returns the result's PSNR against the definition, when that is stored as the result is. */
static double score(int executor, struct picture picture, struct recipe recipe,
                    struct blurd_layout from, const struct blurd_layout *to, bool is_sited)
{
    struct blurd_buffer *input = upload(executor, picture, from);
    struct blurd_buffer *output =
        run(executor, recipe, input, to ? upload(executor, picture, *to) : NULL);
    struct picture given = download(input, is_sited);
    if (recipe.linear)
        apply_transfer(given, from.colour.transfer, true);
    struct picture ideal = reference_apply(
        given, (struct recipe){recipe.effects, recipe.edge, .images = recipe.images});
    if (recipe.linear)
        apply_transfer(ideal, (to ? to : &from)->colour.transfer, false);
    struct picture actual = download(output, false);
    if (is_yuv(output))
        yuv_write(ideal, blurd_buffer_layout(output), blurd_buffer_data(output), is_sited);
    else
        picture_write(ideal, blurd_buffer_layout(output), blurd_buffer_data(output));
    struct picture expected = download(output, false);
    double psnr = picture_difference(actual, expected).psnr;
    picture_destroy(given);
    picture_destroy(ideal);
    picture_destroy(actual);
    picture_destroy(expected);
    blurd_buffer_destroy(input);
    blurd_buffer_destroy(output);
    return psnr;
}

static void expect(struct picture picture, struct recipe recipe, struct blurd_layout from,
                   const struct blurd_layout *to, bool is_sited, double least)
{
    EACH_EXECUTOR (e) {
        double psnr = score(e, picture, recipe, from, to, is_sited);
        if (!(psnr >= least))
            fail_msg("%s, transfer %d, format %d to %d on %s: %.1f dB", recipe_text(recipe),
                     from.colour.transfer, from.format, (to ? to : &from)->format,
                     executor_names[e], psnr);
    }
}

static struct blurd_colour colour_number(int n)
{
    return (struct blurd_colour){BLURD_TRANSFER_BT709, n % 3, n / 2 % 2, n / 3 % 3};
}

static void every_format_is_blurred_as_rgb_would_be(void **state)
{
    (void)state;
    for (int i = 0; i < YUV_FORMATS; i++) {
        struct yuv_format format = yuv_format_at(i);
        struct picture picture =
            picture_crop(format.has_alpha ? veiled : sample, 60, 0, 70 - i / 4 % 2, 47 - i % 2);
        struct blurd_layout layout = layout_for(picture, format.format, colour_number(i));
        layout.alpha = i % 2;
        layout.stride = i % 3 ? 0 : 162;
        expect(picture, (struct recipe){.effects = "gaussian:sigma=1.5"}, layout, NULL, false,
               format.bits > 8 ? 62 : 52);
        expect(picture, (struct recipe){.effects = "flip:axis=x"}, layout, NULL, true,
               format.bits > 8 ? 62 : 52);
        picture_destroy(picture);
    }
}

static void every_kind_of_pass_takes_planes(void **state)
{
    (void)state;
    static const char *const effects[] = {
        "gaussian:sigma=9",
        "motion:length=9,angle=30",
        "motion:length=60,angle=70",
        "box:radius=18",
        "lens:radius=3",
        "pixelate:size=7,region=13/11/61/33,corner=9",
        "gaussian:sigma=5,mask=0",
        "over:image=0",
    };
    for (int i = 0; i < 2 * COUNT_OF(effects); i++)
        expect(sample, (struct recipe){effects[i / 2], i % 4, .images = &veiled},
               layout_for(sample, i % 2 ? BLURD_FORMAT_NV12 : BLURD_FORMAT_I420, colour_number(0)),
               NULL, false, 48);
}

static void yuv_and_rgb_convert_both_ways(void **state)
{
    (void)state;
    struct recipe copy = {.effects = "gaussian:sigma=0"};
    for (int i = 0; i < 9; i++) {
        struct blurd_layout yuv = layout_for(sample, yuv_format_at(i).format, colour_number(i)),
                            rgb = layout_for(sample, BLURD_FORMAT_RGBA16, colour_number(0)),
                            other = layout_for(sample, BLURD_FORMAT_I444P10, colour_number(i + 1));
        expect(sample, copy, yuv, &rgb, true, 65);
        expect(sample, copy, rgb, &yuv, true, 55);
        expect(sample, copy, yuv, &other, true, 62);
    }
}

static void light_is_linear_by_the_frame_s_own_curve(void **state)
{
    (void)state;
    for (enum blurd_transfer transfer = 0; transfer <= BLURD_TRANSFER_BT709; transfer++) {
        struct blurd_colour colour = {transfer, BLURD_MATRIX_BT2020};
        struct recipe recipe = {"box:radius=2", .linear = true};
        expect(sample, recipe, layout_for(sample, BLURD_FORMAT_P010, colour), NULL, false, 62);
        expect(veiled, recipe, layout_for(veiled, BLURD_FORMAT_RGBA16, colour), NULL, false, 65);
    }
}

static void white_over_hdr_is_reference_white(void **state)
{
    (void)state;
    struct picture white = picture_flat(8, 8, 0xffffffff);
    for (int i = 0; i < 2 * EXECUTOR_COUNT; i++) {
        struct blurd_colour colour = {BLURD_TRANSFER_PQ + i % 2, BLURD_MATRIX_BT2020};
        struct blurd_buffer *frame =
            upload(i / 2, sample, layout_for(sample, BLURD_FORMAT_P010, colour));
        run(i / 2, (struct recipe){"over:image=0", .images = &white}, frame, frame);
        /* BT.2408 has it at 58% of PQ's signal, and 75% of HLG's. */
        assert_float_equal(
            ((yuv_get(blurd_buffer_layout(frame), blurd_buffer_data(frame), 0, 3, 3) - 64) / 876.0),
            (i % 2 ? 0.75 : 0.58), 0.002);
        blurd_buffer_destroy(frame);
    }
    picture_destroy(white);
}

/* Random codes, so that most are past white, below black or out of the gamut. */
static void what_an_effect_leaves_alone_keeps_its_codes(void **state)
{
    (void)state;
    static const struct recipe recipes[] = {
        {.effects = "gaussian:sigma=0"},
        {"gaussian:sigma=0", .linear = true},
        {.effects = "gaussian:sigma=4,region=0/0/100%/7"},
        {"gaussian:sigma=4,mask=0", .linear = true, .images = &veiled},
        {"frost:sigma=4,mask=0", .images = &veiled},
    };
    uint64_t seed = 1;
    for (int i = 0; i < 2 * COUNT_OF(recipes) * EXECUTOR_COUNT; i++) {
        int e = i / 2 / COUNT_OF(recipes), top = i % 2 ? 1024 : 256;
        struct blurd_buffer *input = upload(
            e, sample,
            layout_for(sample, i % 2 ? BLURD_FORMAT_P010 : BLURD_FORMAT_I420, colour_number(0)));
        const struct blurd_layout *layout = blurd_buffer_layout(input);
        for (int n = 0; n < 3 * 60; n++)
            yuv_set(layout, blurd_buffer_data(input), n / 60, n % 60, n < 60 ? 74 : 37,
                    random_below(&seed, top));
        struct blurd_buffer *output = run(e, recipes[i / 2 % COUNT_OF(recipes)], input, NULL);
        for (int n = 0; n < 3 * 60; n++)
            assert_int_equal(
                yuv_get(layout, blurd_buffer_data(output), n / 60, n % 60, n < 60 ? 74 : 37),
                yuv_get(layout, blurd_buffer_data(input), n / 60, n % 60, n < 60 ? 74 : 37));
        blurd_buffer_destroy(input);
        blurd_buffer_destroy(output);
    }
}

static void levels_past_white_and_black_survive_every_effect(void **state)
{
    (void)state;
    static const char *const effects[] = {"gaussian:sigma=8",  "shake:trauma=1", "sharpen:amount=1",
                                          "resize:width=51",   "lens:radius=4",  "trail:frames=2",
                                          "velocity:shutter=1"};
    struct picture flat = picture_flat(64, 48, 0xff);
    for (int i = 0; i < 4 * COUNT_OF(effects) * EXECUTOR_COUNT; i++) {
        int e = i / 4 / COUNT_OF(effects), code = i % 2 ? 250 : 4;
        struct blurd *blurd = executors[e].blurd;
        struct recipe recipe = {effects[i / 4 % COUNT_OF(effects)], .linear = i / 2 % 2};
        struct blurd_chain *chain = recipe_chain(blurd, recipe);
        struct blurd_request request = {
            sizeof request, chain,
            upload(e, flat, layout_for(flat, BLURD_FORMAT_NV12, colour_number(0))),
            .format = BLURD_FORMAT_NV12, .stream = blurd_stream_create(blurd, NULL)};
        memset(blurd_buffer_data(request.input), code, (size_t)picture_area(flat));
        blurd_buffer_destroy(blurd_run(blurd, &request, NULL));
        struct blurd_buffer *output = blurd_run(blurd, &request, NULL);
        int got = yuv_get(blurd_buffer_layout(output), blurd_buffer_data(output), 0, 20, 20);
        if (got != code)
            fail_msg("%s on %s makes %d of %d", recipe_text(recipe), executor_names[e], got, code);
        blurd_buffer_destroy(output);
        blurd_buffer_destroy(request.input);
        blurd_stream_destroy(request.stream);
        blurd_chain_destroy(chain);
    }
    picture_destroy(flat);
}

static void damage_and_working_in_place_change_nothing(void **state)
{
    (void)state;
    struct recipe recipe = {.effects = "motion:length=7,angle=40"};
    EACH_EXECUTOR (e) {
        struct blurd_layout layout = layout_for(sample, BLURD_FORMAT_I420, colour_number(0));
        struct blurd_buffer *input = upload(e, sample, layout),
                            *output = run(e, recipe, input, NULL);
        struct blurd_chain *chain = recipe_chain(executors[e].blurd, recipe);
        for (int c = 0; c < 3; c++)
            yuv_set(blurd_buffer_layout(input), blurd_buffer_data(input), c, c ? 20 : 41,
                    c ? 15 : 31, 240);
        struct blurd_request request = {
            sizeof request,   chain, input, output, .damage = &(struct blurd_rect){41, 31, 1, 1},
            .damage_count = 1};
        assert_non_null(blurd_run(executors[e].blurd, &request, NULL));
        run(e, recipe, input, input);
        assert_true(yuv_difference(blurd_buffer_layout(input), blurd_buffer_data(input),
                                   blurd_buffer_data(output), 8) <= 1);
        blurd_chain_destroy(chain);
        blurd_buffer_destroy(input);
        blurd_buffer_destroy(output);
    }
}

static void wrong_layouts_are_named(void **state)
{
    (void)state;
    static const struct {
        struct blurd_layout layout;
        const char *message;
    } cases[] = {
        {{.flipped = true}, "cannot be flipped"},
        {{.colour.matrix = 7}, "7 is not a matrix"},
        {{.more_planes = {{64, 7}}}, "stride of a later plane is 7"},
        {{.more_planes = {{4090, 8}}}, "smaller than its description"},
        {{.more_planes = {{UINT64_MAX, 8}}}, "smaller than its description"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct blurd_error error;
        struct blurd_layout layout = cases[i].layout;
        layout.size = sizeof layout;
        layout.width = layout.height = 8;
        layout.format = BLURD_FORMAT_NV12;
        int fd = memfd_create("planes", MFD_CLOEXEC);
        assert_int_equal(ftruncate(fd, 4096), 0);
        struct blurd_buffer *buffer = blurd_buffer_import(executors->blurd, fd, &layout, &error);
        assert_false(blurd_render(executors->blurd, NULL, buffer, buffer, &error));
        assert_contains(error.message, cases[i].message);
        blurd_buffer_destroy(buffer);
        close(fd);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_is_blurred_as_rgb_would_be),
        cmocka_unit_test(every_kind_of_pass_takes_planes),
        cmocka_unit_test(yuv_and_rgb_convert_both_ways),
        cmocka_unit_test(light_is_linear_by_the_frame_s_own_curve),
        cmocka_unit_test(white_over_hdr_is_reference_white),
        cmocka_unit_test(what_an_effect_leaves_alone_keeps_its_codes),
        test_before(EXECUTOR_COMPUTE, levels_past_white_and_black_survive_every_effect),
        cmocka_unit_test(damage_and_working_in_place_change_nothing),
        cmocka_unit_test(wrong_layouts_are_named),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    sample = picture_sample(278, 80);
    /* It fades out downward, and its last rows are clear. */
    veiled = picture_copy(sample);
    for (ptrdiff_t i = 0; i < 4 * picture_area(veiled); i++) {
        ptrdiff_t row = i / 4 / veiled.width;
        veiled.values[i] *= row < 60 ? 1 - (float)row / 75 : 0;
    }
    return cmocka_run_group_tests(tests, executors_start_all, NULL);
}
