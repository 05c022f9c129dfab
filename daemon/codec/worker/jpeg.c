/* JPEG: the header through libvips, and the pixels through libjpeg, which can leave out most of
 * them. */
#include "codec/worker/jpeg_parts.h"
#include "codec/worker/libvips.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

/* Pixels decoded to each side of a crop, so that its chroma is interpolated as in the whole
 * picture. */
#define CROP_MARGIN 4
/* In bytes: the junk that is tolerated after a scan. Cameras pad a scan with one byte repeated, or
 * leave a few bytes of junk. Some leave more at the file's end, where it cannot be told from a
 * block or two that damage has left over. */
#define MAX_RUBBISH 8
#define MAX_FINAL_RUBBISH 64

struct reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    struct bytes file;
    bool has_rows, is_doubtful;
};

static bool knows(struct bytes file)
{
    return bytes_have(file, 0, "\xff\xd8");
}

static void on_error(j_common_ptr jpeg)
{
    longjmp(((struct reader *)jpeg)->escape, 1);
}

/* Whether the bytes that libjpeg calls extraneous are a sign of damage, which can make a scan's
 * blocks end before its data does. */
static bool has_data_left(struct reader *reader)
{
    const unsigned char *marker = reader->jpeg.src->next_input_byte - 2;
    size_t count = (unsigned)reader->errors.msg_parm.i[0], varied = 0;
    size_t offset = (uintptr_t)marker - (uintptr_t)reader->file.data;
    if (!reader->jpeg.input_scan_number || offset > reader->file.size || count > offset)
        return false;
    for (const unsigned char *at = marker - count; at + 1 < marker; at++)
        varied += at[0] != at[1];
    reader->is_doubtful |= varied > MAX_RUBBISH;
    return varied > (reader->errors.msg_parm.i[1] == JPEG_EOI ? MAX_FINAL_RUBBISH : MAX_RUBBISH);
}

/* libjpeg only warns of lost data, and paints it grey. A missing end marker loses none, but
 * with arithmetic coding it is the only sign. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                      code == JWRN_ARITH_BAD_CODE || code == JWRN_MUST_RESYNC ||
                      (code == JWRN_EXTRANEOUS_DATA && has_data_left((struct reader *)jpeg)) ||
                      (code == JWRN_JPEG_EOF && ((j_decompress_ptr)jpeg)->arith_code)))
        on_error(jpeg);
}

static void read_rows(struct jpeg_decompress_struct *jpeg, struct rect part, unsigned char *to)
{
    JDIMENSION left = (JDIMENSION)max_int(part.x.start - CROP_MARGIN, 0);
    JDIMENSION width =
        (JDIMENSION)min_int(part.x.end + CROP_MARGIN, (int)jpeg->output_width) - left;
    size_t pixel = (size_t)jpeg->output_components, size = pixel * (size_t)rect_width(part);
    jpeg_crop_scanline(jpeg, &left, &width);
    jpeg_skip_scanlines(jpeg, (JDIMENSION)part.y.start);
    JSAMPARRAY wider =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, width * (JDIMENSION)pixel, 1);
    bool fits = (int)width == rect_width(part);
    for (int y = 0; y < rect_height(part); y++, to += size) {
        jpeg_read_scanlines(jpeg, fits ? &to : wider, 1);
        if (!fits)
            memcpy(to, *wider + pixel * ((size_t)part.x.start - left), size);
    }
}

static bool read_part(struct reader *reader, int shrink, J_COLOR_SPACE space, struct rect part,
                      unsigned char *to)
{
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    jpeg->err = jpeg_std_error(&reader->errors);
    reader->errors.error_exit = on_error;
    reader->errors.emit_message = on_message;
    if (setjmp(reader->escape))
        return reader->has_rows && reader->errors.msg_code != JWRN_EXTRANEOUS_DATA;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, reader->file.data, reader->file.size);
    jpeg_read_header(jpeg, TRUE);
    jpeg->scale_denom = (unsigned)shrink;
    jpeg->out_color_space = space;
    jpeg_start_decompress(jpeg);
    if (!rect_contains(rect_of_size((int)jpeg->output_width, (int)jpeg->output_height), part))
        ERREXIT(jpeg, JERR_BAD_CROP_SPEC);
    read_rows(jpeg, part, to);
    /* What follows the last row matters only if it is more of the scan. */
    reader->has_rows = true;
    if (jpeg->output_scanline == jpeg->output_height)
        jpeg_consume_input(jpeg);
    return true;
}

/* The target's rectangle in the shrunk picture, in the file's own orientation. */
static struct rect stored_part(const struct picture *picture, const struct reading *how)
{
    bool turned = picture_is_transposed(picture);
    struct span spans[] = {{how->left, how->left + how->target->width},
                           {how->top, how->top + how->target->height}};
    for (enum axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
        int side =
            divide_up((axis == AXIS_X) != turned ? picture->width : picture->height, how->shrink);
        if (picture_is_reversed(picture, axis))
            spans[axis] = (struct span){side - spans[axis].end, side - spans[axis].start};
    }
    return (struct rect){spans[turned], spans[!turned]};
}

