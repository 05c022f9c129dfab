/* Sets up libvips for the sandbox, and opens and pulls its pipelines. */
#include "codec/worker/libvips.h"

#include <vips/vector.h>

/* The libraries' warnings quote from users' files, and what matters in them is reported as errors.
 */
static GLogWriterOutput drop_message(GLogLevelFlags level, const GLogField *fields, gsize count,
                                     void *data)
{
    (void)level, (void)fields, (void)count, (void)data;
    return G_LOG_WRITER_HANDLED;
}

bool libvips_init(bool loads_modules, struct error *error)
{
    /* Without this, a large image that cannot be streamed would go through a temporary file. */
    g_setenv("VIPS_DISC_THRESHOLD", "1000g", TRUE);
    /* Loading libvips' modules, such as ImageMagick's, would take a third of a small job's time. */
    if (!loads_modules)
        g_setenv("VIPSHOME", "/nonexistent", TRUE);
    g_log_set_writer_func(drop_message, NULL, NULL);
    if (VIPS_INIT("blurd-codec"))
        return fail(error, ERROR_INTERNAL, "libvips does not start: %s", vips_error_buffer());
    /* libvips' cache would take a new file at an old address for the old file. */
    vips_cache_set_max(0);
    /* The pool has a worker for each core. */
    vips_concurrency_set(1);
    /* libvips' vector code is compiled at run time, which the sandbox forbids. */
    vips_vector_set_enabled(FALSE);
    return true;
}

bool libvips_has_operation(const char *name)
{
    return vips_type_find("VipsOperation", name);
}

bool libvips_advance(VipsImage **image, VipsImage **next, int status)
{
    if (status)
        return false;
    g_object_unref(*image);
    *image = *next;
    return true;
}

static VipsBandFormat band_format(const struct image *image)
{
    return image->format == PIXEL_RGBA32F  ? VIPS_FORMAT_FLOAT
           : image->format == PIXEL_RGBA16 ? VIPS_FORMAT_USHORT
                                           : VIPS_FORMAT_UCHAR;
}

VipsImage *libvips_wrap(const struct image *image)
{
    return vips_image_new_from_memory(image->pixels, image_extent(image), image->width,
                                      image->height, 4, band_format(image));
}

/* This computes on the calling thread, since libvips' own threads can lose an error in the last
 * rows (up to 8.15). */
bool libvips_pull(VipsImage *image, const struct image *to)
{
    enum {
        STRIP_ROWS = 16
    };
    VipsImage *memory = libvips_wrap(to);
    VipsRegion *from = vips_region_new(image), *into = memory ? vips_region_new(memory) : NULL;
    bool done = from && into && image->Xsize == to->width && image->Ysize == to->height &&
                vips_region_image(into, &(VipsRect){0, 0, to->width, to->height}) == 0;
    for (int y = 0; done && y < image->Ysize; y += STRIP_ROWS) {
        VipsRect strip = {0, y, image->Xsize, min_int(STRIP_ROWS, image->Ysize - y)};
        done = vips_region_prepare_to(from, into, &strip, 0, y) == 0;
    }
    g_clear_object(&from);
    g_clear_object(&into);
    g_clear_object(&memory);
    return done;
}

bool libvips_to_rgba(struct picture *picture, const struct reading *how)
{
    VipsImage *next, **image = &picture->pipeline;
    const struct image *target = how->target;
    /* A profile of grey or of inks does not travel with RGBA. */
    bool profiled = !how->numbers && vips_image_get_typeof(*image, VIPS_META_ICC_NAME) &&
                    !picture->colour.profile && (*image)->Type != VIPS_INTERPRETATION_sRGB &&
                    (*image)->Type != VIPS_INTERPRETATION_RGB16;
    bool deep = target->format != PIXEL_RGBA8;
    /* The blackest ink is only a dark grey, and the perceptual intent makes it black again. */
    VipsIntent intent =
        (*image)->Type == VIPS_INTERPRETATION_CMYK ? VIPS_INTENT_PERCEPTUAL : VIPS_INTENT_RELATIVE;
    /* A profile that cannot be used is treated as none. */
    if (profiled && !APPLY(image, vips_icc_transform, "srgb", "embedded", TRUE, "intent", intent,
                           "depth", deep ? 16 : 8, NULL))
        vips_error_clear();
    return APPLY(image, vips_colourspace,
                 deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB, NULL) &&
           APPLY(image, vips_cast, deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR, NULL) &&
           ((*image)->Bands > 3 || APPLY(image, vips_addalpha, NULL)) &&
           ((*image)->Bands == 4 || APPLY(image, vips_extract_band, 0, "n", 4, NULL)) &&
           (target->format != PIXEL_RGBA32F ||
            APPLY(image, vips_linear1, 1.0 / UINT16_MAX, 0, NULL));
}

bool libvips_open(libvips_loader *load, struct bytes file, const struct reading *how,
                  struct picture *picture, struct error *error)
{
    /* A GIF's loader only warns of missing data. Other formats' warnings can be harmless. */
    VipsFailOn level = load == vips_gifload_buffer ? VIPS_FAIL_ON_WARNING : VIPS_FAIL_ON_ERROR;
    if (load((void *)file.data, file.size, &picture->pipeline, "fail_on", level, "access",
             VIPS_ACCESS_SEQUENTIAL, how->frames > 1 ? "n" : NULL, how->frames, NULL))
        return picture_fail(picture, vips_error_buffer(), error);
    VipsImage *image = picture->pipeline;
    picture->width = image->Xsize;
    picture->height = image->Ysize;
    picture->bits = 8 * (int)vips_format_sizeof(image->BandFmt);
    picture->frames = vips_image_get_n_pages(image);
    picture->alpha = vips_image_hasalpha(image) ? ALPHA_STRAIGHT : ALPHA_OPAQUE;
    picture->orientation = vips_image_get_orientation(image);
    if (vips_image_get_typeof(image, "interlaced"))
        picture->scratch = 8;

    const void *icc;
    size_t size;
    if ((!how->numbers || how->identifies) && vips_image_get_typeof(image, VIPS_META_ICC_NAME) &&
        vips_image_get_blob(image, VIPS_META_ICC_NAME, &icc, &size) == 0)
        colour_set_icc(&picture->colour, (struct bytes){icc, size});
    if (picture->colour.profile && image->Type != VIPS_INTERPRETATION_sRGB &&
        image->Type != VIPS_INTERPRETATION_RGB16)
        colour_finish(&picture->colour);
    picture->has_inks = image->Type == VIPS_INTERPRETATION_CMYK;
    if (picture->has_inks && !*picture->colour.name)
        strcpy(picture->colour.name, "CMYK");
    return !how->target || libvips_to_rgba(picture, how) ||
           picture_fail(picture, vips_error_buffer(), error);
}
