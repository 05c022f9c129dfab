/* Stamps a sequence's frames, and looks them up in its manifest. */
#include "cli/resume.h"

#include "cli/files.h"

#include <argz.h>
#include <stdlib.h>
#include <string.h>

static void add_source(struct sha256_ctx *hash, struct cli *cli, const char *name)
{
    char path[PATH_MAX];
    file_split_pass(name, path);
    stamp_add_file(hash, path);
    file_protect(cli, path);
}

static void stamp_sources(struct resume *resume, struct cli *cli, const char *files,
                          size_t files_size)
{
    for (size_t i = 0; i < resume->count; i++) {
        struct sha256_ctx hash;
        sha256_init(&hash);
        sha256_update(&hash, sizeof *resume->frames, (const uint8_t *)&resume->frames[i]);
        for (const char *text = NULL; (text = argz_next(files, files_size, text));) {
            struct pattern pattern;
            char name[PATH_MAX];
            add_source(&hash, cli,
                       pattern_parse(&pattern, text)
                           ? pattern_existing_name(&pattern, resume->frames[i], name)
                           : text);
        }
        resume->sources[i] = stamp_end(hash);
    }
}

/* Each pattern has a manifest of its own, so that several sequences can run into one folder. */
bool resume_open(struct resume *resume, struct cli *cli, const char *files, size_t files_size)
{
    resume->sources = cli_or_exit(calloc(resume->count, sizeof *resume->sources));
    stamp_sources(resume, cli, files, files_size);

    const struct pattern *output = resume->output;
    const char *slash = strrchr(output->before, '/');
    int length = slash ? (int)(slash + 1 - output->before) : 0;
    snprintf(resume->folder, sizeof resume->folder, "%.*s", length, output->before);
    char name[PATH_MAX], path[2 * PATH_MAX];
    struct sha256_ctx hash;
    sha256_init(&hash);
    digest_add_text(&hash, pattern_name(output, 0, name) + length);
    snprintf(path, sizeof path, "%s.blurd-sequence-%.8s.json", resume->folder,
             stamp_end(hash).text);
    bool opened = manifest_open(&resume->manifest, cli, path, resume->folder);
    resume->manifest.is_sorted = true;
    return opened;
}

void resume_finish(struct resume *resume)
{
    manifest_finish(&resume->manifest);
    free(resume->sources);
}

/* A frame depends on its two neighbours, and in a stream on the frames before those. */
static struct stamp stamp_of(const struct resume *resume, size_t at, bool has_stream)
{
    struct sha256_ctx hash = resume->recipe;
    size_t back = 1 + (has_stream ? resume->history : 0);
    sha256_update(&hash, sizeof *resume->frames, (const uint8_t *)&resume->frames[at]);
    for (size_t i = at > back ? at - back : 0; i <= at + 1 && i < resume->count; i++)
        digest_add_text(&hash, resume->sources[i].text);
    return stamp_end(hash);
}

static const char *name_of(const struct resume *resume, size_t at, char path[PATH_MAX])
{
    return pattern_name(resume->output, resume->frames[at], path) + strlen(resume->folder);
}

/* Only a render shows whether the effects need a stream, so either stamp counts. */
bool resume_is_done(const struct resume *resume, size_t at)
{
    char path[PATH_MAX];
    const char *name = name_of(resume, at, path);
    return manifest_is_done(&resume->manifest, name, stamp_of(resume, at, false).text) ||
           manifest_is_done(&resume->manifest, name, stamp_of(resume, at, true).text);
}

bool resume_write(struct resume *resume, size_t at, bool has_stream,
                  const struct blurd_buffer *result, struct blurd_error *error)
{
    char path[PATH_MAX];
    struct stamp stamp = stamp_of(resume, at, has_stream);
    json_t *entry = cli_or_exit(json_pack(
        "{s:o, s:s}", "output", manifest_text(name_of(resume, at, path)), "stamp", stamp.text));
    return manifest_write(&resume->manifest, entry, result, true, error);
}
