/* blurctl batch: renders many files, several at a time, and records each in a manifest. */
#include "cli/batch_names.h"
#include "cli/chain.h"
#include "cli/stamp.h"

#include <argz.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Caps the window of requests, which is about two a core, since each holds an open file. */
#define MAX_IN_FLIGHT 64
/* The wait before a request that the daemon refused is sent again. */
#define BUSY_PAUSE_MS 50
/* Saving rewrites all of the manifest, so it is not done for each file. */
#define SAVE_EVERY_MS 5000
#define MANIFEST_NAME ".blurd-manifest.json"

struct batch {
    struct cli *cli;
    struct batch_list list;
    struct blurd_request request;
    struct manifest manifest;
    double saved_at;
    bool skips_done;
    size_t next, finished, failed;
    int in_flight, window;
    struct item *refused[MAX_IN_FLIGHT]; /* items that a busy daemon refused, to be sent again */
    int refused_count;
    bool shows_progress;
};

static void finish_item(struct batch *batch, struct item *item, const char *failure)
{
    if (failure)
        item_fail(item, failure);
    if (item->failure)
        manifest_record(&batch->manifest, item->output ? item->output_name : item->absolute,
                        item_entry(item, "failed", NULL));
    batch->failed += item->failure != NULL;
    batch->finished++;
    if (batch->shows_progress)
        fprintf(stderr, "\r%zu of %zu, %zu failed", batch->finished, batch->list.count,
                batch->failed);
}

static void save(struct batch *batch, struct item *item, const struct blurd_result *result)
{
    json_t *warnings = result->warning_count ? json_array() : NULL;
    for (size_t i = 0; i < result->warning_count; i++) {
        cli_note("%s: %s", item->input, result->warnings[i]);
        json_array_append_new(warnings, json_string(result->warnings[i]));
    }
    json_t *entry = item_entry(item, "done", warnings);
    struct stat old;
    struct blurd_error error = {0};
    const char *refusal =
        file_is_protected(batch->cli, item->output) ? "that is an input, or another's output"
        : stat(item->output, &old) == 0 && !S_ISREG(old.st_mode) ? "that is no regular file"
                                                                 : NULL;
    if (refusal) {
        json_decref(entry);
        snprintf(error.message, sizeof error.message, "cannot write %.400s: %s", item->output,
                 refusal);
    } else if (manifest_write(&batch->manifest, entry, result->created, false, &error)) {
        file_protect(batch->cli, item->output);
    }
    finish_item(batch, item, *error.message ? error.message : NULL);
}

static void on_rendered(void *user, const struct blurd_result *result)
{
    struct item *item = user;
    struct batch *batch = item->batch;
    batch->in_flight--;
    if (!result->error)
        save(batch, item, result);
    else if (result->error->code == BLURD_ERROR_BUSY)
        batch->refused[batch->refused_count++] = item;
    else
        finish_item(batch, item, result->error->message);
    blurd_buffer_destroy(result->created);
}

static void submit(struct batch *batch, struct item *item)
{
    if (item->failure) {
        finish_item(batch, item, NULL);
        return;
    }
    if (batch->skips_done && manifest_is_done(&batch->manifest, item->output_name, item->stamp)) {
        batch->finished++;
        return;
    }
    struct blurd_error error;
    struct blurd_request request = batch->request;
    item->batch = batch;
    request.format = item->format;
    /* A file that is named "-" is not stdin here. */
    request.input =
        file_load(batch->cli, strcmp(item->input, "-") != 0 ? item->input : "./-", &error);
    if (request.input && blurd_submit(batch->cli->blurd, &request, on_rendered, item, &error))
        batch->in_flight++;
    else
        finish_item(batch, item, error.message);
    blurd_buffer_destroy(request.input);
}

