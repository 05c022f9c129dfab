/* Chooses a file's decoder, and applies orientation, pixel aspect, gain map and colour. */
#include "codec/worker/decode.h"

#include "codec/worker/flo.h"
#include "codec/worker/libvips.h"
#include "codec/worker/samples.h"

#define DEPTH_PASS "Depth"

static bool open_flo(struct bytes file, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    if (!how->numbers && !how->identifies)
        return fail(error, ERROR_FORMAT, "a .flo file is a velocity map, not a picture");
    if (!flo_open(file, &picture->canvas, error))
        return false;
    picture->width = picture->canvas.width;
    picture->height = picture->canvas.height;
    picture->bits = 32;
    picture->floating = true;
    strcpy(picture->colour.name, "vectors");
    return true;
}

static const struct decoder decoder_flo = {.name = ".flo", .knows = flo_is, .open = open_flo};

/* Only these decoders see a file, even to sniff it. */
static const struct decoder *const decoders[] = {
    &decoder_jpeg, &decoder_png,    &decoder_webp, &decoder_gif, &decoder_tiff,
    &decoder_heif, &decoder_jxl,    &decoder_bmp,  &decoder_ico, &decoder_svg,
    &decoder_exr,  &decoder_netpbm, &decoder_flo};

static enum {
    PRELOAD_NOT_NEEDED,
    PRELOAD_NEEDED,
    PRELOAD_DONE
} preload;

void decoders_preload(void)
{
    for (int i = 0; i < COUNT_OF(decoders); i++) {
        if (decoders[i]->preload)
            decoders[i]->preload();
    }
    preload = PRELOAD_DONE;
}

bool decoders_need_preload(void)
{
    return preload == PRELOAD_NEEDED;
}

static bool fail_unknown(struct error *error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < COUNT_OF(decoders); i++)
        g_string_append_printf(names, "%s%s",
                               !i                           ? ""
                               : i + 1 < COUNT_OF(decoders) ? ", "
                                                            : " or ",
                               decoders[i]->name);
    return fail(error, ERROR_FORMAT, "the file is not a %s image", names->str);
}

/* Opens any format but OpenEXR. Such files have one pass at most: a portrait's depth. */
static bool open_photo(const struct decoder *decoder, struct bytes file, struct reading how,
                       struct picture *picture, struct error *error)
{
    bool names_depth = g_ascii_strcasecmp(how.pass, DEPTH_PASS) == 0;
    if (*how.pass && !names_depth)
        return fail(
            error, ERROR_INVALID,
            "there is no pass \"%.64s\": only OpenEXR files have passes, and portraits a Depth",
            how.pass);
    if (names_depth || strcmp(how.sibling, DEPTH_PASS) == 0) {
        how.part = PART_DEPTH;
        how.numbers = true;
    }
    if (!decoder->open(file, &how, picture, error))
        return false;
    if (picture->part != PART_DEPTH && (names_depth || how.needs_sibling))
        return fail(error, ERROR_INVALID, "this %s file has no %s pass%s", picture->format,
                    names_depth ? DEPTH_PASS : how.sibling, pass_advice(how.sibling));
    if (picture->depth.kind) {
        g_ptr_array_add(picture->passes, g_strdup(DEPTH_PASS));
        picture->extras = "Depth pass";
    }
    if (picture->part != PART_MAIN)
        colour_finish(&picture->colour);
    if (picture->part != PART_MAIN || picture->floating ||
        picture->colour.transfer != TRANSFER_SRGB)
        picture->gain.kind = GAIN_NONE;
    return true;
}

bool picture_open(struct picture *picture, struct bytes file, const struct reading *how,
                  struct error *error)
{
    *picture = (struct picture){.frames = 1,
                                .alpha = ALPHA_OPAQUE,
                                .orientation = 1,
                                .pixel_aspect = 1,
                                .passes = g_ptr_array_new_with_free_func(g_free)};
    vips_error_clear();
    for (int i = 0; i < COUNT_OF(decoders); i++) {
        if (!decoders[i]->knows(file))
            continue;
        picture->format = decoders[i]->name;
        if (decoders[i]->preload && preload != PRELOAD_DONE) {
            preload = PRELOAD_NEEDED;
            return fail(error, ERROR_INTERNAL, "this worker was not started for %s",
                        picture->format);
        }
        return decoders[i] == &decoder_exr ? decoder_exr.open(file, how, picture, error)
                                           : open_photo(decoders[i], file, *how, picture, error);
    }
    return fail_unknown(error);
}

void picture_finish(struct picture *picture)
{
    g_clear_object(&picture->pipeline);
    g_clear_pointer(&picture->passes, g_ptr_array_unref);
    g_clear_pointer(&picture->owned, g_free);
    g_clear_pointer(&picture->artist, g_free);
    g_clear_pointer(&picture->copyright, g_free);
    colour_finish(&picture->colour);
}

