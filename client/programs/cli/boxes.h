/* Regions that move, as lists of boxes, and the texts and files that hold them. Functions that fail
 * have already said why. */
#pragma once

#include "cli/cli.h"

#include <stdio.h>

struct box {
    double left, top, right, bottom;
};

/* A keyframe: from this time on, the region moves linearly to the next sample's box. */
struct sample {
    double time;
    struct box box;
    bool is_nowhere; /* until the next sample, there is no region */
};

/* One region over time. Before its first sample and after its last, it stays still. */
struct path {
    struct sample *samples; /* in the order of time */
    size_t count;
    char radii[64]; /* the text that follows the region's four numbers, such as "/20" */
};

struct boxes {
    struct path *list;
    size_t count;
};

struct box box_union(struct box a, struct box b);
struct box box_grown(struct box box, double across, double down);

void path_add(struct path *path, struct sample sample);
/* Appends an empty path. The pointer lasts until the next path is added. */
struct path *boxes_add_path(struct boxes *paths);
void boxes_finish(struct boxes *paths);

/* Gives the box around all that a path covers between two times. Returns false if it covers nothing
 * then. */
bool path_covers(const struct path *path, double from, double to, struct box *box);

/* Parses the text of a region key. Percentages are of `width` and `height`, and a box with no time
 * gets `time`. */
bool path_read(struct cli *cli, const char *text, double width, double height, double time,
               struct path *path);

/* Reads a MOT-style file, of lines that begin frame,id,left,top,width,height. Each object gets a
 * path, which bridges up to `longest_gap` frames. The samples' times are frame numbers, from 0. */
bool boxes_read_mot(struct cli *cli, const char *name, char *text, double longest_gap,
                    struct boxes *paths);

/* Writes a path as the text of a region key, with as few keyframes as still cover every sample. */
void path_print(const struct path *path, FILE *file);
