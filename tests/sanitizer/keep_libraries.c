/* Linked into a sanitized blurd. Once a GL driver is unloaded, what only its globals pointed to
 * would be reported as blurd's leak. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *library)
{
    (void)library;
    return 0;
}