struct image picture_describe(const struct picture *picture)
{
    /* The coarser axis is stretched, so that no detail is lost. */
    int width = (int)lround(picture->width * fmax(picture->pixel_aspect, 1));
    int height = (int)lround(picture->height * fmax(1 / picture->pixel_aspect, 1));
    enum transfer transfer = picture->colour.transfer;
    enum pixel_format format = picture->canvas.format == PIXEL_RG32F            ? PIXEL_RG32F
                               : picture->floating                              ? PIXEL_RGBA32F
                               : picture->bits > 8 || transfer != TRANSFER_SRGB ? PIXEL_RGBA16
                                                                                : PIXEL_RGBA8;
    struct image image =
        image_packed(picture_is_transposed(picture) ? height : width,
                     picture_is_transposed(picture) ? width : height, format,
                     picture->alpha == ALPHA_PREMULTIPLIED && !picture->floating ? ALPHA_STRAIGHT
                                                                                 : picture->alpha);
    image.transfer = transfer;
    return image;
}

static bool is_as_stored(const struct picture *picture)
{
    return picture->orientation == 1 && picture->pixel_aspect == 1;
}

/* A JPEG is nearly always shrunk on load, so its copy counts for less. */
int picture_scratch(const struct picture *picture)
{
    int copy = picture->can_shrink ? 1 : (int)pixel_format_size(picture_describe(picture).format);
    return picture->scratch + (is_as_stored(picture) ? 0 : copy);
}

/* Runs libvips' pipeline into the canvas. Turning a picture reads its rows out of order, so it is
 * decoded whole first. */
static bool run_pipeline(struct picture *picture, const struct reading *how, struct error *error)
{
    void *file = picture->owned;
    picture->owned = NULL;
    bool done =
        picture_canvas(picture, how, error) && (libvips_pull(picture->pipeline, &picture->canvas) ||
                                                picture_fail(picture, vips_error_buffer(), error));
    g_clear_object(&picture->pipeline);
    g_free(file);
    return done;
}

/* Turns an RGBA8 picture upright, many times as fast as libvips. It goes in strips, so that the
 * columns that a quarter turn reads stay in the cache. */
static void turn_bytes(const struct picture *picture, const struct image *to)
{
    const size_t size = sizeof(uint32_t);
    enum {
        STRIP = 32
    };
    const struct image *from = &picture->canvas;
    bool transposed = picture_is_transposed(picture);
    ptrdiff_t steps[] = {(ptrdiff_t)(transposed ? from->stride : size),
                         (ptrdiff_t)(transposed ? size : from->stride)};
    const unsigned char *corner = from->pixels;
    for (enum axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
        if (!picture_is_reversed(picture, axis))
            continue;
        corner += ((axis == AXIS_X ? to->width : to->height) - 1) * steps[axis];
        steps[axis] = -steps[axis];
    }
    for (int left = 0; left < to->width; left += STRIP) {
        int right = min_int(left + STRIP, to->width);
        for (int y = 0; y < to->height; y++) {
            unsigned char *row = image_at(to, 0, y);
            for (int x = left; x < right; x++)
                memcpy(row + (size_t)x * size, corner + x * steps[AXIS_X] + y * steps[AXIS_Y],
                       size);
        }
    }
}

static bool set_upright(const struct picture *picture, const struct image *target)
{
    if (picture->pixel_aspect == 1 && target->format == PIXEL_RGBA8) {
        turn_bytes(picture, target);
        return true;
    }
    VipsImage *next, *image = libvips_wrap(&picture->canvas);
    if (!image)
        return false;
    vips_image_set_int(image, VIPS_META_ORIENTATION, picture->orientation);
    bool done =
        APPLY(&image, vips_autorot, NULL) &&
        (picture->pixel_aspect == 1 ||
         APPLY(&image, vips_resize, (double)target->width / image->Xsize, "vscale",
               (double)target->height / image->Ysize, "kernel", VIPS_KERNEL_LINEAR, NULL)) &&
        libvips_pull(image, target);
    g_object_unref(image);
    return done;
}

static void unpremultiply(const struct image *image)
{
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            float alpha = sample_get(image, x, y, 3);
            for (int c = 0; alpha > 0 && alpha < 1 && c < 3; c++)
                sample_set(image, x, y, c, sample_get(image, x, y, c) / alpha);
        }
    }
}

/* Replaces each infinite sample by its brightest finite neighbour. A renderer may leave one, and a
 * blur would spread it as a white patch. */
static void mend_infinities(const struct image *image)
{
    float *samples = (float *)image->pixels;
    for (size_t i = 0, count = image_extent(image) / sizeof *samples; i < count; i++) {
        if (!isinf(samples[i]))
            continue;
        int x = (int)(i / 4 % (size_t)image->width), y = (int)(i / 4 / (size_t)image->width);
        float brightest = 0;
        for (int n = 0; n < 9; n++) {
            float beside = sample_get(image, clamp_int(x + n % 3 - 1, 0, image->width - 1),
                                      clamp_int(y + n / 3 - 1, 0, image->height - 1), (int)(i % 4));
            brightest = isfinite(beside) ? fmaxf(brightest, beside) : brightest;
        }
        samples[i] = brightest;
    }
}

