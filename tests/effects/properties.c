/* The conventions that every effect keeps, tried on seeded random pictures and parameters. */
#include "support/executors.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define TRIALS 150

static uint64_t seed;

static int random_side(void)
{
    static const int limits[] = {1, 2, 9, 40, 150};
    return 1 + random_below(&seed, limits[random_below(&seed, COUNT_OF(limits))]);
}

/* As likely to be tiny as huge. */
static double random_scale(double low, double high)
{
    return exp(random_between(&seed, log(low), log(high)));
}

static const char *random_blur(void)
{
    double x = random_between(&seed, -1, 2), y = random_unit(&seed);
    double angle = random_below(&seed, 4) ? random_between(&seed, -360, 360) : 90 * (int)(4 * y);
    switch (random_below(&seed, 9)) {
    case 6: {
        /* Compilers differ in the order in which they evaluate a call's arguments. */
        double scale = random_scale(0.5, 3);
        return text("camera:to-x=%g,from-angle=%g,to-scale=%g", random_scale(0.1, 300),
                    angle * y * y, scale);
    }
    case 7:
        return text("shake:trauma=%g,time=%g", y, angle);
    case 8:
        return text("gaussian:sigma=%g,region=%g/0/%g/30,corner=%g", random_scale(0.5, 50), x,
                    40 * y, 9 * y);
    case 0:
        return text("zoom:amount=%g,x=%g,y=%g", random_scale(1e-3, 0.9) * (angle < 0 ? -1 : 1), x,
                    y);
    case 1:
        return text("spin:angle=%g,x=%g,y=%g", random_scale(0.1, 360), x, y);
    case 2:
        return text("gaussian:sigma=%g", random_scale(0.05, 2048));
    case 3:
        return text("box:radius=%g", random_scale(0.05, 2048));
    default:
        return text("motion:length=%g,angle=%g,phase=%g", random_scale(0.05, 4096), angle, -y);
    }
}

/* `edges` is how many of the edge modes to choose from. */
static struct recipe random_recipe(int edges)
{
    static char effects[200];
    snprintf(effects, sizeof effects, "%s", random_blur());
    enum blurd_edge edge = (enum blurd_edge)random_below(&seed, edges);
    return (struct recipe){.effects = effects, .edge = edge, .linear = !random_below(&seed, 4)};
}

static struct picture random_picture(bool opaque)
{
    int width = random_side(), height = random_side();
    return picture_noise(width, height, opaque, &seed);
}

static void assert_renders(struct picture input, struct recipe recipe, struct coding coding,
                           struct picture expected, double most_levels)
{
    EACH_EXECUTOR (e) {
        struct picture actual = render(executors[e].blurd, input, recipe, coding);
        assert_close(actual, expected, most_levels,
                     text("%s: %s", executor_names[e], recipe_text(recipe)));
        picture_destroy(actual);
    }
}

static void zero_strength_changes_nothing(void **state)
{
    (void)state;
    static const char *const idle[] = {"",
                                       "motion:length=0,angle=33",
                                       "motion:length=0,samples=5",
                                       "zoom:amount=0",
                                       "pad:size=0",
                                       "zoom:amount=0,alpha=keep",
                                       "gaussian:sigma=0",
                                       "box:radius=0",
                                       "spin:angle=0",
                                       "camera",
                                       "shake:trauma=0,time=3,border=hide",
                                       "frost:sigma=0",
                                       "frost:strength=0,tint=ff0000,noise=1",
                                       "box:radius=4,region=-9/0/9/9"};
    for (int trial = 0; trial < 4 * COUNT_OF(idle); trial++) {
        struct recipe recipe = random_recipe(4);
        recipe.effects = idle[trial % COUNT_OF(idle)];
        struct picture input = random_picture(false);
        assert_renders(input, recipe, STRAIGHT8, input, 0);
        picture_destroy(input);
    }
}