static void pump(struct batch *batch)
{
    struct cli *cli = batch->cli;
    struct blurd_error error;
    while (batch->finished < batch->list.count && !cli->status) {
        /* While the daemon is busy, retry one item at a time, once no other is in flight. */
        if (batch->refused_count && !batch->in_flight) {
            poll(NULL, 0, BUSY_PAUSE_MS);
            submit(batch, batch->refused[--batch->refused_count]);
        }
        while (!batch->refused_count && batch->in_flight < batch->window &&
               batch->next < batch->list.count)
            submit(batch, &batch->list.items[batch->next++]);
        if (cli_now_ms() - batch->saved_at > SAVE_EVERY_MS && manifest_save(&batch->manifest, cli))
            batch->saved_at = cli_now_ms();
        if (!batch->in_flight)
            continue;
        struct pollfd answers = {.fd = blurd_fd(cli->blurd), .events = POLLIN};
        if (poll(&answers, 1, cli_timeout_ms(cli)) == 0)
            cli_fail(cli, EXIT_FAILED, "the daemon did not answer within %d ms",
                     cli_timeout_ms(cli));
        else if (!blurd_dispatch(cli->blurd, &error))
            cli_report(cli, NULL, &error);
    }
    if (batch->shows_progress)
        fputc('\n', stderr);
    batch->shows_progress = false;
    blurd_disconnect(cli->blurd);
    cli->blurd = NULL;
}

/* Checks the effects up front, so that a mistake is reported once and not for each file. An empty
 * file stands in for the input: the daemon rejects it only after checking the request itself. */
static bool check_request(struct batch *batch)
{
    struct blurd_error error;
    struct blurd_request request = batch->request;
    request.format = request.options ? batch->list.format : BLURD_FORMAT_PNG;
    request.input = file_load(batch->cli, "/dev/null", &error);
    uint32_t x, y;
    bool wrong = request.input && !blurd_get_reach(batch->cli->blurd, &request, &x, &y, &error) &&
                 error.code == BLURD_ERROR_INVALID;
    blurd_buffer_destroy(request.input);
    return !wrong || cli_report(batch->cli, NULL, &error);
}

static void sum_up(const struct batch *batch)
{
    for (size_t i = 0; i < batch->list.count; i++) {
        const struct item *item = &batch->list.items[i];
        if (item->failure)
            cli_fail(batch->cli, EXIT_FAILED, "%s: %s", item->input, item->failure);
    }
    if (batch->cli->status)
        cli_note("%zu of %zu files were written", batch->finished - batch->failed,
                 batch->list.count);
}

static void stamp_items(struct batch *batch, char *const *effects, int count)
{
    const struct cli *cli = batch->cli;
    struct sha256_ctx recipe;
    stamp_begin(&recipe, cli, &batch->request, effects, count);
    for (const char *path = NULL;
         (path = argz_next(cli->parameter_files, cli->parameter_files_size, path));)
        stamp_add_file(&recipe, path);
    for (struct item *item = batch->list.items; item < batch->list.items + batch->list.count;
         item++) {
        struct sha256_ctx hash = recipe;
        stamp_add_file(&hash, item->input);
        snprintf(item->stamp, sizeof item->stamp, "%lld %lld.%09ld %s",
                 (long long)item->status.st_size, (long long)item->status.st_mtim.tv_sec,
                 item->status.st_mtim.tv_nsec, stamp_end(hash).text);
    }
}

/* Two batches into one folder would give out the same names, so the second waits. Returns the fd
 * that holds the lock, or -1. */
static int lock_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        cli_note("waiting for another batch that writes to %s", folder);
        flock(fd, LOCK_EX);
    }
    return fd;
}

/* Names the outputs and renders them. The manifest is saved before any output is written, so that a
 * batch that is killed keeps its names. */
