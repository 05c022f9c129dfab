/* Small things that the gateway's files share. */
#pragma once

#include <blurd.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* The gateway's own error codes, beside the library's. */
#define ERROR_FORBIDDEN ((enum blurd_code)200)
#define ERROR_NOT_FOUND ((enum blurd_code)201)
#define ERROR_ORIGIN ((enum blurd_code)202)

int64_t now_ms(void);

/* Both replace control characters, so that the text is one line. `fail` evaluates to false. */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);
__attribute__((format(printf, 3, 4))) void set_error(struct blurd_error *error,
                                                     enum blurd_code code, const char *format, ...);
#define fail(...) (set_error(__VA_ARGS__), false)
