/* Reading, journalling and saving a manifest. */
#include "cli/manifest.h"

#include "common/digest.h"
#include "common/json_text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSION 2
#define HASH_DIGITS 64

struct hash {
    char text[HASH_DIGITS + 1];
};

json_t *manifest_text(const char *text)
{
    json_t *json = json_string(text);
    if (json)
        return json;
    json = json_array();
    for (; *text; text++)
        json_array_append_new(json, json_integer((unsigned char)*text));
    return json;
}

const char *manifest_text_at(const json_t *entry, const char *key, char buffer[PATH_MAX])
{
    const json_t *json = json_object_get(entry, key);
    size_t length = 0;
    for (; length < json_array_size(json) && length < PATH_MAX - 1; length++)
        buffer[length] = (char)json_integer_value(json_array_get(json, length));
    buffer[length] = '\0';
    return json_is_string(json) ? json_string_value(json) : buffer;
}

static bool has(const json_t *entry, const char *key, const char *text)
{
    char buffer[PATH_MAX];
    return strcmp(manifest_text_at(entry, key, buffer), text) == 0;
}

/* Lowers a name's case, since some file systems take names that differ only in case for one. */
static const char *folded(const char *name, char key[PATH_MAX])
{
    snprintf(key, PATH_MAX, "%s", name);
    for (char *at = key; *at; at++) {
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    }
    return key;
}

json_t *manifest_entry(const struct manifest *manifest, const char *name)
{
    char key[PATH_MAX];
    return json_object_get(manifest->entries, folded(name, key));
}

static void put_entry(struct manifest *manifest, const char *name, json_t *entry)
{
    char key[PATH_MAX];
    json_object_set_new_nocheck(manifest->entries, folded(name, key), entry);
}

static void change_entry(struct manifest *manifest, const char *name, json_t *entry)
{
    char key[PATH_MAX];
    json_object_set_nocheck(manifest->changed, folded(name, key), entry);
    put_entry(manifest, name, entry);
}

static const char *path_of(const struct manifest *manifest, const char *name, char path[PATH_MAX])
{
    bool needs_slash = *manifest->folder && strchr(manifest->folder, '\0')[-1] != '/';
    if (snprintf(path, PATH_MAX, "%s%s%s", manifest->folder, needs_slash ? "/" : "", name) >=
        PATH_MAX)
        *path = '\0';
    return path;
}

/* An output's SHA-256. The text is empty if there is nothing to lose: no regular file, or an empty
 * one. */
static struct hash hash_output(const struct manifest *manifest, const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    struct hash hash = {""};
    if (stat(path_of(manifest, name, path), &status) < 0 || !S_ISREG(status.st_mode) ||
        !status.st_size)
        return hash;
    struct sha256_ctx sum;
    sha256_init(&sum);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        digest_add_contents(&sum, fd);
        close(fd);
    }
    digest_in_hex(&sum, hash.text, HASH_DIGITS);
    return hash;
}

static void take_entry(struct manifest *manifest, json_t *entry, int version)
{
    char buffer[PATH_MAX];
    const char *name = manifest_text_at(entry, "output", buffer);
    if (!*name)
        return;
    /* Version 1 has no hashes, so accept whatever file is there now. An interrupted run may have
     * written what it calls pending, or replaced what it calls done. */
    if (version == 1 && !has(entry, "status", "failed"))
        json_object_set_new(entry, "replaces", json_string(hash_output(manifest, name).text));
    put_entry(manifest, name, json_incref(entry));
}

static bool read_manifest(struct manifest *manifest, struct cli *cli)
{
    json_error_t problem;
    json_t *files = NULL, *entry, *root = json_text_load_file(manifest->path, 0, &problem);
    int version = 0;
    bool valid =
        (root &&
         !json_unpack_ex(root, &problem, 0, "{s:i, s:o}", "version", &version, "files", &files)) ||
        cli_fail(cli, EXIT_FAILED, "%s is no manifest: %s; without it, outputs would be made anew",
                 manifest->path, problem.text);
    if (valid && (version < 1 || version > VERSION))
        valid = cli_fail(cli, EXIT_FAILED, "%s is of version %d, and this blurctl reads up to %d",
                         manifest->path, version, VERSION);
    size_t index;
    json_array_foreach(valid ? files : NULL, index, entry) take_entry(manifest, entry, version);
    json_decref(root);
    return valid;
}

