/* Accuracy on a real photograph, Kodak's kodim05, borders included. */
#include "support/executors.h"

#include <stdlib.h>

static struct picture photo;

static void blurs_match_their_definitions(void **state)
{
    (void)state;
    assert_int_equal(count_inaccurate_blurs(photo) + count_inaccurate_moves(photo), 0);
}

static void zoom_stands_in_for_the_impact_shader(void **state)
{
    (void)state;
    struct picture classic = reference_classic_impact(photo);
    struct recipe recipe = {.effects = "zoom:amount=0.0563,alpha=keep"};
    assert_int_equal(count_below_psnr(photo, recipe, STRAIGHT8, classic, 44.5), 0);
    picture_destroy(classic);
}

static void the_main_job_runs_from_the_command_line(void **state)
{
    (void)state;
    struct picture expected =
        reference_apply(photo, (struct recipe){.effects = "motion:length=40,angle=30"});
    for (int gles = 0; gles < 2; gles++) {
        shell(text("blurctl --backend %s apply \"$SHARED\"/corpus/kodak/kodim05.png out.png "
                   "motion:length=40,angle=30",
                   gles ? "gles" : "cpu"));
        struct picture actual = picture_load(executors[0].blurd, "out.png");
        assert_true(picture_difference(actual, expected).psnr >= 54);
        picture_destroy(actual);
    }
    picture_destroy(expected);
}

static int set_up(void **state)
{
    executors_start(state);
    photo = picture_load(executors[0].blurd, text("%s/corpus/kodak/kodim05.png", getenv("SHARED")));
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_before(EXECUTOR_GLES, blurs_match_their_definitions),
        cmocka_unit_test(zoom_stands_in_for_the_impact_shader),
        cmocka_unit_test(the_main_job_runs_from_the_command_line),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_require_shared();
    return cmocka_run_group_tests(tests, set_up, NULL);
}
