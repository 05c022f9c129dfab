/* Reads the encoder and the options of a NewFile message. */
#include "server/writing.h"

#include "effects/call.h"

#include <stdio.h>
#include <string.h>

struct effect encoder_as_effect(const struct encoder *encoder)
{
    return (struct effect){.name = encoder->name,
                           .summary = encoder->summary,
                           .example = encoder->example,
                           .parameters = encoder->options,
                           .parameter_count = encoder->option_count,
                           .is_encoder = true};
}

static bool add_option(struct call *call, const Blurd__Argument *option, struct error *error)
{
    if (!call->effect->parameter_count)
        return fail(error, ERROR_INVALID, "%s has no options", call->effect->name);
    const struct parameter *parameter = effect_parameter(call->effect, option->key, error);
    struct value value = {0};
    if (option->value_case == BLURD__ARGUMENT__VALUE_NUMBER)
        value = (struct value){.kind = VALUE_NUMBER, .number = option->number};
    if (option->value_case == BLURD__ARGUMENT__VALUE_TEXT)
        value = (struct value){.kind = VALUE_TEXT, .text = option->text};
    return parameter && call_add(call, parameter, &value, error);
}

/* Converts the request's quality, background and components to options, so that no later code knows
 * of those fields. An encoder that lacks the option ignores the field, with a warning. */
static bool add_fields(struct call *call, const struct encoder *encoder, const Blurd__NewFile *file,
                       char *warning, struct error *error)
{
    struct value background = {
        .kind = VALUE_TEXT, .number = *file->background, .text = file->background};
    if (*file->background &&
        !value_read("", &(struct parameter){.name = "", .type = PARAMETER_COLOUR}, &background,
                    &(struct argument){0}, error))
        return fail(error, ERROR_INVALID, "the background is RRGGBB, not \"%.32s\"",
                    file->background);
    if (file->quality > 100)
        return fail(error, ERROR_INVALID, "quality %d is out of range (1 to 100)",
                    (int)file->quality);
    if (file->components_x > 9 || file->components_y > 9)
        return fail(error, ERROR_INVALID, "a BlurHash has 1 to 9 components a side, not %ux%u",
                    file->components_x, file->components_y);
#define FIELD(name, key, ...)                           \
    {                                                   \
        key, ENCODER_OPTION(encoder, name), __VA_ARGS__ \
    }
    const struct {
        const char *key;
        const struct parameter *option;
        struct value value;
    } fields[] = {
        FIELD(quality, "quality", {.kind = VALUE_NUMBER, .number = file->quality}),
        FIELD(background, "background", background),
        FIELD(components_x, "components-x", {.kind = VALUE_NUMBER, .number = file->components_x}),
        FIELD(components_y, "components-y", {.kind = VALUE_NUMBER, .number = file->components_y}),
    };
    for (int i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].value.number == 0)
            continue;
        if (!fields[i].option)
            snprintf(warning, WRITING_WARNING_SIZE, "%s has no effect on %s", fields[i].key,
                     encoder->name);
        else if (!call_add(call, fields[i].option, &fields[i].value, error))
            return false;
    }
    return true;
}

bool writing_read(struct writing *how, const Blurd__NewFile *file,
                  char warning[WRITING_WARNING_SIZE], struct error *error)
{
    const struct encoder *encoder = encoder_find(file->encoding);
    *how = (struct writing){.encoder = encoder};
    if (!encoder)
        return fail(error, ERROR_INVALID, "%d is not an encoding", (int)file->encoding);
    const struct effect effect = encoder_as_effect(encoder);
    struct call call = {.effect = &effect};
    bool done = add_fields(&call, encoder, file, warning, error);
    for (size_t i = 0; done && i < file->n_options; i++)
        done = add_option(&call, file->options[i], error);

    struct encoder_options *options = &how->options;
    for (int i = 0; i < encoder->option_count; i++) {
        uint32_t value = (uint32_t)call_number(&call, i);
        memcpy((char *)options + encoder->options[i].offset, &value, sizeof value);
    }
    const struct parameter *quality = ENCODER_OPTION(encoder, quality);
    bool has_quality = quality && call_count(&call, effect_parameter_index(&effect, quality));
    if (has_quality && options->lossless)
        snprintf(warning, WRITING_WARNING_SIZE, "quality has no effect with lossless=yes");
    if (options->palette && options->depth == DEPTH_16)
        snprintf(warning, WRITING_WARNING_SIZE, "palette=yes has no effect with depth=16");
    if (options->subsampling == SUBSAMPLING_AUTO)
        options->subsampling = has_quality ? SUBSAMPLING_420 : SUBSAMPLING_444;
    call_finish(&call);
    return done;
}

static void add_wishes(const Blurd__NewFile *file, bool *gamut, bool *credit)
{
    struct writing how;
    struct error ignored;
    char warning[WRITING_WARNING_SIZE];
    if (!file->n_options || !writing_read(&how, file, warning, &ignored))
        return;
    *gamut |= how.options.keeps_gamut;
    *credit |= how.options.keeps_credit;
}

void render_find_what_is_kept(const Blurd__Render *render, bool *gamut, bool *credit)
{
    if (render->output_case == BLURD__RENDER__OUTPUT_NEW_FILE)
        add_wishes(render->new_file, gamut, credit);
    for (size_t i = 0; i < render->n_outputs; i++) {
        if (render->outputs[i]->kind_case == BLURD__OUTPUT__KIND_NEW_FILE)
            add_wishes(render->outputs[i]->new_file, gamut, credit);
    }
}
