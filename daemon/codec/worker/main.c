/* blurd-codec: does the daemon's decoding and encoding, one task at a time, over fd 3.
 * Its first argument is the memory that it may use, in bytes. With a second, it first loads the
 * fonts and modules that some formats need. */
#include "base/limits.h"
#include "codec.pb-c.h"
#include "codec/worker/confine.h"
#include "codec/worker/decode.h"
#include "codec/worker/encode.h"
#include "codec/worker/libvips.h"
#include "codec/worker/openexr.h"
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
/* The maximum of bytes in the names of passes, so that they fit a packet. */
#define MAX_LISTED_BYTES 60000
/* In bytes: for the worker's libraries and stacks, on top of what the limit allows for images. */
#define OWN_MEMORY ((uint64_t)128 << 20)

static void *map(int fd, size_t size, int protection, struct error *error)
{
    void *memory = mmap(NULL, size, protection,
                        MAP_SHARED | (protection & PROT_WRITE ? MAP_POPULATE : 0), fd, 0);
    if (memory != MAP_FAILED)
        return memory;
    error_set(error, errno == ENOMEM ? ERROR_RESOURCES : ERROR_BUFFER, "cannot read the file: %s",
              strerror(errno));
    return NULL;
}

/* A mapped, opened file. Call source_close even after a failure. */
struct source {
    struct bytes file;
    struct picture picture;
};

static bool source_map(struct source *source, int fd, struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return fail(error, ERROR_BUFFER, "an encoded image must be in a regular file or a memfd");
    if (status.st_size == 0)
        return fail(error, ERROR_IMAGE, "the file is empty");
    size_t size = (size_t)status.st_size;
    source->file = (struct bytes){map(fd, size, PROT_READ, error), size};
    return source->file.data;
}

static bool source_open(struct source *source, int fd, const struct reading *how,
                        struct error *error)
{
    return source_map(source, fd, error) &&
           picture_open(&source->picture, source->file, how, error);
}

static void source_close(struct source *source)
{
    picture_finish(&source->picture);
    if (source->file.data)
        munmap((void *)source->file.data, source->file.size);
}

/* `original` points into `source`. */
static bool read_original(struct source *source, int fd, const Codec__Task *task,
                          const struct writing *how, struct original *original, struct error *error)
{
    bool done = source_open(
        source, fd, &(struct reading){.shrink = 1, .pass = task->original_pass, .sibling = ""},
        error);
    if (done && task->keeps_gamut)
        original->gamut = colour_gamut(&source->picture.colour);
    if (done && task->frames > 1)
        original_read_timing(original, &source->picture);
    if (done && how->options.keeps_credit)
        original_read_credit(original, &source->picture, source->file);
    if (done && decoder_exr.knows(source->file))
        original->render = (struct original_render){source->file, task->original_pass,
                                                    &source->picture.colour, task->has_overscan};
    return done;
}

/* Decodes into `image`. Decoders and colour conversions know only RGBA32F among the float formats,
 * so narrower ones go through a copy. */
static bool decode(int fd, struct reading how, const struct image *image,
                   const struct colour *gamut, const char **warning, struct error *error)
{
    struct image wide = *image;
    bool narrows = image->format == PIXEL_RGBA16F || image->format == PIXEL_R32F;
    if (narrows) {
        wide = image_packed(image->width, image->height, PIXEL_RGBA32F, image->alpha);
        wide.transfer = image->transfer;
        wide.pixels = calloc(1, image_extent(&wide));
    }
    if (!wide.pixels)
        return fail(error, ERROR_RESOURCES, "blurd-codec is out of memory");
    struct source source = {0};
    how.target = &wide;
    bool done = source_map(&source, fd, error) &&
                picture_decode(&source.picture, source.file, &how, gamut, error);
    *warning = source.picture.warning ?: "";
    source_close(&source);
    const float *floats = (const float *)wide.pixels;
    size_t count = (size_t)image->width * (size_t)image->height;
    if (image->format == PIXEL_RGBA16F)
        openexr_to_halves(image->pixels, floats, 4 * count);
    for (size_t i = 0; image->format == PIXEL_R32F && i < count; i++)
        memcpy(image->pixels + i * sizeof(float), floats + 4 * i, sizeof(float));
    if (narrows)
        free(wide.pixels);
    return done;
}

static bool transcode(const Codec__Task *task, const struct fd_list *fds, struct reading how,
                      const char **warning, struct error *error)
{
    const Blurd__Pixels *pixels = task->pixels;
    struct image image =
        image_packed((int)pixels->width, (int)pixels->height, (enum pixel_format)pixels->format,
                     (enum alpha_mode)pixels->alpha);
    image.transfer = (enum transfer)task->transfer;
    image.pixels = map(fds->fds[1], image_extent(&image), PROT_READ | PROT_WRITE, error);
    if (!image.pixels)
        return false;
    struct writing writing = {.encoder = encoder_find(task->encoding)};
    memcpy(&writing.options, task->options.data, sizeof writing.options);
    struct original original = {0};
    struct source source = {0};
    bool done =
        (fds->count < 3 || read_original(&source, fds->fds[2], task, &writing, &original, error)) &&
        (writing.encoder ? encode(&image, how.frames, &writing, &original, fds->fds[0], error)
                         : decode(fds->fds[0], how, &image, &original.gamut, warning, error));
    original_finish(&original);
    source_close(&source);
    munmap(image.pixels, image_extent(&image));
    return done;
}

