/* Decodes, filters and re-encodes one audio or subtitle stream. */
#include "video/transcode.h"

#include <libavfilter/buffersink.h>
#include <libavutil/avstring.h>

#define BITS_PER_CHANNEL 96000 /* the default bit rate, a second */
#define MAX_SUBTITLE_BYTES (1 << 20)

static int sample_rate_for(const AVCodec *codec, int wanted)
{
    const int *rates = encoder_sample_rates(codec);
    int best = rates ? *rates : wanted;
    for (; rates && *rates; rates++) {
        if (best < wanted ? *rates > best : *rates >= wanted && *rates < best)
            best = *rates;
    }
    return best;
}

static enum AVSampleFormat sample_format_for(const AVCodec *codec, enum AVSampleFormat wanted)
{
    const enum AVSampleFormat *formats = encoder_sample_formats(codec);
    enum AVSampleFormat best = formats ? *formats : wanted;
    for (; formats && *formats != AV_SAMPLE_FMT_NONE; formats++) {
        if (av_get_bytes_per_sample(best) < av_get_bytes_per_sample(wanted))
            best = *formats;
    }
    return best;
}

static int open_encoder(struct transcoder *transcoder, const AVCodec *codec, AVDictionary **options,
                        bool has_global_header, const AVChannelLayout *layout)
{
    const AVCodecContext *decoder = transcoder->decoder;
    avcodec_free_context(&transcoder->encoder);
    AVCodecContext *encoder = transcoder->encoder = avcodec_alloc_context3(codec);
    if (!encoder)
        return AVERROR(ENOMEM);
    encoder->flags |= has_global_header ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
    if (codec->type == AVMEDIA_TYPE_AUDIO) {
        av_channel_layout_copy(&encoder->ch_layout, layout);
        encoder->sample_rate = sample_rate_for(codec, decoder->sample_rate);
        encoder->sample_fmt = sample_format_for(codec, decoder->sample_fmt);
        encoder->bit_rate = (int64_t)BITS_PER_CHANNEL * layout->nb_channels;
        encoder->time_base = (AVRational){1, encoder->sample_rate};
    } else if (decoder->subtitle_header) {
        encoder->time_base = decoder->pkt_timebase;
        encoder->subtitle_header = (uint8_t *)av_strndup((const char *)decoder->subtitle_header,
                                                         (size_t)decoder->subtitle_header_size);
        encoder->subtitle_header_size =
            encoder->subtitle_header ? (int)strlen((const char *)encoder->subtitle_header) : 0;
    }
    return avcodec_open2(encoder, codec, options);
}

int transcoder_open(struct transcoder *transcoder, const AVStream *from, const AVCodec *codec,
                    AVDictionary **options, bool has_global_header)
{
    const AVCodec *reading = avcodec_find_decoder(from->codecpar->codec_id);
    AVCodecContext *decoder = transcoder->decoder = avcodec_alloc_context3(reading);
    transcoder->frame = av_frame_alloc();
    transcoder->packet = av_packet_alloc();
    transcoder->next_pts = AV_NOPTS_VALUE;
    int status = decoder && transcoder->frame && transcoder->packet
                     ? avcodec_parameters_to_context(decoder, from->codecpar)
                     : AVERROR(ENOMEM);
    if (status < 0)
        return status;
    decoder->pkt_timebase = from->time_base;
    if ((status = avcodec_open2(decoder, reading, NULL)) < 0)
        return status;
    /* An encoder may take only the usual layout of that many channels, or two channels at most. */
    AVChannelLayout usual, stereo = AV_CHANNEL_LAYOUT_STEREO;
    av_channel_layout_default(&usual, decoder->ch_layout.nb_channels);
    const AVChannelLayout *layouts[] = {&decoder->ch_layout, &usual, &stereo};
    status = AVERROR(EINVAL);
    for (size_t i = decoder->ch_layout.order != AV_CHANNEL_ORDER_NATIVE;
         status < 0 && i < FF_ARRAY_ELEMS(layouts); i++) {
        AVDictionary *tried = NULL;
        av_dict_copy(&tried, *options, 0);
        status = open_encoder(transcoder, codec, &tried, has_global_header, layouts[i]);
        if (status >= 0)
            FFSWAP(AVDictionary *, tried, *options);
        av_dict_free(&tried);
    }
    return status;
}

void transcoder_finish(struct transcoder *transcoder)
{
    avcodec_free_context(&transcoder->decoder);
    avcodec_free_context(&transcoder->encoder);
    graph_close(&transcoder->graph);
    av_frame_free(&transcoder->frame);
    av_packet_free(&transcoder->packet);
}

