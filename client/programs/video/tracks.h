/* Carries the input's other streams into the output: copied if it can hold them, else converted,
 * else left out with a note. Functions that fail have already said why. */
#pragma once

#include "cli/video.h"
#include "video/reader.h"

struct tracks {
    struct reader *reader;
    const struct video_order *order;
    AVFormatContext *file;
    struct track *list; /* indexed like the input's streams */
    int count;
    AVPacket *packet;
};

/* Adds the streams and the chapters to tracks->file. Call tracks_finish even on failure. */
bool tracks_open(struct tracks *tracks);
void tracks_finish(struct tracks *tracks);

/* Adds a stream to the output, with the tags of one of the input's. NULL if memory runs out. */
AVStream *add_stream_like(AVFormatContext *file, const AVStream *model);

/* Writes the packets that the reader has put aside and, with `ends`, what the encoders still hold.
 * Returns FFmpeg's error code. */
int tracks_write(struct tracks *tracks, bool ends);
