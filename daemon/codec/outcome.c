#include "codec/outcome.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* In the drawing's own pixels. It keeps products of sides within 64 bits. */
#define MAX_DRAWING_SIDE 1e7
/* In bytes per pixel: a cap on the scratch memory that an untrusted worker can claim to need. */
#define MAX_SCRATCH 1024

static void make_printable(char *text)
{
    for (; *text; text++)
        *text = (char)((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text);
}

static Blurd__Identity *take_identity(Codec__Outcome *outcome)
{
    Blurd__Identity *identity = outcome->identity;
    if (!identity)
        return NULL;
    outcome->identity = NULL;
    make_printable(identity->format);
    make_printable(identity->colour);
    make_printable(identity->extras);
    for (size_t i = 0; i < identity->n_passes; i++)
        make_printable(identity->passes[i]);
    return identity;
}

static struct rect stored_rect(const Codec__Outcome *outcome)
{
    int past[4] = {0};
    for (size_t i = 0; i < 4 && i < outcome->n_overscan; i++)
        past[i] =
            outcome->overscan[i] < IMAGE_MAX_SIDE ? (int)outcome->overscan[i] : IMAGE_MAX_SIDE;
    if (!(past[0] | past[1] | past[2] | past[3]))
        return (struct rect){0};
    return (struct rect){
        {-past[0], (int)(outcome->pixels->width % (2 * IMAGE_MAX_SIDE)) + past[2]},
        {-past[1], (int)(outcome->pixels->height % (2 * IMAGE_MAX_SIDE)) + past[3]}};
}

static bool read_gamut(const Codec__Outcome *outcome, struct gamut *gamut)
{
    float numbers[sizeof *gamut / sizeof(float)];
    if (outcome->gamut.len != sizeof numbers)
        return false;
    memcpy(numbers, outcome->gamut.data, sizeof numbers);
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        if (!isfinite(numbers[i]))
            return false;
    }
    memcpy(gamut, numbers, sizeof numbers);
    return true;
}

bool outcome_read(struct codec_task *task, Codec__Outcome *outcome, struct error *error)
{
    if (outcome->error) {
        enum error_code code = (enum error_code)outcome->error->code;
        bool plausible = code == ERROR_FORMAT || (code > ERROR_NONE && code <= ERROR_INTERNAL);
        return fail(error, plausible ? code : ERROR_INTERNAL, "%s", outcome->error->message);
    }
    snprintf(task->warning, sizeof task->warning, "%s", outcome->warning);
    make_printable(task->warning);
    if (task->operation != CODEC_PROBE)
        return true;
    const Blurd__Pixels *found = outcome->pixels;
    if (!found)
        return fail(error, ERROR_INTERNAL, WORKER_NAME " gave no size");
    /* A drawing is checked once it is known at what size it will be drawn. */
    bool is_drawing = outcome->drawing_width > 1 / MAX_DRAWING_SIDE &&
                      outcome->drawing_height > 1 / MAX_DRAWING_SIDE &&
                      fmax(outcome->drawing_width, outcome->drawing_height) < MAX_DRAWING_SIDE &&
                      found->width == fmax(round(outcome->drawing_width), 1) &&
                      found->height == fmax(round(outcome->drawing_height), 1);
    if (!is_drawing && !image_check_size("the image", found->width, found->height, error))
        return false;
    task->probe = (struct probe){
        .scratch = (int64_t)found->width * found->height *
                   (outcome->scratch < MAX_SCRATCH ? outcome->scratch : MAX_SCRATCH),
        .can_shrink = outcome->can_shrink,
        .can_animate = outcome->can_animate,
        .is_drawing = is_drawing,
        .drawing_width = outcome->drawing_width,
        .drawing_height = outcome->drawing_height,
        .has_gain_map = outcome->has_gain_map && !task->data,
        .stored = stored_rect(outcome),
        .frames = (int)(outcome->frames & INT32_MAX),
        .frame_seconds = outcome->frames ? outcome->duration_ms / 1e3 / outcome->frames : 0,
        .reversed = {outcome->reversed_x, outcome->reversed_y},
        .identity = task->identifies ? take_identity(outcome) : NULL};
    task->probe.has_gamut = read_gamut(outcome, &task->probe.gamut);
    enum pixel_format format = (enum pixel_format)found->format;
    if (format != PIXEL_RGBA16 && format != PIXEL_RGBA16F && format != PIXEL_RGBA32F &&
        !((format == PIXEL_RG32F || format == PIXEL_R32F) && task->data))
        format = PIXEL_RGBA8;
    task->image = image_packed(
        (int)found->width, (int)found->height, format,
        (unsigned)found->alpha <= ALPHA_OPAQUE ? (enum alpha_mode)found->alpha : ALPHA_STRAIGHT);
    task->image.is_disparity = outcome->is_disparity;
    if (outcome->transfer <= TRANSFER_HLG && !task->data)
        task->image.transfer = (enum transfer)outcome->transfer;
    return true;
}
