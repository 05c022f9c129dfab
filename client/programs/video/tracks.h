/* The input's other streams in the output: copied where it can hold them, else converted, else
 * named and left out. Functions that fail have already said why. */
#pragma once

#include "cli/video.h"
#include "video/reader.h"

struct tracks {
    struct reader *reader;
    const struct video_order *order;
    AVFormatContext *file;
    struct track *list; /* by the input's streams */
    int count;
    AVPacket *packet;
};

/* Adds the streams and the chapters to tracks->file. Finish them either way. */
bool tracks_open(struct tracks *tracks);
void tracks_finish(struct tracks *tracks);

/* A stream of the output, with the tags of one of the input's. NULL if memory runs out. */
AVStream *add_stream_like(AVFormatContext *file, const AVStream *model);

/* Writes the packets that the reader has put aside, and at the end what the encoders still hold.
 * Returns FFmpeg's error code. */
int tracks_write(struct tracks *tracks, bool ends);
