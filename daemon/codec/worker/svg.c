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
/* How much of a document is searched for parts that will be missing. */
#define MAX_SCANNED_BYTES (64 << 20)

/* The longest side of a Cairo surface. */
#define CAIRO_MAX_SIDE 32767

/* Up to `limit` bytes of the document's text, which may have been compressed with gzip. */
static GByteArray *read_text(struct bytes file, size_t limit)
{
    g_autoptr(GInputStream) plain =
        g_memory_input_stream_new_from_data(file.data, (gssize)file.size, NULL);
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GInputStream) inflated = g_converter_input_stream_new(plain, G_CONVERTER(gzip));
    GByteArray *text = g_byte_array_new();
    guint8 chunk[4096];
    for (gssize size; text->len < limit && (size = g_input_stream_read(
                                                bytes_have(file, 0, "\x1f\x8b") ? inflated : plain,
                                                chunk, sizeof chunk, NULL, NULL)) > 0;)
        g_byte_array_append(text, chunk, (guint)size);
    return text;
}

static bool matches(const char *pattern, const GByteArray *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_CASELESS, 0, NULL);
    return text->len &&
           g_regex_match_full(regex, (const char *)text->data, (gssize)text->len, 0, 0, NULL, NULL);
}

/* An SVG is markup in which an svg element comes before any that would make it a web page. */
static bool knows(struct bytes file)
{
    g_autoptr(GByteArray) head = read_text(file, SNIFFED_BYTES);
    guint kept = 0;
    /* That leaves ASCII of UTF-16 too, and no byte order mark. */
    for (guint i = 0; i < head->len; i++) {
        if (head->data[i] && head->data[i] < 128)
            head->data[kept++] = head->data[i];
    }
    g_byte_array_set_size(head, kept);
    return matches("^\\s*(?=<)(?:[^<]++|<(?!html|body|(\\w+:)?svg[\\s>/]))*+<(\\w+:)?svg[\\s>/]",
                   head);
}

/* NULL if librsvg will draw all of the document. */
static const char *warning_for(struct bytes file)
{
    g_autoptr(GByteArray) text = read_text(file, MAX_SCANNED_BYTES);
    if (matches("<(image|use|feImage)\\s[^<>]*?href\\s*=\\s*[\"']\\s*+(?!#|data:)", text))
        return "the SVG links to another file or an address, which blurd never reads, so that part "
               "is missing; embed it in the SVG";
    return matches("<foreignObject[\\s>]", text) ? "the SVG holds HTML in a foreignObject, which "
                                                   "is not drawn; export its text as SVG text"
                                                 : NULL;
}

/* NaN for a percentage, or for a length that depends on a font. */
static double in_pixels(RsvgLength side)
{
    static const double per_inch[] = {[RSVG_UNIT_PX] = CSS_PIXELS_PER_INCH,
                                      [RSVG_UNIT_IN] = 1,
                                      [RSVG_UNIT_CM] = 2.54,
                                      [RSVG_UNIT_MM] = 25.4,
                                      [RSVG_UNIT_PT] = 72,
                                      [RSVG_UNIT_PC] = 6};
    return side.unit < COUNT_OF(per_inch) && per_inch[side.unit] > 0 && side.length > 0
               ? side.length * (CSS_PIXELS_PER_INCH / per_inch[side.unit])
               : NAN;
}

/* The document's size, as in a browser: a side that is missing, or a percentage, follows from the
 * view box. */
static RsvgRectangle natural_size(RsvgHandle *svg)
{
    RsvgRectangle size = {0}, box;
    if (rsvg_handle_get_intrinsic_size_in_pixels(svg, &size.width, &size.height) &&
        size.width > 0 && size.height > 0)
        return size;
    gboolean has_box;
    RsvgLength width = {0}, height = {0};
    rsvg_handle_get_intrinsic_dimensions(svg, NULL, &width, NULL, &height, &has_box, &box);
    if (!has_box || !(box.width > 0 && box.height > 0))
        return (RsvgRectangle){.width = isnan(in_pixels(width)) ? DEFAULT_WIDTH : in_pixels(width),
                               .height =
                                   isnan(in_pixels(height)) ? DEFAULT_HEIGHT : in_pixels(height)};
    double scale = fmin(in_pixels(width) / box.width, in_pixels(height) / box.height);
    scale = isnan(scale) ? 1 : scale;
    return (RsvgRectangle){.width = scale * box.width, .height = scale * box.height};
}

static int whole_pixels(double side)
{
    return (int)fmin(fmax(round(side), 1), INT32_MAX);
}

/* From Cairo's premultiplied words of ARGB to straight bytes of RGBA. */
static void convert_pixels(const struct image *image)
{
    const unsigned char *end = image->pixels + image_extent(image);
    for (unsigned char *pixel = image->pixels; pixel < end; pixel += 4) {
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
    /* The document fills the whole pixels that its size is rounded to. */
    RsvgRectangle viewport = natural_size(svg);
    cairo_scale(context, whole_pixels(viewport.width) / viewport.width,
                whole_pixels(viewport.height) / viewport.height);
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
    g_autoptr(GObject) parsed = G_OBJECT(parse(file, &failure));
    RsvgHandle *svg = RSVG_HANDLE(parsed);
    if (!svg && strstr(failure->message, "more than"))
        return fail(error, ERROR_LIMIT, "the SVG file is past a limit of librsvg: %s",
                    failure->message);
    if (!svg)
        return picture_fail(picture, failure->message, error);
    picture->bits = 8;
    picture->alpha = ALPHA_STRAIGHT;
    picture->extras = "shapes and text";
    /* Groups and filters are drawn on surfaces of their own. */
    picture->scratch = 12;
    if (!how->target) {
        RsvgRectangle size = natural_size(svg);
        picture->width = whole_pixels(picture->exact_width = size.width);
        picture->height = whole_pixels(picture->exact_height = size.height);
        return true;
    }
    picture->width = how->target->width;
    picture->height = how->target->height;
    if (how->target->format != PIXEL_RGBA8)
        return true; /* The file has changed since its probe, which the caller reports. */
    picture->canvas = *how->target;
    if (max_int(picture->width, picture->height) > CAIRO_MAX_SIDE)
        return fail(error, ERROR_LIMIT, "an SVG cannot be drawn at more than %d pixels a side",
                    CAIRO_MAX_SIDE);
    picture->warning = warning_for(file);
    return draw(svg, how->drawing, how->target, &failure) ||
           fail(error, ERROR_IMAGE, "the SVG file cannot be drawn: %s", failure->message);
}

static void preload(void)
{
    fonts_preload();
#if !LIBRSVG_CHECK_VERSION(2, 58, 0)
    /* An embedded picture goes through gdk-pixbuf, which opens its modules and the database of
     * media types on first use. */
    for (const char *const *type = (const char *const[]){"gif", "svg", "webp", NULL}; *type;
         type++) {
        g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type(*type, NULL);
        if (loader)
            gdk_pixbuf_loader_close(loader, NULL);
    }
    g_free(g_content_type_guess(NULL, (const guchar *)"\x89PNG", 4, NULL));
#endif
}

const struct decoder decoder_svg = {"SVG", knows, open_svg, preload};
