/* glass and displace, and the ramps, tones and looks that glass shares with frost. */
#include "support/executors.h"

#include <math.h>
#include <string.h>

#define WIDTH 200
#define HEIGHT 128
#define CLEAR "glass:noise=0,sigma=0,"
#define PANE "region=20.3/14.6/160/96/30"

static struct picture sample, stripes;

/* Each recipe goes with another coding and edge mode. */
static int count_off(struct picture input, const char *const *effects, int count,
                     const struct picture *images)
{
    int failures = 0;
    for (int i = 0; i < count; i++)
        failures += count_off_definition(
            input, (struct recipe){effects[i], (enum blurd_edge)(i % 4), i % 3 == 2, images},
            i % 2 ? STRAIGHT8 : PREMULTIPLIED8, 46.5);
    return failures;
}

static void glass_matches_its_definition(void **state)
{
    (void)state;
    static const char *const effects[] = {
        CLEAR PANE,
        CLEAR "dispersion=0.5,ior=2,thickness=60,light-angle=10,shine=1," PANE,
        "glass:noise=0,sigma=3,saturation=1.5,tint=ffffff30,dispersion=1,corner=20",
        CLEAR "bevel=40,thickness=200,region=30/20/140.5/90/0/12/45/3",
        CLEAR "bevel=3,thickness=9,region=-20/-9/120/100/16,region=90/40/200/50/25",
        CLEAR "merge=14,bevel=16,region=20/30/60/60/30,region=90/24/80/70/20,region=60/98/70/24/12",
        CLEAR
        "shadow=201060c0,shadow-sigma=5,shadow-x=7.5,region=40/30/90/60/20,region=-42/9/40/40/9",
        CLEAR "bevel=64,thickness=64,region=36/0/128/128/64",
        CLEAR "region=20/50/160/30/15",
    };
    assert_int_equal(count_off(sample, effects, COUNT_OF(effects), NULL), 0);
    /* Whatever the rim squeezes of these lines has to come out grey. */
    assert_int_equal(count_off(stripes, effects, 2, NULL), 0);
}

static void with_no_rim_it_is_frost(void **state)
{
    (void)state;
    static const char *const keys[] = {"sigma=20", "look=dark," PANE, "sigma=4,bleed=no," PANE,
                                       "mask=0,vibrancy=0.5", "ramp=radial,sigma=5,corner=30"};
    for (int i = 0; i < COUNT_OF(keys) * EXECUTOR_COUNT; i++) {
        struct blurd *blurd = executors[i % EXECUTOR_COUNT].blurd;
        const char *own = keys[i / EXECUTOR_COUNT];
        struct picture frost = render(
            blurd, sample, (struct recipe){text("frost:%s", own), .images = &stripes}, STRAIGHT8);
        struct picture glass =
            render(blurd, sample,
                   (struct recipe){text("glass:thickness=0,shine=0,%s", own), .images = &stripes},
                   STRAIGHT8);
        assert_close(glass, frost, 0, own);
        picture_destroy(frost);
        picture_destroy(glass);
    }
}

/* The mask has the shape of regions, whose glass the reference knows. */
static void the_rim_follows_a_mask(void **state)
{
    (void)state;
    const char *shape = "region=12.3/20.6/80/80/40,region=104/12/84/100/24";
    struct picture black = picture_flat(WIDTH, HEIGHT, 255);
    struct picture mask =
        reference_apply(black, (struct recipe){text("frost:sigma=0,tint=ffffffff,%s", shape)});
    static const char *const keys[] = {
        "glass:noise=0,sigma=1.5,bevel=18,thickness=24,dispersion=0.2",
        "glass:noise=0,sigma=4,bevel=10,thickness=6,shadow=00000080"};
    /* The second mask is placed by a region. */
    static const char *const places[] = {"", ",mask-covers=region,region=0/0/100%/100%"};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        struct picture expected =
            reference_apply(sample, (struct recipe){text("%s,%s", keys[i], shape)});
        assert_int_equal(count_below_psnr(sample,
                                          (struct recipe){text("%s,mask=0%s", keys[i], places[i]),
                                                          .images = &mask},
                                          STRAIGHT8, expected, 57),
                         0);
        picture_destroy(expected);
    }
    picture_destroy(mask);
    picture_destroy(black);
}

