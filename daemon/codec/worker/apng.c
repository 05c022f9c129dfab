/* Parses and composites the frames of an animated PNG. */
#include "codec/worker/apng.h"

#include "codec/worker/decode.h"
#include "codec/worker/libvips.h"
#include "codec/worker/samples.h"

#include <zlib.h>

#define HEADER_BYTES 13

enum disposal {
    DISPOSE_NONE,
    DISPOSE_TO_BACKGROUND,
    DISPOSE_TO_PREVIOUS
};

/* What an fcTL chunk says. */
struct frame {
    size_t chunk;
    uint32_t width, height, left, top;
    int milliseconds;
    enum disposal disposal;
    bool blends;
};

static struct frame read_control(struct bytes file, size_t at)
{
    uint32_t numerator = bytes_number(file, at + 28, 2),
             denominator = bytes_number(file, at + 30, 2);
    return (struct frame){at,
                          bytes_number(file, at + 12, 4),
                          bytes_number(file, at + 16, 4),
                          bytes_number(file, at + 20, 4),
                          bytes_number(file, at + 24, 4),
                          (int)lround(1000.0 * numerator / (denominator ? denominator : 100)),
                          (enum disposal)bytes_number(file, at + 32, 1),
                          bytes_number(file, at + 33, 1)};
}

static void add_chunk(GByteArray *png, const char *type, const unsigned char *data, uint32_t size)
{
    uint32_t length = GUINT32_TO_BE(size);
    uint32_t check = GUINT32_TO_BE((uint32_t)crc32(crc32(0, (const Bytef *)type, 4), data, size));
    g_byte_array_append(png, (const guint8 *)&length, sizeof length);
    g_byte_array_append(png, (const guint8 *)type, 4);
    g_byte_array_append(png, data, size);
    g_byte_array_append(png, (const guint8 *)&check, sizeof check);
}

/* Makes a PNG of one frame: the file's header at the frame's size, the palette, transparency and
 * profile, and the frame's data. */
static GByteArray *wrap_frame(struct bytes file, const struct frame *frame)
{
    GByteArray *png = g_byte_array_append(g_byte_array_new(), file.data, PNG_FIRST_CHUNK);
    unsigned char header[HEADER_BYTES];
    memcpy(header, file.data + PNG_FIRST_CHUNK + 8, sizeof header);
    memcpy(header, file.data + frame->chunk + 12, 8);
    add_chunk(png, "IHDR", header, sizeof header);
    size_t next;
    for (size_t at = PNG_FIRST_CHUNK;
         !png_chunk_is(file, at, "IDAT") && png_next_chunk(file, at) <= file.size; at = next) {
        next = png_next_chunk(file, at);
        if (png_chunk_is(file, at, "PLTE") || png_chunk_is(file, at, "tRNS") ||
            png_chunk_is(file, at, "iCCP"))
            g_byte_array_append(png, file.data + at, (guint)(next - at));
    }
    for (size_t at = png_next_chunk(file, frame->chunk);
         !png_chunk_is(file, at, "fcTL") && png_next_chunk(file, at) <= file.size; at = next) {
        next = png_next_chunk(file, at);
        /* An fdAT is an IDAT with a sequence number of four bytes in front. */
        if (png_chunk_is(file, at, "IDAT"))
            g_byte_array_append(png, file.data + at, (guint)(next - at));
        else if (png_chunk_is(file, at, "fdAT") && next - at > 16)
            add_chunk(png, "IDAT", file.data + at + 12, (uint32_t)(next - at - 16));
    }
    add_chunk(png, "IEND", file.data, 0);
    return png;
}

static bool decode_frame(struct bytes file, const struct frame *frame, const struct reading *how,
                         const struct image *pixels, struct error *error)
{
    g_autoptr(GByteArray) png = wrap_frame(file, frame);
    struct picture part = {.format = "PNG"};
    bool done =
        libvips_open(vips_pngload_buffer, (struct bytes){png->data, png->len},
                     &(struct reading){.numbers = how->numbers, .target = pixels}, &part, error) &&
        (libvips_pull(part.pipeline, pixels) || picture_fail(&part, vips_error_buffer(), error));
    picture_finish(&part);
    return done;
}

