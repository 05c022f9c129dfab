#include "video/writer.h"

#include "cli/saving.h"
#include "video/convert.h"
#include "video/libav.h"
#include "video/tags.h"

#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>

static bool check(const struct writer *writer, const char *what, int status)
{
    return status >= 0 || cli_fail(writer->reader->cli, EXIT_FAILED, "cannot write %s: %s%s",
                                   writer->order->output, what, av_err2str(status));
}

static bool holds(const struct writer *writer, enum AVCodecID codec)
{
    return avformat_query_codec(writer->file->oformat, codec, FF_COMPLIANCE_NORMAL) != 0;
}

/* The first encoder that FFmpeg has and the file is known to hold. Fedora's FFmpeg has no libx264.
 */
static const char *default_codec(const AVOutputFormat *format)
{
    static const char *const choices[][2] = {
        {"libx264", "libx264:crf=18"},
        {"libvpx-vp9", "libvpx-vp9:crf=24,b=0,row-mt=1,cpu-used=4"},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(choices); i++) {
        const AVCodec *codec = avcodec_find_encoder_by_name(choices[i][0]);
        /* MPEG-TS does not say what it holds. */
        if (codec && (avformat_query_codec(format, codec->id, FF_COMPLIANCE_NORMAL) > 0 ||
                      (codec->id == AV_CODEC_ID_H264 && strcmp(format->name, "mpegts") == 0)))
            return choices[i][1];
    }
    /* An error that names libx264 is better than an old codec at its ruinous default bit rate. */
    return avformat_query_codec(format, AV_CODEC_ID_H264, FF_COMPLIANCE_NORMAL) > 0
               ? choices[0][1]
               : avcodec_get_name(format->video_codec);
}

static bool choose_codec(struct writer *writer)
{
    const char *text =
        writer->order->codec ? writer->order->codec : default_codec(writer->file->oformat);
    char name[64];
    size_t length = strcspn(text, ":");
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    writer->codec = avcodec_find_encoder_by_name(name);
    const AVCodecDescriptor *kind = avcodec_descriptor_get_by_name(name);
    if (!writer->codec && kind)
        writer->codec = avcodec_find_encoder(kind->id);
    struct cli *cli = writer->reader->cli;
    if (!writer->codec || writer->codec->type != AVMEDIA_TYPE_VIDEO)
        return cli_fail(
            cli, EXIT_USAGE,
            "FFmpeg has no video encoder \"%s\"; ffmpeg -encoders lists those for --codec", name);
    if (text[length] && av_dict_parse_string(&writer->options, text + length + 1, "=", ",", 0) < 0)
        return cli_fail(cli, EXIT_USAGE, "--codec is name:key=value,key=value, not \"%s\"", text);
    return holds(writer, writer->codec->id) ||
           cli_fail(cli, EXIT_USAGE, "cannot write %s: that kind of file cannot hold %s",
                    writer->order->output, name);
}

static AVStream *add_stream(struct writer *writer, const AVStream *model)
{
    AVStream *stream = avformat_new_stream(writer->file, NULL);
    if (!stream || tags_copy(&stream->metadata, model->metadata) < 0)
        return NULL;
    stream->disposition = model->disposition;
    stream->time_base = model->time_base;
    return stream;
}

static int copy_side_data(AVStream *to, const AVStream *from)
{
    int count;
    const AVPacketSideData *sides = stream_side_data(from, &count);
    for (int i = 0; i < count; i++) {
        if (upright_applies(sides[i].type))
            continue;
        uint8_t *copy = stream_new_side_data(to, sides[i].type, sides[i].size);
        if (!copy)
            return AVERROR(ENOMEM);
        memcpy(copy, sides[i].data, sides[i].size);
    }
    return 0;
}

