/* `blurctl compare`: its options, and the pairing of two folders' files by name. */
#include "cli/batch_list.h"
#include "cli/reports.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum accepting {
    ACCEPT_NONE,
    ACCEPT_NEW,
    ACCEPT_ALL
};

struct job {
    struct cli *cli;
    char *paths[2];
    const char *diff_path;
    struct criteria criteria;
    enum accepting accepting;
    bool json, has_folders;
    struct reports reports;
    bool has_trouble; /* something could not be written */
};

static bool write_diff(struct job *job, const char *path, struct blurd_buffer *pixels)
{
    struct blurd_error error;
    struct blurd_request request = {sizeof request, .input = pixels};
    if (!file_choose_format(job->cli, path, &request.format))
        return false;
    struct blurd_buffer *file =
        file_make_folders(path, &error) ? blurd_run(job->cli->blurd, &request, &error) : NULL;
    bool done = file ? file_save(job->cli, path, file) : cli_report(job->cli, NULL, &error);
    blurd_buffer_destroy(file);
    return done;
}

/* Copies the actual file over the expected one. */
static void accept_as(struct verdict *verdict, const char *path)
{
    const char *from = verdict->paths[PICTURE_ACTUAL];
    struct blurd_error error;
    struct stat status = {0};
    int fd = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    void *bytes = fd < 0 || fstat(fd, &status) < 0
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        verdict_set(verdict, OUTCOME_ERROR, "cannot accept %s, which must be a regular file", from);
    else if (file_format_of(from) != file_format_of(path))
        verdict_set(verdict, OUTCOME_ERROR, "cannot accept %s as %s, which names another format",
                    from, path);
    else if (!file_make_folders(path, &error) ||
             !file_write(path, bytes, (size_t)status.st_size, &error))
        verdict_set(verdict, OUTCOME_ERROR, "%s", error.message);
    else
        verdict_set(verdict, OUTCOME_ACCEPTED, "it is now %s", path);
    if (bytes != MAP_FAILED)
        munmap(bytes, (size_t)status.st_size);
    if (fd >= 0)
        close(fd);
}

static void print_figures(const struct verdict *verdict)
{
    const struct blurd_comparison *found = verdict->comparison;
    const struct blurd_layout *a = blurd_buffer_layout(verdict->pixels[PICTURE_EXPECTED]),
                              *b = blurd_buffer_layout(verdict->pixels[PICTURE_ACTUAL]);
    if (a->width != b->width || a->height != b->height)
        return;
    if (!found->differing_pixels)
        puts("identical");
    else
        printf("PSNR %.2f dB, largest difference %.4g, %zu of %zu pixels differ%s\n",
               psnr_of(found), found->largest_difference, (size_t)found->differing_pixels,
               (size_t)a->width * a->height, found->changed_pixels ? "" : ", but look the same");
    fflush(stdout);
}

static void record(struct job *job, struct verdict *verdict)
{
    if (!job->has_folders && !job->json && verdict->comparison)
        print_figures(verdict);
    if (verdict->outcome != OUTCOME_PASSED && job->has_folders)
        cli_note("%s: %s: %s", verdict->name, outcome_names[verdict->outcome], verdict->message);
    else if (verdict->outcome != OUTCOME_PASSED)
        cli_note("%s%s", verdict->outcome == OUTCOME_ACCEPTED ? "accepted: " : "",
                 verdict->message);
    reports_add(&job->reports, job->cli, verdict);
    verdict_finish(verdict);
}

/* `expected_path` is where that picture is, or would be. `diff_path` may be NULL. */
static void compare(struct job *job, struct verdict verdict, const char *expected_path,
                    const char *diff_path)
{
    verdict_reach(&verdict, job->cli, &job->criteria, diff_path || job->reports.page_path);
    if (diff_path && verdict.comparison)
        job->has_trouble |= !write_diff(job, diff_path, verdict.pixels[PICTURE_DIFF]);
    if ((verdict.outcome == OUTCOME_NEW && job->accepting >= ACCEPT_NEW) ||
        (verdict.outcome == OUTCOME_FAILED && job->accepting == ACCEPT_ALL))
        accept_as(&verdict, expected_path);
    record(job, &verdict);
}

/* A file with a picture's extension has to be one. Any other is tried. */
static bool is_picture(struct cli *cli, const struct item *item)
{
    if (file_format_of(item->input))
        return true;
    struct blurd_error error = {0};
    struct blurd_buffer *file = file_load(cli, item->input, &error);
    if (file)
        blurd_identify(cli->blurd, file, &error);
    blurd_buffer_destroy(file);
    return error.code != BLURD_ERROR_FORMAT && item->status.st_size > 0;
}

