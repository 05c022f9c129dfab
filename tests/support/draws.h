/* Requests drawn at random from all that the daemon's own description of its effects allows, with
 * the ends of every range as likely as its middle. */
#pragma once

#include "support/executors.h"

#define DRAW_MAX_IMAGES 12

struct drawn {
    struct picture input, images[DRAW_MAX_IMAGES];
    int image_count;
    char effects[6000];
    struct recipe recipe;
    struct coding coding;
    int frames;    /* more than 1 for a stream */
    uint32_t flat; /* the one colour of all its pictures, which no effect should change; or 0 */
    bool is_rough; /* it exposes along a map that has no surfaces, and so has no one right result */
    double gain;   /* by which its effects magnify a difference */
};

/* The same seed gives the same request. `most_pixels` bounds its input. */
void draw_request(struct drawn *drawn, const struct blurd_effect *const *effects, uint64_t seed,
                  int most_pixels);
void drawn_finish(struct drawn *drawn);
