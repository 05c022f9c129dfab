/* Reads AVIF and HEIC with libheif. libvips would pass over their colour and alpha modes. */
#include "codec/worker/picture.h"
#include "codec/worker/samples.h"

#include <libheif/heif.h>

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

/* libheif sees only the still pictures beside a sequence, so a sequence's frames are counted from
 * its table of sample sizes. */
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

/* Whether each of the file's pictures is coded without chroma, by its decoder's configuration. */
static bool is_monochrome(struct bytes file)
{
    struct bytes boxes = find_box(file, "ipco");
    int greys = 0, all = 0;
    for (size_t at = 8; at + 8 < boxes.size; at += MAX(bytes_number(boxes, at, 4), 8)) {
        bool is_av1 = bytes_have(boxes, at + 4, "av1C"),
             is_hevc = bytes_have(boxes, at + 4, "hvcC");
        all += is_av1 || is_hevc;
        greys += (is_av1 && bytes_number(boxes, at + 10, 1) & 0x10) ||
                 (is_hevc && !(bytes_number(boxes, at + 24, 1) & 3));
    }
    return greys && greys == all;
}

static void copy_plane(const struct heif_image *image, enum heif_channel plane, bool is_limited,
                       const struct image *canvas)
{
    int stride, bits = heif_image_get_bits_per_pixel_range(image, plane);
    const uint8_t *row = heif_image_get_plane_readonly(image, plane, &stride);
    float black = is_limited ? ldexpf(16, bits - 8) : 0,
          range = is_limited ? ldexpf(219, bits - 8) : ldexpf(1, bits) - 1;
    bool covers = row && heif_image_get_width(image, plane) >= canvas->width &&
                  heif_image_get_height(image, plane) >= canvas->height;
    for (int y = 0; y < canvas->height; y++) {
        const uint8_t *own = covers ? row + (ptrdiff_t)y * stride : NULL;
        for (int x = 0; x < canvas->width; x++)
            sample_set(canvas, x, y, plane == heif_channel_Alpha ? 3 : GREY,
                       own ? ((float)(bits > 8 ? ((const uint16_t *)own)[x] : own[x]) - black) /
                                 range
                           : 1);
    }
}

/* libheif may put the tiles of a grid together as RGB, with each grey copied as it is. */
static enum heif_channel grey_plane(const struct heif_image *image)
{
    return heif_image_has_channel(image, heif_channel_Y) ? heif_channel_Y : heif_channel_G;
}

/* libheif converts grey to RGB as if its range were always full, so grey is taken as it is coded.
 */
static void copy_grey(const struct heif_image_handle *handle, const struct heif_image *image,
                      const struct image *canvas)
{
    struct heif_color_profile_nclx *codes = NULL;
    if (heif_image_handle_get_nclx_color_profile(handle, &codes).code)
        heif_image_get_nclx_color_profile(image, &codes);
    copy_plane(image, grey_plane(image), codes && !codes->full_range_flag, canvas);
    copy_plane(image, heif_channel_Alpha, false, canvas);
    heif_nclx_color_profile_free(codes);
}

static bool decode(const struct heif_image_handle *handle, bool is_grey, const struct reading *how,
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
    struct heif_error status =
        heif_decode_image(handle, &image, is_grey ? heif_colorspace_undefined : heif_colorspace_RGB,
                          is_grey ? heif_chroma_undefined : chroma, NULL);
    if (status.code)
        return picture_fail(picture, status.message, error);
    enum heif_channel plane = is_grey ? grey_plane(image) : heif_channel_interleaved;
    bool done = heif_image_get_width(image, plane) >= picture->width &&
                        heif_image_get_height(image, plane) >= picture->height
                    ? picture_canvas(picture, how, error)
                    : picture_fail(picture, "its picture is smaller than its header says", error);
    if (done && is_grey)
        copy_grey(handle, image, &picture->canvas);
    else if (done)
        copy_pixels(image, channels, &picture->canvas);
    heif_image_release(image);
    return done;
}

