/* The test card: a small moving scene that can be painted at any size, with the velocity and depth
 * that a renderer would give. Three discs cross a backdrop that drifts and turns. */
#pragma once

#include "proto/pixel_formats.h"

enum card_image {
    CARD_PICTURE,
    CARD_PREVIOUS,
    CARD_NEXT,
    CARD_MAP,
    CARD_DEPTH,
    CARD_SMALL, /* a mask of the discs, at a lower resolution */
    CARD_IMAGES
};

/* The layout of one of the card's images. Rows have no padding, and pictures are opaque. */
struct card_layout {
    int width, height;
    enum pixel_format format;
};

/* The image that a value of a method's example names, or CARD_IMAGES. */
enum card_image card_image_named(const char *value);
/* The layout of one image of a card of that size. */
struct card_layout card_layout(enum card_image image, int width, int height);
void card_paint(enum card_image image, struct card_layout layout, void *pixels);

/* The PSNR in dB between two pictures of 8-bit RGBA. It is infinite if they are equal. */
double card_agreement(const void *first, const void *second, struct card_layout layout);

/* In dB: below this PSNR, a GPU's result is wrong. A driver that rounds differently stays far above
 * it, and a method that is left out falls below it. */
#define CARD_MIN_AGREEMENT 38
