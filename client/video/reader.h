/* The pictures of a video file, decoded in order. Functions that fail have already said why. */
#pragma once

#include "cli/cli.h"
#include "video/upright.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

struct packet_time {
    int64_t pts, duration;
};

struct reader {
    struct cli *cli;
    const char *path;
    AVFormatContext *file;
    AVStream *stream;
    AVCodecContext *decoder;
    AVPacket *packet;
    AVRational rate;  /* nominal */
    int64_t last_pts; /* in the stream's time base */
    double last_time; /* of any packet, in seconds */
    struct upright upright;
    double pixel_aspect;       /* width to height, once upright */
    struct packet_time latest; /* of the video's packets so far */
};

/* For a file on this machine, whatever its name looks like. Returns an FFmpeg error code. */
int open_media(AVFormatContext **file, const char *path);

/* Close it either way. */
bool reader_open(struct reader *reader, struct cli *cli, const char *path);
void reader_close(struct reader *reader);

/* Returns false at the end, and on failure. Each frame is upright, and its pts is later than the
 * last one's. */
bool reader_next(struct reader *reader, AVFrame *frame);

/* The size at which a player shows such a frame: one side grows, until its pixels are square. */
void reader_shown_size(const struct reader *reader, const AVFrame *frame, int *width, int *height);
