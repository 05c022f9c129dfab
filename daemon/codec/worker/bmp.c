/* BMP and ICO, through libvips' module for ImageMagick. Only the coders of these two formats are
 * loaded before the sandbox closes, so no file can reach ImageMagick's others. */
#include "codec/worker/libvips.h"

#define FILE_HEADER 14
#define OS2_HEADER 12
#define ICON_HEADER 6
#define ICON_ENTRY 16

/* Writing a pixel is the only way that libvips offers to have a coder loaded. */
static void load_coder(const char *format)
{
    g_autoptr(VipsImage) pixel = NULL;
    g_autofree void *file = NULL;
    if (libvips_has_operation("magicksave_buffer") && vips_black(&pixel, 1, 1, NULL) == 0)
        vips_magicksave_buffer(pixel, &file, &(size_t){0}, "format", format, NULL);
}

static void preload(void)
{
    load_coder("BMP");
    load_coder("ICO");
}

/* ImageMagick decodes the pixels even for a header, so the size in `header` is checked first.
 * `planes` is 2 in an icon, whose height counts its mask too. */
static bool open_bitmap(struct bytes file, struct bytes header, int planes,
                        const struct reading *how, struct picture *picture, struct error *error)
{
    bool is_short = bytes_number_le(header, 0, 4) == OS2_HEADER;
    int64_t width = is_short ? (int32_t)bytes_number_le(header, 4, 2)
                             : (int32_t)bytes_number_le(header, 4, 4),
            height = is_short ? (int32_t)bytes_number_le(header, 6, 2)
                              : (int32_t)bytes_number_le(header, 8, 4);
    if (!image_check_size("the image", llabs(width), llabs(height) / planes, error))
        return false;
    if (!libvips_has_operation("magickload_buffer"))
        return fail(
            error, ERROR_FORMAT,
            "cannot read %s: install libvips' module for ImageMagick (on Fedora, vips-magick; on "
            "Arch, imagemagick), and restart the daemon if one is running",
            picture->format);
    bool done = libvips_open(vips_magickload_buffer, file, how, picture, error);
    /* ImageMagick holds each sample in 16 bits, or in newer builds as a float. */
    picture->scratch = 16;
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
    return open_bitmap(file, bytes_part(file, FILE_HEADER, SIZE_MAX), 1, how, picture, error);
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
    if (decoder_png.knows(image))
        return libvips_open(vips_pngload_buffer, image, how, picture, error);

    /* ImageMagick gets an icon of that entry alone. */
    const size_t start = ICON_HEADER + ICON_ENTRY;
    unsigned char *single = picture->owned = g_try_malloc(start + size);
    if (!single)
        return picture_fail(picture, "out of memory", error);
    memcpy(single, (const unsigned char[]){0, 0, 1, 0, 1, 0}, ICON_HEADER);
    memcpy(single + ICON_HEADER, best.data, ICON_ENTRY);
    memcpy(single + start - 4, &(uint32_t){GUINT32_TO_LE(start)}, 4);
    memcpy(single + start, image.data, size);
    return open_bitmap((struct bytes){single, start + size}, image, 2, how, picture, error);
}

const struct decoder decoder_bmp = {"BMP", knows_bmp, open_bmp, preload};
const struct decoder decoder_ico = {"ICO", knows_ico, open_ico, preload};
