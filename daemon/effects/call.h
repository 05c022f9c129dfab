/* Turns an effect's name and key/value pairs into a checked call. */
#pragma once

#include "effects/value.h"

/* An unknown name is an error that suggests the nearest known one. */
const struct effect *effect_find(const char *name, struct error *error);
const struct parameter *effect_parameter(const struct effect *effect, const char *key,
                                         struct error *error);

int effect_parameter_index(const struct effect *effect, const struct parameter *parameter);

bool call_init(struct call *call, const char *effect, struct error *error);
bool call_add(struct call *call, const struct parameter *parameter, const struct value *value,
              struct error *error);
/* Checks the call as a whole, after the last call_add and a call_seek. */
bool call_check(const struct call *call, struct error *error);
/* Frees a call's arguments. Accepts a zeroed struct. */
void call_finish(struct call *call);