static void compare_by_name(struct job *job, const struct item *expected, const struct item *actual)
{
    const struct item *item = actual ? actual : expected;
    struct verdict verdict = {
        item->name ? item->name : item->input,
        .paths = {expected ? expected->input : NULL, actual ? actual->input : NULL}};
    if (item->failure) {
        verdict_set(&verdict, OUTCOME_ERROR, "%s", item->failure);
        record(job, &verdict);
        return;
    }
    if (!is_picture(job->cli, item)) {
        cli_note("skipping %s, which is no picture", item->input);
        return;
    }
    const char *extension = file_extension(item->name);
    char *expected_path = NULL, *diff_path = NULL;
    if (asprintf(&expected_path, "%s/%s", job->paths[0], item->name) < 0 ||
        (job->diff_path && asprintf(&diff_path, "%s/%s%s", job->diff_path, item->name,
                                    extension && !strcmp(extension, "png") ? "" : ".png") < 0))
        cli_or_exit(NULL);
    compare(job, verdict, expected_path, diff_path);
    free(expected_path);
    free(diff_path);
}

/* What could not be read has no name, and matches nothing. */
static int by_name(const void *a, const void *b)
{
    const struct item *first = a, *second = b;
    return !first->name ? -1 : !second->name ? 1 : strcmp(first->name, second->name);
}

static void compare_folders(struct job *job, bool has_expected)
{
    /* The walk leaves out the folder of diffs, which may lie inside either. */
    struct batch_list lists[2] = {{.folder = job->diff_path ? job->diff_path : ""}};
    lists[1] = lists[0];
    for (int i = has_expected ? 0 : 1; i < 2; i++) {
        job->has_trouble |= !batch_list_add(&lists[i], job->cli, (char *[]){job->paths[i], NULL});
        if (lists[i].count)
            qsort(lists[i].items, lists[i].count, sizeof *lists[i].items, by_name);
    }
    for (size_t a = 0, b = 0; a < lists[0].count || b < lists[1].count;) {
        int order = a == lists[0].count   ? 1
                    : b == lists[1].count ? -1
                                          : by_name(&lists[0].items[a], &lists[1].items[b]);
        const struct item *expected = order <= 0 ? &lists[0].items[a++] : NULL;
        compare_by_name(job, expected, order >= 0 ? &lists[1].items[b++] : NULL);
    }
    if (!json_array_size(job->reports.files))
        job->has_trouble = !cli_fail(job->cli, EXIT_TROUBLE, "neither folder holds a picture");
    batch_list_finish(&lists[0]);
    batch_list_finish(&lists[1]);
}

/* Reads a number that may end in % or px, and moves `text` past it. */
static bool read_amount(const char **text, double *number, bool *is_percentage)
{
    char *end;
    *number = strtod(*text, &end);
    bool is_number = end != *text && fabs(*number) <= 1e9;
    *is_percentage = *end == '%';
    *text = end + (*is_percentage ? 1 : strncmp(end, "px", 2) == 0 ? 2 : 0);
    return is_number && (!*is_percentage || fabs(*number) <= 100);
}

static bool add_ignored(struct cli *cli, struct criteria *criteria, const char *text)
{
    criteria->ignored = cli_or_exit(
        reallocarray(criteria->ignored, criteria->ignored_count + 1, sizeof *criteria->ignored));
    struct ignored_region *region = &criteria->ignored[criteria->ignored_count++];
    const char *at = text;
    for (int i = 0; i < 4; i++, at++) {
        if (!read_amount(&at, &region->numbers[i], &region->is_percentage[i]) ||
            *at != (i < 3 ? '/' : '\0') || (i >= 2 && region->numbers[i] <= 0))
            return cli_fail(
                cli, EXIT_USAGE,
                "--ignore takes LEFT/TOP/WIDTH/HEIGHT, such as 90%%/0/10%%/32, not \"%s\"", text);
    }
    return true;
}

static bool take_option(struct job *job, int code)
{
    struct cli *cli = job->cli;
    struct criteria *criteria = &job->criteria;
    const char *rest = optarg;
    switch (code) {
    case 'p':
        criteria->min_psnr = cli_option_number(cli, "--min-psnr", 0, 1000);
        return true;
    case 'm':
        criteria->max_diff = cli_option_number(cli, "--max-diff", 0, 255);
        return true;
    case 'b':
        return (read_amount(&rest, &criteria->budget, &criteria->budget_is_percentage) && !*rest &&
                criteria->budget >= 0) ||
               cli_fail(cli, EXIT_USAGE,
                        "--budget takes a number of pixels or a percentage, not \"%s\"", optarg);
    case 'i':
        return add_ignored(cli, criteria, optarg);
    case 'a':
        job->accepting = (enum accepting)cli_option_choice(
            cli, "--accept", (const char *[]){"none", "new", "all", NULL});
        return true;
    case 'j':
        return job->json = true;
    default:
        *(code == 'd'   ? &job->diff_path
          : code == 'u' ? &job->reports.junit_path
                        : &job->reports.page_path) = optarg;
        return strcmp(optarg, "-") != 0 ||
               cli_fail(cli, EXIT_USAGE,
                        "a diff or a report takes a file, since the figures go to stdout");
    }
}

