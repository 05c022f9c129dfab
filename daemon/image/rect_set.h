/* A few disjoint rectangles that cover all the rectangles that were added, and maybe more. */
#pragma once

#include "image/rect.h"

#define RECT_SET_MAX 16

/* Initialise it to zero. */
struct rect_set {
    int count;
    struct rect rects[RECT_SET_MAX];
};

void rect_set_add(struct rect_set *set, struct rect rect);
struct rect rect_set_bounds(const struct rect_set *set);
