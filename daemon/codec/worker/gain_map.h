/* A gain map is a small second picture in a photo that says how much brighter each pixel is on an
 * HDR screen. Three kinds of metadata say what its values mean. */
#pragma once

#include "codec/worker/bytes.h"
#include "image/image.h"

/* A gain map's metadata, in the terms of ISO 21496-1. A zeroed struct means that there is no
 * map. */
struct gain_map {
    enum {
        GAIN_NONE,
        GAIN_LOGARITHMIC, /* the map's values interpolate stops */
        GAIN_APPLE        /* the values interpolate the gain itself, and have BT.709's curve */
    } kind;
    struct gain_channel {
        double least_stops, most_stops, gamma;
        double base_offset, alternate_offset; /* added before the gain, and subtracted after it */
    } channels[3];
};

/* Each of the three readers returns false, and leaves `gain` alone, unless the metadata describes a
 * map that brightens. */

/* Reads the XMP of Adobe's gain maps, which Android's Ultra HDR also uses. */
bool gain_map_read_xmp(struct gain_map *gain, struct bytes xmp);
/* Reads the binary form of ISO 21496-1. */
bool gain_map_read_iso(struct gain_map *gain, struct bytes metadata);
/* Reads Apple's XMP or maker note, wherever those lie in the file. */
bool gain_map_read_apple(struct gain_map *gain, struct bytes file);

/* Brightens linear floats in place, by a map of any size. */
void gain_map_apply(const struct gain_map *gain, const struct image *map,
                    const struct image *light);
