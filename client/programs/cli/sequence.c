/* blurctl sequence: renders numbered frames in order, each with its neighbours. */
#include "cli/follow.h"
#include "cli/frame_files.h"
#include "cli/progress.h"
#include "cli/resume.h"

#include <argz.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct sequence {
    struct cli *cli;
    const char *input_text;
    struct pattern input, output;
    int effect_count;
    char **effects;
    struct blurd_chain *chain; /* its image keys are still text */
    struct blurd_queue *queue;
    struct blurd_request request;
    double fps;
    bool resumes, has_rendered;
    struct blurd_error last; /* the previous frame's error */
    int *frames;
    /* `at` and `pushed` index `frames`: the current frame, and the next that the queue gets. */
    size_t count, at, pushed;
    int first, last_frame; /* the numbers of the first and last frames to write */
    struct frame_files files;
    struct resume resume;
    struct following following;
    const char *keyframes; /* the file that --keyframes names, or NULL */
};

/* Pushes the next frame. One whose files do not open is pushed as lost, and `error` then says
 * why. */
static bool push(struct sequence *sequence, struct blurd_error *error)
{
    size_t index = sequence->pushed++;
    if (index >= sequence->count)
        return blurd_queue_push(sequence->queue, NULL, error);
    int number = sequence->files.number = sequence->frames[index];
    struct blurd_chain *chain = cli_or_exit(blurd_chain_copy(sequence->chain, error));
    struct blurd_frame frame = {sizeof frame, NULL, chain, number, number / sequence->fps, 0};
    following_apply(&sequence->following, chain, frame.time, 0);
    if (blurd_chain_load_images(chain, sequence->cli->blurd, frame_files_load, &sequence->files,
                                error))
        frame.input = frame_files_load(&sequence->files, sequence->input_text, error);
    if (!blurd_queue_push(sequence->queue, &frame, NULL))
        cli_or_exit(NULL);
    blurd_buffer_destroy(frame.input);
    blurd_chain_destroy(chain);
    frame_files_sweep(&sequence->files);
    return frame.input;
}

/* Makes the frame at sequence->at the queue's current one. */
static bool advance(struct sequence *sequence, struct blurd_error *error)
{
    size_t at = sequence->at;
    if (sequence->pushed + 1 < at)
        sequence->pushed = at - 1;
    while (sequence->pushed <= at) {
        if (!push(sequence, error) && sequence->pushed > at)
            return false;
    }
    for (const struct blurd_frame *frame; !(frame = blurd_queue_frame(sequence->queue, 0)) ||
                                          frame->number != sequence->frames[at];) {
        /* The frame was lost when it was pushed as a neighbour. Open it again, to learn why. */
        if (!blurd_queue_is_waiting(sequence->queue)) {
            sequence->pushed = at;
            return advance(sequence, error);
        }
        push(sequence, error);
    }
    return true;
}

static bool is_about_a_file(const struct blurd_error *error)
{
    return error->code == BLURD_ERROR_IMAGE || error->code == BLURD_ERROR_FORMAT ||
           error->code == BLURD_ERROR_BUFFER || error->code == BLURD_ERROR_INVALID;
}

/* Renders the current frame. If a file is at fault, it tries again without each neighbour, and then
 * without both. */
static struct blurd_buffer *render(struct sequence *sequence, struct blurd_error *error)
{
    if (!advance(sequence, error))
        return NULL;
    struct blurd_buffer *result = NULL;
    struct blurd_error first = {0};
    for (unsigned without = 0; without <= (BLURD_WITHOUT_EARLIER | BLURD_WITHOUT_LATER) &&
                               !result && (!without || is_about_a_file(error));
         without++) {
        struct blurd_request request = sequence->request;
        *error = (struct blurd_error){0};
        if (blurd_queue_prepare(sequence->queue, &request, without, error))
            result = blurd_run(sequence->cli->blurd, &request, error);
        if (!without)
            first = *error;
        else if (result)
            cli_note("%s: a neighbour is not used: %s", sequence->cli->subject, first.message);
    }
    return result;
}

/* Renders the current frame, and saves it if `writes` is set. Returns whether other frames may
 * still succeed. */
