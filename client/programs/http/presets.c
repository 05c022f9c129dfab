/* Loads the file of presets, and tries each on the daemon. */
#include "http/presets.h"

#include "common/json_text.h"
#include "http/recipe.h"

#define VERSION 1

static struct query *query_of(json_t *recipe, struct blurd_error *error)
{
    struct query *query =
        query_create(json_object_get(recipe, "type") ? ROUTE_PLACEHOLDER : ROUTE_IMAGE, error);
    if (query && recipe_add(query, recipe, error))
        return query;
    query_destroy(query);
    return NULL;
}

json_t *presets_load(const char *path, struct blurd_error *error)
{
    json_error_t problem;
    json_t *presets = NULL, *recipe,
           *root = json_text_load_file(path, JSON_REJECT_DUPLICATES, &problem);
    int version = 0;
    const char *name;
    bool valid = (root && json_unpack_ex(root, &problem, JSON_STRICT, "{s:i, s:o}", "version",
                                         &version, "presets", &presets) == 0) ||
                 fail(error, BLURD_ERROR_INVALID, "%s: %s", path, problem.text);
    if (valid && (version != VERSION || !json_is_object(presets)))
        valid = fail(error, BLURD_ERROR_INVALID,
                     "%s has to be {\"version\": %d, \"presets\": {...}}", path, VERSION);
    json_object_foreach(presets, name, recipe)
    {
        struct blurd_error cause;
        struct query *query = valid ? query_of(recipe, &cause) : NULL;
        if (valid && !query)
            valid = fail(error, BLURD_ERROR_INVALID, "%s: %s: %s", path, name, cause.message);
        query_destroy(query);
    }
    presets = valid ? json_incref(presets) : NULL;
    json_decref(root);
    return presets;
}

static struct blurd_buffer *load_stand_in(void *file, const char *name, struct blurd_error *error)
{
    (void)name, (void)error;
    return blurd_buffer_retain(file);
}

/* A file that is no image stands in for every picture. The daemon refuses it only after it has
 * checked the rest of the request. */
static void try_query(struct query *query, struct blurd *blurd, struct blurd_error *error)
{
    struct blurd_buffer *file = blurd_buffer_from_bytes(blurd, "?", 1, error);
    bool ready = file && blurd_chain_load_images(query->shared, blurd, load_stand_in, file, error);
    for (size_t i = 0; ready && i < query->count; i++) {
        ready = !query->chains[i] ||
                blurd_chain_load_images(query->chains[i], blurd, load_stand_in, file, error);
        /* A negotiated output's options depend on the format that a client gets, so they cannot be
         * checked here. */
        if (!query->outputs[i].format) {
            query->outputs[i].format = BLURD_FORMAT_PNG;
            query->outputs[i].options = NULL;
        }
    }
    struct blurd_request request = {.size = sizeof request,
                                    .chain = query->shared,
                                    .input = file,
                                    .outputs = query->outputs,
                                    .output_count = query->count,
                                    .animated = query->animated,
                                    .clock = query->clock,
                                    .independent = true};
    if (ready)
        blurd_get_reach(blurd, &request, &(uint32_t){0}, &(uint32_t){0}, error);
    blurd_buffer_destroy(file);
}

bool presets_check(json_t *presets, struct blurd *blurd, struct blurd_error *error)
{
    const char *name;
    json_t *recipe;
    json_object_foreach(presets, name, recipe)
    {
        struct blurd_error cause = {0};
        struct query *query = query_of(recipe, &cause);
        if (query)
            try_query(query, blurd, &cause);
        query_destroy(query);
        if (cause.code == BLURD_ERROR_INVALID)
            return fail(error, cause.code, "--presets cannot be used: %s: %s", name, cause.message);
    }
    return true;
}
