/* Reads and writes JPEG XL with libjxl. libvips' module would lose PQ and HLG. */
#include "codec/worker/encode.h"
#include "codec/worker/picture.h"

#include <errno.h>
#include <jxl/decode.h>
#include <jxl/encode.h>
#include <jxl/version.h>
#include <unistd.h>

/* Before 0.9, the functions that give a colour profile took a pixel format too. */
#if JPEGXL_NUMERIC_VERSION < JPEGXL_COMPUTE_NUMERIC_VERSION(0, 9, 0)
#define PROFILE_OF(decoder, target) decoder, NULL, JXL_COLOR_PROFILE_TARGET_##target
#else
#define PROFILE_OF(decoder, target) decoder, JXL_COLOR_PROFILE_TARGET_##target
#endif

#define CICP_BT709 1
#define CICP_DISPLAY_P3 12

static bool knows(struct bytes file)
{
    return JxlSignatureCheck(file.data, file.size) > JXL_SIG_INVALID;
}

static JxlPixelFormat format_of(const struct image *image, uint32_t channels)
{
    return (JxlPixelFormat){.num_channels = channels,
                            .data_type = image->format == PIXEL_RGBA32F  ? JXL_TYPE_FLOAT
                                         : image->format == PIXEL_RGBA16 ? JXL_TYPE_UINT16
                                                                         : JXL_TYPE_UINT8};
}

static bool read_header(JxlDecoder *decoder, JxlBasicInfo *info, struct picture *picture,
                        struct error *error)
{
    JxlDecoderGetBasicInfo(decoder, info);
    picture->width = (int)MIN(info->xsize, INT32_MAX);
    picture->height = (int)MIN(info->ysize, INT32_MAX);
    picture->bits = (int)info->bits_per_sample;
    picture->orientation = (int)info->orientation;
    /* libjxl holds the frame as planes of floats, and for some files twice. */
    picture->scratch = 32;
    if (info->alpha_bits)
        picture->alpha = info->alpha_premultiplied ? ALPHA_PREMULTIPLIED : ALPHA_STRAIGHT;
    for (size_t i = 0; i < info->num_extra_channels; i++) {
        JxlExtraChannelInfo channel;
        if (JxlDecoderGetExtraChannelInfo(decoder, i, &channel) == JXL_DEC_SUCCESS &&
            channel.type == JXL_CHANNEL_BLACK)
            return picture_refuse(picture, "CMYK", error);
    }
    return true;
}

static void read_icc(JxlDecoder *decoder, struct colour *colour)
{
    size_t size = 0;
    JxlDecoderGetICCProfileSize(PROFILE_OF(decoder, ORIGINAL), &size);
    uint8_t *icc = g_try_malloc(size);
    if (icc &&
        JxlDecoderGetColorAsICCProfile(PROFILE_OF(decoder, ORIGINAL), icc, size) ==
            JXL_DEC_SUCCESS &&
        !colour_set_icc(colour, (struct bytes){icc, size}))
        colour_set_grey_icc(colour, (struct bytes){icc, size});
    g_free(icc);
}

/* A lossy file holds absolute colours, and libjxl cannot convert those back to an ICC profile. It
 * can to that profile's primaries, with sRGB's curve. */
static void ask_for_primaries(JxlDecoder *decoder, const JxlBasicInfo *info, struct colour *colour)
{
    JxlColorEncoding wanted;
    JxlColorEncodingSetToSRGB(&wanted, info->num_color_channels == 1);
    struct primaries own;
    if (colour_adopt_srgb_curve(colour, &own)) {
        wanted.primaries = JXL_PRIMARIES_CUSTOM;
        wanted.white_point = JXL_WHITE_POINT_CUSTOM;
        memcpy(wanted.primaries_red_xy, own.xy[0], sizeof *own.xy);
        memcpy(wanted.primaries_green_xy, own.xy[1], sizeof *own.xy);
        memcpy(wanted.primaries_blue_xy, own.xy[2], sizeof *own.xy);
        memcpy(wanted.white_point_xy, own.xy[3], sizeof *own.xy);
    }
    JxlDecoderSetPreferredColorProfile(decoder, &wanted);
}