static void frost_s_dither_rounds_away_on_a_flat_colour(void **state)
{
    (void)state;
    for (uint32_t level = 0; level < 256; level += 3) {
        struct picture flat =
            picture_flat(48, 48, 0x01010100 * level + 0x00010200 * (level < 254) + 255);
        assert_renders(flat, (struct recipe){"frost", .linear = level % 2}, STRAIGHT8, flat, 0);
        assert_renders(flat, (struct recipe){"frost:sigma=2", .linear = true}, PREMULTIPLIED8, flat,
                       0);
        picture_destroy(flat);
    }
}

static void a_flat_colour_stays_exactly_flat(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint32_t colour = (uint32_t)(random_unit(&seed) * 0x1p32) | (trial % 2 ? 255 : 1);
        int width = random_side(), height = random_side();
        struct picture flat = picture_flat(width, height, colour);
        assert_renders(flat, random_recipe(3), trial % 4 == 1 ? PREMULTIPLIED8 : STRAIGHT8, flat,
                       0);
        picture_destroy(flat);
    }
}

/* Many equal weights round the same way in fixed point, by an amount that depends on the level. */
static void every_level_stays_flat(void **state)
{
    (void)state;
    static const char *const effects[] = {
        "motion:length=30.9,angle=45",
        "motion:length=33,angle=45",
        "motion:length=37.9,angle=18.435",
        "motion:length=23.9",
        "motion:length=60,angle=30",
        "motion:length=700,angle=50",
        "motion:length=32,angle=45,samples=64",
        "gaussian:sigma=2.9",
        "gaussian:sigma=30",
        "frost:sigma=2.2152",
        "frost:sigma=8",
        "frost:sigma=20.66",
        "frost:sigma=23.65",
        "gaussian:sigma=2.9 frost:sigma=12.8",
        "motion:length=254,samples=128",
        "motion:length=63,angle=37,samples=15",
        "motion:length=30.9,angle=45 motion:length=30.9,angle=135",
        "motion:length=30,angle=45 frost:sigma=20",
        "motion:length=20 motion:length=60,angle=30 motion:length=20,angle=90",
        "zoom:amount=0.5",
        "spin:angle=40",
        "shake:trauma=1,time=2"};
    for (uint32_t level = 0; level < 256; level += 3) {
        struct picture flat =
            picture_flat(72, 72, 0x01010100 * level + 0x00010200 * (level < 254) + 255);
        for (int i = 0; i < COUNT_OF(effects); i++) {
            struct picture actual = render(executors[EXECUTOR_CPU].blurd, flat,
                                           (struct recipe){effects[i]}, PREMULTIPLIED8);
            assert_close(actual, flat, 0, effects[i]);
            picture_destroy(actual);
        }
        picture_destroy(flat);
    }
}

static void black_stays_exactly_zero_in_floats(void **state)
{
    (void)state;
    static const struct coding floats = {BLURD_FORMAT_RGBA32F, BLURD_ALPHA_PREMULTIPLIED};
    struct picture clear = picture_flat(72, 72, 0);
    for (int angle = 0; angle < 90; angle += 10) {
        struct recipe recipe = {text("motion:length=30,angle=%d", angle)};
        struct picture actual = render(executors[EXECUTOR_CPU].blurd, clear, recipe, floats);
        assert_close(actual, clear, 0, recipe.effects);
        picture_destroy(actual);
    }
    picture_destroy(clear);
}

