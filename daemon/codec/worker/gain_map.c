/* Parses the three kinds of gain map metadata, and applies a map. */
#include "codec/worker/gain_map.h"

#include "codec/worker/samples.h"
#include "codec/worker/xmp.h"

/* More stops than this would take white past the largest half float. */
#define MAX_STOPS 15.9
#define XMP_DEFAULT_OFFSET (1.0 / 64)
#define ISO_HAS_THREE_CHANNELS 0x80
#define APPLE_TAG_HEADROOM 33
#define APPLE_TAG_GAIN 48

static bool accept(struct gain_map *gain, const struct gain_map *found)
{
    bool brightens = false, is_sound = true;
    for (const struct gain_channel *own = found->channels; own < found->channels + 3; own++) {
        brightens |= own->most_stops > 0;
        is_sound &= fabs(own->least_stops) <= MAX_STOPS && fabs(own->most_stops) <= MAX_STOPS &&
                    own->gamma > 0 && fabs(own->base_offset) <= 1 &&
                    fabs(own->alternate_offset) <= 1;
    }
    if (brightens && is_sound)
        *gain = *found;
    return brightens && is_sound;
}

bool gain_map_read_xmp(struct gain_map *gain, struct bytes xmp)
{
    g_autoptr(GPtrArray) base_is_hdr = xmp_values(xmp, "hdrgm:BaseRenditionIsHDR");
    if (base_is_hdr->len && g_ascii_strcasecmp(base_is_hdr->pdata[0], "true") == 0)
        return false;
    struct gain_map found = {.kind = GAIN_LOGARITHMIC};
    for (unsigned c = 0; c < 3; c++)
        found.channels[c] = (struct gain_channel){
            xmp_number(xmp, "hdrgm:GainMapMin", c, 0), xmp_number(xmp, "hdrgm:GainMapMax", c, 0),
            xmp_number(xmp, "hdrgm:Gamma", c, 1),
            xmp_number(xmp, "hdrgm:OffsetSDR", c, XMP_DEFAULT_OFFSET),
            xmp_number(xmp, "hdrgm:OffsetHDR", c, XMP_DEFAULT_OFFSET)};
    return accept(gain, &found);
}

/* A signed numerator and then an unsigned denominator, of 32 bits each. */
static double fraction_at(struct bytes bytes, size_t at)
{
    uint32_t denominator = bytes_number(bytes, at + 4, 4);
    return denominator ? (double)(int32_t)bytes_number(bytes, at, 4) / denominator : NAN;
}

/* The metadata holds two versions and a byte of flags, the base's and the alternate's headroom, and
 * then five fractions for each channel. */
bool gain_map_read_iso(struct gain_map *gain, struct bytes metadata)
{
    enum {
        FLAGS = 4,
        HEADROOMS = 5,
        CHANNELS = 21,
        FRACTION = 8
    };
    if (bytes_number(metadata, 0, 2) != 0 ||
        !(fraction_at(metadata, HEADROOMS) < fraction_at(metadata, HEADROOMS + FRACTION)))
        return false;
    size_t stride = bytes_number(metadata, FLAGS, 1) & ISO_HAS_THREE_CHANNELS ? 5 * FRACTION : 0;
    struct gain_map found = {.kind = GAIN_LOGARITHMIC};
    for (size_t c = 0; c < 3; c++) {
        double values[5];
        for (size_t i = 0; i < 5; i++)
            values[i] = fraction_at(metadata, CHANNELS + c * stride + i * FRACTION);
        found.channels[c] =
            (struct gain_channel){values[0], values[1], values[2], values[3], values[4]};
    }
    return accept(gain, &found);
}

/* The maker note is a big-endian TIFF directory, whose offsets count from the note's own start. */
static double apple_fraction(struct bytes note, uint32_t tag)
{
    enum {
        COUNT = 14,
        ENTRIES = 16,
        ENTRY = 12,
        VALUE = 8
    };
    for (size_t i = 0; i < bytes_number(note, COUNT, 2); i++) {
        if (bytes_number(note, ENTRIES + i * ENTRY, 2) == tag)
            return fraction_at(note, bytes_number(note, ENTRIES + i * ENTRY + VALUE, 4));
    }
    return NAN;
}

