/* Writes PNG, JPEG, WebP and GIF with libvips. */
#include "codec/worker/encode.h"
#include "codec/worker/libvips.h"

static bool strips(const struct encoding *job)
{
    return !job->icc.size && !job->original->xmp;
}

static bool save_png(VipsImage *image, const struct encoding *job, VipsTarget *target)
{
    int level = job->how->options.effort, palette = job->how->options.palette;
    return vips_pngsave_target(image, target, "strip", strips(job), "bitdepth",
                               job->image->format == PIXEL_RGBA16 ? 16 : 8, "filter",
                               level && !palette ? VIPS_FOREIGN_PNG_FILTER_UP
                                                 : VIPS_FOREIGN_PNG_FILTER_NONE,
                               "compression", level, "palette", palette, NULL) == 0;
}

static bool save_jpeg(VipsImage *image, const struct encoding *job, VipsTarget *target)
{
    uint32_t colour = job->how->options.background;
    VipsArrayDouble *background = vips_array_double_newv(
        3, (double)(colour >> 24), (double)(colour >> 16 & 255), (double)(colour >> 8 & 255));
    VipsForeignSubsample subsampling = job->how->options.subsampling == SUBSAMPLING_420
                                           ? VIPS_FOREIGN_SUBSAMPLE_ON
                                           : VIPS_FOREIGN_SUBSAMPLE_OFF;
    int status =
        vips_jpegsave_target(image, target, "strip", strips(job), "background", background, "Q",
                             job->how->options.quality, "interlace", job->how->options.progressive,
                             "subsample_mode", subsampling, "optimize_coding", TRUE, NULL);
    vips_area_unref(VIPS_AREA(background));
    return status == 0;
}

/* Even when told to strip, libvips 8.14 ends a WebP with an EXIF chunk of its own making. */
static bool save_webp(VipsImage *image, const struct encoding *job, VipsTarget *target)
{
    enum {
        RIFF_HEADER = 12,
        CHUNK_HEADER = 8,
        HAS_EXIF = 8
    };
    unsigned char *file;
    size_t size;
    if (vips_webpsave_buffer(image, (void **)&file, &size, "strip", strips(job), "Q",
                             job->how->options.quality, "lossless", job->how->options.lossless,
                             "effort", job->how->options.effort, NULL))
        return false;
    uint32_t length;
    for (size_t at = RIFF_HEADER; !job->original->xmp && at + CHUNK_HEADER <= size;
         at += CHUNK_HEADER + length + length % 2) {
        memcpy(&length, file + at + 4, sizeof length);
        if (memcmp(file + at, "EXIF", 4) == 0) {
            size = at;
            memcpy(file + 4, &(uint32_t){(uint32_t)size - CHUNK_HEADER}, sizeof length);
            file[RIFF_HEADER + CHUNK_HEADER] &= (unsigned char)~HAS_EXIF;
        }
    }
    bool done = vips_target_write(target, file, size) == 0 && vips_target_end(target) == 0;
    g_free(file);
    return done;
}

/* A GIF counts in hundredths of a second, and browsers play fewer than two as ten. Each frame makes
 * up for the rounding of the last. */
static void round_delays(VipsImage *image, const struct original *original)
{
    g_autofree int *delays = g_new(int, (size_t)original->frames);
    for (int i = 0, owed = 0; i < original->frames; i++) {
        int wanted = original->delays[i];
        delays[i] = wanted % 10 || owed ? max_int((wanted + owed + 5) / 10 * 10, 20) : wanted;
        owed = max_int(owed + wanted - delays[i], -10);
    }
    vips_image_set_array_int(image, "delay", delays, original->frames);
}

static bool save_gif(VipsImage *image, const struct encoding *job, VipsTarget *target)
{
    if (job->original->delays)
        round_delays(image, job->original);
    return vips_gifsave_target(image, target, "effort", job->how->options.effort, "dither",
                               job->how->options.skips_dither ? 0.0 : 1.0, NULL) == 0;
}

/* libvips drops a description in brackets from the end of each EXIF string, so this adds one. */
static void set_exif(VipsImage *image, const char *name, const char *text)
{
    g_autofree char *described =
        text ? g_strdup_printf("%s (, ASCII, 0 components, 0 bytes)", text) : NULL;
    if (described)
        vips_image_set_string(image, name, described);
}

static void describe(VipsImage *image, const struct encoding *job)
{
    const struct original *original = job->original;
    if (job->icc.size)
        vips_image_set_blob_copy(image, VIPS_META_ICC_NAME, job->icc.data, job->icc.size);
    if (original->xmp)
        vips_image_set_blob_copy(image, VIPS_META_XMP_NAME, original->xmp, strlen(original->xmp));
    set_exif(image, "exif-ifd0-Artist", original->artist);
    set_exif(image, "exif-ifd0-Copyright", original->copyright);
    vips_image_set_int(image, VIPS_META_PAGE_HEIGHT, job->image->height / job->frames);
    if (original->delays) {
        vips_image_set_array_int(image, "delay", original->delays, original->frames);
        vips_image_set_int(image, "loop", original->loops);
    }
}

bool web_encode(const struct encoding *job, struct error *error)
{
    static bool (*const savers[])(VipsImage *, const struct encoding *,
                                  VipsTarget *) = {[BLURD__ENCODING__ENCODING_PNG] = save_png,
                                                   [BLURD__ENCODING__ENCODING_JPEG] = save_jpeg,
                                                   [BLURD__ENCODING__ENCODING_WEBP] = save_webp,
                                                   [BLURD__ENCODING__ENCODING_GIF] = save_gif};
    VipsImage *next, *image = libvips_wrap(job->image);
    VipsTarget *target = vips_target_new_to_descriptor(job->fd);
    bool done =
        image && target &&
        APPLY(&image, vips_copy, "interpretation",
              job->image->format == PIXEL_RGBA16 ? VIPS_INTERPRETATION_RGB16
                                                 : VIPS_INTERPRETATION_sRGB,
              NULL) &&
        (job->image->alpha != ALPHA_OPAQUE || APPLY(&image, vips_extract_band, 0, "n", 3, NULL));
    if (done)
        describe(image, job);
    done = (done && savers[job->how->encoder->encoding](image, job, target)) ||
           encoding_fail(job, vips_error_buffer(), error);
    g_clear_object(&target);
    g_clear_object(&image);
    return done;
}
