/* The inside of a blurd_stream: only an id, since the daemon holds the frames. */
#pragma once

#include "lib/connection.h"

struct blurd_stream {
    struct blurd *blurd;
    uint32_t id;
};