/* The figures are those of Apple's article "Applying Apple HDR effect to your photos". */
static double apple_stops(struct bytes file)
{
    struct bytes note = bytes_find(file, "Apple iOS");
    double headroom = apple_fraction(note, APPLE_TAG_HEADROOM),
           gain = apple_fraction(note, APPLE_TAG_GAIN);
    if (headroom < 1)
        return gain <= 0.01 ? 1.8 - 20 * gain : 1.601 - 0.101 * gain;
    return gain <= 0.01 ? 3 - 70 * gain : 2.303 - 0.303 * gain;
}

bool gain_map_read_apple(struct gain_map *gain, struct bytes file)
{
    double headroom = NAN;
    for (struct bytes rest = file;
         isnan(headroom) && (rest = bytes_find(rest, "<x:xmpmeta")).size;) {
        size_t size = rest.size - bytes_find(rest, "</x:xmpmeta").size;
        headroom = xmp_number(bytes_part(rest, 0, size), "HDRGainMap:HDRGainMapHeadroom", 0, NAN);
        rest = bytes_part(rest, size, SIZE_MAX);
    }
    struct gain_channel all = {.most_stops = isnan(headroom) ? apple_stops(file) : log2(headroom),
                               .gamma = 1};
    return accept(gain, &(struct gain_map){GAIN_APPLE, {all, all, all}});
}

static double gain_of(const struct gain_map *gain, int channel, double value)
{
    const struct gain_channel *own = &gain->channels[channel];
    if (gain->kind == GAIN_LOGARITHMIC)
        return exp2(own->least_stops +
                    (own->most_stops - own->least_stops) * pow(value, 1 / own->gamma));
    double linear = value < 0.081 ? value / 4.5 : pow((value + 0.099) / 1.099, 1 / 0.45);
    return 1 + (exp2(own->most_stops) - 1) * linear;
}

/* The two samples of the map that a pixel lies between, along one axis. */
struct neighbours {
    int first, second;
    float share; /* the weight of `second` */
};

static struct neighbours neighbours_of(int pixel, int side, int map_side)
{
    float at = fmaxf(((float)pixel + 0.5F) * (float)map_side / (float)side - 0.5F, 0);
    int first = min_int((int)at, map_side - 1);
    return (struct neighbours){first, min_int(first + 1, map_side - 1), at - (float)first};
}

static float sample_row(const struct image *map, struct neighbours x, int y, int channel)
{
    float first = sample_get(map, x.first, y, channel);
    return first + x.share * (sample_get(map, x.second, y, channel) - first);
}

void gain_map_apply(const struct gain_map *gain, const struct image *map, const struct image *light)
{
    /* Sixteen entries for each level of an 8-bit map. */
    enum {
        LAST = 255 * 16
    };
    static float gains[3][LAST + 1];
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i <= LAST; i++)
            gains[c][i] = (float)gain_of(gain, c, (double)i / LAST);
    }
    for (int y = 0; y < light->height; y++) {
        struct neighbours rows = neighbours_of(y, light->height, map->height);
        for (int x = 0; x < light->width; x++) {
            struct neighbours columns = neighbours_of(x, light->width, map->width);
            float *pixel = (float *)image_at(light, x, y);
            for (int c = 0; c < 3; c++) {
                const struct gain_channel *own = &gain->channels[c];
                float above = sample_row(map, columns, rows.first, c),
                      value =
                          above + rows.share * (sample_row(map, columns, rows.second, c) - above);
                pixel[c] =
                    fmaxf((pixel[c] + (float)own->base_offset) * gains[c][lrintf(value * LAST)] -
                              (float)own->alternate_offset,
                          0);
            }
        }
    }
}
