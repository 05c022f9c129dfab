/* Per-object motion blur, against the true exposures of the project's own scenes. */
#include "pictures/stage.h"
#include "support/executors.h"

#include <math.h>
#include <string.h>

#define WIDTH 250
#define HEIGHT 150

#define MAP "velocity:map=f0"
#define DEPTH ",depth=f1"
#define PREVIOUS ",previous=2"
#define PREVIOUS_MAP ",previous-map=f3"
#define NEXT ",next=4,next-map=f5"
#define CENTRED ",phase=-0.5"

struct shot {
    struct stage stage;
    struct picture current, images[6];
};

static struct shot shoot(const char *name)
{
    struct shot shot = {stage_named(name, WIDTH, HEIGHT)};
    const struct stage *stage = &shot.stage;
    shot.current = stage_frame(stage, 0);
    shot.images[0] = stage_velocity(stage, 0);
    shot.images[1] = stage_depth(stage, 0);
    shot.images[2] = stage_frame(stage, -1);
    shot.images[3] = stage_velocity(stage, -1);
    shot.images[4] = stage_frame(stage, 1);
    shot.images[5] = stage_velocity(stage, 1);
    return shot;
}

static void shot_destroy(struct shot *shot)
{
    picture_destroy(shot->current);
    for (int i = 0; i < COUNT_OF(shot->images); i++)
        picture_destroy(shot->images[i]);
}

static struct picture expose(int executor, const struct shot *shot, const char *effects)
{
    struct recipe recipe = {.effects = effects, .images = shot->images};
    return render(executors[executor].blurd, shot->current, recipe, STRAIGHT8);
}

static int count_below(const struct shot *shot, const char *effects, struct picture truth,
                       double psnr)
{
    struct recipe recipe = {.effects = effects, .images = shot->images};
    return count_below_psnr(shot->current, recipe, STRAIGHT8, truth, psnr);
}

/* The floors lie just under what each scene scores, to catch a step back. */
static void exposures_match_the_truth(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double two_frames, two_maps, no_depth, one_frame;
    } scenes[] = {
        {"ball", 59, 59, 59, 33.5},       {"sprite", 68, 68, 68, 68},
        {"dart", 66, 66, 66, 45},         {"fence", 41.5, 49, 25.5, 33},
        {"pan", 42.5, 47, 36, 36},        {"swarm", 42, 42.5, 42, 34.5},
        {"crossing", 40.5, 53.5, 30, 37}, {"approach", 49.5, 49.5, 49.5, 44.5},
    };
    int short_of_it = 0;
    for (int i = 0; i < COUNT_OF(scenes); i++) {
        struct shot shot = shoot(scenes[i].name);
        struct picture trailing = stage_exposure(&shot.stage, -1, 0);
        struct picture centred = stage_exposure(&shot.stage, -0.5, 0.5);
        print_message("%s\n", scenes[i].name);
        short_of_it += count_below(&shot, MAP DEPTH PREVIOUS, trailing, scenes[i].two_frames);
        short_of_it +=
            count_below(&shot, MAP DEPTH PREVIOUS PREVIOUS_MAP, trailing, scenes[i].two_maps);
        short_of_it += count_below(&shot, MAP PREVIOUS, trailing, scenes[i].no_depth);
        short_of_it += count_below(&shot, MAP DEPTH ",phase=-0.5", centred, scenes[i].one_frame);
        picture_destroy(trailing);
        picture_destroy(centred);
        shot_destroy(&shot);
    }
    assert_int_equal(short_of_it, 0);
}

static double score(const struct shot *shot, const char *effects, struct picture truth)
{
    struct picture result = expose(EXECUTOR_CPU, shot, effects);
    double psnr = picture_difference(result, truth).psnr;
    print_message("%.1f  %s\n", psnr, effects);
    picture_destroy(result);
    return psnr;
}

