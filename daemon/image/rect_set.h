/* A few rectangles that do not overlap, and cover all that was added, and maybe more. */
#pragma once

#include "image/rect.h"

#define RECT_SET_MOST 16

/* Starts out zeroed. */
struct rect_set {
    int count;
    struct rect rects[RECT_SET_MOST];
};

void rect_set_add(struct rect_set *set, struct rect rect);
struct rect rect_set_bounds(const struct rect_set *set);
