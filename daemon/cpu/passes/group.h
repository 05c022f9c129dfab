/* The ways to compute a group of taps. */
#pragma once

#include "cpu/tile/tile.h"

/* Taps that share one fetch of their input. */
struct group {
    const struct tap *taps;
    int count;
    struct view from;
    bool add; /* an earlier group has written the tile */
};

/* For any number of taps. The functions below take at most GROUP_TAPS. */
bool run_taps(struct tiler *tiler, const struct group *group, const struct view *to);

/* Whether a tap steps along one axis of its input, by half a pixel, one or two, as the output steps
 * along one of its own. Every pixel on that line then has the same few weights. */
bool tap_is_stencil(const struct tap *tap);

/* For taps that are stencils, and differ only by a shift. */
bool run_stencil(struct tiler *tiler, const struct group *group, const struct view *to);

/* For taps that are shifts. The second returns false, and has done nothing, unless the first
 * holds and it is the tile's first group. */
bool group_lies_in_columns(const struct group *group);
bool run_columns(const struct tiler *tiler, const struct group *group, const struct view *to);

/* Applies columns whose weights the kernels hold already. */
void convolve_in_bands(const struct tiler *tiler, const struct columns *columns,
                       const struct view *from, const struct view *to);

/* Whether some of the taps stretch, and the rest only shift. */
bool group_stretches(const struct group *group);
void run_stretched(const struct tiler *tiler, const struct group *group, const struct view *to);

/* The same for taps that also turn a little, which is ignored within each small block. */
bool group_turns_slightly(const struct group *group, double radians);
void run_turned(const struct tiler *tiler, const struct group *group, const struct view *to);