static void run_list(struct batch *batch, const char *manifest)
{
    struct cli *cli = batch->cli;
    struct blurd_error error;
    char own[PATH_MAX];
    snprintf(own, sizeof own, "%s/" MANIFEST_NAME, batch->list.folder);
    if (!batch->list.count) {
        cli_note("there were no files");
        return;
    }
    if (!file_make_folders(own, &error)) {
        cli_report(cli, NULL, &error);
        return;
    }
    int lock = lock_folder(batch->list.folder);
    if (manifest_open(&batch->manifest, cli, manifest ? manifest : own, batch->list.folder)) {
        batch->manifest.resumes = batch->skips_done;
        batch_name_outputs(&batch->list, &batch->manifest, cli);
        blurd_set_warning_handler(cli->blurd, NULL, NULL);
        batch->saved_at = cli_now_ms();
        if (manifest_save(&batch->manifest, cli)) {
            pump(batch);
            manifest_save(&batch->manifest, cli);
        }
        sum_up(batch);
    }
    if (lock >= 0)
        close(lock);
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"out-dir", required_argument, NULL, 'o'},
                                            {"manifest", required_argument, NULL, 'm'},
                                            {"skip-done", no_argument, NULL, 's'},
                                            TIME_OPTIONS,
                                            FILE_OPTIONS,
                                            CHAIN_OPTIONS,
                                            COMMON_OPTIONS};
    int words = 0;
    while (words < argc && strcmp(argv[words], "--") != 0)
        words++;
    struct batch batch = {.cli = cli, .shows_progress = isatty(STDERR_FILENO)};
    struct blurd_output output = {0};
    const char *manifest = NULL;
    for (int code; (code = cli_next_option(cli, words, argv, options));) {
        if (code == 's')
            batch.skips_done = true;
        else if (!file_take_option(cli, code, &output))
            *(code == 'm' ? &manifest : &batch.list.folder) = optarg;
    }
    if (!batch.list.folder || !*batch.list.folder || optind == words ||
        (cli_looks_like_effect(argv[words - 1]) && access(argv[words - 1], F_OK) < 0)) {
        cli_fail(cli, EXIT_USAGE, "batch takes --out-dir and the inputs, then -- and the effects");
        return;
    }
    argv[words] = NULL;
    int effects = words < argc ? argc - words - 1 : 0;
    struct blurd_chain *chain = cli_chain(cli, effects, argv + argc - effects);
    batch.request = (struct blurd_request){.size = sizeof batch.request,
                                           .chain = chain,
                                           .animated = cli->animated,
                                           .clock = cli->clock,
                                           .quality = output.quality,
                                           .background = output.background,
                                           .options = output.options};
    batch.list.format = output.format;
    batch.list.animated = cli->animated;
    cpu_set_t cores;
    batch.window = sched_getaffinity(0, sizeof cores, &cores) ? 0 : 2 * CPU_COUNT(&cores) + 2;
    if (!batch.window || batch.window > MAX_IN_FLIGHT)
        batch.window = MAX_IN_FLIGHT;
    if (chain && check_request(&batch) && batch_list_add(&batch.list, cli, argv + optind)) {
        stamp_items(&batch, argv + argc - effects, effects);
        run_list(&batch, manifest);
    }
    manifest_finish(&batch.manifest);
    batch_list_finish(&batch.list);
    blurd_chain_destroy(chain);
}

const struct command command_batch = {
    .name = "batch",
    .arguments = "--out-dir DIR [OPTION...] INPUT... [-- EFFECT...]",
    .summary = "Apply effects to many files and folders, on all cores.",
    .help =
        "A folder's files keep their paths below it. Hidden files, special files and links to\n"
        "folders in it are skipped, and so is DIR. An output whose name is taken gets a number,\n"
        "and keeps it in later runs. Only files that batch made are ever replaced. Failures are\n"
        "listed at the end, and the exit status is then 1.\n"
        "\n"
        "  --out-dir DIR     where the results go; it is made if it is missing\n"
        "  --manifest FILE   the record of names and outcomes (default DIR/.blurd-manifest.json)\n"
        "  --skip-done       leave the outputs whose input and options have not "
        "changed\n" TIME_HELP FORMAT_HELP
        "                    (default: by each input's extension, with jpeg for HEIC,\n"
        "                    and png for TIFF and the rest)\n" FILE_HELP CHAIN_HELP "\n"
        "Example:\n"
        "  $ blurctl batch --out-dir thumbs --format webp photos -- resize:width=400\n",
    .run = run,
};
