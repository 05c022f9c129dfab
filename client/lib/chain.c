/* Building and editing chains of effects. */
#include "lib/chain.h"

#include <stdlib.h>
#include <string.h>

struct blurd_chain *blurd_chain_create(struct blurd_error *error)
{
    struct blurd_chain *chain = calloc(1, sizeof *chain);
    return chain ? chain : fail_null(error, OUT_OF_MEMORY);
}

struct blurd_chain *blurd_chain_parse(const char *effects, struct blurd_error *error)
{
    struct blurd_chain *chain = blurd_chain_create(error);
    for (bool done = chain; done;) {
        size_t length = effect_length(effects);
        char *one = strndup(effects, length);
        done = one ? blurd_chain_append(chain, one, error) : fail(error, OUT_OF_MEMORY);
        free(one);
        effects += length;
        if (done && !*effects)
            return chain;
    }
    blurd_chain_destroy(chain);
    return NULL;
}

struct blurd_chain *blurd_chain_copy(const struct blurd_chain *chain, struct blurd_error *error)
{
    struct blurd_chain *copy = blurd_chain_create(error);
    if (!copy || !chain)
        return copy;
    *copy = (struct blurd_chain){0, calloc(chain->effect_count + 1, sizeof(Blurd__Effect *)),
                                 chain->linear, chain->edge};
    while (copy->effects && copy->effect_count < chain->effect_count &&
           (copy->effects[copy->effect_count] = effect_copy(chain->effects[copy->effect_count])))
        copy->effect_count++;
    if (copy->effect_count == chain->effect_count)
        return copy;
    blurd_chain_destroy(copy);
    return fail_null(error, OUT_OF_MEMORY);
}

void blurd_chain_destroy(struct blurd_chain *chain)
{
    if (!chain)
        return;
    for (size_t i = 0; i < chain->effect_count; i++)
        effect_destroy(chain->effects[i]);
    free(chain->effects);
    free(chain);
}

bool blurd_chain_append(struct blurd_chain *chain, const char *text, struct blurd_error *error)
{
    Blurd__Effect **grown =
        reallocarray(chain->effects, chain->effect_count + 1, sizeof(Blurd__Effect *));
    if (!grown)
        return fail(error, OUT_OF_MEMORY);
    chain->effects = grown;
    Blurd__Effect *effect = effect_parse(text, error);
    if (effect)
        chain->effects[chain->effect_count++] = effect;
    return effect;
}

void blurd_chain_set_linear(struct blurd_chain *chain, bool linear)
{
    chain->linear = linear;
}

void blurd_chain_set_edge(struct blurd_chain *chain, enum blurd_edge edge)
{
    chain->edge = edge;
}

/* Returns the argument to store a key's value in. With `add` that is a new one. Otherwise it is the
 * key's first, or a new one if it has none, and the key's other arguments are dropped. */
static struct argument *argument_for_key(struct blurd_chain *chain, size_t position,
                                         const char *key, bool add, struct blurd_error *error)
{
    if (position >= chain->effect_count)
        return fail_null(error, BLURD_ERROR_INVALID, "the chain has no effect at position %zu",
                         position);
    Blurd__Effect *effect = chain->effects[position];
    struct argument *found = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < effect->n_arguments; i++) {
        struct argument *argument = argument_at(effect, i);
        bool same = !add && strcmp(argument->message.key, key) == 0;
        if (same && found)
            argument_destroy(argument);
        else
            effect->arguments[kept++] = &argument->message;
        if (same && !found)
            found = argument;
    }
    effect->n_arguments = kept;
    if (!found)
        found = effect_add_argument(effect, key);
    return found ? found : fail_null(error, OUT_OF_MEMORY);
}

static bool put_number(struct argument *argument, double number)
{
    if (!argument)
        return false;
    argument_clear(argument);
    argument->message.value_case = BLURD__ARGUMENT__VALUE_NUMBER;
    argument->message.number = number;
    return true;
}

static bool put_text(struct argument *argument, const char *text, struct blurd_error *error)
{
    return argument && (argument_set_text(argument, text) || fail(error, OUT_OF_MEMORY));
}

static bool put_buffer(struct blurd_chain *chain, size_t effect, const char *key, bool add,
                       struct blurd_buffer *buffer, struct blurd_error *error)
{
    if (!buffer)
        return fail(error, BLURD_ERROR_INVALID, "the buffer for %s is NULL", key);
    struct argument *argument = argument_for_key(chain, effect, key, add, error);
    if (argument)
        argument_set_buffer(argument, blurd_buffer_retain(buffer));
    return argument;
}

