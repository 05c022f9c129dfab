/* Helpers for all of the library: errors, and structs that begin with their size. */
#pragma once

#include <blurd.h>

/* Accepts a NULL `error`. Control characters in the message become '?'. */
__attribute__((format(printf, 3, 4))) void set_error(struct blurd_error *error,
                                                     enum blurd_code code, const char *format, ...);

#define fail(...) (set_error(__VA_ARGS__), false)
#define fail_null(...) (set_error(__VA_ARGS__), NULL)
#define OUT_OF_MEMORY BLURD_ERROR_RESOURCES, "out of memory"

/* Copies a caller's struct, which may be from an older or a newer header, into one of ours. */
bool read_sized(void *ours, size_t size, const void *theirs, const char *name,
                struct blurd_error *error);
