/* Making, copying and searching an effect's arguments. */
#include "lib/effect.h"

#include <stdlib.h>
#include <string.h>

struct argument *argument_at(const Blurd__Effect *effect, size_t index)
{
    return (struct argument *)effect->arguments[index];
}

void argument_clear(struct argument *argument)
{
    if (argument->message.value_case == BLURD__ARGUMENT__VALUE_TEXT)
        free(argument->message.text);
    blurd_buffer_destroy(argument->buffer);
    argument->buffer = NULL;
    argument->message.value_case = BLURD__ARGUMENT__VALUE__NOT_SET;
}

void argument_destroy(struct argument *argument)
{
    argument_clear(argument);
    free(argument->message.key);
    free(argument);
}

bool argument_set_text(struct argument *argument, const char *text)
{
    char *copy = strdup(text);
    if (!copy)
        return false;
    argument_clear(argument);
    argument->message.value_case = BLURD__ARGUMENT__VALUE_TEXT;
    argument->message.text = copy;
    return true;
}

void argument_set_buffer(struct argument *argument, struct blurd_buffer *buffer)
{
    argument_clear(argument);
    argument->message.value_case = BLURD__ARGUMENT__VALUE_BUFFER;
    argument->buffer = buffer;
}

struct argument *effect_add_argument(Blurd__Effect *effect, const char *key)
{
    Blurd__Argument **grown =
        reallocarray(effect->arguments, effect->n_arguments + 1, sizeof(Blurd__Argument *));
    if (!grown)
        return NULL;
    effect->arguments = grown;
    struct argument *argument = calloc(1, sizeof *argument);
    char *copy = strdup(key);
    if (!argument || !copy) {
        free(argument);
        free(copy);
        return NULL;
    }
    blurd__argument__init(&argument->message);
    argument->message.key = copy;
    effect->arguments[effect->n_arguments++] = &argument->message;
    return argument;
}

Blurd__Effect *effect_create(const char *name)
{
    size_t size = strlen(name) + 1;
    Blurd__Effect *effect = malloc(sizeof *effect + size);
    if (effect) {
        blurd__effect__init(effect);
        effect->name = memcpy(effect + 1, name, size);
    }
    return effect;
}

bool effect_add_text(Blurd__Effect *effect, const char *key, const char *text)
{
    struct argument *argument = effect_add_argument(effect, key);
    return argument && argument_set_text(argument, text);
}

void effect_destroy(Blurd__Effect *effect)
{
    if (!effect)
        return;
    for (size_t i = 0; i < effect->n_arguments; i++)
        argument_destroy(argument_at(effect, i));
    free(effect->arguments);
    free(effect);
}

Blurd__Effect *effect_copy(const Blurd__Effect *effect)
{
    Blurd__Effect *copy = effect_create(effect->name);
    for (size_t i = 0; copy && i < effect->n_arguments; i++) {
        const struct argument *from = argument_at(effect, i);
        struct argument *to = effect_add_argument(copy, from->message.key);
        if (to && from->buffer) {
            argument_set_buffer(to, blurd_buffer_retain(from->buffer));
        } else if (to && from->message.value_case != BLURD__ARGUMENT__VALUE_TEXT) {
            to->message.value_case = from->message.value_case;
            to->message.number = from->message.number;
        } else if (!to || !argument_set_text(to, from->message.text)) {
            effect_destroy(copy);
            copy = NULL;
        }
    }
    return copy;
}

const struct blurd_effect *description_of(const struct blurd_effect *const *known,
                                          const Blurd__Effect *effect)
{
    while (*known && strcmp((*known)->name, effect->name) != 0 &&
           strcmp((*known)->alias, effect->name) != 0)
        known++;
    return *known;
}

const struct argument *effect_argument(const Blurd__Effect *effect,
                                       const struct blurd_effect *description, const char *key)
{
    bool is_first = *description->parameters && strcmp((*description->parameters)->name, key) == 0;
    for (size_t i = 0; i < effect->n_arguments; i++) {
        if (*effect->arguments[i]->key ? strcmp(effect->arguments[i]->key, key) == 0 : is_first)
            return argument_at(effect, i);
    }
    return NULL;
}
