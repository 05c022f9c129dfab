/* What differs between FFmpeg's releases, from 5.1 on. No other file tests their versions. */
#pragma once

#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
#include <stdbool.h>

/* Whether a stream's side data of this type says how to crop its frames. */
static inline bool is_cropping(enum AVPacketSideDataType type)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 10, 100)
    return type == AV_PKT_DATA_FRAME_CROPPING;
#else
    (void)type;
    return false;
#endif
}

/* What the buffer filter has to be told of a frame's colours, or it would convert them. */
static inline const char *buffer_colour_options(const AVFrame *frame, char text[64])
{
#if LIBAVFILTER_VERSION_INT >= AV_VERSION_INT(9, 16, 100)
    snprintf(text, 64, ":colorspace=%d:range=%d", frame->colorspace, frame->color_range);
#else
    (void)frame;
    *text = '\0';
#endif
    return text;
}

/* A stream's side data, such as its rotation and an HDR display's levels. */
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
static inline const AVPacketSideData *stream_side_data(const AVStream *stream, int *count)
{
    *count = stream->codecpar->nb_coded_side_data;
    return stream->codecpar->coded_side_data;
}

static inline uint8_t *stream_new_side_data(AVStream *stream, enum AVPacketSideDataType type,
                                            size_t size)
{
    AVCodecParameters *coding = stream->codecpar;
    AVPacketSideData *made = av_packet_side_data_new(&coding->coded_side_data,
                                                     &coding->nb_coded_side_data, type, size, 0);
    return made ? made->data : NULL;
}
#else
static inline const AVPacketSideData *stream_side_data(const AVStream *stream, int *count)
{
    *count = stream->nb_side_data;
    return stream->side_data;
}

static inline uint8_t *stream_new_side_data(AVStream *stream, enum AVPacketSideDataType type,
                                            size_t size)
{
    return av_stream_new_side_data(stream, type, size);
}
#endif

/* The pixel formats that an encoder takes, ending with AV_PIX_FMT_NONE. NULL means any format. */
static inline const enum AVPixelFormat *encoder_pixel_formats(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, NULL);
    return formats;
#else
    return codec->pix_fmts;
#endif
}

static inline const enum AVSampleFormat *encoder_sample_formats(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_SAMPLE_FORMAT, 0, &formats, NULL);
    return formats;
#else
    return codec->sample_fmts;
#endif
}

/* The sample rates that an encoder takes, ending with 0. NULL means any rate. */
static inline const int *encoder_sample_rates(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *rates = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_SAMPLE_RATE, 0, &rates, NULL);
    return rates;
#else
    return codec->supported_samplerates;
#endif
}

static inline bool frame_is_interlaced(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    return frame->flags & AV_FRAME_FLAG_INTERLACED;
#else
    return frame->interlaced_frame;
#endif
}

/* Lets a decoder's threads call get_buffer2 themselves, as they always do from FFmpeg 6 on. */
static inline void allow_threaded_allocation(AVCodecContext *decoder)
{
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    decoder->thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#else
    (void)decoder;
#endif
}
