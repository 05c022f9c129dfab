/* Between pictures and libblurd's buffers. */
#pragma once

#include "pictures/picture.h"

#include <blurd.h>

size_t picture_pixel_size(enum blurd_format format);

/* `memory` starts at the layout's offset 0. */
void picture_write(struct picture picture, const struct blurd_layout *layout, void *memory);
struct picture picture_read(const struct blurd_layout *layout, const void *memory);

/* Aborts on failure. */
struct blurd_buffer *picture_upload(struct blurd *blurd, struct picture picture,
                                    enum blurd_format format, enum blurd_alpha alpha);
struct picture picture_download(const struct blurd_buffer *buffer);

/* Both go through the daemon's codec, and abort on failure. */
struct picture picture_load(struct blurd *blurd, const char *path);
void picture_save(struct blurd *blurd, struct picture picture, const char *path);
/* Red and green, as a .flo file. */
void picture_save_flo(struct picture picture, const char *path);