/* Whatever a portrait stored, its depth is given as a disparity: white is nearest. */
static void to_disparity(const struct image *map, struct depth_coding depth)
{
    bool has_range = depth.kind == DEPTH_DISTANCE && depth.near > 0 && depth.far > depth.near;
    for (int y = 0; depth.kind != DEPTH_DISPARITY && y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            double value = sample_get(map, x, y, 0),
                   distance = depth.near + value * (depth.far - depth.near);
            sample_set(map, x, y, GREY,
                       (float)(has_range ? (1 - value) * depth.near / distance : 1 - value));
        }
    }
}

/* Leaves the pixels of an opened picture in the target, upright and in the file's own colour. */
static bool fill_target(struct picture *picture, const struct reading *how, struct error *error)
{
    const struct image *target = how->target;
    struct image found = picture_describe(picture);
    if (found.width != target->width || found.height != target->height ||
        (found.format != target->format &&
         (found.transfer < TRANSFER_PQ || target->format != PIXEL_RGBA32F)))
        return fail(error, ERROR_IMAGE, "the file changed while it was being read");
    if (found.format == PIXEL_RG32F)
        return memcpy(target->pixels, picture->canvas.pixels, image_extent(target));
    if (picture->pipeline && !run_pipeline(picture, how, error))
        return false;
    if (picture->canvas.pixels != target->pixels && !set_upright(picture, target))
        return picture_fail(picture, vips_error_buffer(), error);
    if (found.alpha != picture->alpha)
        unpremultiply(target);
    if (picture->floating && !how->numbers)
        mend_infinities(target);
    /* The daemon may pass such pixels on as they are, and some decoders leave their alpha at 0. */
    bool lacks_alpha =
        picture->alpha == ALPHA_OPAQUE && target->format == PIXEL_RGBA8 && !target->pixels[3];
    for (size_t at = 3, end = image_extent(target); lacks_alpha && at < end; at += 4)
        target->pixels[at] = UINT8_MAX;
    if (picture->part == PART_DEPTH)
        to_disparity(target, picture->depth);
    return true;
}

/* Decodes one part of a photo whole, into new pixels that the caller frees. The daemon has counted
 * on none being larger than the target. */
static bool decode_part(struct bytes file, enum part part, const struct image *target,
                        struct image *image, struct error *error)
{
    struct reading how = {
        .part = part, .numbers = part != PART_MAIN, .shrink = 1, .pass = "", .sibling = ""};
    struct picture picture;
    bool done = picture_open(&picture, file, &how, error);
    *image = picture_describe(&picture);
    picture_finish(&picture);
    if (!done)
        return false;
    if (image->width > target->width || image->height > target->height)
        return fail(error, ERROR_IMAGE, "it is larger than the photo");
    if (!(image->pixels = g_try_malloc0(image_extent(image))))
        return picture_fail(&picture, "out of memory", error);
    how.target = image;
    done = picture_open(&picture, file, &how, error) && fill_target(&picture, &how, error);
    picture_finish(&picture);
    return done;
}

/* The gain applies to linear light in the photo's own primaries. */
static bool decode_brightened(const struct picture *photo, struct bytes file,
                              const struct image *target, const struct colour *gamut,
                              struct error *error)
{
    struct image base = {0}, map = {0};
    struct error of_map;
    bool done = decode_part(file, PART_MAIN, target, &base, error) &&
                (decode_part(file, PART_GAIN_MAP, target, &map, &of_map) ||
                 fail(error, of_map.code, "the gain map: %s", of_map.message)) &&
                ((base.width == target->width && base.height == target->height) ||
                 fail(error, ERROR_IMAGE, "the file changed while it was being read")) &&
                colour_to_light(&base, &photo->colour, target, error);
    if (done)
        gain_map_apply(&photo->gain, &map, target);
    g_free(base.pixels);
    g_free(map.pixels);
    return done && colour_convert(target,
                                  &(struct colour){.profile = photo->colour.profile,
                                                   .transfer = TRANSFER_LINEAR},
                                  gamut, error);
}

bool picture_decode(struct picture *picture, struct bytes file, const struct reading *how,
                    const struct colour *gamut, struct error *error)
{
    if (how->applies_gain) {
        struct reading header = *how;
        header.target = NULL;
        return picture_open(picture, file, &header, error) &&
               decode_brightened(picture, file, how->target, gamut, error);
    }
    return picture_open(picture, file, how, error) && fill_target(picture, how, error) &&
           (how->numbers || picture->part != PART_MAIN ||
            colour_convert(how->target, &picture->colour, gamut, error));
}
