/* Flattens a JSON recipe into a query's keys. */
#include "http/recipe.h"

#include <string.h>

#include "common/json_text.h"

static bool add_value(struct query *query, const char *key, const json_t *value,
                      struct blurd_error *error)
{
    char plain[32];
    if (json_is_string(value))
        return query_add(query, key, strlen(key), json_string_value(value),
                         json_string_length(value), error);
    if (!json_is_number(value) && !json_is_boolean(value))
        return fail(error, BLURD_ERROR_INVALID,
                    "in the recipe, %.64s has to be a string, a number, true or false", key);
    snprintf(plain, sizeof plain, "%.15g", json_is_true(value) ? 1 : json_number_value(value));
    return query_add(query, key, strlen(key), plain, strlen(plain), error);
}

/* Adds the members of the recipe or of one output, except `skipped`, which the caller handles. */
static bool add_members(struct query *query, json_t *object, const char *skipped,
                        struct blurd_error *error)
{
    const char *key;
    json_t *value, *effect;
    size_t index;
    json_object_foreach(object, key, value)
    {
        bool lists = strcmp(key, "effects") == 0;
        if (strcasecmp(key, "output") == 0 || (lists && !json_is_array(value)))
            return fail(error, BLURD_ERROR_INVALID, "a recipe has lists named effects and outputs");
        if (!lists && strcmp(key, skipped) != 0 && !add_value(query, key, value, error))
            return false;
        json_array_foreach(lists ? value : NULL, index, effect)
        {
            if (!add_value(query, "effect", effect, error))
                return false;
        }
    }
    return true;
}

bool recipe_add(struct query *query, json_t *recipe, struct blurd_error *error)
{
    json_t *outputs = json_object_get(recipe, "outputs"), *output;
    if (!json_is_object(recipe) || (outputs && !json_array_size(outputs)))
        return fail(error, BLURD_ERROR_INVALID,
                    "a recipe is an object, and its outputs are a list of some");
    if (query->listed)
        return fail(error, BLURD_ERROR_INVALID, "a recipe cannot follow outputs");
    query->has_recipe |= outputs != NULL;
    if (!add_members(query, recipe, "outputs", error))
        return false;
    size_t index;
    json_array_foreach(outputs, index, output)
    {
        const json_t *format = json_object_get(output, "format");
        if (!json_is_string(format))
            return fail(error, BLURD_ERROR_INVALID, "output %zu of the recipe has no format",
                        index);
        if (!add_value(query, "output", format, error) ||
            !add_members(query, output, "format", error))
            return false;
    }
    return true;
}

bool recipe_add_text(struct query *query, const char *text, size_t size, struct blurd_error *error)
{
    json_error_t problem;
    json_t *recipe = json_text_load(text, size, JSON_REJECT_DUPLICATES, &problem);
    bool done = recipe
                    ? recipe_add(query, recipe, error)
                    : fail(error, BLURD_ERROR_INVALID, "the recipe is not JSON: %s", problem.text);
    json_decref(recipe);
    return done;
}
