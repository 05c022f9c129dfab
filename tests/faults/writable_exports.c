/* Mesa's software driver exports dma-bufs read-only. Preloaded into a compositor, this makes them
 * writable, as a GPU's are, unless the working folder has a file named exports-are-read-only. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

__attribute__((visibility("default"))) int drmPrimeHandleToFD(int device, uint32_t handle,
                                                              uint32_t flags, int *fd);

int drmPrimeHandleToFD(int device, uint32_t handle, uint32_t flags, int *fd)
{
    __typeof__(&drmPrimeHandleToFD) export =
        (__typeof__(export))dlsym(dlopen("libdrm.so.2", RTLD_NOW), __func__);
    return export(device, handle,
                  access("exports-are-read-only", F_OK) == 0 ? flags : flags | O_RDWR, fd);
}
