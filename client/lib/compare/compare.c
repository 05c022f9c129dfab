/* Checks a request to compare, measures the plain differences, and has them judged. */
#include "lib/compare/pair.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* For is_small_edit: a few characters, with a difference that is plain to see. */
#define EDIT_MAX_PIXELS 150
#define EDIT_MIN_LEVELS 40
#define EDIT_MIN_NET_SHARE 0.12

static bool view(const struct blurd_buffer *buffer, struct pixels *pixels)
{
    const struct blurd_layout *layout = buffer ? blurd_buffer_layout(buffer) : NULL;
    if (!layout || !blurd_buffer_data(buffer) || layout->flipped ||
        (layout->format != BLURD_FORMAT_RGBA8 && layout->format != BLURD_FORMAT_RGBA16))
        return false;
    bool is_deep = layout->format == BLURD_FORMAT_RGBA16;
    *pixels = (struct pixels){blurd_buffer_data(buffer),
                              layout->stride ? layout->stride : layout->width * (is_deep ? 8 : 4),
                              (int)layout->width,
                              (int)layout->height,
                              is_deep,
                              layout->alpha};
    return true;
}

static void mark_rect(struct pair *pair, struct blurd_rect rect, enum mark mark)
{
    int64_t left = MAX(rect.left, 0),
            right = MIN((int64_t)rect.left + rect.width, pair->outer_width);
    int64_t bottom = MIN((int64_t)rect.top + rect.height, pair->outer_height);
    for (int y = MAX(rect.top, 0); left < right && y < bottom; y++)
        memset(marks_at(pair, (int)left, y), (int)mark, (size_t)(right - left));
}

struct sums {
    double squares;
    double net[4], gross; /* of the differences in each channel, and of their sizes in all */
    uint32_t largest;
    uint64_t differing;
};

static void measure_pixel(struct pair *pair, int x, int y, struct sums *sums)
{
    uint32_t a[4], b[4], largest = 0;
    read_pixel(&pair->expected, x, y, a);
    read_pixel(&pair->actual, x, y, b);
    for (int c = 0; c < 4; c++) {
        uint32_t difference = MAX(a[c], b[c]) - MIN(a[c], b[c]);
        sums->squares += (double)difference * difference;
        sums->net[c] += (double)a[c] - b[c];
        sums->gross += difference;
        largest = MAX(largest, difference);
    }
    sums->largest = MAX(sums->largest, largest);
    sums->differing += largest > 0;
    *marks_at(pair, x, y) = largest ? MARK_DIFFERS : MARK_SAME;
}

static struct sums measure(struct pair *pair, bool has_ignored, struct blurd_comparison *comparison)
{
    const struct pixels *a = &pair->expected, *b = &pair->actual;
    /* Runs of this many pixels are passed over if their bytes are the same. */
    const int run = 16;
    size_t pixel_size = a->is_deep ? 8 : 4;
    struct sums sums = {0};
    uint64_t counted = (uint64_t)pair->width * (uint64_t)pair->height;
    for (int y = 0; y < pair->height; y++) {
        for (int left = 0; left < pair->width; left += run) {
            int right = MIN(left + run, pair->width);
            if (a->alpha == b->alpha && !memcmp(pixel_at(a, left, y), pixel_at(b, left, y),
                                                (size_t)(right - left) * pixel_size))
                continue;
            for (int x = left; x < right; x++) {
                if (*marks_at(pair, x, y) != MARK_IGNORED)
                    measure_pixel(pair, x, y, &sums);
            }
        }
        for (int x = 0; has_ignored && x < pair->width; x++)
            counted -= *marks_at(pair, x, y) == MARK_IGNORED;
    }
    /* A fourth channel that cannot differ would only lower the mean. */
    bool is_opaque = true;
    for (int y = 0; sums.differing && is_opaque && y < pair->height; y++)
        is_opaque = (a->alpha == BLURD_ALPHA_OPAQUE || is_opaque_run(a, 0, y, pair->width)) &&
                    (b->alpha == BLURD_ALPHA_OPAQUE || is_opaque_run(b, 0, y, pair->width));
    double samples = (double)counted * (is_opaque ? 3 : 4);
    comparison->differing_pixels = sums.differing;
    comparison->largest_difference = (double)sums.largest / LEVEL;
    comparison->mean_squared_error = sums.differing ? sums.squares / LEVEL / LEVEL / samples : 0;
    return sums;
}

