/* Paints the test card, and compares two renders of it. */
#include "proto/test_card.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* CARD_SMALL is this many times smaller than the card along each axis. */
#define SMALL_BY 4

/* Lengths are in heights of the picture, from its centre, and times in frames. */
static const struct surface {
    float x, y, radius, depth;
    float speed_x, speed_y, turn;
} surfaces[] = {
    {-0.3F, 0.12F, 0.2F, 1.5F, 0.07F, 0.02F, 0},
    {0, -0.08F, 0.25F, 3, -0.04F, 0.03F, 0.08F},
    {0.45F, 0.25F, 0.16F, 5, 0, -0.05F, 0},
    {0, 0, INFINITY, 12, -0.02F, 0.005F, 0.01F},
};

struct hit {
    const struct surface *surface;
    float u, v; /* the position on the surface */
};

static struct hit look_at(float x, float y, float time)
{
    for (const struct surface *surface = surfaces;; surface++) {
        float dx = x - surface->x - time * surface->speed_x;
        float dy = y - surface->y - time * surface->speed_y, turn = time * surface->turn;
        if (dx * dx + dy * dy < surface->radius * surface->radius)
            return (struct hit){surface, dx + turn * dy, dy - turn * dx};
    }
}

/* A triangle wave from -1 to 1, with a period of 1. */
static float wave(float phase)
{
    float fraction = phase - (float)(int)(phase + 1024) + 1024;
    return 4 * fabsf(fraction - 0.5F) - 1;
}

/* The surfaces' texture: waves that bend each other, and so repeat nowhere. The brightest parts are
 * clipped, as lights are. */
static uint8_t shade(struct hit hit, int channel)
{
    float shift = 0.37F * hit.surface->depth, u = hit.u + shift, v = hit.v - shift;
    float coarse =
        wave(2.3F * u + 0.4F * wave(1.7F * v) + 0.11F * (float)channel * hit.surface->depth);
    float fine = wave(9.1F * v + 0.7F * wave(3.7F * u)) * wave(7.3F * u + 0.5F * wave(4.3F * v));
    float value = 0.55F + 0.3F * coarse + 0.5F * fine;
    return (uint8_t)(value < 0 ? 0 : value > 1 ? 255 : 255 * value);
}

enum card_image card_image_named(const char *value)
{
    static const char *const names[CARD_IMAGES] = {"@picture", "@previous", "@next",
                                                   "@map",     "@depth",    "@small"};
    enum card_image image = 0;
    while (image < CARD_IMAGES && strcmp(value, names[image]) != 0)
        image++;
    return image;
}

struct card_layout card_layout(enum card_image image, int width, int height)
{
    int by = image == CARD_SMALL ? SMALL_BY : 1;
    return (struct card_layout){width / by, height / by,
                                image == CARD_MAP     ? PIXEL_RG32F
                                : image == CARD_DEPTH ? PIXEL_R32F
                                                      : PIXEL_RGBA8};
}

static void paint_pixel(enum card_image image, struct hit hit, float height, void *pixel)
{
    const struct surface *surface = hit.surface;
    float *numbers = pixel;
    uint8_t *bytes = pixel;
    if (image == CARD_MAP) {
        numbers[0] = height * (surface->speed_x - surface->turn * hit.v);
        numbers[1] = height * (surface->speed_y + surface->turn * hit.u);
    } else if (image == CARD_DEPTH) {
        numbers[0] = surface->depth;
    } else {
        for (int channel = 0; channel < 3; channel++)
            bytes[channel] = image != CARD_SMALL      ? shade(hit, channel)
                             : isinf(surface->radius) ? 0
                                                      : 255;
        bytes[3] = 255;
    }
}

void card_paint(enum card_image image, struct card_layout layout, void *pixels)
{
    float time = image == CARD_PREVIOUS ? -1.F : image == CARD_NEXT ? 1.F : 0;
    float width = (float)layout.width, height = (float)layout.height;
    unsigned char *pixel = pixels;
    for (int y = 0; y < layout.height; y++) {
        for (int x = 0; x < layout.width; x++, pixel += pixel_format_size(layout.format))
            paint_pixel(image,
                        look_at(((float)x + 0.5F - width / 2) / height,
                                ((float)y + 0.5F) / height - 0.5F, time),
                        height, pixel);
    }
}

double card_agreement(const void *first, const void *second, struct card_layout layout)
{
    const uint8_t *a = first, *b = second;
    size_t pixels = (size_t)layout.width * (size_t)layout.height;
    double squares = 0;
    for (size_t i = 0; i < 4 * pixels; i++)
        squares += (a[i] - b[i]) * (a[i] - b[i]);
    return squares > 0 ? 10 * log10(255 * 255 * 3 * (double)pixels / squares) : INFINITY;
}