static bool do_frame(struct sequence *sequence, bool writes)
{
    struct cli *cli = sequence->cli;
    char input[PATH_MAX];
    struct blurd_error error;
    cli->subject = pattern_existing_name(&sequence->input, sequence->frames[sequence->at], input);
    blurd_set_warning_handler(cli->blurd, writes ? cli_warn : NULL, cli);
    struct blurd_buffer *result = render(sequence, &error);
    /* The same error twice running is taken to be in the effects, and would fail every frame. */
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
        goes_on = !writes ||
                  resume_write(&sequence->resume, sequence->at,
                               blurd_queue_has_history(sequence->queue), result, &error) ||
                  cli_report(cli, NULL, &error);
    cli->subject = NULL;
    blurd_buffer_destroy(result);
    return goes_on;
}

/* The sequence as a film. A frame that does not open is skipped here, and reported when it is
 * rendered. */
static void play(void *user, double from, film_viewer *view, void *viewer)
{
    struct sequence *sequence = user;
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < sequence->count; i++) {
        if (i + 1 < sequence->count && sequence->frames[i + 1] / sequence->fps <= from)
            continue;
        struct blurd_error error;
        sequence->files.number = sequence->frames[i];
        struct blurd_buffer *frame =
            frame_files_load(&sequence->files, sequence->input_text, &error);
        goes_on = !frame || view(viewer, frame, sequence->frames[i] / sequence->fps);
        blurd_buffer_destroy(frame);
        frame_files_sweep(&sequence->files);
    }
}

static bool find_regions(struct sequence *sequence)
{
    struct cli *cli = sequence->cli;
    struct film film = {cli, sequence->fps, play, sequence};
    if (!following_is_needed(sequence->chain))
        return !sequence->keyframes ||
               cli_fail(cli, EXIT_USAGE, "--keyframes needs an effect with follow=yes");
    return following_find(&sequence->following, &film, sequence->chain, sequence->effects,
                          (sequence->first - 1.0) / sequence->fps,
                          (sequence->last_frame + 1.0) / sequence->fps);
}

/* Hashes the tracked regions themselves, since each depends on all the frames that it was tracked
 * through. */
static void stamp_regions(struct sha256_ctx *recipe, const struct following *following)
{
    for (size_t i = 0; i < following->count; i++) {
        const struct boxes *paths = &following->list[i].paths;
        for (size_t n = 0; n < paths->count; n++) {
            for (size_t at = 0; at < paths->list[n].count; at++)
                sha256_update(recipe, offsetof(struct sample, is_nowhere),
                              (const uint8_t *)&paths->list[n].samples[at]);
        }
    }
}

/* A blurd_loader that only adds each key's text to cli->parameter_files. */
static struct blurd_buffer *list_key(void *user, const char *text, struct blurd_error *error)
{
    struct cli *cli = user;
    if (argz_add(&cli->parameter_files, &cli->parameter_files_size, text) != 0)
        cli_or_exit(NULL);
    return file_load(cli, "/dev/null", error);
}

