/* Whether a result may take the place of the file that it was made from. */
#include "lib/common.h"

#include <stdio.h>
#include <string.h>

/* A copy of what blurd_identify says of a file, since the next call overwrites that. */
struct contents {
    struct blurd_identity identity; /* its pointers dangle; use the arrays below */
    char format[32], extras[64], passes[200];
};

static bool read_contents(struct blurd *blurd, struct blurd_buffer *file, struct contents *contents,
                          struct blurd_error *error)
{
    const struct blurd_identity *identity = blurd_identify(blurd, file, error);
    if (!identity)
        return false;
    *contents = (struct contents){.identity = *identity};
    snprintf(contents->format, sizeof contents->format, "%s", identity->format);
    snprintf(contents->extras, sizeof contents->extras, "%s", identity->extras);
    for (size_t i = 0, used = 0; i < identity->pass_count && used < sizeof contents->passes; i++)
        used += (size_t)snprintf(contents->passes + used, sizeof contents->passes - used, "%s%s",
                                 i ? ", " : "", identity->passes[i]);
    return true;
}

bool blurd_check_replacement(struct blurd *blurd, struct blurd_buffer *original,
                             struct blurd_buffer *result, struct blurd_error *error)
{
    struct contents before, after;
    if (!read_contents(blurd, original, &before, error) ||
        !read_contents(blurd, result, &after, error))
        return false;
    const struct blurd_identity *old = &before.identity, *new = &after.identity;
    if (old->pass_count > 1 && new->pass_count < old->pass_count)
        return fail(error, BLURD_ERROR_INVALID, "the result has only one of its passes (%s)",
                    before.passes);
    if (*before.extras && !*after.extras)
        return fail(error, BLURD_ERROR_INVALID, "the result lacks its %s", before.extras);
    /* Encoders may join an animation's equal frames, and drop an alpha that is opaque throughout.
     */
    if (old->frames > 1 && new->frames == 1)
        return fail(error, BLURD_ERROR_INVALID, "the result has only one of its %u pages or frames",
                    old->frames);
    if (old->has_alpha && !new->has_alpha && strcmp(before.format, after.format) != 0)
        return fail(error, BLURD_ERROR_INVALID, "the result lacks its alpha");
    if (new->bits < old->bits || (old->floating && !new->floating))
        return fail(error, BLURD_ERROR_INVALID, "the result has %u-bit %s for its %u-bit %s",
                    new->bits, new->floating ? "floats" : "samples", old->bits,
                    old->floating ? "floats" : "samples");
    return !old->beyond_srgb || new->beyond_srgb ||
           fail(error, BLURD_ERROR_INVALID,
                "the result lacks its colours beyond sRGB, which a format's gamut=keep may hold");
}
