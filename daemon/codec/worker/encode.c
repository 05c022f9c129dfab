/* Chooses an encoding's writer, and prepares the pixels' colour for it. */
#include "codec/worker/encode.h"

#include "codec/worker/libvips.h"

struct writer {
    bool (*write)(const struct encoding *job, struct error *error);
    /* For a format that some builds of its library lack: `is_available(feature)` says whether this
     * build has it, and `remedy` what to install if not. */
    bool (*is_available)(const char *feature);
    const char *feature, *remedy;
};

#define ROW(name, ...) [BLURD__ENCODING__ENCODING_##name] = {.write = __VA_ARGS__}
#define BY_LIBVIPS(saver, library)                                         \
    web_encode, .is_available = libvips_has_operation, .feature = (saver), \
                .remedy = "a libvips that was built with " library

static const struct writer writers[] = {
    ROW(PNG, BY_LIBVIPS("pngsave_target", "libspng or libpng")),
    ROW(JPEG, BY_LIBVIPS("jpegsave_target", "libjpeg")),
    ROW(WEBP, BY_LIBVIPS("webpsave_buffer", "libwebp")),
    ROW(GIF, BY_LIBVIPS("gifsave_target", "cgif and libimagequant")),
    ROW(AVIF, avif_encode, .is_available = avif_has_encoder, .feature = AVIF_ENCODER,
        .remedy = "libheif's aom encoder (on Debian and Ubuntu, libheif-plugin-aomenc)"),
    ROW(JXL, jxl_encode),
    ROW(TIFF, tiff_encode),
    ROW(EXR, exr_encode),
    ROW(PFM, netpbm_encode),
    ROW(PPM, netpbm_encode),
    ROW(PGM, netpbm_encode),
    ROW(PAM, netpbm_encode),
    ROW(BLURHASH, placeholder_encode),
    ROW(THUMBHASH, placeholder_encode),
};

uint32_t encodings_available(void)
{
    static uint32_t encodings;
    if (encodings)
        return encodings;
    for (int i = 0; i < COUNT_OF(writers); i++) {
        if (writers[i].write &&
            (!writers[i].is_available || writers[i].is_available(writers[i].feature)))
            encodings |= 1U << i;
    }
    return encodings;
}

bool encoding_fail(const struct encoding *job, const char *detail, struct error *error)
{
    return fail(error, ERROR_IMAGE, "cannot encode the %dx%d result%s%.*s", job->image->width,
                job->image->height, *detail ? ": " : "", (int)strcspn(detail, "\n"), detail);
}

bool encode(struct image *image, int frames, const struct writing *how,
            const struct original *original, int fd, struct error *error)
{
    const struct writer *writer = &writers[how->encoder->encoding];
    if (!(encodings_available() >> how->encoder->encoding & 1))
        return fail(error, ERROR_UNSUPPORTED,
                    "cannot write %s: install %s, and restart the daemon if one is running",
                    how->encoder->name, writer->remedy);
    int side = how->encoder->max_side;
    if (side && max_int(image->width, image->height / frames) > side)
        return fail(error, ERROR_LIMIT,
                    "the %dx%d result is past this format's limit of %d pixels a side",
                    image->width, image->height / frames, side);
    /* The background is given in sRGB, and goes behind pixels that may be in the original's gamut.
     */
    uint32_t background = colour_from_srgb(how->options.background, &original->gamut);
    struct image flat = {0};
    if (image->format == PIXEL_RGBA32F && how->encoder->deepest != SAMPLE_FLOAT) {
        bool is_deep = how->encoder->deepest == SAMPLE_UNORM16 && how->options.depth != DEPTH_8;
        flat = colour_flatten(image, is_deep ? PIXEL_RGBA16 : PIXEL_RGBA8, background);
        image = &flat;
    }
    g_autofree unsigned char *owned = flat.pixels;
    if (image == &flat && !owned)
        return fail(error, ERROR_RESOURCES, "blurd-codec is out of memory");
    if (image->format == PIXEL_RGBA32F && image->transfer != TRANSFER_LINEAR)
        colour_linearise(image);
    bool keeps = how->options.keeps_gamut;
    struct colour now = {.profile = original->gamut.profile, .transfer = image->transfer};
    if (!keeps && !colour_convert(image, &now, &(struct colour){0}, error))
        return false;
    size_t size = 0;
    void *icc = keeps ? colour_save_icc(&now, &size) : NULL;
    struct writing converted = *how;
    if (keeps)
        converted.options.background = background;
    vips_error_clear();
    bool done = writer->write(
        &(struct encoding){image, &converted, {icc, size}, fd, frames, original}, error);
    free(icc);
    return done;
}