static void the_executors_agree(void **state)
{
    (void)state;
    static const struct {
        const char *scene, *effects;
        enum blurd_edge edge;
    } cases[] = {{"street", MAP DEPTH PREVIOUS PREVIOUS_MAP NEXT CENTRED},
                 {"street", MAP DEPTH ",shutter=0.4", BLURD_EDGE_MIRROR},
                 {"street", MAP DEPTH PREVIOUS ",at=-0.4"},
                 {"crossing", MAP PREVIOUS, BLURD_EDGE_WRAP},
                 {"sprite", MAP ",shutter=3", BLURD_EDGE_TRANSPARENT},
                 {"swarm", MAP PREVIOUS},
                 {"throw", MAP NEXT CENTRED}};
    int short_of_it = 0;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct shot shot = shoot(cases[i].scene);
        struct recipe recipe = {cases[i].effects, cases[i].edge, .images = shot.images};
        struct picture on_cpu =
            render(executors[EXECUTOR_CPU].blurd, shot.current, recipe, STRAIGHT8);
        short_of_it += count_below_psnr(shot.current, recipe, STRAIGHT8, on_cpu, 45);
        picture_destroy(on_cpu);
        shot_destroy(&shot);
    }
    assert_int_equal(short_of_it, 0);
}

static void more_frames_help_and_a_spoilt_map_hardly_hurts(void **state)
{
    (void)state;
    struct shot shot = shoot("street");
    struct picture truth = stage_exposure(&shot.stage, -0.25, 0.25);
#define FILM MAP DEPTH CENTRED ",shutter=0.5"
    double one = score(&shot, FILM, truth), two = score(&shot, FILM PREVIOUS PREVIOUS_MAP, truth);
    double three = score(&shot, FILM PREVIOUS PREVIOUS_MAP NEXT, truth);
    assert_true(one >= 35 && two > one && three > two && three >= 39.5);
    for (int noisy = 0; noisy < 2; noisy++) {
        struct shot spoilt = shoot("street");
        for (int i = 0; i < 6; i += i ? 2 : 3)
            stage_spoil(spoilt.images[i], noisy ? 0.5 : 0, noisy ? 0 : 0.01);
        assert_true(score(&spoilt, FILM PREVIOUS PREVIOUS_MAP NEXT, truth) > three - 2);
        shot_destroy(&spoilt);
    }
    picture_destroy(truth);
    shot_destroy(&shot);
}

static void the_next_map_curves_a_path(void **state)
{
    (void)state;
    struct shot shot = shoot("throw");
    struct picture truth = stage_exposure(&shot.stage, -0.5, 0.5);
    assert_true(score(&shot, MAP DEPTH PREVIOUS CENTRED, truth) < 43);
    assert_int_equal(count_below(&shot, MAP DEPTH PREVIOUS NEXT CENTRED, truth, 45), 0);
    picture_destroy(truth);
    shot_destroy(&shot);
}

/* The whole picture pans, but the top third has no vectors, and a ball flies by itself. */
static void the_sky_follows_the_camera(void **state)
{
    (void)state;
    struct shot shot = shoot("ball");
    shot.stage.actors[0].across = -12;
    shot.stage.actors[1].y = 110;
    struct picture truth = stage_exposure(&shot.stage, -1, 0);
    struct picture made[] = {stage_velocity(&shot.stage, 0), stage_depth(&shot.stage, 0),
                             stage_frame(&shot.stage, -1), stage_frame(&shot.stage, 0)};
    for (int i = 0; i < picture_area(truth); i++) {
        int row = i / WIDTH;
        picture_at(made[0], i, 0)[0] *= (float)(row >= 50);
        bool is_ball = picture_at(made[0], i, 0)[0] > 0;
        picture_at(made[1], i, 0)[0] = row < 50  ? INFINITY
                                       : is_ball ? 2
                                                 : 400.0F / (float)(row - 49);
    }
    struct shot clouds = {.current = made[3], .images = {made[0], made[1], made[2]}};
    assert_true(score(&clouds, MAP DEPTH PREVIOUS, truth) < 36);
    assert_int_equal(count_below(&clouds, MAP DEPTH PREVIOUS ",sky=follow", truth, 45), 0);
    picture_destroy(truth);
    shot_destroy(&clouds);
    shot_destroy(&shot);
}

