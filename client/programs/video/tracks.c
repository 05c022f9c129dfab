/* Copies or converts audio, subtitles, attachments and chapters. */
#include "video/tracks.h"

#include "video/encoder.h"
#include "video/tags.h"
#include "video/transcode.h"

#include <libavutil/avstring.h>
#include <libavutil/timecode.h>

/* In seconds: audio packets up to this far before 0 are kept, as an encoder's lead-in that a
 * decoder needs. Earlier ones were trimmed by an editor. */
#define LEAD_IN 0.05

struct track {
    AVStream *from, *to; /* `to` is NULL if the track is left out */
    struct transcoder transcoder;
    bool is_damaged, has_ended;
};

AVStream *add_stream_like(AVFormatContext *file, const AVStream *model)
{
    AVStream *stream = avformat_new_stream(file, NULL);
    if (!stream || tags_copy(&stream->metadata, model->metadata) < 0)
        return NULL;
    stream->disposition = model->disposition;
    stream->time_base = model->time_base;
    return stream;
}

/* Whether the muxer writes a trial header for this codec. It may list one that it supports only as
 * an experiment. */
static bool accepts(const AVOutputFormat *container, const AVCodecParameters *coding)
{
    AVFormatContext *trial = NULL;
    avformat_alloc_output_context2(&trial, container, NULL, NULL);
    AVStream *stream = trial ? avformat_new_stream(trial, NULL) : NULL;
    bool accepted = stream && avcodec_parameters_copy(stream->codecpar, coding) >= 0 &&
                    avio_open_dyn_buf(&trial->pb) >= 0;
    if (accepted) {
        uint8_t *header;
        stream->codecpar->codec_tag = 0;
        accepted = avformat_write_header(trial, NULL) >= 0;
        avio_close_dyn_buf(trial->pb, &header);
        av_free(header);
    }
    avformat_free_context(trial);
    return accepted;
}

static bool holds(const AVOutputFormat *container, const AVCodecParameters *coding)
{
    const char *name = avcodec_get_name(coding->codec_id);
    /* MPEG-TS takes anything, as data that nothing can read. Few players take PCM in an MP4. */
    if (strcmp(container->name, "mpegts") == 0)
        return av_match_name(
            name, "aac,aac_latm,mp2,mp3,ac3,eac3,dts,truehd,opus,dvb_subtitle,dvb_teletext");
    if (coding->codec_id == AV_CODEC_ID_NONE ||
        (is_mp4(container) && av_strstart(name, "pcm_", NULL)) ||
        (coding->codec_type == AVMEDIA_TYPE_AUDIO && container->audio_codec == AV_CODEC_ID_NONE))
        return false;
    int known = avformat_query_codec(container, coding->codec_id, FF_COMPLIANCE_NORMAL);
    return (known > 0 || (known < 0 && coding->codec_type == AVMEDIA_TYPE_AUDIO)) &&
           accepts(container, coding);
}

/* Opens the track's transcoder with that encoder. Fails, and closes it again, if the output cannot
 * hold the result. */
static bool try_encoder(const struct tracks *tracks, struct track *track, const char *text,
                        AVDictionary **options, AVCodecParameters *coding)
{
    const AVOutputFormat *container = tracks->file->oformat;
    const AVCodec *codec = encoder_named(text, track->from->codecpar->codec_type, options);
    const struct video_order *order = tracks->order;
    track->transcoder = (struct transcoder){
        .start = order->start > 0 ? tracks->reader->origin + order->start : -INFINITY,
        .end = tracks->reader->origin + order->start + order->duration,
        .speed = order->speed,
        .pivot = tracks->reader->origin + order->start};
    if (codec &&
        transcoder_open(&track->transcoder, track->from, codec, options,
                        container->flags & AVFMT_GLOBALHEADER) >= 0 &&
        avcodec_parameters_from_context(coding, track->transcoder.encoder) >= 0 &&
        holds(container, coding))
        return true;
    transcoder_finish(&track->transcoder);
    return false;
}

