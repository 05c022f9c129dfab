/* The names of a batch's outputs, and its entries in the manifest. */
#pragma once

#include "cli/batch_list.h"
#include "cli/manifest.h"

/* Gives each item the output that it had before, or else a name that no file has, and that no other
 * input ever had. */
void batch_name_outputs(struct batch_list *list, struct manifest *manifest, const struct cli *cli);

/* A new entry for the item. It takes over `warnings`, which may be NULL. */
json_t *item_entry(const struct item *item, const char *status, json_t *warnings);