/* Wherever it lies among the cells, a lamp leaves an even streak with all of its light. The long
 * ones are past the taps that a pixel has, and so show steps. */
static void a_small_thing_leaves_an_even_streak(void **state)
{
    (void)state;
    static const int lengths[] = {30, 380, 450};
    for (int i = 0; i < 2 * COUNT_OF(lengths); i++) {
        int length = lengths[i / 2], left = 500 + 16 * (i % 2), side = length < 100 ? 2 : 12;
        struct shot shot = {.current = picture_flat(560, 48, 0xff),
                            .images = {picture_flat(560, 48, 0xff)}};
        for (int n = 0; n < 12 * side; n++) {
            picture_set(shot.current, left + n % side, 18 + n / side, 0xffffffff);
            picture_at(shot.images[0], left + n % side, 18 + n / side)[0] = (float)length;
        }
        EACH_EXECUTOR (e) {
            struct recipe recipe = {MAP, .images = shot.images};
            struct picture result = render(executors[e].blurd, shot.current, recipe, STRAIGHT16);
            for (int x = left - length + side + 3; x < left - 3; x++)
                assert_float_equal(picture_at(result, x, 24)[0] * (float)length / (float)side, 1,
                                   length < 100 ? 0.05 : 0.2);
            assert_true(picture_at(result, left + side / 2, 24)[0] < 0.1);
            picture_destroy(result);
        }
        shot_destroy(&shot);
    }
}

static void at_equal_depth_what_moves_is_in_front(void **state)
{
    (void)state;
    struct shot shot = shoot("ball");
    picture_destroy(shot.images[1]);
    shot.images[1] = picture_flat(WIDTH, HEIGHT, 0x808080ff);
    struct picture truth = stage_exposure(&shot.stage, -1, 0);
    assert_int_equal(count_below(&shot, MAP DEPTH PREVIOUS, truth, 53), 0);
    picture_destroy(truth);
    shot_destroy(&shot);
}

static void shutter_phase_and_at_choose_the_time(void **state)
{
    (void)state;
    static const struct {
        const char *keys;
        double open, close;
    } times[] = {{"shutter=0.5", -0.5, 0},
                 {"shutter=0.5,phase=-0.8", -0.4, 0.1},
                 {"at=-0.25", -0.25, -0.25},
                 {"at=-1", -1, -1},
                 {"at=0", 0, 0},
                 {"shutter=0", 0, 0}};
    struct shot shot = shoot("ball");
    int short_of_it = 0;
    for (int i = 0; i < COUNT_OF(times); i++) {
        struct picture truth = stage_exposure(&shot.stage, times[i].open, times[i].close);
        short_of_it += count_below(&shot, text(MAP DEPTH PREVIOUS ",%s", times[i].keys), truth, 43);
        picture_destroy(truth);
    }
    assert_int_equal(short_of_it, 0);
    shot_destroy(&shot);
}

/* The ball is 60 px wide, centred on x = 145, and has come 44 px. */
static void a_ball_grows_longer_and_fades_at_both_ends(void **state)
{
    (void)state;
    struct shot shot = shoot("sprite");
    EACH_EXECUTOR (e) {
        struct picture result = expose(e, &shot, MAP);
        int long_side = 0, short_side = 0;
        for (int x = 0; x < WIDTH; x++)
            long_side += picture_at(result, x, 75)[3] > 0;
        for (int y = 0; y < HEIGHT; y++)
            short_side += picture_at(result, 123, y)[3] > 0;
        assert_int_in_range(long_side, 101, 106);
        assert_int_in_range(short_side, 59, 62);
        assert_float_equal(picture_at(result, 82, 75)[3], 0.26, 0.03);
        assert_float_equal(picture_at(result, 123, 75)[3], 1, 0);
        assert_float_equal(picture_at(result, 163, 75)[3], 0.26, 0.03);
        picture_destroy(result);
    }
    shot_destroy(&shot);
}