/* Tries encoders until one suits the output. Lossless audio stays lossless in the containers where
 * players expect that. */
static bool convert(const struct tracks *tracks, struct track *track, AVCodecParameters *coding)
{
    static const char *const lossless[] = {"flac",      "pcm_s24le", "aac", "libopus",
                                           "libvorbis", "mp2",       NULL},
                             *const text[] = {"mov_text", "ass", "webvtt", NULL};
    const AVCodecDescriptor *kind = avcodec_descriptor_get(track->from->codecpar->codec_id);
    if (!kind || !avcodec_find_decoder(kind->id) || kind->props & AV_CODEC_PROP_BITMAP_SUB)
        return false;
    bool stays_lossless = kind->props & AV_CODEC_PROP_LOSSLESS &&
                          av_match_name(tracks->file->oformat->name, "matroska,mov");
    AVDictionary *none = NULL;
    for (const char *const *name = kind->type == AVMEDIA_TYPE_SUBTITLE ? text
                                   : stays_lossless                    ? lossless
                                                                       : lossless + 2;
         *name; name++) {
        if (try_encoder(tracks, track, *name, &none, coding))
            return true;
    }
    return false;
}

/* Converts a track with the encoder that --audio names. */
static bool convert_as_told(const struct tracks *tracks, struct track *track, const char *text,
                            AVCodecParameters *coding)
{
    struct cli *cli = tracks->reader->cli;
    AVDictionary *options = NULL;
    bool done =
        try_encoder(tracks, track, text, &options, coding)
            ? check_encoder_options(cli, track->transcoder.encoder->codec, options)
            : cli_fail(cli, EXIT_USAGE,
                       "cannot write %s: --audio %s does not suit stream %d, or that kind of file",
                       tracks->order->output, text, track->from->index);
    av_dict_free(&options);
    return done;
}

/* Whether --audio keeps this audio track, whose `number` counts from 1. */
static bool is_chosen(const char *choice, const AVStream *stream, int number)
{
    const AVDictionaryEntry *language = av_dict_get(stream->metadata, "language", NULL, 0);
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    return !choice || av_match_name(digits, choice) ||
           (language && av_match_name(language->value, choice));
}

static bool add_track(struct tracks *tracks, struct track *track, const char *encoder)
{
    const AVCodecParameters *given = track->from->codecpar;
    const AVOutputFormat *container = tracks->file->oformat;
    AVCodecParameters *coding = cli_or_exit(avcodec_parameters_alloc());
    bool is_sound = given->codec_type == AVMEDIA_TYPE_AUDIO,
         plays = is_sound || given->codec_type == AVMEDIA_TYPE_SUBTITLE;
    bool can_read = avcodec_find_decoder(given->codec_id) && (!is_sound || given->sample_rate > 0);
    /* A broadcast's AAC has no global header, and a muxer cannot go back in a pipe to add one. */
    bool lacks_header = given->codec_id == AV_CODEC_ID_AAC && !given->extradata_size &&
                        container->flags & AVFMT_GLOBALHEADER &&
                        strcmp(tracks->order->output, "-") == 0;
    bool copies = given->codec_type == AVMEDIA_TYPE_ATTACHMENT
                      ? strcmp(container->name, "matroska") == 0
                      : plays && !lacks_header && !(is_sound && tracks->order->speed != 1) &&
                            holds(container, given);
    bool fits = is_sound && encoder && can_read ? convert_as_told(tracks, track, encoder, coding)
                : copies                        ? avcodec_parameters_copy(coding, given) >= 0
                         : plays && can_read && convert(tracks, track, coding);
    if (fits) {
        track->to = cli_or_exit(add_stream_like(tracks->file, track->from));
        coding->codec_tag = 0;
        FFSWAP(AVCodecParameters *, coding, track->to->codecpar);
        if (track->transcoder.encoder)
            track->to->time_base = track->transcoder.encoder->time_base;
        if (track->to->codecpar->ch_layout.nb_channels < given->ch_layout.nb_channels)
            cli_note("stream %d is mixed down to stereo", track->from->index);
    } else if (!tracks->reader->cli->status && given->codec_tag != MKTAG('t', 'm', 'c', 'd')) {
        const char *type = av_get_media_type_string(given->codec_type);
        cli_note("stream %d (%s, %s) is left out%s", track->from->index, type ? type : "unknown",
                 given->codec_id ? avcodec_get_name(given->codec_id)
                                 : av_fourcc2str(given->codec_tag),
                 !plays     ? ""
                 : can_read ? ": that kind of file cannot hold it"
                            : ": FFmpeg cannot read it");
    }
    avcodec_parameters_free(&coding);
    return !tracks->reader->cli->status;
}

