/* A new video file: the frames that it is given, and the input's other streams. Functions that fail
 * have already said why. */
#pragma once

#include "video/encoder.h"
#include "video/tracks.h"

struct writer {
    /* These are set before it is opened. */
    struct reader *reader;
    const struct video_order *order;
    AVRational time_base, rate; /* of the frames */

    AVFormatContext *file;
    struct blurd_new_file *new_file; /* NULL for stdout */
    AVStream *stream;
    struct encoder encoder;
    struct tracks tracks;
    struct graph graph; /* to a pixel format that blurd lacks */
    AVFrame *shape;     /* in which frames are encoded */
    AVFrame *last;      /* that was encoded, if it may have to be repeated */
    AVPacket *packet;
    int64_t last_pts; /* in the encoder's time base */
    int64_t flushed;  /* the bytes that the disk has been told to start on */
};

/* `first` is the input's first frame. Close the writer either way. */
bool writer_open(struct writer *writer, const AVFrame *first);
/* Unless it has been finished, this leaves no file. */
void writer_close(struct writer *writer);

/* For results of this size. Fills in the shape that they should be rendered in. */
bool writer_start(struct writer *writer, const AVFrame *first, int width, int height,
                  AVFrame *shape);

/* Takes over the frame's data. Its pts counts from the start of the output. */
bool writer_add(struct writer *writer, AVFrame *frame);
bool writer_finish(struct writer *writer);
