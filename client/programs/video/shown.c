/* Builds the filter graph that deinterlaces, crops, rotates and scales a video's frames. */
#include "video/shown.h"

#include "video/pixels.h"

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>

bool shown_applies(enum AVPacketSideDataType type)
{
    return type == AV_PKT_DATA_DISPLAYMATRIX || is_cropping(type);
}

/* A display matrix takes (x, y) to (a·x + c·y, b·x + d·y). Players round it to quarter turns. */
static void add_turn(struct shown *shown, const int32_t matrix[9])
{
    int64_t a = matrix[0], b = matrix[1], c = matrix[3], d = matrix[4];
    shown->transposes = llabs(b) + llabs(c) > llabs(a) + llabs(d);
    av_strlcatf(shown->turn, sizeof shown->turn, "%s%s%s",
                shown->transposes ? ",transpose=cclock_flip" : "",
                (shown->transposes ? c : a) < 0 ? ",hflip" : "",
                (shown->transposes ? b : d) < 0 ? ",vflip" : "");
}

/* Reads the crop and the rotation from the stream's side data. The first frame may carry a rotation
 * too. */
static void find_turn(struct shown *shown, const AVFrame *frame)
{
    const AVFrameSideData *own = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    int32_t matrix[9] = {1, 0, 0, 0, 1};
    if (own && own->size >= sizeof matrix)
        memcpy(matrix, own->data, sizeof matrix);
    int count;
    const AVPacketSideData *sides = stream_side_data(shown->stream, &count);
    for (const AVPacketSideData *side = sides; count--; side++) {
        if (side->type == AV_PKT_DATA_DISPLAYMATRIX && side->size >= sizeof matrix)
            memcpy(matrix, side->data, sizeof matrix);
        if (!is_cropping(side->type) || side->size < 16)
            continue;
        unsigned top = AV_RL32(side->data), bottom = AV_RL32(side->data + 4),
                 left = AV_RL32(side->data + 8), right = AV_RL32(side->data + 12);
        snprintf(shown->turn, sizeof shown->turn, ",crop=iw-%u:ih-%u:%u:%u", left + right,
                 top + bottom, left, top);
        shown->cropped[0] = (int)(left + right);
        shown->cropped[1] = (int)(top + bottom);
    }
    add_turn(shown, matrix);
}

/* Stretches a side, but never shrinks it. A stretched side is even, as subsampled chroma needs. */
static int stretched(int side, double factor)
{
    double longer = fmin(side * factor, UINT16_MAX + 1);
    return longer < side + 1 ? side : 2 * (int)round(longer / 2);
}

static int upright_side(const struct shown *shown, const AVFrame *frame, int axis)
{
    return axis != shown->transposes ? frame->height - shown->cropped[1]
                                     : frame->width - shown->cropped[0];
}

static void take_first(struct shown *shown, AVFrame *frame)
{
    find_turn(shown, frame);
    AVRational ratio = av_guess_sample_aspect_ratio(shown->file, shown->stream, frame);
    double aspect = ratio.num <= 0 ? 1 : av_q2d(shown->transposes ? av_inv_q(ratio) : ratio);
    shown->width = stretched(upright_side(shown, frame, 0), aspect);
    shown->height = stretched(upright_side(shown, frame, 1), 1 / aspect);
    shown->format = !shown->wants_rgb             ? nearest_blurd_format(frame->format)
                    : depth_of(frame->format) > 8 ? AV_PIX_FMT_RGBA64LE
                                                  : AV_PIX_FMT_RGBA;
}

void shown_finish(struct shown *shown)
{
    graph_close(&shown->graph);
    av_frame_free(&shown->waiting);
}

AVRational shown_time_base(const struct shown *shown)
{
    return av_mul_q(shown->stream->time_base, (AVRational){1, shown->splits_fields ? 2 : 1});
}

static int open_graph(struct shown *shown, const AVFrame *frame)
{
    char text[400] = "null";
    shown->deinterlaces |= frame_is_interlaced(frame);
    if (shown->deinterlaces)
        av_strlcatf(text, sizeof text, ",bwdif=mode=%d:deint=interlaced", shown->splits_fields);
    av_strlcat(text, shown->turn, sizeof text);
    if (frame->format != shown->format || upright_side(shown, frame, 0) != shown->width ||
        upright_side(shown, frame, 1) != shown->height) {
        av_strlcatf(text, sizeof text, ",scale=%d:%d:flags=bicubic+accurate_rnd+full_chroma_int",
                    shown->width, shown->height);
        if (!is_rgb(shown->format) && is_full_range(frame))
            av_strlcat(text, ":out_range=full", sizeof text);
        if (is_rgb(shown->format) && matrix_of(frame) == AVCOL_SPC_BT709)
            av_strlcat(text, ":in_color_matrix=bt709", sizeof text);
    }
    av_strlcatf(text, sizeof text, ",format=%s", av_get_pix_fmt_name(shown->format));
    return graph_open(&shown->graph, frame, shown->stream->time_base, text);
}

int shown_send(struct shown *shown, AVFrame *frame)
{
    shown->has_ended = !frame;
    if (frame && !shown->width)
        take_first(shown, frame);
    if (frame)
        av_frame_remove_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    if (frame && graph_takes(&shown->graph, frame) &&
        (shown->deinterlaces || !frame_is_interlaced(frame)))
        return graph_send(&shown->graph, frame);
    if (frame && !(shown->waiting = av_frame_alloc()))
        return AVERROR(ENOMEM);
    if (frame)
        av_frame_move_ref(shown->waiting, frame);
    /* Drain the old graph before a new one takes its place. */
    return shown->graph.filters ? graph_send(&shown->graph, NULL) : 0;
}

int shown_receive(struct shown *shown, AVFrame *frame)
{
    int status = shown->graph.filters ? graph_receive(&shown->graph, frame, shown_time_base(shown))
                                      : AVERROR_EOF;
    if (status != AVERROR_EOF || shown->has_ended)
        return status;
    if (!shown->waiting)
        return AVERROR(EAGAIN);
    status = open_graph(shown, shown->waiting);
    if (status >= 0)
        status = graph_send(&shown->graph, shown->waiting);
    av_frame_free(&shown->waiting);
    return status < 0 ? status : shown_receive(shown, frame);
}
