/* Reading, interpolating and printing the paths of moving regions. */
#include "cli/boxes.h"

#include "proto/timecode.h"

#include <ctype.h>
#include <sys/param.h>

/* The tolerance for equal times, in seconds. A frame's time is a quotient, which may fall just
 * short of a sample's. */
#define SAME_TIME 1e-6
/* A keyframe is not printed if interpolating the others comes as close as a pixel plus this share
 * of the box's shorter side. */
#define PRINTED_SLACK 0.03
#define MAX_COORDINATE 1e6
/* Two boxes with no id that are more than this many box sizes apart are different objects. */
#define MAX_LINK_DISTANCE 3

struct box box_union(struct box a, struct box b)
{
    return (struct box){fmin(a.left, b.left), fmin(a.top, b.top), fmax(a.right, b.right),
                        fmax(a.bottom, b.bottom)};
}

struct box box_grown(struct box box, double across, double down)
{
    return (struct box){box.left - across, box.top - down, box.right + across, box.bottom + down};
}

/* Makes room for one more element in an array whose capacity is always a power of two. */
static void *with_room(void *list, size_t count, size_t size)
{
    return count & (count - 1) ? list : cli_or_exit(reallocarray(list, MAX(2 * count, 1), size));
}

void path_add(struct path *path, struct sample sample)
{
    path->samples = with_room(path->samples, path->count, sizeof sample);
    path->samples[path->count++] = sample;
}

struct path *boxes_add_path(struct boxes *paths)
{
    paths->list = with_room(paths->list, paths->count, sizeof *paths->list);
    paths->list[paths->count] = (struct path){0};
    return &paths->list[paths->count++];
}

void boxes_finish(struct boxes *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->list[i].samples);
    free(paths->list);
    *paths = (struct boxes){0};
}

static struct box box_between(const struct sample *from, const struct sample *to, double time)
{
    double share = to->is_nowhere || to->time <= from->time
                       ? 0
                       : fmin(fmax((time - from->time) / (to->time - from->time), 0), 1);
    struct box a = from->box, b = to->box;
    return (struct box){a.left + (b.left - a.left) * share, a.top + (b.top - a.top) * share,
                        a.right + (b.right - a.right) * share,
                        a.bottom + (b.bottom - a.bottom) * share};
}

bool path_covers(const struct path *path, double from, double to, struct box *box)
{
    size_t first = 0;
    for (size_t end = path->count; end - first > 1;) {
        size_t middle = (first + end) / 2;
        *(path->samples[middle].time <= from + SAME_TIME ? &first : &end) = middle;
    }
    bool covers = false;
    for (size_t i = first;
         i < path->count && (i == first || path->samples[i].time <= to + SAME_TIME); i++) {
        const struct sample *own = &path->samples[i],
                            *next = &path->samples[MIN(i + 1, path->count - 1)];
        if (own->is_nowhere)
            continue;
        struct box part = box_union(box_between(own, next, from), box_between(own, next, to));
        *box = covers ? box_union(*box, part) : part;
        covers = true;
    }
    return covers;
}

/* Parses LEFT/TOP/WIDTH/HEIGHT. Returns the text after the four numbers, or NULL. */
static const char *read_box(const char *text, double width, double height, struct box *box)
{
    double numbers[4];
    for (int i = 0; i < 4; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || !(fabs(numbers[i]) <= MAX_COORDINATE) || (i >= 2 && numbers[i] <= 0))
            return NULL;
        end += strspn(end, " ");
        numbers[i] *= *end == '%' ? (i % 2 ? height : width) / 100 : 1;
        end += *end == '%' ? 1 : strncasecmp(end, "px", 2) == 0 ? 2 : 0;
        end += strspn(end, " ");
        if (*end != '/' && (i < 3 || *end))
            return NULL;
        text = end + (i < 3);
    }
    *box = (struct box){numbers[0], numbers[1], numbers[0] + numbers[2], numbers[1] + numbers[3]};
    return text;
}

