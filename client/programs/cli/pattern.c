/* Parsing patterns of numbered files, and finding their frames. */
#include "cli/pattern.h"

#include "cli/files.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_DIGITS 9 /* so that a frame's number fits an int */

bool pattern_parse(struct pattern *pattern, const char *text)
{
    *pattern = (struct pattern){.digits = -1};
    if (strlen(text) + MAX_DIGITS + 2 >= PATH_MAX)
        return false;
    for (char *to = pattern->before; *text; text++) {
        size_t width = *text == '%' ? strspn(text + 1, "0123456789") : 0;
        if (*text != '%' || text[width + 1] != 'd') {
            text += text[0] == '%' && text[1] == '%';
            *to++ = *text;
            continue;
        }
        long digits = strtol(text + 1, NULL, 10);
        if (pattern->digits >= 0 || digits > MAX_DIGITS)
            return false;
        pattern->digits = (int)digits;
        to = pattern->after;
        text += width + 1;
    }
    return pattern->digits >= 0;
}

char *pattern_name(const struct pattern *pattern, int frame, char name[PATH_MAX])
{
    if (snprintf(name, PATH_MAX, "%s%0*d%s", pattern->before,
                 pattern->digits + (frame < 0 && pattern->pads_negatives), frame,
                 pattern->after) < 0)
        *name = '\0';
    return name;
}

char *pattern_existing_name(const struct pattern *pattern, int frame, char name[PATH_MAX])
{
    char path[PATH_MAX];
    pattern_name(pattern, frame, name);
    if (frame >= 0)
        return name;
    struct pattern other = *pattern;
    other.pads_negatives = !pattern->pads_negatives;
    file_split_pass(name, path);
    return access(path, F_OK) == 0 ? name : pattern_name(&other, frame, name);
}

static char *escape(char *to, const char *text)
{
    for (; *text; text++) {
        if (strchr("*?[\\", *text))
            *to++ = '\\';
        *to++ = *text;
    }
    *to = '\0';
    return to;
}

static int by_number(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static size_t find_files(struct pattern *pattern, int **frames)
{
    char wild[2 * PATH_MAX + 8], name[PATH_MAX];
    escape(stpcpy(escape(wild, pattern->before), "[-0-9]*"), pattern->after);
    glob_t found = {0};
    size_t count = 0;
    bool pads_negatives = false;
    *frames =
        glob(wild, GLOB_NOSORT, NULL, &found) == 0 ? calloc(found.gl_pathc, sizeof **frames) : NULL;
    for (size_t i = 0; *frames && i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        size_t start = strlen(pattern->before),
               digits = strlen(path) - start - strlen(pattern->after);
        if (digits > MAX_DIGITS + (size_t)(path[start] == '-'))
            continue;
        snprintf(name, sizeof name, "%.*s", (int)digits, path + start);
        int frame = (int)strtol(name, NULL, 10);
        if (strcmp(pattern_existing_name(pattern, frame, name), path) != 0)
            continue;
        (*frames)[count++] = frame;
        pads_negatives |= strcmp(pattern_name(pattern, frame, name), path) != 0;
    }
    globfree(&found);
    pattern->pads_negatives = pads_negatives;
    if (count)
        qsort(*frames, count, sizeof **frames, by_number);
    return count;
}

size_t pattern_find(struct pattern *pattern, int **frames)
{
    size_t count = find_files(pattern, frames);
    struct pattern files = *pattern;
    char *mark = strrchr(files.after, '#');
    if (count || !mark)
        return count;
    free(*frames);
    *mark = '\0';
    count = find_files(&files, frames);
    pattern->pads_negatives = files.pads_negatives;
    return count;
}
