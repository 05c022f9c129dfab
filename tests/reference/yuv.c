#include "reference/yuv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct yuv_format yuv_format_at(int index)
{
    static const int depths[] = {8, 10, 12, 16};
    int planar = index - 2;
    if (planar < 0)
        return (struct yuv_format){BLURD_FORMAT_NV12 + index, 8 + 2 * index, 2, 2, false, true};
    return (struct yuv_format){
        BLURD_FORMAT_I420 + planar, depths[planar / 3 % 4], planar % 3 == 2 ? 1 : 2,
        planar % 3 ? 1 : 2,         planar >= 12,           false};
}

static struct yuv_format format_of(const struct blurd_layout *layout)
{
    return yuv_format_at((int)layout->format - BLURD_FORMAT_NV12);
}

static size_t offset_of(const struct blurd_layout *layout, int channel, int x, int y)
{
    struct yuv_format format = format_of(layout);
    bool shares = format.interleaved && channel > 0;
    struct blurd_plane plane = channel ? layout->more_planes[shares ? 0 : channel - 1]
                                       : (struct blurd_plane){layout->offset, layout->stride};
    return plane.offset + (size_t)y * plane.stride +
           (size_t)(shares ? 2 * x + channel - 1 : x) * (format.bits > 8 ? 2 : 1);
}

int yuv_get(const struct blurd_layout *layout, const void *memory, int channel, int x, int y)
{
    const uint8_t *at = (const uint8_t *)memory + offset_of(layout, channel, x, y);
    return format_of(layout).bits == 8
               ? at[0]
               : (at[0] | at[1] << 8) >> (layout->format == BLURD_FORMAT_P010 ? 6 : 0);
}

void yuv_set(const struct blurd_layout *layout, void *memory, int channel, int x, int y, int code)
{
    uint16_t word = (uint16_t)(code << (layout->format == BLURD_FORMAT_P010 ? 6 : 0));
    memcpy((char *)memory + offset_of(layout, channel, x, y), &word,
           format_of(layout).bits > 8 ? 2 : 1);
}

static int span_of(const struct blurd_layout *layout, int channel, int axis)
{
    return channel % 3 == 0 ? 1 : axis ? format_of(layout).down : format_of(layout).across;
}

static int samples_of(const struct blurd_layout *layout, int channel, int axis)
{
    int span = span_of(layout, channel, axis);
    return ((int)(axis ? layout->height : layout->width) + span - 1) / span;
}

/* code = zero + gain · value */
static void levels_of(const struct blurd_layout *layout, int channel, double *zero, double *gain)
{
    double scale = exp2(format_of(layout).bits - 8);
    bool full = layout->colour.range == BLURD_RANGE_FULL || channel == 3;
    *zero = scale * (channel % 3 ? 128 : full ? 0 : 16);
    *gain = full ? 256 * scale - 1 : scale * (channel ? 224 : 219);
}

static bool is_cosited(const struct blurd_layout *layout, int axis)
{
    return layout->colour.siting == BLURD_SITING_TOP_LEFT ||
           (!axis && layout->colour.siting == BLURD_SITING_LEFT);
}

static int within(int value, int count)
{
    return value < 0 ? 0 : value < count ? value : count - 1;
}

static double value_at(const struct blurd_layout *layout, const void *memory, int channel,
                       const int pixel[2], bool is_sited)
{
    double place[2], sum = 0, zero, gain;
    for (int axis = 0; axis < 2; axis++) {
        int span = span_of(layout, channel, axis);
        place[axis] = span == 1 || !is_sited
                          ? floor((double)pixel[axis] / span)
                          : (pixel[axis] - (is_cosited(layout, axis) ? 0 : 0.5)) / 2;
    }
    for (int i = 0; i < 4; i++) {
        int x = (int)floor(place[0]) + i % 2, y = (int)floor(place[1]) + i / 2;
        sum += (1 - fabs(x - place[0])) * (1 - fabs(y - place[1])) *
               yuv_get(layout, memory, channel, within(x, samples_of(layout, channel, 0)),
                       within(y, samples_of(layout, channel, 1)));
    }
    levels_of(layout, channel, &zero, &gain);
    return (sum - zero) / gain;
}

static const double reds[] = {0.2126, 0.299, 0.2627}, blues[] = {0.0722, 0.114, 0.0593};

struct picture yuv_read(const struct blurd_layout *layout, const void *memory, bool is_sited)
{
    struct picture picture = picture_create((int)layout->width, (int)layout->height);
    double kr = reds[layout->colour.matrix], kb = blues[layout->colour.matrix];
    for (int i = 0; i < picture_area(picture); i++) {
        const int pixel[] = {i % picture.width, i / picture.width};
        double v[4] = {[3] = 1};
        for (int c = 0; c < (layout->alpha == BLURD_ALPHA_OPAQUE ? 3 : 4); c++)
            v[c] = value_at(layout, memory, c, pixel, is_sited);
        double red = v[0] + 2 * (1 - kr) * v[2], blue = v[0] + 2 * (1 - kb) * v[1];
        double rgb[] = {red, (v[0] - kr * red - kb * blue) / (1 - kr - kb), blue};
        float *to = picture_at(picture, pixel[0], pixel[1]);
        for (int c = 0; c < 3; c++)
            to[c] = (float)(rgb[c] * (layout->alpha == BLURD_ALPHA_STRAIGHT ? v[3] : 1));
        to[3] = (float)v[3];
    }
    return picture;
}

