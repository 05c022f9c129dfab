/* SVG, through librsvg. libvips' own loader is not used, since it takes an inch for 72 pixels where
 * CSS has 96. A document has no address here, so librsvg follows no link out of it. */
#include "codec/worker/fonts.h"
#include "codec/worker/picture.h"

#include <librsvg/rsvg.h>
#include <math.h>

#define CSS_PIXELS_PER_INCH 96
/* The size that browsers give a document that states none. */
#define DEFAULT_WIDTH 300
#define DEFAULT_HEIGHT 150
/* Comments and a DOCTYPE may come before the root element, within this many bytes. */
#define SNIFFED_BYTES 16384

static bool is_gzip(struct bytes file)
{
    return bytes_have(file, 0, "\x1f\x8b");
}

static bool knows(struct bytes file)
{
    unsigned char inflated[SNIFFED_BYTES];
    struct bytes head = bytes_part(file, 0, SNIFFED_BYTES);
    if (is_gzip(file)) {
        g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
        head = (struct bytes){inflated, 0};
        g_converter_convert(G_CONVERTER(gzip), file.data, file.size, inflated, sizeof inflated,
                            G_CONVERTER_NO_FLAGS, &(gsize){0}, &head.size, NULL);
    }
    /* A byte order mark and blanks, then whatever is no element, and then the root. */
    g_autoptr(GRegex) start = g_regex_new(
        "^(\\xef\\xbb\\xbf)?(?>\\s+|<!--.*?-->|<[?!][^<>]*>?|\\]\\s*>)*+<(\\w+:)?svg[\\s>/]",
        G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return head.size &&
           g_regex_match_full(start, (const char *)head.data, (gssize)head.size, 0, 0, NULL, NULL);
}

static bool links_to_a_picture(struct bytes file)
{
    g_autoptr(GRegex) link = g_regex_new(
        "<(image|use|feImage)\\s[^<>]*?href\\s*=\\s*[\"']\\s*+(?!#|data:)", G_REGEX_RAW, 0, NULL);
    return g_regex_match_full(link, (const char *)file.data, (gssize)file.size, 0, 0, NULL, NULL);
}

/* The document's size, as in a browser: a side that is missing, or a percentage, follows from the
 * view box. */
static RsvgRectangle natural_size(RsvgHandle *svg)
{
    RsvgRectangle size = {.width = DEFAULT_WIDTH, .height = DEFAULT_HEIGHT}, box;
    gboolean has_box;
    double width, height;
    rsvg_handle_get_intrinsic_dimensions(svg, NULL, NULL, NULL, NULL, &has_box, &box);
    if (rsvg_handle_get_intrinsic_size_in_pixels(svg, &width, &height) && width > 0 && height > 0)
        size = (RsvgRectangle){.width = width, .height = height};
    else if (has_box && box.width > 0 && box.height > 0)
        size = (RsvgRectangle){.width = box.width, .height = box.height};
    return (RsvgRectangle){.width = fmax(round(size.width), 1),
                           .height = fmax(round(size.height), 1)};
}

/* From Cairo's premultiplied words of ARGB to straight bytes of RGBA. */
static void convert_pixels(const struct image *image)
{
    for (unsigned char *pixel = image->pixels; pixel < image->pixels + image_extent(image);
         pixel += 4) {
        uint32_t word;
        memcpy(&word, pixel, sizeof word);
        uint32_t alpha = word >> 24;
        for (int c = 0; c < 3; c++) {
            uint32_t value = word >> (16 - 8 * c) & 255;
            pixel[c] = (unsigned char)(value < alpha ? (255 * value + alpha / 2) / alpha
                                       : alpha       ? 255
                                                     : 0);
        }
        pixel[3] = (unsigned char)alpha;
    }
}

static bool draw(RsvgHandle *svg, struct drawing place, const struct image *target,
                 GError **failure)
{
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        target->pixels, CAIRO_FORMAT_ARGB32, target->width, target->height, (int)target->stride);
    cairo_t *context = cairo_create(surface);
    cairo_transform(
        context,
        &(cairo_matrix_t){.xx = place.scale_x, .yy = place.scale_y, .x0 = place.x, .y0 = place.y});
    RsvgRectangle viewport = natural_size(svg);
    bool done = rsvg_handle_render_document(svg, context, &viewport, failure);
    cairo_destroy(context);
    cairo_surface_destroy(surface);
    convert_pixels(target);
    return done;
}

static RsvgHandle *parse(struct bytes file, GError **failure)
{
    g_autoptr(GInputStream) stream =
        g_memory_input_stream_new_from_data(file.data, (gssize)file.size, NULL);
    /* Embedded photos exceed libxml2's limit on an attribute, so that is lifted. The worker's own
     * limits still hold. */
    RsvgHandle *svg =
        rsvg_handle_new_from_stream_sync(stream, NULL, RSVG_HANDLE_FLAG_UNLIMITED, NULL, failure);
    if (svg)
        rsvg_handle_set_dpi(svg, CSS_PIXELS_PER_INCH);
    return svg;
}

static bool open_svg(struct bytes file, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    g_autoptr(GError) failure = NULL;
    RsvgHandle *svg = parse(file, &failure);
    g_autoptr(GObject) owner = G_OBJECT(svg);
    if (!svg)
        return picture_fail(picture, failure->message, error);
    picture->bits = 8;
    picture->alpha = ALPHA_STRAIGHT;
    picture->is_drawing = true;
    picture->extras = "shapes and text";
    /* Groups and filters are drawn on surfaces of their own. */
    picture->scratch = 12;
    if (!how->target) {
        RsvgRectangle size = natural_size(svg);
        picture->width = (int)fmin(size.width, INT32_MAX);
        picture->height = (int)fmin(size.height, INT32_MAX);
        return true;
    }
    picture->width = how->target->width;
    picture->height = how->target->height;
    if (how->target->format != PIXEL_RGBA8)
        return true; /* The file has changed since its probe, which the caller reports. */
    picture->canvas = *how->target;
    if (links_to_a_picture(file))
        picture->warning =
            "the SVG links to another file or an address, which blurd never reads, so that "
            "part is missing; embed it in the SVG";
    return draw(svg, how->drawing, how->target, &failure) ||
           fail(error, ERROR_IMAGE, "the SVG file cannot be drawn: %s", failure->message);
}

/* Up to librsvg 2.56, an embedded picture goes through gdk-pixbuf, which reads its list of loaders
 * and the database of media types on first use. */
static void preload(void)
{
    fonts_preload();
    g_slist_free(gdk_pixbuf_get_formats());
    g_free(g_content_type_guess(NULL, (const guchar *)"\x89PNG", 4, NULL));
}

const struct decoder decoder_svg = {"SVG", knows, open_svg, preload};
