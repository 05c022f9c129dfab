/* BMP and ICO, through libvips' module for ImageMagick. Only the coder for BMP is loaded before the
 * sandbox closes, so no file can reach ImageMagick's others. */
#include "codec/worker/libvips.h"

#define FILE_HEADER 14
#define OS2_HEADER 12
#define ICON_HEADER 6
#define ICON_ENTRY 16

/* Writing a pixel is the only way that libvips offers to have a coder loaded. */
static void preload(void)
{
    g_autoptr(VipsImage) pixel = NULL;
    g_autofree void *file = NULL;
    if (libvips_has_operation("magicksave_buffer") && vips_black(&pixel, 1, 1, NULL) == 0)
        vips_magicksave_buffer(pixel, &file, &(size_t){0}, "format", "BMP", NULL);
}

static void put_number(unsigned char *to, size_t number)
{
    memcpy(to, &(uint32_t){GUINT32_TO_LE((uint32_t)number)}, sizeof(uint32_t));
}

/* Gives `picture` a BMP of its own to keep: a new file header, and then `bitmap`, whose pixels
 * start at that offset. ImageMagick refuses a file header that misstates the length, as many do. */
static unsigned char *wrap_bitmap(struct bytes bitmap, size_t pixels, struct picture *picture)
{
    unsigned char *file = picture->owned = g_try_malloc0(FILE_HEADER + bitmap.size);
    if (!file || !bitmap.data)
        return NULL;
    file[0] = 'B';
    file[1] = 'M';
    put_number(file + 2, FILE_HEADER + bitmap.size);
    put_number(file + 10, FILE_HEADER + pixels);
    return memcpy(file + FILE_HEADER, bitmap.data, bitmap.size);
}

/* Opens what wrap_bitmap has made. ImageMagick decodes the pixels even for a header, so the size is
 * checked first. */
static bool open_bitmap(struct bytes bitmap, const struct reading *how, struct picture *picture,
                        struct error *error)
{
    if (!bitmap.data)
        return picture_fail(picture, "out of memory", error);
    size_t length = bytes_number_le(bitmap, 0, 4) == OS2_HEADER ? 2 : 4;
    int64_t width = (int32_t)bytes_number_le(bitmap, 4, length),
            height = (int32_t)bytes_number_le(bitmap, 4 + length, length);
    if (!image_check_size("the image", llabs(width), llabs(height), error))
        return false;
    if (!libvips_has_operation("magickload_buffer"))
        return fail(
            error, ERROR_FORMAT,
            "cannot read %s: install libvips' module for ImageMagick (on Fedora, vips-magick; on "
            "Arch, imagemagick), and restart the daemon if one is running",
            picture->format);
    bool done = libvips_open(vips_magickload_buffer,
                             (struct bytes){picture->owned, FILE_HEADER + bitmap.size}, how,
                             picture, error);
    /* ImageMagick holds each sample in 16 bits, or in newer builds as a float. */
    picture->scratch = 20;
    /* Its messages end with a place in its own source. */
    char *place = done ? NULL : strstr(error->message, " `");
    if (place)
        *place = '\0';
    return done;
}

static bool knows_bmp(struct bytes file)
{
    return bytes_have(file, 0, "BM") && bytes_number_le(file, FILE_HEADER, 4) >= OS2_HEADER &&
           bytes_number_le(file, FILE_HEADER, 4) < 256;
}

static bool open_bmp(struct bytes file, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    struct bytes bitmap = bytes_part(file, FILE_HEADER, SIZE_MAX);
    bitmap.data = wrap_bitmap(bitmap, bytes_number_le(file, 10, 4) - FILE_HEADER, picture);
    return open_bitmap(bitmap, how, picture, error);
}

static bool knows_ico(struct bytes file)
{
    return bytes_number(file, 0, 4) == 0x100 && bytes_number_le(file, 4, 2) > 0 &&
           !bytes_have(file, 4, "ftyp");
}

/* Orders an icon's entries by area, and then by bits. A side of 0 stands for 256 or more. */
static uint64_t rank_of(struct bytes entry)
{
    uint64_t area =
        (uint64_t)(bytes_number(entry, 0, 1) ?: 256) * (bytes_number(entry, 1, 1) ?: 256);
    return area << 16 | bytes_number_le(entry, 6, 2);
}

