/* Motion estimated from frames alone, against the truth of the project's own scenes. */
#include "pictures/stage.h"
#include "support/executors.h"

#include <math.h>
#include <stdlib.h>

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

/* Two scenes with a twelfth of their contrast. */
static void a_cut_is_found_in_dim_footage(void **state)
{
    (void)state;
    struct clip clip = film();
    struct stage other = stage_named("glide", WIDTH, HEIGHT);
    picture_destroy(clip.neighbours[0]);
    clip.neighbours[0] = stage_frame(&other, 0);
    for (int n = 0; n < 3 * 4 * WIDTH * HEIGHT; n++) {
        float *value = &(n % 3 == 2 ? clip.current : clip.neighbours[n % 3]).values[n / 3];
        *value = n / 3 % 4 == 3 ? 1 : 0.1F + *value / 12;
    }
    assert_scores(&clip, "velocity:previous=0,at=-0.4", picture_copy(clip.current), 52);
    assert_scores(&clip, "velocity:previous=0,at=-0.6", picture_copy(clip.neighbours[0]), 52);
    clip_destroy(&clip);
}

/* A crosshair, a row of strokes like text, and a solid bar. */
static bool is_hud(int x, int y)
{
    return (abs(x - 100) <= 8 && y / 2 == 30) || (abs(y - 60) <= 8 && x / 2 == 50) ||
           (x >= 20 && x < 90 && y >= 96 && y < 106 && (x % 7 < 2 || y % 5 == 1) && x % 21 < 17) ||
           (x >= 140 && x < 185 && y >= 10 && y < 20);
}

static void an_overlay_is_found_without_a_mask(void **state)
{
    (void)state;
    struct stage stage = stage_named("ball", WIDTH, HEIGHT);
    stage.actors[0].across = -13;
    stage.actors[0].down = 4;
    stage.actors[0].y = -150;
    stage.count = 1;
    struct picture frames[] = {stage_frame(&stage, -1), stage_frame(&stage, 1),
                               stage_frame(&stage, 0), stage_exposure(&stage, -0.25, 0.25),
                               stage_frame(&stage, -0.4)};
    for (int i = 0; i < COUNT_OF(frames) * WIDTH * HEIGHT; i++) {
        int x = i / COUNT_OF(frames) % WIDTH, y = i / COUNT_OF(frames) / WIDTH;
        if (is_hud(x, y))
            picture_set(frames[i % COUNT_OF(frames)], x, y, 0xffffffff);
    }
    static const char *const effects[] = {BLUR, "velocity:previous=0,at=-0.4",
                                          BLUR ",overlays=none"};
    for (int i = 0; i < COUNT_OF(effects) * EXECUTOR_COUNT; i++) {
        int which = i % COUNT_OF(effects), broken = 0;
        struct picture result =
            render(executors[i / COUNT_OF(effects)].blurd, frames[2],
                   (struct recipe){effects[which], .images = frames}, STRAIGHT8);
        for (int n = 0; n < WIDTH * HEIGHT; n++)
            broken += is_hud(n % WIDTH, n / WIDTH) && result.values[4 * n + 2] < 0.8F;
        double psnr = picture_difference(result, frames[3 + which % 2]).psnr;
        print_message("%d pixels broken, %.1f dB  %s\n", broken, psnr, effects[which]);
        assert_true(which == 2 ? broken > 20 : broken == 0 && psnr > (which ? 24.5 : 30));
        picture_destroy(result);
    }
    for (int i = 0; i < COUNT_OF(frames); i++)
        picture_destroy(frames[i]);
}

/* What comes in at one edge, and what leaves at the other, shows in only one of the frames. */
static void a_pan_leaves_no_seam(void **state)
{
    (void)state;
    struct picture sample = picture_sample(640, 400), frames[3];
    for (int i = 0; i < 3; i++)
        frames[i] = picture_crop(sample, 100 + 12 * i, 170, WIDTH, HEIGHT);
    assert_int_equal(
        count_below_psnr(frames[2],
                         (struct recipe){"velocity:previous=0,at=-0.5", .images = frames},
                         STRAIGHT8, frames[1], 40),
        0);
    for (int i = 0; i < 3; i++)
        picture_destroy(frames[i]);
    picture_destroy(sample);
}

