#include "cli/chain.h"
#include "cli/progress.h"
#include "cli/resume.h"

#include <argz.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

/* The daemon decodes it once, for as long as it is open. */
struct open_file {
    SLIST_ENTRY(open_file) link;
    struct blurd_buffer *buffer;
    bool used; /* by the frame under way */
    char name[];
};

struct sequence {
    struct cli *cli;
    struct pattern input, output;
    int effect_count;
    char **effects;
    struct blurd_request request;
    double fps;
    bool resumes, has_stream, has_rendered;
    struct blurd_error last; /* of the frame before */
    int *frames;
    size_t count, at;
    int first, last_frame; /* of the range to write */
    SLIST_HEAD(, open_file) files;
    struct resume resume;
};

/* The sequence owns the buffer; don't destroy it. */
static struct blurd_buffer *open_file(struct sequence *sequence, const char *name,
                                      struct blurd_error *error)
{
    struct open_file *file;
    SLIST_FOREACH(file, &sequence->files, link)
    {
        if (strcmp(file->name, name) == 0)
            break;
    }
    if (!file) {
        *error = (struct blurd_error){BLURD_ERROR_RESOURCES, "out of memory"};
        file = malloc(sizeof *file + strlen(name) + 1);
        if (!file || !(file->buffer = file_load(sequence->cli, name, error))) {
            free(file);
            return NULL;
        }
        memcpy(file->name, name, strlen(name) + 1);
        SLIST_INSERT_HEAD(&sequence->files, file, link);
    }
    file->used = true;
    return file->buffer;
}

