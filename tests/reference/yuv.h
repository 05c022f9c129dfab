/* YUV buffers and transfer curves, from the definitions of BT.601, BT.709 and BT.2100. */
#pragma once

#include "pictures/picture.h"

#include <blurd.h>

struct yuv_format {
    enum blurd_format format;
    int bits, across, down; /* the last two are the pixels that share their chroma */
    bool has_alpha, interleaved;
};

/* Every YUV format of the library. */
#define YUV_FORMATS 26
struct yuv_format yuv_format_at(int index);

/* The code of a channel at one of its own samples. */
int yuv_get(const struct blurd_layout *layout, const void *memory, int channel, int x, int y);
void yuv_set(const struct blurd_layout *layout, void *memory, int channel, int x, int y, int code);

/* With `is_sited`, chroma is filtered about its site. Otherwise it is repeated, or averaged. */
struct picture yuv_read(const struct blurd_layout *layout, const void *memory, bool is_sited);
void yuv_write(struct picture picture, const struct blurd_layout *layout, void *memory,
               bool is_sited);

/* The most that any code differs by, in levels of that many bits. Both have the layout. */
double yuv_difference(const struct blurd_layout *layout, const void *first, const void *second,
                      int bits);

/* In place, to light or back. */
void apply_transfer(struct picture picture, enum blurd_transfer transfer, bool to_light);
