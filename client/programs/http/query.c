/* Parses and checks the keys of a query. */
#include "http/query.h"

#include "proto/timecode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum key {
    EFFECT,
    OUTPUT,
    LINEAR,
    EDGE,
    ANIMATED,
    CLOCK,
    /* The remaining keys belong to one output. */
    FORMAT,
    TYPE,
    QUALITY,
    BACKGROUND,
    COMPONENTS,
    KEY_COUNT
};

static const char *const keys[KEY_COUNT] = {"effect",   "output",     "linear",    "edge",
                                            "animated", "clock",      "format",    "type",
                                            "quality",  "background", "components"};

struct query *query_create(enum route route, struct blurd_error *error)
{
    struct query *query = calloc(1, sizeof *query);
    if (!query || !(query->shared = blurd_chain_create(error))) {
        free(query);
        set_error(error, BLURD_ERROR_RESOURCES, "out of memory");
        return NULL;
    }
    query->route = route;
    query->count = 1;
    for (int i = 0; i < BLURD_MAX_OUTPUTS; i++)
        query->outputs[i].size = sizeof query->outputs[i];
    query->outputs[0].format = route == ROUTE_PLACEHOLDER ? BLURD_FORMAT_BLURHASH
                               : route == ROUTE_IMAGE     ? BLURD_FORMAT_UNKNOWN
                                                          : BLURD_FORMAT_PNG;
    return query;
}

void query_destroy(struct query *query)
{
    if (!query)
        return;
    blurd_chain_destroy(query->shared);
    for (size_t i = 0; i < query->count; i++) {
        blurd_chain_destroy(query->chains[i]);
        free(query->formats[i]);
    }
    free(query);
}

static bool refuse(enum key key, const char *values, const char *value, struct blurd_error *error)
{
    return fail(error, BLURD_ERROR_INVALID, "%s is %s, not \"%.64s\"", keys[key], values, value);
}

static bool set_format(struct query *query, enum key key, const char *value,
                       struct blurd_error *error)
{
    struct blurd_output *output = &query->outputs[query->count - 1];
    free(query->formats[query->count - 1]);
    char *rest = query->formats[query->count - 1] = strdup(value);
    if (!rest)
        return fail(error, BLURD_ERROR_RESOURCES, "out of memory");
    output->format = blurd_format_named(strsep(&rest, ":"));
    output->options = rest;
    if (query->route == ROUTE_IMAGE && key == FORMAT && strcasecmp(query->formats[0], "auto") == 0)
        return true;
    if (key == TYPE)
        return format_is_placeholder(output->format) ||
               refuse(key, "blurhash or thumbhash", value, error);
    char names[256] = "";
    size_t used = 0;
    for (enum blurd_format at = BLURD_FORMAT_PNG; !output->format && blurd_format_name(at); at++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s",
                                 !used                       ? ""
                                 : blurd_format_name(at + 1) ? ", "
                                                             : " or ",
                                 blurd_format_name(at));
    return output->format || refuse(key, names, value, error);
}

static bool begin_output(struct query *query, const char *format, struct blurd_error *error)
{
    if (!query->listed && query->given >> FORMAT)
        return fail(error, BLURD_ERROR_INVALID, "%s comes before the first output, and is for none",
                    keys[FORMAT + __builtin_ctz(query->given >> FORMAT)]);
    if (query->count == BLURD_MAX_OUTPUTS)
        return fail(error, BLURD_ERROR_LIMIT, "the query is past the limit of %d outputs",
                    BLURD_MAX_OUTPUTS);
    query->count += query->listed;
    query->listed = true;
    query->given &= (1U << FORMAT) - 1;
    size_t last = query->count - 1;
    query->outputs[last].chain = query->chains[last] = blurd_chain_create(error);
    return query->chains[last] && set_format(query, OUTPUT, format, error);
}

/* The position of `value` in a list that ends with NULL, or -1. */
static int choose(const char *value, const char *const *choices)
{
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(value, choices[i]) == 0)
            return i;
    }
    return -1;
}

static bool set_filtering(struct query *query, enum key key, const char *value,
                          struct blurd_error *error)
{
    static const char *const edges[] = {"clamp", "mirror", "wrap", "transparent", NULL};
    static const char *const truths[] = {"0", "false", "no", "1", "true", "yes", "", NULL};
    if (key == CLOCK) {
        query->clock = timecode_read(value);
        return fabs(query->clock) <= TIMECODE_MAX ||
               refuse(key, "a time such as 1.5 or 1:02.5", value, error);
    }
    int choice = choose(value, key == EDGE ? edges : truths);
    if (choice < 0)
        return refuse(key, key == EDGE ? "clamp, mirror, wrap or transparent" : "true or false",
                      value, error);
    if (key == EDGE)
        blurd_chain_set_edge(query->shared, (enum blurd_edge)choice);
    else if (key == ANIMATED)
        query->animated = choice >= 3;
    else
        blurd_chain_set_linear(query->shared, choice >= 3);
    return true;
}