/* Applies the journal's entries. A line that a kill cut short is skipped: its file never got its
 * name. */
static void replay_journal(struct manifest *manifest)
{
    FILE *journal = fopen(manifest->journal_path, "re");
    char *line = NULL;
    size_t size = 0;
    while (journal && getline(&line, &size, journal) > 0) {
        json_t *entry = json_loads(line, 0, NULL);
        take_entry(manifest, entry, VERSION);
        json_decref(entry);
    }
    free(line);
    if (journal)
        fclose(journal);
}

/* Opens the journal for appending, and locks it: runs that share a manifest take turns this way. A
 * lock on a file that is open for writing also holds over NFS. Returns the fd, or -1. */
static int lock_journal(const struct manifest *manifest, bool creates)
{
    for (;;) {
        struct stat own, named;
        int fd = open(manifest->journal_path,
                      O_WRONLY | O_APPEND | O_CLOEXEC | (creates ? O_CREAT : 0), 0666);
        if (fd < 0 || flock(fd, LOCK_EX) < 0 || fstat(fd, &own) < 0)
            return fd;
        /* The run that held the lock may have removed the journal; if so, open it again. */
        if (stat(manifest->journal_path, &named) == 0 && named.st_ino == own.st_ino)
            return fd;
        close(fd);
    }
}

static bool read_entries(struct manifest *manifest, struct cli *cli)
{
    if (access(manifest->path, F_OK) == 0 && !read_manifest(manifest, cli))
        return false;
    replay_journal(manifest);
    return true;
}

bool manifest_open(struct manifest *manifest, struct cli *cli, const char *path, const char *folder)
{
    *manifest = (struct manifest){cli_or_exit(strdup(path)), .folder = folder,
                                  .entries = cli_or_exit(json_object()),
                                  .changed = cli_or_exit(json_object())};
    if (asprintf(&manifest->journal_path, "%s.journal", path) < 0)
        cli_or_exit(NULL);
    int lock = lock_journal(manifest, false);
    bool valid = read_entries(manifest, cli);
    if (lock >= 0)
        close(lock);
    return valid;
}

void manifest_finish(struct manifest *manifest)
{
    free(manifest->path);
    free(manifest->journal_path);
    json_decref(manifest->entries);
    json_decref(manifest->changed);
}

/* Whether another manifest in the folder has this hash. Another batch, or a sequence with another
 * pattern, may write to the same names. */
static bool is_in_another_manifest(const struct manifest *manifest, const char *name,
                                   const struct hash *hash)
{
    char path[PATH_MAX], *line = NULL;
    path_of(manifest, name, path);
    DIR *folder = opendir(dirname(path));
    struct stat own = {0}, other;
    stat(manifest->path, &own);
    size_t size = 0;
    bool found = false;
    for (const struct dirent *at; folder && !found && (at = readdir(folder));) {
        if (fnmatch(".blurd-*.json*", at->d_name, 0) != 0 ||
            fstatat(dirfd(folder), at->d_name, &other, 0) < 0 || !S_ISREG(other.st_mode) ||
            other.st_ino == own.st_ino)
            continue;
        FILE *file = fdopen(openat(dirfd(folder), at->d_name, O_RDONLY | O_CLOEXEC), "r");
        found = file && getdelim(&line, &size, '\0', file) > 0 && strstr(line, hash->text);
        if (file)
            fclose(file);
    }
    free(line);
    if (folder)
        closedir(folder);
    return found;
}

bool manifest_is_done(const struct manifest *manifest, const char *name, const char *stamp)
{
    const json_t *entry = manifest_entry(manifest, name);
    if (!has(entry, "status", "done") || !has(entry, "stamp", stamp))
        return false;
    struct hash hash = hash_output(manifest, name);
    if (!*hash.text || has(entry, "sha256", hash.text))
        return *hash.text;
    /* An entry that still has "replaces" is from a run that may have been killed before its file
     * got the name, so a differing file is no user's edit. */
    bool is_edited =
        !json_object_get(entry, "replaces") && !is_in_another_manifest(manifest, name, &hash);
    char path[PATH_MAX];
    if (is_edited)
        cli_note("%s was changed after it was made, and is left as it is",
                 path_of(manifest, name, path));
    return is_edited;
}

