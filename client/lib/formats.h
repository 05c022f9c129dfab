/* How enum blurd_format maps to the protocol's encodings. */
#pragma once

#include "lib/common.h"
#include "proto/encoders.h"

static inline bool format_is_encoded(enum blurd_format format)
{
    return format == BLURD_FORMAT_UNKNOWN || format >= BLURD_FORMAT_PNG;
}

#define ENCODING_OF(format) \
    ((Blurd__Encoding)((format)-BLURD_FORMAT_PNG + BLURD__ENCODING__ENCODING_PNG))
