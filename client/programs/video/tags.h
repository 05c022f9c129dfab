/* Keeps locations out of the metadata of a file, a stream or a chapter, and out of subtitles. */
#pragma once

#include <libavutil/dict.h>
#include <stdbool.h>
#include <stddef.h>

/* Copies all but the tags that say where the video was made. Returns an FFmpeg error code. */
int tags_copy(AVDictionary **to, const AVDictionary *from);

/* Whether a subtitle holds a position, as drones log their flight in subtitles. */
bool caption_has_location(const uint8_t *text, size_t size);
