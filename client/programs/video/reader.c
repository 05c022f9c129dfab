/* Demuxes, seeks and decodes a video. */
#include "video/reader.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

/* In seconds: how far before a time to seek, in a file with an index of keyframes and in one with
 * none. */
#define INDEXED_PREROLL 0.25
#define BLIND_PREROLL 12
/* In seconds: how far apart a file may store packets that play together. */
#define INTERLEAVE 2
/* In seconds: a subtitle that began this long before --start is still found. */
#define MAX_CUE 60

static const char *label(const struct reader *reader)
{
    return strcmp(reader->path, "-") == 0 ? "stdin" : reader->path;
}

static bool complain(const struct reader *reader, const char *what, int status)
{
    return cli_fail(reader->cli, EXIT_FAILED, "%s: %s (%s)", label(reader), what,
                    av_err2str(status));
}

static bool is_piped(const struct reader *reader)
{
    struct stat status;
    return strcmp(reader->path, "-") == 0 &&
           (fstat(STDIN_FILENO, &status) < 0 || !S_ISREG(status.st_mode));
}

static int open_file(struct reader *reader)
{
    AVDictionary *options = NULL;
    av_dict_set(&options, "protocol_whitelist", is_piped(reader) ? "pipe" : "file", 0);
    char *address = is_piped(reader)                 ? av_strdup("pipe:0")
                    : strcmp(reader->path, "-") == 0 ? av_strdup("file:/dev/stdin")
                                                     : av_asprintf("file:%s", reader->path);
    int status =
        address ? avformat_open_input(&reader->file, address, NULL, &options) : AVERROR(ENOMEM);
    av_free(address);
    av_dict_free(&options);
    return status < 0 ? status : avformat_find_stream_info(reader->file, NULL);
}

