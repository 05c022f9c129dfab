/* The files of a batch, each with an output name that no other has. */
#pragma once

#include "cli/files.h"

#include <sys/stat.h>

struct item {
    char *input, *output;
    enum blurd_format format;
    char *failure; /* why, or NULL */
    struct batch *batch;
};

struct batch_list {
    const char *folder;
    enum blurd_format format; /* or 0 to follow each input's name */
    struct item *items;
    size_t count, capacity;
    void *names; /* a tree of the outputs' names */
    void *files; /* a tree of the inputs, and of the outputs written so far */
};

/* Walks files and folders. One that cannot be read becomes an item that has failed. */
bool batch_list_add(struct batch_list *list, struct cli *cli, char **paths);

void item_fail(struct item *item, const char *why);

/* A protected file must not be replaced, under whatever name. */
void batch_list_protect(struct batch_list *list, const char *path);
bool batch_list_protects(const struct batch_list *list, const char *path);

void batch_list_finish(struct batch_list *list);
