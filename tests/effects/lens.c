/* The lens blur, and the scaled maps and masks that it brings. */
#include "support/executors.h"

#include <math.h>
#include <string.h>

/* Software GL takes long over depth, so those scenes are small. */
#define WIDTH 96
#define HEIGHT 64
#define RED 0xff0000ffU
#define BLUE 0x0000ffffU

static struct picture sample;

static void apertures_match_their_definitions(void **state)
{
    (void)state;
    static const char *const keys[] = {
        "0.4", "0.8,blades=3", "1.5", "3,blades=5,rotation=20",  "7.5", "13.9,blades=6",
        "14",  "14,blades=3",  "20",  "32,blades=4,rotation=45", "32",  "60,blades=7,rotation=-100",
        "128", "200,blades=3", "256", "256,blades=16",           "7.3", "10.5"};
    int count = 0;
    for (int i = 0; i < COUNT_OF(keys); i++) {
        struct recipe recipe = {text("lens:radius=%s", keys[i]), (enum blurd_edge)(i % 5 % 4),
                                i % 3 == 2};
        count += count_off_definition(sample, recipe, PREMULTIPLIED8, 49);
    }
    assert_int_equal(count, 0);
}

static void a_light_becomes_an_even_crisp_disc(void **state)
{
    (void)state;
    static const struct coding floats = {BLURD_FORMAT_RGBA32F, BLURD_ALPHA_PREMULTIPLIED};
    struct picture night = picture_flat(201, 201, 0xff);
    for (int i = 0; i < 9; i++)
        picture_set(night, 99 + i % 3, 99 + i / 3, 0xffffffff);
    for (int n = 0; n < 2 * EXECUTOR_COUNT; n++) {
        double radius = n % 2 ? 40 : 10, level = 9 / (M_PI * radius * radius), rim = n % 2 ? 8 : 3;
        struct picture result = render(executors[n / 2].blurd, night,
                                       (struct recipe){text("lens:radius=%g", radius)}, floats);
        for (int i = 0; i < picture_area(result); i++) {
            int x = i % 201, y = i / 201;
            double outside = hypot(x - 100, y - 100) - radius,
                   share = picture_at(result, x, y)[0] / level;
            if (share < (outside < -rim ? 0.97 : -1e-4) || share > (outside > rim ? 0.01 : 1.03))
                fail_msg("%s, radius %g: %g at %d/%d", executor_names[n / 2], radius, share, x, y);
        }
        picture_destroy(result);
    }
    picture_destroy(night);
}

static bool in_subject(double x, double y)
{
    return hypot(x - 0.5 * WIDTH, y - 0.5 * HEIGHT) < 20;
}

/* The picture where the subject is, and nothing elsewhere. */
static struct picture cut_out(struct picture picture)
{
    struct picture part = picture_create(WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        if (in_subject(x + 0.5, y + 0.5))
            memcpy(picture_at(part, x, y), picture_at(picture, x, y), 4 * sizeof(float));
    }
    return part;
}

static struct picture red_on_blue(void)
{
    struct picture picture = picture_create(WIDTH, HEIGHT);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            picture_set(picture, x, y, in_subject(x + 0.5, y + 0.5) ? RED : BLUE);
    }
    return picture;
}

/* One value for the subject and one for the rest, with pixels `ratio` times the picture's. */
static struct picture subject_map(int ratio, float subject, float rest)
{
    struct picture map = picture_flat(WIDTH / ratio, HEIGHT / ratio, 0xff);
    for (int y = 0; y < map.height; y++) {
        for (int i = 0; i < 3 * map.width; i++) {
            int x = i / 3;
            picture_at(map, x, y)[i % 3] =
                in_subject((x + 0.5) * ratio, (y + 0.5) * ratio) ? subject : rest;
        }
    }
    return map;
}

/* For two planes, what a thin lens shows is one's blur over the other's. */
static int count_off_two_planes(struct picture back, double focus, double least_psnr)
{
    struct picture red = picture_flat(WIDTH, HEIGHT, RED), front = cut_out(red),
                   depth = subject_map(1, 2, 8);
    struct picture input = reference_apply(back, (struct recipe){"over:image=0", .images = &front});
    double radii[] = {8 * fabs(1 - focus / 2), 8 * fabs(1 - focus / 8)};
    struct picture near = reference_apply(
        front, (struct recipe){text("lens:radius=%g pad:size=0", fmax(radii[0], 0.1))});
    struct picture truth = reference_apply(
        back,
        (struct recipe){text("lens:radius=%g over:image=0", fmax(radii[1], 0.1)), .images = &near});
    int count = count_below_psnr(
        input, (struct recipe){text("lens:radius=8,focus=%g,depth=f0", focus), .images = &depth},
        STRAIGHT8, truth, least_psnr);
    struct picture all[] = {red, front, depth, input, near, truth};
    for (int i = 0; i < COUNT_OF(all); i++)
        picture_destroy(all[i]);
    return count;
}

