/* Re-encodes an audio or subtitle stream. Functions return FFmpeg's error codes. */
#pragma once

#include "video/graph.h"

struct transcoder {
    AVCodecContext *decoder, *encoder; /* NULL until transcoder_open */
    struct graph graph;
    AVFrame *frame;
    AVPacket *packet;  /* a subtitle that waits for transcoder_receive, if it has any data */
    double start, end; /* audio outside these times, in seconds, is cut off */
    /* Audio plays `speed` times as fast, and the time `pivot` stays where it is. */
    double speed, pivot;
    int64_t next_pts; /* of the next audio frame, in samples */
};

/* Set the fields from `start` to `pivot` first, and call transcoder_finish even on failure. Unknown
 * options are left in `options`. */
int transcoder_open(struct transcoder *transcoder, const AVStream *from, const AVCodec *codec,
                    AVDictionary **options, bool has_global_header);
void transcoder_finish(struct transcoder *transcoder);

/* Sends a packet, or NULL to end the input. Between two calls, receive until that fails. */
int transcoder_send(struct transcoder *transcoder, const AVPacket *packet);
/* The packet's times are in the encoder's time base. */
int transcoder_receive(struct transcoder *transcoder, AVPacket *packet);