static bool read_image(const struct heif_image_handle *handle, struct bytes file,
                       const struct reading *how, struct picture *picture, struct error *error)
{
    picture->width = heif_image_handle_get_width(handle);
    picture->height = heif_image_handle_get_height(handle);
    picture->bits = max_int(heif_image_handle_get_luma_bits_per_pixel(handle), 8);
    picture->scratch = picture->bits > 8 ? 16 : 8;
    if (heif_image_handle_has_alpha_channel(handle))
        picture->alpha =
            heif_image_handle_is_premultiplied_alpha(handle) ? ALPHA_PREMULTIPLIED : ALPHA_STRAIGHT;
    read_colour(handle, &picture->colour);
    return !how->target || decode(handle, is_monochrome(file), how, picture, error);
}

/* Returns the photo's depth map, which the caller releases, or NULL if it has none. */
static struct heif_image_handle *find_depth(const struct heif_image_handle *photo,
                                            struct depth_coding *depth)
{
    heif_item_id id;
    struct heif_image_handle *map = NULL;
    if (!heif_image_handle_get_list_of_depth_image_IDs(photo, &id, 1) ||
        heif_image_handle_get_depth_image_handle(photo, id, &map).code)
        return NULL;
    depth->kind = DEPTH_DISPARITY;
    const struct heif_depth_representation_info *info;
    if (!heif_image_handle_get_depth_image_representation_info(map, id, &info))
        return map;
    if (info->depth_representation_type == heif_depth_representation_type_uniform_Z)
        *depth = (struct depth_coding){DEPTH_DISTANCE, info->has_z_near ? info->z_near : 0,
                                       info->has_z_far ? info->z_far : 0};
    heif_depth_representation_info_free(info);
    return map;
}

/* Returns an iPhone photo's gain map, which the caller releases, or NULL if it has none. */
static struct heif_image_handle *find_gain_map(const struct heif_image_handle *photo,
                                               struct bytes file, struct gain_map *gain)
{
    heif_item_id ids[16];
    int count = heif_image_handle_get_list_of_auxiliary_image_IDs(photo, 0, ids, COUNT_OF(ids));
    for (int i = 0; i < count; i++) {
        struct heif_image_handle *map = NULL;
        const char *type = NULL;
        bool is_gain = !heif_image_handle_get_auxiliary_image_handle(photo, ids[i], &map).code &&
                       !heif_image_handle_get_auxiliary_type(map, &type).code &&
                       strcmp(type, "urn:com:apple:photo:2020:aux:hdrgainmap") == 0;
        free((char *)type);
        if (is_gain && gain_map_read_apple(gain, file))
            return map;
        heif_image_handle_release(map);
    }
    return NULL;
}

static bool read_part(const struct heif_image_handle *photo, struct bytes file,
                      const struct reading *how, struct picture *picture, struct error *error)
{
    struct heif_image_handle *depth = find_depth(photo, &picture->depth),
                             *gain = find_gain_map(photo, file, &picture->gain);
    const struct heif_image_handle *parts[] = {
        [PART_MAIN] = photo, [PART_DEPTH] = depth, [PART_GAIN_MAP] = gain};
    picture->part = parts[how->part] ? how->part : PART_MAIN;
    picture->extras = gain ? "gain map" : NULL;
    bool done = read_image(parts[picture->part], file, how, picture, error);
    heif_image_handle_release(depth);
    heif_image_handle_release(gain);
    return done;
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
    bool done = !status.code ? read_part(handle, file, how, picture, error)
                : has_brand(file, "msf1") && !has_brand(file, "mif1")
                    ? picture_refuse(picture, "a sequence with no still picture", error)
                    : picture_fail(picture, status.message, error);
    heif_image_handle_release(handle);
    heif_context_free(context);
    g_free(copy);
    return done;
}

const struct decoder decoder_heif = {.name = "AVIF, HEIC", .knows = knows, .open = open_heif};
