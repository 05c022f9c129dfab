/* One effect of a chain, in the form in which it is sent. Every function copies the strings that it
 * is given, and returns NULL or false if memory runs out. */
#pragma once

#include "lib/buffer.h"

/* What the pointers in Blurd__Effect.arguments really point to. */
struct argument {
    Blurd__Argument message;
    struct blurd_buffer *buffer;
};

Blurd__Effect *effect_create(const char *name);
Blurd__Effect *effect_copy(const Blurd__Effect *effect);
void effect_destroy(Blurd__Effect *effect);

/* The new argument has no value yet. */
struct argument *effect_add_argument(Blurd__Effect *effect, const char *key);
bool effect_add_text(Blurd__Effect *effect, const char *key, const char *text);

/* Finds the effect in blurd_describe's list, by name or alias. NULL if it is not there. */
const struct blurd_effect *description_of(const struct blurd_effect *const *known,
                                          const Blurd__Effect *effect);
/* The first argument for a key, even one that was given without its key; or NULL. */
const struct argument *effect_argument(const Blurd__Effect *effect,
                                       const struct blurd_effect *description, const char *key);

struct argument *argument_at(const Blurd__Effect *effect, size_t index);
void argument_clear(struct argument *argument);
void argument_destroy(struct argument *argument);
bool argument_set_text(struct argument *argument, const char *text);
/* Takes over a reference to the buffer. */
void argument_set_buffer(struct argument *argument, struct blurd_buffer *buffer);