static struct blurd_buffer *run_on(struct blurd *blurd, const char *effect,
                                   struct blurd_buffer *input, const char *const *keys,
                                   struct blurd_buffer *const *images)
{
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_parse(effect, NULL);
    for (; *keys; keys++)
        assert_true(blurd_chain_set_buffer(chain, 0, *keys, *images++, NULL));
    struct blurd_buffer *result = blurd_run(
        blurd,
        &(struct blurd_request){sizeof(struct blurd_request), chain, input,
                                .format = BLURD_FORMAT_RGBA32F, .alpha = BLURD_ALPHA_PREMULTIPLIED},
        &error);
    assert_done(result);
    blurd_chain_destroy(chain);
    return result;
}

static double score_and_destroy(struct blurd_buffer *result, struct picture truth)
{
    struct picture picture = picture_download(result);
    double psnr = picture_difference(picture, truth).psnr;
    picture_destroy(picture);
    blurd_buffer_destroy(result);
    return psnr;
}

/* The pan speeds up: it has gone 0, 4, 16 and 36 pixels, and half way between the middle two, 9. */
static void pairs_are_estimated_once_and_bend_the_paths(void **state)
{
    (void)state;
    struct picture sample = picture_sample(640, 400),
                   truth = picture_crop(sample, 109, 170, WIDTH, HEIGHT);
    EACH_EXECUTOR (e) {
        struct blurd *blurd = executors[e].blurd;
        struct blurd_buffer *frames[4], *pairs[3];
        for (int i = 0; i < 4; i++) {
            struct picture frame = picture_crop(sample, 100 + 4 * i * i, 170, WIDTH, HEIGHT);
            frames[i] = picture_upload(blurd, frame, BLURD_FORMAT_RGBA8, BLURD_ALPHA_OPAQUE);
            picture_destroy(frame);
            if (i > 0)
                pairs[i - 1] = run_on(blurd, "velocity:show=pair", frames[i],
                                      (const char *[]){"previous", NULL}, &frames[i - 1]);
        }
        const float *middle =
            (const float *)blurd_buffer_data(pairs[1]) + 4 * (WIDTH * HEIGHT / 2 + WIDTH / 2);
        assert_true(fabsf(middle[0] + 12) + fabsf(middle[1]) + fabsf(middle[2] - 12) +
                        fabsf(middle[3]) <
                    0.5F);
        const char *keys[] = {"next", "next-pair", "previous", "previous-pair", "outer-pair", NULL};
        struct blurd_buffer *images[] = {frames[2], pairs[1], frames[0], pairs[0], pairs[2]};
        double scores[3];
        for (int i = 0; i < 3; i++) {
            keys[(int[]){5, 2, 1}[i]] = NULL;
            scores[i] =
                score_and_destroy(run_on(blurd, "velocity:at=0.5", frames[1], keys, images), truth);
        }
        print_message("bent %.1f, straight %.1f, estimated anew %.1f\n", scores[0], scores[1],
                      scores[2]);
        assert_true(scores[0] > scores[1] + 12 && fabs(scores[1] - scores[2]) < 0.1);
        for (int i = 0; i < 7; i++)
            blurd_buffer_destroy(i < 4 ? frames[i] : pairs[i - 4]);
    }
    picture_destroy(sample);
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
        cmocka_unit_test(a_cut_is_found_in_dim_footage),
        cmocka_unit_test(an_overlay_is_found_without_a_mask),
        cmocka_unit_test(a_pan_leaves_no_seam),
        cmocka_unit_test(pairs_are_estimated_once_and_bend_the_paths),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
