/* Gives a batch's outputs names that stay the same from run to run. */
#include "cli/batch_names.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

json_t *item_entry(const struct item *item, const char *status, json_t *warnings)
{
    return cli_or_exit(
        json_pack("{s:o, s:o*, s:o*, s:s, s:o*, s:o*, s:s}", "input", manifest_text(item->absolute),
                  "name", item->name ? manifest_text(item->name) : NULL, "output",
                  item->output ? manifest_text(item->output_name) : NULL, "status", status, "error",
                  item->failure ? manifest_text(item->failure) : NULL, "warnings", warnings,
                  "stamp", item->stamp));
}

/* Maps each input's absolute path, and each input's name, to the list of its manifest entries. */
static json_t *index_entries(const struct manifest *manifest)
{
    static const char *const fields[] = {"input", "name"};
    json_t *index = cli_or_exit(json_object()), *entry;
    const char *output;
    json_object_foreach(manifest->entries, output, entry)
    {
        for (int i = 0; i < COUNT_OF(fields); i++) {
            char buffer[PATH_MAX];
            const char *key = manifest_text_at(entry, fields[i], buffer);
            if (!json_object_get(index, key))
                json_object_set_new_nocheck(index, key, json_array());
            json_array_append(json_object_get(index, key), entry);
        }
    }
    return index;
}

/* Whether the entry's input is gone, and had this item's size and time. A stamp starts with those,
 * up to its last blank. */
static bool was_moved(const struct item *item, const json_t *entry)
{
    char buffer[PATH_MAX];
    size_t length = (size_t)(strrchr(item->stamp, ' ') + 1 - item->stamp);
    return strncmp(manifest_text_at(entry, "stamp", buffer), item->stamp, length) == 0 &&
           access(manifest_text_at(entry, "input", buffer), F_OK) < 0;
}

/* Gives the item its output of an earlier run. The entry is found by the input's path or, with
 * `moved`, by its name, size and time. */
static void recall_output(const json_t *index, struct batch_list *list, struct item *item,
                          bool moved)
{
    size_t position;
    json_t *entry;
    json_array_foreach(json_object_get(index, moved ? item->name : item->absolute), position, entry)
    {
        char buffer[PATH_MAX];
        const char *output = manifest_text_at(entry, "output", buffer);
        if (!item->output && !json_object_get(entry, "taken") && item_may_be_named(item, output) &&
            (!moved || was_moved(item, entry))) {
            json_object_set_new(entry, "taken", json_true());
            json_object_set_new(entry, "input", manifest_text(item->absolute));
            item_set_output(item, list, output);
        }
    }
}

/* Whether an output name is in use. An input's name counts as free, so that rendering a folder into
 * itself is an error and not a folder of numbered copies. */
static bool is_taken(const struct batch_list *list, const struct manifest *manifest,
                     const struct cli *cli, const char *name)
{
    char path[2 * PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s", list->folder, name);
    return manifest_entry(manifest, name) ||
           (stat(path, &status) == 0 && S_ISREG(status.st_mode) && !file_is_protected(cli, path));
}

void batch_name_outputs(struct batch_list *list, struct manifest *manifest, const struct cli *cli)
{
    json_t *index = index_entries(manifest), *entry;
    for (int moved = 0; moved < 2; moved++) {
        for (struct item *item = list->items; item < list->items + list->count; item++) {
            if (item->name)
                recall_output(index, list, item, moved);
        }
    }
    json_decref(index);
    const char *key;
    json_object_foreach(manifest->entries, key, entry) json_object_del(entry, "taken");

    for (struct item *item = list->items; item < list->items + list->count; item++) {
        for (int copy = 1; item->name && !item->output; copy++) {
            char name[PATH_MAX];
            item_numbered_name(item, copy, name);
            if (is_taken(list, manifest, cli, name))
                continue;
            item_set_output(item, list, name);
            manifest_record(manifest, name, item_entry(item, "pending", NULL));
            if (copy > 1)
                cli_note("%s goes to %s, since its own name is taken", item->input, item->output);
        }
    }
}
