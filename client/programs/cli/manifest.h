/* The record of the outputs that batch and sequence have made, in this run and in earlier ones.
 * docs/command-line.md has the format.
 *
 * An entry holds the stamp that an output was made by, and the SHA-256 of the file that this gave.
 * It goes into a journal before that file gets its name. So after a kill at any moment, the bytes
 * that are there still tell which run made them, if any did. */
#pragma once

#include "cli/saving.h"

#include <limits.h>
#include <stdio.h>

struct manifest {
    char *path, *journal_path;
    const char *folder; /* that the outputs' names start in */
    json_t *entries;    /* by output, in lower case */
    json_t *changed;    /* those of them that this run has made */
    bool has_journalled;
    bool is_sorted; /* by name, so that it is the same whichever run ends first */
    bool resumes;   /* a file that would not change is left as it is */
};

/* One that does not exist yet is empty. Finish it either way. */
bool manifest_open(struct manifest *manifest, struct cli *cli, const char *path,
                   const char *folder);
void manifest_finish(struct manifest *manifest);

/* The entry of the output with that name, in any case, or NULL. */
json_t *manifest_entry(const struct manifest *manifest, const char *name);
/* Whether the file with that name was made by this stamp. A user may have retouched it since. */
bool manifest_is_done(const struct manifest *manifest, const char *name, const char *stamp);

/* Both take over `entry`, whose "output" is the name. */

/* For an output that is pending or has failed. `key` is its name, or the input's if it has none. */
void manifest_record(struct manifest *manifest, const char *key, json_t *entry);
/* Writes the output, and records it as done. Unless `overwrites` is set, it refuses to replace a
 * file that no run has made. */
bool manifest_write(struct manifest *manifest, json_t *entry, const struct blurd_buffer *result,
                    bool overwrites, struct blurd_error *error);

/* Writes the manifest whole, with what other runs have recorded meanwhile, and
 * removes the journal. A failure has been reported. */
bool manifest_save(struct manifest *manifest, struct cli *cli);

/* JSON is UTF-8, which a file's name need not be. Such a one is a list of its bytes. */
json_t *manifest_text(const char *text);
/* Reads such a member. The result is empty if there is none, and may be `buffer`. */
const char *manifest_text_at(const json_t *entry, const char *key, char buffer[PATH_MAX]);
