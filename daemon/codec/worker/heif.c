/* AVIF and HEIC, through libheif. libvips passes over their colour and alpha modes, and its
 * lossless files lose a level on their way through YCbCr. */
#include "codec/worker/encode.h"
#include "codec/worker/picture.h"
#include "codec/worker/samples.h"

#include <errno.h>
#include <libheif/heif.h>
#include <unistd.h>

static bool has_brand(struct bytes file, const char *brand)
{
    for (size_t at = 8; at < bytes_number(file, 0, 4) && at < file.size; at += 4) {
        if (bytes_have(file, at, brand))
            return true;
    }
    return false;
}

static bool knows(struct bytes file)
{
    static const char *const brands[] = {"avif", "avis", "heic", "heix", "hevc", "mif1", "msf1"};
    for (int i = 0; bytes_have(file, 4, "ftyp") && i < COUNT_OF(brands); i++) {
        if (has_brand(file, brands[i]))
            return true;
    }
    return false;
}

/* libheif sees only the still pictures beside a sequence, whose table of sample sizes counts it. */
static int count_frames(struct bytes file, struct heif_context *context)
{
    const unsigned char *table =
        has_brand(file, "msf1") ? memmem(file.data, file.size, "stsz", 4) : NULL;
    return table ? (int)(bytes_number(file, (size_t)(table - file.data) + 12, 4) & INT32_MAX)
                 : heif_context_get_number_of_top_level_images(context);
}

/* The first box of this type, with its header. It is empty if there is none. */
static struct bytes find_box(struct bytes file, const char *type)
{
    const unsigned char *found = memmem(file.data + 4, file.size - 4, type, 4);
    size_t start = found ? (size_t)(found - 4 - file.data) : file.size;
    return (struct bytes){file.data + start, MIN(file.size - start, bytes_number(file, start, 4))};
}

/* Unlinks the properties whose bits are set from every picture. */
static void unlink_properties(struct bytes links, uint64_t properties)
{
    size_t id_size = bytes_number(links, 8, 1) ? 4 : 2, size = 1 + bytes_number(links, 11, 1) % 2;
    for (size_t at = 16 + id_size; at < links.size; at += id_size) {
        for (size_t left = links.data[at++]; left && at + size <= links.size; left--, at += size) {
            uint32_t index = bytes_number(links, at, size) % (size == 1 ? 0x80 : 0x8000);
            if (index < 64 && properties >> index & 1)
                memset((unsigned char *)links.data + at, 0, size);
        }
    }
}

/* Takes the turn and the mirror out of a copy of the file, and returns them as an orientation.
 * libheif would drop an alpha that is not turned too, as libavif long wrote it, and mirrors only 8
 * bits. Where the file's pictures differ in this, it is left to libheif. */
static int take_orientation(struct bytes copy)
{
    static const int orientations[2][4] = {{1, 8, 3, 6}, {2, 7, 4, 5}};
    struct bytes boxes = find_box(copy, "ipco");
    int values[2] = {-1, -1}; /* quarter turns anticlockwise; 0 for upside down, 1 for sideways */
    uint64_t properties = 0;
    for (size_t at = 8, index = 1; at + 8 < boxes.size;
         at += MAX(bytes_number(boxes, at, 4), 8), index++) {
        int mirrors = bytes_have(boxes, at + 4, "imir"),
            value = boxes.data[at + 8] & (mirrors ? 1 : 3);
        if (!mirrors && !bytes_have(boxes, at + 4, "irot"))
            continue;
        if (index >= 64 || (values[mirrors] >= 0 && values[mirrors] != value))
            return 1;
        values[mirrors] = value;
        properties |= (uint64_t)1 << index;
    }
    unlink_properties(find_box(copy, "ipma"), properties);
    return orientations[values[1] >= 0][(max_int(values[0], 0) + 2 * (values[1] == 0)) % 4];
}

static void read_colour(const struct heif_image_handle *handle, struct colour *colour)
{
    size_t size = heif_image_handle_get_raw_color_profile_size(handle);
    unsigned char *icc = g_try_malloc(size);
    struct heif_color_profile_nclx *codes = NULL;
    if (icc && !heif_image_handle_get_raw_color_profile(handle, icc).code)
        colour_set_icc(colour, (struct bytes){icc, size});
    if (!heif_image_handle_get_nclx_color_profile(handle, &codes).code &&
        (!colour->profile ||
         codes->transfer_characteristics == heif_transfer_characteristic_ITU_R_BT_2100_0_PQ ||
         codes->transfer_characteristics == heif_transfer_characteristic_ITU_R_BT_2100_0_HLG))
        colour_set_cicp(colour, (int)codes->color_primaries, (int)codes->transfer_characteristics);
    heif_nclx_color_profile_free(codes);
    g_free(icc);
}

