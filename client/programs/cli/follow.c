/* Finds the paths of an effect's regions, from keyframes, files of boxes and tracking. */
#include "cli/follow.h"

#include "cli/pursuit.h"
#include "cli/saving.h"
#include "proto/parameter.h"
#include "proto/timecode.h"

#include <errno.h>

/* In seconds: a detector's boxes are joined into one path over a gap up to this long. */
#define MAX_GAP 1.0
/* In seconds: with follow=yes, an object is tracked for this long before and after its boxes. */
#define LEAD_TIME 0.5
/* In seconds: the step that puts a keyframe just before or after a frame. */
#define TIME_EPSILON 1e-3

static bool names_a_file(const char *region)
{
    const char *extension = strrchr(region, '.');
    return extension && (strcasecmp(extension, ".csv") == 0 || strcasecmp(extension, ".txt") == 0);
}

static bool follows(const struct blurd_chain *chain, size_t effect)
{
    return parameter_says_yes(blurd_chain_text(chain, effect, "follow"));
}

static bool is_followed(const struct blurd_chain *chain, size_t effect)
{
    bool has_file = false;
    const char *region;
    for (size_t i = 0; (region = blurd_chain_text_at(chain, effect, "region", i)); i++)
        has_file |= names_a_file(region);
    return has_file || follows(chain, effect);
}

bool following_is_needed(const struct blurd_chain *chain)
{
    bool is_needed = false;
    for (size_t i = 0; blurd_chain_name(chain, i); i++)
        is_needed |= is_followed(chain, i);
    return is_needed;
}

static bool moves_things(const struct blurd_effect *const *known, const char *name)
{
    while (known && *known && strcmp((*known)->name, name) != 0 &&
           strcmp((*known)->alias, name) != 0)
        known++;
    return known && *known && (*known)->moves;
}

/* A chain of the earlier effects that move the picture, and so decide where this effect's regions
 * lie. */
static struct blurd_chain *framing_of(struct cli *cli, const struct blurd_chain *chain,
                                      char *const *effects, size_t effect)
{
    struct blurd_chain *framing = cli_or_exit(blurd_chain_create(NULL));
    blurd_chain_set_edge(framing, cli->edge);
    for (size_t i = 0; i < effect; i++) {
        if (moves_things(blurd_describe(cli->blurd, NULL), blurd_chain_name(chain, i)) &&
            !is_followed(chain, i) && !blurd_chain_append(framing, effects[i], NULL))
            cli_or_exit(NULL);
    }
    return framing;
}

/* The times of a film's first frames. */
struct clock {
    struct path times;
    size_t wanted;
};

static bool note_time(void *user, struct blurd_buffer *frame, double time)
{
    (void)frame;
    struct clock *clock = user;
    path_add(&clock->times, (struct sample){.time = time});
    return clock->times.count < clock->wanted;
}

static double time_of(const struct clock *clock, const struct film *film, double frame)
{
    double nearest = fmin(fmax(frame, 0), (double)clock->times.count - 1);
    return clock->times.samples[(size_t)nearest].time + (frame - nearest) / film->rate;
}

/* Adds the paths of one detected object, and turns frame numbers into times. A long gap starts a
 * new path. Each path lasts until just short of the frames beside its boxes, and is nowhere
 * beyond. */
static void add_sightings(const struct path *frames, const struct clock *clock,
                          struct pursuit *pursuit, struct boxes *paths)
{
    const struct film *film = pursuit->screening.film;
    for (size_t first = 0, end; first < frames->count && !film->cli->status; first = end) {
        struct path keys = {0}, *path = boxes_add_path(paths);
        for (end = first; end < frames->count; end++) {
            struct sample sample = frames->samples[end];
            sample.time = time_of(clock, film, sample.time);
            if (keys.count && sample.time - keys.samples[keys.count - 1].time > MAX_GAP)
                break;
            path_add(&keys, sample);
        }
        struct sample before = *keys.samples, after = keys.samples[keys.count - 1];
        bool pursues = pursuit->is_on;
        before.time = fmin(time_of(clock, film, frames->samples[first].time - 1) + TIME_EPSILON,
                           before.time - (pursues ? LEAD_TIME : 0));
        after.time = fmax(time_of(clock, film, frames->samples[end - 1].time + 1) - TIME_EPSILON,
                          after.time + (pursues ? LEAD_TIME : 0));
        path_add(path, (struct sample){before.time - TIME_EPSILON, .is_nowhere = true});
        if (pursues) {
            struct pursuit near = *pursuit;
            near.from = fmax(near.from, before.time);
            near.to = fmin(near.to, after.time);
            near.is_quiet = true;
            pursue(&near, &keys, path);
        } else {
            path_add(path, before);
            for (size_t i = 0; i < keys.count; i++)
                path_add(path, keys.samples[i]);
            cover_stalls(path, 1);
        }
        /* Tracking may have added a sample one frame past either end, so keep the times in
         * order. */
        path->samples->time = fmin(path->samples->time, path->samples[1].time - TIME_EPSILON);
        path_add(path, (struct sample){
                           fmax(after.time, path->samples[path->count - 1].time + TIME_EPSILON),
                           .is_nowhere = true});
        free(keys.samples);
    }
}

