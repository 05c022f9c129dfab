/* A chain of FFmpeg's filters, for pictures or for sound. Functions return FFmpeg's error codes. */
#pragma once

#include "video/libav.h"

struct graph {
    AVFilterGraph *filters; /* NULL until it is opened */
    AVFilterContext *source, *sink;
    char input[256]; /* the source's options, for the frames that it was opened for */
    AVRational time_base;
};

/* For frames like this one. `text` is as ffmpeg's -vf or -af takes it. It closes the graph first.
 */
int graph_open(struct graph *graph, const AVFrame *frame, AVRational time_base, const char *text);
void graph_close(struct graph *graph);

/* Whether it is open, and for frames like this one. */
bool graph_takes(const struct graph *graph, const AVFrame *frame);

/* Takes over the frame's data. NULL ends the input. */
int graph_send(struct graph *graph, AVFrame *frame);
/* The frame's time is in `time_base`. It returns AVERROR(EAGAIN) while it needs more. */
int graph_receive(struct graph *graph, AVFrame *frame, AVRational time_base);
