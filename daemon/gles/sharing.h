/* dma-bufs as textures, and fences for what has been drawn to them. */
#pragma once

#include "gles/context.h"
#include "gles/textures.h"
#include "plan/executor.h"

/* Fills in the executor's render node and its list of layouts, which the caller frees. */
void sharing_describe(const struct gl_context *gl, struct executor *executor);

/* Imports a dma-buf as a new texture, which the caller attaches to the image. NULL on failure. */
struct texture *sharing_import(const struct gl_context *gl, const struct image *image,
                               struct error *error);

/* Flushes, and returns a sync_file for all that has been drawn. -1 if the driver has none. */
int sharing_export_fence(const struct gl_context *gl);
