/* Helpers for decoders: the canvas, orientation and error messages. */
#include "codec/worker/picture.h"

bool picture_canvas(struct picture *picture, const struct reading *how, struct error *error)
{
    const struct image *target = how->target;
    struct image *canvas = &picture->canvas;
    *canvas = image_packed(picture->width, picture->height, target->format, picture->alpha);
    if (picture->orientation == 1 && canvas->width == target->width &&
        canvas->height == target->height)
        canvas->pixels = target->pixels;
    else
        canvas->pixels = picture->owned = g_try_malloc0(image_extent(canvas));
    return canvas->pixels || picture_fail(picture, "out of memory", error);
}

static bool mentions(const char *text, const char *const *phrases)
{
    while (*phrases && !strcasestr(text, *phrases))
        phrases++;
    return *phrases;
}

bool picture_refuse(const struct picture *picture, const char *what, struct error *error)
{
    return fail(error, ERROR_FORMAT, "the %s file is of a kind that blurd does not read: %.*s",
                picture->format, (int)strcspn(what, "\n"), what);
}

/* The libraries tell lack of memory, missing features and damage apart only in words. */
bool picture_fail(const struct picture *picture, const char *detail, struct error *error)
{
    static const char *const memory[] = {"out of memory", "insufficient memory", "bad_alloc", NULL};
    static const char *const feature[] = {"not supported", "unsupported", "not implemented",
                                          "not configured", NULL};
    if (mentions(detail, memory))
        return fail(error, ERROR_LIMIT,
                    "the %s file takes too much memory to decode (--limit codec-memory)",
                    picture->format);
    if (mentions(detail, (const char *const[]){"PixelCache", NULL}))
        return fail(error, ERROR_LIMIT,
                    "the %s file is past the limit on size or memory in ImageMagick's policy.xml",
                    picture->format);
    if (mentions(detail, feature) && !strstr(detail, "marker type"))
        return picture_refuse(picture, detail, error);
    return fail(error, ERROR_IMAGE, "the %s file is truncated or damaged%s%.*s", picture->format,
                *detail ? ": " : "", (int)strcspn(detail, "\n"), detail);
}

const char *pass_advice(const char *name)
{
    return g_ascii_strncasecmp(name, "Vector", strlen("Vector")) != 0
               ? ""
               : " (in Blender, tick Vector under View Layer > Passes, untick Motion Blur under "
                 "Render, and save as OpenEXR MultiLayer)";
}

bool picture_is_reversed(const struct picture *picture, enum axis axis)
{
    static const char *const orientations[] = {[AXIS_X] = "2367", [AXIS_Y] = "3478"};
    return strchr(orientations[axis], '0' + picture->orientation);
}
