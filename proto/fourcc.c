#include "proto/fourcc.h"

#define CODE(a, b, c, d) \
    ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

/* A fourcc names its channels from the top of a little-endian word, and so last to first. */
#define WITH_AND_WITHOUT_ALPHA(b, c, d, format)                              \
    {CODE('A', b, c, d), BLURD__PIXEL_FORMAT__PIXEL_FORMAT_##format, false}, \
    {                                                                        \
        CODE('X', b, c, d), BLURD__PIXEL_FORMAT__PIXEL_FORMAT_##format, true \
    }

const struct fourcc_format fourcc_formats[] = {
    WITH_AND_WITHOUT_ALPHA('R', '2', '4', BGRA8),   WITH_AND_WITHOUT_ALPHA('B', '2', '4', RGBA8),
    WITH_AND_WITHOUT_ALPHA('R', '3', '0', BGR10A2), WITH_AND_WITHOUT_ALPHA('B', '3', '0', RGB10A2),
    WITH_AND_WITHOUT_ALPHA('R', '4', 'H', BGRA16F), WITH_AND_WITHOUT_ALPHA('B', '4', 'H', RGBA16F),
};
const int fourcc_format_count = sizeof fourcc_formats / sizeof fourcc_formats[0];

const struct fourcc_format *fourcc_find(uint32_t fourcc)
{
    for (int i = 0; i < fourcc_format_count; i++) {
        if (fourcc_formats[i].fourcc == fourcc)
            return &fourcc_formats[i];
    }
    return NULL;
}