static int64_t in_base(double seconds, AVRational time_base)
{
    return llround(fmin(seconds / av_q2d(time_base), 0x1p62));
}

static int copy_chapters(const struct tracks *tracks)
{
    AVFormatContext *to = tracks->file, *from = tracks->reader->file;
    for (unsigned i = 0; i < from->nb_chapters; i++) {
        AVChapter own = *from->chapters[i];
        int64_t shift = in_base(tracks->reader->origin + tracks->order->start, own.time_base);
        own.start = FFMAX(own.start - shift, 0);
        own.end = FFMIN(own.end - shift, in_base(tracks->order->duration, own.time_base));
        own.start = llround((double)own.start / tracks->order->speed);
        own.end = llround((double)own.end / tracks->order->speed);
        own.metadata = NULL;
        if (own.end < own.start ||
            (own.end == own.start && from->chapters[i]->end > from->chapters[i]->start))
            continue;
        AVChapter *chapter = av_memdup(&own, sizeof own);
        if (!chapter)
            return AVERROR(ENOMEM);
        tags_copy(&chapter->metadata, from->chapters[i]->metadata);
        av_dynarray_add(&to->chapters, (int *)&to->nb_chapters, chapter);
    }
    return tags_copy(&to->metadata, from->metadata);
}

/* Advances the timecode tag to --start, since it names the first frame. The muxer makes its own
 * track of the tag. */
static void advance_timecode(const struct tracks *tracks, AVDictionary **tags)
{
    const AVDictionaryEntry *entry = av_dict_get(*tags, "timecode", NULL, 0);
    AVRational rate = tracks->reader->rate;
    AVTimecode code;
    char text[AV_TIMECODE_STR_SIZE];
    if (entry && tracks->order->start > 0 &&
        av_timecode_init_from_string(&code, rate, entry->value, NULL) >= 0)
        av_dict_set(
            tags, "timecode",
            av_timecode_make_string(&code, text,
                                    (int)fmin(round(tracks->order->start * av_q2d(rate)), 1 << 30)),
            0);
}

/* Fails unless a name from --audio is "none", or matches an audio track. */
static bool check_choice(const struct tracks *tracks, const char *name)
{
    int sounds = 0;
    bool found = strcmp(name, "none") == 0;
    for (int i = 0; i < tracks->count; i++) {
        const AVStream *stream = tracks->reader->file->streams[i];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
            found |= is_chosen(name, stream, ++sounds);
    }
    return found ||
           cli_fail(
               tracks->reader->cli, EXIT_USAGE,
               "--audio %s is no encoder, and none of the input's %d sound tracks, which count "
               "from 1; none drops them all",
               name, sounds);
}

bool tracks_open(struct tracks *tracks)
{
    const AVFormatContext *input = tracks->reader->file;
    const struct video_order *order = tracks->order;
    tracks->packet = cli_or_exit(av_packet_alloc());
    tracks->list = cli_or_exit(calloc(input->nb_streams, sizeof *tracks->list));
    tracks->count = (int)input->nb_streams;
    for (const char *at = order->audio; at && *at; at += *at == ',') {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(at, ","), at);
        at += strcspn(at, ",");
        if (!check_choice(tracks, name))
            return false;
    }
    int sounds = 0;
    for (int i = 0; i < tracks->count; i++) {
        AVStream *stream = tracks->list[i].from = input->streams[i];
        bool is_sound = stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
        if (stream == tracks->reader->stream ||
            (is_sound && !is_chosen(order->audio, stream, ++sounds)))
            continue;
        if (!add_track(tracks, &tracks->list[i], order->audio_codec))
            return false;
    }
    if (copy_chapters(tracks) < 0)
        cli_or_exit(NULL);
    advance_timecode(tracks, &tracks->file->metadata);
    advance_timecode(tracks, &tracks->file->streams[0]->metadata);
    return true;
}

