/* Accuracy on pictures that the project draws. It needs no codec and no outside file. */
#include "support/executors.h"

#include <math.h>

static struct picture sample, sprite;

static void blurs_match_their_definitions(void **state)
{
    (void)state;
    assert_int_equal(count_inaccurate_blurs(sample), 0);
}

static void chains_match_their_definitions(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "pad:size=20 motion:length=30,angle=15",
        "gaussian:sigma=6 over:image=0,left=40,top=30",
        "over:image=0,left=-20.25,top=280.5 motion:length=25",
        "box:radius=2 motion:length=20,angle=80 gaussian:sigma=4 pad:size=3 spin:angle=3",
        "pad:size=9 zoom:amount=0.2,alpha=keep",
    };
    int short_of_it = 0;
    for (int i = 0; i < 2 * COUNT_OF(chains); i++) {
        struct recipe recipe = {.effects = chains[i / 2], .linear = i % 2, .images = &sprite};
        short_of_it += count_inaccurate(sample, recipe, STRAIGHT8);
    }
    assert_int_equal(short_of_it, 0);
}

static void assert_classic_streak(struct picture input, int taps, double step_x, double step_y)
{
    struct recipe recipe = {.effects = text("motion:length=%.9g,angle=%.9g,phase=0,samples=%d",
                                            (taps - 1) * hypot(step_x, step_y),
                                            atan2(step_y, step_x) * 180 / M_PI, taps)};
    struct picture classic = reference_classic_streak(input, taps, step_x, step_y);
    assert_int_equal(count_below_psnr(input, recipe, STRAIGHT8, classic, 58), 0);
    picture_destroy(classic);
}

static void the_sprite_shader_is_reproduced(void **state)
{
    (void)state;
    assert_classic_streak(sprite, 16, 2, 0);
}

static void the_background_shader_is_reproduced(void **state)
{
    (void)state;
    assert_classic_streak(sample, 13, 1.7, -0.6);
}

static void the_impact_shader_is_reproduced(void **state)
{
    (void)state;
    struct picture classic = reference_classic_impact(sample);
    struct recipe recipe = {.effects = "zoom:amount=0.0563,alpha=keep"};
    assert_int_equal(count_below_psnr(sample, recipe, STRAIGHT8, classic, 47.5), 0);
    picture_destroy(classic);
}

static int set_up(void **state)
{
    sample = picture_sample(509, 317);
    sprite = picture_create(96, 64);
    for (int i = 0; i < picture_area(sprite); i++) {
        int x = i % sprite.width, y = i / sprite.width;
        double cover = fmin(fmax((22 - hypot(x - 30, y - 32)) / 3, 0), 1);
        picture_set(sprite, x, y, (y / 6 % 2 ? 0xf0402000 : 0x20c0ff00) | (uint32_t)(255 * cover));
    }
    return executors_start(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blurs_match_their_definitions),
        cmocka_unit_test(chains_match_their_definitions),
        cmocka_unit_test(the_sprite_shader_is_reproduced),
        cmocka_unit_test(the_background_shader_is_reproduced),
        cmocka_unit_test(the_impact_shader_is_reproduced),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, set_up, NULL);
}