static void close_unused(struct sequence *sequence)
{
    for (struct open_file **link = &SLIST_FIRST(&sequence->files), *file; (file = *link);) {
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

static struct blurd_buffer *load_key(void *user, const char *text, struct blurd_error *error)
{
    struct sequence *sequence = user;
    struct pattern pattern;
    char name[PATH_MAX];
    if (pattern_parse(&pattern, text))
        text = pattern_existing_name(&pattern, sequence->frames[sequence->at], name);
    struct blurd_buffer *buffer = open_file(sequence, text, error);
    return buffer ? blurd_buffer_retain(buffer) : NULL;
}

static bool takes_key(const struct blurd_effect *const *known, const char *effect, const char *key)
{
    for (; *known; known++) {
        for (const struct blurd_parameter *const *at = (*known)->parameters; *at; at++) {
            if (strcmp((*known)->name, effect) == 0 && strcmp((*at)->name, key) == 0)
                return true;
        }
    }
    return false;
}

static bool set_file(struct sequence *sequence, struct blurd_chain *chain, size_t effect,
                     const char *key, const struct pattern *pattern, int frame,
                     struct blurd_error *error)
{
    char name[PATH_MAX];
    struct blurd_buffer *buffer =
        open_file(sequence, pattern_existing_name(pattern, frame, name), error);
    return buffer && blurd_chain_set_buffer(chain, effect, key, buffer, error);
}

/* To the first effect that takes them, unless it has been given them, with their maps. `sides` has
 * a bit for the previous frame, and one for the next. */
static bool give_neighbours(struct sequence *sequence, struct blurd_chain *chain, int sides,
                            struct blurd_error *error)
{
    static const char *const keys[2][2] = {{"previous", "previous-map"}, {"next", "next-map"}};
    const struct blurd_effect *const *known = blurd_describe(sequence->cli->blurd, error);
    size_t effect = 0;
    while (known && blurd_chain_name(chain, effect) &&
           !takes_key(known, blurd_chain_name(chain, effect), "next"))
        effect++;
    for (size_t i = 0; known && blurd_chain_name(chain, effect) && i < 2; i++) {
        size_t other = i % 2 ? sequence->at + 1 : sequence->at - 1;
        int frame = sequence->frames[sequence->at] + (i % 2 ? 1 : -1);
        const char *const *key = keys[i % 2], *map = blurd_chain_text(chain, effect, "map");
        if (!(sides >> i % 2 & 1) || other >= sequence->count || sequence->frames[other] != frame ||
            blurd_chain_text(chain, effect, key[0]))
            continue;
        struct pattern maps;
        bool has_maps =
            map && pattern_parse(&maps, map) && !blurd_chain_text(chain, effect, key[1]);
        if (!set_file(sequence, chain, effect, key[0], &sequence->input, frame, error) ||
            (has_maps && !set_file(sequence, chain, effect, key[1], &maps, frame, error)))
            return false;
    }
    return known;
}

static struct blurd_buffer *render_chain(struct sequence *sequence, struct blurd_chain *chain,
                                         int sides, struct blurd_error *error)
{
    struct blurd *blurd = sequence->cli->blurd;
    struct blurd_request *request = &sequence->request;
    const int *frame = &sequence->frames[sequence->at];
    request->chain = chain;
    request->clock = *frame / sequence->fps;
    request->input = open_file(sequence, sequence->cli->subject, error);
    if (!request->input || !give_neighbours(sequence, chain, sides, error) ||
        !blurd_chain_load_images(chain, blurd, load_key, sequence, error))
        return NULL;
    struct blurd_buffer *result = blurd_run(blurd, request, error);
    /* Only an effect such as trail is worth a stream, which keeps a copy of every frame. */
    if (!result && !request->stream && cli_needs_stream(sequence->cli, *request)) {
        sequence->has_stream = true;
        request->stream = blurd_stream_create(blurd, error);
        result = request->stream ? blurd_run(blurd, request, error) : NULL;
    }
    return result;
}

static bool is_about_a_file(const struct blurd_error *error)
{
    return error->code == BLURD_ERROR_IMAGE || error->code == BLURD_ERROR_FORMAT ||
           error->code == BLURD_ERROR_BUFFER || error->code == BLURD_ERROR_INVALID;
}

/* Without a neighbour, if that is what fails. */
static struct blurd_buffer *render(struct sequence *sequence, struct blurd_error *error)
{
    struct blurd_buffer *result = NULL;
    struct blurd_error first = {0};
    for (int sides = 3; sides >= 0 && !result && (sides == 3 || is_about_a_file(error)); sides--) {
        struct blurd_chain *chain =
            cli_parse_chain(sequence->cli, sequence->effect_count, sequence->effects);
        *error = (struct blurd_error){0};
        result = chain ? render_chain(sequence, chain, sides, error) : NULL;
        blurd_chain_destroy(chain);
        if (sides == 3)
            first = *error;
        else if (result)
            cli_note("%s: a neighbour is not used: %s", sequence->cli->subject, first.message);
    }
    return result;
}

/* Returns whether other frames may still succeed. */
static bool do_frame(struct sequence *sequence, bool writes)
{
    struct cli *cli = sequence->cli;
    char input[PATH_MAX];
    struct blurd_error error;
    cli->subject = pattern_existing_name(&sequence->input, sequence->frames[sequence->at], input);
    struct blurd_buffer *result = render(sequence, &error);
    /* What is wrong with the effects is wrong for every frame. */
    bool repeats = !result && error.code == BLURD_ERROR_INVALID &&
                   strcmp(error.message, sequence->last.message) == 0;
    bool goes_on = is_about_a_file(&error) && (!repeats || sequence->has_rendered);
    sequence->has_rendered |= result != NULL;
    sequence->last = error;
    if (!result && !goes_on && repeats)
        cli->status = EXIT_USAGE;
    else if (!result)
        cli_fail(cli, EXIT_FAILED, "%s: %s", input, error.message);
    else
        goes_on =
            !writes ||
            resume_write(&sequence->resume, sequence->at, sequence->has_stream, result, &error) ||
            cli_report(cli, NULL, &error);
    cli->subject = NULL;
    blurd_buffer_destroy(result);
    close_unused(sequence);
    return goes_on;
}

/* A blurd_loader that only lists the keys' texts. */
static struct blurd_buffer *list_key(void *user, const char *text, struct blurd_error *error)
{
    struct cli *cli = user;
    if (argz_add(&cli->parameter_files, &cli->parameter_files_size, text) != 0)
        cli_or_exit(NULL);
    return file_load(cli, "/dev/null", error);
}

/* Stamps and protects every file that is read, before anything is written. */
static bool open_manifest(struct sequence *sequence, struct blurd_chain *chain, const char *input)
{
    struct cli *cli = sequence->cli;
    struct resume *resume = &sequence->resume;
    struct blurd_error error;
    blurd_buffer_destroy(list_key(cli, input, &error));
    if (!blurd_chain_load_images(chain, cli->blurd, list_key, cli, &error))
        return cli_report(cli, NULL, &error);
    *resume = (struct resume){.output = &sequence->output,
                              .frames = sequence->frames,
                              .count = sequence->count,
                              .history = MOST_KEPT_FRAMES * (size_t)sequence->effect_count};
    stamp_begin(&resume->recipe, cli, &sequence->request, sequence->effects,
                sequence->effect_count);
    sha256_update(&resume->recipe, sizeof sequence->fps, (const uint8_t *)&sequence->fps);
    char path[PATH_MAX], name[PATH_MAX];
    digest_add_text(
        &resume->recipe,
        file_split_pass(pattern_existing_name(&sequence->input, *sequence->frames, name), path));
    if (!resume_open(resume, cli, cli->parameter_files, cli->parameter_files_size))
        return false;
    resume->manifest.resumes = sequence->resumes;
    for (size_t i = 0; i < sequence->count; i++) {
        if (!file_may_replace(cli, pattern_name(&sequence->output, sequence->frames[i], name),
                              NULL))
            return false;
    }
    return true;
}

static void name_gaps(struct sequence *sequence)
{
    char first[PATH_MAX], last[PATH_MAX];
    for (size_t i = 1; i < sequence->count; i++) {
        int from = MAX(sequence->frames[i - 1] + 1, sequence->first),
            to = MIN(sequence->frames[i] - 1, sequence->last_frame);
        pattern_name(&sequence->input, from, first);
        if (from == to)
            cli_fail(sequence->cli, EXIT_FAILED, "%s is missing", first);
        else if (from < to)
            cli_fail(sequence->cli, EXIT_FAILED, "%s to %s are missing", first,
                     pattern_name(&sequence->input, to, last));
    }
}

static void do_frames(struct sequence *sequence)
{
    size_t due = 0, done = 0, next = 0; /* the frame that follows the last one rendered */
    size_t history = sequence->resume.history;
    bool *is_due = cli_or_exit(calloc(sequence->count, sizeof *is_due)), goes_on = true;
    name_gaps(sequence);
    size_t wanted = 0;
    for (size_t i = 0; i < sequence->count; i++) {
        if (sequence->frames[i] < sequence->first || sequence->frames[i] > sequence->last_frame)
            continue;
        wanted++;
        due += is_due[i] = !sequence->resumes || !resume_is_done(&sequence->resume, i);
    }
    if (!wanted)
        cli_fail(sequence->cli, EXIT_FAILED,
                 "no frame lies from %d to %d: the frames go from %d to %d", sequence->first,
                 sequence->last_frame, sequence->frames[0], sequence->frames[sequence->count - 1]);
    if (due < wanted)
        cli_note("%zu of %zu frames are finished already", wanted - due, wanted);
    struct progress progress;
    progress_begin(&progress, due);
    for (size_t i = 0; goes_on && i < sequence->count; i++) {
        if (!is_due[i])
            continue;
        /* A stream has to see the frames that were skipped. The first frame that renders shows
         * whether there is one. */
        for (sequence->at = i - next > history ? i - history : next;
             goes_on && sequence->at < i && (!sequence->has_rendered || sequence->has_stream);
             sequence->at++)
            goes_on = do_frame(sequence, false);
        sequence->at = i;
        next = i + 1;
        if (goes_on && (goes_on = do_frame(sequence, true)))
            progress_show(&progress, ++done);
    }
    free(is_due);
}

/* N, or FIRST-LAST. Either may be negative. */
static void take_range(struct sequence *sequence, const char *text)
{
    char *end;
    long first = strtol(text, &end, 10), last = first;
    const char *second = end + 1;
    bool valid = end != text;
    if (valid && *end == '-') {
        last = strtol(second, &end, 10);
        valid = end != second;
    }
    if (!valid || *end || first > last || first < INT_MIN || last > INT_MAX)
        cli_fail(sequence->cli, EXIT_USAGE,
                 "--frames takes a frame or a rising range, such as 101-200, not \"%.32s\"", text);
    sequence->first = (int)first;
    sequence->last_frame = (int)last;
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"resume", no_argument, NULL, 'r'},
                                            {"fps", required_argument, NULL, 'f'},
                                            {"frames", required_argument, NULL, 'n'},
                                            FILE_OPTIONS,
                                            CHAIN_OPTIONS,
                                            COMMON_OPTIONS};
    struct sequence sequence = {.cli = cli, .fps = 24, .first = INT_MIN, .last_frame = INT_MAX};
    struct blurd_output output = {0};
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        sequence.resumes |= code == 'r';
        if (code == 'f')
            sequence.fps = cli_option_rate(cli, "--fps");
        if (code == 'n')
            take_range(&sequence, optarg);
        file_take_option(cli, code, &output);
    }
    if (cli->status)
        return;
    if (argc - optind < 2 || !pattern_parse(&sequence.input, argv[optind]) ||
        !pattern_parse(&sequence.output, argv[optind + 1])) {
        cli_fail(cli, EXIT_USAGE,
                 "sequence takes an input and an output with one %%d or %%04d each, such as "
                 "f%%04d.exr, then the effects");
        return;
    }
    if (!file_choose_format(cli, argv[optind + 1], &output.format))
        return;
    sequence.effects = argv + optind + 2;
    sequence.effect_count = argc - optind - 2;
    sequence.request = (struct blurd_request){.size = sizeof sequence.request,
                                              .format = output.format,
                                              .quality = output.quality,
                                              .background = output.background,
                                              .options = output.options,
                                              .keep_decoded = true};
    struct blurd_chain *chain = cli_parse_chain(cli, sequence.effect_count, sequence.effects);
    if (!chain)
        return;
    sequence.count = pattern_find(&sequence.input, &sequence.frames);
    sequence.output.pads_negatives = sequence.input.pads_negatives;
    if (!sequence.count)
        cli_fail(cli, EXIT_FAILED, "no file matches %s", argv[optind]);
    else if (open_manifest(&sequence, chain, argv[optind]))
        do_frames(&sequence);
    if (sequence.resume.manifest.has_journalled)
        manifest_save(&sequence.resume.manifest, cli);
    resume_finish(&sequence.resume);
    blurd_chain_destroy(chain);
    close_unused(&sequence);
    blurd_stream_destroy(sequence.request.stream);
    free(sequence.frames);
}

const struct command command_sequence = {
    .name = "sequence",
    .arguments = "IN OUT [OPTION...] [EFFECT...]",
    .summary = "Apply effects to numbered frames.",
    .help =
        "IN, OUT and any image key may hold a frame's number, as %d or %04d. Every file that\n"
        "matches IN is a frame. The first velocity is given each frame's neighbours\n"
        "and their maps. A frame that is missing or damaged is named, the rest are written,\n"
        "and the exit status is then 1.\n"
        "\n"
        "  --frames A-B      write only those, with neighbours from outside the range. Several\n"
        "                    ranges may run at once into one folder.\n"
        "  --resume          leave the frames whose inputs, effects and options have not changed\n"
        "  --fps N           frames a second, by which shake's time advances (default "
        "24)\n" CHAIN_HELP FORMAT_HELP FILE_HELP "\n"
        "Example:\n"
        "  $ blurctl sequence f%04d.exr out/f%04d.exr velocity:engine=blender,shutter=0.5\n",
    .run = run,
};
