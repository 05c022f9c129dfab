/* Formats error messages as one line of valid UTF-8. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

/* The length of the printable UTF-8 character at `text`, or 0 if there is none. */
static int printable_length(const unsigned char *text)
{
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    if (text[0] < 0xc2 || text[0] > 0xf4)
        return 0;

    int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    unsigned point = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3fU);
    }
    static const unsigned min_point[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = point >= 0xd800 && point < 0xe000;
    return point >= min_point[length] && point <= 0x10ffff && !surrogate ? length : 0;
}

void error_set(struct error *error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;

    for (unsigned char *at = (unsigned char *)error->message; *at;) {
        int length = printable_length(at);
        if (length)
            at += length;
        else
            *at++ = '?';
    }
}
