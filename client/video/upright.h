/* Turns a video's frames into what a player shows: cropped as the container says, and upright. */
#pragma once

#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
#include <stdbool.h>

struct upright {
    char filters[160]; /* as ffmpeg's -vf takes them; empty if there is nothing to do */
    bool transposes;
    AVFilterGraph *graph; /* for frames of the size and format below */
    AVFilterContext *source, *sink;
    int width, height, format;
};

/* `frame` is the stream's first, which may say itself how it is turned. */
void upright_init(struct upright *upright, const AVStream *stream, const AVFrame *frame);
void upright_finish(struct upright *upright);

/* In place. Returns an FFmpeg error code. */
int upright_apply(struct upright *upright, AVFrame *frame);

/* Whether a stream's side data of this type is what upright_apply has carried out. */
bool upright_applies(enum AVPacketSideDataType type);
