/* Renders a method's example on both executors, and compares the results. */
#include "render/trial.h"

#include "effects/call.h"
#include "effects/region.h"
#include "proto/test_card.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In pixels. The test card spans several tiles each way, and not a whole number of them. */
#define CARD_WIDTH 152
#define CARD_HEIGHT 104
#define MAX_CALLS 2
#define EXAMPLE_BYTES 128

enum side {
    ON_CPU,
    ON_GPU,
    SIDES
};

struct trial {
    enum method method;
    struct image card[CARD_IMAGES], results[SIDES];
    struct call calls[MAX_CALLS];
    int call_count;
    struct executor *executors[SIDES];
    struct plan plans[SIDES];
    enum side side;
    struct run *run; /* the run of `side` */
};

static bool allocate(struct image *image, struct card_layout layout, struct error *error)
{
    *image = image_packed(layout.width, layout.height, layout.format, ALPHA_PREMULTIPLIED);
    image->pixels = calloc(1, image_extent(image));
    return image->pixels || fail_memory(error);
}

static bool paint_card(struct trial *trial, struct error *error)
{
    for (enum card_image i = 0; i < CARD_IMAGES; i++) {
        struct card_layout layout = card_layout(i, CARD_WIDTH, CARD_HEIGHT);
        if (!allocate(&trial->card[i], layout, error))
            return false;
        card_paint(i, layout, trial->card[i].pixels);
    }
    return true;
}

static bool read_call(struct trial *trial, struct call *call, char *text, struct error *error)
{
    if (!call_init(call, strsep(&text, ":"), error))
        return false;
    while (text) {
        const struct parameter *key = effect_parameter(call->effect, strsep(&text, "="), error);
        struct value value = {VALUE_TEXT, .text = strsep(&text, ",")};
        enum card_image image = card_image_named(value.text);
        if (image < CARD_IMAGES)
            value = (struct value){VALUE_IMAGE, .image = &trial->card[image]};
        if (!key || !call_add(call, key, &value, error))
            return false;
    }
    return call_check(call, error);
}

static bool read_example(struct trial *trial, struct error *error)
{
    char example[EXAMPLE_BYTES], *rest = example;
    snprintf(example, sizeof example, "%s", method_infos[trial->method].example);
    while (rest && *rest && trial->call_count < MAX_CALLS) {
        if (!read_call(trial, &trial->calls[trial->call_count++], strsep(&rest, " "), error))
            return false;
    }
    return true;
}

static void take_for_yuv(struct image *image)
{
    unsigned char *bytes = image->pixels;
    *image = image_packed(2 * CARD_WIDTH, CARD_HEIGHT, PIXEL_I422, ALPHA_OPAQUE);
    image->transfer = TRANSFER_PQ;
    image_place(image, bytes);
}

static bool start_side(struct trial *trial, struct error *error)
{
    struct executor *executor = trial->executors[trial->side];
    struct plan *plan = &trial->plans[trial->side];
    struct image *result = &trial->results[trial->side];
    if (!allocate(result, card_layout(CARD_PICTURE, CARD_WIDTH, CARD_HEIGHT), error))
        return false;
    if (method_infos[trial->method].is_yuv) {
        take_for_yuv(result);
        take_for_yuv(&trial->card[CARD_PICTURE]);
        *plan = (struct plan){.linear = true, .transfer = TRANSFER_PQ, .bright = true};
    }
    struct pass *pass = plan_source(plan, &trial->card[CARD_PICTURE]);
    struct outcome outcomes[MAX_CALLS] = {0};
    for (int i = 0; pass && i < trial->call_count; i++) {
        trial->calls[i].outcome = &outcomes[i];
        pass = call_lower(plan, pass, &trial->calls[i]);
        trial->calls[i].outcome = NULL;
    }
    if (pass && plan_add_output(plan, pass, result) && executor->impl->prepare(executor, plan))
        trial->run = executor->impl->start(executor, plan, error);
    else
        *error = plan->error;
    return trial->run;
}

static void finish_side(struct trial *trial)
{
    if (trial->run)
        trial->executors[trial->side]->impl->finish(trial->run);
    trial->run = NULL;
}

struct trial *trial_start(enum method method, struct executor *gpu, struct executor *cpu,
                          struct error *error)
{
    struct trial *trial = malloc(sizeof *trial);
    if (!trial) {
        error_set_memory(error);
        return NULL;
    }
    *trial = (struct trial){method, .executors = {[ON_CPU] = cpu, [ON_GPU] = gpu}};
    if (paint_card(trial, error) && read_example(trial, error))
        return trial;
    trial_finish(trial);
    return NULL;
}

static bool compare(const struct trial *trial, struct error *error)
{
    double agreement = card_agreement(trial->results[ON_CPU].pixels, trial->results[ON_GPU].pixels,
                                      card_layout(CARD_PICTURE, CARD_WIDTH, CARD_HEIGHT));
    return agreement >= CARD_MIN_AGREEMENT ||
           fail(error, ERROR_UNSUPPORTED, "the GPU's test picture differs from the CPU's (%.1f dB)",
                agreement);
}

enum run_state trial_step(struct trial *trial, struct error *error)
{
    enum run_state state = trial->run || start_side(trial, error)
                               ? trial->executors[trial->side]->impl->step(trial->run, error)
                               : RUN_FAILED;
    if (state == RUN_FAILED && trial->side == ON_GPU && error->code == ERROR_INTERNAL)
        error->code = ERROR_UNSUPPORTED;
    if (state != RUN_DONE)
        return state;
    finish_side(trial);
    if (trial->side == ON_GPU)
        return compare(trial, error) ? RUN_DONE : RUN_FAILED;
    trial->side = ON_GPU;
    return RUN_UNFINISHED;
}

enum method trial_method(const struct trial *trial)
{
    return trial->method;
}

void trial_finish(struct trial *trial)
{
    if (!trial)
        return;
    finish_side(trial);
    for (int side = 0; side < SIDES; side++) {
        plan_finish(&trial->plans[side]);
        free(trial->results[side].pixels);
    }
    for (int i = 0; i < trial->call_count; i++)
        call_finish(&trial->calls[i]);
    for (int i = 0; i < CARD_IMAGES; i++)
        free(trial->card[i].pixels);
    free(trial);
}
