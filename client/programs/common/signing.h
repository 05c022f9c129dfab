/* Signed URLs, for blurctl, which makes them, and blurd-http, which checks them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SIGNING_KEY_VARIABLE "BLURD_SIGNING_KEY"
/* "v1.", 64 hexadecimal digits and a NUL. */
#define SIGNATURE_SIZE 68

/* From the first line of a file, or with no file from the environment. Returns NULL if there is
 * none, and then sets `problem` if there should have been one. The caller frees it. */
char *signing_key_read(const char *path, const char **problem);

/* Of a URL's path and query, as they are sent. */
void signature_make(char signature[SIGNATURE_SIZE], const char *key, const char *target,
                    size_t length);