void tracks_finish(struct tracks *tracks)
{
    for (int i = 0; i < tracks->count; i++)
        transcoder_finish(&tracks->list[i].transcoder);
    free(tracks->list);
    av_packet_free(&tracks->packet);
}

/* Moves the packet to the output's time and writes it, or drops it if it lies outside --start and
 * --duration. */
static int write_packet(const struct tracks *tracks, const struct track *track, AVPacket *packet,
                        AVRational time_base)
{
    const struct video_order *order = tracks->order;
    int64_t shift = in_base(tracks->reader->origin + order->start, time_base),
            end = in_base(order->duration / order->speed, time_base);
    packet->pts = packet->pts == AV_NOPTS_VALUE ? packet->dts : packet->pts;
    if (packet->pts != AV_NOPTS_VALUE) {
        packet->pts -= shift;
        packet->dts = packet->dts == AV_NOPTS_VALUE ? packet->pts : packet->dts - shift;
        bool is_subtitle = track->from->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE;
        if (is_subtitle && order->speed != 1) {
            packet->pts = llround((double)packet->pts / order->speed);
            packet->duration = llround((double)packet->duration / order->speed);
        }
        bool has_lead_in = !is_subtitle && (order->start == 0 || track->transcoder.encoder);
        bool is_early = packet->pts < 0 && packet->pts + packet->duration <=
                                               (has_lead_in ? -in_base(LEAD_IN, time_base) : 0);
        if (is_early || packet->pts >= end)
            return 0;
        if (is_subtitle) {
            packet->duration = FFMIN(packet->pts + packet->duration, end) - FFMAX(packet->pts, 0);
            packet->dts = packet->pts = FFMAX(packet->pts, 0);
        }
    }
    av_packet_rescale_ts(packet, time_base, track->to->time_base);
    packet->stream_index = track->to->index;
    packet->pos = -1;
    return av_interleaved_write_frame(tracks->file, packet);
}

static int transcode(const struct tracks *tracks, struct track *track, const AVPacket *packet)
{
    int status = track->has_ended ? AVERROR_EOF : transcoder_send(&track->transcoder, packet);
    while (status >= 0 && (status = transcoder_receive(&track->transcoder, tracks->packet)) >= 0) {
        status = write_packet(tracks, track, tracks->packet, track->transcoder.encoder->time_base);
        av_packet_unref(tracks->packet);
        if (status < 0)
            return status;
    }
    track->has_ended = status == AVERROR_EOF;
    if (status != AVERROR(EAGAIN) && !track->has_ended && !track->is_damaged) {
        cli_note("stream %d is damaged, and what cannot be read of it is left out",
                 track->from->index);
        track->is_damaged = true;
    }
    return 0;
}

int tracks_write(struct tracks *tracks, bool ends)
{
    int status = 0;
    for (AVPacket *packet; status >= 0 && av_fifo_read(tracks->reader->others, &packet, 1) >= 0;
         av_packet_free(&packet)) {
        struct track *track =
            packet->stream_index < tracks->count ? &tracks->list[packet->stream_index] : NULL;
        if (!track || !track->to ||
            (track->from->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE &&
             caption_has_location(packet->data, (size_t)packet->size)))
            continue;
        status = track->transcoder.encoder
                     ? transcode(tracks, track, packet)
                     : write_packet(tracks, track, packet, track->from->time_base);
    }
    for (int i = 0; ends && status >= 0 && i < tracks->count; i++)
        status = tracks->list[i].transcoder.encoder ? transcode(tracks, &tracks->list[i], NULL) : 0;
    return status;
}