static void a_sharp_subject_has_no_halo_and_is_not_eaten(void **state)
{
    (void)state;
    struct picture input = red_on_blue(), depth = subject_map(1, 2, 8),
                   disparity = subject_map(1, 0.8F, 0.1F), maps[] = {depth, disparity};
    static const char *const effects[] = {"lens:radius=12,focus=2,depth=f0",
                                          "lens:radius=12,focus-at=48/32,depth=f1,nearer=more"};
    for (int i = 0; i < COUNT_OF(effects); i++)
        assert_int_equal(count_below_psnr(input, (struct recipe){effects[i], .images = maps},
                                          STRAIGHT8, input, 48),
                         0);
    picture_destroy(input);
    picture_destroy(depth);
    picture_destroy(disparity);
}

static void two_planes_match_a_thin_lens(void **state)
{
    (void)state;
    struct picture back = picture_sample(WIDTH, HEIGHT);
    assert_int_equal(count_off_two_planes(back, 2, 39) + count_off_two_planes(back, 3, 39) +
                         count_off_two_planes(back, 5, 39),
                     0);
    picture_destroy(back);
}

/* A wave's contrast tells the radius that was used. It has to change as steadily as the depth. */
static void a_floor_through_the_focus_has_no_bands(void **state)
{
    (void)state;
    struct picture floor = picture_flat(256, 400, 0xff), depth = picture_copy(floor);
    for (int i = 0; i < 3 * picture_area(floor); i++) {
        int x = i / 3 % 256, y = i / 3 / 256;
        picture_at(floor, x, y)[i % 3] = (float)(0.5 + 0.4 * cos(x * M_PI / 32));
        picture_at(depth, x, y)[i % 3] = (float)(1 / (0.01 + y / 200.0));
    }
    EACH_EXECUTOR (e) {
        struct picture result = render(
            executors[e].blurd, floor,
            (struct recipe){"lens:radius=24,focus=1,depth=f0", .images = &depth}, STRAIGHT16);
        for (int y = 30; y < 370; y++) {
            double phase = 24 * fabs(0.99 - y / 200.0) * M_PI / 32 + 1e-6;
            const float *pixel = picture_at(result, 128, y);
            assert_float_equal(pixel[0], 0.5 + 0.8 * j1(phase) / phase, 4 / 255.0);
            assert_float_equal(pixel[0], picture_at(result, 128, y - 1)[0], 1.2 / 255);
        }
        picture_destroy(result);
    }
    picture_destroy(floor);
    picture_destroy(depth);
}

static void pulling_focus_is_smooth(void **state)
{
    (void)state;
    struct picture input = picture_sample(WIDTH, HEIGHT), depth = subject_map(1, 2, 8), last = {0};
    EACH_EXECUTOR (e) {
        /* Each step changes the subject's radius by a twentieth of a pixel. That changes most
         * where a disc first leaves its own pixel, by 45 dB. */
        for (int step = 0; step < 400; step++) {
            const char *effect = text("lens:radius=10,depth=f0,focus=%g", 1.2 + step * 0.01);
            struct picture result = render(executors[e].blurd, input,
                                           (struct recipe){effect, .images = &depth}, STRAIGHT8);
            if (step > 0 && picture_difference(result, last).psnr < 44)
                fail_msg("%s jumps: %.1f dB", effect, picture_difference(result, last).psnr);
            picture_destroy(last);
            last = result;
        }
    }
    picture_destroy(last);
    picture_destroy(input);
    picture_destroy(depth);
}

static void small_maps_are_scaled_along_the_pictures_edges(void **state)
{
    (void)state;
    struct picture input = red_on_blue(), maps[] = {subject_map(4, 2, 8), subject_map(4, 0, 1)};
    static const char *const effects[] = {"lens:radius=6,focus=2,depth=f0",
                                          "lens:radius=6,mask=1,bleed=no"};
    for (int i = 0; i < COUNT_OF(effects); i++)
        assert_int_equal(count_below_psnr(input, (struct recipe){effects[i], .images = maps},
                                          STRAIGHT8, input, 48),
                         0);
    picture_destroy(input);
    picture_destroy(maps[0]);
    picture_destroy(maps[1]);
}

