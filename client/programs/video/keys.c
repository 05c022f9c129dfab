/* Loads each image key's picture for a frame's time. */
#include "video/keys.h"

#include "cli/pattern.h"
#include "video/reader.h"

#include <unistd.h>

/* The tolerance for equal times, as a share of a frame's length. Containers round their times. */
#define SAME_TIME 0.1

struct source {
    SLIST_ENTRY(source) link;
    int *numbers; /* the frames' numbers, if the source is numbered files */
    size_t count;
    struct reader reader;         /* open only if the source is a video */
    AVFrame *next;                /* the frame that was read ahead; empty after the last */
    struct blurd_buffer *current; /* a video's frame that is showing */
    double ends;                  /* when `current` stops being shown */
    bool has_told;
    char name[];
};

static bool open_video(struct keys *keys, struct source *source)
{
    source->reader = (struct reader){keys->cli, source->name, keys->pool, .shown.wants_rgb = true};
    source->next = cli_or_exit(av_frame_alloc());
    if (!reader_open(&source->reader))
        return false;
    double length = (double)source->reader.file->duration / AV_TIME_BASE;
    reader_seek(&source->reader, fmin(keys->clock, length));
    return reader_next(&source->reader, source->next) ||
           (!keys->cli->status && cli_fail(keys->cli, EXIT_FAILED, "%s has no frame at %g seconds",
                                           source->name, keys->clock));
}

static bool open_source(struct keys *keys, struct source *source, struct blurd_error *error)
{
    struct pattern pattern;
    if (pattern_parse(&pattern, source->name)) {
        source->count = pattern_find(&pattern, &source->numbers);
        char name[PATH_MAX];
        for (size_t i = 0; i < source->count; i++)
            file_protect(keys->cli, pattern_existing_name(&pattern, source->numbers[i], name));
        return source->count ||
               cli_fail(keys->cli, EXIT_FAILED, "no file matches %s", source->name);
    }
    struct blurd_buffer *file = frame_files_load(&keys->files, source->name, error);
    if (!file)
        return false;
    const struct blurd_identity *identity = blurd_identify(keys->cli->blurd, file, error);
    blurd_buffer_destroy(file);
    if (identity && identity->frames > 1 && strcmp(identity->format, "WebP") == 0)
        return cli_fail(keys->cli, EXIT_FAILED,
                        "%s is an animated WebP, which FFmpeg cannot play; give it as a GIF, a "
                        "video or numbered frames",
                        source->name);
    bool is_video =
        identity ? (identity->frames > 1 && strcmp(identity->format, "GIF") == 0) ||
                       is_animated_png(source->name)
                 : error->code == BLURD_ERROR_FORMAT || error->code == BLURD_ERROR_UNSUPPORTED;
    /* Any other fault in the file is left for the render to report. */
    return !is_video || open_video(keys, source);
}

static void report_end(struct source *source)
{
    if (!source->has_told)
        cli_note("%s ends before the video does, so its last frame is held", source->name);
    source->has_told = true;
}

static struct blurd_buffer *video_frame(struct keys *keys, struct source *source,
                                        struct blurd_error *error)
{
    struct reader *reader = &source->reader;
    double length = 1 / av_q2d(reader->rate),
           clock = keys->clock + SAME_TIME * fmin(length, 1 / keys->rate);
    while (source->next->buf[0] &&
           (!source->current || reader_time(reader, source->next) <= clock)) {
        source->ends = reader_time(reader, source->next) + length;
        blurd_buffer_destroy(source->current);
        if (!(source->current = pool_share(keys->pool, source->next, error)) ||
            (!reader_next(reader, source->next) && keys->cli->status))
            return NULL;
    }
    if (!source->next->buf[0] && clock > source->ends + length)
        report_end(source);
    return blurd_buffer_retain(source->current);
}

static struct blurd_buffer *load(void *user, const char *text, struct blurd_error *error)
{
    struct keys *keys = user;
    struct source *source = SLIST_FIRST(&keys->sources);
    while (source && strcmp(source->name, text) != 0)
        source = SLIST_NEXT(source, link);
    if (!source) {
        source = cli_or_exit(calloc(1, sizeof *source + strlen(text) + 1));
        memcpy(source->name, text, strlen(text) + 1);
        SLIST_INSERT_HEAD(&keys->sources, source, link);
        if (!open_source(keys, source, error))
            return NULL;
    }
    if (source->reader.file)
        return video_frame(keys, source, error);
    if (source->count) {
        double number = *source->numbers + fmax(floor(keys->clock * keys->rate + SAME_TIME), 0),
               last = source->numbers[source->count - 1];
        if (number > last + 1)
            report_end(source);
        keys->files.number = (int)fmin(number, last);
    }
    return frame_files_load(&keys->files, text, error);
}

struct blurd_chain *keys_load(struct keys *keys, const struct blurd_chain *chain, double clock)
{
    struct blurd_error error;
    struct blurd_chain *copy = cli_or_exit(blurd_chain_copy(chain, &error));
    keys->clock = clock;
    bool loaded = blurd_chain_load_images(copy, keys->cli->blurd, load, keys, &error);
    frame_files_sweep(&keys->files);
    if (loaded)
        return copy;
    if (!keys->cli->status)
        cli_report(keys->cli, NULL, &error);
    blurd_chain_destroy(copy);
    return NULL;
}

void keys_finish(struct keys *keys)
{
    for (struct source *source; (source = SLIST_FIRST(&keys->sources));) {
        SLIST_REMOVE_HEAD(&keys->sources, link);
        blurd_buffer_destroy(source->current);
        av_frame_free(&source->next);
        reader_close(&source->reader);
        free(source->numbers);
        free(source);
    }
    frame_files_finish(&keys->files);
}