/* Sixteen-bit pixels take floats. Rounding to eight bits accounts for half a level. */
static void fixed_point_agrees_with_floats(void **state)
{
    (void)state;
    static const struct coding deep = {BLURD_FORMAT_RGBA16, BLURD_ALPHA_PREMULTIPLIED};
    static const char *const then[] = {
        "", " frost:sigma=1,noise=1",
        " frost:sigma=0,contrast=2 frost:sigma=0,contrast=2 frost:sigma=0,contrast=2",
        " frost:sigma=4,saturation=1.5,tint=ff800040", " spin:angle=5"};
    for (int trial = 0; trial < 2 * TRIALS; trial++) {
        struct picture noise = random_picture(trial % 2);
        struct picture input =
            render(executors[EXECUTOR_CPU].blurd, noise, (struct recipe){""}, PREMULTIPLIED8);
        struct recipe recipe = random_recipe(4);
        recipe.effects = text("%s%s", recipe.effects, then[random_below(&seed, COUNT_OF(then))]);
        recipe.linear = false;
        struct coding bytes = {trial % 3 ? BLURD_FORMAT_RGBA8 : BLURD_FORMAT_BGRA8,
                               BLURD_ALPHA_PREMULTIPLIED};
        struct picture expected = render(executors[EXECUTOR_CPU].blurd, input, recipe, deep);
        for (int e = EXECUTOR_CPU; e < EXECUTOR_GLES; e++) {
            struct picture actual = render(executors[e].blurd, input, recipe, bytes);
            assert_close(actual, expected, 0.75,
                         text("%s: %s", executor_names[e], recipe_text(recipe)));
            picture_destroy(actual);
        }
        picture_destroy(expected);
        picture_destroy(input);
        picture_destroy(noise);
    }
}

/* White noise is the worst case for every shortcut, so this catches gross faults, such as a wrong
 * edge at 1x1. The accuracy tests hold the fine tolerances. */
static void tiny_and_odd_sizes_follow_the_definition(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct picture input = random_picture(trial % 2);
        struct recipe recipe = random_recipe(4);
        struct picture expected = reference_apply(input, recipe);
        EACH_EXECUTOR (e) {
            struct picture actual = render(executors[e].blurd, input, recipe, STRAIGHT8);
            double psnr = picture_difference(actual, expected).psnr;
            if (psnr < 36)
                fail_msg("%s: %dx%d %s: %.1f dB", executor_names[e], input.width, input.height,
                         recipe_text(recipe), psnr);
            picture_destroy(actual);
        }
        picture_destroy(expected);
        picture_destroy(input);
    }
}

/* Green pixels among transparent ones that are stored as magenta. */
static void assert_stays_green(struct blurd *blurd, struct recipe recipe, int width, int height)
{
    struct blurd_error error;
    struct blurd_buffer *buffer =
        blurd_buffer_create(blurd, width, height, BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT, &error);
    uint8_t(*pixels)[4] = blurd_buffer_data(buffer);
    for (int i = 0; i < width * height; i++)
        memcpy(pixels[i], i % 7 < 2 ? "\0\xff\0\xff" : "\xff\0\xff\0", 4);
    struct blurd_chain *chain = recipe_chain(blurd, recipe);
    assert_done(blurd_render(blurd, chain, buffer, buffer, &error));
    for (int i = 0; i < width * height; i++) {
        if (pixels[i][3] && memcmp(pixels[i], "\0\xff\0", 3) != 0)
            fail_msg("%s: pixel %d is %d,%d,%d,%d", recipe_text(recipe), i, pixels[i][0],
                     pixels[i][1], pixels[i][2], pixels[i][3]);
    }
    blurd_chain_destroy(chain);
    blurd_buffer_destroy(buffer);
}

static void transparent_pixels_add_no_colour(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct recipe recipe = random_recipe(4);
        int width = random_side(), height = random_side();
        EACH_EXECUTOR (e)
            assert_stays_green(executors[e].blurd, recipe, width, height);
    }
}

/* Where the light of one pixel ends up, relative to that pixel's centre. */
static void assert_centroid(const char *effects, double x, double y)
{
    struct picture dot = picture_create(201, 201);
    picture_set(dot, 140, 100, 0xffffffff);
    EACH_EXECUTOR (e) {
        struct picture spread =
            render(executors[e].blurd, dot, (struct recipe){.effects = effects}, STRAIGHT16);
        double mass = 0, across = 0, down = 0;
        for (int i = 0; i < picture_area(spread); i++) {
            int column = i % 201, row = i / 201;
            double alpha = picture_at(spread, column, row)[3];
            mass += alpha;
            across += alpha * (column - 140);
            down += alpha * (row - 100);
        }
        if (!(hypot(across / mass - x, down / mass - y) < 0.25))
            fail_msg("%s: %s moved it by %.2f, %.2f", executor_names[e], effects, across / mass,
                     down / mass);
        picture_destroy(spread);
    }
    picture_destroy(dot);
}

