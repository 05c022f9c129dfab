#include "gles/textures.h"

#include "base/counters.h"
#include "gles/context.h"

#include <limits.h>
#include <stdlib.h>

/* Roomy textures come in steps of this size, so that an animated blur reuses them. */
#define SIZE_STEP 256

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

static uint64_t key_of(GLenum format, int width, int height)
{
    return (uint64_t)format << 48 | (uint64_t)width << 24 | (uint64_t)height;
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
    if (width > textures->max_side || height > textures->max_side) {
        error_set(error, ERROR_LIMIT,
                  "this needs a %dx%d texture, past the GPU's limit of %d a side", width, height,
                  textures->max_side);
        return NULL;
    }
    uint64_t key = key_of(format, width, height);
    struct cache_entry *entry = cache_take(&textures->cache, key);
    if (entry) {
        struct texture *texture = container_of(entry, struct texture, entry);
        glBindTexture(GL_TEXTURE_2D, texture->id);
        return texture;
    }

    struct texture *texture = malloc(sizeof *texture);
    if (!texture) {
        error_set_memory(error);
        return NULL;
    }
    size_t texel = format == GL_RGBA8 ? 4 : format == GL_RGBA32F ? 16 : 8;
    *texture = (struct texture){
        .entry = {.key = key, .bytes = texel * (size_t)width * (size_t)height},
        .format = format,
        .width = width,
        .height = height,
    };
    glGenTextures(1, &texture->id);
    glBindTexture(GL_TEXTURE_2D, texture->id);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, width, height);
    if (!gl_check(error)) {
        destroy_texture(&texture->entry);
        return NULL;
    }
    counters.image_allocations++;
    return texture;
}

/* Only roomy ones, or a texture that some pass needs at its exact size would be away. */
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
        cache_take_fitting(&textures->cache, has_room, key_of(format, width, height));
    if (!entry)
        return texture_take(textures, format, divide_up(width, SIZE_STEP) * SIZE_STEP,
                            divide_up(height, SIZE_STEP) * SIZE_STEP, error);
    struct texture *texture = container_of(entry, struct texture, entry);
    glBindTexture(GL_TEXTURE_2D, texture->id);
    return texture;
}

struct texture *texture_take_for(struct textures *textures, const struct image *image,
                                 struct error *error)
{
    return texture_take(textures, GL_RGBA8, image->width * texels_per_pixel(image), image->height,
                        error);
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

/* GL counts a stride in texels. Rows at any other stride go one at a time. */
static int rows_at_once(const struct image *image, struct rect rect, GLenum row_length)
{
    bool whole = !image->flipped && image->stride % 4 == 0 &&
                 image->stride <= INT_MAX / (size_t)image->height;
    glPixelStorei(row_length, whole ? (GLint)(image->stride / 4) : 0);
    return whole ? rect_height(rect) : 1;
}

void texture_bind_for(const struct texture *texture, const struct image *image)
{
    bool swapped = image->format == PIXEL_BGRA8;
    bool opaque = image->alpha == ALPHA_OPAQUE && pixel_format_has_bytes(image->format);
    glBindTexture(GL_TEXTURE_2D, texture->id);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, swapped ? GL_BLUE : GL_RED);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_B, swapped ? GL_RED : GL_BLUE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A, opaque ? GL_ONE : GL_ALPHA);
}

void texture_upload(struct texture *texture, const struct image *image, struct rect rect)
{
    int texels = texels_per_pixel(image), rows = rows_at_once(image, rect, GL_UNPACK_ROW_LENGTH);
    texture_bind_for(texture, image);
    for (int y = rect.y.start; y < rect.y.end; y += rows)
        glTexSubImage2D(GL_TEXTURE_2D, 0, rect.x.start * texels, y, rect_width(rect) * texels, rows,
                        GL_RGBA, GL_UNSIGNED_BYTE, image_at(image, rect.x.start, y));
}

void texture_download(const struct image *image, struct rect rect)
{
    int texels = texels_per_pixel(image), rows = rows_at_once(image, rect, GL_PACK_ROW_LENGTH);
    for (int y = rect.y.start; y < rect.y.end; y += rows)
        glReadPixels(rect.x.start * texels, y, rect_width(rect) * texels, rows, GL_RGBA,
                     GL_UNSIGNED_BYTE, image_at(image, rect.x.start, y));
}
