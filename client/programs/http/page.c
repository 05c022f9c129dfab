#include "http/page.h"

#include <string.h>

#include "page_files.h"

static const struct embedded *find(const char *path)
{
    for (int i = 0; i < COUNT_OF(page_files); i++) {
        if (*path == '/' && strcmp(path[1] ? path + 1 : "index.html", page_files[i].name) == 0)
            return &page_files[i];
    }
    return NULL;
}

bool page_has(const char *path)
{
    return find(path);
}

struct answer page_answer(const char *path)
{
    const struct embedded *file = find(path);
    const char *extension = strrchr(file->name, '.') + 1;
    const char *type = strcmp(extension, "html") == 0  ? "text/html; charset=utf-8"
                       : strcmp(extension, "css") == 0 ? "text/css; charset=utf-8"
                       : strcmp(extension, "js") == 0
                           ? "text/javascript; charset=utf-8"
                           : blurd_format_media_type(blurd_format_named(extension));
    struct answer answer =
        answer_bytes((void *)file->bytes, file->size, MHD_RESPMEM_PERSISTENT, type);
    answer_with(answer, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    return answer_with(answer, "Content-Security-Policy",
                       "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'");
}
