/* The bodies and headers of responses. */
#pragma once

#include <jansson.h>
#include <microhttpd.h>

#include "http/query.h"

/* A render's result as it is sent. All the requests that waited for that share it. */
struct body {
    int references;
    uint64_t *held; /* the count that its size is a part of, for as long as it lives */
    char *bytes;
    size_t size;
    char media_type[80];
};

/* The result's buffers stay the caller's. Returns NULL if memory ran out. */
struct body *body_create(const struct query *query, const struct blurd_result *result,
                         uint64_t *held);
/* Takes a struct body, or NULL. */
void body_release(void *body);

/* `response` is NULL if memory ran out. */
struct answer {
    unsigned status;
    struct MHD_Response *response;
    size_t size;
    const struct body *body; /* if it is a result */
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
/* `code` is a word that programs can rely on. */
struct answer answer_refusal(unsigned status, const char *code, const char *message);
struct answer answer_error(const struct blurd_error *error);

/* A message may quote a request that is no UTF-8. */
json_t *json_message(const char *message);

struct answer answer_effects(const struct blurd_effect *const *effects,
                             const struct blurd_effect *const *encoders);
/* It takes a reference of its own to the body. */
struct answer answer_result(const struct query *query, const struct blurd_result *result,
                            struct body *body);
