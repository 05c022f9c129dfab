/* Looks up effects and keys by name, and builds and checks calls. */
#include "effects/call.h"

#include "effects/keyframes.h"
#include "effects/suggest.h"

#include <stdlib.h>
#include <string.h>

const struct effect *effect_find(const char *name, struct error *error)
{
    struct suggestion suggestion = {.word = name};
    for (int i = 0; i < effect_count; i++) {
        const char *alias = effects[i]->alias;
        if (strcasecmp(effects[i]->name, name) == 0 || (alias && strcasecmp(alias, name) == 0))
            return effects[i];
        suggestion_offer(&suggestion, effects[i]->name);
    }
    error_set(error, ERROR_INVALID, "unknown effect \"%.64s\"; %s", name,
              suggestion_text(&suggestion));
    return NULL;
}

bool call_init(struct call *call, const char *effect, struct error *error)
{
    *call = (struct call){.effect = effect_find(effect, error)};
    return call->effect;
}

void call_finish(struct call *call)
{
    for (int i = 0; i < call->argument_count; i++)
        free(call->arguments[i].keyframes);
    free(call->arguments);
    *call = (struct call){0};
}

const struct parameter *effect_parameter(const struct effect *effect, const char *key,
                                         struct error *error)
{
    struct suggestion suggestion = {.word = key};
    for (int i = 0; i < effect_parameter_count(effect); i++) {
        const struct parameter *parameter = effect_parameter_at(effect, i);
        if (!*key || strcasecmp(parameter->name, key) == 0)
            return parameter;
        suggestion_offer(&suggestion, parameter->name);
    }
    error_set(error, ERROR_INVALID, "%s: unknown key \"%.64s\"; %s", effect->name, key,
              suggestion_text(&suggestion));
    return NULL;
}

int effect_parameter_index(const struct effect *effect, const struct parameter *parameter)
{
    int index = 0;
    while (effect_parameter_at(effect, index) != parameter)
        index++;
    return index;
}

bool call_add(struct call *call, const struct parameter *parameter, const struct value *value,
              struct error *error)
{
    const struct effect *effect = call->effect;
    const char *key = parameter->name;
    struct argument argument = {.parameter = effect_parameter_index(effect, parameter)};
    int given = call_count(call, argument.parameter);
    if (given && given == parameter->repeats)
        return fail(error, ERROR_LIMIT, "%s: %s is given more than %d times", effect->name, key,
                    given);
    if (given && !parameter->repeats)
        return fail(error, ERROR_INVALID, "%s: %s is given twice", effect->name, key);
    struct argument *grown =
        reallocarray(call->arguments, (size_t)call->argument_count + 1, sizeof *grown);
    if (!grown)
        return fail_memory(error);
    call->arguments = grown;
    struct argument *own = &call->arguments[call->argument_count++];
    *own = argument;
    return parameter->type != PARAMETER_IMAGE && keyframes_are_given(effect, value)
               ? keyframes_read(effect, parameter, value->text, own, error)
               : value_read(effect->name, parameter, value, own, error);
}

bool call_check(const struct call *call, struct error *error)
{
    const struct effect *effect = call->effect;
    for (int i = 0; i < effect->parameter_count; i++) {
        if (effect->parameters[i].required && !call_count(call, i))
            return fail(error, ERROR_INVALID, "%s: %s is missing (for example, %s)", effect->name,
                        effect->parameters[i].name, effect->example);
    }
    const struct argument *from = call_argument(call, effect->parameter_count + SHARED_FROM, 0),
                          *until = call_argument(call, effect->parameter_count + SHARED_UNTIL, 0);
    if (from && until && until->number <= from->number)
        return fail(error, ERROR_INVALID, "%s: until=%g is not after from=%g", effect->name,
                    until->number, from->number);
    if (call_count(call, effect->parameter_count + SHARED_FOLLOW) &&
        call_integer(call, effect->parameter_count + SHARED_FOLLOW))
        return fail(
            error, ERROR_INVALID,
            "%s: follow=yes needs the whole clip, which only blurctl video and sequence have",
            effect->name);
    return !effect->check || effect->check(call, error);
}
