/* Signed URLs, for blurctl, which makes them, and blurd-http, which checks them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SIGNING_KEY_VARIABLE "BLURD_SIGNING_KEY"
/* "v1.", 64 hexadecimal digits and a NUL. */
#define SIGNATURE_SIZE 68

/* Reads the key from the first line of a file or, if `path` is NULL, from the environment. The
 * caller frees it. Returns NULL if there is no usable key, and sets `problem` unless simply none
 * was given. */
char *signing_key_read(const char *path, const char **problem);

/* Signs `target`, which is a URL's path and query as they are sent. */
void signature_make(char signature[SIGNATURE_SIZE], const char *key, const char *target,
                    size_t length);
