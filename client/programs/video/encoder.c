/* Chooses the video codec and its pixel format, and opens it. */
#include "video/encoder.h"

#include "video/hdr.h"
#include "video/pixels.h"

#include <libavutil/avstring.h>

/* The cost of losing alpha, in bits of depth: worse than losing any depth. */
#define ALPHA_LOSS 100

const AVCodec *encoder_named(const char *text, enum AVMediaType type, AVDictionary **options)
{
    char name[64];
    size_t length = strcspn(text, ":");
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    const AVCodec *codec = avcodec_find_encoder_by_name(name);
    const AVCodecDescriptor *kind = avcodec_descriptor_get_by_name(name);
    if (!codec && kind)
        codec = avcodec_find_encoder(kind->id);
    /* Text that is not key=value becomes an unknown option, which is reported later. */
    if (options && text[length] &&
        av_dict_parse_string(options, text + length + 1, "=", ",", 0) < 0)
        av_dict_set(options, text + length + 1, "", 0);
    return codec && codec->type == type ? codec : NULL;
}

bool check_encoder_options(struct cli *cli, const AVCodec *codec, const AVDictionary *options)
{
    const AVDictionaryEntry *unknown = av_dict_get(options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    return !unknown ||
           cli_fail(cli, EXIT_USAGE, "%s has no option \"%s\"; write name:key=value,key=value",
                    codec->name, unknown->key);
}

bool is_mp4(const AVOutputFormat *container)
{
    return av_match_name(container->name, "mp4,ipod");
}

bool is_y4m(const AVOutputFormat *container)
{
    return strcmp(container->name, "yuv4mpegpipe") == 0;
}

/* Whether it is a delivery codec, whose players want YUV. */
static bool is_for_players(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9 ||
           codec == AV_CODEC_ID_AV1;
}

static bool is_known_to_hold(const AVOutputFormat *container, enum AVCodecID codec)
{
    /* The MPEG-TS muxer does not say which codecs it holds. */
    return avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL) > 0 ||
           (strcmp(container->name, "mpegts") == 0 &&
            (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC));
}

static int loss_with(const struct encoder *encoder, const AVCodec *codec)
{
    /* Only Matroska stores the alpha of VP9. */
    bool can_have_alpha =
        codec->id != AV_CODEC_ID_VP9 || av_match_name(encoder->container->name, "matroska,webm");
    int min_loss = INT_MAX;
    for (const enum AVPixelFormat *at = encoder_pixel_formats(codec); at && *at != AV_PIX_FMT_NONE;
         at++) {
        bool loses_alpha = has_alpha(encoder->source) && !(has_alpha(*at) && can_have_alpha);
        min_loss = FFMIN(min_loss, ALPHA_LOSS * loses_alpha +
                                       FFMAX(depth_of(encoder->source) - depth_of(*at), 0));
    }
    return min_loss;
}

/* Of the codecs that FFmpeg has and the file is known to hold, the first that loses least. Fedora's
 * FFmpeg has no libx264. */
static const char *default_codec(const struct encoder *encoder, const AVFrame *first)
{
    static const char *const choices[] = {"libx264:crf=18", "libx265:crf=20",
                                          "libvpx-vp9:crf=24,b=0,row-mt=1,cpu-used=4", "prores_ks",
                                          "ffv1"};
    const char *best = NULL;
    int min_loss = INT_MAX;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(choices); i++) {
        const AVCodec *codec = encoder_named(choices[i], AVMEDIA_TYPE_VIDEO, NULL);
        if (!codec || !is_known_to_hold(encoder->container, codec->id))
            continue;
        int loss = (is_mp4(encoder->container) ? 0 : 2 * loss_with(encoder, codec)) +
                   (is_hdr(first) && codec->id != AV_CODEC_ID_HEVC);
        if (loss < min_loss) {
            best = choices[i];
            min_loss = loss;
        }
    }
    /* An error that names libx264 is better than an old codec at its ruinous default bit rate. */
    return best ? best
           : is_known_to_hold(encoder->container, AV_CODEC_ID_H264)
               ? choices[0]
               : avcodec_get_name(encoder->container->video_codec);
}

static const char *option(const struct encoder *encoder, const char *key)
{
    const AVDictionaryEntry *entry = av_dict_get(encoder->options, key, NULL, 0);
    return entry ? entry->value : NULL;
}

static bool takes_format(const AVCodec *codec, enum AVPixelFormat format)
{
    const enum AVPixelFormat *at = encoder_pixel_formats(codec);
    while (at && *at != AV_PIX_FMT_NONE && *at != format)
        at++;
    return format != AV_PIX_FMT_NONE && (!at || *at == format);
}