/* Of the pixel that lies `step` past the first of a sample's own. */
static double weight_of(const struct blurd_layout *layout, int channel, int axis, int step,
                        bool is_sited)
{
    return span_of(layout, channel, axis) == 1    ? step == 0
           : is_sited && is_cosited(layout, axis) ? 0.5 - 0.25 * abs(step)
                                                  : 0.5 * (step >= 0);
}

static int code_of(struct picture picture, const struct blurd_layout *layout, int channel, int x,
                   int y, bool is_sited)
{
    double mean[4] = {0}, kr = reds[layout->colour.matrix], kb = blues[layout->colour.matrix], zero,
           gain;
    for (int i = 0; i < 9; i++) {
        const float *from =
            picture_at(picture, within(x * span_of(layout, channel, 0) + i % 3 - 1, picture.width),
                       within(y * span_of(layout, channel, 1) + i / 3 - 1, picture.height));
        for (int c = 0; c < 4; c++)
            mean[c] += from[c] * weight_of(layout, channel, 0, i % 3 - 1, is_sited) *
                       weight_of(layout, channel, 1, i / 3 - 1, is_sited);
    }
    for (int c = 0; c < 3 && layout->alpha == BLURD_ALPHA_STRAIGHT; c++)
        mean[c] = mean[3] > 0 ? mean[c] / mean[3] : 0;
    double luma = kr * mean[0] + (1 - kr - kb) * mean[1] + kb * mean[2];
    double values[] = {luma, (mean[2] - luma) / (2 - 2 * kb), (mean[0] - luma) / (2 - 2 * kr),
                       layout->alpha == BLURD_ALPHA_OPAQUE ? 1 : mean[3]};
    levels_of(layout, channel, &zero, &gain);
    return within((int)lround(zero + gain * values[channel]), 1 << format_of(layout).bits);
}

void yuv_write(struct picture picture, const struct blurd_layout *layout, void *memory,
               bool is_sited)
{
    for (int c = 0; c < 3 + format_of(layout).has_alpha; c++) {
        for (int y = 0; y < samples_of(layout, c, 1); y++) {
            for (int x = 0; x < samples_of(layout, c, 0); x++)
                yuv_set(layout, memory, c, x, y, code_of(picture, layout, c, x, y, is_sited));
        }
    }
}

double yuv_difference(const struct blurd_layout *layout, const void *first, const void *second,
                      int bits)
{
    double most = 0;
    for (int c = 0; c < 3 + format_of(layout).has_alpha; c++) {
        for (int y = 0; y < samples_of(layout, c, 1); y++) {
            for (int x = 0; x < samples_of(layout, c, 0); x++)
                most = fmax(
                    most, abs(yuv_get(layout, first, c, x, y) - yuv_get(layout, second, c, x, y)));
        }
    }
    return most * exp2(bits - format_of(layout).bits);
}

static double light_of(double signal, enum blurd_transfer transfer)
{
    if (transfer == BLURD_TRANSFER_PQ) {
        /* The curve is defined up to 1, and blurd follows it a tenth further. */
        double root = pow(fmin(signal, 1.1), 32.0 / 2523);
        return pow(fmax(root - 107.0 / 128, 0) / (2413.0 / 128 - 2392.0 / 128 * root),
                   8192.0 / 1305) *
               10000 / 203;
    }
    if (transfer == BLURD_TRANSFER_HLG) {
        double a = 0.17883277, b = 1 - 4 * a, c = 0.5 - a * log(4 * a);
        return (signal <= 0.5 ? 4 * signal * signal : exp((signal - c) / a) + b) /
               (exp((0.75 - c) / a) + b);
    }
    return transfer == BLURD_TRANSFER_LINEAR  ? signal
           : transfer == BLURD_TRANSFER_BT709 ? pow(signal, 2.4)
           : signal <= 0.04045                ? signal / 12.92
                                              : pow((signal + 0.055) / 1.055, 2.4);
}

/* By bisection, so that each curve is written once. */
static double signal_of(double light, enum blurd_transfer transfer)
{
    double low = 0, high = 1.5;
    for (int i = 0; i < 22; i++)
        *(light_of((low + high) / 2, transfer) < light ? &low : &high) = (low + high) / 2;
    return low;
}

void apply_transfer(struct picture picture, enum blurd_transfer transfer, bool to_light)
{
    for (ptrdiff_t i = 0; i < 4 * picture_area(picture); i++) {
        double alpha = picture.values[i | 3], value = picture.values[i];
        if (i % 4 < 3 && alpha > 0)
            picture.values[i] = (float)copysign(
                alpha * (to_light ? light_of : signal_of)(fabs(value) / alpha, transfer), value);
    }
}