bool path_read(struct cli *cli, const char *text, double width, double height, double time,
               struct path *path)
{
    char *copy = cli_or_exit(strdup(text));
    for (char *rest = copy, *word; !cli->status && (word = strsep(&rest, "~"));) {
        char *when = word, *value = strsep(&when, "@");
        value += strspn(value, " \t\r\n");
        struct sample sample = {when ? timecode_read(strsep(&when, "\r\n")) : time,
                                .is_nowhere = strncmp(value, "nowhere", 7) == 0};
        const char *radii = sample.is_nowhere ? "" : read_box(value, width, height, &sample.box);
        if (!radii || !(fabs(sample.time) <= TIMECODE_MAX))
            cli_fail(cli, EXIT_USAGE,
                     "region=%.64s is not LEFT/TOP/WIDTH/HEIGHT@TIME, with a size of more than 0",
                     value);
        else if (path->count && sample.time < path->samples[path->count - 1].time)
            cli_fail(cli, EXIT_USAGE, "the keyframes of region go back to %g seconds", sample.time);
        else
            path_add(path, sample);
        if (radii && *radii)
            snprintf(path->radii, sizeof path->radii, "%s", radii);
    }
    free(copy);
    return !cli->status;
}

struct detection {
    long id;
    struct sample sample;
    size_t path;       /* the index of the path that this box joins */
    bool is_continued; /* a later box already follows this one */
};

static int by_id_and_frame(const void *a, const void *b)
{
    const struct detection *first = a, *second = b;
    return first->id != second->id ? (first->id > second->id) - (first->id < second->id)
                                   : (first->sample.time > second->sample.time) -
                                         (first->sample.time < second->sample.time);
}

/* Parses a line whose numbers are separated by commas, semicolons or blanks. With semicolons, a
 * comma is a decimal mark. */
static bool read_detection(char *line, struct detection *detection)
{
    double numbers[6];
    for (char *comma; strchr(line, ';') && (comma = strchr(line, ','));)
        *comma = '.';
    for (int i = 0; i < 6; i++) {
        char *start = line + strspn(line, " \t\"");
        numbers[i] = strtod(start, &line);
        if (line == start || !(fabs(numbers[i]) <= (i < 2 ? INT32_MAX : MAX_COORDINATE)))
            return false;
        line += strspn(line, " \t\"");
        line += *line == ',' || *line == ';';
    }
    /* The format counts pixels from 1, and many of its writers from 0. The box covers both. */
    *detection = (struct detection){
        lround(numbers[1]),
        .sample = {numbers[0], .box = {numbers[2] - 1, numbers[3] - 1, numbers[2] + numbers[4],
                                       numbers[3] + numbers[5]}}};
    return numbers[0] >= 0 && numbers[0] == floor(numbers[0]) && numbers[4] >= 0 && numbers[5] >= 0;
}

/* Whether a header's column names fit the MOT order. A line of fewer than six columns is a title,
 * and passes. */
static bool names_mot_columns(char *header)
{
    const char *names[6], *separators = strpbrk(header, ",;\t") ? ",;\t" : " ";
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (!(names[i] = strsep(&header, separators)))
            return true;
    }
    return !strpbrk(names[2], "cC") && strpbrk(names[4], "wW") && strpbrk(names[5], "hH");
}

/* Cuts off the next line, which may end in LF, CR or CRLF. */
static char *next_line(char **text)
{
    char *line = *text, *end = line ? strpbrk(line, "\r\n") : NULL;
    *text = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    if (end)
        *end = '\0';
    return line;
}

/* The distance between two boxes' centres, in units of the first box's longer side. */
static double distance_between(struct box a, struct box b)
{
    return hypot(a.left + a.right - b.left - b.right, a.top + a.bottom - b.top - b.bottom) / 2 /
           fmax(a.right - a.left, a.bottom - a.top);
}

/* The detection that `own` continues in a sorted list, or NULL: the nearest earlier one of its id
 * that is not continued yet. So objects that share an id, or have none, get a path each. */
