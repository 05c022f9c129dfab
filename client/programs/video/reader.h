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
    /* These are set before it is opened. */
    struct cli *cli;
    const char *path;
    struct pool *pool;
    bool keeps_others; /* the packets of the other streams are kept in `others` */
    struct shown shown;

    AVFormatContext *file;
    AVStream *stream;
    AVCodecContext *decoder;
    AVPacket *packet;
    AVFrame *tags;   /* the HDR side data that any frame has had so far */
    AVFifo *others;  /* of pointers to packets, which whoever takes them frees */
    AVRational rate; /* nominal */
    double origin;   /* the time in the file that a player shows as 0, in seconds */
    double skips_to; /* frames that end before this time are dropped, and their damage overlooked */
    AVFrame *spare;  /* the last frame before that time, and then the first one after it */
    bool awaits_keyframe;
    int64_t keyframe_pts;      /* the least that the awaited one has */
    int64_t last_pts;          /* in the stream's time base */
    int64_t first_dts, delay;  /* where packets have no pts: how late frames get their times */
    double last_time;          /* of any packet, in seconds */
    struct packet_time latest; /* of the video's packets so far */
};

/* The path is "-" or a file on this machine, whatever it looks like. Close the reader either way.
 */
bool reader_open(struct reader *reader);
void reader_close(struct reader *reader);

/* Whether another reader of the same path would see the same video. */
bool reader_can_reopen(const struct reader *reader);

/* Whether the file is one picture, such as a photograph. */
bool reader_is_still(const struct reader *reader);

/* Whether the file is an animated PNG, of which an effect's image would be only the first frame. */
bool is_animated_png(const char *path);

/* Before the first frame: begins with the one that a player shows at this time. If that has been
 * held for long, its own time is moved to just before. */
void reader_seek(struct reader *reader, double seconds);

/* Returns false at the end, and on failure. Each frame is as struct shown makes it. */
bool reader_next(struct reader *reader, AVFrame *frame);
/* As a player shows it, in seconds. */
double reader_time(const struct reader *reader, const AVFrame *frame);
/* After the last frame: when that stops being shown. */
double reader_end(const struct reader *reader);

/* After the last frame that is wanted: reads on until the other streams have passed this time. */
void reader_catch_up(struct reader *reader, double seconds);
