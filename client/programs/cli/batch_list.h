/* The input files of a batch, and the candidate names of their outputs. */
#pragma once

#include "cli/files.h"

#include <sys/stat.h>

struct item {
    char *input, *absolute;
    const char *name; /* the part of `input` below the folder that was named; NULL if unreadable */
    char *output;
    const char *output_name; /* the part of `output` below the output folder */
    struct stat status;
    char stamp[96]; /* the input's size and modification time, then the output's stamp */
    enum blurd_format format;
    char *failure; /* why the item failed, or NULL */
    struct batch *batch;
};

struct batch_list {
    const char *folder;
    enum blurd_format format; /* the outputs' format, or 0 to follow each input's extension */
    bool animated;
    struct item *items;
    size_t count, capacity;
};

/* Walks files and folders. One that cannot be read becomes an item that has failed. */
bool batch_list_add(struct batch_list *list, struct cli *cli, char **paths);

/* The item's candidate output name number `copy`: "a.png" for 1, "a-2.png" for 2. */
void item_numbered_name(const struct item *item, int copy, char name[PATH_MAX]);
/* Whether item_numbered_name gives this name for some number. */
bool item_may_be_named(const struct item *item, const char *name);
void item_set_output(struct item *item, const struct batch_list *list, const char *name);

void item_fail(struct item *item, const char *why);

void batch_list_finish(struct batch_list *list);