static bool parse(struct job *job, int argc, char **argv)
{
    static const struct option options[] = {
        {"min-psnr", required_argument, NULL, 'p'}, {"max-diff", required_argument, NULL, 'm'},
        {"budget", required_argument, NULL, 'b'},   {"ignore", required_argument, NULL, 'i'},
        {"accept", required_argument, NULL, 'a'},   {"diff", required_argument, NULL, 'd'},
        {"junit", required_argument, NULL, 'u'},    {"report", required_argument, NULL, 'r'},
        {"json", no_argument, NULL, 'j'},           COMMON_OPTIONS,
    };
    bool has_threshold = false;
    for (int code; (code = cli_next_option(job->cli, argc, argv, options));) {
        has_threshold |= code == 'p' || code == 'm';
        if (!take_option(job, code))
            return false;
    }
    if (!has_threshold && isinf(job->criteria.budget))
        job->criteria.budget = 0;
    if (argc - optind != 2) {
        cli_fail(job->cli, EXIT_USAGE,
                 "compare takes two images or two folders; see blurctl compare --help");
        return false;
    }
    job->paths[0] = argv[optind];
    job->paths[1] = argv[optind + 1];
    return true;
}

/* Finds whether the paths are folders, and whether the expected one is there. It need not be if it
 * is about to be accepted. */
static bool look_at_paths(struct job *job, bool *has_expected)
{
    bool is_folder[2], exists[2];
    for (int i = 0; i < 2; i++) {
        struct stat status;
        exists[i] = stat(job->paths[i], &status) == 0;
        is_folder[i] = exists[i] && S_ISDIR(status.st_mode);
    }
    job->has_folders = is_folder[0] || is_folder[1];
    *has_expected = exists[0] || !job->accepting;
    for (int i = *has_expected ? 0 : 1; job->has_folders && i < 2; i++) {
        if (!is_folder[i])
            return cli_fail(job->cli, EXIT_TROUBLE, "%s is a folder, but %s %s", job->paths[1 - i],
                            job->paths[i], exists[i] ? "is not" : "does not exist");
    }
    return job->has_folders || !job->diff_path ||
           file_choose_format(job->cli, job->diff_path, &(enum blurd_format){0});
}

static int conclude(struct job *job)
{
    struct reports *reports = &job->reports;
    const size_t *counts = reports->counts;
    bool has_passed = !job->has_trouble && counts[OUTCOME_PASSED] + counts[OUTCOME_ACCEPTED] ==
                                               json_array_size(reports->files);
    if (job->json) {
        cli_print_json(job->cli, job->has_folders ? json_pack("{sb sO}", "passed", has_passed,
                                                              "files", reports->files)
                                                  : json_incref(json_array_get(reports->files, 0)));
    } else if (job->has_folders) {
        reports_print_totals(reports, stdout);
        putchar('\n');
    }
    return !reports_end(reports, job->cli) || job->has_trouble || counts[OUTCOME_ERROR]
               ? EXIT_TROUBLE
           : has_passed ? EXIT_DONE
                        : EXIT_FAILED;
}

static void run(struct cli *cli, int argc, char **argv)
{
    struct job job = {cli, .criteria = {.max_diff = INFINITY, .budget = INFINITY}};
    bool has_expected;
    int status = EXIT_TROUBLE;
    if (parse(&job, argc, argv) && look_at_paths(&job, &has_expected) && cli_connect(cli)) {
        reports_begin(&job.reports);
        if (job.has_folders)
            compare_folders(&job, has_expected);
        else
            compare(&job,
                    (struct verdict){file_label(job.paths[1]),
                                     .paths = {has_expected ? job.paths[0] : NULL, job.paths[1]}},
                    job.paths[0], job.diff_path);
        status = conclude(&job);
    }
    cli->status = status;
    free(job.criteria.ignored);
}

const struct command command_compare = {
    .name = "compare",
    .arguments = "EXPECTED ACTUAL [OPTION...]",
    .summary = "Tell whether two images, or two folders of them, look the same.",
    .help =
        "It forgives anti-aliasing, dither, rounding and shifts of under half a pixel. It exits\n"
        "with 0 if the pictures look the same, with 1 if they differ, in size too, and with 2\n"
        "if one cannot be read. Folders are compared by name.\n"
        "\n"
        "  --ignore REGION   leave out LEFT/TOP/WIDTH/HEIGHT, in pixels or %; may be repeated\n"
        "  --budget N        let this many pixels change, or with %, this share (default 0)\n"
        "  --min-psnr DB     judge by the PSNR instead, and fail below this\n"
        "  --max-diff N      judge by the largest difference instead, in 8-bit levels; 0\n"
        "                    demands the same picture\n"
        "  --accept WHICH    copy actual files to EXPECTED: new ones, or with all, failed too\n"
        "  --diff OUT        draw the changes, in an image, or for folders in a folder\n"
        "  --report FILE     write a page with before, after and diff\n"
        "  --junit FILE      write JUnit XML\n"
        "  --json            print one JSON object, with the boxes around the changes\n",
    .run = run,
};
