/* FreeType and HarfBuzz open a font by its path when a glyph is first needed, and Pango offers no
 * way to hand them another source. So this program has its own open() and access(), which they bind
 * to. */
#undef _FORTIFY_SOURCE /* with it, the headers define open() themselves */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include "codec/worker/fonts.h"

#include <fcntl.h>
#include <fontconfig/fontconfig.h>
#include <glib.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <unistd.h>

/* Descriptors that are left for tasks, however many fonts there are. */
#define SPARE_FDS 64

static GHashTable *fonts; /* maps a path to its descriptor; constant once it is filled */

void fonts_preload(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);

    FcConfig *config = FcConfigGetCurrent();
    const FcFontSet *list = config ? FcConfigGetFonts(config, FcSetSystem) : NULL;
    if (!list)
        return;
    /* Turn rescans off: in the sandbox one would find no folder, and so no font. */
    FcConfigSetRescanInterval(config, 0);
    GHashTable *opened = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < list->nfont && g_hash_table_size(opened) + SPARE_FDS < files.rlim_cur;
         i++) {
        FcChar8 *path;
        if (FcPatternGetString(list->fonts[i], FC_FILE, 0, &path) != FcResultMatch ||
            g_hash_table_contains(opened, path))
            continue;
        int fd = open((const char *)path, O_RDONLY | O_CLOEXEC);
        if (fd >= 0)
            g_hash_table_insert(opened, g_strdup((const char *)path), g_memdup2(&fd, sizeof fd));
    }
    fonts = opened;
}

/* The copies share one offset, which is harmless: both libraries map the file. */
__attribute__((visibility("default"))) int open(const char *path, int flags, ...)
{
    const int *font = fonts ? g_hash_table_lookup(fonts, path) : NULL;
    if (font)
        return dup(*font);
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode =
        flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat64(AT_FDCWD, path, flags, mode);
}

__attribute__((visibility("default"), alias("open"))) int open64(const char *path, int flags, ...);

/* Cairo calls access() before it has FreeType open a font. */
__attribute__((visibility("default"))) int access(const char *path, int mode)
{
    return fonts && g_hash_table_contains(fonts, path) ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}
