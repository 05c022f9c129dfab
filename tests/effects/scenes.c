/* Per-object motion blur and depth of field on outside scenes, through blurctl. */
#include "support/executors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double score_effect(int executor, const char *scene, const char *input, const char *effect,
                           const char *truth)
{
    const char *blurctl = text("blurctl --socket \"$OLDPWD\"/%s", executors[executor].socket);
    /* A transparent film is scored over grey. */
    const char *flatten = strstr(scene, "cutout")
                              ? text("%s apply - - --format ppm --background 808080", blurctl)
                              : "cat";
    return strtod(shell(text("cd \"$SHARED\"/scenes/%s && %s <%s >\"$OLDPWD\"/truth && "
                             "%s apply %s - %s | %s | "
                             "%s compare --json --min-psnr 0 - \"$OLDPWD\"/truth | jq .psnr",
                             scene, flatten, truth, blurctl, input, effect, flatten, blurctl)),
                  NULL);
}

static double score(int executor, const char *scene, const char *input, const char *keys,
                    const char *truth)
{
    return score_effect(executor, scene, input, text("velocity:%s", keys), truth);
}

static void assert_scores(const char *keys, const char *truth, double least_mean, double least)
{
    static const char *const scenes[] = {"ball", "scroller", "crossing", "propeller"};
    EACH_EXECUTOR (e) {
        double mean = 0, worst = INFINITY;
        for (int i = 0; i < COUNT_OF(scenes); i++) {
            double psnr = score(e, scenes[i], "current.png", keys, truth);
            print_message("%s %.1f  ", scenes[i], psnr);
            mean += psnr / COUNT_OF(scenes);
            worst = fmin(worst, psnr);
        }
        print_message("mean %.1f  %s\n", mean, executor_names[e]);
        assert_true(mean >= least_mean && worst >= least);
    }
}

static void two_frames_with_depth(void **state)
{
    (void)state;
    assert_scores("map=velocity.flo,depth=depth.png,previous=previous.png", "truth-trailing.png",
                  50.8, 41.2);
}

static void two_frames_without_depth(void **state)
{
    (void)state;
    assert_scores("map=velocity.flo,previous=previous.png", "truth-trailing.png", 50.8, 41.2);
}

static void one_frame(void **state)
{
    (void)state;
    assert_scores("map=velocity.flo,depth=depth.png,phase=-0.5", "truth-centred.png", 40, 37);
}

static void the_middlebury_middle_frame(void **state)
{
    (void)state;
    EACH_EXECUTOR (e) {
        double psnr =
            score(e, "middlebury-grove3", "frame10.png",
                  "map=flow10.flo,scale=-1,previous=frame11.png,at=-0.5", "frame10i11.png");
        print_message("%.1f  %s\n", psnr, executor_names[e]);
        assert_true(psnr >= 32.5);
    }
}

/* The mean, and each scene's score. */
static double score_renders(int executor, const char *keys, double scores[6])
{
    static const char *const scenes[] = {"prop", "track", "fence", "ball", "sky", "lights"};
    double mean = 0;
    for (int i = 0; i < COUNT_OF(scenes); i++) {
        scores[i] = score(executor, text("../renders/%s", scenes[i]), "f0010.exr",
                          text("engine=blender,shutter=0.5%s", keys), "truth.png");
        print_message("%s %.1f  ", scenes[i], scores[i]);
        mean += scores[i] / COUNT_OF(scenes);
    }
    print_message("mean %.1f  %s\n", mean, executor_names[executor]);
    return mean;
}

static void frames_from_cycles(void **state)
{
    (void)state;
    static const double floors[] = {43.4, 41.1, 41.1, 43.7, 49.2, 36.4};
    EACH_EXECUTOR (e) {
        double one[6], two[6], three[6];
        assert_true(score_renders(e, "", one) >= 39);
        assert_true(score_renders(e, ",previous=f0009.exr", two) >= 41.8);
        assert_true(score_renders(e, ",previous=f0009.exr,next=f0011.exr", three) >= 42.7);
        for (int i = 0; i < COUNT_OF(one); i++)
            assert_true(three[i] >= floors[i] && two[i] > one[i] && three[i] > two[i] - 0.05);
    }
}

