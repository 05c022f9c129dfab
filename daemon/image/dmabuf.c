/* The kernel's interface to dma-bufs: detection, cache syncs and fences. */
#include "image/dmabuf.h"

#include <errno.h>
#include <linux/dma-buf.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

bool fd_is_dmabuf(int fd)
{
    struct statfs status;
    return fstatfs(fd, &status) == 0 && status.f_type == DMA_BUF_MAGIC;
}

void dmabuf_finish(struct dmabuf *dmabuf)
{
    while (dmabuf->plane_count)
        close(dmabuf->planes[--dmabuf->plane_count].fd);
}

void dmabuf_bracket(const struct dmabuf *dmabuf, bool writes, bool ends)
{
    struct dma_buf_sync sync = {(writes ? DMA_BUF_SYNC_RW : DMA_BUF_SYNC_READ) |
                                (ends ? DMA_BUF_SYNC_END : DMA_BUF_SYNC_START)};
    for (int i = 0; i < dmabuf->plane_count; i++) {
        while (ioctl(dmabuf->planes[i].fd, DMA_BUF_IOCTL_SYNC, &sync) < 0 &&
               (errno == EINTR || errno == EAGAIN))
            continue;
    }
}

int dmabuf_export_fence(const struct dmabuf *dmabuf)
{
#ifdef DMA_BUF_IOCTL_EXPORT_SYNC_FILE
    struct dma_buf_export_sync_file export = {.flags = DMA_BUF_SYNC_READ};
    if (ioctl(dmabuf->planes[0].fd, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &export) == 0)
        return export.fd;
#else /* before Linux 6.0 */
    (void)dmabuf;
#endif
    return -1;
}
