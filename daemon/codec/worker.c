/* blurd-codec: does the daemon's decoding and encoding, one task at a time, over fd 3.
 * Its argument is the memory that it may use, in bytes. */
#include "base/limits.h"
#include "codec.pb-c.h"
#include "codec/confine.h"
#include "codec/flo.h"
#include "codec/placeholder.h"
#include "proto/channel.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define DAEMON_FD 3
/* For its libraries and its threads' stacks, beside what the limit allows for images. */
#define OWN_MEMORY ((uint64_t)128 << 20)

static void *map(int fd, size_t size, int protection, struct error *error)
{
    void *memory = mmap(NULL, size, protection, MAP_SHARED, fd, 0);
    if (memory != MAP_FAILED)
        return memory;
    error_set(error, errno == ENOMEM ? ERROR_RESOURCES : ERROR_BUFFER, "cannot read the file: %s",
              strerror(errno));
    return NULL;
}

static bool read_flo(struct bytes file, bool numbers, struct image *image, struct error *error)
{
    struct image found;
    if (!numbers)
        return fail(error, ERROR_FORMAT, "a .flo file is a velocity map, not a picture");
    if (!flo_open(file, &found, error))
        return false;
    if (!image->pixels)
        *image = image_packed(found.width, found.height, found.format, found.alpha);
    else if (image_extent(image) == image_extent(&found))
        memcpy(image->pixels, found.pixels, image_extent(&found));
    else
        return fail(error, ERROR_IMAGE, "the file changed while it was being read");
    return true;
}

/* A probe has an image with no pixels, and fills it in. */
static bool read_file(int fd, struct reading *how, struct image *image, struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return fail(error, ERROR_BUFFER, "an encoded image must be in a regular file or a memfd");
    if (status.st_size == 0)
        return fail(error, ERROR_IMAGE, "the file is empty");

    size_t size = (size_t)status.st_size;
    void *data = map(fd, size, PROT_READ, error);
    if (!data)
        return false;
    struct bytes file = {data, size};
    bool done = flo_is(file)    ? read_flo(file, how->numbers, image, error)
                : image->pixels ? formats_decode(file, how, image, error)
                                : formats_probe(file, how, image, error);
    munmap(data, size);
    return done;
}

static bool write_file(int fd, const Codec__Task *task, const struct image *image,
                       struct error *error)
{
    const Blurd__NewFile *file = task->file;
    struct writing how = {(enum encoding)file->encoding,
                          (int)file->quality,
                          task->background,
                          {(int)file->components_x, (int)file->components_y}};
    return (how.encoding >= ENCODING_BLURHASH ? placeholder_encode : formats_encode)(image, how, fd,
                                                                                     error);
}

static bool perform(const Codec__Task *task, const struct fd_list *fds, struct reading *how,
                    struct image *image, struct error *error)
{
    bool probing = task->operation == CODEC__OPERATION__OPERATION_PROBE;
    if (fds->count != (probing ? 1 : 2))
        return fail(error, ERROR_RESOURCES, "blurd-codec is out of file descriptors");
    if (probing)
        return read_file(fds->fds[0], how, image, error);

    const Blurd__Pixels *pixels = task->pixels;
    *image = image_packed((int)pixels->width, (int)pixels->height,
                          (enum pixel_format)pixels->format, (enum alpha_mode)pixels->alpha);
    image->pixels = map(fds->fds[1], image_extent(image), PROT_READ | PROT_WRITE, error);
    if (!image->pixels)
        return false;
    bool done = task->operation == CODEC__OPERATION__OPERATION_DECODE
                    ? read_file(fds->fds[0], how, image, error)
                    : write_file(fds->fds[0], task, image, error);
    munmap(image->pixels, image_extent(image));
    return done;
}

/* `error` has a code if the worker could not start. */
static bool answer(struct channel *channel, const Codec__Task *task, struct fd_list *fds,
                   struct error error)
{
    struct image image = {0};
    Blurd__Error failure = BLURD__ERROR__INIT;
    Blurd__Pixels pixels = BLURD__PIXELS__INIT;
    Codec__Outcome outcome = CODEC__OUTCOME__INIT;
    struct reading how = {.numbers = task->data, .shrink = max_int((int)task->shrink, 1)};
    if (!error.code && perform(task, fds, &how, &image, &error)) {
        outcome.can_shrink = how.can_shrink;
        outcome.scratch = (uint32_t)how.scratch;
        pixels.width = (uint32_t)image.width;
        pixels.height = (uint32_t)image.height;
        pixels.format = (Blurd__PixelFormat)image.format;
        pixels.alpha = (Blurd__Alpha)image.alpha;
        outcome.pixels = &pixels;
    } else {
        failure.code = (Blurd__ErrorCode)error.code;
        failure.message = error.message;
        outcome.error = &failure;
    }
    fd_list_close(fds);
    return channel_send(channel, &outcome.base, NULL, 0) == 0;
}

int main(int argc, char **argv)
{
    int type;
    if (argc != 2 ||
        getsockopt(DAEMON_FD, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) < 0) {
        fputs("blurd-codec: this program is started by blurd, not by hand\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Sent to the whole process group, these are for the daemon, which lets tasks finish. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);

    /* The daemon applies its own. */
    limits[LIMIT_PIXELS].value = limits[LIMIT_PIXELS].most;
    struct error error = {0};
    if (formats_init(&error))
        confine(DAEMON_FD, OWN_MEMORY + strtoull(argv[1], NULL, 10), &error);

    struct channel channel;
    channel_init(&channel, DAEMON_FD);
    for (bool connected = true; connected;) {
        poll(&(struct pollfd){.fd = DAEMON_FD, .events = POLLIN}, 1, -1);
        ProtobufCMessage *task;
        struct fd_list fds;
        enum received received = channel_receive(&channel, &codec__task__descriptor, &task, &fds);
        connected = received == RECEIVED_NOTHING;
        if (received == RECEIVED_MESSAGE) {
            connected = answer(&channel, (Codec__Task *)task, &fds, error);
            protobuf_c_message_free_unpacked(task, NULL);
        }
    }
    /* Exit handlers would only try what is now forbidden. */
    _exit(EXIT_SUCCESS);
}