bool encoder_choose(struct encoder *encoder, const struct video_order *order, const AVFrame *first)
{
    struct cli *cli = encoder->reader->cli;
    encoder->source = encoder->reader->decoder->pix_fmt;
    if (encoder->source == AV_PIX_FMT_NONE ||
        has_alpha(first->format) != has_alpha(encoder->source))
        encoder->source = first->format;
    const char *text = order->codec ? order->codec : default_codec(encoder, first);
    if (!(encoder->codec = encoder_named(text, AVMEDIA_TYPE_VIDEO, &encoder->options)))
        return cli_fail(
            cli, EXIT_USAGE,
            "FFmpeg has no video encoder \"%.*s\"; ffmpeg -encoders lists those for --codec",
            (int)strcspn(text, ":"), text);
    const char *format = option(encoder, "pix_fmt");
    if (format && !takes_format(encoder->codec, av_get_pix_fmt(format)))
        return cli_fail(cli, EXIT_USAGE,
                        "%s cannot write pix_fmt=%s; ffmpeg -h encoder=%s lists those it can",
                        encoder->codec->name, format, encoder->codec->name);
    if (avformat_query_codec(encoder->container, encoder->codec->id, FF_COMPLIANCE_NORMAL) == 0)
        return cli_fail(cli, EXIT_USAGE, "cannot write %s: that kind of file cannot hold %s",
                        order->output, encoder->codec->name);
    return hdr_check(encoder->reader);
}

void encoder_finish(struct encoder *encoder)
{
    avcodec_free_context(&encoder->context);
    av_dict_free(&encoder->options);
}

static bool suits_size(enum AVPixelFormat format, const AVFrame *shape)
{
    const AVPixFmtDescriptor *kind = av_pix_fmt_desc_get(format);
    return shape->width % (1 << kind->log2_chroma_w) == 0 &&
           shape->height % (1 << kind->log2_chroma_h) == 0;
}

static bool needs_even_size(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC;
}

static enum AVPixelFormat choose_format(const struct encoder *encoder, const AVFrame *shape)
{
    enum AVCodecID codec = encoder->codec->id;
    enum AVPixelFormat wanted = encoder->source, best = AV_PIX_FMT_NONE;
    const enum AVPixelFormat *formats = encoder_pixel_formats(encoder->codec);
    const char *profile = option(encoder, "profile");
    if (option(encoder, "pix_fmt"))
        return av_get_pix_fmt(option(encoder, "pix_fmt"));
    if (is_y4m(encoder->container) && (is_rgb(wanted) || has_alpha(wanted)))
        return depth_of(wanted) > 8 ? AV_PIX_FMT_YUV444P16LE : AV_PIX_FMT_YUV444P;
    if (!formats || codec == AV_CODEC_ID_GIF)
        return formats ? AV_PIX_FMT_PAL8 : wanted;
    /* A profile such as high10 or main444-8 asks for more than every player takes. */
    bool plays_anywhere = is_mp4(encoder->container) && is_for_players(codec) &&
                          !(profile && strpbrk(profile, "0123456789"));
    if (plays_anywhere || (is_rgb(wanted) && is_for_players(codec) && !is_rgb(*formats))) {
        bool deep =
            depth_of(wanted) > 8 && (!plays_anywhere || is_hdr(shape) || codec != AV_CODEC_ID_H264);
        wanted = has_alpha(wanted) && !plays_anywhere &&
                         takes_format(encoder->codec, AV_PIX_FMT_YUVA420P)
                     ? AV_PIX_FMT_YUVA420P
                 : deep ? AV_PIX_FMT_YUV420P10LE
                        : AV_PIX_FMT_YUV420P;
        if (takes_format(encoder->codec, wanted))
            return wanted;
    }
    /* Choose among formats with alpha, since FFmpeg's own measure would give up alpha for depth. */
    bool keeps_alpha = false;
    for (const enum AVPixelFormat *at = formats; *at != AV_PIX_FMT_NONE; at++)
        keeps_alpha |= has_alpha(wanted) && has_alpha(*at) && *at != AV_PIX_FMT_PAL8;
    for (const enum AVPixelFormat *at = formats; *at != AV_PIX_FMT_NONE; at++) {
        if ((suits_size(*at, shape) || !needs_even_size(codec)) && *at != AV_PIX_FMT_PAL8 &&
            (!keeps_alpha || has_alpha(*at)))
            best = av_find_best_pix_fmt_of_2(best, *at, wanted, has_alpha(wanted), NULL);
    }
    return best != AV_PIX_FMT_NONE ? best : *formats;
}

static bool keeps_full_range(const struct encoder *encoder, const AVFrame *first,
                             enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *to = av_pix_fmt_desc_get(format);
    enum AVCodecID codec = encoder->codec->id;
    if (is_rgb(format) || to->nb_components < 3 || codec == AV_CODEC_ID_MJPEG ||
        av_strstart(to->name, "yuvj", NULL))
        return true;
    bool can_say_so =
        is_for_players(codec) || av_match_name(encoder->container->name, "matroska,yuv4mpegpipe");
    return can_say_so && !is_rgb(first->format) && is_full_range(first) &&
           !reader_is_still(encoder->reader);
}

