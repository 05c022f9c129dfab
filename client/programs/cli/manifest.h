/* The record of the outputs that batch and sequence have made, in this run and in earlier ones.
 * docs/command-line.md has the format.
 *
 * An entry holds an output's stamp and the SHA-256 of its file. The entry goes into a journal
 * before the file gets its name. So after a kill at any moment, a file's bytes still tell which run
 * made it, if any did. */
#pragma once

#include "cli/saving.h"

#include <limits.h>
#include <stdio.h>

struct manifest {
    char *path, *journal_path;
    const char *folder; /* the folder that the outputs' names are relative to */
    json_t *entries;    /* an object, keyed by the output's name in lower case */
    json_t *changed;    /* the entries that this run has made, keyed alike */
    bool has_journalled;
    bool is_sorted; /* save in order of name, so that it does not matter which run ends first */
    bool resumes;   /* don't rewrite a file whose bytes would not change */
};

/* Reads a manifest and its journal. One that does not exist yet is empty. A failure has been
 * reported; call manifest_finish even then. */
bool manifest_open(struct manifest *manifest, struct cli *cli, const char *path,
                   const char *folder);
void manifest_finish(struct manifest *manifest);

/* The entry of the output with that name, whatever its case, or NULL. The manifest owns it. */
json_t *manifest_entry(const struct manifest *manifest, const char *name);
/* Whether the file with that name was made with this stamp. One that a user has retouched since
 * still counts. */
bool manifest_is_done(const struct manifest *manifest, const char *name, const char *stamp);

/* Records an output that is pending or has failed, and takes over `entry`. `key` is the output's
 * name, or the input's if it has none. */
void manifest_record(struct manifest *manifest, const char *key, json_t *entry);
/* Writes the file that the entry's "output" names, records it as done, and takes over `entry`.
 * Unless `overwrites` is set, it refuses to replace a file that no run has made. */
bool manifest_write(struct manifest *manifest, json_t *entry, const struct blurd_buffer *result,
                    bool overwrites, struct blurd_error *error);

/* Rewrites the manifest, with what other runs have recorded meanwhile, and removes the journal. A
 * failure has been reported. */
bool manifest_save(struct manifest *manifest, struct cli *cli);

/* A file's name as JSON: a string, or if the name is not UTF-8, a list of its bytes. */
json_t *manifest_text(const char *text);
/* Reads a member that manifest_text made, or "" if there is none. The result points into the entry
 * or into `buffer`. */
const char *manifest_text_at(const json_t *entry, const char *key, char buffer[PATH_MAX]);