/* A jump would show as one step that changes far more than the others. */
static void a_pane_moves_smoothly(void **state)
{
    (void)state;
    enum {
        STEPS = 16
    };
    EACH_EXECUTOR (e) {
        struct picture last = {0};
        double lowest = INFINITY, highest = 0, largest = 0;
        for (int i = 0; i <= STEPS; i++) {
            double shift = (double)i / STEPS;
            struct picture next =
                render(executors[e].blurd, sample,
                       (struct recipe){text(CLEAR "dispersion=0.3,merge=12,region=%g/%g/90/80/20,"
                                                  "region=121/30/60/60/4",
                                            20 + shift, 20 + shift)},
                       STRAIGHT16);
            struct difference step = i ? picture_difference(next, last) : (struct difference){0};
            lowest = i ? fmin(lowest, step.psnr) : lowest;
            highest = fmax(highest, step.psnr);
            largest = fmax(largest, step.largest);
            picture_destroy(last);
            last = next;
        }
        picture_destroy(last);
        print_message("%.1f to %.1f dB a step, and %.0f levels\n", lowest, highest, largest);
        assert_true(highest - lowest < 4 && largest < 48);
    }
}

static void panes_meet_at_the_given_distance(void **state)
{
    (void)state;
    struct picture black = picture_flat(WIDTH, HEIGHT, 255);
    for (int i = 0; i < 2 * EXECUTOR_COUNT; i++) {
        struct picture result =
            render(executors[i / 2].blurd, black,
                   (struct recipe){text("glass:tint=ffffffff,region=10/10/80/100,"
                                        "region=110/10/80/100,merge=%d",
                                        i % 2 ? 22 : 18)},
                   STRAIGHT8);
        assert_float_equal(picture_at(result, 100, 60)[0], (i % 2), 0.01);
        picture_destroy(result);
    }
    picture_destroy(black);
}

/* A pane moves, or the picture changes beside its rim. Either is listed as damage. */
static void damage_gives_what_a_full_render_does(void **state)
{
    (void)state;
    struct picture wide = picture_sample(520, 300), changed = picture_copy(wide);
    for (int i = 0; i < 8 * 8; i++)
        picture_set(changed, 142 + i % 8, 140 + i / 8, 0xffffffff);
    static const struct {
        const char *keys;
        int moved;
        struct blurd_rect damage;
    } cases[] = {
        {"sigma=0,thickness=120,dispersion=0.4", 0, {142, 140, 8, 8}},
        {"sigma=1,shadow=000000ff,shadow-sigma=9", 12, {100, 100, 112, 100}},
        {"sigma=1,thickness=4,merge=20,region=224/110/60/60/20", 12, {100, 100, 112, 100}}};
    for (int i = 0; i < COUNT_OF(cases) * EXECUTOR_COUNT; i++) {
        struct blurd *blurd = executors[i % EXECUTOR_COUNT].blurd;
        int n = i / EXECUTOR_COUNT;
        struct blurd_error error;
        struct blurd_request request = {.size = sizeof request, .format = BLURD_FORMAT_RGBA8};
        struct recipe recipe = {0};
        struct picture input = wide;
        for (int turn = 0; turn < 2; turn++) {
            recipe.effects = text("glass:%s,region=%d/100/100/100/30", cases[n].keys,
                                  100 + turn * cases[n].moved);
            input = turn && !cases[n].moved ? changed : wide;
            struct blurd_chain *chain = recipe_chain(blurd, recipe);
            request.chain = chain;
            request.input = picture_upload(blurd, input, BLURD_FORMAT_RGBA8, 0);
            request.damage = turn ? &cases[n].damage : NULL;
            request.damage_count = (size_t)turn;
            assert_done(request.output = blurd_run(blurd, &request, &error));
            blurd_buffer_destroy(request.input);
            blurd_chain_destroy(chain);
        }
        struct picture patched = picture_download(request.output),
                       whole = render(blurd, input, recipe, STRAIGHT8);
        assert_close(patched, whole, 1, cases[n].keys);
        picture_destroy(patched);
        picture_destroy(whole);
        blurd_buffer_destroy(request.output);
    }
    picture_destroy(changed);
    picture_destroy(wide);
}

/* Ripples, from -1 to 1 as floats or else from 0 to 1. */
static struct picture ripples(int width, int height, bool has_floats)
{
    struct picture map = picture_flat(width, height, 255);
    for (int i = 0; i < picture_area(map); i++) {
        int column = i % width, row = i / width;
        double x = 14.0 * column / width, y = 9.0 * row / height;
        double vector[] = {sin(x + cos(y)), cos(y - x / 2)};
        for (int c = 0; c < 2; c++)
            picture_at(map, i, 0)[c] =
                (float)(has_floats ? vector[c] : round(127.5 + 127.5 * vector[c]) / 255);
    }
    return map;
}

static void displace_matches_its_definition(void **state)
{
    (void)state;
    struct picture maps[] = {ripples(WIDTH, HEIGHT, false), ripples(WIDTH, HEIGHT, true),
                             ripples(WIDTH / 4, HEIGHT / 4, false)};
    static const char *const effects[] = {"displace:map=0,scale=6", "displace:map=f1,scale=-40",
                                          "displace:map=2,scale=15,scale-y=-0.5",
                                          ("displace:map=f1,scale=20," PANE),
                                          "displace:map=f1,scale=0.4"};
    assert_int_equal(count_off(sample, effects, COUNT_OF(effects), maps), 0);
    for (int i = 0; i < COUNT_OF(maps); i++)
        picture_destroy(maps[i]);
}

