/* Recognises locations in tags and subtitles. */
#include "video/tags.h"

#include <libavutil/avstring.h>
#include <libavutil/macros.h>
#include <stdio.h>
#include <string.h>

/* Whether a tag may hold a position. Cameras name such tags as they like, but most write the value
 * as ISO 6709 does: +48.8577+002.295/. XMP and EXIF packets can hold one too. */
static bool is_location(const AVDictionaryEntry *tag)
{
    static const char *const words[] = {"location",  "gps",    "latitude", "longitude", "altitude",
                                        "coordinat", "geotag", "xyz",      "xmp",       "exif"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(words); i++) {
        if (av_stristr(tag->key, words[i]))
            return true;
    }
    int length = 0;
    sscanf(tag->value, "%*1[+-]%*[0-9].%*[0-9]%*1[+-]%*[0-9].%*[0-9]%n", &length);
    if (!length)
        sscanf(tag->value, "%*1[+-]%*[0-9]%*1[+-]%*[0-9]/%n", &length);
    return length;
}

bool caption_has_location(const uint8_t *text, size_t size)
{
    static const char *const marks[] = {"GPS(", "GPS (", "[latitude", "HOME("};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(marks); i++) {
        if (size && memmem(text, size, marks[i], strlen(marks[i])))
            return true;
    }
    return false;
}

int tags_copy(AVDictionary **to, const AVDictionary *from)
{
    int status = 0;
    for (const AVDictionaryEntry *tag = NULL;
         status >= 0 && (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX));)
        status = is_location(tag) ? 0 : av_dict_set(to, tag->key, tag->value, 0);
    return status;
}
