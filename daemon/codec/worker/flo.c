/* Checks a .flo file's header and size. */
#include "codec/worker/flo.h"

#include <string.h>

#define HEADER_BYTES 12

bool flo_is(struct bytes file)
{
    return file.size >= 4 && memcmp(file.data, "PIEH", 4) == 0;
}

bool flo_open(struct bytes file, struct image *image, struct error *error)
{
    int32_t size[2];
    if (file.size < HEADER_BYTES)
        return fail(error, ERROR_IMAGE, "the .flo file is truncated in its header");
    memcpy(size, (const char *)file.data + 4, sizeof size);
    if (!image_check_size("the .flo file", size[0], size[1], error))
        return false;
    *image = image_packed(size[0], size[1], PIXEL_RG32F, ALPHA_OPAQUE);
    image->pixels = (unsigned char *)file.data + HEADER_BYTES;
    size_t needed = HEADER_BYTES + image_extent(image);
    if (file.size != needed)
        return fail(
            error, ERROR_IMAGE, "the .flo file is %s: %dx%d vectors take %zu bytes, and it has %zu",
            file.size < needed ? "truncated" : "too long", size[0], size[1], needed, file.size);
    return true;
}
