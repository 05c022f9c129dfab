/* The table of encoders, with their options and costs. */
#include "proto/encoders.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* The table's costs are nanoseconds a pixel, measured on photographs with one AVX2 core. */
#define NANOSECONDS_PER_SAMPLE 3
/* In nanoseconds a pixel, for an encoder whose row gives no cost. */
#define PLAIN_COST 10
/* Lossless WebP and AVIF, and a PNG's palette, search for this many times as long. */
#define SEARCH_COST_FACTOR 5

#define FIELD(field) .offset = offsetof(struct encoder_options, field)
#define INTEGER(field, key, lowest, highest, usual, text)                                          \
    {                                                                                              \
        FIELD(field), .name = (key), .type = PARAMETER_INTEGER, .min = (lowest), .max = (highest), \
                      .fallback = (usual), .help = (text)                                          \
    }
/* The first choice is the default. */
#define CHOICE(field, key, text, ...)                                                     \
    {                                                                                     \
        FIELD(field), .name = (key), .type = PARAMETER_CHOICE,                            \
                      .choices = (const char *const[]){__VA_ARGS__, NULL}, .help = (text) \
    }

#define QUALITY(usual)                         \
    INTEGER(quality, "quality", 1, 100, usual, \
            "A higher quality is closer to the picture, and makes a larger file.")
#define EFFORT(lowest, highest, usual)                \
    INTEGER(effort, "effort", lowest, highest, usual, \
            "A higher effort is slower, and makes a smaller file.")
#define LOSSLESS CHOICE(lossless, "lossless", "With yes, quality plays no part.", "no", "yes")
#define DEPTH(...)                                                                                 \
    CHOICE(depth, "depth", "Each sample has this many bits. auto follows the input.", "auto", "8", \
           __VA_ARGS__)
#define GAMUT                    \
    CHOICE(keeps_gamut, "gamut", \
           "keep leaves the input's gamut as it is, and embeds its profile.", "srgb", "keep")
#define METADATA                                                                            \
    CHOICE(keeps_credit, "metadata",                                                        \
           "credit keeps the input's author, credit line and copyright, and nothing else.", \
           "none", "credit")
#define BACKGROUND                                                                         \
    {                                                                                      \
        FIELD(background),                                                                 \
            .name = "background", .type = PARAMETER_COLOUR, .fallback = 0xffffffff,        \
            .help = "This colour goes behind transparent pixels. Its alpha plays no part." \
    }
#define COMPONENTS(field, key)   \
    INTEGER(field, key, 0, 9, 0, \
            "0 gives 4 components along the longer side and 3 along the other.")

const char *const exr_compressions[] = {"zip",  "zips", "piz",  "rle",  "pxr24", "b44",
                                        "b44a", "dwaa", "dwab", "none", NULL};

static const struct parameter png[] = {
    INTEGER(effort, "compression", 0, 9, 4,
            "A higher level is slower, and makes a smaller file. 0 only stores the pixels."),
    CHOICE(palette, "palette", "With yes, the picture is reduced to 256 colours.", "no", "yes"),
    DEPTH("16"),
    GAMUT,
    METADATA,
};
static const struct parameter jpeg[] = {
    QUALITY(90),
    CHOICE(progressive, "progressive",
           "With yes, a browser can show the picture coarsely as it arrives.", "no", "yes"),
    CHOICE(subsampling, "subsampling",
           "Subsampling sets the chroma's resolution. auto is 420 if a quality is given, and "
           "otherwise 444.",
           "auto", "420", "444"),
    BACKGROUND,
    GAMUT,
    METADATA,
};
static const struct parameter webp[] = {QUALITY(80), LOSSLESS, EFFORT(0, 6, 4), GAMUT, METADATA};
static const struct parameter avif[] = {QUALITY(55), LOSSLESS, EFFORT(0, 9, 2), GAMUT, METADATA};
static const struct parameter jxl[] = {QUALITY(80), LOSSLESS, EFFORT(1, 9, 4),
                                       DEPTH("16"), GAMUT,    METADATA};
static const struct parameter gif[] = {
    INTEGER(effort, "effort", 1, 10, 4, "A higher effort is slower, and chooses better colours."),
    CHOICE(skips_dither, "dither", "With no, gradients get bands, and the file is smaller.", "yes",
           "no")};
static const struct parameter tiff[] = {
    CHOICE(tiff_compression, "compression", "Every compression is lossless.", "deflate", "lzw",
           "none"),
    DEPTH("16", "float"),
    GAMUT,
    METADATA,
};
static const struct parameter exr[] = {
    {FIELD(exr_compression), .name = "compression", .type = PARAMETER_CHOICE,
     .choices = exr_compressions, .help = "pxr24, b44 and dwa may lose detail."},
    CHOICE(exr_has_floats, "depth", "Each sample has this type.", "half", "float"),
    CHOICE(drops_attributes, "attributes",
           "With keep, an OpenEXR input's attributes, such as its timecode, are copied. Its "
           "primaries, "
           "windows and pixel aspect always are.",
           "keep", "none"),
    CHOICE(keeps_passes, "passes",
           "With keep, the result takes its pass's place in a copy of an OpenEXR input.", "none",
           "keep"),
};
static const struct parameter flat_netpbm[] = {DEPTH("16"), BACKGROUND};
static const struct parameter pam[] = {DEPTH("16")};
static const struct parameter blurhash[] = {COMPONENTS(components_x, "components-x"),
                                            COMPONENTS(components_y, "components-y"), BACKGROUND};

