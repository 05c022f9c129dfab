/* Textures that are reused from job to job, and moving an image's bytes in and out of them. */
#pragma once

#include "base/cache.h"
#include "image/image.h"

#include <GLES3/gl3.h>

struct texture {
    struct cache_entry entry;
    LIST_ENTRY(texture) attached;
    struct attachment *owner; /* or NULL */
    GLenum format;            /* 0 if it is imported */
    GLuint id;
    GLuint framebuffer; /* made when it is first drawn to */
    int width, height;
};

struct textures {
    struct cache cache;
    LIST_HEAD(, texture) attached;
    int max_side;
};

void textures_init(struct textures *textures);
void textures_finish(struct textures *textures);

/* Its contents are whatever its last user left. It is bound to the active unit. */
struct texture *texture_take(struct textures *textures, GLenum format, int width, int height,
                             struct error *error);
/* The same, but it may be larger. */
struct texture *texture_take_roomy(struct textures *textures, GLenum format, int width, int height,
                                   struct error *error);
/* One that holds the image's bytes. */
struct texture *texture_take_for(struct textures *textures, const struct image *image,
                                 struct error *error);
/* Accepts NULL. */
void texture_put(struct textures *textures, struct texture *texture);

/* For one that is not in the cache. Accepts NULL. */
void texture_destroy(struct texture *texture);

/* It stays the attachment's until one of the two, or `textures`, ends. Accepts NULL. */
void texture_attach(struct textures *textures, struct texture *texture, struct attachment *owner);

bool texture_draw_to(struct texture *texture, struct error *error);

/* An image's bytes go into an RGBA8 texture as they are, so a wide pixel takes several texels. */
static inline int texels_per_pixel(const struct image *image)
{
    return (int)pixel_format_size(image->format) / 4;
}

/* Samples of an 8-bit image then come in RGBA order, with alpha 1 if it is opaque. */
void texture_bind_for(const struct texture *texture, const struct image *image);
/* This and the next wait for the driver; transfers.h has the ones that do not. */
void texture_upload(struct texture *texture, const struct image *image, struct rect rect);
/* From the texture that is being drawn to. */
void texture_download(const struct image *image, struct rect rect);
