/* The main job, on a scene from Blender's Cycles that ships with the tests: three sharp frames, and
 * the middle one again with Cycles' own motion blur. scripts/scenes.py renders it, as `toys`. */
#include "support/test.h"

#include <stdlib.h>

#define TOYS "\"$SOURCE\"/tests/files/toys/"
#define EFFECT "velocity:engine=blender,shutter=0.5"

static double psnr(const char *first, const char *second)
{
    return strtod(
        shell(text("blurctl compare --json --min-psnr 0 %s %s | jq .psnr", first, second)), NULL);
}

/* Unblurred it scores 27.9 dB, and with Blender's Vector Blur 31.2. */
static void a_sequence_is_close_to_the_true_blur(void **state)
{
    (void)state;
    static const char *const backends[] = {"cpu", "gles"};
    for (int i = 0; i < COUNT_OF(backends); i++) {
        shell(text("blurctl --backend %s sequence " TOYS "f%%04d.exr %s%%04d.exr " EFFECT,
                   backends[i], backends[i]));
        double score = psnr(text("%s0010.exr", backends[i]), TOYS "truth.png");
        print_message("%.2f  %s\n", score, backends[i]);
        assert_true(score >= 38.4);
    }
    assert_true(psnr("cpu0010.exr", "gles0010.exr") >= 45);
}

static void a_frame_alone_is_close_to_it_too(void **state)
{
    (void)state;
    shell("blurctl --backend cpu apply " TOYS "f0010.exr alone.png " EFFECT);
    assert_true(psnr("alone.png", TOYS "truth.png") >= 37.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sequence_is_close_to_the_true_blur),
        cmocka_unit_test(a_frame_alone_is_close_to_it_too),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
