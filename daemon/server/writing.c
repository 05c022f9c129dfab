#include "server/writing.h"

#include "effects/call.h"

#include <stdio.h>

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

/* The fields that are short for an option. An encoder that lacks it passes over them, with a
 * warning. */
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
    const struct {
        const char *key;
        struct value value;
    } fields[] = {
        {"quality", {.kind = VALUE_NUMBER, .number = file->quality}},
        {"background", background},
        {"components-x", {.kind = VALUE_NUMBER, .number = file->components_x}},
        {"components-y", {.kind = VALUE_NUMBER, .number = file->components_y}},
    };
    for (int i = 0; i < COUNT_OF(fields); i++) {
        int option = encoder_option(encoder, fields[i].key);
        if (option < 0 && fields[i].value.number != 0)
            snprintf(warning, WRITING_WARNING_SIZE, "%s has no effect on %s", fields[i].key,
                     encoder->name);
        if (option >= 0 && fields[i].value.number != 0 &&
            !call_add(call, &encoder->options[option], &fields[i].value, error))
            return false;
    }
    return true;
}

bool writing_read(struct writing *how, const Blurd__NewFile *file,
                  char warning[WRITING_WARNING_SIZE], struct error *error)
{
    how->encoder = encoder_find(file->encoding);
    if (!how->encoder)
        return fail(error, ERROR_INVALID, "%d is not an encoding", (int)file->encoding);
    const struct effect effect = encoder_as_effect(how->encoder);
    struct call call = {.effect = &effect};
    bool done = add_fields(&call, how->encoder, file, warning, error);
    for (size_t i = 0; done && i < file->n_options; i++)
        done = add_option(&call, file->options[i], error);
    for (int i = 0; i < effect.parameter_count; i++)
        how->values[i] = call_number(&call, i);
    int quality = encoder_option(how->encoder, "quality"),
        subsampling = encoder_option(how->encoder, "subsampling");
    if (call_count(&call, quality) && writing_is(how, "lossless", "yes"))
        snprintf(warning, WRITING_WARNING_SIZE, "quality has no effect with lossless=yes");
    if (writing_is(how, "palette", "yes") && writing_is(how, "depth", "16"))
        snprintf(warning, WRITING_WARNING_SIZE, "palette=yes has no effect with depth=16");
    if (writing_is(how, "subsampling", "auto"))
        how->values[subsampling] = call_count(&call, quality) ? SUBSAMPLING_420 : SUBSAMPLING_444;
    call_finish(&call);
    return done;
}

static bool file_asks_for(const Blurd__NewFile *file, const char *key, const char *choice)
{
    struct writing how;
    struct error ignored;
    char warning[WRITING_WARNING_SIZE];
    return file->n_options && writing_read(&how, file, warning, &ignored) &&
           writing_is(&how, key, choice);
}

bool render_asks_for(const Blurd__Render *render, const char *key, const char *choice)
{
    bool asks = render->output_case == BLURD__RENDER__OUTPUT_NEW_FILE &&
                file_asks_for(render->new_file, key, choice);
    for (size_t i = 0; !asks && i < render->n_outputs; i++)
        asks = render->outputs[i]->kind_case == BLURD__OUTPUT__KIND_NEW_FILE &&
               file_asks_for(render->outputs[i]->new_file, key, choice);
    return asks;
}