static void a_smear_matches_its_definition(void **state)
{
    (void)state;
    struct shot shot = shoot("pan");
    int short_of_it = 0;
    for (int i = 0; i < 5; i++) {
        struct recipe recipe = {MAP ",method=smear,phase=-0.3,shutter=1.5",
                                (enum blurd_edge)(i % 4), i == 4, shot.images};
        short_of_it += count_off_definition(shot.current, recipe, STRAIGHT8, 50);
    }
    assert_int_equal(short_of_it, 0);
    shot_destroy(&shot);
}

/* The previous frame is noise, the map's still pixels are spelled in every way, and the ball passes
 * no nearer than y = 40. */
static void still_pixels_stay_exactly_still(void **state)
{
    (void)state;
    static const float rests[][2] = {{0, 0},        {-0.0F, 0},       {NAN, 5},
                                     {3, INFINITY}, {-INFINITY, NAN}, {1e10F, 1e10F}};
    struct shot shot = shoot("ball");
    for (int i = 0; i < 40 * WIDTH; i++)
        memcpy(picture_at(shot.images[0], i, 0), rests[i % COUNT_OF(rests)], sizeof rests[0]);
    /* Under the default quality, a frame that changes with no vectors shows a moving shadow. */
    picture_destroy(shot.images[4]);
    shot.images[4] = picture_copy(shot.images[2]);
    for (int i = 0; i < 40 * WIDTH; i += 7)
        picture_set(shot.images[4], i, 0, 0xff00ffff);
    struct picture plain = expose(0, &shot, ""), top = picture_crop(plain, 0, 0, WIDTH, 40);
    for (int i = 0; i < 4 * EXECUTOR_COUNT; i++) {
        const char *effects[] = {MAP DEPTH PREVIOUS, MAP DEPTH ",previous=4,quality=fast",
                                 MAP ",phase=-0.5", MAP ",method=smear"};
        struct picture result = expose(i % EXECUTOR_COUNT, &shot, effects[i / EXECUTOR_COUNT]);
        struct picture part = picture_crop(result, 0, 0, WIDTH, 40);
        assert_close(part, top, 0, effects[i / EXECUTOR_COUNT]);
        picture_destroy(part);
        picture_destroy(result);
    }
    picture_destroy(top);
    picture_destroy(plain);
    shot_destroy(&shot);
}

static void a_previous_frame_from_before_a_cut_is_not_used(void **state)
{
    (void)state;
    static const char *const names[] = {"ball", "pan", "swarm"};
    for (int i = 0; i < COUNT_OF(names) * EXECUTOR_COUNT; i++) {
        struct shot shot = shoot(names[i / EXECUTOR_COUNT]);
        picture_destroy(shot.images[2]);
        shot.images[2] = picture_sample(WIDTH, HEIGHT);
        /* The first is dark. */
        for (int n = 0; i < EXECUTOR_COUNT && n < 4 * WIDTH * HEIGHT; n++) {
            shot.images[2].values[n] *= n % 4 == 3 ? 1 : 0.12F;
            shot.current.values[n] *= n % 4 == 3 ? 1 : 0.12F;
        }
        struct picture alone = expose(i % EXECUTOR_COUNT, &shot, MAP DEPTH);
        struct picture after_cut = expose(i % EXECUTOR_COUNT, &shot, MAP DEPTH PREVIOUS);
        assert_close(after_cut, alone, 0, names[i / EXECUTOR_COUNT]);
        picture_destroy(alone);
        picture_destroy(after_cut);
        shot_destroy(&shot);
    }
}

