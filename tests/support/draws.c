#include "support/draws.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct drawing {
    struct drawn *drawn;
    uint64_t seed;
    const char *effect;
    bool has_keys;
};

static bool one_in(struct drawing *drawing, int count)
{
    return random_below(&drawing->seed, count) == 0;
}

/* As likely to be tiny as huge. */
static double draw_scale(struct drawing *drawing, double low, double high)
{
    return exp(random_between(&drawing->seed, log(low), log(high)));
}

static double draw_sign(struct drawing *drawing)
{
    return one_in(drawing, 2) ? -1 : 1;
}

static double draw_number(struct drawing *drawing, const struct blurd_parameter *key)
{
    double largest = fmax(-key->min, key->max), sign = key->min < 0 ? draw_sign(drawing) : 1;
    const double choices[] = {key->min,
                              key->max,
                              random_between(&drawing->seed, key->min, key->max),
                              sign * draw_scale(drawing, 0.01, largest),
                              sign * draw_scale(drawing, 0.01, largest),
                              sign * draw_scale(drawing, 0.3, fmin(largest, 300)),
                              sign * round(draw_scale(drawing, 0.5, largest)),
                              one_in(drawing, 2) ? sign * draw_scale(drawing, 1e-320, 0.01) : 0};
    double value = choices[random_below(&drawing->seed, COUNT_OF(choices))];
    if (strcmp(key->unit, "degrees") == 0 && one_in(drawing, 4))
        value = 45 * round(value / 45);
    return fmin(fmax(key->type == BLURD_TYPE_INTEGER ? round(value) : value, key->min), key->max);
}

static struct picture draw_picture(struct drawing *drawing, int width, int height)
{
    if (drawing->drawn->flat)
        return picture_flat(width, height, drawing->drawn->flat);
    /* Smooth enough that two right results are close, and uneven enough to show a wrong one. */
    struct picture picture = picture_create(width, height);
    double phase = random_between(&drawing->seed, 0, 7);
    bool opaque = one_in(drawing, 2);
    for (int i = 0; i < picture_area(picture); i++) {
        int x = i % width, y = i / width;
        uint32_t rgba = 0;
        for (int c = 0; c < 4; c++)
            rgba = rgba << 8 |
                   (uint32_t)(128 + 127 * sin(phase * c + x / (5.0 + 9 * c) + y / (29.0 - 7 * c)));
        picture_set(picture, x, y, opaque ? rgba | 255 : rgba);
    }
    return picture;
}

static float draw_extreme(struct drawing *drawing)
{
    static const float values[] = {0, 1e-42F, 0.5F, 4096, 4097, 1e9F, 1.1e9F, 3e38F, INFINITY, NAN};
    return (float)draw_sign(drawing) * values[random_below(&drawing->seed, COUNT_OF(values))];
}

static bool is_among(const char *name, const char *list)
{
    return strstr(list, text(" %s ", name));
}

/* Even, smooth, noisy or extreme. Alpha is 1, so that the numbers travel as they are. */
static struct picture draw_map(struct drawing *drawing, int width, int height)
{
    struct picture map = picture_create(width, height);
    int kind = random_below(&drawing->seed, 5);
    double length = draw_scale(drawing, 0.1, 5000), angle = random_between(&drawing->seed, 0, 7);
    double swirl = random_between(&drawing->seed, -1, 1) / (width + height);
    drawing->drawn->is_rough |= kind >= 2;
    for (int i = 0; i < picture_area(map); i++) {
        int x = i % width, y = i / width;
        double turn = angle + (kind == 2   ? swirl * (x + y)
                               : kind == 3 ? random_between(&drawing->seed, 0, 7)
                                           : 0);
        float *vector = picture_at(map, x, y);
        vector[0] = kind == 4 ? draw_extreme(drawing) : (float)(length * cos(turn));
        vector[1] = kind == 4 ? draw_extreme(drawing) : (float)(length * sin(turn));
        vector[3] = 1;
    }
    return map;
}