static void copy_pixels(const struct heif_image *image, int channels, const struct image *canvas)
{
    int stride, bits = heif_image_get_bits_per_pixel_range(image, heif_channel_interleaved);
    const uint8_t *row = heif_image_get_plane_readonly(image, heif_channel_interleaved, &stride);
    float top = (float)((1 << bits) - 1);
    for (int y = 0; y < canvas->height; y++, row += stride) {
        if (bits == 8 && canvas->format == PIXEL_RGBA8) {
            memcpy(image_at(canvas, 0, y), row, canvas->stride);
            continue;
        }
        for (int x = 0, i = 0; x < canvas->width; x++) {
            for (int c = 0; c < channels; c++, i++)
                sample_set(canvas, x, y, c,
                           (float)(bits > 8 ? ((const uint16_t *)row)[i] : row[i]) / top);
        }
    }
}

static bool decode(const struct heif_image_handle *handle, const struct reading *how,
                   struct picture *picture, struct error *error)
{
    int channels = picture->bits > 8 && picture->alpha == ALPHA_OPAQUE ? 3 : 4;
    enum heif_chroma chroma = picture->bits == 8 ? heif_chroma_interleaved_RGBA
                              : channels == 3    ? heif_chroma_interleaved_RRGGBB_LE
                                                 : heif_chroma_interleaved_RRGGBBAA_LE;
    bool is_avif = strcmp(picture->format, "AVIF") == 0;
    if (!heif_have_decoder_for_format(is_avif ? heif_compression_AV1 : heif_compression_HEVC))
        return fail(error, ERROR_FORMAT,
                    "cannot read %s: install libheif's decoder for it (%s), and restart the daemon "
                    "if one is running",
                    picture->format,
                    is_avif ? "on Debian and Ubuntu, libheif-plugin-dav1d"
                            : "on Debian and Ubuntu, libheif-plugin-libde265; on Fedora, "
                              "libheif-freeworld");
    struct heif_image *image = NULL;
    struct heif_error status = heif_decode_image(handle, &image, heif_colorspace_RGB, chroma, NULL);
    if (status.code)
        return picture_fail(picture, status.message, error);
    bool done = heif_image_get_width(image, heif_channel_interleaved) >= picture->width &&
                        heif_image_get_height(image, heif_channel_interleaved) >= picture->height
                    ? picture_canvas(picture, how, error)
                    : picture_fail(picture, "its picture is smaller than its header says", error);
    if (done)
        copy_pixels(image, channels, &picture->canvas);
    heif_image_release(image);
    return done;
}

static bool read_primary(const struct heif_image_handle *handle, const struct reading *how,
                         struct picture *picture, struct error *error)
{
    picture->width = heif_image_handle_get_width(handle);
    picture->height = heif_image_handle_get_height(handle);
    picture->bits = max_int(heif_image_handle_get_luma_bits_per_pixel(handle), 8);
    picture->scratch = picture->bits > 8 ? 16 : 8;
    if (heif_image_handle_has_alpha_channel(handle))
        picture->alpha =
            heif_image_handle_is_premultiplied_alpha(handle) ? ALPHA_PREMULTIPLIED : ALPHA_STRAIGHT;
    read_colour(handle, &picture->colour);
    return !how->target || decode(handle, how, picture, error);
}

static bool open_heif(struct bytes file, const struct reading *how, struct picture *picture,
                      struct error *error)
{
    picture->format = has_brand(file, "avif") || has_brand(file, "avis") ? "AVIF" : "HEIC";
    unsigned char *copy = g_try_malloc(file.size);
    if (!copy)
        return picture_fail(picture, "out of memory", error);
    file.data = memcpy(copy, file.data, file.size);
    picture->orientation = take_orientation(file);
    struct heif_context *context = heif_context_alloc();
    struct heif_image_handle *handle = NULL;
    struct heif_error status =
        heif_context_read_from_memory_without_copy(context, file.data, file.size, NULL);
    if (!status.code)
        status = heif_context_get_primary_image_handle(context, &handle);
    picture->frames = count_frames(file, context);
    bool done = !status.code ? read_primary(handle, how, picture, error)
                : has_brand(file, "msf1") && !has_brand(file, "mif1")
                    ? picture_refuse(picture, "a sequence with no still picture", error)
                    : picture_fail(picture, status.message, error);
    heif_image_handle_release(handle);
    heif_context_free(context);
    g_free(copy);
    return done;
}

