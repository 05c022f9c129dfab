/* The cache of textures, and synchronous uploads and downloads. */
#include "gles/textures.h"

#include "base/counters.h"
#include "gles/context.h"

#include <GLES2/gl2ext.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The formats in use. Only those that carry an image's bytes have a layout in memory. */
static const struct texel_format {
    GLenum sized, channels, type;
    size_t size;
} texel_formats[] = {
    {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    {GL_R8, GL_RED, GL_UNSIGNED_BYTE, 1},
    {GL_RG8, GL_RG, GL_UNSIGNED_BYTE, 2},
    {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4},
    {GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, 8},
    {GL_RGBA16UI, GL_RGBA_INTEGER, GL_UNSIGNED_SHORT, 8},
    {GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, 16},
    {GL_RGBA16_EXT, .size = 8},
    {GL_RGBA16F, .size = 8},
    {GL_RGBA32F, .size = 16},
    {GL_R32F, .size = 4},
    {GL_R16F, .size = 2},
    {GL_RGB10_A2, .size = 4},
};

static const struct texel_format *texel_format(GLenum sized)
{
    const struct texel_format *format = texel_formats;
    while (format->sized != sized)
        format++;
    return format;
}

size_t texel_size(GLenum format)
{
    return texel_format(format)->size;
}

void texture_destroy(struct texture *texture)
{
    if (!texture)
        return;
    if (texture->owner) {
        texture->owner->handle = NULL;
        LIST_REMOVE(texture, attached);
    }
    glDeleteFramebuffers(1, &texture->framebuffer);
    glDeleteTextures(1, &texture->id);
    free(texture);
}

static void destroy_texture(struct cache_entry *entry)
{
    texture_destroy(container_of(entry, struct texture, entry));
}

static uint64_t key_of(GLenum format, int width, int height, int planes)
{
    return (uint64_t)(texel_format(format) - texel_formats) << 56 | (uint64_t)planes << 48 |
           (uint64_t)width << 24 | (uint64_t)height;
}

void textures_init(struct textures *textures)
{
    cache_init(&textures->cache, destroy_texture);
    GLint viewport[2];
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &textures->max_side);
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
    textures->max_side = min_int(textures->max_side, min_int(viewport[0], viewport[1]));
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
}

void textures_finish(struct textures *textures)
{
    cache_finish(&textures->cache);
    for (struct texture *texture = LIST_FIRST(&textures->attached), *next; texture;
         texture = next) {
        next = LIST_NEXT(texture, attached);
        texture_destroy(texture);
    }
}

void texture_attach(struct textures *textures, struct texture *texture, struct attachment *owner)
{
    if (!texture)
        return;
    texture->owner = owner;
    owner->handle = texture;
    LIST_INSERT_HEAD(&textures->attached, texture, attached);
}

struct texture *texture_take(struct textures *textures, GLenum format, int width, int height,
                             struct error *error)
{
    return texture_take_planes(textures, format, width, height, 0, error);
}

struct texture *texture_take_planes(struct textures *textures, GLenum format, int width, int height,
                                    int planes, struct error *error)
{
    if (width > textures->max_side || height > textures->max_side) {
        error_set(error, ERROR_LIMIT,
                  "this needs a %dx%d texture, past the GPU's limit of %d a side", width, height,
                  textures->max_side);
        return NULL;
    }
    uint64_t key = key_of(format, width, height, planes);
    struct cache_entry *entry = cache_take(&textures->cache, key);
    if (entry) {
        struct texture *texture = container_of(entry, struct texture, entry);
        glBindTexture(texture_target(texture), texture->id);
        return texture;
    }

    struct texture *texture = malloc(sizeof *texture);
    if (!texture) {
        error_set_memory(error);
        return NULL;
    }
    size_t texel = texel_size(format) * (size_t)max_int(planes, 1);
    *texture = (struct texture){
        .entry = {.key = key, .bytes = texel * (size_t)width * (size_t)height},
        .format = format,
        .width = width,
        .height = height,
        .planes = planes,
    };
    glGenTextures(1, &texture->id);
    glBindTexture(texture_target(texture), texture->id);
    if (planes)
        glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, format, width, height, planes);
    else
        glTexStorage2D(GL_TEXTURE_2D, 1, format, width, height);
    if (!gl_check(error)) {
        destroy_texture(&texture->entry);
        return NULL;
    }
    counters.image_allocations++;
    return texture;
}

/* Accepts only textures of roomy sizes. Any other may be needed by some pass at its exact size. */
static bool has_room(uint64_t has, uint64_t wanted)
{
    uint64_t width = has >> 24 & 0xffffff, height = has & 0xffffff;
    return has >> 48 == wanted >> 48 && width % SIZE_STEP == 0 && height % SIZE_STEP == 0 &&
           width >= (wanted >> 24 & 0xffffff) && height >= (wanted & 0xffffff);
}

struct texture *texture_take_roomy(struct textures *textures, GLenum format, int width, int height,
                                   struct error *error)
{
    struct cache_entry *entry =
        cache_take_fitting(&textures->cache, has_room, key_of(format, width, height, 0));
    if (!entry)
        return texture_take(textures, format, roomy_side(width), roomy_side(height), error);
    struct texture *texture = container_of(entry, struct texture, entry);
    glBindTexture(GL_TEXTURE_2D, texture->id);
    return texture;
}

struct texture *texture_take_for(struct textures *textures, const struct image *image,
                                 enum carriage carriage, struct error *error)
{
    size_t size = pixel_format_size(image->format);
    GLenum format = size == 16                ? GL_RGBA32UI
                    : size < 4                ? size == 1 ? GL_R8 : GL_RG8
                    : carriage == CARRY_WORDS ? size == 8 ? GL_RG32UI : GL_R32UI
                    : size == 8               ? GL_RGBA16UI
                                              : GL_RGBA8;
    return texture_take(textures, format, image->width, image->height, error);
}