static void a_sky_at_any_distance_leaves_a_small_map_s_subject_sharp(void **state)
{
    (void)state;
    static const float skies[] = {1e4F, 1e10F, INFINITY, NAN};
    struct picture input = red_on_blue();
    for (int i = 0; i < 2 * COUNT_OF(skies); i++) {
        struct picture map = subject_map(4, 2, skies[i / 2]);
        const char *focus = i % 2 ? "focus=2" : "focus-at=48/32";
        struct recipe recipe = {text("lens:radius=6,%s,depth=f0", focus), .images = &map};
        assert_int_equal(count_below_psnr(input, recipe, STRAIGHT8, input, 48), 0);
        picture_destroy(map);
    }
    picture_destroy(input);
}

static void any_effect_takes_a_mask_of_another_size(void **state)
{
    (void)state;
    static const char *const effects[] = {"box:radius=3,mask=0", "gaussian:sigma=4,strength-map=0"};
    struct picture input = picture_sample(WIDTH, HEIGHT), ramps[3];
    for (int n = 0; n < 3; n++) {
        ramps[n] = picture_flat(WIDTH / 2 << n, HEIGHT / 2 << n, 0xff);
        for (int i = 0; i < 3 * picture_area(ramps[n]); i++)
            picture_at(ramps[n], i / 3, 0)[i % 3] =
                ((float)(i / 3 % ramps[n].width) + 0.5F) / (float)ramps[n].width;
    }
    for (int i = 0; i < COUNT_OF(effects); i++) {
        struct picture expected =
            reference_apply(input, (struct recipe){effects[i], .images = &ramps[1]});
        for (int n = 0; n < 3; n += 2)
            assert_int_equal(count_below_psnr(input,
                                              (struct recipe){effects[i], .images = &ramps[n]},
                                              STRAIGHT8, expected, 50),
                             0);
        picture_destroy(expected);
    }
    for (int n = 0; n < 3; n++)
        picture_destroy(ramps[n]);
    picture_destroy(input);
}

static void what_a_mask_leaves_out_adds_no_colour(void **state)
{
    (void)state;
    static const char *const blurs[] = {
        "lens:radius=20,blades=5",   "gaussian:sigma=10", "box:radius=7",
        "motion:length=40,angle=20", "zoom:amount=0.4",   "spin:angle=30,x=0.2"};
    struct picture input = red_on_blue(), mask = subject_map(1, 0, 1);
    for (int i = 0; i < COUNT_OF(blurs); i++) {
        struct recipe recipe = {text("%s,mask=0,bleed=no", blurs[i]), .images = &mask};
        assert_int_equal(count_below_psnr(input, recipe, STRAIGHT8, input, 55), 0);
    }
    picture_destroy(input);
    picture_destroy(mask);
}

static void highlights_brighten_only_what_was_clipped(void **state)
{
    (void)state;
    struct picture night = picture_flat(WIDTH, HEIGHT, 0x202020ff);
    for (int i = 0; i < 9; i++) {
        picture_set(night, 20 + i % 3, 30 + i / 3, 0xffffffff);
        picture_set(night, 70 + i % 3, 30 + i / 3, 0xc0c0c0ff);
    }
    EACH_EXECUTOR (e) {
        struct picture plain =
            render(executors[e].blurd, night, (struct recipe){"lens:radius=10"}, STRAIGHT8);
        struct picture lit = render(executors[e].blurd, night,
                                    (struct recipe){"lens:radius=10,highlights=0.8"}, STRAIGHT8);
        assert_true(picture_at(lit, 25, 31)[0] > picture_at(plain, 25, 31)[0] + 0.4);
        assert_float_equal(picture_at(lit, 75, 31)[0], picture_at(plain, 75, 31)[0], 1.1 / 255);
        picture_destroy(plain);
        picture_destroy(lit);
    }
    picture_destroy(night);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(apertures_match_their_definitions),
        cmocka_unit_test(a_light_becomes_an_even_crisp_disc),
        cmocka_unit_test(a_sharp_subject_has_no_halo_and_is_not_eaten),
        cmocka_unit_test(two_planes_match_a_thin_lens),
        cmocka_unit_test(a_floor_through_the_focus_has_no_bands),
        cmocka_unit_test(pulling_focus_is_smooth),
        cmocka_unit_test(small_maps_are_scaled_along_the_pictures_edges),
        cmocka_unit_test(a_sky_at_any_distance_leaves_a_small_map_s_subject_sharp),
        cmocka_unit_test(any_effect_takes_a_mask_of_another_size),
        cmocka_unit_test(what_a_mask_leaves_out_adds_no_colour),
        cmocka_unit_test(highlights_brighten_only_what_was_clipped),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    sample = picture_sample(480, 270);
    int failed = cmocka_run_group_tests(tests, executors_start, NULL);
    picture_destroy(sample);
    return failed;
}
