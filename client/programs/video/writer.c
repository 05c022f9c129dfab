/* Encodes and muxes the output. */
#include "video/writer.h"

#include "cli/saving.h"
#include "video/pixels.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <unistd.h>

/* Writeback starts after each chunk of this size, so that the final fsync is short. */
#define FLUSH_BYTES (16 << 20)
/* A palette for each frame, with one entry for clear pixels. */
#define TO_PALETTE "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"

static bool is_stdout(const struct writer *writer)
{
    return strcmp(writer->order->output, "-") == 0;
}

static bool check(const struct writer *writer, const char *what, int status)
{
    return status >= 0 ||
           cli_fail(writer->reader->cli, EXIT_FAILED, "cannot write %s: %s%s",
                    is_stdout(writer) ? "stdout" : writer->order->output, what, av_err2str(status));
}

static const AVOutputFormat *choose_container(const struct writer *writer)
{
    const struct video_order *order = writer->order;
    const char *named = order->container ? order->container : is_stdout(writer) ? "matroska" : NULL;
    char as_file[64];
    snprintf(as_file, sizeof as_file, "a.%s", named ? named : "");
    const AVOutputFormat *format = av_guess_format(NULL, named ? as_file : order->output, NULL);
    if (!format && named)
        format = av_guess_format(named, NULL, NULL);
    if (format && !(format->flags & AVFMT_NOFILE) && format->video_codec != AV_CODEC_ID_NONE)
        return format;
    cli_fail(
        writer->reader->cli, EXIT_USAGE,
        named
            ? "--format is a kind of video file, such as mp4, mkv, nut or y4m, not \"%s\""
            : "cannot write \"%s\": the name must end in that of a video file, such as .mp4, .mov, "
              ".mkv or .webm",
        named ? named : order->output);
    return NULL;
}

bool writer_open(struct writer *writer, const AVFrame *first)
{
    struct cli *cli = writer->reader->cli;
    const struct video_order *order = writer->order;
    const AVOutputFormat *format = choose_container(writer);
    struct blurd_error error;
    if (!format)
        return false;
    if (!is_stdout(writer) && !(writer->new_file = file_begin(order->output, &error)))
        return cli_report(cli, NULL, &error);
    char address[48] = "pipe:1";
    if (writer->new_file)
        snprintf(address, sizeof address, "file:/proc/self/fd/%d",
                 blurd_new_file_fd(writer->new_file));
    if (!check(writer, "", avformat_alloc_output_context2(&writer->file, format, NULL, address)))
        return false;
    /* Y4M has more than 8 bits only as an extension, which every reader knows. */
    if (is_y4m(format))
        writer->file->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    writer->last_pts = INT64_MIN;
    writer->packet = cli_or_exit(av_packet_alloc());
    writer->shape = cli_or_exit(av_frame_alloc());
    writer->last = cli_or_exit(av_frame_alloc());
    writer->stream = cli_or_exit(add_stream_like(writer->file, writer->reader->stream));
    writer->encoder = (struct encoder){writer->reader, .container = format};
    writer->tracks = (struct tracks){writer->reader, order, .file = writer->file};
    return encoder_choose(&writer->encoder, order, first) && tracks_open(&writer->tracks);
}

static int write_header(struct writer *writer)
{
    AVDictionary *options = NULL;
    int status = avio_open(&writer->file->pb, writer->file->url, AVIO_FLAG_WRITE);
    /* An MP4 has to be fragmented if the output cannot seek back to its start. */
    if (status >= 0 && !(writer->file->pb->seekable & AVIO_SEEKABLE_NORMAL))
        av_dict_set(&options, "movflags", "frag_keyframe+delay_moov+default_base_moof", 0);
    if (status >= 0)
        status = avformat_write_header(writer->file, &options);
    av_dict_free(&options);
    return status;
}

bool writer_start(struct writer *writer, const AVFrame *first, int width, int height,
                  AVFrame *shape)
{
    struct encoder *encoder = &writer->encoder;
    /* Checked only now, when the files that the effects read are known too. */
    if (!is_stdout(writer) && !file_may_replace(writer->reader->cli, writer->order->output, NULL))
        return false;
    copy_shape(writer->shape, first);
    writer->shape->width = width;
    writer->shape->height = height;
    encoder_fit(encoder, first, writer->shape);
    copy_shape(shape, writer->shape);
    shape->width = width;
    shape->height = height;
    shape->format = nearest_blurd_format(shape->format);
    char refusal[160];
    snprintf(refusal, sizeof refusal, "the encoder %.100s refuses these frames or options: ",
             writer->order->codec ? writer->order->codec : encoder->codec->name);
    return check(writer, refusal,
                 encoder_open(encoder, writer->shape, writer->time_base, writer->rate,
                              writer->stream)) &&
           check_encoder_options(writer->reader->cli, encoder->codec, encoder->options) &&
           check(writer, "that kind of file cannot hold these streams: ", write_header(writer));
}

