/* Finds the input's HDR10 metadata, and writes it in each encoder's syntax. */
#include "video/hdr.h"

#include <libavutil/avstring.h>
#include <libavutil/dovi_meta.h>
#include <libavutil/mastering_display_metadata.h>

/* x264 and x265 take integers, in units of 1/50000 of a chromaticity and 1/10000 of a nit, as
 * H.265's SEI messages do. */
#define CHROMATICITY_PARTS 50000
#define NIT_PARTS 10000

static const void *in_container(const struct reader *reader, enum AVPacketSideDataType type,
                                size_t *size)
{
    int count;
    const AVPacketSideData *sides = stream_side_data(reader->stream, &count);
    for (const AVPacketSideData *side = sides; count--; side++) {
        *size = side->size;
        if (side->type == type)
            return side->data;
    }
    return NULL;
}

static const void *find(const struct reader *reader, enum AVPacketSideDataType type, size_t *size)
{
    const AVFrameSideData *side =
        av_frame_get_side_data(reader->tags, type == AV_PKT_DATA_CONTENT_LIGHT_LEVEL
                                                 ? AV_FRAME_DATA_CONTENT_LIGHT_LEVEL
                                                 : AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    *size = side ? side->size : 0;
    return side ? side->data : in_container(reader, type, size);
}

bool hdr_check(const struct reader *reader)
{
    const AVDOVIDecoderConfigurationRecord *record =
        in_container(reader, AV_PKT_DATA_DOVI_CONF, &(size_t){0});
    return !record || record->dv_bl_signal_compatibility_id || !record->bl_present_flag ||
           cli_fail(
               reader->cli, EXIT_FAILED,
               "%s is Dolby Vision of profile %d, which has no HDR10 or HLG picture; convert it "
               "first, as ffmpeg's libplacebo filter does",
               reader->path, record->dv_profile);
}

bool hdr_describes(enum AVPacketSideDataType type)
{
    return type == AV_PKT_DATA_MASTERING_DISPLAY_METADATA ||
           type == AV_PKT_DATA_CONTENT_LIGHT_LEVEL;
}

static long long parts(AVRational value, int per_unit)
{
    return llround(av_q2d(value) * per_unit);
}

int hdr_set_options(const struct reader *reader, const AVCodec *codec, AVDictionary **options)
{
    bool is_x265 = strcmp(codec->name, "libx265") == 0;
    if (!is_x265 && strcmp(codec->name, "libx264") != 0)
        return 0;
    size_t size;
    const AVMasteringDisplayMetadata *display =
        find(reader, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, &size);
    const AVContentLightMetadata *light = find(reader, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, &size);
    char text[256] = "";
    av_strlcat(text, is_x265 ? ":log-level=error" : "", sizeof text);
    if (display && display->has_primaries && display->has_luminance) {
        const AVRational *points[] = {display->display_primaries[1], display->display_primaries[2],
                                      display->display_primaries[0], display->white_point};
        static const char *const names[] = {"G", "B", "R", "WP"};
        av_strlcat(text, is_x265 ? ":master-display=" : ":mastering-display=", sizeof text);
        for (int i = 0; i < 4; i++)
            av_strlcatf(text, sizeof text, "%s(%lld,%lld)", names[i],
                        parts(points[i][0], CHROMATICITY_PARTS),
                        parts(points[i][1], CHROMATICITY_PARTS));
        av_strlcatf(text, sizeof text, "L(%lld,%lld)", parts(display->max_luminance, NIT_PARTS),
                    parts(display->min_luminance, NIT_PARTS));
    }
    if (light)
        av_strlcatf(text, sizeof text, ":%scll=%u,%u", is_x265 ? "max-" : "", light->MaxCLL,
                    light->MaxFALL);
    const char *key = is_x265 ? "x265-params" : "x264-params";
    const AVDictionaryEntry *own = av_dict_get(*options, key, NULL, 0);
    if (!*text)
        return 0;
    char *all = av_asprintf("%s%s%s", text + 1, own ? ":" : "", own ? own->value : "");
    return all ? av_dict_set(options, key, all, AV_DICT_DONT_STRDUP_VAL) : AVERROR(ENOMEM);
}

int hdr_tag_stream(const struct reader *reader, AVStream *stream)
{
    static const enum AVPacketSideDataType types[] = {AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                                                      AV_PKT_DATA_CONTENT_LIGHT_LEVEL};
    for (size_t i = 0, size; i < FF_ARRAY_ELEMS(types); i++) {
        const void *data = find(reader, types[i], &size);
        uint8_t *copy = data ? stream_new_side_data(stream, types[i], size) : NULL;
        if (data && !copy)
            return AVERROR(ENOMEM);
        if (data)
            memcpy(copy, data, size);
    }
    return 0;
}
