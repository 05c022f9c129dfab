/* The thread that unmaps, closes and trims large amounts of memory. */
#include "base/reclaim.h"

#include "base/limits.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* In bytes: anything smaller is freed by the caller. It is also the most that is dropped in one
 * call, during which no thread can map anything. */
#define LARGE ((size_t)16 << 20)

/* Something to free: a mapping, else an fd, else with neither the heap's free memory. */
struct litter {
    unsigned char *memory;
    size_t size;
    int fd;
};

static int chute[2] = {-1, -1};

static void dispose(struct litter litter)
{
    for (size_t at = 0; litter.memory && at + LARGE < litter.size; at += LARGE)
        madvise(litter.memory + at, LARGE, MADV_DONTNEED);
    if (litter.memory)
        munmap(litter.memory, litter.size);
    else if (litter.fd >= 0)
        close(litter.fd);
    else
        malloc_trim(0);
}

static void *collect(void *unused)
{
    for (struct litter litter; read(chute[0], &litter, sizeof litter) == sizeof litter;)
        dispose(litter);
    return unused;
}

void reclaim_start(void)
{
    pthread_t thread;
    if (pipe2(chute, O_CLOEXEC) < 0)
        return;
    if (pthread_create(&thread, NULL, collect, NULL) == 0) {
        pthread_detach(thread);
        return;
    }
    close(chute[0]);
    close(chute[1]);
    chute[1] = -1;
}

static void reclaim(struct litter litter)
{
    if (litter.size < LARGE || write(chute[1], &litter, sizeof litter) != sizeof litter)
        dispose(litter);
}

void reclaim_mapping(void *memory, size_t size)
{
    reclaim((struct litter){memory, size, -1});
}

void reclaim_fd(int fd, size_t size)
{
    reclaim((struct litter){NULL, size, fd});
}

void reclaim_heap(size_t size)
{
    static _Atomic size_t freed;
    if (atomic_fetch_add(&freed, size) + size > LARGE + (size_t)limit_of(LIMIT_MEMORY) / 32)
        reclaim((struct litter){NULL, atomic_exchange(&freed, 0), -1});
}
