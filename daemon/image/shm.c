/* Maps shared memory, and handles the SIGBUS that its truncation causes. */
#include "image/shm.h"

#include "base/account.h"
#include "base/counters.h"
#include "base/reclaim.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* One per mapping. Only the event loop's thread adds and removes them; the handler reads them
 * on whichever thread faults, which may be one of the GL driver's. */
struct shm_guard {
    unsigned char *_Atomic base;
    _Atomic size_t length;
    atomic_bool truncated;
};

static struct shm_guard guards[MAX_MAPPINGS];

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    for (struct shm_guard *guard = guards; guard < guards + MAX_MAPPINGS; guard++) {
        unsigned char *base = guard->base;
        size_t length = guard->length;
        if (!base || (uintptr_t)info->si_addr - (uintptr_t)base >= length || base != guard->base)
            continue;
        guard->truncated = true;
        if (mmap(base, length, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED)
            return;
    }
    signal(number, SIG_DFL);
    raise(number);
}

void shm_catch_truncation(void)
{
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}

static bool identify(struct shm *shm, int fd, uint64_t offset, size_t size, struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return fail(error, ERROR_BUFFER, "cannot examine the buffer's fd: %s", strerror(errno));
    uint64_t available = (uint64_t)status.st_size;
    if (offset > available || size > available - offset)
        return fail(error, ERROR_BUFFER,
                    "the buffer is smaller than its description: it holds %" PRIu64
                    " bytes, and the pixels take %zu from offset %" PRIu64,
                    available, size, offset);
    *shm = (struct shm){
        .size = size, .device = status.st_dev, .inode = status.st_ino, .offset = offset};
    return true;
}

/* The mapping begins `lead` bytes before the offset, at the start of a page. */
static bool map_guarded(struct shm *shm, int fd, uint64_t offset, size_t lead, size_t size,
                        struct error *error)
{
    struct shm_guard *guard = guards;
    while (guard < guards + MAX_MAPPINGS && guard->base)
        guard++;
    if (guard == guards + MAX_MAPPINGS)
        return fail(error, ERROR_BUSY, "the daemon has mapped its limit of %d buffers",
                    MAX_MAPPINGS);

    if (!identify(shm, fd, offset, size, error))
        return false;

    off_t start = (off_t)(offset - lead);
    unsigned char *base = mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, start);
    bool writable = base != MAP_FAILED;
    if (!writable && (errno == EACCES || errno == EPERM))
        base = mmap(NULL, lead + size, PROT_READ, MAP_SHARED, fd, start);
    if (base == MAP_FAILED)
        return fail(error, errno == ENOMEM ? ERROR_RESOURCES : ERROR_BUFFER,
                    "cannot map the buffer: %s", strerror(errno));

    guard->truncated = false;
    guard->length = lead + size;
    guard->base = base;
    shm->data = base + lead;
    shm->writable = writable;
    shm->guard = guard;
    return true;
}

bool shm_map(struct shm *shm, int fd, uint64_t offset, size_t size, struct error *error)
{
    /* Only shared memory has seals, and asking for them never reaches a file system. */
    if (fcntl(fd, F_GET_SEALS) < 0)
        return fail(error, ERROR_BUFFER,
                    "the buffer's fd is not shared memory (use memfd_create or shm_open)");
    if (!map_guarded(shm, fd, offset, offset % (uint64_t)sysconf(_SC_PAGESIZE), size, error))
        return false;
    counters.buffer_mappings++;
    return true;
}

bool shm_map_dmabuf(struct shm *shm, int fd, uint64_t offset, size_t size, bool maps,
                    struct error *error)
{
    /* Many drivers ignore mmap's offset, and so a dma-buf is mapped from its start. */
    if (!(maps ? map_guarded(shm, fd, offset, offset, size, error)
               : identify(shm, fd, offset, size, error)))
        return false;
    counters.buffer_mappings += maps;
    return true;
}

int shm_create(struct shm *shm, size_t size, struct error *error)
{
    int fd = memfd_create("blurd", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || ftruncate(fd, (off_t)size) < 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0) {
        error_set(error, ERROR_RESOURCES, "cannot allocate %zu bytes of shared memory: %s", size,
                  strerror(errno));
    } else if (map_guarded(shm, fd, 0, 0, size, error)) {
        counters.image_allocations++;
        return fd;
    }
    if (fd >= 0)
        close(fd);
    return -1;
}

void shm_populate(const struct shm *shm)
{
    /* Shared memory has no dirty tracking, so pages that are mapped for reading can be written. */
    madvise(shm->guard->base, shm->guard->length, MADV_POPULATE_READ);
}

void shm_unmap(struct shm *shm)
{
    if (shm->guard)
        reclaim_mapping(atomic_exchange(&shm->guard->base, NULL), shm->guard->length);
    *shm = (struct shm){0};
}

bool shm_was_truncated(const struct shm *shm)
{
    return shm->guard && shm->guard->truncated;
}

bool shm_overlaps(const struct shm *a, const struct shm *b)
{
    return a->size && b->size && a->device == b->device && a->inode == b->inode &&
           a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}
