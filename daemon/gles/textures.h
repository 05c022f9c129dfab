/* Textures that are reused from job to job, and moving an image's bytes in and out of them. */
#pragma once

#include "base/cache.h"
#include "image/image.h"

#include <GLES3/gl3.h>

struct texture {
    struct cache_entry entry;
    LIST_ENTRY(texture) attached;
    struct attachment *owner; /* the attachment that holds this texture, or NULL */
    GLenum format;            /* 0 for an imported dma-buf */
    GLuint id;
    GLuint framebuffer; /* made when it is first drawn to */
    int width, height;
    int planes; /* the layers of an array texture, or 0 for a plain one */
};

/* How a texture holds an image's bytes. */
enum carriage {
    CARRY_COLOURS, /* an 8-bit picture as colours, to be sampled */
    CARRY_WORDS,   /* to be read as 32-bit words */
    CARRY_OUTPUT,  /* to be drawn to: four bytes as colours, and more as four integers */
};

/* In texels: roomy textures come in steps of this size, so that an animated blur reuses them. */
#define SIZE_STEP 256

static inline int roomy_side(int side)
{
    return divide_up(side, SIZE_STEP) * SIZE_STEP;
}

struct textures {
    struct cache cache;
    LIST_HEAD(, texture) attached;
    int max_side;
};

static inline GLenum texture_target(const struct texture *texture)
{
    return texture->planes ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
}

/* The size of one texel, in bytes. */
size_t texel_size(GLenum format);

void textures_init(struct textures *textures);
void textures_finish(struct textures *textures);

/* Takes a texture from the cache, or makes one, and binds it to the active unit. Its contents are
 * whatever its last user left. */
struct texture *texture_take(struct textures *textures, GLenum format, int width, int height,
                             struct error *error);
/* Like texture_take, but an array texture unless `planes` is 0. */
struct texture *texture_take_planes(struct textures *textures, GLenum format, int width, int height,
                                    int planes, struct error *error);
/* Like texture_take, but the texture may be larger than was asked for. */
struct texture *texture_take_roomy(struct textures *textures, GLenum format, int width, int height,
                                   struct error *error);
/* Takes a texture that can hold the image's bytes, one pixel to a texel. */
struct texture *texture_take_for(struct textures *textures, const struct image *image,
                                 enum carriage carriage, struct error *error);
/* Gives a texture back to the cache. Accepts NULL. */
void texture_put(struct textures *textures, struct texture *texture);

/* Destroys a texture that is not in the cache. Accepts NULL. */
void texture_destroy(struct texture *texture);

/* Gives the texture to `owner`, until the attachment is detached or `textures` is finished. Accepts
 * a NULL texture. */
void texture_attach(struct textures *textures, struct texture *texture, struct attachment *owner);

bool texture_draw_to(struct texture *texture, struct error *error);
/* Copies `from`'s first texels over `rect` of `to`, which has the same format. */
bool texture_paste(struct texture *to, struct rect rect, struct texture *from, struct error *error);

/* Binds the texture, and fills `rect` of it from `pixels`, whose rows GL has been told about.
 * Samples of colours then come in RGBA order, with alpha 1 if the image is opaque. */
void texture_fill(const struct texture *texture, const struct image *image, struct rect rect,
                  const void *pixels);
/* Reads `rect` of the texture that is being drawn to into `pixels`. Returns false, and has done
 * nothing, if the driver cannot give the pixels in the image's layout. */
bool texture_read(const struct texture *texture, struct rect rect, void *pixels);

/* These two transfers wait for the driver. transfers.h has ones that do not. */
void texture_upload(const struct texture *texture, const struct image *image, struct rect rect);
bool texture_download(const struct texture *texture, const struct image *image, struct rect rect,
                      struct error *error);
