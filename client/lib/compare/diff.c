/* Draws the picture that shows where two screenshots differ. */
#include "lib/compare/pair.h"

#include <string.h>
#include <sys/param.h>

/* The share of its contrast that the picture keeps, so that the marks stand out. */
#define FADED_CONTRAST 0.25F
/* In pixels: how far outside its changes a box is drawn, and how thick. */
#define BOX_MARGIN 3
#define BOX_LINE 2

static const uint8_t box_colour[4] = {200, 0, 160, 255};
/* What each mark multiplies the faded grey by. */
static const float tints[][3] = {[MARK_SAME] = {1, 1, 1},
                                 [MARK_DIFFERS] = {1, 0.9F, 0.5F},
                                 [MARK_CHANGED] = {1, 0, 0},
                                 [MARK_IGNORED] = {0.72F, 0.85F, 1}};

/* Over white, in 8-bit levels. It shows the actual picture wherever that has a pixel. */
static float faded_grey(const struct pair *pair, int x, int y)
{
    const struct pixels *pixels =
        x < pair->actual.width && y < pair->actual.height ? &pair->actual : &pair->expected;
    uint32_t channels[4] = {0};
    if (x < pixels->width && y < pixels->height)
        read_pixel(pixels, x, y, channels);
    float darkness = (float)channels[3] - 0.3F * (float)channels[0] - 0.59F * (float)channels[1] -
                     0.11F * (float)channels[2];
    return 255 - FADED_CONTRAST * MAX(darkness, 0) / (float)LEVEL;
}

static void draw_box(const struct pair *pair, struct blurd_rect box, uint8_t *diff, size_t stride)
{
    int left = box.left - BOX_MARGIN, right = box.left + (int)box.width + BOX_MARGIN;
    int top = box.top - BOX_MARGIN, bottom = box.top + (int)box.height + BOX_MARGIN;
    for (int y = MAX(top - BOX_LINE, 0); y < MIN(bottom + BOX_LINE, pair->outer_height); y++) {
        for (int x = MAX(left - BOX_LINE, 0); x < MIN(right + BOX_LINE, pair->outer_width); x++) {
            if (y >= top && y < bottom && x >= left && x < right)
                x = right - 1;
            else
                memcpy(diff + (size_t)y * stride + 4 * (size_t)x, box_colour, sizeof box_colour);
        }
    }
}

void draw_diff(const struct pair *pair, const struct blurd_comparison *comparison, uint8_t *diff,
               size_t stride)
{
    for (int y = 0; y < pair->outer_height; y++) {
        uint8_t *pixel = diff + (size_t)y * stride;
        for (int x = 0; x < pair->outer_width; x++, pixel += 4) {
            float grey = faded_grey(pair, x, y);
            for (int c = 0; c < 3; c++)
                pixel[c] = (uint8_t)(grey * tints[*marks_at(pair, x, y)][c]);
            pixel[3] = UINT8_MAX;
        }
    }
    for (size_t i = 0; i < comparison->box_count; i++)
        draw_box(pair, comparison->boxes[i], diff, stride);
}