static void directions_follow_the_conventions(void **state)
{
    (void)state;
    assert_centroid("motion:length=10,phase=0", 5, 0);
    assert_centroid("motion:length=80,angle=90,phase=0", 0, 40);
    assert_centroid("motion:length=80,angle=30,phase=-1", -20 * sqrt(3), -20);
    assert_centroid("motion:length=45,angle=77", 0, 0);
    assert_centroid("gaussian:sigma=9", 0, 0);
    assert_centroid("box:radius=12.3", 0, 0);
    /* Sampling toward the centre throws light outward: 40·(1/k − 1), weighted by 1/k². */
    assert_centroid("zoom:amount=0.2", 5, 0);
}

static struct picture render_at(int executor, struct picture input, const char *key, double value)
{
    struct recipe recipe = {.effects = text("%s=%.9g", key, value)};
    return render(executors[executor].blurd, input, recipe, PREMULTIPLIED8);
}

/* Closes in on the largest change between two values, and returns what is left of it, as a PSNR. */
static double sharpest_change(int executor, struct picture input, const char *key, double low,
                              double high)
{
    struct picture a = render_at(executor, input, key, low),
                   b = render_at(executor, input, key, high);
    for (int i = 0; i < 12; i++) {
        struct picture middle = render_at(executor, input, key, (low + high) / 2);
        bool first = picture_difference(a, middle).psnr < picture_difference(middle, b).psnr;
        picture_destroy(first ? b : a);
        *(first ? &b : &a) = middle;
        *(first ? &high : &low) = (low + high) / 2;
    }
    double psnr = picture_difference(a, b).psnr;
    picture_destroy(a);
    picture_destroy(b);
    return psnr;
}

/* The sweeps cross every change of algorithm. */
static void strength_changes_the_picture_smoothly(void **state)
{
    (void)state;
    static const struct {
        const char *key;
        double first, last;
    } sweeps[] = {
        {"motion:angle=25,length", 2, 110},
        {"motion:angle=0.1,length", 15, 30},
        {"motion:length=30,angle", 1e-3, 95},
        {"zoom:amount", 0.05, 0.9},
        {"spin:angle", 4, 120},
        {"gaussian:sigma", 0.5, 60},
        {"frost:tint=ffffff40,saturation=2,strength", 1e-3, 0.99},
        {"box:radius", 0.5, 90},
    };
    struct picture sample = picture_sample(161, 101);
    for (int i = 0; i < COUNT_OF(sweeps) * EXECUTOR_COUNT; i++) {
        int e = i % EXECUTOR_COUNT, s = i / EXECUTOR_COUNT;
        double factor = pow(sweeps[s].last / sweeps[s].first, 1.0 / 20), value = sweeps[s].first;
        for (int step = 0; step < 20; step++, value *= factor) {
            double psnr = sharpest_change(e, sample, sweeps[s].key, value, value * factor);
            if (psnr < 50)
                fail_msg("%s jumps after %s=%g: %.1f dB", executor_names[e], sweeps[s].key, value,
                         psnr);
        }
    }
    picture_destroy(sample);
}

static void threads_and_history_change_no_pixel(void **state)
{
    (void)state;
    struct picture input = picture_noise(403, 277, false, &seed);
    for (int trial = 0; trial < 24; trial++) {
        struct recipe recipe = random_recipe(4);
        struct daemon fresh = {0};
        daemon_start(&fresh, "blurd --backend cpu --threads 1 2>/dev/null");
        struct picture expected = render(fresh.blurd, input, recipe, PREMULTIPLIED8);
        struct picture actual =
            render(executors[EXECUTOR_CPU].blurd, input, recipe, PREMULTIPLIED8);
        assert_close(actual, expected, 0, recipe_text(recipe));
        daemon_stop(&fresh);
        picture_destroy(actual);
        picture_destroy(expected);
    }
    picture_destroy(input);
}