/* Has libvips convert CMYK, and greys that have a profile. Adobe's inks are inverted. */
static bool convert(struct picture *picture, const struct reading *how, const VipsImage *header)
{
    const void *icc;
    size_t size = (size_t)picture->width * (size_t)picture->height * (size_t)header->Bands;
    VipsImage *next, **image = &picture->pipeline;
    *image = vips_image_new_from_memory(picture->owned, size, picture->width, picture->height,
                                        header->Bands, VIPS_FORMAT_UCHAR);
    if (*image && vips_image_get_typeof(header, VIPS_META_ICC_NAME) &&
        vips_image_get_blob(header, VIPS_META_ICC_NAME, &icc, &size) == 0)
        vips_image_set_blob_copy(*image, VIPS_META_ICC_NAME, icc, size);
    return *image && (header->Bands == 1 || APPLY(image, vips_invert, NULL)) &&
           APPLY(image, vips_copy, "interpretation", header->Type, NULL) &&
           libvips_to_rgba(picture, how);
}

static bool decode(struct bytes file, const struct reading *how, struct picture *picture,
                   struct error *error)
{
    g_autoptr(VipsImage) header = g_steal_pointer(&picture->pipeline);
    struct rect part = stored_part(picture, how);
    picture->width = rect_width(part);
    picture->height = rect_height(part);
    J_COLOR_SPACE space = header->Bands == 4                            ? JCS_CMYK
                          : header->Bands == 1 && *picture->colour.name ? JCS_GRAYSCALE
                                                                        : JCS_EXT_RGBA;
    bool direct = space == JCS_EXT_RGBA;
    if (direct && !picture_canvas(picture, how, error))
        return false;
    if (!direct &&
        !(picture->owned = g_try_malloc((size_t)rect_area(part) * (size_t)header->Bands)))
        return picture_fail(picture, "out of memory", error);

    struct reader reader = {.file = file};
    char complaint[JMSG_LENGTH_MAX];
    bool done = read_part(&reader, how->shrink, space, part,
                          direct ? picture->canvas.pixels : picture->owned);
    reader.errors.format_message((j_common_ptr)&reader.jpeg, complaint);
    jpeg_destroy_decompress(&reader.jpeg);
    if (!done)
        return picture_fail(picture, complaint, error);
    if (reader.is_doubtful)
        picture->warning =
            "the JPEG has data left over after its last block. Some cameras write that, but it can "
            "also mean that the file is corrupt; look at the result";
    return direct || convert(picture, how, header) ||
           picture_fail(picture, vips_error_buffer(), error);
}

static bool exif_starts(VipsImage *image, const char *field, const char *start)
{
    const char *value;
    return vips_image_get_typeof(image, field) &&
           vips_image_get_string(image, field, &value) == 0 && g_str_has_prefix(value, start);
}

/* Opens a gain or depth map in place of the photo. It is stored the same way up as the photo,
 * whatever its own header says. Its file is a JPEG, or from Android a PNG. */
static bool open_map(struct bytes map, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    int orientation = picture->orientation;
    g_clear_object(&picture->pipeline);
    colour_finish(&picture->colour);
    picture->can_shrink = false;
    bool done = libvips_open(knows(map) ? vips_jpegload_buffer : vips_pngload_buffer, map, how,
                             picture, error);
    picture->orientation = orientation;
    picture->part = how->part;
    return done;
}

static bool open_jpeg(struct bytes file, const struct reading *how, struct picture *picture,
                      struct error *error)
{
    struct reading header = {.numbers = how->numbers, .identifies = how->identifies};
    if (!libvips_open(vips_jpegload_buffer, file, &header, picture, error))
        return false;
    picture->can_shrink = true;
    struct bytes gain_map = jpeg_find_gain_map(file, &picture->gain), depth = {0};
    if (how->part == PART_GAIN_MAP && gain_map.size)
        return open_map(gain_map, how, picture, error);
    if (how->identifies || how->part == PART_DEPTH)
        depth = jpeg_find_depth(file, &picture->depth, &picture->owned);
    if (how->part == PART_DEPTH && depth.size)
        return open_map(depth, how, picture, error);
    g_clear_pointer(&picture->owned, g_free);
    if (how->identifies && jpeg_has_parts(file))
        picture->extras = "gain map or video";
    /* Cameras signal Adobe RGB in this way, by the Design rule for Camera File system. */
    if (!*picture->colour.name && exif_starts(picture->pipeline, "exif-ifd2-ColorSpace", "65535") &&
        exif_starts(picture->pipeline, "exif-ifd4-InteroperabilityIndex", "R03"))
        colour_set_adobe_rgb(&picture->colour);
    return !how->target || decode(file, how, picture, error);
}

const struct decoder decoder_jpeg = {.name = "JPEG", .knows = knows, .open = open_jpeg};
