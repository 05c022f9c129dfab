/* The text of effects and chains. */
#pragma once

#include "lib/effect.h"

/* The length of the first effect in a chain's text, with the blanks after it. */
size_t effect_length(const char *text);
/* Parses `name[:key=value,key=value...]`. */
Blurd__Effect *effect_parse(const char *text, struct blurd_error *error);
