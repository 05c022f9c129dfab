/* A buffer's layout: its defaults, and its form on the wire. */
#pragma once

#include "blurd.pb-c.h"
#include "lib/common.h"
#include "proto/planes.h"

/* Copies and checks the caller's layout, and fills in its default strides and plane offsets. */
bool layout_read(struct blurd_layout *layout, const struct blurd_layout *given,
                 struct blurd_error *error);

/* The size in bytes of a new buffer, or 0 if its offset is not 0 or a stride is less than a row. */
uint64_t layout_size(const struct blurd_layout *layout);

struct pixels_message {
    Blurd__Pixels message;
    Blurd__PlaneLayout planes[MAX_PLANES - 1], *list[MAX_PLANES - 1];
    Blurd__Colour colour;
};

Blurd__Pixels *layout_to_wire(struct pixels_message *to, const struct blurd_layout *layout);
Blurd__Colour *colour_to_wire(Blurd__Colour *to, struct blurd_colour colour);
struct blurd_layout layout_from_wire(const Blurd__Pixels *pixels);
