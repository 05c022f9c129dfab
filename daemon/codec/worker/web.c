/* PNG, WebP and GIF, through libvips. */
#include "codec/worker/apng.h"
#include "codec/worker/libvips.h"

static bool knows_png(struct bytes file)
{
    return bytes_have(file, 0, "\x89PNG\r\n\x1a\n");
}

/* libvips passes over these two chunks. Code points come before a profile, by the standard. */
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
    /* As in browsers. */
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

static bool open_gif(struct bytes file, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    /* The loader passes over a last frame that is cut short. A whole file ends with a trailer, or
     * at least a block's end. */
    if (how->animates && !strchr(";\n", file.data[file.size - 1]))
        return picture_fail(picture, "it ends within a frame", error);
    return open_animation(vips_gifload_buffer, file, how, picture, error);
}

const struct decoder decoder_png = {"PNG", knows_png, open_png};
const struct decoder decoder_webp = {"WebP", knows_webp, open_webp};
const struct decoder decoder_gif = {"GIF", knows_gif, open_gif};
