/* Making and parsing the gateway's ETags. */
#include "http/etag.h"

#include <stdio.h>
#include <string.h>

#define RESULT_DIGITS 32

void etag_make(char etag[ETAG_SIZE], struct sha256_ctx result, const char *request,
               const char *validator)
{
    char first[RESULT_DIGITS + 1] = "";
    digest_in_hex(&result, first, RESULT_DIGITS);
    if (*validator)
        snprintf(etag, ETAG_SIZE, "\"%s-%s-%s\"", first, request, validator);
    else
        snprintf(etag, ETAG_SIZE, "\"%s\"", first);
}

void etag_find(const char *header, const char *request, char etag[ETAG_SIZE],
               char validator[VALIDATOR_TOKEN_SIZE])
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%-._~";
    char middle[ETAG_REQUEST_DIGITS + 3];
    snprintf(middle, sizeof middle, "-%s-", request);
    const char *found = strstr(header, middle);
    if (!found || found - header <= RESULT_DIGITS)
        return;
    const char *start = found - RESULT_DIGITS - 1, *token = found + strlen(middle);
    size_t length = strspn(token, plain);
    if (*start != '"' || start + 1 + strspn(start + 1, plain) != token + length ||
        token[length] != '"' || length >= VALIDATOR_TOKEN_SIZE)
        return;
    snprintf(etag, ETAG_SIZE, "%.*s", (int)(token + length + 1 - start), start);
    snprintf(validator, VALIDATOR_TOKEN_SIZE, "%.*s", (int)length, token);
}

bool etag_matches(const char *header, const char *etag)
{
    return strstr(header, etag) || strcmp(header, "*") == 0;
}
