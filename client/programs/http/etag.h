/* The ETag of a picture that is asked for by URL: "RESULT", or for a fetched one
 * "RESULT-REQUEST-VALIDATOR". RESULT is a digest of all that decides the picture, and REQUEST of
 * the same without the source. VALIDATOR is the origin's, as a token of caching.h. */
#pragma once

#include "common/digest.h"
#include "http/caching.h"

#define ETAG_REQUEST_DIGITS 16
#define ETAG_SIZE (56 + VALIDATOR_TOKEN_SIZE)

/* With an empty `validator`, the ETag is the short form. */
void etag_make(char etag[ETAG_SIZE], struct sha256_ctx result, const char *request,
               const char *validator);

/* Finds a tag in an If-None-Match header that was made for this request, from a fetched source. If
 * there is none, `etag` and `validator` are left as they are. */
void etag_find(const char *header, const char *request, char etag[ETAG_SIZE],
               char validator[VALIDATOR_TOKEN_SIZE]);

/* Whether an If-None-Match header names the ETag. */
bool etag_matches(const char *header, const char *etag);
