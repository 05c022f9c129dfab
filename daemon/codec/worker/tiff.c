/* TIFF. libtiff writes it, and reads the layouts that libvips gets wrong: floats, separate planes,
 * premultiplied alpha and YCbCr. libvips reads the rest, and collects libtiff's complaints. */
#include "codec/worker/encode.h"
#include "codec/worker/libvips.h"
#include "codec/worker/openexr.h"
#include "codec/worker/samples.h"

#include <stdio.h>
#include <tiffio.h>

#define MAX_SAMPLES 64
#define PHOTOMETRIC_LINEAR_RAW 34892
/* A ratio of resolutions past this, or within a hundredth of 1, is taken for a mistake and not for
 * the pixels' shape. */
#define MAX_ASPECT 4.5

struct layout {
    uint16_t samples, bits, type, photometric, planes;
    uint32_t block_width, block_height; /* the size of a tile or a strip */
    int colours;                        /* samples before the alpha */
};

static bool knows(struct bytes file)
{
    uint32_t magic = bytes_number(file, 0, 4);
    return magic == 0x49492a00 || magic == 0x49492b00 || magic == 0x4d4d002a || magic == 0x4d4d002b;
}

static tmsize_t on_read(thandle_t stream, void *to, tmsize_t size)
{
    return (tmsize_t)fread(to, 1, (size_t)size, stream);
}

static toff_t on_seek(thandle_t stream, toff_t offset, int whence)
{
    return fseeko(stream, (off_t)offset, whence) ? (toff_t)-1 : (toff_t)ftello(stream);
}

static toff_t on_size(thandle_t stream)
{
    off_t at = ftello(stream);
    toff_t size = on_seek(stream, 0, SEEK_END);
    fseeko(stream, at, SEEK_SET);
    return size;
}

static int on_close(thandle_t stream)
{
    (void)stream;
    return 0;
}

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* Whether the file is a camera's raw file, whose first picture is only a preview. */
static bool is_camera_raw(TIFF *tiff, struct bytes file)
{
    uint8_t *version;
    uint16_t count = 0;
    uint64_t *listed, offsets[8] = {0};
    if (bytes_have(file, 8, "CR\2") || TIFFGetField(tiff, TIFFTAG_DNGVERSION, &version))
        return true;
    if (TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &listed))
        memcpy(offsets, listed,
               (count = (uint16_t)min_int(count, COUNT_OF(offsets))) * sizeof *offsets);
    bool raw = false;
    for (int i = -1; i < count && !raw; i++) {
        uint16_t kind = i < 0 || TIFFSetSubDirectory(tiff, offsets[i])
                            ? short_field(tiff, TIFFTAG_PHOTOMETRIC)
                            : 0;
        raw = kind == PHOTOMETRIC_CFA || kind == PHOTOMETRIC_LINEAR_RAW;
    }
    if (count)
        TIFFSetDirectory(tiff, 0);
    return raw;
}

static float read_sample(const struct layout *layout, const void *block, size_t index)
{
    bool floating = layout->type == SAMPLEFORMAT_IEEEFP;
    if (layout->bits == 64)
        return (float)((const double *)block)[index];
    if (layout->bits == 32)
        return floating ? ((const float *)block)[index]
                        : (float)(((const uint32_t *)block)[index] / (double)UINT32_MAX);
    if (layout->bits == 16)
        return floating ? openexr_from_half(((const uint16_t *)block)[index])
                        : (float)((const uint16_t *)block)[index] / UINT16_MAX;
    return (float)((const uint8_t *)block)[index] / UINT8_MAX;
}

static void place_block(const struct layout *layout, const void *block, struct rect rect, int plane,
                        const struct image *canvas)
{
    int interleaved = layout->planes > 1 ? 1 : layout->samples;
    int used = min_int(layout->samples, layout->colours + 1);
    rect = rect_intersection(rect, rect_of_size(canvas->width, canvas->height));
    for (int sample = plane; sample < min_int(plane + interleaved, used); sample++) {
        int channel = sample == layout->colours ? 3 : layout->colours == 1 ? GREY : sample;
        bool inverted = channel == GREY && layout->photometric == PHOTOMETRIC_MINISWHITE;
        for (int y = rect.y.start; y < rect.y.end; y++) {
            size_t index = (size_t)(y - rect.y.start) * layout->block_width * (size_t)interleaved +
                           (size_t)(sample - plane);
            for (int x = rect.x.start; x < rect.x.end; x++, index += (size_t)interleaved) {
                float value = read_sample(layout, block, index);
                sample_set(canvas, x, y, channel, inverted ? 1 - value : value);
            }
        }
    }
}

