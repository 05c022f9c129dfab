/* BlurHash and ThumbHash: a picture's lowest frequencies, as a short text. */
#pragma once

#include "image/image.h"

/* The image is RGBA8 with straight alpha, and at most PLACEHOLDER_SIDE a side. */
bool placeholder_encode(const struct image *image, struct writing how, int fd, struct error *error);
