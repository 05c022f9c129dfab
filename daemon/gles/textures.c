#include "gles/textures.h"

#include "base/counters.h"
#include "gles/context.h"

#include <limits.h>
#include <stdlib.h>

static void destroy_texture(struct cache_entry *entry)
{
    struct texture *texture = container_of(entry, struct texture, entry);
    glDeleteFramebuffers(1, &texture->framebuffer);
    glDeleteTextures(1, &texture->id);
    free(texture);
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
}

struct texture *texture_take(struct textures *textures, GLenum format, int width, int height,
                             struct error *error)
{
    if (width > textures->max_side || height > textures->max_side) {
        error_set(error, ERROR_LIMIT,
                  "this needs a %dx%d texture, past the GPU's limit of %d a side (the cpu backend "
                  "has no such limit)",
                  width, height, textures->max_side);
        return NULL;
    }
    uint64_t key = (uint64_t)format << 48 | (uint64_t)width << 24 | (uint64_t)height;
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
    return status == GL_FRAMEBUFFER_COMPLETE ||
           fail(error, ERROR_INTERNAL, "the driver cannot draw to a texture (0x%04x)", status);
}

/* GL counts a stride in texels. Rows at any other stride go one at a time. */
static int rows_at_once(const struct image *image, struct rect rect, GLenum row_length)
{
    bool whole = image->stride % 4 == 0 && image->stride <= INT_MAX / (size_t)image->height;
    glPixelStorei(row_length, whole ? (GLint)(image->stride / 4) : 0);
    return whole ? rect_height(rect) : 1;
}

void texture_upload(struct texture *texture, const struct image *image, struct rect rect)
{
    int texels = texels_per_pixel(image), rows = rows_at_once(image, rect, GL_UNPACK_ROW_LENGTH);
    bool swapped = image->format == PIXEL_BGRA8;
    bool opaque = image->alpha == ALPHA_OPAQUE && image->format <= PIXEL_BGRA8;
    glBindTexture(GL_TEXTURE_2D, texture->id);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, swapped ? GL_BLUE : GL_RED);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_B, swapped ? GL_RED : GL_BLUE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A, opaque ? GL_ONE : GL_ALPHA);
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