/* A packet's duration, which encoders may leave out. The last frame would then have no length. */
static int64_t duration_of(const struct writer *writer, const AVPacket *packet)
{
    const struct reader *reader = writer->reader;
    AVRational time_base = writer->encoder.context->time_base;
    bool keeps_times = !av_cmp_q(time_base, reader->stream->time_base) && writer->order->fps == 0;
    int64_t shift = llround((reader->origin + writer->order->start) / av_q2d(time_base));
    return keeps_times && packet->pts + shift == reader->latest.pts && reader->latest.duration > 0
               ? reader->latest.duration
           : packet->duration ? packet->duration
                              : av_rescale_q(1, av_inv_q(writer->rate), time_base);
}

static bool send_frame(struct writer *writer, const AVFrame *frame)
{
    AVCodecContext *encoder = writer->encoder.context;
    AVPacket *packet = writer->packet;
    int status = avcodec_send_frame(encoder, frame);
    while (status >= 0 && (status = avcodec_receive_packet(encoder, packet)) >= 0) {
        packet->duration = duration_of(writer, packet);
        packet->stream_index = writer->stream->index;
        av_packet_rescale_ts(packet, encoder->time_base, writer->stream->time_base);
        if (!check(writer, "", av_interleaved_write_frame(writer->file, packet)))
            return false;
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
           check(writer, "the encoder failed: ", status);
}

static bool encode(struct writer *writer, AVFrame *frame)
{
    frame->pict_type = AV_PICTURE_TYPE_NONE;
    frame->pts = av_rescale_q(frame->pts, writer->time_base, writer->encoder.context->time_base);
    frame->pts = writer->last_pts = FFMAX(frame->pts, writer->last_pts + 1);
    bool done = true;
    while (done && writer->last->buf[0] && ++writer->last->pts < frame->pts)
        done = send_frame(writer, writer->last);
    done = done && send_frame(writer, frame);
    av_frame_unref(writer->last);
    if (encoder_counts_frames(&writer->encoder))
        av_frame_move_ref(writer->last, frame);
    av_frame_unref(frame);
    return done;
}

/* Converts a frame to the encoder's pixel format, and encodes it. NULL drains the filters at the
 * end. */
static bool convert_and_encode(struct writer *writer, AVFrame *frame)
{
    int status = 0;
    if (!writer->graph.filters) {
        char text[128] = TO_PALETTE;
        if (writer->shape->format != AV_PIX_FMT_PAL8)
            snprintf(text, sizeof text, "scale=flags=bicubic+accurate_rnd:out_range=%s,format=%s",
                     is_full_range(writer->shape) ? "full" : "limited",
                     av_get_pix_fmt_name(writer->shape->format));
        status = graph_open(&writer->graph, frame, writer->time_base, text);
    }
    AVFrame *converted = cli_or_exit(av_frame_alloc());
    bool done = true;
    for (status = status < 0 ? status : graph_send(&writer->graph, frame);
         done && status >= 0 &&
         (status = graph_receive(&writer->graph, converted, writer->time_base)) >= 0;)
        done = encode(writer, converted);
    av_frame_free(&converted);
    return done && (status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
                    check(writer, "cannot convert a frame: ", status));
}

bool writer_add(struct writer *writer, AVFrame *frame)
{
    frame->width = writer->shape->width;
    frame->height = writer->shape->height;
    if (!(frame->format == writer->shape->format ? encode : convert_and_encode)(writer, frame))
        return false;
    int64_t written = avio_tell(writer->file->pb);
    if (writer->new_file && written > writer->flushed + FLUSH_BYTES) {
        sync_file_range(blurd_new_file_fd(writer->new_file), writer->flushed, FLUSH_BYTES,
                        SYNC_FILE_RANGE_WRITE);
        writer->flushed += FLUSH_BYTES;
    }
    return check(writer, "", tracks_write(&writer->tracks, false));
}

bool writer_finish(struct writer *writer)
{
    struct blurd_error error;
    return (!writer->graph.filters || convert_and_encode(writer, NULL)) &&
           send_frame(writer, NULL) && check(writer, "", tracks_write(&writer->tracks, true)) &&
           check(writer, "", av_write_trailer(writer->file)) &&
           check(writer, "", avio_closep(&writer->file->pb)) &&
           (!writer->new_file || blurd_new_file_commit(writer->new_file, &error) ||
            cli_report(writer->reader->cli, NULL, &error));
}

void writer_close(struct writer *writer)
{
    if (writer->file)
        avio_closep(&writer->file->pb);
    avformat_free_context(writer->file);
    tracks_finish(&writer->tracks);
    encoder_finish(&writer->encoder);
    graph_close(&writer->graph);
    av_frame_free(&writer->shape);
    av_frame_free(&writer->last);
    av_packet_free(&writer->packet);
    file_end(writer->new_file);
}
