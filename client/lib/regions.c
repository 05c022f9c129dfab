/* blurd_chain_set_regions, which writes regions as the text of the `region` key. */
#include "lib/common.h"

#include <stdio.h>
#include <stdlib.h>

/* Rounds to hundredths of a pixel. Integers print the same in every locale, and rounding the edges,
 * not the sizes, keeps adjacent regions adjacent. */
static long hundredths(double pixels)
{
    return (long)(100 * pixels + (pixels < 0 ? -0.5 : 0.5));
}

static bool write_region(char text[128], const struct blurd_region *region)
{
    const double numbers[] = {region->left,       region->top,        region->width,
                              region->height,     region->corners[0], region->corners[1],
                              region->corners[2], region->corners[3]};
    int count = 4;
    for (int i = 0; i < 8; i++) {
        if (!(numbers[i] >= -1e6 && numbers[i] <= 1e6))
            return false;
        if (i >= 4 && numbers[i] != 0)
            count = 8;
    }
    for (int i = 0; i < count; i++) {
        long value = i == 2 || i == 3
                         ? hundredths(numbers[i - 2] + numbers[i]) - hundredths(numbers[i - 2])
                         : hundredths(numbers[i]);
        text += sprintf(text, value % 100 ? "%s%s%ld.%02ld" : "%s%s%ld", i ? "/" : "",
                        value < 0 ? "-" : "", labs(value) / 100, labs(value) % 100);
    }
    return true;
}

bool blurd_chain_set_regions(struct blurd_chain *chain, size_t effect,
                             const struct blurd_region *regions, size_t count,
                             struct blurd_error *error)
{
    char text[128];
    for (size_t i = 0; i < count; i++) {
        if (!write_region(text, &regions[i]))
            return fail(error, BLURD_ERROR_INVALID, "region %zu is not within a million pixels", i);
    }
    bool done = count > 0 || blurd_chain_set_text(chain, effect, "region", "nowhere", error);
    for (size_t i = 0; done && i < count; i++)
        done = write_region(text, &regions[i]) && (i ? blurd_chain_add_text : blurd_chain_set_text)(
                                                      chain, effect, "region", text, error);
    return done;
}