static int convert_subtitle(struct transcoder *transcoder, const AVPacket *packet)
{
    AVSubtitle subtitle;
    AVPacket *made = transcoder->packet;
    int has_one = 0, status = avcodec_decode_subtitle2(transcoder->decoder, &subtitle, &has_one,
                                                       (AVPacket *)packet);
    if (status < 0 || !has_one)
        return status;
    if (subtitle.num_rects && (status = av_new_packet(made, MAX_SUBTITLE_BYTES)) >= 0) {
        status = avcodec_encode_subtitle(transcoder->encoder, made->data, made->size, &subtitle);
        av_shrink_packet(made, FFMAX(status, 0));
        made->dts = made->pts = packet->pts;
        made->duration = packet->duration;
    }
    avsubtitle_free(&subtitle);
    return status;
}

int transcoder_send(struct transcoder *transcoder, const AVPacket *packet)
{
    if (transcoder->decoder->codec_type == AVMEDIA_TYPE_AUDIO)
        return avcodec_send_packet(transcoder->decoder, packet);
    return packet ? convert_subtitle(transcoder, packet) : 0;
}

/* atempo plays slowed audio early, by this many seconds for each unit of 1 / speed - 1. */
#define TEMPO_LEAD 0.035

/* The filters that change the speed and keep the pitch, each with a comma after it. atempo is at
 * its best between a half and two. */
static void describe_tempo(const struct transcoder *transcoder, char *text, size_t size)
{
    int stages = (int)ceil(fabs(log2(transcoder->speed)));
    *text = '\0';
    if (stages)
        av_strlcatf(text, size, "asetpts=((T-(%f))/%.17g+(%f))/TB,", transcoder->pivot,
                    transcoder->speed,
                    transcoder->pivot + TEMPO_LEAD * fmax(1 / transcoder->speed - 1, 0));
    for (int i = 0; i < stages; i++)
        av_strlcatf(text, size, "atempo=%.17g,", fmax(pow(transcoder->speed, 1.0 / stages), 0.5));
}

/* Sends an audio frame to the filters. A change of layout, as between a broadcast's programmes,
 * takes a new graph. */
static int resample(struct transcoder *transcoder, AVFrame *frame)
{
    const AVCodecContext *encoder = transcoder->encoder;
    if (frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
    frame->pts = frame->best_effort_timestamp;
    if (graph_takes(&transcoder->graph, frame))
        return graph_send(&transcoder->graph, frame);
    char layout[64], tempo[512], text[768];
    describe_tempo(transcoder, tempo, sizeof tempo);
    av_channel_layout_describe(&encoder->ch_layout, layout, sizeof layout);
    snprintf(text, sizeof text,
             "atrim=start=%f:end=%f,aresample=async=1,%saformat=sample_fmts=%s:sample_rates=%d:"
             "channel_layouts=%s",
             fmax(transcoder->start, -1e9), fmin(transcoder->end, 1e9), tempo,
             av_get_sample_fmt_name(encoder->sample_fmt), encoder->sample_rate, layout);
    int status = graph_open(&transcoder->graph, frame, transcoder->decoder->pkt_timebase, text);
    if (status >= 0 && encoder->frame_size)
        av_buffersink_set_frame_size(transcoder->graph.sink, (unsigned)encoder->frame_size);
    return status < 0 ? status : graph_send(&transcoder->graph, frame);
}

/* Gives the encoder one more frame, or the end. */
static int feed_encoder(struct transcoder *transcoder)
{
    AVFrame *frame = transcoder->frame;
    for (;;) {
        int status = transcoder->graph.filters
                         ? graph_receive(&transcoder->graph, frame, transcoder->encoder->time_base)
                         : AVERROR(EAGAIN);
        if (status >= 0) {
            frame->pts = FFMAX(frame->pts, transcoder->next_pts);
            frame->pts = frame->pts == AV_NOPTS_VALUE ? 0 : frame->pts;
            transcoder->next_pts = frame->pts + frame->nb_samples;
        } else if (status == AVERROR(EAGAIN)) {
            status = avcodec_receive_frame(transcoder->decoder, frame);
            if (status >= 0 || (status == AVERROR_EOF && transcoder->graph.filters)) {
                status = status >= 0 ? resample(transcoder, frame)
                                     : graph_send(&transcoder->graph, NULL);
                av_frame_unref(frame);
                if (status >= 0)
                    continue;
            }
        }
        if (status >= 0 || status == AVERROR_EOF)
            status = avcodec_send_frame(transcoder->encoder, status >= 0 ? frame : NULL);
        av_frame_unref(frame);
        return status;
    }
}

int transcoder_receive(struct transcoder *transcoder, AVPacket *packet)
{
    int status;
    if (transcoder->decoder->codec_type == AVMEDIA_TYPE_SUBTITLE) {
        av_packet_move_ref(packet, transcoder->packet);
        status = packet->size ? 0 : AVERROR(EAGAIN);
        if (status < 0)
            av_packet_unref(packet);
        return status;
    }
    while ((status = avcodec_receive_packet(transcoder->encoder, packet)) == AVERROR(EAGAIN) &&
           (status = feed_encoder(transcoder)) >= 0)
        continue;
    return status;
}
