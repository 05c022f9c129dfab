/* Colour spaces of pictures, and conversions between them with Little CMS. */
#pragma once

#include "codec/worker/bytes.h"
#include "image/gamut.h"
#include "image/image.h"

#include <lcms2.h>

/* A colour space. A zeroed struct is sRGB. */
struct colour {
    cmsHPROFILE profile; /* an RGB profile, or NULL; its curves count only with TRANSFER_SRGB */
    enum transfer transfer;
    char name[96];
};

/* The chromaticities of red, green, blue and white. */
struct primaries {
    double xy[4][2];
};

void colour_finish(struct colour *colour);

/* Sets the colour from an ICC profile. For any but a usable RGB profile it returns false, and
 * changes at most the name. */
bool colour_set_icc(struct colour *colour, struct bytes profile);
/* For greys that are decoded as RGB. It does nothing unless the profile is one of grey. */
void colour_set_grey_icc(struct colour *colour, struct bytes profile);
/* Sets the colour from code points of ITU-T H.273. An unspecified or unknown one is taken for
 * sRGB's. */
void colour_set_cicp(struct colour *colour, int primaries, int transfer);
void colour_set_adobe_rgb(struct colour *colour);
void colour_set_linear(struct colour *colour, const struct primaries *primaries);
/* The primaries for the Color Interop Forum's name of a linear space, such as lin_ap1_scene. NULL
 * for an unknown name. */
const struct primaries *colour_primaries_named(const char *name);

/* Whether converting to sRGB could lose colours. */
bool colour_is_beyond_srgb(const struct colour *colour);

/* The colour space of integer pixels that keep a file's gamut. */
struct colour colour_gamut(const struct colour *colour);
/* Keeps a profile's primaries, which it also returns, and gives it sRGB's curve. Returns false, and
 * makes the colour sRGB, if it has no primaries beyond sRGB's. */
bool colour_adopt_srgb_curve(struct colour *colour, struct primaries *primaries);
/* Describes a gamut for the daemon, which converts the colours of keys such as a tint. Returns
 * false for sRGB. */
bool colour_describe_gamut(const struct colour *colour, struct gamut *gamut);
/* Returns an ICC profile, which the caller frees, or NULL for sRGB. */
void *colour_save_icc(const struct colour *colour, size_t *size);

/* Converts an image in place, to the gamut of `to` and the image's own transfer. PQ and HLG have
 * 203 nits at 1, and are tone-mapped unless that transfer is linear. Either alpha is straight, or
 * the light is linear. */
bool colour_convert(const struct image *image, const struct colour *from, const struct colour *to,
                    struct error *error);

/* Converts a key's colour, 0xRRGGBBAA, from sRGB to a gamut. */
uint32_t colour_from_srgb(uint32_t colour, const struct colour *gamut);

/* Converts integer pixels to linear floats in the same primaries, with straight alpha. */
bool colour_to_light(const struct image *stored, const struct colour *colour,
                     const struct image *light, struct error *error);

/* Converts sRGB floats with straight alpha to premultiplied linear light, in place. */
void colour_linearise(struct image *image);
/* Lays premultiplied linear light over a background of 0xRRGGBBAA, as a new, opaque integer image.
 * The caller frees its pixels, which are NULL if memory runs out. */
struct image colour_flatten(const struct image *light, enum pixel_format format,
                            uint32_t background);