void encoder_fit(const struct encoder *encoder, const AVFrame *first, AVFrame *shape)
{
    shape->format = choose_format(encoder, shape);
    if (needs_even_size(encoder->codec->id) && !suits_size(shape->format, shape)) {
        shape->width -= shape->width % 2;
        shape->height -= shape->height % 2;
    }
    if (keeps_full_range(encoder, first, shape->format))
        shape->color_range = AVCOL_RANGE_JPEG;
    else if (shape->color_range == AVCOL_RANGE_JPEG)
        shape->color_range = AVCOL_RANGE_MPEG;
    /* Players guess an untagged matrix from the size, which the effects may have changed. */
    bool can_say_so = is_for_players(encoder->codec->id) ||
                      av_match_name(encoder->container->name, "matroska,mov");
    if (is_rgb(shape->format)) {
        shape->colorspace = AVCOL_SPC_RGB;
    } else if (encoder->codec->id == AV_CODEC_ID_MJPEG) {
        shape->colorspace = AVCOL_SPC_BT470BG;
    } else if (is_rgb(first->format) || reader_is_still(encoder->reader)) {
        shape->colorspace = AVCOL_SPC_UNSPECIFIED;
        shape->colorspace = can_say_so && !is_hdr(first) ? AVCOL_SPC_BT709 : matrix_of(shape);
    } else if (matrix_of(shape) != matrix_of(first)) {
        shape->colorspace = matrix_of(first);
    }
}

bool encoder_counts_frames(const struct encoder *encoder)
{
    return is_y4m(encoder->container) || encoder->container->flags & AVFMT_NOTIMESTAMPS ||
           encoder->codec->id == AV_CODEC_ID_THEORA;
}

static bool needs_fixed_rate(const struct encoder *encoder, AVRational time_base)
{
    enum AVCodecID codec = encoder->codec->id;
    return encoder_counts_frames(encoder) || strcmp(encoder->container->name, "avi") == 0 ||
           codec == AV_CODEC_ID_MPEG1VIDEO || codec == AV_CODEC_ID_MPEG2VIDEO ||
           (codec == AV_CODEC_ID_MPEG4 && time_base.den > UINT16_MAX);
}

/* Copies the stream's side data that is still true. Dolby Vision's record is not: it promises data
 * in every frame, which described the picture as it was. */
static int copy_side_data(AVStream *to, const AVStream *from)
{
    int count;
    const AVPacketSideData *sides = stream_side_data(from, &count);
    for (const AVPacketSideData *side = sides; count--; side++) {
        if (shown_applies(side->type) || hdr_describes(side->type) ||
            side->type == AV_PKT_DATA_DOVI_CONF || side->type == AV_PKT_DATA_CPB_PROPERTIES)
            continue;
        uint8_t *copy = stream_new_side_data(to, side->type, side->size);
        if (!copy)
            return AVERROR(ENOMEM);
        memcpy(copy, side->data, side->size);
    }
    return 0;
}

int encoder_open(struct encoder *encoder, const AVFrame *shape, AVRational time_base,
                 AVRational rate, AVStream *stream)
{
    AVCodecContext *context = encoder->context = avcodec_alloc_context3(encoder->codec);
    if (!context)
        return AVERROR(ENOMEM);
    if (has_alpha(encoder->source) && !has_alpha(shape->format) &&
        encoder->source != AV_PIX_FMT_PAL8)
        cli_note("%s has no alpha, so the picture is laid over black; a .mov or a .webm keeps it",
                 is_y4m(encoder->container) ? "Y4M" : encoder->codec->name);
    context->width = shape->width;
    context->height = shape->height;
    context->pix_fmt = shape->format;
    context->color_range = shape->color_range;
    context->color_primaries = shape->color_primaries;
    context->color_trc = shape->color_trc;
    context->colorspace = shape->colorspace;
    context->chroma_sample_location = shape->chroma_location;
    context->field_order = AV_FIELD_PROGRESSIVE;
    stream->sample_aspect_ratio = context->sample_aspect_ratio = (AVRational){1, 1};
    stream->avg_frame_rate = context->framerate = rate;
    stream->time_base = context->time_base =
        needs_fixed_rate(encoder, time_base) ? av_inv_q(rate) : time_base;
    context->thread_count = 0;
    if (encoder->container->flags & AVFMT_GLOBALHEADER)
        context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    av_dict_set(&encoder->options, "pix_fmt", NULL, 0);
    av_dict_set(&stream->metadata, "alpha_mode", NULL, 0);
    int status = hdr_set_options(encoder->reader, encoder->codec, &encoder->options);
    if (status < 0 || (status = avcodec_open2(context, encoder->codec, &encoder->options)) < 0 ||
        (status = avcodec_parameters_from_context(stream->codecpar, context)) < 0 ||
        (status = hdr_tag_stream(encoder->reader, stream)) < 0)
        return status;
    /* Apple's players take HEVC only with the tag hvc1. */
    if (context->codec_id == AV_CODEC_ID_HEVC && !stream->codecpar->codec_tag &&
        (is_mp4(encoder->container) || strcmp(encoder->container->name, "mov") == 0))
        stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    return copy_side_data(stream, encoder->reader->stream);
}
