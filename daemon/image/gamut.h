/* How a colour in sRGB is written in the wider gamut of a file. Only the codec's worker reads
 * profiles, and it tells the daemon this much of one. */
#pragma once

#define GAMUT_CURVE_POINTS 256

struct gamut {
    float matrix[3][3]; /* from linear sRGB to linear light in the gamut's primaries */
    /* The gamut's stored value for each grey, indexed by that grey's level in sRGB. */
    float curve[GAMUT_CURVE_POINTS];
};