/* An icon's alpha is the fourth byte of its pixels, unless that is absent or 0 throughout. Then it
 * is a mask of one bit that follows them. Some writers do not pad the mask's rows, or cut it short.
 */
static bool add_icon_alpha(struct bytes pixels, size_t bits, struct picture *picture)
{
    size_t width = (size_t)picture->width, height = (size_t)picture->height;
    struct bytes mask = bytes_part(pixels, (width * bits + 31) / 32 * 4 * height, SIZE_MAX);
    size_t stride = mask.size == (width + 7) / 8 * height ? (width + 7) / 8 : (width + 31) / 32 * 4;
    bool has_own = false;
    for (size_t i = 0; bits == 32 && i < width * height; i++)
        has_own |= bytes_number(pixels, 4 * i + 3, 1) != 0;
    unsigned char *values = g_try_malloc(width * height);
    for (size_t i = 0; values && i < width * height; i++) {
        size_t x = i % width, row = height - 1 - i / width;
        values[i] =
            (unsigned char)(has_own ? bytes_number(pixels, 4 * (row * width + x) + 3, 1)
                            : bytes_number(mask, row * stride + x / 8, 1) << x % 8 & 0x80 ? 0
                                                                                          : 255);
    }
    g_autoptr(VipsImage) alpha =
        values ? vips_image_new_from_memory_copy(values, width * height, picture->width,
                                                 picture->height, 1, VIPS_FORMAT_UCHAR)
               : NULL;
    g_free(values);
    VipsImage *next, **image = &picture->pipeline;
    return alpha && APPLY(image, vips_extract_band, 0, "n", 3, NULL) &&
           libvips_advance(image, &next, vips_bandjoin2(*image, alpha, &next, NULL));
}

/* The bitmap in an icon has no file header, and a height that counts its mask too. */
static bool open_icon_bitmap(struct bytes image, const struct reading *how, struct picture *picture,
                             struct error *error)
{
    size_t header = bytes_number_le(image, 0, 4), bits = bytes_number_le(image, 14, 2),
           colours = bytes_number_le(image, 32, 4)
                         ?: bits <= 8 ? 1U << bits
                                      : 0;
    if (header < 40 || header > image.size)
        return picture_fail(picture, "its largest picture is neither a PNG nor a bitmap", error);
    /* Three masks of colour follow a short header that announces them. */
    size_t pixels =
        header + 4 * colours + (header == 40 && bytes_number_le(image, 16, 4) == 3 ? 12 : 0);
    unsigned char *copy = wrap_bitmap(image, pixels, picture);
    if (copy)
        put_number(copy + 8, bytes_number_le(image, 8, 4) / 2);
    if (!open_bitmap((struct bytes){copy, image.size}, how, picture, error))
        return false;
    picture->alpha = ALPHA_STRAIGHT;
    return !how->target || add_icon_alpha(bytes_part(image, pixels, SIZE_MAX), bits, picture) ||
           picture_fail(picture, vips_error_buffer(), error);
}

/* An icon holds one picture at several sizes, each a PNG or a bitmap. The largest is read. */
static bool open_ico(struct bytes file, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    size_t count = bytes_number_le(file, 4, 2);
    struct bytes best = bytes_part(file, ICON_HEADER, ICON_ENTRY);
    for (size_t i = 1; i < count; i++) {
        struct bytes entry = bytes_part(file, ICON_HEADER + i * ICON_ENTRY, ICON_ENTRY);
        best = rank_of(entry) > rank_of(best) ? entry : best;
    }
    size_t size = bytes_number_le(best, 8, 4);
    struct bytes image = bytes_part(file, bytes_number_le(best, 12, 4), size);
    if (!size || image.size < size)
        return picture_fail(picture, "its largest picture lies past its end", error);
    picture->extras = count > 1 ? "smaller sizes" : NULL;
    return decoder_png.knows(image) ? libvips_open(vips_pngload_buffer, image, how, picture, error)
                                    : open_icon_bitmap(image, how, picture, error);
}

const struct decoder decoder_bmp = {"BMP", knows_bmp, open_bmp, preload};
const struct decoder decoder_ico = {"ICO", knows_ico, open_ico, preload};
