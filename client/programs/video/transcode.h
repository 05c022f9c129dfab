/* Sound or subtitles in another codec. Functions return FFmpeg's error codes. */
#pragma once

#include "video/graph.h"

struct transcoder {
    AVCodecContext *decoder, *encoder; /* NULL until it is opened */
    struct graph graph;
    AVFrame *frame;
    AVPacket *packet;    /* a subtitle that has yet to be received, if it has any data */
    double start, end;   /* sound outside these seconds is cut off */
    double speed, pivot; /* sound plays that much faster, and the second time stays where it is */
    int64_t next_pts;    /* of sound, in samples */
};

/* Set the fields from `start` to `pivot` first, and finish it either way. Unknown options are left
 * in `options`. */
int transcoder_open(struct transcoder *transcoder, const AVStream *from, const AVCodec *codec,
                    AVDictionary **options, bool has_global_header);
void transcoder_finish(struct transcoder *transcoder);

/* NULL ends the input. Between two calls, receive until that fails. */
int transcoder_send(struct transcoder *transcoder, const AVPacket *packet);
/* The packet's times are in the encoder's time base. */
int transcoder_receive(struct transcoder *transcoder, AVPacket *packet);
