/* Turns a video's frames into what a player shows: progressive, cropped as the container says,
 * upright, and with square pixels. They all get the size of the first, and a format that blurd has.
 * Functions return FFmpeg's error codes. */
#pragma once

#include "video/graph.h"

struct shown {
    /* The caller sets these before the first frame. */
    AVFormatContext *file;
    AVStream *stream;
    bool splits_fields; /* each field of an interlaced frame becomes a frame */
    bool wants_rgb;

    /* These follow from the first frame. */
    char turn[160]; /* the filters that crop and rotate, each after a comma */
    bool transposes;
    int cropped[2]; /* the columns and the rows that `turn` cuts off */
    int width, height;
    enum AVPixelFormat format;

    bool deinterlaces;
    struct graph graph;
    AVFrame *waiting; /* a frame that waits for a new graph, or NULL */
    bool has_ended;
};

void shown_finish(struct shown *shown);

/* The time base of the frames that come out. */
AVRational shown_time_base(const struct shown *shown);

/* Takes over the frame's data. Call it when shown_receive has returned AVERROR(EAGAIN). NULL ends
 * the input. */
int shown_send(struct shown *shown, AVFrame *frame);
int shown_receive(struct shown *shown, AVFrame *frame);

/* Whether side data of this type has been applied to the frames, and so must not be copied to the
 * output. */
bool shown_applies(enum AVPacketSideDataType type);
