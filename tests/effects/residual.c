/* What a map leaves out or holds in another form: shadows, sparks, rain, small maps and masks. */
#include "pictures/stage.h"
#include "support/executors.h"

#include <math.h>

#define WIDTH 240
#define HEIGHT 136
#define SUB_FRAMES 64
#define FILM "velocity:map=f0,previous=1,next=2,shutter=0.5,phase=-0.5"

/* A disc that writes no vectors: it multiplies the ground by `gain`, and adds `glow`. */
struct passer {
    double x, y, radius, across, down, gain, glow;
};

static struct picture passed_over(const struct stage *ground, struct passer passer, double time)
{
    struct picture frame = stage_frame(ground, time);
    for (int i = 0; i < picture_area(frame); i++) {
        int x = i % WIDTH, y = i / WIDTH;
        double apart =
            hypot(x - passer.x - time * passer.across, y - passer.y - time * passer.down);
        double cover = fmin(fmax(passer.radius + 0.5 - apart, 0), 1);
        for (int c = 0; c < 3; c++) {
            float *value = &picture_at(frame, x, y)[c];
            *value += (float)(cover * (*value * (passer.gain - 1) + passer.glow));
        }
    }
    return frame;
}

/* The default has to be `gain` dB nearer to the truth than the vectors alone. */
static void assert_followed(double ground_speed, struct passer passer, double gain)
{
    struct stage ground = {WIDTH, HEIGHT, .count = 1, .actors = {{.across = ground_speed}}};
    struct picture truth = picture_create(WIDTH, HEIGHT), current = passed_over(&ground, passer, 0);
    struct picture images[] = {stage_velocity(&ground, 0), passed_over(&ground, passer, -1),
                               passed_over(&ground, passer, 1)};
    for (int n = 0; n < SUB_FRAMES; n++) {
        struct picture frame = passed_over(&ground, passer, ((n + 0.5) / SUB_FRAMES - 0.5) / 2);
        for (ptrdiff_t i = 0; i < 4 * picture_area(truth); i++)
            truth.values[i] += frame.values[i] / SUB_FRAMES;
        picture_destroy(frame);
    }
    struct recipe recipe = {FILM, .images = images};
    struct picture fast =
        render(executors[EXECUTOR_CPU].blurd, current,
               (struct recipe){FILM ",quality=fast", .images = images}, STRAIGHT8);
    assert_int_equal(count_below_psnr(current, recipe, STRAIGHT8, truth,
                                      picture_difference(fast, truth).psnr + gain),
                     0);
    /* The ground in the middle of a large shadow, and far from it, is as the vectors leave it. */
    for (int i = 0; passer.radius > 30 && i < 2 * EXECUTOR_COUNT; i++) {
        struct picture result = render(executors[i / 2].blurd, current, recipe, STRAIGHT8);
        int left = i % 2 ? 16 : (int)passer.x - 8, top = (int)passer.y - 8;
        struct picture own = picture_crop(result, left, top, 16, 16),
                       plain = picture_crop(fast, left, top, 16, 16);
        assert_close(own, plain, 2, "the ground");
        picture_destroy(own);
        picture_destroy(plain);
        picture_destroy(result);
    }
    for (int i = 0; i < COUNT_OF(images); i++)
        picture_destroy(images[i]);
    picture_destroy(fast);
    picture_destroy(current);
    picture_destroy(truth);
}

static void a_shadow_is_blurred_and_the_ground_under_it_is_not(void **state)
{
    (void)state;
    assert_followed(0, (struct passer){130, 68, 40, 16, 4, 0.35, 0}, 3);
    assert_followed(6, (struct passer){130, 68, 40, -10, 6, 0.35, 0}, 1);
}

static void so_is_a_spark(void **state)
{
    (void)state;
    assert_followed(0, (struct passer){120, 30, 1, 14, -11, 0, 1}, 4);
}