static bool copy_stream(struct writer *writer, AVStream *from)
{
    const AVCodecParameters *coding = from->codecpar;
    const char *type = av_get_media_type_string(coding->codec_type),
               *codec = avcodec_get_name(coding->codec_id);
    struct cli *cli = writer->reader->cli;
    bool matters =
        coding->codec_type == AVMEDIA_TYPE_AUDIO || coding->codec_type == AVMEDIA_TYPE_SUBTITLE;
    bool fits = coding->codec_type == AVMEDIA_TYPE_ATTACHMENT
                    ? strcmp(writer->file->oformat->name, "matroska") == 0
                    : matters && holds(writer, coding->codec_id);
    if (matters && !fits)
        return cli_fail(cli, EXIT_USAGE,
                        "cannot write %s: that kind of file cannot hold the input's %s (%s); give "
                        "it the input's extension%s",
                        writer->order->output, type, codec,
                        avformat_query_codec(av_guess_format("matroska", NULL, NULL),
                                             coding->codec_id, FF_COMPLIANCE_NORMAL)
                            ? ", or .mkv"
                            : "");
    if (!fits) {
        from->discard = AVDISCARD_ALL;
        cli_note("stream %d (%s, %s) is left out", from->index, type ? type : "unknown", codec);
        return true;
    }
    AVStream *stream = add_stream(writer, from);
    if (!check(writer, "",
               stream ? avcodec_parameters_copy(stream->codecpar, coding) : AVERROR(ENOMEM)))
        return false;
    stream->codecpar->codec_tag = 0;
    writer->copies[from->index] = stream->index;
    return true;
}

static int copy_chapters(AVFormatContext *to, const AVFormatContext *from)
{
    for (unsigned i = 0; i < from->nb_chapters; i++) {
        AVChapter *chapter = av_memdup(from->chapters[i], sizeof *chapter);
        if (!chapter)
            return AVERROR(ENOMEM);
        chapter->metadata = NULL;
        tags_copy(&chapter->metadata, from->chapters[i]->metadata);
        av_dynarray_add(&to->chapters, (int *)&to->nb_chapters, chapter);
    }
    return tags_copy(&to->metadata, from->metadata);
}

bool writer_open(struct writer *writer, const struct reader *reader,
                 const struct video_order *order)
{
    *writer = (struct writer){reader, order,
                              order->fps > 0 ? av_inv_q(av_d2q(order->fps, 1001000))
                                             : reader->stream->time_base,
                              .copied = -INFINITY, .last_pts = INT64_MIN};
    const AVOutputFormat *format = av_guess_format(NULL, order->output, NULL);
    if (!format || format->flags & AVFMT_NOFILE || format->video_codec == AV_CODEC_ID_NONE)
        return cli_fail(reader->cli, EXIT_USAGE,
                        "cannot write \"%s\": the name must end in that of a video file, such as "
                        ".mp4, .mov, .mkv or .webm",
                        order->output);
    struct blurd_error error;
    if (!file_may_replace(reader->cli, order->output, NULL))
        return false;
    if (!(writer->new_file = file_begin(order->output, &error)))
        return cli_report(reader->cli, NULL, &error);
    char *address = av_asprintf("file:/proc/self/fd/%d", blurd_new_file_fd(writer->new_file));
    int status = address ? avformat_alloc_output_context2(&writer->file, format, NULL, address)
                         : AVERROR(ENOMEM);
    av_free(address);
    if (!check(writer, "", status) || !choose_codec(writer) ||
        !check(writer, "", open_media(&writer->rest, order->input)))
        return false;
    writer->packet = av_packet_alloc();
    writer->copies = av_calloc(writer->rest->nb_streams, sizeof *writer->copies);
    writer->stream = add_stream(writer, reader->stream);
    if (!writer->packet || !writer->copies || !writer->stream)
        return check(writer, "", AVERROR(ENOMEM));
    writer->copy_count = (int)writer->rest->nb_streams;
    for (int i = 0; i < writer->copy_count; i++) {
        writer->copies[i] = -1;
        if (i == reader->stream->index)
            writer->rest->streams[i]->discard = AVDISCARD_ALL;
        else if (!copy_stream(writer, writer->rest->streams[i]))
            return false;
    }
    return check(writer, "", copy_chapters(writer->file, writer->rest));
}

