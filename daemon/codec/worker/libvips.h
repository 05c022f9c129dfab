/* What the decoders and encoders that use libvips share. */
#pragma once

#include "codec/worker/picture.h"

/* From 8.16 on, libvips defines this itself. */
#if VIPS_MAJOR_VERSION == 8 && VIPS_MINOR_VERSION < 16
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VipsImage, g_object_unref)
#endif

/* Starts libvips. Call it before the process is confined. */
bool libvips_init(bool loads_modules, struct error *error);
/* Which loaders and savers libvips has depends on how it was built. */
bool libvips_has_operation(const char *name);

/* Replaces *image by the result of a libvips call that wrote `next`. */
bool libvips_advance(VipsImage **image, VipsImage **next, int status);
/* Replaces *image by the result of an operation on it. The caller declares `VipsImage *next`. */
#define APPLY(image, operation, ...) \
    libvips_advance(image, &next, operation(*(image), &next, __VA_ARGS__))

/* Wraps an image for libvips, without copying or owning its pixels. Returns NULL on failure. */
VipsImage *libvips_wrap(const struct image *image);
/* Computes `image` into memory of its size and format. */
bool libvips_pull(VipsImage *image, const struct image *to);

typedef int libvips_loader(void *data, size_t size, VipsImage **image, ...);

/* Does a decoder's `open` with a libvips loader. With a target, the pipeline gives RGBA in the
 * target's format. */
bool libvips_open(libvips_loader *load, struct bytes file, const struct reading *how,
                  struct picture *picture, struct error *error);
/* Extends the picture's pipeline to give RGBA in the target's format. */
bool libvips_to_rgba(struct picture *picture, const struct reading *how);
