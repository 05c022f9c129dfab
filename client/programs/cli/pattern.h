/* File names with a frame's number in them, such as f%04d.exr. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct pattern {
    char before[PATH_MAX], after[PATH_MAX];
    int digits; /* at the least */
    /* Whether the digits of a negative number are as many besides its sign: -0001, as Blender and
     * FFmpeg write it, and not printf's -001. */
    bool pads_negatives;
};

/* Takes one %d or %0Nd, and %% for a percent sign. */
bool pattern_parse(struct pattern *pattern, const char *text);

/* Returns `name`. */
char *pattern_name(const struct pattern *pattern, int frame, char name[PATH_MAX]);

/* The same for a file that is read, whose number may be padded either way if it is negative. */
char *pattern_existing_name(const struct pattern *pattern, int frame, char name[PATH_MAX]);

/* The numbers of the files that exist, in order, for the caller to free. A #PASS may follow the
 * name. It sets `pads_negatives` as those files have it. */
size_t pattern_find(struct pattern *pattern, int **frames);
