/* A cache of open files, swept after each frame. */
#include "cli/frame_files.h"

#include "cli/pattern.h"

#include <stdlib.h>
#include <string.h>

struct open_file {
    SLIST_ENTRY(open_file) link;
    struct blurd_buffer *buffer;
    bool used; /* loaded since the last sweep */
    char name[];
};

struct blurd_buffer *frame_files_load(void *user, const char *text, struct blurd_error *error)
{
    struct frame_files *files = user;
    struct pattern pattern;
    char numbered[PATH_MAX];
    const char *name = pattern_parse(&pattern, text)
                           ? pattern_existing_name(&pattern, files->number, numbered)
                           : text;
    struct open_file *file = SLIST_FIRST(&files->open);
    while (file && strcmp(file->name, name) != 0)
        file = SLIST_NEXT(file, link);
    if (!file) {
        struct blurd_buffer *buffer = file_load(files->cli, name, error);
        if (!buffer)
            return NULL;
        file = cli_or_exit(malloc(sizeof *file + strlen(name) + 1));
        file->buffer = buffer;
        memcpy(file->name, name, strlen(name) + 1);
        SLIST_INSERT_HEAD(&files->open, file, link);
    }
    file->used = true;
    return blurd_buffer_retain(file->buffer);
}

void frame_files_sweep(struct frame_files *files)
{
    for (struct open_file **link = &SLIST_FIRST(&files->open), *file; (file = *link);) {
        if (file->used) {
            file->used = false;
            link = &SLIST_NEXT(file, link);
        } else {
            *link = SLIST_NEXT(file, link);
            blurd_buffer_destroy(file->buffer);
            free(file);
        }
    }
}

void frame_files_finish(struct frame_files *files)
{
    frame_files_sweep(files);
    frame_files_sweep(files);
}
