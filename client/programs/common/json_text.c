/* Converts JSON text to plain UTF-8 before Jansson parses it. */
#include "common/json_text.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static json_t *refuse(json_error_t *problem, const char *why)
{
    snprintf(problem->text, sizeof problem->text, "%s", why);
    return NULL;
}

/* Reads UTF-16 with a byte order mark, as Windows PowerShell writes it. Its UTF-8 takes at most
 * three bytes for every two. */
static json_t *load_utf16(const char *text, size_t size, size_t flags, json_error_t *problem)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return refuse(problem, "it is in UTF-16; save it as UTF-8");
    size_t room = 2 * size;
    char *plain = malloc(room), *end = plain;
    json_t *json = plain && iconv(converter, (char **)&text, &size, &end, &room) != (size_t)-1
                       ? json_loadb(plain, (size_t)(end - plain), flags, problem)
                       : refuse(problem, "its UTF-16 cannot be read");
    iconv_close(converter);
    free(plain);
    return json;
}

json_t *json_text_load(const char *text, size_t size, size_t flags, json_error_t *problem)
{
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return load_utf16(text, size, flags, problem);
    size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return json_loadb(text + mark, size - mark, flags, problem);
}

json_t *json_text_load_file(const char *path, size_t flags, json_error_t *problem)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return refuse(problem, strerror(errno));
    char *text = NULL, block[BUFSIZ];
    size_t size = 0, count;
    FILE *copy = open_memstream(&text, &size);
    while (copy && !ferror(file) && !feof(file) && (count = fread(block, 1, sizeof block, file)))
        fwrite(block, 1, count, copy);
    json_t *json = !copy || fclose(copy) || ferror(file)
                       ? refuse(problem, strerror(errno))
                       : json_text_load(text, size, flags, problem);
    free(text);
    fclose(file);
    return json;
}