static void add_detections(const char *name, char *text, struct pursuit *pursuit,
                           struct boxes *paths)
{
    const struct film *film = pursuit->screening.film;
    struct boxes frames = {0};
    struct clock clock = {0};
    if (boxes_read_mot(film->cli, name, text, ceil(MAX_GAP * film->rate), &frames)) {
        for (size_t i = 0; i < frames.count; i++)
            clock.wanted = (size_t)fmax((double)clock.wanted,
                                        frames.list[i].samples[frames.list[i].count - 1].time + 2);
        film->play(film->user, -INFINITY, note_time, &clock);
    }
    if (!film->cli->status && clock.times.count + 1 < clock.wanted)
        cli_note("%s has boxes up to frame %zu, but there are only %zu frames", name,
                 clock.wanted - 1, clock.times.count);
    for (size_t i = 0; clock.times.count && i < frames.count; i++)
        add_sightings(&frames.list[i], &clock, pursuit, paths);
    free(clock.times.samples);
    boxes_finish(&frames);
}

/* Gets the time of the film's first frame at or after `wanted`, or else of its last frame. */
struct furthest {
    double wanted, time;
};

static bool go_further(void *user, struct blurd_buffer *frame, double time)
{
    (void)frame;
    struct furthest *furthest = user;
    furthest->time = time;
    return time < furthest->wanted;
}

/* Refuses a keyframe past the film's end, which would track whatever the last frame has in its
 * box. */
static bool check_times(const struct pursuit *pursuit, const struct path *keys)
{
    const struct film *film = pursuit->screening.film;
    struct furthest furthest = {0};
    for (size_t i = 0; i < keys->count; i++)
        furthest.wanted = keys->samples[i].is_nowhere ? furthest.wanted : keys->samples[i].time;
    /* Start a little early: a film that is played from past its end shows its last frame as if it
     * were at that time. */
    film->play(film->user, furthest.wanted - 3 / film->rate, go_further, &furthest);
    if (!film->cli->status && furthest.wanted > furthest.time + 1.5 / film->rate)
        cli_fail(film->cli, EXIT_USAGE,
                 "%s: region %d has a keyframe at %g seconds, which is after the last frame",
                 pursuit->effect, pursuit->number + 1, furthest.wanted);
    return !film->cli->status;
}

static void add_keyframes(const char *text, double untimed, struct pursuit *pursuit,
                          struct boxes *paths)
{
    const struct screening *screening = &pursuit->screening;
    struct path keys = {0};
    if (path_read(screening->film->cli, text, screening->width, screening->height, untimed,
                  &keys) &&
        (!pursuit->is_on || check_times(pursuit, &keys))) {
        struct path *path = boxes_add_path(paths);
        memcpy(path->radii, keys.radii, sizeof keys.radii);
        pursuit->number++;
        if (pursuit->is_on)
            pursue(pursuit, &keys, path);
        for (size_t i = 0; !pursuit->is_on && i < keys.count; i++)
            path_add(path, keys.samples[i]);
    }
    free(keys.samples);
}

/* Whether the text has an @ outside its comments, which tells keyframes from a detector's boxes. */
static bool has_keyframes(const char *text)
{
    for (; *(text += strcspn(text, "#@")) == '#';)
        text += strcspn(text, "\r\n");
    return *text;
}

