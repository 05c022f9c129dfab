/* A query as JSON, in which order says nothing. Presets are recipes with names. */
#pragma once

#include <jansson.h>

#include "http/query.h"

bool recipe_add(struct query *query, json_t *recipe, struct blurd_error *error);
bool recipe_add_text(struct query *query, const char *text, size_t size, struct blurd_error *error);
