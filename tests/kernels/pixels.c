/* Checks of the kernels that convert pixels, or change each by itself. */
#include "kernels/trial.h"

#include <string.h>

static void plain_widen(float *to, const float *from, int count)
{
    memcpy(to, from, 4 * (size_t)count * sizeof *to);
}

static void plain_unpair(float *to, const float *firsts, const float *seconds, int count)
{
    for (; count; count--, to += 8, firsts += 4, seconds += 4)
        memcpy(to,
               (float[]){firsts[0], firsts[1], firsts[2], 1, seconds[3], seconds[1], seconds[2], 1},
               8 * sizeof *to);
}

static void plain_pair(float *to, const float *from, int count, bool is_cosited)
{
    for (; count; count--, to += 4, from += 8) {
        to[0] = from[0];
        for (int c = 1; c < 3; c++)
            to[c] = (from[c] + (is_cosited ? (from[c - 4] + from[c + 4]) / 2 : from[c + 4])) / 2;
        to[3] = from[4];
    }
}

static void plain_blend_chroma(float *to, const float *own, const float *other, float share,
                               int count)
{
    for (int i = 0; i < 4 * count; i++)
        to[i] = i % 4 == 1 || i % 4 == 2 ? own[i] + share * (other[i] - own[i]) : own[i];
}

struct kernels plain_kernels(void)
{
    struct kernels plain = kernels_portable;
    plain.widen = plain_widen;
    plain.unpair = plain_unpair;
    plain.pair = plain_pair;
    plain.blend_chroma = plain_blend_chroma;
    return plain;
}

static enum pixel_format draw_format(struct trial *trial, bool is_picture)
{
    enum pixel_format format;
    do
        format = (enum pixel_format)(
            1 + trial_below(trial, trial->is_fixed ? PIXEL_BGRA8 : PIXEL_BGR10A2));
    while (is_picture && format_info(format)->channels < 4);
    return format;
}

static struct coding draw_coding(struct trial *trial)
{
    struct coding coding = {.alpha = trial_below(trial, 2) ? ALPHA_OPAQUE : ALPHA_PREMULTIPLIED};
    if (!trial->is_fixed && trial_below(trial, 3) == 0)
        coding.alpha = ALPHA_STRAIGHT;
    coding.linear = !trial->is_fixed && trial_below(trial, 2);
    coding.rough = coding.linear && trial_below(trial, 2);
    return coding;
}

/* Random bytes would make floats of any size, and colours beyond their alpha. So the plain kernel
 * stores random pixels. A format of fewer channels gets the first of those bytes. */
static unsigned char *stored_pixels(struct trial *trial, enum pixel_format format,
                                    struct coding coding)
{
    float *pixels = trial_floats(trial, 4 * trial->width);
    for (int i = 0; i < 4 * trial->width; i++)
        pixels[i] = i % 4 == 3 ? (1 + 3 * pixels[i]) / 4 : pixels[i] * (1 + 3 * pixels[i | 3]) / 4;
    enum pixel_format wide = format_info(format)->channels == 4 ? format
                             : format == PIXEL_RG16F            ? PIXEL_RGBA16F
                                                                : PIXEL_RGBA32F;
    unsigned char *all =
        trial_bytes(trial, trial->width * (int)pixel_format_size(wide), CONTENTS_BYTES);
    kernels_portable.store(all, pixels, trial->width, wide, coding);
    int size = trial->width * (int)pixel_format_size(format);
    return memcpy(trial_bytes(trial, size, CONTENTS_BYTES), all, (size_t)size);
}

static bool load(struct trial *trial)
{
    enum pixel_format format = draw_format(trial, true);
    struct coding coding = draw_coding(trial);
    const unsigned char *from = stored_pixels(trial, format, coding);
    float *to = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->load(to, from, trial->width, format, coding));
    return true;
}

static bool load_data(struct trial *trial)
{
    if (trial->is_fixed)
        return false;
    enum pixel_format format = draw_format(trial, false);
    bool is_signed = trial_below(trial, 2);
    const unsigned char *from =
        stored_pixels(trial, format, (struct coding){.alpha = ALPHA_PREMULTIPLIED});
    float *to = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->load_data(to, from, trial->width, format, is_signed));
    return true;
}

/* What it stores is read back as numbers, and compared as those. */
static bool store(struct trial *trial)
{
    enum pixel_format format = draw_format(trial, true);
    struct coding coding = draw_coding(trial);
    const float *from = trial_pixels(trial, trial->width);
    unsigned char *to =
        trial_bytes(trial, trial->width * (int)pixel_format_size(format), CONTENTS_ROUNDED);
    CALL(trial, trial->kernels->store(to, from, trial->width, format, coding));
    kernels_portable.load_data(trial_floats(trial, 4 * trial->width), to, trial->width, format,
                               false);
    return true;
}

