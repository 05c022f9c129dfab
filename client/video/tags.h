/* The metadata of a file, a stream or a chapter. */
#pragma once

#include <libavutil/dict.h>

/* Copies all but the tags that say where the video was made. Returns an FFmpeg error code. */
int tags_copy(AVDictionary **to, const AVDictionary *from);