static bool send_findings(struct channel *channel, struct picture *picture, const Codec__Task *task)
{
    bool identifies = task->identifies;
    struct image image = picture_describe(picture);
    Blurd__Pixels pixels = BLURD__PIXELS__INIT;
    pixels.width = (uint32_t)image.width;
    pixels.height = (uint32_t)image.height;
    pixels.format = (Blurd__PixelFormat)(picture->narrow ? picture->narrow : image.format);
    pixels.alpha = (Blurd__Alpha)image.alpha;
    Blurd__Identity identity = BLURD__IDENTITY__INIT;
    identity.format = (char *)picture->format;
    identity.colour = *picture->colour.name ? picture->colour.name : "sRGB";
    identity.bits = (uint32_t)picture->bits;
    identity.floating = picture->floating;
    identity.has_alpha = picture->alpha != ALPHA_OPAQUE;
    identity.beyond_srgb =
        identifies && (picture->has_inks || colour_is_beyond_srgb(&picture->colour));
    identity.extras = (char *)(picture->extras ?: "");
    identity.frames = (uint32_t)picture->frames;
    identity.passes = (char **)picture->passes->pdata;
    for (size_t bytes = 0;
         identity.n_passes < picture->passes->len &&
         (bytes += strlen(identity.passes[identity.n_passes]) + 4) < MAX_LISTED_BYTES;)
        identity.n_passes++;
    Codec__Outcome outcome = CODEC__OUTCOME__INIT;
    outcome.pixels = &pixels;
    outcome.transfer = image.transfer;
    outcome.scratch = (uint32_t)picture_scratch(picture);
    struct original timing = {0};
    original_read_timing(&timing, picture);
    for (int i = 0; i < timing.frames; i++)
        outcome.duration_ms += (uint32_t)timing.delays[i];
    original_finish(&timing);
    outcome.overscan = picture->overscan;
    outcome.n_overscan = COUNT_OF(picture->overscan);
    outcome.frames = identity.frames;
    outcome.can_animate = picture->can_animate;
    outcome.can_shrink = picture->can_shrink;
    outcome.drawing_width = picture->exact_width;
    outcome.drawing_height = picture->exact_height;
    outcome.has_gain_map = picture->gain.kind != GAIN_NONE;
    outcome.is_disparity = picture->part == PART_DEPTH;
    struct gamut gamut;
    if (task->keeps_gamut && colour_describe_gamut(&picture->colour, &gamut))
        outcome.gamut = (ProtobufCBinaryData){sizeof gamut, (uint8_t *)&gamut};
    outcome.reversed_x = picture_is_reversed(picture, AXIS_X);
    outcome.reversed_y = picture_is_reversed(picture, AXIS_Y);
    outcome.identity = identifies ? &identity : NULL;
    outcome.encodings = encodings_available();
    return channel_send(channel, &outcome.base, NULL, 0) == 0;
}

static bool send_outcome(struct channel *channel, const char *warning, struct error *error)
{
    Blurd__Error failure = BLURD__ERROR__INIT;
    failure.code = (Blurd__ErrorCode)error->code;
    failure.message = error->message;
    Codec__Outcome outcome = CODEC__OUTCOME__INIT;
    outcome.error = error->code ? &failure : NULL;
    outcome.done = !error->code;
    outcome.needs_preload = decoders_need_preload();
    outcome.warning = (char *)warning;
    outcome.encodings = encodings_available();
    return channel_send(channel, &outcome.base, NULL, 0) == 0;
}

/* `error` has a code if the worker could not start. */
static bool answer(struct channel *channel, const Codec__Task *task, struct fd_list *fds,
                   struct error error)
{
    if (task->operation == CODEC__OPERATION__OPERATION_SURVEY)
        return send_outcome(channel, "", &error);
    bool probing = task->operation == CODEC__OPERATION__OPERATION_PROBE;
    struct reading how = {
        .numbers = task->data,
        .identifies = task->identifies,
        .shrink = max_int((int)task->shrink, 1),
        .left = (int)task->left,
        .top = (int)task->top,
        .drawing = {task->drawing_scale_x, task->drawing_scale_y, task->drawing_x, task->drawing_y},
        .applies_gain = task->applies_gain,
        .has_overscan = task->has_overscan,
        .animates = task->animates,
        .frames = (int)task->frames,
        .pass = task->pass,
        .sibling = task->sibling,
        .needs_sibling = task->needs_sibling};
    struct source source = {0};
    if (fds->incomplete || fds->count < (probing ? 1 : 2))
        error_set(&error, ERROR_RESOURCES, "blurd-codec is out of file descriptors");
    const char *warning = "";
    bool done = !error.code && (probing ? source_open(&source, fds->fds[0], &how, &error)
                                        : transcode(task, fds, how, &warning, &error));
    fd_list_close(fds);
    bool sent = done && probing ? send_findings(channel, &source.picture, task)
                                : send_outcome(channel, warning, &error);
    source_close(&source);
    return sent;
}

int main(int argc, char **argv)
{
    int type;
    if (argc < 2 ||
        getsockopt(DAEMON_FD, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) < 0) {
        fputs("blurd-codec: this program is started by blurd, not by hand\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* When these signals go to the whole process group they are meant for the daemon, which lets
     * tasks finish. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);

    /* The daemon applies its own limit on pixels. */
    limits[LIMIT_PIXELS].value = limits[LIMIT_PIXELS].most;
    struct error error = {0};
    heif_load_codecs();
    bool preloads = argc > 2;
    if (libvips_init(preloads, &error) && preloads)
        decoders_preload();
    if (!error.code)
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
