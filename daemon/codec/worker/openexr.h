/* The part of the OpenEXR library that blurd uses, for C. Its own C library cannot read DWA before
 * 3.2. A function that fails returns false or NULL, and openexr_failure says why. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct openexr;

struct openexr_part {
    const char *name;  /* empty if it has none */
    int width, height; /* the size of the display window */
    int data_width, data_height;
    /* How far the data window reaches past that: left, above, right and below. */
    uint32_t overscan[4];
    bool deep, has_chromaticities;
    double chromaticities[4][2];
    const char *colour_space; /* its colorInteropID, or empty */
    int channel_count;
};

struct openexr_channel {
    const char *name;
    bool half, subsampled;
};

const char *openexr_failure(void);

/* Reads the headers. `data` has to outlive the result. */
struct openexr *openexr_open(const void *data, size_t size);
void openexr_close(struct openexr *file);

int openexr_part_count(const struct openexr *file);
struct openexr_part openexr_part(const struct openexr *file, int part);
struct openexr_channel openexr_channel(const struct openexr *file, int part, int channel);

/* Fills four floats a pixel, where the display window has data, from the channels that are not
 * NULL. With `overscan` the pixels cover the data window too. */
bool openexr_read(struct openexr *file, int part, const char *const channels[4], bool overscan,
                  float *pixels);

float openexr_from_half(uint16_t bits);
void openexr_to_halves(unsigned char *to, const float *from, size_t count);

struct openexr_writing {
    const float *pixels; /* four floats each */
    int width, height;
    const char *channels[4]; /* the channels' names, or NULL to leave one out */
    bool half;
    const char *compression; /* the library's name for it, in lower case */

    struct openexr *original; /* or NULL; the fields below are about its part number `part` */
    int part;
    bool has_overscan; /* the pixels cover the original's data window too */
    /* If false, only the attributes that say how to show the pixels are kept. */
    bool keeps_attributes;
    bool keeps_passes; /* all the original's other channels and parts are copied */
};

bool openexr_write(int fd, const struct openexr_writing *job);

#ifdef __cplusplus
}
#endif