/* Stamps and protects every file that is read, before anything is written. */
static bool open_manifest(struct sequence *sequence)
{
    struct cli *cli = sequence->cli;
    struct resume *resume = &sequence->resume;
    struct blurd_error error;
    blurd_buffer_destroy(list_key(cli, sequence->input_text, &error));
    struct blurd_chain *chain = cli_or_exit(blurd_chain_copy(sequence->chain, &error));
    bool listed = blurd_chain_load_images(chain, cli->blurd, list_key, cli, &error);
    blurd_chain_destroy(chain);
    if (!listed)
        return cli_report(cli, NULL, &error);
    *resume = (struct resume){.output = &sequence->output,
                              .frames = sequence->frames,
                              .count = sequence->count,
                              .history = MAX_KEPT_FRAMES * (size_t)sequence->effect_count};
    stamp_begin(&resume->recipe, cli, &sequence->request, sequence->effects,
                sequence->effect_count);
    sha256_update(&resume->recipe, sizeof sequence->fps, (const uint8_t *)&sequence->fps);
    stamp_regions(&resume->recipe, &sequence->following);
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

static void report_gap(struct sequence *sequence, int64_t from, int64_t to)
{
    char first[PATH_MAX], last[PATH_MAX];
    if (from > to)
        return;
    pattern_name(&sequence->input, (int)from, first);
    if (from == to)
        cli_fail(sequence->cli, EXIT_FAILED, "%s is missing", first);
    else
        cli_fail(sequence->cli, EXIT_FAILED, "%s to %s are missing", first,
                 pattern_name(&sequence->input, (int)to, last));
}

/* Reports the frames that are missing in the range, or next to it. The range may overshoot the
 * shot, as a render farm's last piece does. */
static void report_gaps(struct sequence *sequence)
{
    int64_t first = sequence->first, last = sequence->last_frame;
    const int *frames = sequence->frames, *end = frames + sequence->count - 1;
    for (const int *at = frames; at < end; at++)
        report_gap(sequence, MAX(at[0] + 1, first - 1), MIN(at[1] - 1, last + 1));
    if (last < INT_MAX && (first < *frames || last > *end))
        cli_note("the frames go only from %d to %d, so some of the range is not written", *frames,
                 *end);
}

static void do_frames(struct sequence *sequence)
{
    size_t due = 0, done = 0, next = 0; /* `next` follows the last frame rendered */
    size_t history = sequence->resume.history;
    bool *is_due = cli_or_exit(calloc(sequence->count, sizeof *is_due)), goes_on = true;
    size_t wanted = 0;
    for (size_t i = 0; i < sequence->count; i++) {
        if (sequence->frames[i] < sequence->first || sequence->frames[i] > sequence->last_frame)
            continue;
        wanted++;
        due += is_due[i] = !sequence->resumes || !resume_is_done(&sequence->resume, i);
    }
    if (wanted)
        report_gaps(sequence);
    else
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
        /* A stream has to see the frames that were skipped, so render those without writing them.
         * Whether there is a stream is known only once a frame has rendered. */
        for (sequence->at = i - next > history ? i - history : next;
             goes_on && sequence->at < i &&
             (!sequence->has_rendered || blurd_queue_has_history(sequence->queue));
             sequence->at++)
            goes_on = do_frame(sequence, false);
        sequence->at = i;
        next = i + 1;
        if (goes_on && (goes_on = do_frame(sequence, true)))
            progress_show(&progress, ++done);
    }
    free(is_due);
}

/* Parses N or FIRST-LAST, where each number may be negative. */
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
                                            {"keyframes", required_argument, NULL, 'y'},
                                            FILE_OPTIONS,
                                            CHAIN_OPTIONS,
                                            COMMON_OPTIONS};
    struct sequence sequence = {
        .cli = cli, .files.cli = cli, .fps = 24, .first = INT_MIN, .last_frame = INT_MAX};
    struct blurd_output output = {0};
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        sequence.resumes |= code == 'r';
        if (code == 'f')
            sequence.fps = cli_option_rate(cli, "--fps");
        if (code == 'n')
            take_range(&sequence, optarg);
        if (code == 'y')
            sequence.keyframes = optarg;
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
    sequence.input_text = argv[optind];
    sequence.chain = cli_parse_chain(cli, sequence.effect_count, sequence.effects);
    if (!sequence.chain)
        return;
    sequence.count = pattern_find(&sequence.input, &sequence.frames);
    sequence.output.pads_negatives = sequence.input.pads_negatives;
    if (!sequence.count)
        cli_fail(cli, EXIT_FAILED, "no file matches %s", argv[optind]);
    else if (find_regions(&sequence) && (sequence.queue = cli_queue(cli, sequence.chain, false)) &&
             open_manifest(&sequence) &&
             (!sequence.keyframes || following_save(&sequence.following, cli, sequence.keyframes)))
        do_frames(&sequence);
    if (sequence.resume.manifest.has_journalled)
        manifest_save(&sequence.resume.manifest, cli);
    resume_finish(&sequence.resume);
    following_finish(&sequence.following);
    blurd_chain_destroy(sequence.chain);
    blurd_queue_destroy(sequence.queue);
    frame_files_finish(&sequence.files);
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
        "  --fps N           frames a second: the clock is a frame's number over N (default "
        "24)\n" KEYFRAMES_HELP CHAIN_HELP FORMAT_HELP FILE_HELP "\n"
        "Example:\n"
        "  $ blurctl sequence f%04d.exr out/f%04d.exr velocity:engine=blender,shutter=0.5\n",
    .run = run,
};
