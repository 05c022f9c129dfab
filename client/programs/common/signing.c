/* Signing keys, and the HMAC-SHA256 of a URL. */
#include "common/signing.h"

#include "common/digest.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN_KEY_LENGTH 16

char *signing_key_read(const char *path, const char **problem)
{
    char line[1024] = "";
    const char *text = path ? line : getenv(SIGNING_KEY_VARIABLE);
    FILE *file = path ? fopen(path, "re") : NULL;
    *problem = path && !file ? strerror(errno) : NULL;
    if (file) {
        if (!fgets(line, sizeof line, file))
            *line = '\0';
        fclose(file);
    }
    if (*problem || !text)
        return NULL;
    size_t length = strcspn(text, "\r\n");
    char *key = length < MIN_KEY_LENGTH ? NULL : strndup(text, length);
    *problem = key ? NULL : "a key has at least 16 characters; make one with openssl rand -hex 32";
    return key;
}

void signature_make(char signature[SIGNATURE_SIZE], const char *key, const char *target,
                    size_t length)
{
    struct hmac_sha256_ctx hmac;
    hmac_sha256_set_key(&hmac, strlen(key), (const uint8_t *)key);
    hmac_sha256_update(&hmac, length, (const uint8_t *)target);
    hmac_in_hex(&hmac, stpcpy(signature, "v1."));
    signature[SIGNATURE_SIZE - 1] = '\0';
}