/* Sampled as it is, a grid of single pixels turns into coarse bands. */
static void a_shrunken_picture_does_not_alias(void **state)
{
    (void)state;
    static const double scales[] = {0.33, 0.21, 0.09, 0.013};
    struct picture grid = picture_create(240, 160), grey = picture_create(240, 160);
    for (int i = 0; i < picture_area(grid); i++) {
        picture_set(grid, i % 240, i / 240,
                    (i % 2 ? 0xff000000 : 0) | (i / 240 % 2 ? 0xff0000 : 0) | 255);
        memcpy(picture_at(grey, i, 0), (float[]){0.5F, 0.5F, 0, 1}, 4 * sizeof(float));
    }
    for (int i = 0; i < COUNT_OF(scales); i++) {
        struct recipe recipe = {text("camera:from-scale=%g,to-scale=%g,from-angle=%d,to-angle=%d",
                                     scales[i], scales[i], 7 * i, 7 * i),
                                BLURD_EDGE_WRAP};
        assert_renders(grid, recipe, PREMULTIPLIED8, grey, 2);
    }
    picture_destroy(grid);
    picture_destroy(grey);
}

/* More taps than a stencil or a group holds, and an output for each effect of the longest chain. */
static void long_lists_are_rendered_whole(void **state)
{
    (void)state;
    struct picture input = picture_sample(640, 360), map = picture_create(640, 360);
    for (int i = 0; i < picture_area(map); i++)
        memcpy(picture_at(map, i, 0), (float[]){200, 150, 0, 1}, 4 * sizeof(float));
    struct picture expected = reference_apply(
        input, (struct recipe){"motion:length=250,angle=36.8699,phase=-1", BLURD_EDGE_WRAP});
    for (int e = 0; e < EXECUTOR_GLES; e++) {
        struct picture actual = render(
            executors[e].blurd, input,
            (struct recipe){"velocity:map=f0", BLURD_EDGE_WRAP, .images = &map}, PREMULTIPLIED8);
        assert_true(picture_difference(actual, expected).psnr > 45);
        picture_destroy(actual);
    }
    shell("head -c 512 /dev/urandom >frames && BLURD_LIMITS=chain=64 blurctl --backend cpu stream "
          "--size 8x8 $(yes trail:frames=2 | head -n 64) <frames | wc -c | grep -x 512");
    picture_destroy(expected);
    picture_destroy(map);
    picture_destroy(input);
}

static void zoom_can_keep_alpha(void **state)
{
    (void)state;
    struct picture input = picture_noise(67, 45, false, &seed);
    EACH_EXECUTOR (e) {
        struct recipe recipe = {.effects = "zoom:amount=0.4,alpha=keep"};
        struct picture output = render(executors[e].blurd, input, recipe, STRAIGHT8);
        for (int i = 0; i < picture_area(input); i++)
            assert_true(picture_at(output, i, 0)[3] == picture_at(input, i, 0)[3]);
        assert_true(picture_difference(output, input).psnr < 25);
        picture_destroy(output);
    }
    picture_destroy(input);
}

static int reseed(void **state)
{
    (void)state;
    seed = 2026;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(zero_strength_changes_nothing, reseed),
        cmocka_unit_test_setup(a_flat_colour_stays_exactly_flat, reseed),
        cmocka_unit_test(every_level_stays_flat),
        cmocka_unit_test(black_stays_exactly_zero_in_floats),
        cmocka_unit_test_setup(fixed_point_agrees_with_floats, reseed),
        cmocka_unit_test(frost_s_dither_rounds_away_on_a_flat_colour),
        cmocka_unit_test_setup(tiny_and_odd_sizes_follow_the_definition, reseed),
        cmocka_unit_test_setup(transparent_pixels_add_no_colour, reseed),
        cmocka_unit_test(directions_follow_the_conventions),
        test_before(EXECUTOR_GLES, strength_changes_the_picture_smoothly),
        cmocka_unit_test_setup(threads_and_history_change_no_pixel, reseed),
        cmocka_unit_test(a_shrunken_picture_does_not_alias),
        cmocka_unit_test(long_lists_are_rendered_whole),
        cmocka_unit_test_setup(zoom_can_keep_alpha, reseed),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
