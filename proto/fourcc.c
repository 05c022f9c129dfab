/* Looks up fourcc codes in the table of pixel formats. */
#include "proto/fourcc.h"

/* A fourcc of RGB begins with A, or with X where the alpha is ignored. */
uint32_t fourcc_of(enum pixel_format format, bool opaque)
{
    const char *code = format_info(format)->fourcc;
    if (!code || (opaque && *code != 'A'))
        return 0;
    return (uint32_t)((opaque ? 'X' : code[0]) | code[1] << 8 | code[2] << 16 | code[3] << 24);
}

enum pixel_format fourcc_format(uint32_t fourcc)
{
    for (enum pixel_format format = PIXEL_NONE; fourcc && format < PIXEL_FORMAT_END; format++) {
        if (fourcc_of(format, false) == fourcc || fourcc_of(format, true) == fourcc)
            return format;
    }
    return PIXEL_NONE;
}