void texture_put(struct textures *textures, struct texture *texture)
{
    if (texture)
        cache_put(&textures->cache, &texture->entry);
}

bool texture_draw_to(struct texture *texture, struct error *error)
{
    if (texture->framebuffer) {
        glBindFramebuffer(GL_FRAMEBUFFER, texture->framebuffer);
        return true;
    }
    glGenFramebuffers(1, &texture->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, texture->framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture->id, 0);
    GLenum status = glCheckFramebufferStatus(GL_FRAMEBUFFER);
    if (status == GL_FRAMEBUFFER_COMPLETE)
        return true;
    glDeleteFramebuffers(1, &texture->framebuffer);
    texture->framebuffer = 0;
    return fail(error, ERROR_UNSUPPORTED,
                "the driver cannot draw to an image of this format (0x%04x)", status);
}

bool texture_paste(struct texture *to, struct rect rect, struct texture *from, struct error *error)
{
    if (!texture_draw_to(from, error) || !texture_draw_to(to, error))
        return false;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from->framebuffer);
    glBlitFramebuffer(0, 0, rect_width(rect), rect_height(rect), rect.x.start, rect.y.start,
                      rect.x.end, rect.y.end, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    return true;
}

/* Sets GL's row length, and returns how many rows one call can move. GL counts a stride in texels,
 * so rows at any other stride go one at a time. */
static int rows_at_once(const struct image *image, struct rect rect, GLenum row_length)
{
    size_t size = pixel_format_size(image->format);
    bool all_rows = size && !image->flipped && image->stride % size == 0 &&
                    image->stride <= INT_MAX / (size_t)image->height;
    glPixelStorei(row_length, all_rows ? (GLint)(image->stride / size) : 0);
    return all_rows ? rect_height(rect) : 1;
}

void texture_fill(const struct texture *texture, const struct image *image, struct rect rect,
                  const void *pixels)
{
    glBindTexture(GL_TEXTURE_2D, texture->id);
    if (texture->format == GL_RGBA8) {
        bool swapped = format_info(image->format)->blue_first;
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, swapped ? GL_BLUE : GL_RED);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_B, swapped ? GL_RED : GL_BLUE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A,
                        image->alpha == ALPHA_OPAQUE ? GL_ONE : GL_ALPHA);
    }
    const struct texel_format *format = texel_format(texture->format);
    glTexSubImage2D(GL_TEXTURE_2D, 0, rect.x.start, rect.y.start, rect_width(rect),
                    rect_height(rect), format->channels, format->type, pixels);
}

bool texture_read(const struct texture *texture, struct rect rect, void *pixels)
{
    const struct texel_format *format = texel_format(texture->format);
    GLint type = (GLint)format->type, channels = (GLint)format->channels;
    if (format->type == GL_UNSIGNED_SHORT || format->size < 4) {
        glGetIntegerv(GL_IMPLEMENTATION_COLOR_READ_TYPE, &type);
        glGetIntegerv(GL_IMPLEMENTATION_COLOR_READ_FORMAT, &channels);
    }
    if (type != (GLint)format->type || channels != (GLint)format->channels)
        return false;
    glReadPixels(rect.x.start, rect.y.start, rect_width(rect), rect_height(rect), format->channels,
                 format->type, pixels);
    return true;
}

void texture_upload(const struct texture *texture, const struct image *image, struct rect rect)
{
    int rows = rows_at_once(image, rect, GL_UNPACK_ROW_LENGTH);
    for (int y = rect.y.start; y < rect.y.end; y += rows)
        texture_fill(texture, image, (struct rect){rect.x, {y, y + rows}},
                     image_at(image, rect.x.start, y));
}

/* Reads back in a wide format that every driver supports, and narrows it: 16-bit integers come as
 * 32-bit ones, and bytes four to a pixel. */
static bool download_widened(const struct image *image, struct rect rect, struct error *error)
{
    bool bytes = pixel_format_has_bytes(image->format);
    size_t wide_size = bytes ? 1 : 4, size = bytes ? 1 : 2;
    int channels = format_info(image->format)->channels;
    unsigned char *wide = calloc((size_t)rect_area(rect) + 1, 4 * wide_size), *from = wide;
    if (!wide)
        return fail_memory(error);
    glPixelStorei(GL_PACK_ROW_LENGTH, 0);
    glReadPixels(rect.x.start, rect.y.start, rect_width(rect), rect_height(rect),
                 bytes ? GL_RGBA : GL_RGBA_INTEGER, bytes ? GL_UNSIGNED_BYTE : GL_UNSIGNED_INT,
                 wide);
    for (int y = rect.y.start; y < rect.y.end; y++) {
        unsigned char *to = image_at(image, rect.x.start, y);
        for (int i = 0; i < 4 * rect_width(rect); i++, from += wide_size) {
            if (i % 4 < channels)
                to = mempcpy(to, from, size);
        }
    }
    free(wide);
    return true;
}

bool texture_download(const struct texture *texture, const struct image *image, struct rect rect,
                      struct error *error)
{
    int rows = rows_at_once(image, rect, GL_PACK_ROW_LENGTH);
    for (int y = rect.y.start; y < rect.y.end; y += rows) {
        if (!texture_read(texture, (struct rect){rect.x, {y, y + rows}},
                          image_at(image, rect.x.start, y)))
            return download_widened(image, rect, error);
    }
    return true;
}
