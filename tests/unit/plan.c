/* What plans promise their executors: any rectangle can be rendered alone, and cost stays flat. */
#include "cpu/cpu.h"
#include "cpu/passes/kinds.h"
#include "effects/call.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

struct use {
    const char *effect, *key;
    double value;
};

static struct pass *lower_from(struct plan *plan, struct pass *input, struct use use)
{
    struct call call;
    struct error error;
    assert_true(call_init(&call, use.effect, &error));
    assert_true(call_add(&call, effect_parameter(call.effect, use.key, &error),
                         &(struct value){VALUE_NUMBER, use.value}, &error));
    if (strcmp(use.effect, "motion") == 0)
        assert_true(call_add(&call, effect_parameter(call.effect, "angle", &error),
                             &(struct value){VALUE_NUMBER, 30}, &error));
    struct pass *pass = call.effect->lower(plan, input, &call);
    call_finish(&call);
    return pass;
}

static struct image allocate(int width, int height)
{
    struct image image = image_packed(width, height, PIXEL_RGBA8, ALPHA_PREMULTIPLIED);
    image.pixels = calloc(1, image_extent(&image));
    return image;
}

static struct image render_rect(struct executor *cpu, const struct image *input, struct use use,
                                struct rect rect)
{
    struct plan plan = {0};
    struct error error;
    struct image output = allocate(input->width, input->height);
    plan_add_output(&plan, lower_from(&plan, plan_source(&plan, input), use), &output);
    plan.outputs[0].rect = rect;
    assert_true(cpu_prepare(&plan));
    struct run *run = cpu->impl->start(cpu, &plan, &error);
    assert_non_null(run);
    enum run_state state;
    while ((state = cpu->impl->step(run, &error)) == RUN_UNFINISHED)
        continue;
    assert_int_equal(state, RUN_DONE);
    cpu->impl->finish(run);
    plan_finish(&plan);
    return output;
}

static void a_rectangle_alone_matches_the_whole(void **state)
{
    (void)state;
    static const struct use uses[] = {{"motion", "length", 9},  {"motion", "length", 70},
                                      {"zoom", "amount", 0.3},  {"spin", "angle", 25},
                                      {"gaussian", "sigma", 2}, {"gaussian", "sigma", 14},
                                      {"box", "radius", 20.5}};
    struct error error;
    struct executor *cpu = cpu_create(2, false, &error);
    struct image input = allocate(331, 207);
    uint64_t seed = 3;
    for (size_t i = 0; i < image_extent(&input); i++)
        input.pixels[i] = (unsigned char)random_below(&seed, 256);

    for (int trial = 0; trial < 6 * COUNT_OF(uses); trial++) {
        struct use use = uses[trial % COUNT_OF(uses)];
        int left = random_below(&seed, 331), top = random_below(&seed, 207);
        struct rect all = rect_of_size(331, 207);
        struct rect rect =
            rect_intersection(all, (struct rect){{left, left + 90}, {top, top + 50}});
        struct image whole = render_rect(cpu, &input, use, all);
        struct image part = render_rect(cpu, &input, use, rect);
        for (int i = 0; i < 4 * 331 * 207; i++) {
            int x = i / 4 % 331, y = i / 4 / 331;
            if (rect_contains(rect, (struct rect){{x, x + 1}, {y, y + 1}}))
                assert_int_in_range(abs(part.pixels[i] - whole.pixels[i]), 0, 1);
            else
                assert_int_equal(part.pixels[i], 0);
        }
        free(whole.pixels);
        free(part.pixels);
    }
    free(input.pixels);
    cpu->impl->destroy(cpu);
}

static double samples_per_pixel(struct use use)
{
    struct plan plan = {0};
    struct image frame = image_packed(1920, 1080, PIXEL_RGBA8, ALPHA_PREMULTIPLIED);
    plan_add_output(&plan, lower_from(&plan, plan_source(&plan, &frame), use), &frame);
    assert_true(plan_resolve(&plan, cpu_rewrite));
    double samples = plan.samples;
    plan_finish(&plan);
    return samples / (1920 * 1080);
}

static void work_grows_no_faster_than_the_logarithm(void **state)
{
    (void)state;
    double motion = samples_per_pixel((struct use){"motion", "length", 32});
    assert_true(samples_per_pixel((struct use){"motion", "length", 1024}) <= 2 * motion);
    double zoom = samples_per_pixel((struct use){"zoom", "amount", 0.03});
    assert_true(samples_per_pixel((struct use){"zoom", "amount", 0.6}) <= 2 * zoom);
    double gaussian = samples_per_pixel((struct use){"gaussian", "sigma", 4});
    for (int sigma = 8; sigma <= 2048; sigma *= 2)
        assert_true(samples_per_pixel((struct use){"gaussian", "sigma", sigma}) <= gaussian);
}

static bool plan_within(struct allowance *allowance, struct use use, struct error *error)
{
    struct plan plan = {.allowance = allowance, .edge = EDGE_TRANSPARENT};
    struct image frame = image_packed(300, 200, PIXEL_RGBA8, ALPHA_PREMULTIPLIED);
    struct pass *source = plan_source(&plan, &frame);
    bool done = source && plan_add_output(&plan, lower_from(&plan, source, use), &frame) &&
                cpu_prepare(&plan);
    *error = plan.error;
    plan_finish(&plan);
    return done;
}

/* Under a sanitizer each allocation is a block, and so fails in its turn. */
static void planning_can_fail_at_any_point(void **state)
{
    (void)state;
    static const struct use uses[] = {{"motion", "length", 70}, {"gaussian", "sigma", 14},
                                      {"spin", "angle", 25},    {"camera", "to-scale", 0.3},
                                      {"shake", "trauma", 1},   {"pixelate", "size", 280}};
    for (int i = 0; i < COUNT_OF(uses); i++) {
        struct error error;
        int64_t spent = limit_of(LIMIT_PLAN);
        for (; !plan_within(&(struct allowance){.bytes = spent}, uses[i], &error); spent -= 200)
            assert_contains(error.message, "(--limit plan)");
        assert_true(spent < limit_of(LIMIT_PLAN) - 1000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rectangle_alone_matches_the_whole),
        cmocka_unit_test(planning_can_fail_at_any_point),
        cmocka_unit_test(work_grows_no_faster_than_the_logarithm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
