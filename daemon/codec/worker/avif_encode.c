/* Writes AVIF with libheif. libvips' lossless files lose a level on their way through YCbCr. */
#include "codec/worker/encode.h"

#include <errno.h>
#include <libheif/heif.h>
#include <unistd.h>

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

/* Finds one of libheif's AV1 encoders, or returns NULL if it is not installed. */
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
