/* A new video file: the frames that it is given, and the input's other streams. Functions that fail
 * have already said why. */
#pragma once

#include "video/encoder.h"
#include "video/tracks.h"

struct writer {
    /* The caller sets these before writer_open. */
    struct reader *reader;
    const struct video_order *order;
    AVRational time_base, rate; /* those of the frames that writer_add gets */

    AVFormatContext *file;
    struct blurd_new_file *new_file; /* NULL for stdout */
    AVStream *stream;
    struct encoder encoder;
    struct tracks tracks;
    struct graph graph; /* converts to a pixel format that blurd lacks */
    AVFrame *shape;     /* the size and format in which frames are encoded */
    AVFrame *last;      /* the last frame encoded, kept if it may have to be repeated */
    AVPacket *packet;
    int64_t last_pts; /* in the encoder's time base */
    int64_t flushed;  /* the bytes whose writeback has been started */
};

/* Creates the file, and chooses its codecs. `first` is the input's first frame. Call writer_close
 * even on failure. */
bool writer_open(struct writer *writer, const AVFrame *first);
/* Frees the writer. Unless writer_finish has succeeded, this leaves no file. */
void writer_close(struct writer *writer);

/* Opens the encoder for results of this size, and writes the header. Fills in the shape that they
 * should be rendered in. */
bool writer_start(struct writer *writer, const AVFrame *first, int width, int height,
                  AVFrame *shape);

/* Takes over the frame's data. Its pts counts from the start of the output. */
bool writer_add(struct writer *writer, AVFrame *frame);
bool writer_finish(struct writer *writer);
