/* HDR10's mastering display and light levels, from the input to the encoder and the container. The
 * input may have them in its container, or only in its frames. */
#pragma once

#include "video/reader.h"

/* Refuses the kind of Dolby Vision whose pictures have wrong colours without its data. */
bool hdr_check(const struct reader *reader);

/* Whether hdr_tag_stream writes side data of this type. */
bool hdr_describes(enum AVPacketSideDataType type);

/* These pass the metadata to x264 or x265, and to the container. The user's own options win. Both
 * return FFmpeg's error code. */
int hdr_set_options(const struct reader *reader, const AVCodec *codec, AVDictionary **options);
int hdr_tag_stream(const struct reader *reader, AVStream *stream);