static bool read_blocks(TIFF *tiff, const struct layout *layout, struct picture *picture,
                        struct error *error)
{
    bool tiled = TIFFIsTiled(tiff);
    int width = (int)layout->block_width, height = (int)layout->block_height;
    tmsize_t size = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    void *block = g_try_malloc0((size_t)size);
    bool done = block;
    for (uint16_t plane = 0; plane < layout->planes && plane < 4; plane++) {
        for (int y = 0; done && y < picture->height; y += height) {
            for (int x = 0; done && x < picture->width; x += width) {
                done =
                    (tiled ? TIFFReadTile(tiff, block, (uint32_t)x, (uint32_t)y, 0, plane)
                           : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, (uint32_t)y, plane),
                                                  block, size)) >= 0;
                place_block(layout, block, (struct rect){{x, x + width}, {y, y + height}}, plane,
                            &picture->canvas);
            }
        }
    }
    const char *why = block ? vips_error_buffer() : "out of memory";
    g_free(block);
    return done || picture_fail(picture, why, error);
}

/* libtiff converts YCbCr to words of RGBA. Asked for the file's own orientation, it turns
 * nothing. */
static bool read_ycbcr(TIFF *tiff, struct picture *picture, struct error *error)
{
    const struct image *canvas = &picture->canvas;
    if (canvas->format != PIXEL_RGBA8)
        return picture_refuse(picture, "YCbCr with an HDR profile", error);
    return TIFFReadRGBAImageOriented(tiff, (uint32_t)canvas->width, (uint32_t)canvas->height,
                                     (uint32_t *)canvas->pixels, picture->orientation, 1) ||
           picture_fail(picture, vips_error_buffer(), error);
}

static bool read_directly(TIFF *tiff, struct layout *layout, const struct reading *how,
                          struct picture *picture, struct error *error)
{
    uint32_t width = 0, height = 0, size;
    void *icc;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    if (!image_check_size("the image", width, height, error))
        return false;
    if (!TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout->block_width) ||
        !TIFFGetField(tiff, TIFFTAG_TILELENGTH, &layout->block_height)) {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &layout->block_height);
        layout->block_width = width;
        layout->block_height = MIN(layout->block_height, height);
    }
    if (!image_check_size("a tile of the image", layout->block_width, layout->block_height, error))
        return false;
    picture->width = (int)width;
    picture->height = (int)height;
    picture->bits = layout->bits;
    picture->floating = layout->type == SAMPLEFORMAT_IEEEFP;
    picture->frames = (int)TIFFNumberOfDirectories(tiff);
    picture->orientation = clamp_int(short_field(tiff, TIFFTAG_ORIENTATION), 1, 8);
    picture->scratch = layout->samples * layout->bits / 8;
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &icc))
        colour_set_icc(&picture->colour, (struct bytes){icc, size});
    if (picture->floating)
        colour_set_linear(&picture->colour, NULL);
    if (!how->target)
        return true;
    if (!picture_canvas(picture, how, error))
        return false;
    return layout->photometric == PHOTOMETRIC_YCBCR ? read_ycbcr(tiff, picture, error)
                                                    : read_blocks(tiff, layout, picture, error);
}

