/* Translates FFmpeg's pixel formats and colour tags into blurd's. */
#pragma once

#include <blurd.h>
#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>

bool is_rgb(enum AVPixelFormat format);
bool has_alpha(enum AVPixelFormat format);
int depth_of(enum AVPixelFormat format);
bool is_hdr(const AVFrame *frame);
bool is_full_range(const AVFrame *frame);

/* The same format in blurd, or BLURD_FORMAT_UNKNOWN if it has none. */
enum blurd_format blurd_format_of(enum AVPixelFormat format);
/* Of the formats that blurd has, the one that loses least of this one. */
enum AVPixelFormat nearest_blurd_format(enum AVPixelFormat format);

/* The frame's matrix, or if it has no tag, the one that players assume at its size. */
enum AVColorSpace matrix_of(const AVFrame *frame);

/* The layout of a frame whose planes all lie in one block of memory at `start`. */
struct blurd_layout layout_of(const AVFrame *frame, const uint8_t *start);

/* Copies the size, the format and the colour tags, and nothing else. */
void copy_shape(AVFrame *to, const AVFrame *from);
