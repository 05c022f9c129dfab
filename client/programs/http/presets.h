/* The operator's named recipes. */
#pragma once

#include <jansson.h>

#include "http/common.h"

/* Returns an object of recipes by name, or NULL. Only their form is checked here. */
json_t *presets_load(const char *path, struct blurd_error *error);

/* Has the daemon check the presets' effects, keys and values, and blocks meanwhile. Fails with
 * BLURD_ERROR_INVALID for a preset that could render no picture. */
bool presets_check(json_t *presets, struct blurd *blurd, struct blurd_error *error);
