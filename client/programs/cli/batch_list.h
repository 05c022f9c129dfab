/* The files of a batch. */
#pragma once

#include "cli/files.h"

#include <sys/stat.h>

struct item {
    char *input, *absolute;
    const char
        *name; /* the end of `input`, below the folder that was named; NULL if it cannot be read */
    char *output;
    const char *output_name; /* the end of `output`, below its folder */
    struct stat status;
    char stamp[96]; /* the input's size and time, and then the output's stamp */
    enum blurd_format format;
    char *failure; /* why, or NULL */
    struct batch *batch;
};

struct batch_list {
    const char *folder;
    enum blurd_format format; /* or 0 to follow each input's name */
    bool animated;
    struct item *items;
    size_t count, capacity;
};

/* Walks files and folders. One that cannot be read becomes an item that has failed. */
bool batch_list_add(struct batch_list *list, struct cli *cli, char **paths);

/* The first copy has no number. */
void item_numbered_name(const struct item *item, int copy, char name[PATH_MAX]);
/* Whether it is one of those. */
bool item_may_be_named(const struct item *item, const char *name);
void item_set_output(struct item *item, const struct batch_list *list, const char *name);

void item_fail(struct item *item, const char *why);

void batch_list_finish(struct batch_list *list);
