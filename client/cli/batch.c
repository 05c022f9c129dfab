#include "cli/chain.h"
#include "cli/manifest.h"
#include "signing/digest.h"

#include <argz.h>
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_UNDER_WAY 64
#define BUSY_PAUSE_MS 50
#define SAVE_EVERY_MS 5000
#define RECIPE_BYTES 12

struct batch {
    struct cli *cli;
    struct batch_list list;
    struct blurd_request request;
    struct manifest manifest;
    char recipe[2 * RECIPE_BYTES + 1]; /* a digest of all that decides an output, but its input */
    double saved_at;
    bool skips_done;
    size_t next, finished, failed;
    int under_way, window;
    struct item *refused[MOST_UNDER_WAY]; /* by a busy daemon, and to be sent again */
    int refused_count;
    bool shows_progress;
};

static void finish_item(struct batch *batch, struct item *item, const char *failure,
                        json_t *warnings)
{
    if (failure)
        item_fail(item, failure);
    manifest_record(&batch->manifest, item, batch->recipe, item->failure ? "failed" : "done",
                    warnings);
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
    struct stat old;
    const char *cause = NULL;
    if (batch_list_protects(&batch->list, item->output))
        cause = "that is an input, or another's output";
    else if (stat(item->output, &old) == 0 && !S_ISREG(old.st_mode))
        cause = "that is no regular file";
    else if (!file_make_folders(item->output) || !file_write(item->output, result->created))
        cause = strerror(errno);
    else
        batch_list_protect(&batch->list, item->output);
    char failure[1024];
    snprintf(failure, sizeof failure, "cannot write %s: %s", item->output, cause ? cause : "");
    finish_item(batch, item, cause ? failure : NULL, warnings);
}

static void on_rendered(void *user, const struct blurd_result *result)
{
    struct item *item = user;
    struct batch *batch = item->batch;
    batch->under_way--;
    if (!result->error)
        save(batch, item, result);
    else if (result->error->code == BLURD_ERROR_BUSY)
        batch->refused[batch->refused_count++] = item;
    else
        finish_item(batch, item, result->error->message, NULL);
    blurd_buffer_destroy(result->created);
}

static void submit(struct batch *batch, struct item *item)
{
    if (item->failure) {
        finish_item(batch, item, NULL, NULL);
        return;
    }
    if (batch->skips_done && manifest_is_done(&batch->manifest, item, batch->recipe)) {
        batch->finished++;
        return;
    }
    struct blurd_error error;
    struct blurd_request request = batch->request;
    item->batch = batch;
    request.format = item->format;
    /* A file that is named "-" is not stdin here. */
    request.input =
        file_load(batch->cli->blurd, strcmp(item->input, "-") != 0 ? item->input : "./-", &error);
    if (request.input && blurd_submit(batch->cli->blurd, &request, on_rendered, item, &error))
        batch->under_way++;
    else
        finish_item(batch, item, error.message, NULL);
    blurd_buffer_destroy(request.input);
}

