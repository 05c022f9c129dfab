/* The metadata of a file, a stream or a chapter. */
#pragma once

#include <libavutil/dict.h>
#include <stdbool.h>
#include <stddef.h>

/* Copies all but the tags that say where the video was made. Returns an FFmpeg error code. */
int tags_copy(AVDictionary **to, const AVDictionary *from);

/* Drones log their flight as subtitles. */
bool caption_has_place(const uint8_t *text, size_t size);
