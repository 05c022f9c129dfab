/* Motion estimated from frames alone, against the truth of the project's own scenes. */
#include "pictures/stage.h"
#include "support/executors.h"

#include <math.h>

#define WIDTH 200
#define HEIGHT 120
#define BLUR "velocity:shutter=0.5,phase=-0.5,previous=0,next=1"
#define BAR 14

struct clip {
    struct stage stage;
    struct picture current, neighbours[2];
};

/* A disc crosses a background that pans. */
static struct clip film(void)
{
    struct clip clip = {stage_named("ball", WIDTH, HEIGHT)};
    clip.stage.actors[0].across = -7.5;
    clip.stage.actors[0].y = -150;
    clip.stage.actors[1].across = 14;
    clip.current = stage_frame(&clip.stage, 0);
    for (int i = 0; i < 2; i++)
        clip.neighbours[i] = stage_frame(&clip.stage, 2 * i - 1);
    return clip;
}

static void clip_destroy(struct clip *clip)
{
    picture_destroy(clip->current);
    for (int i = 0; i < 2; i++)
        picture_destroy(clip->neighbours[i]);
}

static void assert_scores(const struct clip *clip, const char *effects, struct picture truth,
                          double psnr)
{
    struct recipe recipe = {effects, .images = clip->neighbours};
    assert_int_equal(count_below_psnr(clip->current, recipe, STRAIGHT8, truth, psnr), 0);
    picture_destroy(truth);
}

static void an_exposure_and_a_frame_between_match_the_truth(void **state)
{
    (void)state;
    struct clip clip = film();
    assert_scores(&clip, BLUR, stage_exposure(&clip.stage, -0.25, 0.25), 34.5);
    assert_scores(&clip, "velocity:previous=0,at=-0.4", stage_frame(&clip.stage, -0.4), 25);
    clip_destroy(&clip);
}

static void so_they_do_from_either_side(void **state)
{
    (void)state;
    struct clip clip = film();
    assert_scores(&clip, "velocity:previous=0,shutter=0.5", stage_exposure(&clip.stage, -0.5, 0),
                  29.5);
    assert_scores(&clip, "velocity:next=1,at=0.3,shutter=0.4",
                  stage_exposure(&clip.stage, 0.1, 0.5), 27.5);
    assert_scores(&clip, "velocity:previous=0,next=1,at=0.6", stage_frame(&clip.stage, 0.6), 28);
    assert_scores(&clip, "velocity:previous=0,at=-1", stage_frame(&clip.stage, -1), 55);
    clip_destroy(&clip);
}

static void a_cut_leaves_no_ghost(void **state)
{
    (void)state;
    struct clip clip = film();
    uint64_t seed = 4;
    picture_destroy(clip.neighbours[0]);
    clip.neighbours[0] = picture_noise(WIDTH, HEIGHT, true, &seed);
    assert_scores(&clip, "velocity:previous=0", picture_copy(clip.current), 55);
    assert_scores(&clip, "velocity:previous=0,at=-0.4", picture_copy(clip.current), 55);
    assert_scores(&clip, BLUR, stage_exposure(&clip.stage, -0.25, 0.25), 31);
    clip_destroy(&clip);
}

static void a_duplicate_or_a_flash_takes_the_other_frame(void **state)
{
    (void)state;
    static const float gains[] = {1, 2.5F};
    for (int i = 0; i < COUNT_OF(gains); i++) {
        struct clip clip = film();
        for (int n = 0; n < 4 * WIDTH * HEIGHT; n++)
            clip.neighbours[0].values[n] =
                fminf(gains[i] * (i ? clip.neighbours[0] : clip.current).values[n], 1);
        assert_scores(&clip, BLUR, stage_exposure(&clip.stage, -0.25, 0.25), 31);
        clip_destroy(&clip);
    }
}

static void a_fade_moves_nothing(void **state)
{
    (void)state;
    struct clip clip = film();
    for (int n = 0; n < 4 * WIDTH * HEIGHT; n++) {
        for (int i = 0; i < 2; i++)
            clip.neighbours[i].values[n] = clip.current.values[n] * (n % 4 == 3 ? 1
                                                                     : i        ? 0.92F
                                                                                : 0.96F);
    }
    assert_scores(&clip, BLUR, picture_copy(clip.current), 45);
    clip_destroy(&clip);
}

static void black_bars_stay_black_and_a_mask_keeps_an_overlay(void **state)
{
    (void)state;
    struct stage stage = stage_named("glide", WIDTH, HEIGHT);
    stage.actors[0].down = 9;
    struct picture frames[] = {stage_frame(&stage, -1), stage_frame(&stage, 1),
                               picture_flat(WIDTH, HEIGHT, 0xffffffff), stage_frame(&stage, 0)};
    for (int i = 0; i < COUNT_OF(frames) * WIDTH * HEIGHT; i++) {
        int which = i % COUNT_OF(frames), x = i / COUNT_OF(frames) % WIDTH,
            y = i / COUNT_OF(frames) / WIDTH;
        if (which != 2 && (y < BAR || y >= HEIGHT - BAR))
            picture_set(frames[which], x, y, 0xff);
        if (x / 20 == 3 && y / 20 == 3)
            picture_set(frames[which], x, y, which == 2 || (x + y) % 2 ? 0xff : 0xffff00ff);
    }
    struct picture truth = stage_exposure(&stage, -0.25, 0.25);
    EACH_EXECUTOR (e) {
        struct picture result =
            render(executors[e].blurd, frames[3], (struct recipe){BLUR ",mask=2", .images = frames},
                   STRAIGHT8);
        static const int parts[][4] = {
            {0, 0, WIDTH, BAR}, {0, HEIGHT - BAR, WIDTH, BAR}, {60, 60, 20, 20}};
        for (int i = 0; i < COUNT_OF(parts); i++) {
            struct picture actual =
                picture_crop(result, parts[i][0], parts[i][1], parts[i][2], parts[i][3]);
            struct picture expected =
                picture_crop(frames[3], parts[i][0], parts[i][1], parts[i][2], parts[i][3]);
            assert_close(actual, expected, 2, executor_names[e]);
            picture_destroy(actual);
            picture_destroy(expected);
        }
        /* Neither leaves a trace in the picture beside it. */
        static const int borders[][4] = {
            {20, BAR, 160, 6}, {20, HEIGHT - BAR - 6, 160, 6}, {56, 80, 28, 4}};
        for (int i = 0; i < COUNT_OF(borders); i++) {
            const int *box = borders[i];
            struct picture actual = picture_crop(result, box[0], box[1], box[2], box[3]),
                           expected = picture_crop(truth, box[0], box[1], box[2], box[3]);
            print_message("%.1f\n", picture_difference(actual, expected).psnr);
            assert_true(picture_difference(actual, expected).psnr > 26);
            picture_destroy(actual);
            picture_destroy(expected);
        }
        assert_true(picture_difference(result, frames[3]).psnr < 35);
        picture_destroy(result);
    }
    for (int i = 0; i < COUNT_OF(frames); i++)
        picture_destroy(frames[i]);
    picture_destroy(truth);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exposure_and_a_frame_between_match_the_truth),
        cmocka_unit_test(so_they_do_from_either_side),
        cmocka_unit_test(a_cut_leaves_no_ghost),
        cmocka_unit_test(a_duplicate_or_a_flash_takes_the_other_frame),
        cmocka_unit_test(a_fade_moves_nothing),
        cmocka_unit_test(black_bars_stay_black_and_a_mask_keeps_an_overlay),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
