/* What a picture's values mean, and converting between such meanings with Little CMS. */
#pragma once

#include "codec/worker/bytes.h"
#include "image/gamut.h"
#include "image/image.h"

#include <lcms2.h>

/* Zeroed, it is sRGB. */
struct colour {
    cmsHPROFILE profile; /* of RGB, or NULL. Its curves count only with TRANSFER_SRGB. */
    enum transfer transfer;
    char name[96];
};

/* The chromaticities of red, green, blue and white. */
struct primaries {
    double xy[4][2];
};

void colour_finish(struct colour *colour);

/* Returns false, and changes no more than the name, unless it is a profile of RGB. */
bool colour_set_icc(struct colour *colour, struct bytes profile);
/* For greys that are decoded as RGB. It does nothing unless the profile is one of grey. */
void colour_set_grey_icc(struct colour *colour, struct bytes profile);
/* By the code points of ITU-T H.273. One that is unspecified or unknown is taken for sRGB's. */
void colour_set_cicp(struct colour *colour, int primaries, int transfer);
void colour_set_adobe_rgb(struct colour *colour);
void colour_set_linear(struct colour *colour, const struct primaries *primaries);
/* By the Color Interop Forum's name for a linear space, such as lin_ap1_scene, or else NULL. */
const struct primaries *colour_primaries_named(const char *name);

/* Whether converting it to sRGB could lose colours. */
bool colour_is_beyond_srgb(const struct colour *colour);

/* The gamut of a file, as the colour of whole-number pixels that keep it. */
struct colour colour_gamut(const struct colour *colour);
/* Keeps a profile's primaries, which it also returns, and gives it sRGB's curve. Returns false, and
 * makes the colour sRGB, if it has no primaries beyond sRGB's. */
bool colour_adopt_srgb_curve(struct colour *colour, struct primaries *primaries);
/* For the daemon, which converts the colours of keys such as a tint. Returns false for sRGB. */
bool colour_describe_gamut(const struct colour *colour, struct gamut *gamut);
/* The caller frees it. NULL for sRGB. */
void *colour_save_icc(const struct colour *colour, size_t *size);

/* In place, to the gamut of `to` and the image's own transfer. PQ and HLG have 203 nits at 1, and
 * are tone-mapped unless that transfer is linear. Alpha is straight, or the light linear. */
bool colour_convert(const struct image *image, const struct colour *from, const struct colour *to,
                    struct error *error);

/* Converts a key's colour, 0xRRGGBBAA, from sRGB to a gamut. */
uint32_t colour_from_srgb(uint32_t colour, const struct colour *gamut);

/* From whole numbers to linear floats in the same primaries, with straight alpha. */
bool colour_to_light(const struct image *stored, const struct colour *colour,
                     const struct image *light, struct error *error);

/* In place, from sRGB floats with straight alpha to premultiplied light. */
void colour_linearise(struct image *image);
/* From such light to a new, opaque image of whole numbers, over a background of 0xRRGGBBAA. The
 * caller frees its pixels, which are NULL if there is no memory. */
struct image colour_flatten(const struct image *light, enum pixel_format format,
                            uint32_t background);
