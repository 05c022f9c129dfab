/* The video encoder: which one, in what pixel format, and with what tags. Functions that fail have
 * already said why. */
#pragma once

#include "cli/video.h"
#include "video/reader.h"

struct encoder {
    const struct reader *reader;
    const AVOutputFormat *container;
    const AVCodec *codec;
    AVDictionary *options;
    enum AVPixelFormat source; /* the pixel format that the input is stored in */
    AVCodecContext *context;   /* NULL until encoder_open */
};

/* Finds the encoder of name[:key=value,key=value...], and parses the rest into `options` unless
 * that is NULL. Returns NULL if there is no such encoder of that type. */
const AVCodec *encoder_named(const char *text, enum AVMediaType type, AVDictionary **options);
/* Reports an unknown option. Call it after avcodec_open2, which leaves those in `options`. */
bool check_encoder_options(struct cli *cli, const AVCodec *codec, const AVDictionary *options);

bool is_mp4(const AVOutputFormat *container);
bool is_y4m(const AVOutputFormat *container);

/* Whether the output has no timestamps, so that a frame lasts longer only by being repeated. */
bool encoder_counts_frames(const struct encoder *encoder);

/* Chooses the codec. `first` is the input's first frame. Call encoder_finish even on failure. */
bool encoder_choose(struct encoder *encoder, const struct video_order *order, const AVFrame *first);
void encoder_finish(struct encoder *encoder);

/* Changes a result's format, colour tags and size to those in which it is encoded. That may lose an
 * odd last column or row. `first` is the input's first frame. */
void encoder_fit(const struct encoder *encoder, const AVFrame *first, AVFrame *shape);

/* Opens the encoder for frames of that shape, and fills in the stream. Returns FFmpeg's error
 * code. */
int encoder_open(struct encoder *encoder, const AVFrame *shape, AVRational time_base,
                 AVRational rate, AVStream *stream);