/* JPEG XL numbers its named primaries and curves as ITU-T H.273 does, but for P3's white. */
static void read_colour(JxlDecoder *decoder, const JxlBasicInfo *info, struct picture *picture)
{
    JxlColorEncoding own;
    if (JxlDecoderGetColorAsEncodedProfile(PROFILE_OF(decoder, ORIGINAL), &own) !=
        JXL_DEC_SUCCESS) {
        read_icc(decoder, &picture->colour);
        if (!info->uses_original_profile)
            ask_for_primaries(decoder, info, &picture->colour);
        return;
    }
    bool is_grey = own.color_space == JXL_COLOR_SPACE_GRAY;
    bool is_hdr = own.transfer_function == JXL_TRANSFER_FUNCTION_PQ ||
                  own.transfer_function == JXL_TRANSFER_FUNCTION_HLG;
    bool has_d65 = own.white_point == JXL_WHITE_POINT_D65;
    if (!is_hdr && (own.transfer_function == JXL_TRANSFER_FUNCTION_GAMMA ||
                    (!is_grey && (own.primaries == JXL_PRIMARIES_CUSTOM || !has_d65))))
        read_icc(decoder, &picture->colour);
    else
        colour_set_cicp(&picture->colour,
                        is_grey                                        ? CICP_BT709
                        : own.primaries == JXL_PRIMARIES_P3 && has_d65 ? CICP_DISPLAY_P3
                                                                       : (int)own.primaries,
                        (int)own.transfer_function);
    picture->floating =
        info->exponent_bits_per_sample && own.transfer_function == JXL_TRANSFER_FUNCTION_LINEAR;
    if (picture->floating)
        colour_set_linear(&picture->colour, NULL);
}

static bool give_canvas(JxlDecoder *decoder, const struct reading *how, struct picture *picture,
                        struct error *error)
{
    JxlPixelFormat format = format_of(how->target, 4);
    return picture_canvas(picture, how, error) &&
           (JxlDecoderSetImageOutBuffer(decoder, &format, picture->canvas.pixels,
                                        image_extent(&picture->canvas)) == JXL_DEC_SUCCESS ||
            picture_fail(picture, "", error));
}

/* Reads the first frame, or with no target counts them all. */
static bool read_events(JxlDecoder *decoder, const struct reading *how, struct picture *picture,
                        struct error *error)
{
    JxlBasicInfo info = {0};
    for (int frames = 0;;) {
        switch (JxlDecoderProcessInput(decoder)) {
        case JXL_DEC_BASIC_INFO:
            if (!read_header(decoder, &info, picture, error))
                return false;
            break;
        case JXL_DEC_COLOR_ENCODING:
            read_colour(decoder, &info, picture);
            if (!how->target && !info.have_animation)
                return true;
            break;
        case JXL_DEC_FRAME:
            picture->frames = ++frames;
            break;
        case JXL_DEC_NEED_IMAGE_OUT_BUFFER:
            if (!how->target || !give_canvas(decoder, how, picture, error))
                return false;
            break;
        case JXL_DEC_FULL_IMAGE:
        case JXL_DEC_SUCCESS:
            return true;
        default:
            return picture_fail(picture, "", error);
        }
    }
}

static bool open_jxl(struct bytes file, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    JxlDecoder *decoder = JxlDecoderCreate(NULL);
    if (!decoder)
        return picture_fail(picture, "out of memory", error);
    JxlDecoderSubscribeEvents(decoder, JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING |
                                           (how->target ? JXL_DEC_FULL_IMAGE : JXL_DEC_FRAME));
    JxlDecoderSetKeepOrientation(decoder, JXL_TRUE);
    JxlDecoderSetInput(decoder, file.data, file.size);
    bool done = read_events(decoder, how, picture, error);
    JxlDecoderDestroy(decoder);
    return done;
}