static struct detection *predecessor_of(struct detection *own, struct detection *list,
                                        double longest_gap)
{
    struct detection *best = NULL;
    double nearest = own->id < 0 ? MAX_LINK_DISTANCE : INFINITY;
    for (struct detection *at = own;
         at-- > list && at->id == own->id && own->sample.time - at->sample.time <= longest_gap;) {
        double distance = distance_between(at->sample.box, own->sample.box);
        if (!at->is_continued && at->sample.time < own->sample.time && distance < nearest) {
            nearest = distance;
            best = at;
        }
    }
    return best;
}

bool boxes_read_mot(struct cli *cli, const char *name, char *text, double longest_gap,
                    struct boxes *paths)
{
    struct detection *list = NULL;
    size_t count = 0;
    double first_frame = 1;
    char *line;
    for (int number = 1; !cli->status && (line = next_line(&text)); number++) {
        line += strspn(line, " \t\"");
        bool is_header = count == 0 && isalpha((unsigned char)*line);
        if (is_header && !names_mot_columns(line))
            cli_fail(cli, EXIT_FAILED,
                     "%s: line %d names other columns than frame,id,left,top,width,height; put "
                     "them in that order, with -1 for a missing id, and delete that line",
                     name, number);
        if (!*line || *line == '#' || is_header)
            continue;
        list = with_room(list, count, sizeof *list);
        if (read_detection(line, &list[count]))
            first_frame = fmin(first_frame, list[count++].sample.time);
        else
            cli_fail(cli, EXIT_FAILED,
                     "%s: line %d is not frame,id,left,top,width,height, with a whole frame number",
                     name, number);
    }
    if (!count && !cli->status)
        cli_fail(cli, EXIT_FAILED, "%s holds no box", name);
    if (first_frame == 0)
        cli_note("%s has a frame 0, so its frames count from there, and not from 1", name);
    if (count)
        qsort(list, count, sizeof *list, by_id_and_frame);
    for (size_t i = 0; i < count; i++) {
        struct detection *before = predecessor_of(&list[i], list, longest_gap);
        list[i].path = before ? before->path : paths->count;
        if (before)
            before->is_continued = true;
        else
            boxes_add_path(paths);
        struct sample sample = list[i].sample;
        sample.time -= first_frame;
        path_add(&paths->list[list[i].path], sample);
    }
    free(list);
    return !cli->status;
}

static double slack_of(struct box box)
{
    return 1 + PRINTED_SLACK * fmin(box.right - box.left, box.bottom - box.top);
}

/* Whether interpolating between two samples matches those in between, up to the slack. */
static bool is_straight(const struct sample *from, const struct sample *to)
{
    bool straight = to == from + 1 || (!from->is_nowhere && !to->is_nowhere);
    for (const struct sample *at = from + 1; straight && at < to; at++) {
        struct box box = box_between(from, to, at->time);
        double off = fmax(fmax(fabs(box.left - at->box.left), fabs(box.top - at->box.top)),
                          fmax(fabs(box.right - at->box.right), fabs(box.bottom - at->box.bottom)));
        straight = !at->is_nowhere && off <= fmin(slack_of(from->box), slack_of(to->box));
    }
    return straight;
}

void path_print(const struct path *path, FILE *file)
{
    for (const struct sample *at = path->samples, *end = at + path->count, *next; at < end;
         at = next) {
        struct box box = box_grown(at->box, slack_of(at->box), slack_of(at->box));
        fputs(at > path->samples ? "~" : "", file);
        if (at->is_nowhere)
            fputs("nowhere", file);
        else
            fprintf(file, "%.0f/%.0f/%.0f/%.0f%s", floor(box.left), floor(box.top),
                    ceil(box.right) - floor(box.left), ceil(box.bottom) - floor(box.top),
                    path->radii);
        /* The time is rounded down, so that a keyframe is never after its frame. */
        fprintf(file, "@%.10g", floor(at->time * 1e4 + 1e-3) / 1e4);
        for (next = at + 1; next + 1 < end && is_straight(at, next + 1);)
            next++;
    }
}