static void pump(struct batch *batch)
{
    struct cli *cli = batch->cli;
    struct blurd_error error;
    while (batch->finished < batch->list.count && !cli->status) {
        /* While the daemon is busy, one more goes out only when none is left there. */
        if (batch->refused_count && !batch->under_way) {
            poll(NULL, 0, BUSY_PAUSE_MS);
            submit(batch, batch->refused[--batch->refused_count]);
        }
        while (!batch->refused_count && batch->under_way < batch->window &&
               batch->next < batch->list.count)
            submit(batch, &batch->list.items[batch->next++]);
        if (cli_now_ms() - batch->saved_at > SAVE_EVERY_MS && manifest_save(&batch->manifest, cli))
            batch->saved_at = cli_now_ms();
        if (!batch->under_way)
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

/* A wrong effect is said once, and not for each file. Only a real picture can be of a wrong size,
 * so an empty file stands in, which is refused after the request itself has been checked. */
static bool check_request(struct batch *batch)
{
    struct blurd_error error;
    struct blurd_request request = batch->request;
    request.format = request.options ? batch->list.format : BLURD_FORMAT_PNG;
    request.input = file_load(batch->cli->blurd, "/dev/null", &error);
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
    size_t written = batch->finished - batch->failed;
    if (batch->cli->status)
        cli_note("%zu of %zu files were written", written, batch->list.count);
    else if (!written)
        cli_note("there were no files");
}

static void digest_recipe(struct batch *batch, char *const *effects, int count)
{
    const struct cli *cli = batch->cli;
    const struct blurd_request *request = &batch->request;
    char line[512];
    struct sha256_ctx hash;
    sha256_init(&hash);
    snprintf(line, sizeof line, "%d %d %d %d %.32s", cli->linear, cli->edge, cli->animated,
             request->quality, request->background ? request->background : "");
    sha256_update(&hash, strlen(line) + 1, (const uint8_t *)line);
    for (int i = -1; i < count; i++) {
        const char *word = i >= 0 ? effects[i] : request->options ? request->options : "";
        sha256_update(&hash, strlen(word) + 1, (const uint8_t *)word);
    }
    for (const char *path = NULL;
         (path = argz_next(cli->parameter_files, cli->parameter_files_size, path));) {
        struct stat status = {0};
        stat(path, &status);
        const int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        sha256_update(&hash, sizeof stamp, (const uint8_t *)stamp);
    }
    digest_in_hex(&hash, batch->recipe, 2 * RECIPE_BYTES);
}

/* The names are on disk before any file has one, so that a batch that is killed keeps them. */
static void run_list(struct batch *batch)
{
    struct cli *cli = batch->cli;
    for (const char *path = NULL;
         (path = argz_next(cli->parameter_files, cli->parameter_files_size, path));)
        batch_list_protect(&batch->list, path);
    manifest_name_outputs(&batch->manifest, &batch->list);
    blurd_set_warning_handler(cli->blurd, NULL, NULL);
    batch->saved_at = cli_now_ms();
    if (batch->list.count && manifest_save(&batch->manifest, cli)) {
        pump(batch);
        manifest_save(&batch->manifest, cli);
    }
    sum_up(batch);
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"out-dir", required_argument, NULL, 'o'},
                                            {"manifest", required_argument, NULL, 'm'},
                                            {"skip-done", no_argument, NULL, 's'},
                                            ANIMATED_OPTION,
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
                                           .quality = output.quality,
                                           .background = output.background,
                                           .options = output.options};
    batch.list.format = output.format;
    batch.list.animated = cli->animated;
    digest_recipe(&batch, argv + argc - effects, effects);
    cpu_set_t cores;
    batch.window = sched_getaffinity(0, sizeof cores, &cores) ? 0 : 2 * CPU_COUNT(&cores) + 2;
    if (!batch.window || batch.window > MOST_UNDER_WAY)
        batch.window = MOST_UNDER_WAY;
    if (chain && check_request(&batch) &&
        manifest_open(&batch.manifest, cli, manifest, batch.list.folder) &&
        batch_list_add(&batch.list, cli, argv + optind))
        run_list(&batch);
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
        "folders in it are skipped, and so is DIR. Where two outputs would share a name, the "
        "later\n"
        "gets a number, and keeps it in later runs. No input is ever replaced. Failures are\n"
        "listed at the end, and the exit status is then 1.\n"
        "\n"
        "  --out-dir DIR     where the results go; it is made if it is missing\n"
        "  --manifest FILE   the record of names and outcomes (default DIR/.blurd-manifest.json)\n"
        "  --skip-done       leave the outputs whose input and options have not "
        "changed\n" ANIMATED_HELP FORMAT_HELP
        "                    (default: by each input's extension, with jpeg for HEIC,\n"
        "                    and png for TIFF and the rest)\n" FILE_HELP CHAIN_HELP "\n"
        "Example:\n"
        "  $ blurctl batch --out-dir thumbs --format webp photos -- resize:width=400\n",
    .run = run,
};
