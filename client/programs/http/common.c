/* The gateway's clock, log and errors. */
#include "http/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void format_line(char *line, size_t size, const char *format, va_list arguments)
{
    vsnprintf(line, size, format, arguments);
    for (char *at = line; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    }
}

void log_line(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "blurd-http: %s\n", line);
}

void set_error(struct blurd_error *error, enum blurd_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_line(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
}
