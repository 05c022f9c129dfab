/* Gives memory back to the kernel. That takes a tenth of a second for each gigabyte, so large
 * amounts go to a thread that nobody waits for. Any thread may call these functions. */
#pragma once

#include <stddef.h>

/* Starts that thread. Until then, or if it fails, callers do the work themselves. */
void reclaim_start(void);

/* Like munmap. */
void reclaim_mapping(void *memory, size_t size);
/* Like close, for a file of that size which may be in memory. */
void reclaim_fd(int fd, size_t size);
/* Notes that this many bytes were freed, and now and then has malloc return its free memory. */
void reclaim_heap(size_t size);