static void ramps_and_tones_match_their_definitions(void **state)
{
    (void)state;
    static const char *const effects[] = {
        "gaussian:sigma=3,ramp=linear",
        "gaussian:sigma=2.5,ramp=radial,ramp-from=30%/40%,ramp-to=80%/40%,ramp-start=0.3",
        "frost:noise=0,sigma=2,tint=00204080,ramp=linear,ramp-from=90%/10%,ramp-to=20%/70%," PANE,
        "glass:noise=0,sigma=2,luminosity=0.5,ramp=radial,ramp-covers=picture," PANE,
        "frost:noise=0,sigma=0,vibrancy=0.6,vibrancy-darkness=0.4",
        "frost:noise=0,sigma=9,vibrancy=0.5,saturation=1.2",
        "frost:noise=0,sigma=0,luminosity=1,tint=e0e0e000",
        "frost:noise=0,sigma=12,luminosity=0.8,tint=20203040",
    };
    assert_int_equal(count_off(sample, effects, COUNT_OF(effects), NULL), 0);
}

/* Each look is the keys that its description lists, and a key that is given wins. */
static void a_look_is_only_a_set_of_defaults(void **state)
{
    (void)state;
    struct blurd *blurd = executors[EXECUTOR_CPU].blurd;
    const struct blurd_effect *const *effect = blurd_describe(blurd, NULL);
    while (strcmp((*effect)->name, "glass") != 0)
        effect++;
    const struct blurd_parameter *const *look = (*effect)->parameters;
    while (strcmp((*look)->name, "look") != 0)
        look++;
    for (int i = 1; (*look)->choices[i]; i++) {
        const char *name = (*look)->choices[i], *defaults = (*look)->choice_defaults[i];
        assert_memory_equal(defaults, "sigma=", 6);
        const char *const texts[] = {text("glass:look=%s," PANE, name),
                                     text("glass:%s," PANE, defaults),
                                     text("glass:sigma=2,look=%s," PANE, name),
                                     text("glass:sigma=2%s," PANE, strchr(defaults, ','))};
        struct picture results[COUNT_OF(texts)];
        for (int n = 0; n < COUNT_OF(texts); n++)
            results[n] = render(blurd, sample, (struct recipe){texts[n]}, STRAIGHT8);
        assert_close(results[0], results[1], 0, name);
        assert_close(results[2], results[3], 0, name);
        assert_true(picture_difference(results[0], results[2]).largest > 2);
        for (int n = 0; n < COUNT_OF(texts); n++)
            picture_destroy(results[n]);
    }
}

static void keys_that_would_be_ignored_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"frost:ramp-to=0/50%", "ramp-to needs ramp=linear"},
        {"gaussian:sigma=2,ramp=linear,strength-map=0", "not both"},
        {"glass:merge=9,bleed=no," PANE, "cannot merge"}};
    struct blurd *blurd = executors[EXECUTOR_CPU].blurd;
    struct blurd_buffer *buffer = picture_upload(blurd, sample, BLURD_FORMAT_RGBA8, 0);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct blurd_error error;
        struct blurd_chain *chain =
            recipe_chain(blurd, (struct recipe){cases[i][0], .images = &sample});
        assert_refused(blurd_render(blurd, chain, buffer, buffer, &error), BLURD_ERROR_INVALID,
                       cases[i][1]);
        blurd_chain_destroy(chain);
    }
    blurd_buffer_destroy(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glass_matches_its_definition),
        test_before(EXECUTOR_GLES, with_no_rim_it_is_frost),
        cmocka_unit_test(the_rim_follows_a_mask),
        cmocka_unit_test(a_pane_moves_smoothly),
        cmocka_unit_test(panes_meet_at_the_given_distance),
        cmocka_unit_test(damage_gives_what_a_full_render_does),
        cmocka_unit_test(displace_matches_its_definition),
        cmocka_unit_test(ramps_and_tones_match_their_definitions),
        cmocka_unit_test(a_look_is_only_a_set_of_defaults),
        cmocka_unit_test(keys_that_would_be_ignored_are_refused),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    sample = picture_sample(WIDTH, HEIGHT);
    stripes = picture_create(WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        picture_set(stripes, i % WIDTH, i / WIDTH,
                    (i % WIDTH / 2 % 2 ? 0xffff00ff : 0xff) | (i / WIDTH / 2 % 2 ? 0xff00 : 0));
    int failures = cmocka_run_group_tests(tests, executors_start, NULL);
    picture_destroy(sample);
    picture_destroy(stripes);
    return failures;
}