/* Reads a file of a detector's boxes, or of the keyframes that --keyframes wrote. */
static void add_file(const char *name, struct pursuit *pursuit, struct boxes *paths)
{
    struct cli *cli = pursuit->screening.film->cli;
    char *contents = NULL;
    size_t size = 0;
    FILE *file = fopen(name, "re");
    ssize_t length = file ? getdelim(&contents, &size, '\0', file) : -1;
    if (!file || ferror(file))
        cli_fail(cli, EXIT_FAILED, "cannot read %s: %s", name, strerror(errno));
    else if (length <= 0 || !contents[length - 1])
        cli_fail(cli, EXIT_FAILED,
                 length <= 0 ? "%s holds no box" : "%s is not plain text; save it as UTF-8", name);
    if (file)
        fclose(file);
    file_protect(cli, name);
    char *text = cli->status || !contents
                     ? NULL
                     : contents + (strncmp(contents, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    if (text && !has_keyframes(text)) {
        add_detections(name, text, pursuit, paths);
        text = NULL;
    }
    for (char *line; !cli->status && (line = strsep(&text, "\r\n"));) {
        line += strspn(line, " \t");
        if (*line && *line != '#')
            add_keyframes(line, 0, pursuit, paths);
    }
    free(contents);
}

static bool stop_at_once(void *user, struct blurd_buffer *frame, double time)
{
    (void)user, (void)frame, (void)time;
    return false;
}

static double time_of_key(const struct blurd_chain *chain, size_t effect, const char *key,
                          double otherwise)
{
    const char *text = blurd_chain_text(chain, effect, key);
    return text && !isnan(timecode_read(text)) ? timecode_read(text) : otherwise;
}

static double area_shown(struct box box, const struct screening *screening)
{
    return fmax(fmin(box.right, screening->width) - fmax(box.left, 0), 0) *
           (fmin(box.bottom, screening->height) - fmax(box.top, 0));
}

static void find_regions(struct followed *followed, const struct blurd_chain *chain,
                         struct pursuit *pursuit)
{
    struct cli *cli = pursuit->screening.film->cli;
    double from = time_of_key(chain, followed->effect, "from", -INFINITY);
    pursuit->from = fmax(pursuit->from, from);
    pursuit->to = fmin(pursuit->to, time_of_key(chain, followed->effect, "until", INFINITY));
    const char *region = blurd_chain_text(chain, followed->effect, "region");
    if (!region)
        cli_fail(cli, EXIT_USAGE,
                 "%s: follow=yes needs a region, such as region=420/180/90/110@2.5s",
                 pursuit->effect);
    else
        screening_show(&pursuit->screening, pursuit->from, false, stop_at_once, NULL);
    for (size_t i = 0;
         !cli->status && (region = blurd_chain_text_at(chain, followed->effect, "region", i));
         i++) {
        if (names_a_file(region))
            add_file(region, pursuit, &followed->paths);
        else
            add_keyframes(region, fmax(from, 0), pursuit, &followed->paths);
    }
    double largest_area = -INFINITY;
    for (const struct path *path = followed->paths.list;
         path && path < followed->paths.list + followed->paths.count; path++) {
        for (const struct sample *at = path->samples; at && at < path->samples + path->count;
             at++) {
            if (!at->is_nowhere && area_shown(at->box, &pursuit->screening) > largest_area)
                largest_area = area_shown(followed->largest = at->box, &pursuit->screening);
        }
    }
}

bool following_find(struct following *following, const struct film *film, struct blurd_chain *chain,
                    char *const *effects, double from, double to)
{
    struct cli *cli = film->cli;
    for (size_t i = 0; !cli->status && blurd_chain_name(chain, i); i++) {
        if (!is_followed(chain, i))
            continue;
        following->list = cli_or_exit(
            reallocarray(following->list, following->count + 1, sizeof *following->list));
        struct followed *followed = &following->list[following->count++];
        *followed = (struct followed){.effect = i};
        struct pursuit pursuit = {{.film = film, .chain = framing_of(cli, chain, effects, i)},
                                  blurd_chain_name(chain, i),
                                  follows(chain, i),
                                  .from = from,
                                  .to = to};
        find_regions(followed, chain, &pursuit);
        blurd_chain_destroy(pursuit.screening.chain);
        /* The placeholder is a keyframe, which tells the queue that the effect differs from frame
         * to frame. */
        if ((pursuit.is_on && !blurd_chain_set_text(chain, i, "follow", "no", NULL)) ||
            !blurd_chain_set_text(chain, i, "region", "nowhere@0", NULL))
            cli_or_exit(NULL);
    }
    return !cli->status;
}

void following_finish(struct following *following)
{
    for (size_t i = 0; i < following->count; i++)
        boxes_finish(&following->list[i].paths);
    free(following->list);
}

void following_apply(const struct following *following, struct blurd_chain *chain, double time,
                     double spread)
{
    for (const struct followed *at = following->list; at && at < following->list + following->count;
         at++) {
        size_t given = 0;
        for (size_t i = 0; i < at->paths.count; i++) {
            struct box box, largest = at->largest;
            const char *radii = at->paths.list[i].radii;
            char text[512];
            if (!path_covers(&at->paths.list[i], time - spread, time + spread, &box))
                continue;
            /* The daemon checks a moving region by its largest keyframe, so add the largest box at
             * a time that is never reached. */
            snprintf(text, sizeof text, "%.2f/%.2f/%.2f/%.2f%s@%.0f~%.2f/%.2f/%.2f/%.2f%s@%.0f",
                     box.left, box.top, box.right - box.left, box.bottom - box.top, radii,
                     TIMECODE_MAX, largest.left, largest.top, largest.right - largest.left,
                     largest.bottom - largest.top, radii, TIMECODE_MAX);
            if (!(given++ ? blurd_chain_add_text : blurd_chain_set_text)(chain, at->effect,
                                                                         "region", text, NULL))
                cli_or_exit(NULL);
        }
    }
}

bool following_save(const struct following *following, struct cli *cli, const char *path)
{
    char *text;
    size_t size;
    FILE *file = cli_or_exit(open_memstream(&text, &size));
    for (const struct followed *at = following->list; at && at < following->list + following->count;
         at++) {
        fprintf(file, "# effect %zu: a line for each region, of LEFT/TOP/WIDTH/HEIGHT@SECONDS\n",
                at->effect + 1);
        for (size_t i = 0; i < at->paths.count; i++) {
            path_print(&at->paths.list[i], file);
            fputc('\n', file);
        }
    }
    fclose(file);
    struct blurd_error error;
    struct blurd_buffer *bytes = blurd_buffer_from_bytes(cli->blurd, text, size, &error);
    bool done = bytes ? file_save(cli, path, bytes) : cli_report(cli, NULL, &error);
    blurd_buffer_destroy(bytes);
    free(text);
    return done;
}
