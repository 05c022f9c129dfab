/* Finds the gain map and the depth map that phones store inside a JPEG, as files of their own. */
#pragma once

#include "codec/worker/picture.h"

/* Fills `gain` and returns the map's file, or returns nothing. */
struct bytes jpeg_find_gain_map(struct bytes file, struct gain_map *gain);

/* Fills `depth` and returns the map's file, or returns nothing. Where the map had to be copied,
 * `owned` gets that memory, which the caller frees. */
struct bytes jpeg_find_depth(struct bytes file, struct depth_coding *depth, void **owned);

/* Whether the file holds a gain map, a depth map or a video. */
bool jpeg_has_parts(struct bytes file);
