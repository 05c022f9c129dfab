/* One effect of a recipe, as the reference's files pass it around. */
#pragma once

#include "reference/sampling.h"

struct step {
    const char *text;
    struct picture input;
    struct recipe recipe;
    bool last;
};

/* Takes the output position to the input position: (xx, xy, x0, yx, yy, y0). */
struct pose {
    double m[6];
    double terms; /* about how many pixels a shrunken sample reads; 0 for a plain one */
};

bool is(const struct step *step, const char *name);
/* The text from the value of a key onward, or NULL. */
const char *nth_value(const struct step *step, const char *name, int index);
double nth_key(const struct step *step, const char *name, int index, double fallback);
double key(const struct step *step, const char *name, double fallback);
/* Straight, and linear if the recipe is. */
void colour_key(const struct step *step, const char *name, uint32_t fallback, double rgba[4]);

double to_light(double stored);

/* For camera and shake. */
struct pose camera_pose(const struct step *step, double s);
/* All of frost but its blur and its noise, in place. */
void frost_colours(const struct step *step, struct picture picture);
/* From 0 to 1, or 1 if there is no ramp. */
double ramp_strength(const struct step *step, int column, int row);
/* A region's left, top, width and height, and four radii. With none, they are the picture's. */
void region_box(const struct step *step, int index, double box[8]);
/* It destroys the frosted picture. Regions are its panes, and it takes no mask. */
struct picture through_glass(const struct step *step, struct picture frosted);
struct picture displaced(const struct step *step);
struct picture gaussian_of(struct picture picture, double sigma, enum blurd_edge edge);
/* Runs an effect with its regions and mask. */
struct picture within_regions(const struct step *step,
                              struct picture (*effect)(const struct step *step));

struct picture stretch(const struct step *step);
struct picture rearranged(const struct step *step);
/* It changes the blurred picture, and returns it. */
struct picture unsharp_mask(const struct step *step, struct picture blurred);
struct picture pixelate(const struct step *step);
struct picture progressive_gaussian(const struct step *step);
/* lens, with no depth. */
struct picture defocus(const struct step *step);