static void assert_same_exposure(const struct shot *shot, int executor, const char *effect,
                                 struct picture map, enum blurd_format format,
                                 struct picture expected)
{
    struct blurd *blurd = executors[executor].blurd;
    struct blurd_error error;
    struct blurd_chain *chain =
        recipe_chain(blurd, (struct recipe){.effects = effect, .images = shot->images});
    struct blurd_buffer *buffer = picture_upload(blurd, map, format, BLURD_ALPHA_STRAIGHT);
    assert_done(blurd_chain_set_buffer(chain, 0, "map", buffer, &error));
    struct picture actual = render_chain(blurd, shot->current, chain, NULL, STRAIGHT8);
    assert_close(actual, expected, 1,
                 text("%s: %s, format %d", executor_names[executor], effect, format));
    picture_destroy(actual);
    blurd_buffer_destroy(buffer);
    blurd_chain_destroy(chain);
}

static struct picture transformed(struct picture map, double scale_x, double scale_y, double offset)
{
    struct picture result = picture_copy(map);
    for (int i = 0; i < picture_area(map); i++) {
        picture_at(result, i, 0)[0] = (float)(picture_at(map, i, 0)[0] * scale_x + offset);
        picture_at(result, i, 0)[1] = (float)(picture_at(map, i, 0)[1] * scale_y + offset);
    }
    return result;
}

/* Whole codes for whole vectors, with rest at both middle codes in turn. */
static struct picture encoded(struct picture map, int top)
{
    struct picture result = picture_copy(map);
    for (int i = 0; i < 2 * picture_area(map); i++) {
        float *value = &picture_at(result, i / 2, 0)[i % 2];
        int code = (int)*value + top / 2 + (*value > 0 || (*value == 0 && i % 3));
        *value = (float)code / (float)top;
    }
    return result;
}

static void every_kind_of_map_gives_the_same_picture(void **state)
{
    (void)state;
    struct shot shot = shoot("fence");
    struct picture map = shot.images[0];
    const struct {
        const char *keys;
        struct picture map;
        enum blurd_format format;
    } kinds[] = {
        {"", picture_copy(map), BLURD_FORMAT_RG32F},
        {"", picture_copy(map), BLURD_FORMAT_RG16F},
        {"", picture_copy(map), BLURD_FORMAT_RGBA16F},
        {",scale=127", encoded(map, 255), BLURD_FORMAT_RGBA8},
        {",scale=127", encoded(map, 255), BLURD_FORMAT_BGRA8},
        {",scale=32767", encoded(map, 65535), BLURD_FORMAT_RGBA16},
        {",scale=-2,scale-y=-1", transformed(map, -0.5, 0.5, 0), BLURD_FORMAT_RG32F},
        {",engine=godot,nearer=less,sky=still", transformed(map, -1.0 / WIDTH, -1.0 / HEIGHT, 0),
         BLURD_FORMAT_RG32F},
        {",engine=unity,nearer=less", transformed(map, 1.0 / WIDTH, -1.0 / HEIGHT, 0),
         BLURD_FORMAT_RG32F},
        {",engine=blender,phase=-1", transformed(map, -1, 1, 0), BLURD_FORMAT_RG32F},
        {",units=uv", transformed(map, 1.0 / WIDTH, 1.0 / HEIGHT, 0), BLURD_FORMAT_RG32F},
    };
    /* No instant of this shutter puts a pixel half way between two, where rounding would decide. */
#define TIMED MAP PREVIOUS ",shutter=0.213"
    EACH_EXECUTOR (e) {
        struct picture expected = expose(e, &shot, TIMED DEPTH);
        for (int i = 0; i < COUNT_OF(kinds); i++)
            assert_same_exposure(&shot, e, text(TIMED DEPTH "%s", kinds[i].keys), kinds[i].map,
                                 kinds[i].format, expected);
        struct shot reversed = shot;
        reversed.images[1] = transformed(shot.images[1], -900, 0, 400);
        assert_same_exposure(&reversed, e, TIMED DEPTH ",nearer=more", map, BLURD_FORMAT_RG32F,
                             expected);
        picture_destroy(reversed.images[1]);
        picture_destroy(expected);
    }
    for (int i = 0; i < COUNT_OF(kinds); i++)
        picture_destroy(kinds[i].map);
    shot_destroy(&shot);
}

