/* The encoder of the pictures: which one, in what pixel format, and with what tags. Functions that
 * fail have already said why. */
#pragma once

#include "cli/video.h"
#include "video/reader.h"

struct encoder {
    const struct reader *reader;
    const AVOutputFormat *container;
    const AVCodec *codec;
    AVDictionary *options;
    enum AVPixelFormat source; /* as the input stores it */
    AVCodecContext *context;   /* once it is open */
};

/* Splits name[:key=value,key=value...]. Returns NULL for a name that is no encoder of that type. */
const AVCodec *encoder_named(const char *text, enum AVMediaType type, AVDictionary **options);
/* After avcodec_open2, which leaves those that it does not know. */
bool check_encoder_options(struct cli *cli, const AVCodec *codec, const AVDictionary *options);

bool is_mp4(const AVOutputFormat *container);
bool is_y4m(const AVOutputFormat *container);

/* Whether the output has no times, so that a frame lasts longer only by being repeated. */
bool encoder_counts_frames(const struct encoder *encoder);

/* `first` is the input's first frame. Finish the encoder either way. */
bool encoder_choose(struct encoder *encoder, const struct video_order *order, const AVFrame *first);
void encoder_finish(struct encoder *encoder);

/* Changes the shape of a result to the one in which it is encoded. That may lose an odd last column
 * or row. `first` is the input's first frame. */
void encoder_fit(const struct encoder *encoder, const AVFrame *first, AVFrame *shape);

/* For frames of that shape. It also fills in the stream. Returns FFmpeg's error code. */
int encoder_open(struct encoder *encoder, const AVFrame *shape, AVRational time_base,
                 AVRational rate, AVStream *stream);