/* Paints a frame's pixels onto the canvas. Both have straight alpha. */
static void paint(const struct image *canvas, const struct frame *frame, const struct image *pixels)
{
    for (int y = 0; y < pixels->height; y++) {
        for (int x = 0; x < pixels->width; x++) {
            int to_x = x + (int)frame->left, to_y = y + (int)frame->top;
            float alpha = sample_get(pixels, x, y, 3);
            if (!frame->blends || alpha == 1) {
                memcpy(image_at(canvas, to_x, to_y), image_at(pixels, x, y),
                       pixel_format_size(canvas->format));
                continue;
            }
            float below = (1 - alpha) * sample_get(canvas, to_x, to_y, 3);
            for (int c = 0; alpha > 0 && c < 3; c++)
                sample_set(canvas, to_x, to_y, c,
                           (alpha * sample_get(pixels, x, y, c) +
                            below * sample_get(canvas, to_x, to_y, c)) /
                               (alpha + below));
            sample_set(canvas, to_x, to_y, 3, alpha + below);
        }
    }
}

/* Applies a frame's disposal, to make `next`, the canvas of the following frame. */
static void dispose(const struct image *next, const struct frame *frame, const struct image *shown)
{
    if (frame->disposal != DISPOSE_TO_PREVIOUS)
        memcpy(next->pixels, shown->pixels, image_extent(shown));
    for (uint32_t y = 0; frame->disposal == DISPOSE_TO_BACKGROUND && y < frame->height; y++)
        memset(image_at(next, (int)frame->left, (int)(frame->top + y)), 0,
               frame->width * pixel_format_size(next->format));
}

/* Composites all the frames into the canvas, stacked from top to bottom. */
static bool composite(struct bytes file, const struct frame *frames, const struct reading *how,
                      struct picture *picture, struct error *error)
{
    int height = picture->height;
    g_clear_object(&picture->pipeline);
    picture->height *= how->frames;
    if (!picture_canvas(picture, how, error))
        return false;
    struct image shown = picture->canvas;
    shown.height = height;
    unsigned char *memory = g_try_malloc(image_extent(&shown));
    bool done = memory || picture_fail(picture, "out of memory", error);
    for (int i = 0; memory && done && i < how->frames; i++) {
        struct image pixels = image_packed((int)frames[i].width, (int)frames[i].height,
                                           shown.format, ALPHA_STRAIGHT),
                     next = shown;
        pixels.pixels = memory;
        next.pixels += image_extent(&shown);
        bool has_next = i + 1 < how->frames;
        if (has_next && frames[i].disposal == DISPOSE_TO_PREVIOUS)
            memcpy(next.pixels, shown.pixels, image_extent(&shown));
        done = decode_frame(file, &frames[i], how, &pixels, error);
        if (done)
            paint(&shown, &frames[i], &pixels);
        if (done && has_next)
            dispose(&next, &frames[i], &shown);
        shown = next;
    }
    g_free(memory);
    return done;
}

static bool fits(const struct frame *frame, const struct picture *picture)
{
    return frame->width && frame->height &&
           (uint64_t)frame->left + frame->width <= (uint64_t)picture->width &&
           (uint64_t)frame->top + frame->height <= (uint64_t)picture->height;
}

bool apng_open(struct bytes file, const struct reading *how, struct picture *picture,
               struct error *error)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
    g_autoptr(GArray) delays = g_array_new(FALSE, FALSE, sizeof(int));
    bool all_fit = true, clears = false;
    for (size_t at = PNG_FIRST_CHUNK; png_next_chunk(file, at) <= file.size;
         at = png_next_chunk(file, at)) {
        if (png_chunk_is(file, at, "acTL"))
            vips_image_set_int(picture->pipeline, "loop",
                               (int)(bytes_number(file, at + 12, 4) & INT32_MAX));
        if (!png_chunk_is(file, at, "fcTL") || bytes_number(file, at, 4) != 26)
            continue;
        struct frame frame = read_control(file, at);
        all_fit &= fits(&frame, picture);
        clears |= frame.disposal == DISPOSE_TO_BACKGROUND ||
                  (frame.disposal == DISPOSE_TO_PREVIOUS && !frames->len);
        g_array_append_val(frames, frame);
        g_array_append_val(delays, frame.milliseconds);
    }
    picture->can_animate = true;
    if (delays->len)
        vips_image_set_array_int(picture->pipeline, "delay", (int *)delays->data, (int)delays->len);
    if (!how->animates || picture->frames < 2)
        return true;
    if (frames->len != (guint)picture->frames || how->frames > picture->frames || !all_fit)
        return picture_fail(picture,
                            all_fit ? "it has another number of frames than it says"
                                    : "a frame lies outside the picture",
                            error);
    picture->orientation = 1;
    picture->scratch += 8;
    if (clears)
        picture->alpha = ALPHA_STRAIGHT;
    return how->frames < 2 || !how->target ||
           composite(file, (const struct frame *)frames->data, how, picture, error);
}