const struct decoder decoder_heif = {"AVIF, HEIC", knows, open_heif};

static struct heif_error write_all(struct heif_context *context, const void *data, size_t size,
                                   void *fd)
{
    (void)context;
    if (write(*(int *)fd, data, size) == (ssize_t)size)
        return (struct heif_error){.message = ""};
    return (struct heif_error){.code = heif_error_Encoding_error, .message = strerror(errno)};
}

static struct heif_error make_image(const struct encoding *job, struct heif_image **made)
{
    const struct image *from = job->image;
    size_t channels = from->alpha == ALPHA_OPAQUE ? 3 : 4;
    struct heif_error status = heif_image_create(
        from->width, from->height, heif_colorspace_RGB,
        channels == 3 ? heif_chroma_interleaved_RGB : heif_chroma_interleaved_RGBA, made);
    if (!status.code)
        status =
            heif_image_add_plane(*made, heif_channel_interleaved, from->width, from->height, 8);
    if (!status.code && job->icc.size)
        status = heif_image_set_raw_color_profile(*made, "prof", job->icc.data, job->icc.size);
    if (status.code)
        return status;
    int stride;
    uint8_t *row = heif_image_get_plane(*made, heif_channel_interleaved, &stride);
    for (int y = 0; y < from->height; y++, row += stride) {
        for (int x = 0; x < from->width; x++)
            memcpy(row + (size_t)x * channels, image_at(from, x, y), channels);
    }
    return status;
}

static struct heif_error compress(struct heif_context *context, struct heif_encoder *encoder,
                                  struct heif_image *image, const struct encoding *job)
{
    const struct writing *how = job->how;
    bool lossless = how->options.lossless;
    int quality = lossless ? 100 : how->options.quality;
    heif_encoder_set_lossy_quality(encoder, quality);
    heif_encoder_set_lossless(encoder, lossless);
    heif_encoder_set_parameter_integer(encoder, "speed", 9 - how->options.effort);
    heif_encoder_set_parameter_string(encoder, "chroma", quality >= 90 ? "444" : "420");
    struct heif_color_profile_nclx codes = {
        .version = 1,
        .color_primaries = heif_color_primaries_ITU_R_BT_709_5,
        .transfer_characteristics = heif_transfer_characteristic_IEC_61966_2_1,
        .matrix_coefficients =
            lossless ? heif_matrix_coefficients_RGB_GBR : heif_matrix_coefficients_ITU_R_BT_601_6,
        .full_range_flag = 1};
    heif_image_set_nclx_color_profile(image, &codes);
    struct heif_encoding_options *options = heif_encoding_options_alloc();
    options->output_nclx_profile = &codes;
    options->macOS_compatibility_workaround_no_nclx_profile = 0;
    options->save_two_colr_boxes_when_ICC_and_nclx_available = 1;
    struct heif_image_handle *handle = NULL;
    const char *xmp = job->original->xmp;
    struct heif_error status = heif_context_encode_image(context, image, encoder, options, &handle);
    if (!status.code && xmp)
        status = heif_context_add_XMP_metadata(context, handle, xmp, (int)strlen(xmp));
    heif_image_handle_release(handle);
    heif_encoding_options_free(options);
    return status;
}

/* NULL if it is not installed. */
static const struct heif_encoder_descriptor *find_encoder(const char *name)
{
    const struct heif_encoder_descriptor *found = NULL;
#if LIBHEIF_HAVE_VERSION(1, 16, 0)
    heif_get_encoder_descriptors(heif_compression_AV1, name, &found, 1);
#else
    heif_context_get_encoder_descriptors(NULL, heif_compression_AV1, name, &found, 1);
#endif
    return found;
}

void heif_load_codecs(void)
{
    heif_init(NULL);
}

bool avif_has_encoder(const char *name)
{
    return find_encoder(name);
}

bool avif_encode(const struct encoding *job, struct error *error)
{
    struct heif_context *context = heif_context_alloc();
    struct heif_encoder *encoder = NULL;
    struct heif_image *image = NULL;
    struct heif_error status =
        heif_context_get_encoder(context, find_encoder(AVIF_ENCODER), &encoder);
    if (!status.code)
        status = make_image(job, &image);
    if (!status.code)
        status = compress(context, encoder, image, job);
    if (!status.code)
        status = heif_context_write(context, &(struct heif_writer){1, write_all}, &(int){job->fd});
    bool done = !status.code || encoding_fail(job, status.message, error);
    heif_image_release(image);
    heif_encoder_release(encoder);
    heif_context_free(context);
    return done;
}