/* FFmpeg's own decoders of VP8 and VP9 drop alpha. */
static const AVCodec *decoder_for(const AVStream *stream, const AVCodec *usual)
{
    const AVDictionaryEntry *alpha = av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
    const AVCodec *libvpx =
        avcodec_find_decoder_by_name(usual->id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    return alpha && *alpha->value == '1' && libvpx && libvpx->id == usual->id ? libvpx : usual;
}

static int open_decoder(struct reader *reader, const AVCodec *codec)
{
    reader->decoder = avcodec_alloc_context3(codec);
    reader->packet = av_packet_alloc();
    reader->tags = av_frame_alloc();
    reader->spare = av_frame_alloc();
    reader->others = av_fifo_alloc2(64, sizeof(AVPacket *), AV_FIFO_FLAG_AUTO_GROW);
    int status =
        reader->decoder && reader->packet && reader->tags && reader->spare && reader->others
            ? avcodec_parameters_to_context(reader->decoder, reader->stream->codecpar)
            : AVERROR(ENOMEM);
    if (status < 0)
        return status;
    av_fifo_auto_grow_limit(reader->others, INT_MAX);
    reader->decoder->thread_count = 0;
    reader->decoder->pkt_timebase = reader->stream->time_base;
    pool_serve(reader->pool, reader->decoder);
    return avcodec_open2(reader->decoder, codec, NULL);
}

bool reader_open(struct reader *reader)
{
    reader->last_pts = reader->latest.pts = reader->first_dts = AV_NOPTS_VALUE;
    reader->skips_to = -INFINITY;
    int status = open_file(reader);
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
    if (reader->file->streams[status]->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return cli_fail(reader->cli, EXIT_FAILED, "%s has a cover picture, but no video",
                        label(reader));
    reader->shown.file = reader->file;
    reader->shown.stream = reader->stream = reader->file->streams[status];
    /* A start before 0 is an audio encoder's lead-in, unless the file's clock can wrap around. */
    int64_t start = reader->file->start_time;
    bool wraps = start != AV_NOPTS_VALUE && reader->file->iformat->flags & AVFMT_TS_DISCONT;
    reader->origin = (double)(wraps ? start : FFMAX(start, 0)) / AV_TIME_BASE;
    reader->rate = av_guess_frame_rate(reader->file, reader->stream, NULL);
    if (reader->rate.num <= 0 || reader->rate.den <= 0)
        reader->rate = (AVRational){25, 1};
    status = open_decoder(reader, decoder_for(reader->stream, codec));
    return status >= 0 || complain(reader, "cannot decode the video", status);
}

void reader_close(struct reader *reader)
{
    for (AVPacket *packet; reader->others && av_fifo_read(reader->others, &packet, 1) >= 0;)
        av_packet_free(&packet);
    av_fifo_freep2(&reader->others);
    shown_finish(&reader->shown);
    av_packet_free(&reader->packet);
    av_frame_free(&reader->tags);
    av_frame_free(&reader->spare);
    avcodec_free_context(&reader->decoder);
    avformat_close_input(&reader->file);
}

bool reader_can_reopen(const struct reader *reader)
{
    return !is_piped(reader) && (!reader->file->pb || reader->file->pb->seekable);
}

bool reader_is_still(const struct reader *reader)
{
    const char *kind = reader->file->iformat->name;
    /* A pipe of many pictures also has no known length, so a pipe is never a still. */
    return (strcmp(kind, "image2") == 0 || strstr(kind, "_pipe")) &&
           reader->stream->duration <= 1 && !is_piped(reader);
}

bool is_animated_png(const char *path)
{
    AVIOContext *file = NULL;
    const AVInputFormat *format = NULL;
    char *address = av_asprintf("file:%s", path);
    if (address && avio_open(&file, address, AVIO_FLAG_READ) >= 0)
        av_probe_input_buffer(file, &format, "", NULL, 0, 0);
    avio_closep(&file);
    av_free(address);
    return format && strcmp(format->name, "apng") == 0;
}

static int64_t pts_at(const struct reader *reader, double seconds)
{
    return llround((reader->origin + seconds) / av_q2d(reader->stream->time_base));
}

static bool seek_to(const struct reader *reader, double seconds)
{
    return av_seek_frame(reader->file, reader->stream->index, pts_at(reader, seconds),
                         AVSEEK_FLAG_BACKWARD) >= 0;
}

/* A subtitle is stored where it begins, so seek further back for those. Decoding still starts at
 * the keyframe that the first seek found. */
static void go_back_for_subtitles(struct reader *reader, double target)
{
    AVPacket *packet = reader->packet;
    if (!reader->keeps_others ||
        av_find_best_stream(reader->file, AVMEDIA_TYPE_SUBTITLE, -1, -1, NULL, 0) < 0)
        return;
    for (bool found = false; !found && av_read_frame(reader->file, packet) >= 0;
         av_packet_unref(packet)) {
        found = packet->stream_index == reader->stream->index && packet->flags & AV_PKT_FLAG_KEY;
        reader->keyframe_pts = found ? packet->pts : INT64_MIN;
    }
    if (!seek_to(reader, fmax(target - MAX_CUE, 0)))
        seek_to(reader, target);
}

void reader_seek(struct reader *reader, double seconds)
{
    const AVFormatContext *file = reader->file;
    double target =
        seconds - (file->iformat->flags & AVFMT_TS_DISCONT ? BLIND_PREROLL : INDEXED_PREROLL);
    reader->skips_to = seconds;
    reader->keyframe_pts = INT64_MIN;
    /* In a pipe, or a raw stream with no times, the frames are decoded and dropped. */
    reader->awaits_keyframe = target > 0 && (!file->pb || file->pb->seekable) &&
                              reader->stream->start_time != AV_NOPTS_VALUE &&
                              seek_to(reader, target);
    if (reader->awaits_keyframe)
        go_back_for_subtitles(reader, target);
}

/* Reads one packet into reader->packet. One of another stream is also queued in `others`, if those
 * are kept. */
static int read_packet(struct reader *reader)
{
    AVPacket *packet = reader->packet;
    av_packet_unref(packet);
    int status = av_read_frame(reader->file, packet);
    if (status < 0)
        return status;
    int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    if (time != AV_NOPTS_VALUE)
        reader->last_time = FFMAX(
            reader->last_time, ((double)time + (double)packet->duration) *
                                   av_q2d(reader->file->streams[packet->stream_index]->time_base));
    if (packet->stream_index == reader->stream->index || !reader->keeps_others)
        return 0;
    AVPacket *kept = av_packet_clone(packet);
    status = kept ? av_fifo_write(reader->others, &kept, 1) : AVERROR(ENOMEM);
    if (status < 0)
        av_packet_free(&kept);
    return status;
}

static int feed(struct reader *reader)
{
    const AVPacket *packet = reader->packet;
    int status = read_packet(reader);
    if (status < 0)
        return status == AVERROR_EOF ? avcodec_send_packet(reader->decoder, NULL) : status;
    if (packet->stream_index != reader->stream->index ||
        (reader->awaits_keyframe &&
         (!(packet->flags & AV_PKT_FLAG_KEY) || packet->pts < reader->keyframe_pts)))
        return 0;
    reader->awaits_keyframe = false;
    if (packet->pts >= reader->latest.pts)
        reader->latest = (struct packet_time){packet->pts, packet->duration};
    if (packet->pts == AV_NOPTS_VALUE && reader->first_dts == AV_NOPTS_VALUE)
        reader->first_dts = packet->dts;
    return packet->flags & AV_PKT_FLAG_CORRUPT ? AVERROR_INVALIDDATA
                                               : avcodec_send_packet(reader->decoder, packet);
}

static double seconds_of(const struct reader *reader, int64_t pts)
{
    return (double)pts * av_q2d(reader->stream->time_base) - reader->origin;
}

static void set_time(struct reader *reader, AVFrame *frame)
{
    bool first = reader->last_pts == AV_NOPTS_VALUE;
    int64_t pts = frame->best_effort_timestamp;
    if (first && pts != AV_NOPTS_VALUE && frame->pts == AV_NOPTS_VALUE &&
        reader->first_dts != AV_NOPTS_VALUE)
        reader->delay = pts - reader->first_dts;
    if (pts != AV_NOPTS_VALUE)
        pts -= reader->delay;
    else
        pts = first ? 0
                    : reader->last_pts +
                          av_rescale_q(1, av_inv_q(reader->rate), reader->stream->time_base);
    frame->pts = reader->last_pts = first ? pts : FFMAX(pts, reader->last_pts + 1);
}

/* Remembers a frame's HDR side data, since often only keyframes have it. */
static void keep_hdr_data(struct reader *reader, const AVFrame *frame)
{
    static const enum AVFrameSideDataType types[] = {AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
                                                     AV_FRAME_DATA_CONTENT_LIGHT_LEVEL};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(types); i++) {
        const AVFrameSideData *own = av_frame_get_side_data(frame, types[i]);
        AVFrameSideData *copy = own && !av_frame_get_side_data(reader->tags, types[i])
                                    ? av_frame_new_side_data(reader->tags, types[i], own->size)
                                    : NULL;
        if (copy)
            memcpy(copy->data, own->data, own->size);
    }
}

static bool check_end(const struct reader *reader)
{
    const AVFormatContext *file = reader->file;
    double promised = file->duration_estimation_method == AVFMT_DURATION_FROM_STREAM
                          ? (double)file->duration / AV_TIME_BASE
                          : 0;
    double leeway = FFMIN(1, 0.1 * promised + 2 / av_q2d(reader->rate));
    if (reader->last_pts == AV_NOPTS_VALUE && reader->skips_to <= 0)
        return cli_fail(reader->cli, EXIT_FAILED, "%s: the video has no frames%s", label(reader),
                        is_piped(reader) ? "; an MP4 or a MOV may have to be a file, and not a pipe"
                                         : "");
    return reader->last_time >= promised - leeway || reader->skips_to >= promised ||
           cli_fail(reader->cli, EXIT_FAILED,
                    "%s: the file is truncated: it ends after %.1f of its %.1f seconds",
                    label(reader), reader->last_time, promised);
}

static bool send(struct reader *reader, AVFrame *frame)
{
    double earliest = reader->skips_to - 1 / av_q2d(reader->rate);
    if (seconds_of(reader, frame->pts) < earliest)
        frame->pts = pts_at(reader, earliest);
    int status = shown_send(&reader->shown, frame);
    av_frame_unref(frame);
    return status >= 0 || complain(reader, "cannot convert a frame", status);
}

/* Gives reader->shown the next frame that is wanted, or the end. */
static bool decode(struct reader *reader, AVFrame *frame)
{
    AVFrame *spare = reader->spare;
    if (spare->buf[0])
        return send(reader, spare);
    for (;; av_frame_unref(frame)) {
        int status = avcodec_receive_frame(reader->decoder, frame);
        if (status == AVERROR(EAGAIN) && (status = feed(reader)) >= 0)
            continue;
        if (status == AVERROR_EOF)
            return spare->buf[0] ? send(reader, spare)
                                 : check_end(reader) && shown_send(&reader->shown, NULL) >= 0;
        bool first = reader->last_pts == AV_NOPTS_VALUE;
        double time = first ? 0 : seconds_of(reader, reader->last_pts);
        if (status >= 0) {
            set_time(reader, frame);
            keep_hdr_data(reader, frame);
            time = seconds_of(reader, frame->pts);
        }
        bool is_intact = status >= 0 && !frame->decode_error_flags;
        if (time < reader->skips_to && (status >= 0 || status == AVERROR_INVALIDDATA)) {
            av_frame_unref(spare);
            if (is_intact)
                av_frame_move_ref(spare, frame);
            continue;
        }
        if (!is_intact)
            return cli_fail(reader->cli, EXIT_FAILED,
                            "%s: the file is damaged after %.1f seconds%s", label(reader), time,
                            first && is_piped(reader) ? ", or has to be a file, and not a pipe"
                                                      : "");
        if (!spare->buf[0])
            return send(reader, frame);
        bool sent = send(reader, spare);
        av_frame_move_ref(spare, frame);
        return sent;
    }
}

bool reader_next(struct reader *reader, AVFrame *frame)
{
    int status;
    av_frame_unref(frame);
    while ((status = shown_receive(&reader->shown, frame)) == AVERROR(EAGAIN)) {
        if (!decode(reader, frame))
            return false;
    }
    return status >= 0 ||
           (status != AVERROR_EOF && complain(reader, "cannot convert a frame", status));
}

double reader_time(const struct reader *reader, const AVFrame *frame)
{
    return (double)frame->pts * av_q2d(shown_time_base(&reader->shown)) - reader->origin;
}

double reader_end(const struct reader *reader)
{
    return seconds_of(reader, reader->last_pts + reader->latest.duration);
}

void reader_catch_up(struct reader *reader, double seconds)
{
    while (reader->file->nb_streams > 1 && read_packet(reader) >= 0 &&
           (reader->packet->stream_index != reader->stream->index ||
            reader->packet->dts == AV_NOPTS_VALUE ||
            seconds_of(reader, reader->packet->dts) < seconds + INTERLEAVE))
        continue;
}