enum AVPixelFormat writer_format(const struct writer *writer, const AVFrame *model, int width,
                                 int height)
{
    enum AVPixelFormat best = AV_PIX_FMT_NONE;
    const enum AVPixelFormat *formats = encoder_pixel_formats(writer->codec);
    for (const enum AVPixelFormat *at = formats; at && *at != AV_PIX_FMT_NONE; at++) {
        /* Subsampled colour needs even sides. */
        const AVPixFmtDescriptor *offered = av_pix_fmt_desc_get(*at);
        if (width % (1 << offered->log2_chroma_w) || height % (1 << offered->log2_chroma_h) ||
            offered->flags & AV_PIX_FMT_FLAG_PAL)
            continue;
        best = av_find_best_pix_fmt_of_2(best, *at, model->format, has_alpha(model->format), NULL);
    }
    return best != AV_PIX_FMT_NONE ? best : formats ? *formats : model->format;
}

bool writer_is_full_range(const struct writer *writer, const AVFrame *model,
                          enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *to = av_pix_fmt_desc_get(format);
    enum AVCodecID codec = writer->codec->id;
    if (is_rgb(format) || codec == AV_CODEC_ID_MJPEG || av_strstart(to->name, "yuvj", NULL))
        return true;
    bool can_say_so = codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC ||
                      codec == AV_CODEC_ID_VP9 || codec == AV_CODEC_ID_AV1 ||
                      strcmp(writer->file->oformat->name, "matroska") == 0;
    return can_say_so && !is_rgb(model->format) && model->color_range == AVCOL_RANGE_JPEG;
}

static bool needs_fixed_rate(const struct writer *writer)
{
    enum AVCodecID codec = writer->codec->id;
    return strcmp(writer->file->oformat->name, "avi") == 0 || codec == AV_CODEC_ID_MPEG1VIDEO ||
           codec == AV_CODEC_ID_MPEG2VIDEO ||
           (codec == AV_CODEC_ID_MPEG4 && writer->time_base.den > UINT16_MAX);
}

static void note_losses(const struct writer *writer, const AVFrame *frame)
{
    const AVCodecContext *decoder = writer->reader->decoder;
    if (has_alpha(decoder->pix_fmt) && !has_alpha(frame->format))
        cli_note("%s has no alpha, so it is left out; --codec prores_ks or ffv1 keeps it",
                 writer->codec->name);
    if (decoder->field_order > AV_FIELD_PROGRESSIVE)
        cli_note(
            "the video is interlaced, and its fields are taken as one frame; deinterlace it first");
}

