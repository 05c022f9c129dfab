/* Walks the inputs of a batch, and derives output names from them. */
#include "cli/batch_list.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int in_order(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

void item_fail(struct item *item, const char *why)
{
    item->failure = cli_or_exit(strdup(why));
}

/* Resolves the path's folder, but not a link to a file. The caller frees the result. */
static char *absolute_path(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_MAX], resolved[PATH_MAX], *absolute;
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    return asprintf(&absolute, "%s/%s", realpath(folder, resolved) ? resolved : folder, name) < 0
               ? NULL
               : absolute;
}

static struct item *add_item(struct batch_list *list, const char *input)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        list->items = cli_or_exit(reallocarray(list->items, list->capacity, sizeof *list->items));
    }
    list->items[list->count] = (struct item){.input = cli_or_exit(strdup(input)),
                                             .absolute = cli_or_exit(absolute_path(input))};
    return &list->items[list->count++];
}

static enum blurd_format format_for(const char *extension, bool animated)
{
    if (strcasecmp(extension, "heic") == 0 || strcasecmp(extension, "heif") == 0)
        return BLURD_FORMAT_JPEG;
    enum blurd_format format = file_format_named(extension);
    return format && format != BLURD_FORMAT_TIFF && (format != BLURD_FORMAT_GIF || animated)
               ? format
               : BLURD_FORMAT_PNG;
}

void item_numbered_name(const struct item *item, int copy, char name[PATH_MAX])
{
    const char *extension = file_extension(item->name);
    int stem = (int)(extension ? (size_t)(extension - 1 - item->name) : strlen(item->name));
    if (!extension || file_format_named(extension) != item->format)
        extension = blurd_format_extension(item->format);
    char suffix[16] = "";
    if (copy > 1)
        snprintf(suffix, sizeof suffix, "-%d", copy);
    snprintf(name, PATH_MAX, "%.*s%s.%s", stem, item->name, suffix, extension);
}

bool item_may_be_named(const struct item *item, const char *name)
{
    char own[PATH_MAX], numbered[PATH_MAX];
    const char *dash = strrchr(name, '-');
    item_numbered_name(item, 1, own);
    item_numbered_name(item, dash ? (int)strtol(dash + 1, NULL, 10) : 1, numbered);
    return strcmp(name, own) == 0 || strcmp(name, numbered) == 0;
}

void item_set_output(struct item *item, const struct batch_list *list, const char *name)
{
    if (asprintf(&item->output, "%s/%s", list->folder, name) < 0)
        cli_or_exit(NULL);
    item->output_name = item->output + strlen(list->folder) + 1;
}

static void add_file(struct batch_list *list, struct cli *cli, const FTSENT *entry)
{
    struct stat status;
    if (stat(entry->fts_path, &status) < 0) {
        int cause = errno;
        item_fail(add_item(list, entry->fts_path), strerror(cause));
        return;
    }
    if (!S_ISREG(status.st_mode)) {
        cli_note("skipping %s, which is no regular file", entry->fts_path);
        return;
    }
    const char *name = entry->fts_path + entry->fts_pathlen;
    for (int slashes = entry->fts_level ? entry->fts_level : 1; name > entry->fts_path; name--) {
        if (name[-1] == '/' && --slashes == 0)
            break;
    }
    struct item *item = add_item(list, entry->fts_path);
    const char *extension = file_extension(name);
    item->name = item->input + (name - entry->fts_path);
    item->status = status;
    item->format =
        list->format ? list->format : format_for(extension ? extension : "", list->animated);
    file_protect(cli, entry->fts_path);
}

static bool add_path(struct batch_list *list, struct cli *cli, char *path, bool alone)
{
    struct stat own = {0};
    stat(list->folder, &own);
    FTS *walk =
        fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, in_order);
    if (!walk)
        return cli_fail(cli, EXIT_FAILED, "cannot read \"%s\": %s", path, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool is_own = entry->fts_info == FTS_D && entry->fts_statp->st_dev == own.st_dev &&
                      entry->fts_statp->st_ino == own.st_ino;
        /* Among other inputs, the output folder was most likely named by a glob. */
        if (entry->fts_level > 0 ? is_own || entry->fts_name[0] == '.' : is_own && !alone)
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            item_fail(add_item(list, entry->fts_path), strerror(entry->fts_errno));
        else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            add_file(list, cli, entry);
    }
    fts_close(walk);
    return true;
}

bool batch_list_add(struct batch_list *list, struct cli *cli, char **paths)
{
    bool alone = paths[0] && !paths[1];
    while (*paths && add_path(list, cli, *paths, alone))
        paths++;
    return !*paths;
}

void batch_list_finish(struct batch_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].input);
        free(list->items[i].absolute);
        free(list->items[i].output);
        free(list->items[i].failure);
    }
    free(list->items);
}
