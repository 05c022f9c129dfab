/* A recipe is a query as JSON, where nesting, not order, says which effects belong to which output.
 * Presets are recipes with names. */
#pragma once

#include <jansson.h>

#include "http/query.h"

bool recipe_add(struct query *query, json_t *recipe, struct blurd_error *error);
bool recipe_add_text(struct query *query, const char *text, size_t size, struct blurd_error *error);
