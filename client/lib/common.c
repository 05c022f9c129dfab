/* Errors, sized structs and the library's version. */
#include "lib/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* In bytes. A larger `size` field is taken to be uninitialised. */
#define MAX_STRUCT_SIZE 4096

const char *blurd_version(void)
{
    return BLURD_VERSION;
}

void set_error(struct blurd_error *error, enum blurd_code code, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
    for (char *at = error->message; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    }
}

bool read_sized(void *ours, size_t size, const void *theirs, const char *name,
                struct blurd_error *error)
{
    size_t given = theirs ? *(const size_t *)theirs : 0;
    if (given < sizeof given || given > MAX_STRUCT_SIZE)
        return fail(error, BLURD_ERROR_INVALID, "set the size field of struct %s to its sizeof",
                    name);
    for (size_t i = size; i < given; i++) {
        if (((const char *)theirs)[i])
            return fail(error, BLURD_ERROR_UNSUPPORTED,
                        "struct %s sets a field that libblurd " BLURD_VERSION " does not know",
                        name);
    }
    memset(ours, 0, size);
    memcpy(ours, theirs, given < size ? given : size);
    return true;
}
