#include "codec/formats.h"

#include <string.h>
#include <vips/vips.h>

#define DEFAULT_QUALITY 90

/* Only these see a file, even to sniff it. */
static const struct loader {
    const char *name, *operation;
    int (*load)(void *data, size_t size, VipsImage **image, ...);
} loaders[] = {
    {"PNG", "pngload_buffer", vips_pngload_buffer},
    {"JPEG", "jpegload_buffer", vips_jpegload_buffer},
};

static void ignore_warning(const char *domain, GLogLevelFlags level, const char *text, void *data)
{
    (void)domain, (void)level, (void)text, (void)data;
}

/* `format` takes the first line of libvips' complaint. */
#define fail_vips(error, code, format, ...)                                                  \
    fail(error, code, format ": %.*s", __VA_ARGS__, (int)strcspn(vips_error_buffer(), "\n"), \
         vips_error_buffer())

bool formats_init(struct error *error)
{
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore_warning, NULL);
    if (VIPS_INIT("blurd-codec"))
        return fail_vips(error, ERROR_INTERNAL, "%s", "libvips does not start");
    /* It would take a new file at an old address for the old file. */
    vips_cache_set_max(0);
    return true;
}

/* Replaces *image by the result of a libvips call that wrote `next`. */
static bool advance(VipsImage **image, VipsImage *const *next, int status)
{
    if (status)
        return false;
    g_object_unref(*image);
    *image = *next;
    return true;
}

#define APPLY(image, operation, ...) advance(image, &next, operation(*(image), &next, __VA_ARGS__))

static const struct loader *find_loader(struct bytes file, struct error *error)
{
    vips_error_clear();
    for (int i = 0; i < COUNT_OF(loaders); i++) {
        if (vips_foreign_is_a_buffer(loaders[i].operation, file.data, file.size))
            return &loaders[i];
    }
    error_set(error, ERROR_IMAGE, "the file is not a PNG or JPEG image");
    return NULL;
}

static bool fail_damaged(const struct loader *loader, struct error *error)
{
    return fail_vips(error, ERROR_IMAGE, "the %s file is truncated or damaged", loader->name);
}

/* Reads only the header until someone asks for pixels. */
static VipsImage *open_upright(const struct loader *loader, struct bytes file, struct error *error)
{
    VipsImage *image = NULL, *next;
    if (loader->load((void *)file.data, file.size, &image, "fail_on", VIPS_FAIL_ON_ERROR, "access",
                     VIPS_ACCESS_SEQUENTIAL, NULL) == 0) {
        if (vips_image_get_orientation(image) == 1)
            return image;
        /* Turning it reads the rows out of order. */
        g_clear_object(&image);
        if (loader->load((void *)file.data, file.size, &image, "fail_on", VIPS_FAIL_ON_ERROR,
                         "memory", TRUE, NULL) == 0 &&
            APPLY(&image, vips_autorot, NULL))
            return image;
    }
    g_clear_object(&image);
    (void)fail_damaged(loader, error);
    return NULL;
}

static struct image describe(VipsImage *image)
{
    return image_packed(image->Xsize, image->Ysize,
                        image->BandFmt == VIPS_FORMAT_USHORT ? PIXEL_RGBA16 : PIXEL_RGBA8,
                        vips_image_hasalpha(image) ? ALPHA_STRAIGHT : ALPHA_OPAQUE);
}

bool formats_probe(struct bytes file, struct image *found, struct error *error)
{
    const struct loader *loader = find_loader(file, error);
    VipsImage *image = loader ? open_upright(loader, file, error) : NULL;
    if (!image)
        return false;
    *found = describe(image);
    g_object_unref(image);
    return true;
}

static bool to_rgba(VipsImage **image, bool numbers, bool deep)
{
    VipsImage *next;
    /* Without a profile the values are sRGB already, and a conversion would only move them. A
     * profile that cannot be used is treated as none. */
    if (!numbers && vips_image_get_typeof(*image, VIPS_META_ICC_NAME) &&
        !APPLY(image, vips_icc_transform, "srgb", "embedded", TRUE, "depth", deep ? 16 : 8, NULL))
        vips_error_clear();
    return APPLY(image, vips_colourspace,
                 deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB, NULL) &&
           ((*image)->Bands == 4 || APPLY(image, vips_addalpha, NULL));
}

static VipsImage *wrap(const struct image *image)
{
    return vips_image_new_from_memory(
        image->pixels, image_extent(image), image->width, image->height, 4,
        image->format == PIXEL_RGBA16 ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR);
}

bool formats_decode(struct bytes file, bool numbers, const struct image *target,
                    struct error *error)
{
    const struct loader *loader = find_loader(file, error);
    VipsImage *image = loader ? open_upright(loader, file, error) : NULL;
    if (!image)
        return false;

    struct image found = describe(image);
    VipsImage *memory = wrap(target);
    bool done = true;
    if (found.width != target->width || found.height != target->height ||
        found.format != target->format)
        done = fail(error, ERROR_IMAGE, "the file changed while it was being read");
    else if (!memory || !to_rgba(&image, numbers, target->format == PIXEL_RGBA16) ||
             vips_image_write(image, memory))
        done = fail_damaged(loader, error);
    g_clear_object(&memory);
    g_object_unref(image);
    return done;
}

static bool save(VipsImage **image, const struct image *source, enum encoding encoding, int quality,
                 VipsTarget *target)
{
    VipsImage *next;
    bool deep = source->format == PIXEL_RGBA16;
    if (!APPLY(image, vips_copy, "interpretation",
               deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB, NULL) ||
        (source->alpha == ALPHA_OPAQUE && !APPLY(image, vips_extract_band, 0, "n", 3, NULL)))
        return false;
    if (encoding == ENCODING_PNG)
        return vips_pngsave_target(*image, target, "strip", TRUE, "bitdepth", deep ? 16 : 8,
                                   "filter", VIPS_FOREIGN_PNG_FILTER_UP, "compression", 4,
                                   NULL) == 0;

    VipsArrayDouble *white = vips_array_double_newv(1, 255.0);
    int status = vips_jpegsave_target(*image, target, "strip", TRUE, "background", white, "Q",
                                      quality ? quality : DEFAULT_QUALITY, NULL);
    vips_area_unref(VIPS_AREA(white));
    return status == 0;
}

bool formats_encode(const struct image *source, enum encoding encoding, int quality, int fd,
                    struct error *error)
{
    vips_error_clear();
    VipsImage *image = wrap(source);
    VipsTarget *target = vips_target_new_to_descriptor(fd);
    bool done = (image && target && save(&image, source, encoding, quality, target)) ||
                fail_vips(error, ERROR_IMAGE, "cannot encode the %dx%d result", source->width,
                          source->height);
    g_clear_object(&target);
    g_clear_object(&image);
    return done;
}
