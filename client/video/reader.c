#include "video/reader.h"

#include <libavutil/avstring.h>
#include <math.h>

int open_media(AVFormatContext **file, const char *path)
{
    AVDictionary *options = NULL;
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    char *address = av_asprintf("file:%s", path);
    int status = address ? avformat_open_input(file, address, NULL, &options) : AVERROR(ENOMEM);
    av_free(address);
    av_dict_free(&options);
    return status < 0 ? status : avformat_find_stream_info(*file, NULL);
}

static bool complain(const struct reader *reader, const char *what, int status)
{
    return cli_fail(reader->cli, EXIT_FAILED, "%s: %s (%s)", reader->path, what,
                    av_err2str(status));
}

bool reader_open(struct reader *reader, struct cli *cli, const char *path)
{
    *reader = (struct reader){cli, path, .last_pts = AV_NOPTS_VALUE, .latest = {AV_NOPTS_VALUE, 0}};
    int status = open_media(&reader->file, path);
    if (status < 0)
        return complain(reader,
                        status == AVERROR_INVALIDDATA || status == AVERROR_EOF
                            ? "the file is damaged, or is no video that FFmpeg knows"
                            : "cannot read the file",
                        status);
    const AVCodec *codec;
    status = av_find_best_stream(reader->file, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
    if (status < 0)
        return complain(reader, "the file has no video that can be decoded", status);
    reader->stream = reader->file->streams[status];
    reader->rate = av_guess_frame_rate(reader->file, reader->stream, NULL);
    if (reader->rate.num <= 0 || reader->rate.den <= 0)
        reader->rate = (AVRational){25, 1};
    reader->decoder = avcodec_alloc_context3(codec);
    reader->packet = av_packet_alloc();
    status = reader->decoder && reader->packet
                 ? avcodec_parameters_to_context(reader->decoder, reader->stream->codecpar)
                 : AVERROR(ENOMEM);
    if (status >= 0) {
        reader->decoder->thread_count = 0;
        reader->decoder->pkt_timebase = reader->stream->time_base;
        status = avcodec_open2(reader->decoder, codec, NULL);
    }
    return status >= 0 || complain(reader, "cannot decode the video", status);
}

void reader_close(struct reader *reader)
{
    upright_finish(&reader->upright);
    av_packet_free(&reader->packet);
    avcodec_free_context(&reader->decoder);
    avformat_close_input(&reader->file);
}

static int feed(struct reader *reader)
{
    AVPacket *packet = reader->packet;
    int status = av_read_frame(reader->file, packet);
    if (status < 0)
        return status == AVERROR_EOF ? avcodec_send_packet(reader->decoder, NULL) : status;
    if (packet->pts != AV_NOPTS_VALUE)
        reader->last_time = FFMAX(
            reader->last_time, (double)(packet->pts + packet->duration) *
                                   av_q2d(reader->file->streams[packet->stream_index]->time_base));
    if (packet->stream_index == reader->stream->index && packet->pts >= reader->latest.pts)
        reader->latest = (struct packet_time){packet->pts, packet->duration};
    if (packet->stream_index == reader->stream->index)
        status = packet->flags & AV_PKT_FLAG_CORRUPT ? AVERROR_INVALIDDATA
                                                     : avcodec_send_packet(reader->decoder, packet);
    av_packet_unref(packet);
    return status;
}

bool reader_next(struct reader *reader, AVFrame *frame)
{
    int status;
    while ((status = avcodec_receive_frame(reader->decoder, frame)) == AVERROR(EAGAIN) &&
           (status = feed(reader)) >= 0)
        continue;
    const AVFormatContext *file = reader->file;
    bool first = reader->last_pts == AV_NOPTS_VALUE;
    double promised = file->duration_estimation_method == AVFMT_DURATION_FROM_STREAM
                          ? (double)file->duration / AV_TIME_BASE
                          : 0;
    double leeway = FFMIN(1, 0.1 * promised + 2 / av_q2d(reader->rate));
    if (status == AVERROR_EOF && reader->last_time < promised - leeway)
        return cli_fail(reader->cli, EXIT_FAILED,
                        "%s: the file is truncated: it ends after %.1f of its %.1f seconds",
                        reader->path, reader->last_time, promised);
    if (status == AVERROR_EOF)
        return first &&
               cli_fail(reader->cli, EXIT_FAILED, "%s: the video has no frames", reader->path);
    if (status < 0 || frame->decode_error_flags)
        return cli_fail(reader->cli, EXIT_FAILED, "%s: the file is damaged after %.1f seconds",
                        reader->path,
                        first ? 0 : (double)reader->last_pts * av_q2d(reader->stream->time_base));
    frame->pts = frame->best_effort_timestamp;
    if (frame->pts == AV_NOPTS_VALUE)
        frame->pts = first ? 0
                           : reader->last_pts +
                                 av_rescale_q(1, av_inv_q(reader->rate), reader->stream->time_base);
    frame->pts = reader->last_pts = first ? frame->pts : FFMAX(frame->pts, reader->last_pts + 1);
    if (first) {
        upright_init(&reader->upright, reader->stream, frame);
        AVRational aspect = av_guess_sample_aspect_ratio(reader->file, reader->stream, frame);
        reader->pixel_aspect =
            aspect.num <= 0 ? 1 : av_q2d(reader->upright.transposes ? av_inv_q(aspect) : aspect);
    }
    status = upright_apply(&reader->upright, frame);
    return status >= 0 || complain(reader, "cannot turn the video upright", status);
}

/* Subsampled colour needs an even side. */
static int stretched(int side, double factor)
{
    double longer = fmin(side * factor, UINT16_MAX + 1);
    return longer < side + 1 ? side : 2 * (int)round(longer / 2);
}

void reader_shown_size(const struct reader *reader, const AVFrame *frame, int *width, int *height)
{
    *width = stretched(frame->width, reader->pixel_aspect);
    *height = stretched(frame->height, 1 / reader->pixel_aspect);
}
