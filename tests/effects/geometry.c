#include "support/executors.h"

static struct picture sample;

static void crops_turns_and_flips_are_exact(void **state)
{
    (void)state;
    static const char *const chains[] = {"crop:left=13,top=7,width=50,height=31",
                                         "crop:left=130",
                                         "rotate:angle=90",
                                         "rotate:angle=180",
                                         "rotate:angle=-90",
                                         "rotate:angle=360",
                                         "flip:axis=x",
                                         "flip:axis=y",
                                         "rotate:angle=270 crop:top=9,width=1 flip:axis=x"};
    uint64_t seed = 1;
    struct picture noise = picture_noise(131, 77, true, &seed);
    for (int i = 0; i < COUNT_OF(chains); i++) {
        struct recipe recipe = {chains[i], (enum blurd_edge)(i % 4), i % 3 == 0};
        struct picture expected = reference_apply(noise, recipe);
        EACH_EXECUTOR (e) {
            struct picture actual = render(executors[e].blurd, noise, recipe, STRAIGHT8);
            assert_close(actual, expected, 0, chains[i]);
            picture_destroy(actual);
        }
        picture_destroy(expected);
    }
    picture_destroy(noise);
}

static void sharpen_matches_its_definition(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "sharpen:amount=1,sigma=1", "sharpen:amount=4,sigma=0.6", "sharpen:amount=0.5,sigma=12",
        "pad:size=6 sharpen:amount=2,sigma=2", "sharpen:amount=2,sigma=2,region=20/20/60/50"};
    int short_of_it = 0;
    for (int i = 0; i < COUNT_OF(chains); i++)
        short_of_it += count_off_definition(sample, (struct recipe){chains[i], .linear = i == 2},
                                            PREMULTIPLIED8, 50);
    assert_int_equal(short_of_it, 0);
}

/* The picture is flat wherever the mask is not black, so there is nothing to sharpen. */
static void sharpen_with_no_bleed_leaves_a_rough_mask_solid(void **state)
{
    (void)state;
    uint64_t seed = 1;
    struct picture mask = picture_noise(64, 48, true, &seed),
                   input = picture_flat(64, 48, 0x4080c0ff);
    for (int i = 0; i < picture_area(mask); i += 7) {
        picture_set(mask, i % 64, i / 64, 0x000000ff);
        picture_set(input, i % 64, i / 64, 0xff0000ff);
    }
    struct recipe recipe = {"sharpen:amount=2,mask=0,bleed=no", .images = &mask};
    assert_int_equal(count_below_psnr(input, recipe, PREMULTIPLIED8, input, 55), 0);
    picture_destroy(input);
    picture_destroy(mask);
}

static void expect_same(const char *effects, const char *plain)
{
    EACH_EXECUTOR (e) {
        struct picture actual =
            render(executors[e].blurd, sample, (struct recipe){effects}, STRAIGHT8);
        struct picture expected =
            render(executors[e].blurd, sample, (struct recipe){plain}, STRAIGHT8);
        assert_close(actual, expected, 1, effects);
        picture_destroy(actual);
        picture_destroy(expected);
    }
}

static void cover_keeps_its_focal_point_and_its_shape(void **state)
{
    (void)state;
    expect_same("resize:width=50,height=50,fit=cover,x=0", "resize:height=50 crop:width=50");
    expect_same("resize:width=50,height=50,fit=cover,x=0.6",
                "resize:height=50 crop:left=35,width=50");
    expect_same("resize:width=50,height=50,fit=cover,x=0.95", "resize:height=50 crop:left=50");
    expect_same("resize:width=100,height=20,fit=cover,y=1", "resize:width=100 crop:top=30");
    expect_same("resize:width=400,height=400,fit=cover", "crop:left=50,width=100");
    expect_same("resize:width=400,height=80,fit=cover", "crop:top=30,height=40");
}

static void percentages_are_of_the_effects_input(void **state)
{
    (void)state;
    expect_same("crop:left=10%,top=25%,width=50%,height=30",
                "crop:left=20,top=25,width=100,height=30");
    expect_same("pixelate:size=8,region=10%/20%/50%/30px/50%",
                "pixelate:size=8,region=20/20/100/30/15");
    expect_same("resize:width=100 box:radius=3,region=50%/0/50%/100%",
                "resize:width=100 box:radius=3,region=50/0/50/50");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crops_turns_and_flips_are_exact),
        cmocka_unit_test(sharpen_matches_its_definition),
        cmocka_unit_test(sharpen_with_no_bleed_leaves_a_rough_mask_solid),
        cmocka_unit_test(cover_keeps_its_focal_point_and_its_shape),
        cmocka_unit_test(percentages_are_of_the_effects_input),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    sample = picture_sample(200, 100);
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
