/* A thin wrapper of libavfilter, with one source and one sink. */
#include "video/graph.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/avstring.h>

static void describe_input(const AVFrame *frame, char *text, size_t size)
{
    char more[64];
    if (frame->width) {
        snprintf(text, size, "video_size=%dx%d:pix_fmt=%d%s", frame->width, frame->height,
                 frame->format, buffer_colour_options(frame, more));
        return;
    }
    av_channel_layout_describe(&frame->ch_layout, more, sizeof more);
    snprintf(text, size, "sample_rate=%d:sample_fmt=%d:channel_layout=%s", frame->sample_rate,
             frame->format, more);
}

int graph_open(struct graph *graph, const AVFrame *frame, AVRational time_base, const char *text)
{
    graph_close(graph);
    describe_input(frame, graph->input, sizeof graph->input);
    graph->time_base = time_base;
    const char *kind = frame->width ? "" : "a";
    char *description = av_asprintf("%sbuffer@in=%s:time_base=%d/%d,%s,%sbuffersink@out", kind,
                                    graph->input, time_base.num, time_base.den, text, kind);
    AVFilterInOut *inputs = NULL, *outputs = NULL;
    graph->filters = avfilter_graph_alloc();
    int status = description && graph->filters
                     ? avfilter_graph_parse2(graph->filters, description, &inputs, &outputs)
                     : AVERROR(ENOMEM);
    av_free(description);
    avfilter_inout_free(&inputs);
    avfilter_inout_free(&outputs);
    if (status < 0)
        return status;
    graph->source =
        avfilter_graph_get_filter(graph->filters, frame->width ? "buffer@in" : "abuffer@in");
    graph->sink = avfilter_graph_get_filter(graph->filters,
                                            frame->width ? "buffersink@out" : "abuffersink@out");
    return avfilter_graph_config(graph->filters, NULL);
}

void graph_close(struct graph *graph)
{
    avfilter_graph_free(&graph->filters);
}

bool graph_takes(const struct graph *graph, const AVFrame *frame)
{
    char input[sizeof graph->input];
    describe_input(frame, input, sizeof input);
    return graph->filters && strcmp(input, graph->input) == 0;
}

int graph_send(struct graph *graph, AVFrame *frame)
{
    return av_buffersrc_add_frame(graph->source, frame);
}

int graph_receive(struct graph *graph, AVFrame *frame, AVRational time_base)
{
    int status = av_buffersink_get_frame(graph->sink, frame);
    if (status >= 0 && frame->pts != AV_NOPTS_VALUE)
        frame->pts = av_rescale_q(frame->pts, av_buffersink_get_time_base(graph->sink), time_base);
    return status;
}
