/* Writes BlurHash and ThumbHash placeholders. */
#include "codec/worker/encode.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_TERMS 81

/* Four numbers a pixel. */
struct planes {
    int width, height;
    double values[PLACEHOLDER_SIDE * PLACEHOLDER_SIDE][4];
};

/* The mean of one plane, weighted by a cosine along each axis. */
static double term(const struct planes *planes, int plane, int across, int down)
{
    /* More waves than pixels would alias, and put ripples on a flat picture. */
    if (across >= planes->width || down >= planes->height)
        return 0;
    double columns[PLACEHOLDER_SIDE], sum = 0;
    for (int x = 0; x < planes->width; x++)
        columns[x] = cos(M_PI * across * (x + 0.5) / planes->width);
    for (int y = 0; y < planes->height; y++) {
        double row = cos(M_PI * down * (y + 0.5) / planes->height);
        for (int x = 0; x < planes->width; x++)
            sum += row * columns[x] * planes->values[y * planes->width + x][plane];
    }
    return sum / (planes->width * planes->height);
}

static uint32_t level(double value, int top)
{
    return (uint32_t)fmin(fmax(round(value), 0), top);
}

static void put_base83(GString *text, uint32_t value, int digits)
{
    static const char alphabet[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                   "abcdefghijklmnopqrstuvwxyz#$%*+,-.:;=?@[]^_{|}~";
    if (digits > 1)
        put_base83(text, value / 83, digits - 1);
    g_string_append_c(text, alphabet[value % 83]);
}

static void flatten_to_light(struct planes *planes, uint32_t background)
{
    for (int i = 0; i < planes->width * planes->height; i++) {
        double *pixel = planes->values[i];
        for (int c = 0; c < 3; c++) {
            double behind = (background >> (16 - 8 * c) & 255) / 255.0;
            double stored = behind + pixel[3] * (pixel[c] - behind);
            pixel[c] = stored <= 0.04045 ? stored / 12.92 : pow((stored + 0.055) / 1.055, 2.4);
        }
    }
}

static char *blurhash(struct planes *planes, const struct writing *how)
{
    bool tall = planes->height > planes->width;
    int across = how->options.components_x, down = how->options.components_y;
    int columns = across ? across : 4 - tall;
    int count = columns * (down ? down : 3 + tall);
    flatten_to_light(planes, how->options.background >> 8);

    double terms[MAX_TERMS][3], largest = 0;
    for (int i = 1; i < count; i++) {
        for (int c = 0; c < 3; c++) {
            terms[i][c] = 2 * term(planes, c, i % columns, i / columns);
            largest = fmax(largest, fabs(terms[i][c]));
        }
    }
    uint32_t range = level(largest * 166 - 1, 82), mean = 0;
    for (int c = 0; c < 3; c++) {
        double light = term(planes, c, 0, 0);
        double stored = light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
        mean = mean << 8 | level(255 * stored, 255);
    }

    GString *text = g_string_new("");
    put_base83(text, (uint32_t)(columns - 1 + 9 * (count / columns - 1)), 1);
    put_base83(text, range, 1);
    put_base83(text, mean, 4);
    for (int i = 1; i < count; i++) {
        uint32_t packed = 0;
        for (int c = 0; c < 3; c++) {
            double share = terms[i][c] * 166 / (range + 1);
            packed = 19 * packed + level(9 + 9 * copysign(sqrt(fabs(share)), share), 18);
        }
        put_base83(text, packed, 2);
    }
    return g_string_free(text, FALSE);
}

enum {
    LUMA,
    YELLOW_BLUE,
    RED_GREEN,
    ALPHA
};

/* Transparent pixels take the mean colour, so that it does not drift toward black. */
static void to_opponent_colours(struct planes *planes)
{
    int area = planes->width * planes->height;
    double sums[4] = {0};
    for (int i = 0; i < area; i++) {
        for (int c = 0; c < 4; c++)
            sums[c] += planes->values[i][ALPHA] * (c == ALPHA ? 1 : planes->values[i][c]);
    }
    for (int i = 0; i < area; i++) {
        double *pixel = planes->values[i], rgb[3];
        for (int c = 0; c < 3; c++)
            rgb[c] = pixel[ALPHA] * pixel[c] + (1 - pixel[ALPHA]) * sums[c] / (sums[ALPHA] + 1e-9);
        pixel[LUMA] = (rgb[0] + rgb[1] + rgb[2]) / 3;
        pixel[YELLOW_BLUE] = (rgb[0] + rgb[1]) / 2 - rgb[2];
        pixel[RED_GREEN] = rgb[0] - rgb[1];
    }
}

struct spectrum {
    double mean, scale, terms[MAX_TERMS];
    int count;
};

/* The terms within a triangle, row by row. */
static struct spectrum analyse(const struct planes *planes, int plane, int columns, int rows)
{
    struct spectrum spectrum = {.mean = term(planes, plane, 0, 0)};
    for (int y = 0; y < rows; y++) {
        for (int x = y == 0; x * rows < columns * (rows - y); x++) {
            double value = spectrum.terms[spectrum.count++] = term(planes, plane, x, y);
            spectrum.scale = fmax(spectrum.scale, fabs(value));
        }
    }
    return spectrum;
}

struct bits {
    unsigned char bytes[64];
    int count;
};

static void put_bits(struct bits *bits, double value, int width)
{
    uint32_t rounded = level(value, (1 << width) - 1);
    for (int i = 0; i < width; i++, bits->count++)
        bits->bytes[bits->count / 8] |= (unsigned char)((rounded >> i & 1) << bits->count % 8);
}

static char *thumbhash(struct planes *planes)
{
    to_opponent_colours(planes);
    struct spectrum spectra[4] = {[YELLOW_BLUE] = analyse(planes, YELLOW_BLUE, 3, 3),
                                  [RED_GREEN] = analyse(planes, RED_GREEN, 3, 3),
                                  [ALPHA] = analyse(planes, ALPHA, 5, 5)};
    bool has_alpha = spectra[ALPHA].mean<1, wide = planes->width> planes->height;
    double most = has_alpha ? 5 : 7, longer = max_int(planes->width, planes->height);
    int columns = (int)fmax(round(most * planes->width / longer), 1);
    int rows = (int)fmax(round(most * planes->height / longer), 1);
    spectra[LUMA] = analyse(planes, LUMA, max_int(columns, 3), max_int(rows, 3));

    struct bits bits = {0};
    put_bits(&bits, 63 * spectra[LUMA].mean, 6);
    put_bits(&bits, 31.5 * (1 + spectra[YELLOW_BLUE].mean), 6);
    put_bits(&bits, 31.5 * (1 + spectra[RED_GREEN].mean), 6);
    put_bits(&bits, 31 * spectra[LUMA].scale, 5);
    put_bits(&bits, has_alpha, 1);
    put_bits(&bits, wide ? rows : columns, 3);
    put_bits(&bits, 63 * spectra[YELLOW_BLUE].scale, 6);
    put_bits(&bits, 63 * spectra[RED_GREEN].scale, 6);
    put_bits(&bits, wide, 1);
    if (has_alpha) {
        put_bits(&bits, 15 * spectra[ALPHA].mean, 4);
        put_bits(&bits, 15 * spectra[ALPHA].scale, 4);
    }
    for (const struct spectrum *one = spectra; one < spectra + 3 + has_alpha; one++) {
        for (int i = 0; i < one->count; i++)
            put_bits(&bits, 7.5 * (1 + one->terms[i] / (one->scale + 1e-12)), 4);
    }
    return g_base64_encode(bits.bytes, (size_t)divide_up(bits.count, 8));
}

bool placeholder_encode(const struct encoding *job, struct error *error)
{
    const struct image *image = job->image;
    static struct planes planes;
    planes.width = image->width;
    planes.height = image->height;
    for (int i = 0; i < 4 * image->width * image->height; i++)
        planes.values[i / 4][i % 4] = image->pixels[i] / 255.0;
    char *text = job->how->encoder->encoding == BLURD__ENCODING__ENCODING_BLURHASH
                     ? blurhash(&planes, job->how)
                     : thumbhash(&planes);
    bool done = dprintf(job->fd, "%s", text) > 0 ||
                fail(error, ERROR_RESOURCES, "cannot write the placeholder: %s", strerror(errno));
    g_free(text);
    return done;
}
