/* The mapping from FFmpeg's pixel formats and colour tags to blurd's. */
#include "video/pixels.h"

#include <stdio.h>

/* Players treat a picture that is larger than widescreen PAL as HD. */
#define SD_WIDTH 1024
#define SD_HEIGHT 576

bool is_rgb(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
}

bool has_alpha(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_ALPHA;
}

int depth_of(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->comp->depth;
}

bool is_hdr(const AVFrame *frame)
{
    return frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

bool is_full_range(const AVFrame *frame)
{
    return frame->color_range == AVCOL_RANGE_JPEG ||
           strncmp(av_get_pix_fmt_name(frame->format), "yuvj", 4) == 0;
}

enum blurd_format blurd_format_of(enum AVPixelFormat format)
{
    static const struct {
        enum AVPixelFormat theirs;
        enum blurd_format ours;
    } others[] = {{AV_PIX_FMT_RGBA, BLURD_FORMAT_RGBA8},      {AV_PIX_FMT_RGB0, BLURD_FORMAT_RGBA8},
                  {AV_PIX_FMT_BGRA, BLURD_FORMAT_BGRA8},      {AV_PIX_FMT_BGR0, BLURD_FORMAT_BGRA8},
                  {AV_PIX_FMT_RGBA64LE, BLURD_FORMAT_RGBA16}, {AV_PIX_FMT_NV12, BLURD_FORMAT_NV12},
                  {AV_PIX_FMT_P010LE, BLURD_FORMAT_P010}};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(others); i++) {
        if (others[i].theirs == format)
            return others[i].ours;
    }
    const AVPixFmtDescriptor *kind = av_pix_fmt_desc_get(format);
    int across = kind ? kind->log2_chroma_w : 0, down = kind ? kind->log2_chroma_h : 0;
    if (!kind || strncmp(kind->name, "yuv", 3) != 0 || kind->flags & AV_PIX_FMT_FLAG_BE ||
        kind->comp->shift || across > 1 || down > across)
        return BLURD_FORMAT_UNKNOWN;
    char name[16];
    snprintf(name, sizeof name, depth_of(format) > 8 ? "i%d%sp%d" : "i%d%s",
             down     ? 420
             : across ? 422
                      : 444,
             has_alpha(format) ? "a" : "", depth_of(format));
    return blurd_pixel_format_named(name);
}

enum AVPixelFormat nearest_blurd_format(enum AVPixelFormat format)
{
    if (blurd_format_of(format))
        return format;
    /* Grey goes to RGB, since both are full range. */
    if (is_rgb(format) || av_pix_fmt_desc_get(format)->nb_components < 3)
        return depth_of(format) > 8 ? AV_PIX_FMT_RGBA64LE
               : has_alpha(format)  ? AV_PIX_FMT_RGBA
                                    : AV_PIX_FMT_RGB0;
    enum AVPixelFormat best = AV_PIX_FMT_NONE;
    for (const AVPixFmtDescriptor *kind = NULL; (kind = av_pix_fmt_desc_next(kind));) {
        enum AVPixelFormat other = av_pix_fmt_desc_get_id(kind);
        if (blurd_format_of(other) >= BLURD_FORMAT_I420 && kind->name[3] != 'j')
            best = av_find_best_pix_fmt_of_2(best, other, format, has_alpha(format), NULL);
    }
    return best;
}

enum AVColorSpace matrix_of(const AVFrame *frame)
{
    if (frame->colorspace != AVCOL_SPC_UNSPECIFIED && frame->colorspace != AVCOL_SPC_RGB)
        return frame->colorspace;
    return is_hdr(frame)                                          ? AVCOL_SPC_BT2020_NCL
           : frame->width > SD_WIDTH || frame->height > SD_HEIGHT ? AVCOL_SPC_BT709
                                                                  : AVCOL_SPC_SMPTE170M;
}

/* A video with no curve named is most often a screen's or a renderer's, and so sRGB. */
static enum blurd_transfer transfer_of(const AVFrame *frame)
{
    switch (frame->color_trc) {
    case AVCOL_TRC_SMPTE2084:
        return BLURD_TRANSFER_PQ;
    case AVCOL_TRC_ARIB_STD_B67:
        return BLURD_TRANSFER_HLG;
    case AVCOL_TRC_LINEAR:
        return BLURD_TRANSFER_LINEAR;
    case AVCOL_TRC_UNSPECIFIED:
    case AVCOL_TRC_IEC61966_2_1:
    case AVCOL_TRC_GAMMA22:
        return BLURD_TRANSFER_SRGB;
    default:
        return BLURD_TRANSFER_BT709;
    }
}

static struct blurd_colour colour_of(const AVFrame *frame)
{
    enum AVColorSpace matrix = matrix_of(frame);
    return (struct blurd_colour){
        transfer_of(frame),
        matrix == AVCOL_SPC_BT2020_NCL || matrix == AVCOL_SPC_BT2020_CL ? BLURD_MATRIX_BT2020
        : matrix == AVCOL_SPC_BT709 || matrix == AVCOL_SPC_SMPTE240M    ? BLURD_MATRIX_BT709
                                                                        : BLURD_MATRIX_BT601,
        is_full_range(frame) ? BLURD_RANGE_FULL : BLURD_RANGE_LIMITED,
        frame->chroma_location == AVCHROMA_LOC_CENTER    ? BLURD_SITING_CENTRE
        : frame->chroma_location == AVCHROMA_LOC_TOPLEFT ? BLURD_SITING_TOP_LEFT
                                                         : BLURD_SITING_LEFT};
}

struct blurd_layout layout_of(const AVFrame *frame, const uint8_t *start)
{
    struct blurd_layout layout = {sizeof layout,
                                  (uint32_t)frame->width,
                                  (uint32_t)frame->height,
                                  blurd_format_of(frame->format),
                                  has_alpha(frame->format) ? BLURD_ALPHA_STRAIGHT
                                                           : BLURD_ALPHA_OPAQUE,
                                  (uint32_t)frame->linesize[0],
                                  (uint64_t)(frame->data[0] - start),
                                  .colour = colour_of(frame)};
    for (int i = 1; i < av_pix_fmt_count_planes(frame->format); i++)
        layout.more_planes[i - 1] =
            (struct blurd_plane){(uint64_t)(frame->data[i] - start), (uint32_t)frame->linesize[i]};
    return layout;
}

void copy_shape(AVFrame *to, const AVFrame *from)
{
    to->width = from->width;
    to->height = from->height;
    to->format = from->format;
    to->color_range = from->color_range;
    to->color_primaries = from->color_primaries;
    to->color_trc = from->color_trc;
    to->colorspace = from->colorspace;
    to->chroma_location = from->chroma_location;
}
