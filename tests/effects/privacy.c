/* What one client leaves in the executor's memory never shows in another's picture. */
#include "support/executors.h"

static const char *const effects[] = {
    "motion:length=60,angle=30",
    "motion:length=90,angle=80",
    "gaussian:sigma=9",
    "box:radius=30.5",
    "spin:angle=25",
    "zoom:amount=-0.4",
    "shake:trauma=1,time=1.21",
    "pad:size=33",
    "pixelate:size=7,region=9/9/50/50",
    "resize:width=70,height=90,fit=blur",
    "velocity:map=f0,previous=1",
};

static void a_clear_picture_stays_clear_after_a_white_one(void **state)
{
    (void)state;
    for (int i = 0; i < 2 * COUNT_OF(effects) * EXECUTOR_COUNT; i++) {
        const struct daemon *daemon = &executors[i % EXECUTOR_COUNT];
        int n = i / EXECUTOR_COUNT;
        struct recipe recipe = {effects[n / 2], n % 2 ? BLURD_EDGE_TRANSPARENT : BLURD_EDGE_CLAMP};
        struct blurd *other = daemon_connect(daemon);
        for (int second = 0; second < 2; second++) {
            int width = 200 - 3 * second, height = 120 - 5 * second;
            struct picture images[] = {picture_create(width, height),
                                       picture_flat(width, height, second ? 0 : 0xffffffff)};
            for (int at = 0; at < width * height / 2; at++)
                picture_at(images[0], at, 0)[0] = at % width < 90 ? 25 : 0;
            recipe.images = images;
            struct picture result =
                render(second ? other : daemon->blurd, images[1], recipe, STRAIGHT16);
            struct picture clear = picture_create(result.width, result.height);
            if (second)
                assert_close(result, clear, 0, recipe.effects);
            picture_destroy(clear);
            picture_destroy(result);
            picture_destroy(images[0]);
            picture_destroy(images[1]);
        }
        blurd_disconnect(other);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clear_picture_stays_clear_after_a_white_one),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