static bool is_side(char digit)
{
    return digit >= '1' && digit <= '9';
}

static bool set_option(struct query *query, enum key key, const char *value,
                       struct blurd_error *error)
{
    struct blurd_output *output = &query->outputs[query->count - 1];
    if (key == QUALITY) {
        char *end;
        long quality = strtol(value, &end, 10);
        if (*end || quality < 1 || quality > 100)
            return refuse(key, "a whole number from 1 to 100", value, error);
        output->quality = (int)quality;
    } else if (key == COMPONENTS) {
        if (strlen(value) != 3 || !is_side(value[0]) || !strchr("xX", value[1]) ||
            !is_side(value[2]))
            return refuse(key, "from 1x1 to 9x9", value, error);
        output->components_x = (uint32_t)(value[0] - '0');
        output->components_y = (uint32_t)(value[2] - '0');
    } else {
        char *copy = query->backgrounds[query->count - 1];
        if (!*value || strlen(value) >= sizeof query->backgrounds[0])
            return refuse(key, "RRGGBB", value, error);
        output->background = memcpy(copy, value, strlen(value) + 1);
    }
    return true;
}

static bool applies(const struct query *query, enum key key)
{
    return query->route == ROUTE_PLACEHOLDER
               ? key != OUTPUT && key != FORMAT && key != QUALITY && key != ANIMATED
               : key != TYPE;
}

static bool refuse_key(const struct query *query, const char *name, struct blurd_error *error)
{
    char known[128] = "";
    for (int key = 0, length = 0; key < KEY_COUNT; key++) {
        if (applies(query, (enum key)key))
            length += snprintf(known + length, sizeof known - (size_t)length, "%s%s",
                               length ? ", " : "", keys[key]);
    }
    return fail(error, BLURD_ERROR_INVALID,
                "\"%.64s\" is not a key of this query, which takes %s, recipe and preset", name,
                known);
}

bool query_add(struct query *query, const char *name, size_t name_size, const char *value,
               size_t value_size, struct blurd_error *error)
{
    value = value ? value : "";
    if (strlen(name) != name_size || strlen(value) != value_size)
        return fail(error, BLURD_ERROR_INVALID, "the query has a NUL character in it");
    if (!*name && !*value)
        return true;
    enum key key = EFFECT;
    while (key < KEY_COUNT && strcasecmp(name, keys[key]) != 0)
        key++;
    if (key == KEY_COUNT || !applies(query, key))
        return refuse_key(query, name, error);
    if (key == EFFECT)
        return blurd_chain_append(query->listed ? query->chains[query->count - 1] : query->shared,
                                  value, error);
    if (key == OUTPUT)
        return begin_output(query, value, error);
    if (key == FORMAT && query->listed)
        return fail(error, BLURD_ERROR_INVALID, "each output names its own format: output=%.64s",
                    value);
    if (query->given & 1U << key)
        return fail(error, BLURD_ERROR_INVALID, "%s is given twice", name);
    query->given |= 1U << key;
    if (key == FORMAT || key == TYPE)
        return set_format(query, key, value, error);
    return (key < FORMAT ? set_filtering : set_option)(query, key, value, error);
}

static int count_resizes(const struct blurd_chain *chain)
{
    int count = 0;
    for (size_t i = 0; blurd_chain_name(chain, i); i++)
        count += strcmp(blurd_chain_name(chain, i), "resize") == 0;
    return count;
}

static bool has_twins(const struct query *query)
{
    for (const struct blurd_output *a = query->outputs; a < query->outputs + query->count; a++) {
        for (const struct blurd_output *b = query->outputs; b < a; b++) {
            if (a->format == b->format && a->quality == b->quality && !a->options && !b->options &&
                !a->background && !b->background && a->components_x == b->components_x &&
                a->components_y == b->components_y)
                return true;
        }
    }
    return false;
}

/* Grouping equal keys puts every effect before all the outputs, or after them all. */
bool query_check(const struct query *query, struct blurd_error *error)
{
    if (query->has_recipe || query->count < 2)
        return true;
    for (size_t i = 0; i + 1 < query->count; i++) {
        if (blurd_chain_name(query->chains[i], 0))
            return true;
    }
    bool before = blurd_chain_name(query->shared, 0),
         after = blurd_chain_name(query->chains[query->count - 1], 0);
    if (before == after || (before && count_resizes(query->shared) < 2 && !has_twins(query)))
        return true;
    return fail(error, BLURD_ERROR_INVALID,
                "the query is ambiguous: every effect comes %s all the outputs, as when an encoder "
                "groups equal keys. Say which is whose in "
                "recipe={\"effects\":[...],\"outputs\":[{\"format\":\"webp\",\"effects\":[...]}]}",
                before ? "before" : "after");
}
