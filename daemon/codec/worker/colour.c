/* Builds and applies colour profiles, and tone-maps PQ and HLG. */
#include "codec/worker/colour.h"

#include "codec/worker/samples.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>

#define WHITE_NITS 203.0
/* The display that HLG is rendered for, and its system gamma. */
#define HLG_PEAK_NITS 1000.0
#define HLG_GAMMA 1.2F
/* Light up to this share of white is left as it is by tone mapping. */
#define KNEE 0.85F

#define D65            \
    {                  \
        0.3127, 0.3290 \
    }
#define ILLUMINANT_C \
    {                \
        0.310, 0.316 \
    }

static const struct named_primaries {
    int code;
    const char *name;
    struct primaries primaries;
} code_points[] = {
    {1, "BT.709", {{{0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}, D65}}},
    {4, "BT.470 M", {{{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, ILLUMINANT_C}}},
    {5, "BT.601 625", {{{0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}, D65}}},
    {6, "BT.601 525", {{{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, D65}}},
    {7, "SMPTE 240", {{{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, D65}}},
    {8, "Generic film", {{{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, ILLUMINANT_C}}},
    {9, "BT.2020", {{{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, D65}}},
    {10, "XYZ", {{{1, 0}, {0, 1}, {0, 0}, {1.0 / 3, 1.0 / 3}}}},
    {11, "DCI-P3", {{{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}}}},
    {12, "Display P3", {{{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, D65}}},
    {22, "EBU 3213", {{{0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}, D65}}},
};

static const struct primaries adobe_rgb = {{{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}, D65}};

/* The transfer curves of H.273. `type` and `numbers` are those of a parametric curve in Little CMS.
 * The first row also stands for television's camera curves, which screens show as they do sRGB. */
static const struct curve {
    int code;
    const char *name;
    enum transfer transfer;
    int type;
    double numbers[5];
} curves[] = {
    {13, "sRGB curve", TRANSFER_SRGB, 4, {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}},
    {8, "linear", TRANSFER_SRGB, 1, {1}},
    {4, "gamma 2.2", TRANSFER_SRGB, 1, {2.2}},
    {5, "gamma 2.8", TRANSFER_SRGB, 1, {2.8}},
    {9, "logarithmic", TRANSFER_SRGB, 8, {1, 10, 2, -2, 0}},
    {10, "logarithmic", TRANSFER_SRGB, 8, {1, 10, 2.5, -2.5, 0}},
    {17, "SMPTE 428", TRANSFER_SRGB, 6, {2.6, 1.03408, 0, 0}},
    {16, "PQ", TRANSFER_PQ, 1, {1}},
    {18, "HLG", TRANSFER_HLG, 1, {1}},
};
static const struct curve *const srgb_curve = &curves[0], *const linear_curve = &curves[1];

static const cmsTagSignature colorant_tags[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                                cmsSigBlueColorantTag};

void colour_finish(struct colour *colour)
{
    if (colour->profile)
        cmsCloseProfile(colour->profile);
    *colour = (struct colour){0};
}

static cmsHPROFILE make_profile(const struct primaries *primaries, const struct curve *curve,
                                const char *name)
{
    const double(*xy)[2] = primaries->xy;
    cmsToneCurve *tone = cmsBuildParametricToneCurve(NULL, curve->type, curve->numbers);
    cmsHPROFILE profile = cmsCreateRGBProfile(&(cmsCIExyY){xy[3][0], xy[3][1], 1},
                                              &(cmsCIExyYTRIPLE){{xy[0][0], xy[0][1], 1},
                                                                 {xy[1][0], xy[1][1], 1},
                                                                 {xy[2][0], xy[2][1], 1}},
                                              (cmsToneCurve *[]){tone, tone, tone});
    cmsFreeToneCurve(tone);
    cmsMLU *text = cmsMLUalloc(NULL, 1);
    if (profile && cmsMLUsetASCII(text, "en", "US", name))
        cmsWriteTag(profile, cmsSigProfileDescriptionTag, text);
    cmsMLUfree(text);
    return profile;
}

/* Makes a profile with the primaries of `profile` and this curve. A profile that has only tables,
 * or NULL, gives sRGB's primaries. */
static cmsHPROFILE with_curve(cmsHPROFILE profile, const struct curve *curve)
{
    cmsHPROFILE made = make_profile(&code_points[0].primaries, curve, "The input's primaries");
    for (int i = 0; made && profile && i < COUNT_OF(colorant_tags); i++) {
        if (cmsReadTag(profile, colorant_tags[i]))
            cmsWriteTag(made, colorant_tags[i], cmsReadTag(profile, colorant_tags[i]));
    }
    return made;
}

bool colour_set_icc(struct colour *colour, struct bytes profile)
{
    cmsHPROFILE opened = cmsOpenProfileFromMem(profile.data, (cmsUInt32Number)profile.size);
    if (!opened)
        return false;
    if (!cmsGetProfileInfoASCII(opened, cmsInfoDescription, "en", "US", colour->name,
                                sizeof colour->name))
        strcpy(colour->name, "an ICC profile");
    bool usable = cmsGetColorSpace(opened) == cmsSigRgbData &&
                  cmsIsIntentSupported(opened, INTENT_RELATIVE_COLORIMETRIC, LCMS_USED_AS_INPUT);
    if (usable)
        colour->profile = opened;
    else
        cmsCloseProfile(opened);
    return usable;
}

void colour_set_grey_icc(struct colour *colour, struct bytes profile)
{
    cmsHPROFILE grey = cmsOpenProfileFromMem(profile.data, (cmsUInt32Number)profile.size);
    const void *curve = grey ? cmsReadTag(grey, cmsSigGrayTRCTag) : NULL;
    if (curve && (colour->profile = with_curve(NULL, srgb_curve))) {
        cmsWriteTag(colour->profile, cmsSigRedTRCTag, curve);
        cmsWriteTag(colour->profile, cmsSigGreenTRCTag, curve);
        cmsWriteTag(colour->profile, cmsSigBlueTRCTag, curve);
    }
    colour_finish(&(struct colour){.profile = grey});
}

void colour_set_cicp(struct colour *colour, int primaries, int transfer)
{
    const struct named_primaries *named = code_points;
    const struct curve *curve = srgb_curve;
    for (int i = 0; i < COUNT_OF(code_points); i++)
        named = code_points[i].code == primaries ? &code_points[i] : named;
    for (int i = 0; i < COUNT_OF(curves); i++)
        curve = curves[i].code == transfer ? &curves[i] : curve;
    colour_finish(colour);
    if (named == code_points && curve == srgb_curve)
        return;
    snprintf(colour->name, sizeof colour->name, "%s, %s", named->name, curve->name);
    colour->profile = make_profile(&named->primaries, curve, colour->name);
    colour->transfer = curve->transfer;
}

void colour_set_adobe_rgb(struct colour *colour)
{
    strcpy(colour->name, "Compatible with Adobe RGB (1998)");
    colour->profile = make_profile(&adobe_rgb, &(struct curve){.type = 1, .numbers = {563.0 / 256}},
                                   colour->name);
}

void colour_set_linear(struct colour *colour, const struct primaries *primaries)
{
    colour->transfer = TRANSFER_LINEAR;
    bool usual = true;
    for (int i = 0; primaries && i < 8; i++)
        usual = usual && fabs(primaries->xy[i / 2][i % 2] -
                              code_points[0].primaries.xy[i / 2][i % 2]) < 1e-4;
    snprintf(colour->name, sizeof colour->name, "%s",
             usual && !colour->profile ? "BT.709, linear" : "its own primaries, linear");
    if (!usual)
        colour->profile = make_profile(primaries, linear_curve, colour->name);
}

const struct primaries *colour_primaries_named(const char *name)
{
    static const struct primaries
        ap0 = {{{0.7347, 0.2653}, {0, 1}, {0.0001, -0.077}, {0.32168, 0.33767}}},
        ap1 = {{{0.713, 0.293}, {0.165, 0.830}, {0.128, 0.044}, {0.32168, 0.33767}}};
    static const struct {
        const char *start;
        int code;
        const struct primaries *own;
    } spaces[] = {
        {"lin_ap0_", 0, &ap0},    {"lin_ap1_", 0, &ap1},     {"lin_adobergb_", 0, &adobe_rgb},
        {"lin_rec709_", 1, NULL}, {"lin_rec2020_", 9, NULL}, {"lin_p3d65_", 12, NULL}};
    for (int i = 0; i < COUNT_OF(spaces); i++) {
        for (int n = 0; strncmp(name, spaces[i].start, strlen(spaces[i].start)) == 0 &&
                        n < COUNT_OF(code_points);
             n++) {
            if (spaces[i].own || code_points[n].code == spaces[i].code)
                return spaces[i].own ?: &code_points[n].primaries;
        }
    }
    return NULL;
}

void *colour_save_icc(const struct colour *colour, size_t *size)
{
    struct colour linear = {0};
    if (colour->profile && colour->transfer == TRANSFER_LINEAR)
        linear.profile = with_curve(colour->profile, linear_curve);
    cmsHPROFILE profile = linear.profile ? linear.profile : colour->profile;
    cmsUInt32Number length = 0;
    void *data = profile && cmsSaveProfileToMem(profile, NULL, &length) ? malloc(length) : NULL;
    *size = data && cmsSaveProfileToMem(profile, data, &length) ? length : 0;
    colour_finish(&linear);
    return data;
}

bool colour_is_beyond_srgb(const struct colour *colour)
{
    /* The many profiles of sRGB differ by less than this, and Display P3 by ten times as much. */
    const double tolerance = 0.01;
    bool beyond = colour->transfer >= TRANSFER_PQ;
    cmsHPROFILE srgb = colour->profile ? cmsCreate_sRGBProfile() : NULL;
    for (int i = 0; srgb && i < COUNT_OF(colorant_tags); i++) {
        const cmsCIEXYZ *own = cmsReadTag(colour->profile, colorant_tags[i]),
                        *usual = cmsReadTag(srgb, colorant_tags[i]);
        beyond |= !own || fabs(own->X - usual->X) + fabs(own->Y - usual->Y) > tolerance;
    }
    if (srgb)
        cmsCloseProfile(srgb);
    return beyond;
}

struct colour colour_gamut(const struct colour *colour)
{
    struct colour gamut = {0};
    size_t size = 0;
    void *icc = colour->transfer == TRANSFER_SRGB ? colour_save_icc(colour, &size) : NULL;
    if (icc)
        gamut.profile = cmsOpenProfileFromMem(icc, (cmsUInt32Number)size);
    else if (colour->profile)
        gamut.profile = with_curve(colour->profile, srgb_curve);
    free(icc);
    return gamut;
}

static float srgb_to_light(float stored)
{
    return stored <= 0.04045F ? stored / 12.92F : powf((stored + 0.055F) / 1.055F, 2.4F);
}

static float srgb_from_light(float light)
{
    return light <= 0.0031308F ? light * 12.92F : 1.055F * powf(light, 1 / 2.4F) - 0.055F;
}

bool colour_adopt_srgb_curve(struct colour *colour, struct primaries *primaries)
{
    bool has_own = colour_is_beyond_srgb(colour);
    const cmsCIExyY *white = cmsD50_xyY();
    *primaries = (struct primaries){{[3] = {white->x, white->y}}};
    for (int i = 0; has_own && i < COUNT_OF(colorant_tags); i++) {
        const cmsCIEXYZ *colorant = cmsReadTag(colour->profile, colorant_tags[i]);
        cmsCIExyY point = {0};
        if ((has_own = colorant))
            cmsXYZ2xyY(&point, colorant);
        primaries->xy[i][0] = point.x;
        primaries->xy[i][1] = point.y;
    }
    cmsHPROFILE old = colour->profile;
    colour->profile = has_own ? make_profile(primaries, srgb_curve, colour->name) : NULL;
    colour_finish(&(struct colour){.profile = old});
    return has_own;
}

/* Makes a transform for rows of RGBA, or returns NULL if a profile is NULL. It closes neither
 * profile. */
static cmsHTRANSFORM transform_between(cmsHPROFILE from, enum pixel_format from_format,
                                       cmsHPROFILE to, enum pixel_format to_format)
{
    static const cmsUInt32Number types[] = {[PIXEL_RGBA8] = TYPE_RGBA_8,
                                            [PIXEL_RGBA16] = TYPE_RGBA_16,
                                            [PIXEL_RGBA32F] = TYPE_RGBA_FLT};
    return from && to ? cmsCreateTransform(from, types[from_format], to, types[to_format],
                                           INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_COPY_ALPHA)
                      : NULL;
}

/* Applies the transform and deletes it. Returns false if it is NULL. */
static bool transform_pixels(cmsHTRANSFORM transform, const void *from, void *to, size_t count)
{
    if (!transform)
        return false;
    cmsDoTransform(transform, from, to, (cmsUInt32Number)count);
    cmsDeleteTransform(transform);
    return true;
}

bool colour_describe_gamut(const struct colour *colour, struct gamut *gamut)
{
    float axes[3][4] = {{1}, {0, 1}, {0, 0, 1}}, greys[GAMUT_CURVE_POINTS][4] = {0};
    for (int i = 0; i < GAMUT_CURVE_POINTS; i++)
        greys[i][0] = greys[i][1] = greys[i][2] =
            srgb_to_light((float)i / (GAMUT_CURVE_POINTS - 1));
    struct colour stored = colour_gamut(colour), srgb = {.profile = with_curve(NULL, linear_curve)},
                  linear = {.profile = with_curve(stored.profile, linear_curve)};
    bool done = transform_pixels(
                    transform_between(srgb.profile, PIXEL_RGBA32F, stored.profile, PIXEL_RGBA32F),
                    greys, greys, GAMUT_CURVE_POINTS) &&
                transform_pixels(
                    transform_between(srgb.profile, PIXEL_RGBA32F, linear.profile, PIXEL_RGBA32F),
                    axes, axes, 3);
    for (int i = 0; i < 9; i++)
        gamut->matrix[i / 3][i % 3] = axes[i % 3][i / 3];
    for (int i = 0; i < GAMUT_CURVE_POINTS; i++)
        gamut->curve[i] = greys[i][1];
    colour_finish(&stored);
    colour_finish(&srgb);
    colour_finish(&linear);
    return done;
}

uint32_t colour_from_srgb(uint32_t colour, const struct colour *gamut)
{
    uint32_t bytes = htobe32(colour);
    struct image pixel = image_packed(1, 1, PIXEL_RGBA8, ALPHA_STRAIGHT);
    pixel.pixels = (unsigned char *)&bytes;
    colour_convert(&pixel, &(struct colour){0}, gamut, &(struct error){0});
    return be32toh(bytes);
}

bool colour_to_light(const struct image *stored, const struct colour *colour,
                     const struct image *light, struct error *error)
{
    struct colour srgb = {.profile = with_curve(NULL, srgb_curve)},
                  linear = {.profile = with_curve(colour->profile, linear_curve)};
    bool done = transform_pixels(transform_between(colour->profile ?: srgb.profile, stored->format,
                                                   linear.profile, PIXEL_RGBA32F),
                                 stored->pixels, light->pixels,
                                 (size_t)stored->width * (size_t)stored->height);
    colour_finish(&srgb);
    colour_finish(&linear);
    return done || fail(error, ERROR_RESOURCES, "cannot convert the picture's colours");
}

void colour_linearise(struct image *image)
{
    float *pixel = (float *)image->pixels;
    for (size_t left = image_extent(image) / 16; left; left--, pixel += 4) {
        for (int c = 0; c < 3; c++)
            pixel[c] = srgb_to_light(pixel[c]) * pixel[3];
    }
    image->transfer = TRANSFER_LINEAR;
}

/* This mixes stored values, as the encoders do for any other picture. Light past what the alpha
 * accounts for, as of a flame, is added on top. */
struct image colour_flatten(const struct image *light, enum pixel_format format,
                            uint32_t background)
{
    struct image flat = image_packed(light->width, light->height, format, ALPHA_OPAQUE);
    flat.pixels = malloc(image_extent(&flat));
    for (int y = 0; flat.pixels && y < flat.height; y++) {
        for (int x = 0; x < flat.width; x++) {
            float alpha = fminf(fmaxf(sample_get(light, x, y, 3), 0), 1);
            for (int c = 0; c < 3; c++) {
                float value = fmaxf(sample_get(light, x, y, c), 0),
                      behind = (float)(background >> (24 - 8 * c) & 255) / 255;
                float own = value < alpha ? alpha * srgb_from_light(value / alpha)
                                          : alpha + srgb_from_light(value) - srgb_from_light(alpha);
                sample_set(&flat, x, y, c, fminf(own + (1 - alpha) * behind, 1));
            }
            sample_set(&flat, x, y, 3, 1);
        }
    }
    return flat;
}

/* The PQ and HLG curves follow ITU-R BT.2100. */

static double pq_to_nits(double signal)
{
    double root = pow(signal, 32.0 / 2523);
    return 10000 *
           pow(fmax(root - 107.0 / 128, 0) / (2413.0 / 128 - 2392.0 / 128 * root), 16384.0 / 2610);
}

static double hlg_to_scene(double signal)
{
    return signal <= 0.5 ? signal * signal / 3
                         : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

static void render_hlg(float *pixel)
{
    float luminance = 0.2627F * pixel[0] + 0.6780F * pixel[1] + 0.0593F * pixel[2];
    float gain = (float)(HLG_PEAK_NITS / WHITE_NITS) * powf(luminance, HLG_GAMMA - 1);
    for (int c = 0; c < 3; c++)
        pixel[c] *= gain;
}

/* The brightest channel rolls off toward white, and the others with it, so that the hue stays. */
static void tone_map(float *pixel)
{
    float peak = fmaxf(pixel[0], fmaxf(pixel[1], pixel[2])), excess = (peak - KNEE) / (1 - KNEE);
    float gain = excess > 0 ? (KNEE + (1 - KNEE) * excess / (1 + excess)) / peak : 1;
    for (int c = 0; c < 3; c++)
        pixel[c] = srgb_from_light(pixel[c] * gain);
}

static void convert_hdr(const struct image *image, enum transfer transfer, cmsHTRANSFORM primaries)
{
    static float light[UINT16_MAX + 1], row[IMAGE_MAX_SIDE][4];
    for (int i = 0; i <= UINT16_MAX; i++)
        light[i] = (float)(transfer == TRANSFER_PQ ? pq_to_nits(i / 65535.0) / WHITE_NITS
                                                   : hlg_to_scene(i / 65535.0));
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            for (int c = 0; c < 3; c++)
                row[x][c] =
                    light[(uint16_t)lrintf(fminf(sample_get(image, x, y, c), 1) * UINT16_MAX)];
            if (transfer == TRANSFER_HLG)
                render_hlg(row[x]);
        }
        cmsDoTransform(primaries, row, row, (cmsUInt32Number)image->width);
        for (int x = 0; x < image->width; x++) {
            if (image->transfer != TRANSFER_LINEAR)
                tone_map(row[x]);
            for (int c = 0; c < 3; c++)
                sample_set(image, x, y, c, row[x][c]);
        }
    }
}

bool colour_convert(const struct image *image, const struct colour *from, const struct colour *to,
                    struct error *error)
{
    bool light = from->transfer != TRANSFER_SRGB, hdr = from->transfer >= TRANSFER_PQ;
    if (!from->profile && !to->profile && !hdr)
        return true;
    const struct curve *curve = light ? linear_curve : srgb_curve;
    cmsHPROFILE made[] = {with_curve(from->profile, curve), with_curve(to->profile, curve)};
    enum pixel_format format = light ? PIXEL_RGBA32F : image->format;
    cmsHTRANSFORM transform =
        transform_between(light || !from->profile ? made[0] : from->profile, format,
                          light || !to->profile ? made[1] : to->profile, format);
    for (int i = 0; i < COUNT_OF(made); i++)
        colour_finish(&(struct colour){.profile = made[i]});
    /* A profile that cannot be used is treated as none. */
    if (!transform)
        return !hdr || fail(error, ERROR_RESOURCES, "cannot convert the picture's colours");
    if (hdr)
        convert_hdr(image, from->transfer, transform);
    for (int y = 0; !hdr && y < image->height; y++)
        cmsDoTransform(transform, image_at(image, 0, y), image_at(image, 0, y),
                       (cmsUInt32Number)image->width);
    cmsDeleteTransform(transform);
    return true;
}