/* Whatever the vectors and depths, every sample of a flat frame has its colour. */
static void any_map_on_any_size_keeps_a_flat_frame_flat(void **state)
{
    (void)state;
    uint64_t seed = 9;
    for (int trial = 0; trial < 40; trial++) {
        int width = 1 + random_below(&seed, trial % 4 ? 140 : 2),
            height = 1 + random_below(&seed, trial % 3 ? 70 : 2);
        struct picture noise = picture_noise(width, height, true, &seed);
        double longest = pow(10, trial % 8 - 1);
        struct picture flat = picture_flat(width, height, 0x3070b0ff);
        struct picture images[] = {transformed(noise, 2 * longest, 2 * longest, -longest), noise,
                                   flat, noise};
        picture_at(noise, 0, 0)[0] = NAN;
        /* Half of the time only one pixel moves, so that most of the frame is never loaded. */
        for (int i = 1; trial % 10 < 5 && i < picture_area(noise); i++)
            picture_set(images[0], i, 0, 0xff);
        images[3] = transformed(noise, 90, 90, -45);
        const char *const keys[] = {DEPTH PREVIOUS PREVIOUS_MAP, PREVIOUS ",at=-0.4",
                                    ",phase=0,shutter=8", ",method=smear", DEPTH PREVIOUS};
        struct recipe recipe = {text(MAP "%s", keys[trial % 5]), (enum blurd_edge)(trial % 3),
                                trial % 2, images};
        EACH_EXECUTOR (e) {
            struct picture result = render(executors[e].blurd, flat, recipe, STRAIGHT8);
            assert_close(result, flat, 0, executor_names[e]);
            picture_destroy(result);
        }
        for (int i = 0; i < COUNT_OF(images); i++)
            picture_destroy(images[i]);
    }
}

static void threads_and_chains_change_no_pixel(void **state)
{
    (void)state;
    struct shot shot = shoot("swarm");
    struct daemon single = {0};
    daemon_start(&single, "blurd --backend cpu --threads 1");
    struct recipe recipe = {.effects = MAP PREVIOUS, .images = shot.images};
    struct picture expected = render(single.blurd, shot.current, recipe, STRAIGHT8);
    struct picture actual = expose(EXECUTOR_CPU, &shot, recipe.effects);
    assert_close(actual, expected, 0, "three threads");
    daemon_stop(&single);

    struct picture chained =
        reference_apply(expected, (struct recipe){.effects = "box:radius=2 pad:size=3"});
    assert_int_equal(
        count_below(&shot, "box:radius=1e-6 " MAP PREVIOUS " box:radius=2 pad:size=3", chained, 50),
        0);
    picture_destroy(chained);
    picture_destroy(actual);
    picture_destroy(expected);
    shot_destroy(&shot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exposures_match_the_truth),
        cmocka_unit_test(the_executors_agree),
        cmocka_unit_test(more_frames_help_and_a_spoilt_map_hardly_hurts),
        cmocka_unit_test(the_next_map_curves_a_path),
        cmocka_unit_test(the_sky_follows_the_camera),
        cmocka_unit_test(a_small_thing_leaves_an_even_streak),
        cmocka_unit_test(at_equal_depth_what_moves_is_in_front),
        cmocka_unit_test(shutter_phase_and_at_choose_the_time),
        cmocka_unit_test(a_ball_grows_longer_and_fades_at_both_ends),
        cmocka_unit_test(a_smear_matches_its_definition),
        cmocka_unit_test(still_pixels_stay_exactly_still),
        cmocka_unit_test(a_previous_frame_from_before_a_cut_is_not_used),
        cmocka_unit_test(every_kind_of_map_gives_the_same_picture),
        test_before(EXECUTOR_GLES, any_map_on_any_size_keeps_a_flat_frame_flat),
        cmocka_unit_test(threads_and_chains_change_no_pixel),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, executors_start, NULL);
}
