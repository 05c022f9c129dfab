/* A chain of FFmpeg's filters, for pictures or for sound. Functions return FFmpeg's error codes. */
#pragma once

#include "video/libav.h"

struct graph {
    AVFilterGraph *filters; /* NULL until the graph is opened */
    AVFilterContext *source, *sink;
    char input[256]; /* the source's options, for the frames that it was opened for */
    AVRational time_base;
};

/* Opens the graph for frames like this one, after closing any that was open. `text` is as ffmpeg's
 * -vf or -af takes it. */
int graph_open(struct graph *graph, const AVFrame *frame, AVRational time_base, const char *text);
void graph_close(struct graph *graph);

/* Whether the graph is open, and for frames like this one. */
bool graph_takes(const struct graph *graph, const AVFrame *frame);

/* Takes over the frame's data. NULL ends the input. */
int graph_send(struct graph *graph, AVFrame *frame);
/* Gets a filtered frame, with its pts in `time_base`. Returns AVERROR(EAGAIN) while the graph needs
 * more input. */
int graph_receive(struct graph *graph, AVFrame *frame, AVRational time_base);