static void a_drop_of_one_pixel_leaves_a_streak_and_a_wrong_vector_none(void **state)
{
    (void)state;
    struct picture frame = picture_flat(96, 64, 0xff),
                   images[] = {picture_flat(96, 64, 0xff), picture_flat(96, 64, 0xff0000ff)};
    for (int i = 0; i < 2; i++) {
        picture_set(frame, 21 + 50 * i, 40, 0xffffffff);
        picture_at(images[0], 21 + 50 * i, 40)[1] = 20;
    }
    picture_at(images[1], 21, 40)[0] = 0.5F;
    EACH_EXECUTOR (e) {
        struct picture result =
            render(executors[e].blurd, frame,
                   (struct recipe){"velocity:map=f0,depth=f1", .images = images}, STRAIGHT8);
        for (int y = 23; y < 39; y++)
            assert_float_equal(picture_at(result, 21, y)[0], 0.05, 0.02);
        assert_float_equal(picture_at(result, 71, 40)[0], 1, 0);
        picture_destroy(result);
    }
    picture_destroy(frame);
    picture_destroy(images[0]);
    picture_destroy(images[1]);
}

/* As a game renders it: from every other pixel. */
static struct picture halved(struct picture picture, float scale)
{
    struct picture half = picture_create(picture.width / 2, picture.height / 2);
    for (int i = 0; i < 4 * picture_area(half); i++) {
        int x = i / 4 % half.width, y = i / 4 / half.width;
        half.values[i] =
            picture_at(picture, 2 * x + y % 2, 2 * y + x % 2)[i % 4] * (i % 4 < 3 ? scale : 1);
    }
    picture_destroy(picture);
    return half;
}

static void a_small_map_and_depth_are_enlarged(void **state)
{
    (void)state;
    struct stage stage = stage_named("ball", WIDTH, HEIGHT);
    struct picture current = stage_frame(&stage, 0), truth = stage_exposure(&stage, -1, 0);
    struct picture images[] = {halved(stage_velocity(&stage, 0), 0.5F),
                               halved(stage_depth(&stage, 0), 1), stage_frame(&stage, -1)};
    struct recipe recipe = {"velocity:map=f0,depth=f1,previous=2", .images = images};
    assert_int_equal(count_below_psnr(current, recipe, STRAIGHT8, truth, 44), 0);
    for (int i = 0; i < COUNT_OF(images); i++)
        picture_destroy(images[i]);
    picture_destroy(truth);
    picture_destroy(current);
}

static void each_engine_s_map_gives_the_same_picture(void **state)
{
    (void)state;
    static const struct {
        const char *keys;
        float x, y, rest, still;
    } engines[] = {{"engine=three", 2.0F / WIDTH, -2.0F / HEIGHT, 0, 0},
                   {"engine=unreal", 1.0F / WIDTH, -1.0F / HEIGHT, 0.5F, 0.5F},
                   {"engine=godot", -1.0F / WIDTH, -1.0F / HEIGHT, 0, -1},
                   {"rest=3", 1, 1, 3, 3}};
    struct stage stage = stage_named("ball", WIDTH, HEIGHT);
    struct picture current = stage_frame(&stage, 0), map = stage_velocity(&stage, 0);
    struct picture expected = render(executors[EXECUTOR_CPU].blurd, current,
                                     (struct recipe){"velocity:map=f0", .images = &map}, STRAIGHT8);
    for (int n = 0; n < COUNT_OF(engines); n++) {
        struct picture stored = picture_copy(map);
        for (int i = 0; i < picture_area(map); i++) {
            float *vector = picture_at(stored, i, 0);
            bool moves = vector[0] != 0;
            vector[0] = moves ? vector[0] * engines[n].x + engines[n].rest : engines[n].still;
            vector[1] = moves ? vector[1] * engines[n].y + engines[n].rest : engines[n].still;
        }
        struct recipe recipe = {text("velocity:map=f0,%s", engines[n].keys), .images = &stored};
        assert_int_equal(count_below_psnr(current, recipe, STRAIGHT8, expected, 50), 0);
        picture_destroy(stored);
    }
    picture_destroy(expected);
    picture_destroy(map);
    picture_destroy(current);
}

