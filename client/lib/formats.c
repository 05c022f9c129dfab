/* The names of formats, and checks that blurd.h numbers them as the protocol does. */
#include "lib/formats.h"

#include <assert.h>
#include <strings.h>

#define ROW(name, value, ...) static_assert(BLURD_FORMAT_##name == (value), #name);
PIXEL_FORMATS(ROW)
#undef ROW

#define SAME(name) \
    static_assert(ENCODING_OF(BLURD_FORMAT_##name) == BLURD__ENCODING__ENCODING_##name, #name)
SAME(JPEG);
SAME(WEBP);
SAME(AVIF);
SAME(BLURHASH);
SAME(THUMBHASH);
SAME(TIFF);
SAME(EXR);
SAME(PFM);
SAME(PPM);
SAME(PGM);
SAME(PAM);
SAME(GIF);
SAME(JXL);

enum blurd_format blurd_format_named(const char *name)
{
    for (const struct encoder *at = encoders; at < encoders + encoder_count; at++) {
        if (strcasecmp(name, at->name) == 0 ||
            (at->extension && strcasecmp(name, at->extension) == 0))
            return (enum blurd_format)(at->encoding - BLURD__ENCODING__ENCODING_PNG +
                                       BLURD_FORMAT_PNG);
    }
    return BLURD_FORMAT_UNKNOWN;
}

enum blurd_format blurd_pixel_format_named(const char *name)
{
    for (enum pixel_format format = PIXEL_RGBA8; format < PIXEL_FORMAT_END; format++) {
        const char *own = format_info(format)->name, *at = name;
        /* Not strcasecmp, which follows the locale: in Turkish, i is not the lower case of I. */
        while (*own && (*at == *own || (*own >= 'A' && *at == *own - 'A' + 'a')))
            own++, at++;
        if (!*own && !*at)
            return (enum blurd_format)format;
    }
    return BLURD_FORMAT_UNKNOWN;
}

const char *blurd_format_name(enum blurd_format format)
{
    const struct encoder *encoder = encoder_find(ENCODING_OF(format));
    return encoder ? encoder->name : NULL;
}

const char *blurd_format_extension(enum blurd_format format)
{
    const struct encoder *encoder = encoder_find(ENCODING_OF(format));
    return encoder && encoder->extension ? encoder->extension : blurd_format_name(format);
}

const char *blurd_format_media_type(enum blurd_format format)
{
    const struct encoder *encoder = encoder_find(ENCODING_OF(format));
    return encoder ? encoder->media_type : NULL;
}
