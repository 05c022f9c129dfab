/* The bodies and headers of responses. */
#pragma once

#include <jansson.h>
#include <microhttpd.h>

#include "http/query.h"

/* A render's result as it is sent. All the requests that waited for that render share it. */
struct body {
    int references;
    uint64_t *held; /* a total of bytes in memory, which includes `size` while the body lives */
    char *bytes;
    size_t size;
    char media_type[80];
};

/* Copies a result into a body with one reference. Returns NULL if memory ran out. */
struct body *body_create(const struct query *query, const struct blurd_result *result,
                         uint64_t *held);
/* Drops a reference to a struct body. Accepts NULL. */
void body_release(void *body);

/* `response` is NULL if memory ran out. */
struct answer {
    unsigned status;
    struct MHD_Response *response;
    size_t size;
    const struct body *body; /* NULL unless the answer is a render's result */
};

struct answer answer_bytes(void *bytes, size_t size, enum MHD_ResponseMemoryMode mode,
                           const char *media_type);
/* Takes over the JSON. */
struct answer answer_json(unsigned status, json_t *json);
/* Takes over the text, which is from malloc. */
struct answer answer_text(char *text, size_t size, const char *media_type);
struct answer answer_empty(unsigned status);
/* Adds a header. */
struct answer answer_with(struct answer answer, const char *name, const char *value);
/* An error as JSON. `code` is a word that programs can rely on. */
struct answer answer_refusal(unsigned status, const char *code, const char *message);
struct answer answer_error(const struct blurd_error *error);

/* A message as a JSON string. If it quotes a request that is not UTF-8, its non-ASCII bytes become
 * '?'. */
json_t *json_message(const char *message);

struct answer answer_effects(const struct blurd_effect *const *effects,
                             const struct blurd_effect *const *encoders);
/* The answer takes a reference of its own to the body. */
struct answer answer_result(const struct query *query, const struct blurd_result *result,
                            struct body *body);