bool blurd_chain_set_number(struct blurd_chain *chain, size_t effect, const char *key,
                            double number, struct blurd_error *error)
{
    return put_number(argument_for_key(chain, effect, key, false, error), number);
}

bool blurd_chain_set_text(struct blurd_chain *chain, size_t effect, const char *key,
                          const char *text, struct blurd_error *error)
{
    return put_text(argument_for_key(chain, effect, key, false, error), text, error);
}

bool blurd_chain_set_buffer(struct blurd_chain *chain, size_t effect, const char *key,
                            struct blurd_buffer *buffer, struct blurd_error *error)
{
    return put_buffer(chain, effect, key, false, buffer, error);
}

bool blurd_chain_add_number(struct blurd_chain *chain, size_t effect, const char *key,
                            double number, struct blurd_error *error)
{
    return put_number(argument_for_key(chain, effect, key, true, error), number);
}

bool blurd_chain_add_text(struct blurd_chain *chain, size_t effect, const char *key,
                          const char *text, struct blurd_error *error)
{
    return put_text(argument_for_key(chain, effect, key, true, error), text, error);
}

bool blurd_chain_add_buffer(struct blurd_chain *chain, size_t effect, const char *key,
                            struct blurd_buffer *buffer, struct blurd_error *error)
{
    return put_buffer(chain, effect, key, true, buffer, error);
}

const char *blurd_chain_name(const struct blurd_chain *chain, size_t effect)
{
    return effect < chain->effect_count ? chain->effects[effect]->name : NULL;
}

const char *blurd_chain_key(const struct blurd_chain *chain, size_t effect, size_t index)
{
    return effect < chain->effect_count && index < chain->effects[effect]->n_arguments
               ? chain->effects[effect]->arguments[index]->key
               : NULL;
}

const char *blurd_chain_text(const struct blurd_chain *chain, size_t effect, const char *key)
{
    return blurd_chain_text_at(chain, effect, key, 0);
}

const char *blurd_chain_text_at(const struct blurd_chain *chain, size_t effect, const char *key,
                                size_t index)
{
    for (size_t i = 0; effect < chain->effect_count && i < chain->effects[effect]->n_arguments;
         i++) {
        const Blurd__Argument *argument = chain->effects[effect]->arguments[i];
        if (argument->value_case == BLURD__ARGUMENT__VALUE_TEXT &&
            strcmp(argument->key, key) == 0 && index-- == 0)
            return argument->text;
    }
    return NULL;
}

static bool is_image(const struct blurd_effect *description, const char *key)
{
    if (!description)
        return false;
    const struct blurd_parameter *const *parameter = description->parameters;
    while (*key && *parameter && strcmp((*parameter)->name, key) != 0)
        parameter++;
    return *parameter && (*parameter)->type == BLURD_TYPE_IMAGE;
}

bool blurd_chain_load_images(struct blurd_chain *chain, struct blurd *blurd, blurd_loader *load,
                             void *user, struct blurd_error *error)
{
    const struct blurd_effect *const *known = blurd_describe(blurd, error);
    for (size_t e = 0; known && e < chain->effect_count; e++) {
        const Blurd__Effect *effect = chain->effects[e];
        for (size_t i = 0; i < effect->n_arguments; i++) {
            const Blurd__Argument *message = effect->arguments[i];
            if (message->value_case != BLURD__ARGUMENT__VALUE_TEXT || !message->text[0] ||
                !is_image(description_of(known, effect), message->key))
                continue;
            struct blurd_error cause = {BLURD_ERROR_INVALID, "the loader gave no buffer"};
            struct blurd_buffer *buffer = load(user, message->text, &cause);
            if (!buffer)
                return fail(error, cause.code, "%s: %s%s%s", effect->name, message->key,
                            *message->key ? ": " : "", cause.message);
            argument_set_buffer(argument_at(effect, i), buffer);
        }
    }
    return known;
}

bool chain_prepare(const struct blurd_chain *chain, struct blurd *blurd, Blurd__Render *render,
                   struct blurd_error *error)
{
    for (size_t e = 0; e < chain->effect_count; e++) {
        for (size_t i = 0; i < chain->effects[e]->n_arguments; i++) {
            struct argument *argument = argument_at(chain->effects[e], i);
            if (!argument->buffer)
                continue;
            if (!buffer_register(argument->buffer, blurd, error))
                return false;
            argument->message.buffer = argument->buffer->id;
        }
    }
    render->n_effects = chain->effect_count;
    render->effects = chain->effects;
    render->linear = chain->linear;
    render->edge = (Blurd__Edge)chain->edge;
    return true;
}