/* A red panel lies over a blue scene that pans. */
static void a_masked_panel_leaves_no_ghost(void **state)
{
    (void)state;
    struct picture frame = picture_flat(96, 64, 0x0000ffff),
                   images[] = {picture_flat(96, 64, 0xff0000ff), picture_flat(96, 64, 0xffffffff)};
    for (int i = 0; i < 400; i++) {
        picture_set(frame, 40 + i % 20, 20 + i / 20, 0xff0000ff);
        picture_set(images[1], 40 + i % 20, 20 + i / 20, 0xff);
    }
    struct recipe recipe = {"velocity:map=f0,scale=24,mask=1,bleed=no", .images = images};
    assert_int_equal(count_below_psnr(frame, recipe, STRAIGHT8, frame, 55), 0);
    picture_destroy(frame);
    picture_destroy(images[0]);
    picture_destroy(images[1]);
}

static void neighbours_go_through_earlier_effects(void **state)
{
    (void)state;
    struct blurd *blurd = executors[EXECUTOR_CPU].blurd;
    struct stage stage = stage_named("ball", WIDTH, HEIGHT);
    struct picture current = stage_frame(&stage, 0),
                   images[] = {stage_velocity(&stage, 0), stage_frame(&stage, -1)};
    struct recipe blur = {"gaussian:sigma=1.5"};
    struct picture blurred = render(blurd, current, blur, STRAIGHT16),
                   prepared[] = {images[0], render(blurd, images[1], blur, STRAIGHT16)};
    struct picture expected =
        render(blurd, blurred, (struct recipe){"velocity:map=f0,previous=1", .images = prepared},
               STRAIGHT8);
    struct recipe recipe = {"gaussian:sigma=1.5 velocity:map=f0,previous=1", .images = images};
    assert_int_equal(count_below_psnr(current, recipe, STRAIGHT8, expected, 48), 0);
    const struct picture made[] = {current, images[0], images[1], blurred, prepared[1], expected};
    for (int i = 0; i < COUNT_OF(made); i++)
        picture_destroy(made[i]);
}

static void a_lens_follows_the_blur_through_a_mask_or_a_resize(void **state)
{
    (void)state;
    struct blurd *blurd = executors[EXECUTOR_CPU].blurd;
    struct stage stage = stage_named("ball", WIDTH, HEIGHT);
    struct picture current = stage_frame(&stage, 0),
                   images[] = {stage_velocity(&stage, 0), stage_depth(&stage, 0),
                               picture_flat(WIDTH, HEIGHT, 0xffffffff)};
    for (int i = 0; i < picture_area(current); i++)
        picture_at(images[1], i, 0)[0] = picture_at(images[0], i, 0)[0] > 0 ? 1 : 4;
#define BLUR "velocity:map=f0,depth=f1"
#define LENS " lens:radius=3,focus=4,depth=f1"
    struct picture expected =
        render(blurd, current, (struct recipe){BLUR LENS, .images = images}, STRAIGHT8);
    static const char *const chains[] = {
        BLUR ",mask=2" LENS, BLUR " box:radius=0.001" LENS,
        BLUR " resize:width=480,enlarge=yes lens:radius=6,focus=4,depth=f1 resize:width=240"};
    for (int i = 0; i < COUNT_OF(chains); i++) {
        struct picture result =
            render(blurd, current, (struct recipe){chains[i], .images = images}, STRAIGHT8);
        double psnr = picture_difference(result, expected).psnr;
        print_message("%.1f  %s\n", psnr, chains[i]);
        assert_true(psnr >= (i < 2 ? 55 : 38));
        picture_destroy(result);
    }
    for (int i = 0; i < COUNT_OF(images); i++)
        picture_destroy(images[i]);
    picture_destroy(expected);
    picture_destroy(current);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shadow_is_blurred_and_the_ground_under_it_is_not),
        cmocka_unit_test(so_is_a_spark),
        cmocka_unit_test(a_drop_of_one_pixel_leaves_a_streak_and_a_wrong_vector_none),
        cmocka_unit_test(a_small_map_and_depth_are_enlarged),
        cmocka_unit_test(each_engine_s_map_gives_the_same_picture),
        cmocka_unit_test(a_masked_panel_leaves_no_ghost),
        cmocka_unit_test(neighbours_go_through_earlier_effects),
        cmocka_unit_test(a_lens_follows_the_blur_through_a_mask_or_a_resize),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
