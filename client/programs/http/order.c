/* Checks a request's signature, and reads its keys from the URL and the form. */
#include "http/order.h"

#include <nettle/memops.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/signing.h"
#include "http/recipe.h"

#define MAX_FIELD_BYTES 65536

bool order_check_signature(const struct site *site, struct MHD_Connection *connection, char *target,
                           uint64_t *max_age, struct blurd_error *error)
{
    char *last = strrchr(target, '&') ? strrchr(target, '&') : strchr(target, '?'),
         expected[SIGNATURE_SIZE];
    const char *given = last && strncmp(last + 1, "signature=", 10) == 0 ? last + 11 : NULL;
    if (given)
        *last = '\0';
    if (!site->key)
        return true;
    if (!given)
        return fail(error, ERROR_FORBIDDEN,
                    "the URL has to end with its signature; see blurctl sign");
    signature_make(expected, site->key, target, strlen(target));
    if (strlen(given) != sizeof expected - 1 || !memeql_sec(given, expected, sizeof expected))
        return fail(error, ERROR_FORBIDDEN, "the signature is not that of this URL");
    const char *expires = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "expires");
    long long end = expires ? strtoll(expires, NULL, 10) : 0, now = time(NULL);
    if (expires && end <= now)
        return fail(error, ERROR_FORBIDDEN, "the URL has expired");
    if (expires && (uint64_t)(end - now) < *max_age)
        *max_age = (uint64_t)(end - now);
    return true;
}

/* The state of reading a request's keys. They are read twice, and the first round takes only
 * presets, so that nothing can come before a preset's effects. */
struct reading {
    const struct site *site;
    struct query *query;
    bool takes_presets;
    int presets;
    struct blurd_error *error;
};

static bool add_preset(struct reading *reading, const char *name)
{
    json_t *recipe = json_object_get(reading->site->presets, name);
    if (reading->presets++)
        return fail(reading->error, BLURD_ERROR_INVALID, "preset is given twice");
    return recipe ? recipe_add(reading->query, recipe, reading->error)
                  : fail(reading->error, BLURD_ERROR_INVALID, "there is no preset \"%.64s\"", name);
}

static enum MHD_Result take(void *user, enum MHD_ValueKind kind, const char *key, size_t key_size,
                            const char *value, size_t value_size)
{
    struct reading *reading = user;
    value = value ? value : "";
    if (strcmp(key, "signature") == 0 || strcmp(key, "expires") == 0 || strcmp(key, "v") == 0)
        return MHD_YES;
    if (kind != MHD_GET_ARGUMENT_KIND && reading->site->key)
        return fail(reading->error, ERROR_FORBIDDEN,
                    "a signature does not cover the form's field \"%.64s\"; put it in the URL",
                    key);
    bool is_preset = strcasecmp(key, "preset") == 0;
    if (is_preset || reading->takes_presets)
        return is_preset != reading->takes_presets || add_preset(reading, value);
    if (reading->site->presets_only && key_size)
        return fail(reading->error, ERROR_FORBIDDEN,
                    "this server takes only a preset, and not \"%.64s\"", key);
    if (reading->query->has_recipe &&
        (strcasecmp(key, "effect") == 0 || strcasecmp(key, "output") == 0))
        return fail(reading->error, BLURD_ERROR_INVALID,
                    "the recipe lists outputs, so it has to hold every %s too", key);
    return strcasecmp(key, "recipe") == 0
               ? recipe_add_text(reading->query, value, value_size, reading->error)
               : query_add(reading->query, key, key_size, value, value_size, reading->error);
}

static void take_fields(struct reading *reading, const struct form *form)
{
    static char text[MAX_FIELD_BYTES + 1];
    for (const struct part *part = form->parts;
         !reading->error->code && part < form->parts + form->count; part++) {
        if (strcmp(part->name, "image") == 0 ||
            (part->is_file && strcmp(part->name, "recipe") != 0))
            continue;
        if (part->size > MAX_FIELD_BYTES ||
            pread(part->file, text, part->size, 0) != (ssize_t)part->size) {
            set_error(reading->error, BLURD_ERROR_LIMIT,
                      "the field \"%s\" is past %d bytes; a file needs a filename", part->name,
                      MAX_FIELD_BYTES);
            return;
        }
        text[part->size] = '\0';
        take(reading, MHD_POSTDATA_KIND, part->name, strlen(part->name), text, part->size);
    }
}

struct query *order_read(const struct site *site, struct MHD_Connection *connection,
                         enum route route, const struct form *form, struct blurd_error *error)
{
    struct reading reading = {site, query_create(route, error), .error = error};
    for (int round = 0; round < 2 && !error->code; round++) {
        reading.takes_presets = round == 0;
        MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take, &reading);
        take_fields(&reading, form);
    }
    if (!error->code && site->presets_only && !reading.presets)
        set_error(error, ERROR_FORBIDDEN, "this server renders only presets: add preset=NAME");
    if (!error->code && query_check(reading.query, error))
        return reading.query;
    query_destroy(reading.query);
    return NULL;
}
