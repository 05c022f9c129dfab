/* PNG, WebP and GIF, through libvips. */
#include "codec/worker/apng.h"
#include "codec/worker/libvips.h"

static bool knows_png(struct bytes file)
{
    return bytes_have(file, 0, "\x89PNG\r\n\x1a\n");
}

/* libvips ignores the cICP and acTL chunks. By the standard, cICP overrides a profile. */
static bool open_png(struct bytes file, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    struct reading still = *how;
    still.frames = 1;
    if (!libvips_open(vips_pngload_buffer, file, &still, picture, error))
        return false;
    for (size_t at = PNG_FIRST_CHUNK; at < file.size && !png_chunk_is(file, at, "IDAT");
         at = png_next_chunk(file, at)) {
        if (png_chunk_is(file, at, "cICP"))
            colour_set_cicp(&picture->colour, (int)bytes_number(file, at + 8, 1),
                            (int)bytes_number(file, at + 9, 1));
        if (png_chunk_is(file, at, "acTL"))
            picture->frames = (int)(bytes_number(file, at + 8, 4) & INT32_MAX);
    }
    return picture->frames < 2 || apng_open(file, how, picture, error);
}

static bool open_animation(libvips_loader *load, struct bytes file, const struct reading *how,
                           struct picture *picture, struct error *error)
{
    picture->scratch = 8;
    picture->can_animate = true;
    if (!libvips_open(load, file, how, picture, error))
        return false;
    /* An animation's orientation is ignored, as in browsers. */
    if (how->animates && picture->frames > 1)
        picture->orientation = 1;
    return true;
}

static bool knows_webp(struct bytes file)
{
    return bytes_have(file, 0, "RIFF") && bytes_have(file, 8, "WEBP");
}

static bool open_webp(struct bytes file, const struct reading *how, struct picture *picture,
                      struct error *error)
{
    return open_animation(vips_webpload_buffer, file, how, picture, error);
}

static bool knows_gif(struct bytes file)
{
    return bytes_have(file, 0, "GIF8");
}

/* Where the blocks start, after the header and the global palette. */
static size_t gif_first_block(struct bytes file)
{
    uint32_t flags = bytes_number(file, 10, 1);
    return 13 + (flags & 0x80 ? 6U << (flags & 7) : 0);
}

static bool gif_first_frame_is_inset(struct bytes file)
{
    size_t at = gif_first_block(file);
    for (; bytes_have(file, at, "!"); at++) {
        for (at += 2; bytes_number(file, at, 1);)
            at += 1 + bytes_number(file, at, 1);
    }
    return bytes_have(file, at, ",") &&
           (bytes_number(file, at + 1, 4) ||
            bytes_number_le(file, at + 5, 2) < bytes_number_le(file, 6, 2) ||
            bytes_number_le(file, at + 7, 2) < bytes_number_le(file, 8, 2));
}

static bool drop_first_frame(struct picture *picture)
{
    VipsImage *next, **image = &picture->pipeline;
    int height = vips_image_get_page_height(*image), *delays, count;
    picture->frames--;
    picture->height -= height;
    if (!APPLY(image, vips_extract_area, 0, height, picture->width, picture->height, NULL) ||
        vips_image_get_array_int(*image, "delay", &delays, &count))
        return false;
    vips_image_set_array_int(*image, "delay", delays + 1, count - 1);
    return true;
}

/* What no frame has covered yet is clear, but libvips gives a GIF alpha only if some frame has a
 * transparent colour. So a frame of one such pixel is put first, and then dropped. */
static bool open_inset_gif(struct bytes file, const struct reading *how, struct picture *picture,
                           struct error *error)
{
    static const char clear_frame[] =
        "!\xf9\4\1\0\0\0\0"     /* colour 0 is transparent */
        ",\0\0\0\0\1\0\1\0\x80" /* one pixel, with its own palette */
        "\0\0\0\0\0\0\2\2D\1";  /* the palette, and the pixel; a NUL ends it */
    size_t start = gif_first_block(file), size = file.size + sizeof clear_frame;
    unsigned char *copy = picture->owned = g_try_malloc(size);
    if (!copy)
        return picture_fail(picture, "out of memory", error);
    memcpy(copy, file.data, start);
    memcpy(copy + start, clear_frame, sizeof clear_frame);
    /* The loader takes some sizes of screen for mistakes, and then goes by the first frame's
     * extent. So the pixel lies in the last corner. */
    for (size_t axis = 0; axis < 2; axis++) {
        uint16_t last = GUINT16_TO_LE(MAX(bytes_number_le(file, 6 + 2 * axis, 2), 1) - 1);
        memcpy(copy + start + 9 + 2 * axis, &last, sizeof last);
    }
    memcpy(copy + start + sizeof clear_frame, file.data + start, file.size - start);
    struct reading longer = *how;
    longer.frames = max_int(how->frames, 1) + 1;
    return open_animation(vips_gifload_buffer, (struct bytes){copy, size}, &longer, picture,
                          error) &&
           (drop_first_frame(picture) || picture_fail(picture, vips_error_buffer(), error));
}

static bool open_gif(struct bytes file, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    /* The loader passes over a last frame that is cut short. A whole file ends with a trailer, or
     * at least a block's end. */
    if (how->animates && !strchr(";\n", file.data[file.size - 1]))
        return picture_fail(picture, "it ends within a frame", error);
    return gif_first_frame_is_inset(file)
               ? open_inset_gif(file, how, picture, error)
               : open_animation(vips_gifload_buffer, file, how, picture, error);
}

const struct decoder decoder_png = {.name = "PNG", .knows = knows_png, .open = open_png};
const struct decoder decoder_webp = {.name = "WebP", .knows = knows_webp, .open = open_webp};
const struct decoder decoder_gif = {.name = "GIF", .knows = knows_gif, .open = open_gif};