#define ENCODER(NAME, key, type, lowest, highest)                                      \
    .encoding = BLURD__ENCODING__ENCODING_##NAME, .name = (key), .media_type = (type), \
    .shallowest = SAMPLE_##lowest, .deepest = SAMPLE_##highest
#define OPTIONS(list) .options = (list), .option_count = COUNT(list)

const struct encoder encoders[] = {
    {ENCODER(PNG, "png", "image/png", UNORM8, UNORM16), OPTIONS(png), .cost = 75,
     .cost_growth = 1.5, .summary = "Lossless, with alpha.", .example = "png:compression=1"},
    {ENCODER(JPEG, "jpeg", "image/jpeg", UNORM8, UNORM8), OPTIONS(jpeg), .cost = 15,
     .extension = "jpg", .max_side = 65500, .summary = "Lossy, with no alpha.",
     .example = "jpeg:quality=80,progressive=yes"},
    {ENCODER(WEBP, "webp", "image/webp", UNORM8, UNORM8), OPTIONS(webp), .cost = 100,
     .cost_growth = 1.4, .max_side = 16383, .animates = true,
     .summary = "Lossy or lossless, with alpha.", .example = "webp:lossless=yes"},
    {ENCODER(AVIF, "avif", "image/avif", UNORM8, UNORM8), OPTIONS(avif), .cost = 250,
     .cost_growth = 1.75, .max_side = 16384, .summary = "Lossy or lossless, with alpha.",
     .example = "avif:quality=60,effort=4"},
    {ENCODER(JXL, "jxl", "image/jxl", UNORM8, UNORM16), OPTIONS(jxl), .cost = 120, .cost_growth = 2,
     .summary = "JPEG XL: lossy or lossless, with alpha.", .example = "jxl:quality=90,effort=7"},
    {ENCODER(GIF, "gif", "image/gif", UNORM8, UNORM8), OPTIONS(gif), .cost = 200,
     .cost_growth = 1.2, .animates = true,
     .summary = "256 colours, with pixels that are clear or not.", .example = "gif:dither=no"},
    {ENCODER(TIFF, "tiff", "image/tiff", UNORM8, FLOAT), OPTIONS(tiff), .cost = 160,
     .extension = "tif", .summary = "Lossless, with alpha. Floats are linear light.",
     .example = "tiff:depth=float"},
    {ENCODER(EXR, "exr", "image/x-exr", FLOAT, FLOAT), OPTIONS(exr), .cost = 160,
     .summary = "OpenEXR: linear light, with alpha.", .example = "exr:compression=dwaa"},
    {ENCODER(PFM, "pfm", "image/x-portable-floatmap", FLOAT, FLOAT),
     .summary = "Netpbm's floats: linear light, over black.", .example = "pfm"},
    {ENCODER(PPM, "ppm", "image/x-portable-pixmap", UNORM8, UNORM16), OPTIONS(flat_netpbm),
     .summary = "Netpbm's colour, with no alpha.", .example = "ppm:depth=8"},
    {ENCODER(PGM, "pgm", "image/x-portable-graymap", UNORM8, UNORM16), OPTIONS(flat_netpbm),
     .summary = "Netpbm's grey, with no alpha.", .example = "pgm:depth=16"},
    {ENCODER(PAM, "pam", "image/x-portable-arbitrarymap", UNORM8, UNORM16), OPTIONS(pam),
     .summary = "Netpbm's colour, with alpha.", .example = "pam:depth=8"},
    {ENCODER(BLURHASH, "blurhash", "text/plain", UNORM8, UNORM8), OPTIONS(blurhash),
     .placeholder = true, .summary = "A placeholder's text.", .example = "blurhash:components-x=5"},
    {ENCODER(THUMBHASH, "thumbhash", "text/plain", UNORM8, UNORM8), .placeholder = true,
     .summary = "A placeholder with alpha, in base64.", .example = "thumbhash"},
};
const int encoder_count = COUNT(encoders);

const struct encoder *encoder_find(Blurd__Encoding encoding)
{
    for (int i = 0; i < encoder_count; i++) {
        if (encoders[i].encoding == encoding)
            return &encoders[i];
    }
    return NULL;
}

const struct parameter *encoder_option_at(const struct encoder *encoder, size_t offset)
{
    for (int i = 0; i < encoder->option_count; i++) {
        if (encoder->options[i].offset == offset)
            return &encoder->options[i];
    }
    return NULL;
}

double writing_cost(const struct writing *how)
{
    const struct encoder *encoder = how->encoder;
    if (!encoder)
        return 0;
    double cost = encoder->cost > 0 ? encoder->cost : PLAIN_COST;
    cost /= NANOSECONDS_PER_SAMPLE;
    const struct parameter *effort = ENCODER_OPTION(encoder, effort);
    for (int more = effort ? how->options.effort - (int)effort->fallback : 0; more > 0; more--)
        cost *= encoder->cost_growth;
    return how->options.lossless || how->options.palette ? SEARCH_COST_FACTOR * cost : cost;
}