static bool start(struct writer *writer, const AVFrame *frame)
{
    AVCodecContext *encoder = writer->encoder = avcodec_alloc_context3(writer->codec);
    if (!encoder)
        return check(writer, "", AVERROR(ENOMEM));
    encoder->width = frame->width;
    encoder->height = frame->height;
    encoder->pix_fmt = frame->format;
    encoder->color_range = frame->color_range;
    encoder->color_primaries = frame->color_primaries;
    encoder->color_trc = frame->color_trc;
    encoder->colorspace = frame->colorspace;
    encoder->chroma_sample_location = frame->chroma_location;
    encoder->field_order = writer->reader->decoder->field_order;
    writer->stream->sample_aspect_ratio = encoder->sample_aspect_ratio = (AVRational){1, 1};
    writer->stream->avg_frame_rate = encoder->framerate =
        writer->order->fps > 0 ? av_inv_q(writer->time_base) : writer->reader->rate;
    writer->stream->time_base = encoder->time_base =
        needs_fixed_rate(writer) ? av_inv_q(encoder->framerate) : writer->time_base;
    encoder->thread_count = 0;
    if (writer->file->oformat->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (!check(writer, "the encoder refuses these frames or options: ",
               avcodec_open2(encoder, writer->codec, &writer->options)))
        return false;
    const AVDictionaryEntry *unknown =
        av_dict_get(writer->options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    if (unknown)
        return cli_fail(writer->reader->cli, EXIT_USAGE, "%s has no option \"%s\"",
                        writer->codec->name, unknown->key);
    return check(writer, "", avcodec_parameters_from_context(writer->stream->codecpar, encoder)) &&
           check(writer, "", copy_side_data(writer->stream, writer->reader->stream)) &&
           check(writer, "", avio_open(&writer->file->pb, writer->file->url, AVIO_FLAG_WRITE)) &&
           check(writer, "that kind of file cannot hold these streams: ",
                 avformat_write_header(writer->file, NULL));
}

static bool write_packet(struct writer *writer, AVRational time_base, const AVStream *stream)
{
    av_packet_rescale_ts(writer->packet, time_base, stream->time_base);
    writer->packet->stream_index = stream->index;
    writer->packet->pos = -1;
    return check(writer, "", av_interleaved_write_frame(writer->file, writer->packet));
}

/* The other streams keep pace with the video, so that nothing piles up in memory. */
static bool copy_until(struct writer *writer, double seconds)
{
    AVPacket *packet = writer->packet;
    while (writer->file->nb_streams > 1 && writer->copied < seconds) {
        int status = av_read_frame(writer->rest, packet);
        if (status < 0) {
            writer->copied = INFINITY;
            return status == AVERROR_EOF || check(writer, "the input is damaged: ", status);
        }
        int copy =
            packet->stream_index < writer->copy_count ? writer->copies[packet->stream_index] : -1;
        const AVStream *stream = writer->rest->streams[packet->stream_index];
        AVRational time_base = stream->time_base;
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE &&
            caption_has_place(packet->data, (size_t)packet->size))
            copy = -1;
        if (copy >= 0 && packet->dts != AV_NOPTS_VALUE)
            writer->copied = (double)packet->dts * av_q2d(time_base);
        if (copy >= 0 && !write_packet(writer, time_base, writer->file->streams[copy]))
            return false;
        av_packet_unref(packet);
    }
    return true;
}

static bool encode(struct writer *writer, const AVFrame *frame)
{
    AVRational time_base = writer->encoder->time_base;
    int status = avcodec_send_frame(writer->encoder, frame);
    while (status >= 0 && (status = avcodec_receive_packet(writer->encoder, writer->packet)) >= 0) {
        double seconds = (double)writer->packet->dts * av_q2d(time_base);
        /* Or the last frame would have no length. */
        const struct packet_time *last = &writer->reader->latest;
        if (writer->order->fps == 0 && writer->packet->pts == last->pts &&
            !av_cmp_q(time_base, writer->time_base))
            writer->packet->duration = last->duration;
        if (!writer->packet->duration)
            writer->packet->duration =
                av_rescale_q(1, av_inv_q(writer->encoder->framerate), time_base);
        if (!write_packet(writer, time_base, writer->stream) || !copy_until(writer, seconds))
            return false;
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
           check(writer, "the encoder failed: ", status);
}

bool writer_add(struct writer *writer, AVFrame *frame)
{
    frame->pict_type = AV_PICTURE_TYPE_NONE;
    if (!writer->encoder) {
        note_losses(writer, frame);
        if (!start(writer, frame))
            return false;
    }
    frame->pts = av_rescale_q(frame->pts, writer->time_base, writer->encoder->time_base);
    frame->pts = writer->last_pts = FFMAX(frame->pts, writer->last_pts + 1);
    return encode(writer, frame);
}

bool writer_finish(struct writer *writer)
{
    struct blurd_error error;
    return encode(writer, NULL) && copy_until(writer, INFINITY) &&
           check(writer, "", av_write_trailer(writer->file)) &&
           check(writer, "", avio_closep(&writer->file->pb)) &&
           (blurd_new_file_commit(writer->new_file, &error) ||
            cli_report(writer->reader->cli, NULL, &error));
}

void writer_close(struct writer *writer)
{
    if (writer->file)
        avio_closep(&writer->file->pb);
    avformat_free_context(writer->file);
    avformat_close_input(&writer->rest);
    avcodec_free_context(&writer->encoder);
    av_packet_free(&writer->packet);
    av_dict_free(&writer->options);
    av_free(writer->copies);
    file_end(writer->new_file);
}