/* Another rasteriser leaves differences all over a picture, and a shift only moves ink. So a few
 * strong differences that add ink or remove it are an edit, even one as small as a comma's tail. */
static bool is_small_edit(const struct sums *sums)
{
    double net = 0;
    for (int c = 0; c < 4; c++)
        net += fabs(sums->net[c]);
    return sums->differing <= EDIT_MAX_PIXELS && sums->largest >= EDIT_MIN_LEVELS * LEVEL &&
           net >= EDIT_MIN_NET_SHARE * sums->gross;
}

static void mark_all_as_changed(struct pair *pair)
{
    uint8_t *end = marks_at(pair, 0, pair->outer_height);
    for (uint8_t *at = pair->marks; (at = memchr(at, MARK_DIFFERS, (size_t)(end - at)));)
        *at = MARK_CHANGED;
}

static bool judge(struct pair *pair, const struct blurd_compare_request *request,
                  struct blurd_comparison *comparison)
{
    mark_rect(pair, (struct blurd_rect){pair->width, 0, UINT32_MAX, UINT32_MAX}, MARK_CHANGED);
    mark_rect(pair, (struct blurd_rect){0, pair->height, UINT32_MAX, UINT32_MAX}, MARK_CHANGED);
    for (size_t i = 0; i < request->ignored_count; i++)
        mark_rect(pair, request->ignored[i], MARK_IGNORED);
    struct sums sums = measure(pair, request->ignored_count > 0, comparison);
    if (is_small_edit(&sums))
        mark_all_as_changed(pair);
    else if (sums.differing && !find_changes(pair))
        return false;
    return box_changes(pair, comparison);
}

struct blurd_comparison *blurd_compare(const struct blurd_compare_request *theirs,
                                       struct blurd_error *error)
{
    struct blurd_compare_request request;
    struct pair pair;
    struct pixels diff = {0};
    if (!read_sized(&request, sizeof request, theirs, "blurd_compare_request", error))
        return NULL;
    if (!view(request.expected, &pair.expected) || !view(request.actual, &pair.actual) ||
        pair.expected.is_deep != pair.actual.is_deep)
        return fail_null(error, BLURD_ERROR_BUFFER,
                         "the pictures to compare must both be RGBA8 or both RGBA16, with their "
                         "data in this process, and not flipped");
    if (request.ignored_count && !request.ignored)
        return fail_null(error, BLURD_ERROR_INVALID, "the request counts regions, but has none");
    pair.width = MIN(pair.expected.width, pair.actual.width);
    pair.height = MIN(pair.expected.height, pair.actual.height);
    pair.outer_width = MAX(pair.expected.width, pair.actual.width);
    pair.outer_height = MAX(pair.expected.height, pair.actual.height);
    if (request.diff && (!view(request.diff, &diff) || diff.is_deep ||
                         diff.width != pair.outer_width || diff.height != pair.outer_height))
        return fail_null(error, BLURD_ERROR_BUFFER, "the diff must be RGBA8 of %dx%d",
                         pair.outer_width, pair.outer_height);

    struct blurd_comparison *comparison = calloc(1, sizeof *comparison);
    pair.marks = calloc((size_t)pair.outer_width, (size_t)pair.outer_height);
    bool done = comparison && pair.marks && judge(&pair, &request, comparison);
    if (done && request.diff)
        draw_diff(&pair, comparison, blurd_buffer_data(request.diff), diff.stride);
    free(pair.marks);
    if (done)
        return comparison;
    blurd_comparison_destroy(comparison);
    return fail_null(error, OUT_OF_MEMORY);
}

void blurd_comparison_destroy(struct blurd_comparison *comparison)
{
    if (comparison)
        free((void *)comparison->boxes);
    free(comparison);
}
