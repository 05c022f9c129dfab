/* A span of a file, and reads from it that cannot overrun. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const unsigned char *data;
    size_t size;
};

static inline bool bytes_have(struct bytes bytes, size_t at, const char *text)
{
    return at + strlen(text) <= bytes.size && memcmp(bytes.data + at, text, strlen(text)) == 0;
}

/* A big-endian number of up to four bytes, or 0 past the end. */
static inline uint32_t bytes_number(struct bytes bytes, size_t at, size_t length)
{
    uint32_t number = 0;
    for (size_t i = 0; i < length && at + length <= bytes.size; i++)
        number = number << 8 | bytes.data[at + i];
    return number;
}

/* Like bytes_number, but little-endian. */
static inline uint32_t bytes_number_le(struct bytes bytes, size_t at, size_t length)
{
    return __builtin_bswap32(bytes_number(bytes, at, length)) >> 8 * (4 - length);
}

/* Up to `size` bytes from `at` on. It is empty if `at` is past the end. */
static inline struct bytes bytes_part(struct bytes bytes, size_t at, size_t size)
{
    if (at >= bytes.size)
        return (struct bytes){0};
    return (struct bytes){bytes.data + at, size < bytes.size - at ? size : bytes.size - at};
}

/* From the first occurrence of `text` to the end. It is empty if there is none. */
static inline struct bytes bytes_find(struct bytes bytes, const char *text)
{
    const unsigned char *found =
        bytes.size ? memmem(bytes.data, bytes.size, text, strlen(text)) : NULL;
    return bytes_part(bytes, found ? (size_t)(found - bytes.data) : bytes.size, SIZE_MAX);
}