static void frames_with_shadows_reflections_cloth_and_hair(void **state)
{
    (void)state;
    static const char *const scenes[] = {"shadows", "showroom", "flag", "cutout"};
    static const double floors[] = {40.5, 39, 32.5, 44.3};
    EACH_EXECUTOR (e) {
        double mean = 0;
        for (int i = 0; i < COUNT_OF(scenes); i++) {
            double psnr[2];
            for (int three = 0; three < 2; three++)
                psnr[three] =
                    score(e, text("../renders/%s", scenes[i]), "f0010.exr",
                          three ? "engine=blender,shutter=0.5,previous=f0009.exr,next=f0011.exr"
                                : "engine=blender,shutter=0.5",
                          "truth.png");
            print_message("%s %.1f, from one frame %.1f  ", scenes[i], psnr[1], psnr[0]);
            assert_true(psnr[1] >= floors[i]);
            mean += psnr[1] / COUNT_OF(scenes);
        }
        double game = score(
            e, "../renders/game", "--linear f0001.png",
            "engine=three,map=v0001.exr,depth=z0001.exr,previous=f0000.png,previous-map=v0000.exr,"
            "next=f0002.png,next-map=v0002.exr,shutter=0.5,phase=-0.5",
            "truth.png");
        print_message("mean %.1f  game %.1f  %s\n", mean, game, executor_names[e]);
        assert_true(game >= 36.5);
    }
}

static void frames_with_no_vectors(void **state)
{
    (void)state;
    static const char *const pairs[] = {"Beanbags",  "DogDance",   "Grove2",
                                        "Hydrangea", "MiniCooper", "Walking"};
    static const char *const renders[] = {"prop", "track", "fence", "ball", "sky", "lights"};
    EACH_EXECUTOR (e) {
        double means[2] = {0};
        for (int i = 0; i < 12; i++) {
            double psnr =
                i < 6 ? score(e, text("../footage/%s", pairs[i]), "frame11.png",
                              "previous=frame10.png,at=-0.5", "frame10i11.png")
                      : score(e, text("../renders/%s", renders[i - 6]), "--linear f0010.png",
                              "previous=f0009.png,next=f0011.png,shutter=0.5,phase=-0.5",
                              "truth.png");
            print_message("%s %.1f  ", i < 6 ? pairs[i] : renders[i - 6], psnr);
            means[i / 6] += psnr / 6;
        }
        print_message("means %.2f and %.2f  %s\n", means[0], means[1], executor_names[e]);
        assert_true(means[0] >= 33.25 && means[1] >= 31.3);
    }
}

static void fast_things_between_two_frames(void **state)
{
    (void)state;
    static const char *const pairs[] = {"bike-trial",    "choreography", "e-bike",
                                        "kids-turning",  "mbike-santa",  "pole-vault",
                                        "speed-skating", "tackle"};
    EACH_EXECUTOR (e) {
        double mean = 0;
        for (int i = 0; i < COUNT_OF(pairs); i++)
            mean += score(e, text("../action/%s", pairs[i]), "frame11.png",
                          "previous=frame10.png,at=-0.5", "frame10i11.png") /
                    COUNT_OF(pairs);
        print_message("%.2f  %s\n", mean, executor_names[e]);
        assert_true(mean >= 26.15);
    }
}

static void depth_of_field_from_cycles(void **state)
{
    (void)state;
    EACH_EXECUTOR (e) {
        const char *lens = "lens:$(cat lens.txt)";
        double dof = score_effect(e, "../renders/dof", "f0010.exr", lens, "truth.png"),
               near = score_effect(e, "../renders/near", "f0010.exr", lens, "truth.png");
        print_message("dof %.2f  near %.2f  %s\n", dof, near, executor_names[e]);
        assert_true(dof >= 38 && near >= 33.6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_before(EXECUTOR_AVX2, two_frames_with_depth),
        test_before(EXECUTOR_AVX2, two_frames_without_depth),
        test_before(EXECUTOR_AVX2, one_frame),
        test_before(EXECUTOR_AVX2, frames_from_cycles),
        test_before(EXECUTOR_AVX2, frames_with_shadows_reflections_cloth_and_hair),
        test_before(EXECUTOR_AVX2, frames_with_no_vectors),
        test_before(EXECUTOR_AVX2, fast_things_between_two_frames),
        test_before(EXECUTOR_AVX2, depth_of_field_from_cycles),
        cmocka_unit_test(the_middlebury_middle_frame),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_require_shared();
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
