/* Serves the embedded page, and /parse. */
#include "http/page.h"

#include <string.h>

#include "page_files.h"

#define PARSE_PATH "/parse"

static const struct embedded *find(const char *path)
{
    for (int i = 0; i < COUNT_OF(page_files); i++) {
        if (*path == '/' && strcmp(path[1] ? path + 1 : "index.html", page_files[i].name) == 0)
            return &page_files[i];
    }
    return NULL;
}

bool page_has(const char *path)
{
    return find(path) || strcmp(path, PARSE_PATH) == 0;
}

static json_t *describe_first_effect(const struct blurd_chain *chain,
                                     const struct blurd_effect *const *effects)
{
    const char *name = blurd_chain_name(chain, 0), *key;
    while (*effects && strcmp((*effects)->name, name) != 0 && strcmp((*effects)->alias, name) != 0)
        effects++;
    json_t *pairs = json_array();
    for (size_t i = 0; (key = blurd_chain_key(chain, 0, i)); i++) {
        size_t repeats = 0;
        for (size_t earlier = 0; earlier < i; earlier++)
            repeats += strcmp(blurd_chain_key(chain, 0, earlier), key) == 0;
        const char *full_key = !*key && *effects ? (*effects)->parameters[0]->name : key;
        json_array_append_new(pairs,
                              json_pack("[o o]", json_message(full_key),
                                        json_message(blurd_chain_text_at(chain, 0, key, repeats))));
    }
    return json_pack("{s:o, s:o}", "name", json_message(*effects ? (*effects)->name : name),
                     "pairs", pairs);
}

struct parsing {
    const struct blurd_effect *const *effects;
    json_t *answers;
};

static enum MHD_Result parse_one(void *user, enum MHD_ValueKind kind, const char *key,
                                 const char *text)
{
    (void)kind, (void)key;
    struct parsing *parsing = user;
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_create(&error);
    json_array_append_new(parsing->answers,
                          chain && blurd_chain_append(chain, text ? text : "", &error)
                              ? describe_first_effect(chain, parsing->effects)
                              : json_pack("{s:o}", "error", json_message(error.message)));
    blurd_chain_destroy(chain);
    return MHD_YES;
}

/* Parses each value in the query as an effect. The answer for each has its `name` and its `pairs`
 * of key and value, with aliases and a first key filled in, or else an `error`. */
static struct answer answer_parse(struct MHD_Connection *connection, struct backend *backend)
{
    struct blurd_error error;
    if (!backend_describe(backend, &error))
        return answer_error(&error);
    struct parsing parsing = {backend->effects, json_array()};
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, parse_one, &parsing);
    return answer_json(MHD_HTTP_OK, parsing.answers);
}

struct answer page_answer(const char *path, struct MHD_Connection *connection,
                          struct backend *backend)
{
    if (strcmp(path, PARSE_PATH) == 0)
        return answer_parse(connection, backend);
    const struct embedded *file = find(path);
    const char *extension = strrchr(file->name, '.') + 1;
    const char *type = strcmp(extension, "html") == 0  ? "text/html; charset=utf-8"
                       : strcmp(extension, "css") == 0 ? "text/css; charset=utf-8"
                       : strcmp(extension, "js") == 0
                           ? "text/javascript; charset=utf-8"
                           : blurd_format_media_type(blurd_format_named(extension));
    struct answer answer =
        answer_bytes((void *)file->bytes, file->size, MHD_RESPMEM_PERSISTENT, type);
    answer_with(answer, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    return answer_with(answer, "Content-Security-Policy",
                       "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'");
}
