/* A failure on its way to a client or the log: a code and one line of text. */
#pragma once

#include <stdbool.h>

/* The values are those of ErrorCode in blurd.proto. */
enum error_code {
    ERROR_NONE,
    ERROR_INVALID,
    ERROR_BUFFER,
    ERROR_IMAGE,
    ERROR_UNSUPPORTED,
    ERROR_LIMIT,
    ERROR_BUSY,
    ERROR_RESOURCES,
    ERROR_PROTOCOL,
    ERROR_INTERNAL,
    ERROR_CANCELLED,
    ERROR_FENCE,
    ERROR_FORMAT,
    ERROR_DEADLINE,
};

struct error {
    enum error_code code;
    char message[400];
};

/* The message ends up as one line of valid UTF-8, whatever a client put into the arguments. */
__attribute__((format(printf, 3, 4))) void error_set(struct error *error, enum error_code code,
                                                     const char *format, ...);

/* error_set as an expression that is false: `return fail(error, ...)`. */
#define fail(...) (error_set(__VA_ARGS__), false)
#define error_set_memory(error) error_set(error, ERROR_RESOURCES, "the daemon is out of memory")
#define fail_memory(error) (error_set_memory(error), false)
