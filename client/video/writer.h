/* A new video file: the frames that it is given, and every other stream of the input as it is.
 * Functions that fail have already said why. */
#pragma once

#include "cli/video.h"
#include "video/reader.h"

struct writer {
    const struct reader *reader;
    const struct video_order *order;
    AVRational time_base;         /* of the frames */
    AVFormatContext *file, *rest; /* the second reads the input's other streams */
    int *copies;                  /* for each of those, its stream in `file`, or -1 */
    int copy_count;
    struct blurd_new_file *new_file;
    AVStream *stream;
    const AVCodec *codec;
    AVDictionary *options;
    AVCodecContext *encoder; /* from the first frame on */
    AVPacket *packet;
    double copied;    /* up to this many seconds */
    int64_t last_pts; /* in the encoder's time base */
};

/* Close it either way. */
bool writer_open(struct writer *writer, const struct reader *reader,
                 const struct video_order *order);
/* Unless it has been finished, this leaves no file. */
void writer_close(struct writer *writer);

/* The pixel format that it would write a frame of this size in, for one like `model`. */
enum AVPixelFormat writer_format(const struct writer *writer, const AVFrame *model, int width,
                                 int height);
bool writer_is_full_range(const struct writer *writer, const AVFrame *model,
                          enum AVPixelFormat format);

bool writer_add(struct writer *writer, AVFrame *frame);
bool writer_finish(struct writer *writer);