void manifest_record(struct manifest *manifest, const char *key, json_t *entry)
{
    /* Keep the hashes: the file that an earlier run made is still there, and still ours to
     * replace. */
    static const char *const kept[] = {"sha256", "replaces"};
    const json_t *old = manifest_entry(manifest, key);
    for (int i = 0; i < COUNT_OF(kept); i++) {
        if (json_object_get(old, kept[i]))
            json_object_set(entry, kept[i], json_object_get(old, kept[i]));
    }
    change_entry(manifest, key, entry);
}

static bool add_to_journal(struct manifest *manifest, const json_t *entry,
                           struct blurd_error *error)
{
    int fd = lock_journal(manifest, true);
    manifest->has_journalled = true;
    char *line = cli_or_exit(json_dumps(entry, JSON_COMPACT));
    /* The newline comes first, to end any line that a kill cut short. */
    bool added = fd >= 0 && dprintf(fd, "\n%s", line) > 0;
    free(line);
    if (fd >= 0 && close(fd) == 0 && added)
        return true;
    error->code = BLURD_ERROR_FILE;
    snprintf(error->message, sizeof error->message, "cannot write %.400s: %s",
             manifest->journal_path, strerror(errno));
    return false;
}

bool manifest_write(struct manifest *manifest, json_t *entry, const struct blurd_buffer *result,
                    bool overwrites, struct blurd_error *error)
{
    char name[PATH_MAX], path[PATH_MAX], buffer[PATH_MAX];
    snprintf(name, sizeof name, "%s", manifest_text_at(entry, "output", buffer));
    path_of(manifest, name, path);
    struct hash old = hash_output(manifest, name), new = {""};
    struct sha256_ctx sum;
    sha256_init(&sum);
    sha256_update(&sum, blurd_buffer_size(result), blurd_buffer_data(result));
    digest_in_hex(&sum, new.text, HASH_DIGITS);

    const json_t *before = manifest_entry(manifest, name);
    bool is_same = strcmp(old.text, new.text) == 0;
    if (!overwrites && *old.text && !is_same && !has(before, "sha256", old.text) &&
        !has(before, "replaces", old.text)) {
        json_decref(entry);
        error->code = BLURD_ERROR_FILE;
        snprintf(error->message, sizeof error->message,
                 "cannot write %.400s: it is not the file that an earlier run made; move it away",
                 path);
        return false;
    }
    json_object_set_new(entry, "status", json_string("done"));
    json_object_set_new(entry, "sha256", json_string(new.text));
    json_object_set_new(entry, "replaces", json_string(old.text));
    change_entry(manifest, name, entry);
    bool done = file_make_folders(path, error) && add_to_journal(manifest, entry, error) &&
                ((is_same && manifest->resumes) ||
                 file_write(path, blurd_buffer_data(result), blurd_buffer_size(result), error));
    if (done)
        json_object_del(entry, "replaces");
    return done;
}

static int by_name(const void *first, const void *second)
{
    return strverscmp(*(const char *const *)first, *(const char *const *)second);
}

static char *print_entries(const struct manifest *manifest)
{
    const char *key,
        **keys = cli_or_exit(calloc(json_object_size(manifest->entries) + 1, sizeof *keys));
    json_t *entry, *files = json_array();
    size_t count = 0;
    json_object_foreach(manifest->entries, key, entry) keys[count++] = key;
    if (manifest->is_sorted)
        qsort((void *)keys, count, sizeof *keys, by_name);
    for (size_t i = 0; i < count; i++)
        json_array_append(files, json_object_get(manifest->entries, keys[i]));
    free((void *)keys);
    json_t *root = json_pack("{s:i, s:o}", "version", VERSION, "files", files);
    char *text = cli_or_exit(json_dumps(root, JSON_INDENT(1)));
    json_decref(root);
    return text;
}

bool manifest_save(struct manifest *manifest, struct cli *cli)
{
    struct blurd_error error;
    if (!file_make_folders(manifest->path, &error))
        return cli_report(cli, NULL, &error);
    int lock = lock_journal(manifest, true);
    bool saved = read_entries(manifest, cli);
    const char *key;
    json_t *entry;
    json_object_foreach(manifest->changed, key, entry)
        json_object_set_nocheck(manifest->entries, key, entry);
    char *text = print_entries(manifest);
    saved = saved && (file_write(manifest->path, text, strlen(text), &error) ||
                      cli_report(cli, NULL, &error));
    free(text);
    if (saved)
        unlink(manifest->journal_path);
    if (lock >= 0)
        close(lock);
    return saved;
}
