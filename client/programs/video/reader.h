/* The pictures of a video file, decoded in order. Functions that fail have already said why. */
#pragma once

#include "cli/cli.h"
#include "video/pool.h"
#include "video/shown.h"

#include <libavutil/fifo.h>

struct packet_time {
    int64_t pts, duration;
};

struct reader {
    /* The caller sets these before reader_open. */
    struct cli *cli;
    const char *path;
    struct pool *pool;
    bool keeps_others; /* keep the other streams' packets in `others` */
    struct shown shown;

    AVFormatContext *file;
    AVStream *stream;
    AVCodecContext *decoder;
    AVPacket *packet;
    AVFrame *tags;   /* the HDR side data that any frame has had so far */
    AVFifo *others;  /* a FIFO of AVPacket pointers, which whoever takes them frees */
    AVRational rate; /* the nominal frame rate */
    double origin;   /* the time in the file that a player shows as 0, in seconds */
    double skips_to; /* frames that end before this time are dropped, and their damage is ignored */
    AVFrame *spare;  /* the last frame before `skips_to`, and then the first one after it */
    bool awaits_keyframe;
    int64_t keyframe_pts; /* the awaited keyframe has at least this pts */
    int64_t last_pts;     /* the last frame's, in the stream's time base */
    /* For packets with no pts: the first dts, and how late the decoder's times are. */
    int64_t first_dts, delay;
    double last_time;          /* the latest end of any packet so far, in seconds */
    struct packet_time latest; /* the video packet with the highest pts so far */
};

/* Opens the path, which is "-" or a local file even if it looks like a URL. Call reader_close even
 * on failure. */
bool reader_open(struct reader *reader);
void reader_close(struct reader *reader);

/* Whether another reader of the same path would see the same video. */
bool reader_can_reopen(const struct reader *reader);

/* Whether the file is one picture, such as a photograph. */
bool reader_is_still(const struct reader *reader);

/* Whether the file is an animated PNG, of which an effect's image would be only the first frame. */
bool is_animated_png(const char *path);

/* Makes reading begin with the frame that a player shows at this time. If that frame has been held
 * for long, its time is moved to just before. Call it before the first reader_next. */
void reader_seek(struct reader *reader, double seconds);

/* Reads the next frame, converted as shown.h says. Returns false at the end, and on failure, which
 * sets the cli's status. */
bool reader_next(struct reader *reader, AVFrame *frame);
/* The time at which a player shows the frame, in seconds. */
double reader_time(const struct reader *reader, const AVFrame *frame);
/* When the last frame stops being shown. Call it after that frame. */
double reader_end(const struct reader *reader);

/* Reads on until the other streams have passed this time. Call it after the last frame that is
 * wanted. */
void reader_catch_up(struct reader *reader, double seconds);