static bool widen(struct trial *trial)
{
    if (!trial->is_fixed)
        return false;
    const float *from = trial_pixels(trial, trial->width);
    float *to = trial_floats(trial, 4 * trial->width);
    CALL(trial, trial->kernels->widen(to, from, trial->width));
    return true;
}

static bool unpair(struct trial *trial)
{
    if (!trial->is_fixed)
        return false;
    const float *firsts = trial_pixels(trial, trial->width),
                *seconds = trial_pixels(trial, trial->width);
    float *to = trial_pixels(trial, 2 * trial->width);
    CALL(trial, trial->kernels->unpair(to, firsts, seconds, trial->width));
    return true;
}

static bool pair(struct trial *trial)
{
    if (!trial->is_fixed)
        return false;
    bool is_cosited = trial_below(trial, 2);
    float *from = trial_pixels(trial, 2 * trial->width), *to = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->pair(to, from, trial->width, is_cosited));
    return true;
}

static bool blend_chroma(struct trial *trial)
{
    if (!trial->is_fixed)
        return false;
    float share = trial_between(trial, 0, 1), *own = trial_pixels(trial, trial->width),
          *other = trial_pixels(trial, trial->width), *to = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->blend_chroma(to, own, other, share, trial->width));
    return true;
}

static bool mix(struct trial *trial)
{
    struct mix how = {.mode = (enum mix_mode)trial_below(trial, MIX_RESTORED + 1)};
    how.share = trial_between(trial, 0, 1);
    if (trial->is_fixed || how.mode == MIX_WITHIN)
        how.mode = MIX_BLEND;
    float *first = trial_pixels(trial, trial->width), *second = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->mix(first, second, trial->width, how));
    return true;
}

static bool fade(struct trial *trial)
{
    const struct mix how = {.mask_low = 0.1F, .mask_high = 0.8F};
    float *first = trial_pixels(trial, trial->width), *second = trial_pixels(trial, trial->width),
          *shares = trial_floats(trial, trial->width),
          *mask =
              !trial->is_fixed && trial_below(trial, 2) ? trial_pixels(trial, trial->width) : NULL;
    CALL(trial, trial->kernels->fade(first, second, shares, mask, &how, trial->width));
    return true;
}

static bool colour(struct trial *trial)
{
    struct colouring how = {1, 1, 1, .kept = 1, .noise = trial_between(trial, 0, 0.2)};
    if (trial_below(trial, 2)) {
        how.saturation = trial_between(trial, 0, 2);
        how.contrast = trial_between(trial, 0.5, 1.5);
        how.brightness = trial_between(trial, 0.5, 1.5);
        how.kept = trial_between(trial, 0, 1);
        how.tint[trial_below(trial, 3)] = 1 - how.kept;
    }
    how.bright = !trial->is_fixed && trial_below(trial, 2);
    how.linear = !trial->is_fixed && trial_below(trial, 2);
    how.caps_alpha = !trial->is_fixed && trial_below(trial, 2);
    int x = trial_below(trial, 9999), y = trial_below(trial, 9999);
    float *from = trial_pixels(trial, trial->width), *to = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->colour(to, from, x, y, trial->width, &how));
    return true;
}

static bool recode(struct trial *trial)
{
    if (trial->is_fixed)
        return false;
    struct recoding how = {.converts = trial_below(trial, 2)};
    /* PQ has a hundred times white at its top, where a small error is a large difference. */
    how.to = (enum transfer)trial_below(trial, TRANSFER_BT709 + 1);
    do
        how.from = (enum transfer)trial_below(trial, TRANSFER_BT709 + 1);
    while (how.from == TRANSFER_PQ && how.to != TRANSFER_PQ);
    how.flattens = trial_below(trial, 2);
    for (int row = 0; row < 3; row++) {
        trial_weights(trial, how.before[row], 4, 1);
        trial_weights(trial, how.gamut[row], 3, 1);
        trial_weights(trial, how.after[row], 4, 1);
    }
    float *pixels = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->recode(pixels, trial->width, &how));
    return true;
}

/* A value that lies halfway between two levels may be rounded to either. */
#define ONE_LEVEL (1.0 / 255)
/* The rough conversions of sRGB use each instruction set's own estimate of a root. */
#define ROUGH_CURVE 1e-3

const struct check pixel_checks[] = {
    {"load", load, ROUGH_CURVE},
    {"load_data", load_data},
    {"store", store, ONE_LEVEL},
    {"widen", widen},
    {"unpair", unpair},
    {"pair", pair},
    {"blend_chroma", blend_chroma},
    {"mix", mix},
    {"fade", fade},
    {"colour", colour},
    {"recode", recode, 1e-4},
    {0},
};
