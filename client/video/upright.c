#include "video/upright.h"

#include "video/libav.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>

bool upright_applies(enum AVPacketSideDataType type)
{
    return type == AV_PKT_DATA_DISPLAYMATRIX || is_cropping(type);
}

/* A display matrix takes (x, y) to (a·x + c·y, b·x + d·y). Players round it to quarter turns. */
static void add_turn(struct upright *upright, const int32_t matrix[9])
{
    int64_t a = matrix[0], b = matrix[1], c = matrix[3], d = matrix[4];
    upright->transposes = llabs(b) + llabs(c) > llabs(a) + llabs(d);
    av_strlcatf(upright->filters, sizeof upright->filters, "%s%s%s",
                upright->transposes ? ",transpose=cclock_flip" : "",
                (upright->transposes ? c : a) < 0 ? ",hflip" : "",
                (upright->transposes ? b : d) < 0 ? ",vflip" : "");
}

void upright_init(struct upright *upright, const AVStream *stream, const AVFrame *frame)
{
    *upright = (struct upright){0};
    const AVFrameSideData *own = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    int32_t matrix[9] = {1, 0, 0, 0, 1};
    if (own && own->size >= sizeof matrix)
        memcpy(matrix, own->data, sizeof matrix);
    int count;
    const AVPacketSideData *sides = stream_side_data(stream, &count);
    for (const AVPacketSideData *side = sides; count--; side++) {
        if (side->type == AV_PKT_DATA_DISPLAYMATRIX && side->size >= sizeof matrix)
            memcpy(matrix, side->data, sizeof matrix);
        if (!is_cropping(side->type) || side->size < 16)
            continue;
        unsigned top = AV_RL32(side->data), bottom = AV_RL32(side->data + 4),
                 left = AV_RL32(side->data + 8), right = AV_RL32(side->data + 12);
        snprintf(upright->filters, sizeof upright->filters, ",crop=iw-%u:ih-%u:%u:%u", left + right,
                 top + bottom, left, top);
    }
    add_turn(upright, matrix);
}

void upright_finish(struct upright *upright)
{
    avfilter_graph_free(&upright->graph);
}

static int make_graph(struct upright *upright, const AVFrame *frame)
{
    upright_finish(upright);
    upright->width = frame->width;
    upright->height = frame->height;
    upright->format = frame->format;
    char text[400], colours[64];
    snprintf(text, sizeof text,
             "buffer@in=video_size=%dx%d:pix_fmt=%d:time_base=1/1%s%s,buffersink@out", frame->width,
             frame->height, frame->format, buffer_colour_options(frame, colours), upright->filters);
    AVFilterInOut *inputs = NULL, *outputs = NULL;
    upright->graph = avfilter_graph_alloc();
    int status = upright->graph ? avfilter_graph_parse2(upright->graph, text, &inputs, &outputs)
                                : AVERROR(ENOMEM);
    avfilter_inout_free(&inputs);
    avfilter_inout_free(&outputs);
    if (status < 0)
        return status;
    upright->source = avfilter_graph_get_filter(upright->graph, "buffer@in");
    upright->sink = avfilter_graph_get_filter(upright->graph, "buffersink@out");
    return avfilter_graph_config(upright->graph, NULL);
}

int upright_apply(struct upright *upright, AVFrame *frame)
{
    av_frame_remove_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    if (!*upright->filters)
        return 0;
    bool fits = upright->graph && frame->width == upright->width &&
                frame->height == upright->height && frame->format == upright->format;
    int status = fits ? 0 : make_graph(upright, frame);
    if (status >= 0)
        status = av_buffersrc_add_frame(upright->source, frame);
    return status < 0 ? status : av_buffersink_get_frame(upright->sink, frame);
}