__attribute__((format(printf, 3, 4))) static void add_key(struct drawing *drawing, const char *name,
                                                          const char *format, ...)
{
    char *effects = drawing->drawn->effects, value[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    size_t used = strlen(effects);
    if (used + sizeof value + 32 < sizeof drawing->drawn->effects)
        sprintf(effects + used, "%c%s=%s", drawing->has_keys ? ',' : ':', name, value);
    drawing->has_keys = true;
}

static void add_image(struct drawing *drawing, const char *name)
{
    struct drawn *drawn = drawing->drawn;
    int width = drawn->input.width, height = drawn->input.height, index = drawn->image_count;
    bool numbers = is_among(name, " map previous-map next-map depth ");
    if (index == DRAW_MAX_IMAGES)
        return;
    if (strcmp(name, "image") == 0)
        width = 1 + random_below(&drawing->seed, width);
    if (is_among(name, " mask strength-map depth ") && one_in(drawing, 3)) {
        double scale = draw_scale(drawing, 0.1, fmin(2, 65535.0 / fmax(width, height)));
        width = (int)fmax(round(width * scale), 1);
        height = (int)fmax(round(height * scale), 1);
    }
    drawn->images[drawn->image_count++] = numbers ? draw_map(drawing, width, height)
                                          : strstr(name, "mask") || strstr(name, "map")
                                              ? picture_noise(width, height, false, &drawing->seed)
                                              : draw_picture(drawing, width, height);
    add_key(drawing, name, "%s%d", numbers ? "f" : "", index);
}

static void add_region(struct drawing *drawing)
{
    double numbers[4];
    for (int i = 0; i < 4; i++) {
        double side = i % 2 ? drawing->drawn->input.height : drawing->drawn->input.width;
        numbers[i] = one_in(drawing, 12)
                         ? (i < 2 ? draw_sign(drawing) : 1) * draw_scale(drawing, 1e-9, 1e6)
                         : random_between(&drawing->seed, i < 2 ? -0.2 * side : 0, side);
        numbers[i] = one_in(drawing, 2) ? round(numbers[i]) : numbers[i];
    }
    const char *radii = "";
    for (int n = one_in(drawing, 4) ? 4 : 0; n > 0; n--)
        radii = text("%s/%.3g", radii, draw_scale(drawing, 0.1, 1000));
    add_key(drawing, "region", "%.6g/%.6g/%.6g/%.6g%s", numbers[0], numbers[1], numbers[2],
            numbers[3], radii);
}

static void add_value(struct drawing *drawing, const struct blurd_parameter *key)
{
    struct drawn *drawn = drawing->drawn;
    if (key->type == BLURD_TYPE_IMAGE) {
        add_image(drawing, key->name);
    } else if (key->type == BLURD_TYPE_REGION) {
        add_region(drawing);
    } else if (key->type == BLURD_TYPE_POINT) {
        double x = random_between(&drawing->seed, -0.02, 1.02) * drawn->input.width;
        add_key(drawing, key->name, "%.6g/%.6g", x,
                random_unit(&drawing->seed) * drawn->input.height);
    } else if (key->type == BLURD_TYPE_COLOUR) {
        add_key(drawing, key->name, "%08x", (uint32_t)(random_unit(&drawing->seed) * 0x1p32));
    } else if (key->type == BLURD_TYPE_CHOICE) {
        int count = 0;
        while (key->choices[count])
            count++;
        const char *choice = key->choices[random_below(&drawing->seed, count)];
        if (!drawn->flat || strcmp(choice, "contain") != 0)
            add_key(drawing, key->name, "%s", choice);
    } else {
        double value = draw_number(drawing, key);
        if (strcmp(drawing->effect, "rotate") == 0)
            value = 90 * round(value / 90);
        if (strcmp(drawing->effect, "crop") == 0)
            value = fmod(value, fmin(drawn->input.width, drawn->input.height) / 2.0) + key->min;
        value = key->type == BLURD_TYPE_INTEGER ? floor(value) : value;
        if (strcmp(drawing->effect, "sharpen") == 0 && strcmp(key->name, "amount") == 0)
            drawn->gain *= 1 + value;
        if (is_among(key->name, " saturation contrast brightness "))
            drawn->gain *= fmax(value, 1);
        add_key(drawing, key->name, "%.9g", value);
    }
}

static void add_effect(struct drawing *drawing, const struct blurd_effect *effect)
{
    struct drawn *drawn = drawing->drawn;
    size_t used = strlen(drawn->effects);
    if (used > sizeof drawn->effects / 2 || (drawn->flat && strcmp(effect->name, "pad") == 0))
        return;
    sprintf(drawn->effects + used, "%s%s", used ? " " : "", effect->name);
    drawing->has_keys = false;
    drawing->effect = effect->name;
    drawn->gain *= strcmp(effect->name, "sharpen") == 0 ? 2 : 1;
    for (const struct blurd_parameter *const *at = effect->parameters; *at; at++) {
        const struct blurd_parameter *key = *at;
        bool colours = is_among(key->name, " saturation contrast brightness tint noise highlights "
                                           "vibrancy luminosity look shine shadow ");
        /* Some keys exclude others, or need them, and so would mostly get a refusal. */
        int rarity = key->shared || is_among(key->name, " at weight focus-at nearer previous-map "
                                                        "next-map lookahead engine ramp merge ")
                         ? 5
                         : 2;
        if (drawn->flat && is_among(key->name, " noise shine "))
            add_key(drawing, key->name, "0");
        if (strncmp(key->name, "ramp-", 5) == 0 && !strstr(drawn->effects + used, "ramp="))
            continue;
        if ((drawn->flat && colours) || is_among(key->name, " show quality ") ||
            (!key->required && strcmp(key->name, "map") != 0 && !one_in(drawing, rarity)))
            continue;
        int most = key->type == BLURD_TYPE_IMAGE ? 3 : (int)fmin(key->repeats, 64);
        for (int n = key->repeats ? (int)draw_scale(drawing, 1, most + 1) : 1; n > 0; n--)
            add_value(drawing, key);
    }
}

static struct picture draw_input(struct drawing *drawing, int most_pixels)
{
    bool thin = one_in(drawing, 4), tall = one_in(drawing, 2);
    int shorter = (int)draw_scale(drawing, 1, thin ? 4 : 1 + sqrt(most_pixels));
    int most = (int)fmin((double)most_pixels / shorter, thin ? 65535 : 4 * shorter);
    int longer = one_in(drawing, 10) ? most : (int)draw_scale(drawing, shorter, most + 1);
    return draw_picture(drawing, tall ? shorter : longer, tall ? longer : shorter);
}

void draw_request(struct drawn *drawn, const struct blurd_effect *const *effects, uint64_t seed,
                  int most_pixels)
{
    static const struct coding codings[] = {{BLURD_FORMAT_RGBA8, BLURD_ALPHA_PREMULTIPLIED},
                                            {BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT},
                                            {BLURD_FORMAT_BGRA8, BLURD_ALPHA_PREMULTIPLIED},
                                            {BLURD_FORMAT_RGBA16, BLURD_ALPHA_STRAIGHT},
                                            {BLURD_FORMAT_RGBA32F, BLURD_ALPHA_PREMULTIPLIED}};
    struct drawing drawing = {drawn, seed * 0x9e3779b97f4a7c15U, false};
    *drawn = (struct drawn){.gain = 1};
    if (one_in(&drawing, 3))
        drawn->flat = (uint32_t)(random_unit(&drawing.seed) * 0x1p32) | 255;
    drawn->coding = codings[random_below(&drawing.seed, COUNT_OF(codings))];
    drawn->frames = one_in(&drawing, 6) ? 3 : 1;
    drawn->input = draw_input(&drawing, most_pixels);
    drawn->recipe = (struct recipe){
        drawn->effects, (enum blurd_edge)random_below(&drawing.seed, drawn->flat ? 3 : 4),
        one_in(&drawing, 4), drawn->images};
    int count = 0;
    while (effects[count])
        count++;
    /* Each effect comes first in its turn. */
    add_effect(&drawing, effects[seed % (uint64_t)count]);
    while (one_in(&drawing, 4))
        add_effect(&drawing, effects[random_below(&drawing.seed, count)]);
}

void drawn_finish(struct drawn *drawn)
{
    picture_destroy(drawn->input);
    while (drawn->image_count)
        picture_destroy(drawn->images[--drawn->image_count]);
}