static bool read_directory(TIFF *tiff, struct bytes file, const struct reading *how,
                           struct picture *picture, struct error *error)
{
    if (is_camera_raw(tiff, file))
        return fail(error, ERROR_FORMAT,
                    "the file is a camera's raw file; develop it, and send the picture");
    struct layout layout = {.samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
                            .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE),
                            .type = short_field(tiff, TIFFTAG_SAMPLEFORMAT),
                            .photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC)};
    if (layout.samples > MAX_SAMPLES)
        return fail(error, ERROR_LIMIT, "the TIFF file has %d channels, past the limit of %d",
                    layout.samples, MAX_SAMPLES);
    layout.planes =
        short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? layout.samples : 1;
    float across, down;
    if (TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &across) &&
        TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &down) && down < MAX_ASPECT * across &&
        across < MAX_ASPECT * down && fabsf(down - across) > across / 100)
        picture->pixel_aspect = down / across;

    uint16_t extra_count = 0, *extras;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    if (extra_count > 1 && layout.samples > 4)
        picture->extras = "further channels";
    int extra = extra_count ? extras[0] : EXTRASAMPLE_UNSPECIFIED;
    bool floating = layout.type == SAMPLEFORMAT_IEEEFP;
    bool plain = layout.photometric <= PHOTOMETRIC_RGB &&
                 (floating ? layout.bits == 16 || layout.bits == 32 || layout.bits == 64
                           : layout.type == SAMPLEFORMAT_UINT &&
                                 (layout.bits == 8 || layout.bits == 16 || layout.bits == 32));
    if (floating && !plain && layout.photometric != PHOTOMETRIC_CIELAB)
        return picture_refuse(picture, "floats other than grey or RGB, of 16, 32 or 64 bits",
                              error);
    if (layout.bits & (layout.bits - 1) ||
        (layout.bits < 8 && layout.photometric == PHOTOMETRIC_RGB)) {
        char what[32];
        snprintf(what, sizeof what, "samples of %d bits", layout.bits);
        return picture_refuse(picture, what, error);
    }
    if (layout.photometric == PHOTOMETRIC_YCBCR && layout.bits == 8 &&
        short_field(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
        return read_directly(tiff, &layout, how, picture, error);
    if (!plain ||
        (!floating && layout.bits < 32 && layout.planes == 1 && extra != EXTRASAMPLE_ASSOCALPHA)) {
        picture->scratch = 8;
        return libvips_open(vips_tiffload_buffer, file, how, picture, error);
    }
    /* Arrays of vectors are saved as a grey with more samples of no stated meaning. */
    bool array = extra == EXTRASAMPLE_UNSPECIFIED && (how->numbers || layout.samples > 2);
    layout.colours =
        min_int(layout.photometric == PHOTOMETRIC_RGB || array ? 3 : 1, layout.samples);
    if (layout.samples > layout.colours)
        picture->alpha = extra == EXTRASAMPLE_ASSOCALPHA ? ALPHA_PREMULTIPLIED : ALPHA_STRAIGHT;
    return read_directly(tiff, &layout, how, picture, error);
}

static bool open_tiff(struct bytes file, const struct reading *how, struct picture *picture,
                      struct error *error)
{
    FILE *stream = fmemopen((void *)file.data, file.size, "r");
    if (!stream)
        return picture_fail(picture, "out of memory", error);
    TIFF *tiff =
        TIFFClientOpen("", "rm", stream, on_read, on_read, on_seek, on_close, on_size, NULL, NULL);
    const char *text;
    picture->artist = tiff && TIFFGetField(tiff, TIFFTAG_ARTIST, &text) ? g_strdup(text) : NULL;
    picture->copyright =
        tiff && TIFFGetField(tiff, TIFFTAG_COPYRIGHT, &text) ? g_strdup(text) : NULL;
    bool done =
        tiff ? read_directory(tiff, file, how, picture, error) : picture_fail(picture, "", error);
    if (tiff)
        TIFFClose(tiff);
    fclose(stream);
    return done;
}

const struct decoder decoder_tiff = {.name = "TIFF", .knows = knows, .open = open_tiff};

static void write_fields(TIFF *tiff, const struct encoding *job, int channels)
{
    const struct image *image = job->image;
    bool floating = image->format == PIXEL_RGBA32F,
         packs = job->how->options.tiff_compression != TIFF_UNCOMPRESSED;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image->height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 2 * (int)pixel_format_size(image->format));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, floating ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 32);
    if (channels == 4)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1,
                     &(uint16_t){floating ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA});
    if (job->icc.size)
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)job->icc.size, job->icc.data);
    if (job->original->xmp)
        TIFFSetField(tiff, TIFFTAG_XMLPACKET, (uint32_t)strlen(job->original->xmp),
                     job->original->xmp);
    if (!packs)
        return;
    TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                 job->how->options.tiff_compression == TIFF_LZW ? COMPRESSION_LZW
                                                                : COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_PREDICTOR,
                 floating ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL);
}

bool tiff_encode(const struct encoding *job, struct error *error)
{
    const struct image *image = job->image;
    int channels = image->alpha == ALPHA_OPAQUE ? 3 : 4;
    size_t size = pixel_format_size(image->format) / 4 * (size_t)channels;
    /* An ordinary TIFF ends at 4 GiB. */
    TIFF *tiff = TIFFFdOpen(job->fd, "", image_extent(image) > INT32_MAX ? "w8" : "w");
    if (!tiff)
        return encoding_fail(job, vips_error_buffer(), error);
    write_fields(tiff, job, channels);
    unsigned char *row = g_malloc(image->stride);
    bool done = true;
    for (int y = 0; done && y < image->height; y++) {
        for (int x = 0; x < image->width; x++)
            memcpy(row + (size_t)x * size, image_at(image, x, y), size);
        done = TIFFWriteScanline(tiff, row, (uint32_t)y, 0) >= 0;
    }
    done = done && TIFFFlush(tiff);
    TIFFCleanup(tiff);
    g_free(row);
    return done || encoding_fail(job, vips_error_buffer(), error);
}
