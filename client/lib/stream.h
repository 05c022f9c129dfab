#pragma once

#include "lib/connection.h"

struct blurd_stream {
    struct blurd *blurd;
    uint32_t id;
};
