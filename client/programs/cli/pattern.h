/* File names with a frame's number in them, such as f%04d.exr. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct pattern {
    char before[PATH_MAX], after[PATH_MAX];
    int digits; /* the number is padded with zeros to this width */
    /* Whether a negative number's sign is extra to the width: -0001, as Blender and FFmpeg write
     * it, and not printf's -001. */
    bool pads_negatives;
};

/* Parses a name with exactly one %d or %0Nd, in which %% is a percent sign. */
bool pattern_parse(struct pattern *pattern, const char *text);

/* Writes the frame's file name into `name`, and returns that. */
char *pattern_name(const struct pattern *pattern, int frame, char name[PATH_MAX]);

/* As pattern_name, for a file that is read. A negative number may be padded either way, so this
 * looks for the file. */
char *pattern_existing_name(const struct pattern *pattern, int frame, char name[PATH_MAX]);

/* Finds the numbers of the files that exist, and returns their count. They are sorted, and the
 * caller frees them. A #PASS may follow the name. Sets `pads_negatives` to match the files. */
size_t pattern_find(struct pattern *pattern, int **frames);