const struct decoder decoder_jxl = {.name = "JPEG XL", .knows = knows, .open = open_jxl};

/* The Butteraugli distance that cjxl takes a quality for. */
static float distance_for(int quality)
{
    float value = (float)quality;
    return quality >= 30 ? 0.1F + (100 - value) * 0.09F
                         : 53.0F / 3000 * value * value - 1.15F * value + 25;
}

static bool add_header(JxlEncoder *encoder, const struct encoding *job)
{
    JxlBasicInfo info;
    JxlEncoderInitBasicInfo(&info);
    info.xsize = (uint32_t)job->image->width;
    info.ysize = (uint32_t)job->image->height;
    info.bits_per_sample = job->image->format == PIXEL_RGBA16 ? 16 : 8;
    info.num_extra_channels = job->image->alpha != ALPHA_OPAQUE;
    info.alpha_bits = info.num_extra_channels * info.bits_per_sample;
    info.uses_original_profile = job->how->options.lossless;
    JxlColorEncoding srgb;
    JxlColorEncodingSetToSRGB(&srgb, JXL_FALSE);
    const char *xmp = job->original->xmp;
    return (!xmp || !JxlEncoderUseBoxes(encoder)) && !JxlEncoderSetBasicInfo(encoder, &info) &&
           !(job->icc.size ? JxlEncoderSetICCProfile(encoder, job->icc.data, job->icc.size)
                           : JxlEncoderSetColorEncoding(encoder, &srgb)) &&
           (!xmp ||
            !JxlEncoderAddBox(encoder, "xml ", (const uint8_t *)xmp, strlen(xmp), JXL_FALSE));
}

/* Packs an opaque image to three channels, in place. */
static bool add_frame(JxlEncoder *encoder, const struct encoding *job)
{
    const struct image *image = job->image;
    const struct encoder_options *options = &job->how->options;
    JxlPixelFormat format = format_of(image, image->alpha == ALPHA_OPAQUE ? 3 : 4);
    size_t count = (size_t)image->width * (size_t)image->height,
           stride = pixel_format_size(image->format), size = stride / 4 * format.num_channels;
    for (size_t i = 0; size < stride && i < count; i++)
        memmove(image->pixels + i * size, image->pixels + i * stride, size);
    JxlEncoderFrameSettings *settings = JxlEncoderFrameSettingsCreate(encoder, NULL);
    return !JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_EFFORT,
                                             options->effort) &&
           !(options->lossless
                 ? JxlEncoderSetFrameLossless(settings, JXL_TRUE)
                 : JxlEncoderSetFrameDistance(settings, distance_for(options->quality))) &&
           !JxlEncoderAddImageFrame(settings, &format, image->pixels, count * size);
}

static bool write_output(JxlEncoder *encoder, const struct encoding *job, struct error *error)
{
    JxlEncoderCloseInput(encoder);
    for (JxlEncoderStatus status = JXL_ENC_NEED_MORE_OUTPUT; status != JXL_ENC_SUCCESS;) {
        uint8_t chunk[1 << 16], *end = chunk;
        status = JxlEncoderProcessOutput(encoder, &end, &(size_t){sizeof chunk});
        if (status == JXL_ENC_ERROR)
            return encoding_fail(job, "", error);
        if (write(job->fd, chunk, (size_t)(end - chunk)) != end - chunk)
            return encoding_fail(job, strerror(errno), error);
    }
    return true;
}

bool jxl_encode(const struct encoding *job, struct error *error)
{
    JxlEncoder *encoder = JxlEncoderCreate(NULL);
    if (!encoder)
        return encoding_fail(job, "out of memory", error);
    bool done = add_header(encoder, job) && add_frame(encoder, job)
                    ? write_output(encoder, job, error)
                    : encoding_fail(job, "", error);
    JxlEncoderDestroy(encoder);
    return done;
}
