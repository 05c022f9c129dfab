/* libblurd: the client library of the blurd daemon.
 *
 * A call that can fail returns false or NULL and fills in `error`, which may be NULL. The library
 * never prints, exits or raises SIGPIPE. One thread at a time may use a connection, together with
 * its buffers and the chains that hold them. Objects can be destroyed in any order, and every
 * destructor accepts NULL.
 *
 * A call that needs the daemon's answer blocks. Besides the errors listed with it, it can fail with
 * BLURD_ERROR_TIMEOUT or BLURD_ERROR_DISCONNECTED. Any call that allocates can fail with
 * BLURD_ERROR_RESOURCES.
 *
 * A struct that you pass in begins with its `size`. Set that to sizeof the struct and leave the
 * fields that you don't need zero. The library copies the structs and strings that it keeps, so
 * yours need last only for the call. */
#ifndef BLURD_H
#define BLURD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Errors */

enum blurd_code {
    BLURD_OK = 0,
    BLURD_ERROR_INVALID = 1,     /* an effect, key, value or option is wrong */
    BLURD_ERROR_BUFFER = 2,      /* a buffer does not match its description or its use */
    BLURD_ERROR_IMAGE = 3,       /* an image file is damaged */
    BLURD_ERROR_UNSUPPORTED = 4, /* the daemon lacks what the request needs */
    BLURD_ERROR_LIMIT = 5,       /* the request is too large */
    BLURD_ERROR_BUSY = 6,        /* try again later */
    BLURD_ERROR_RESOURCES = 7,   /* memory or file descriptors ran out */
    BLURD_ERROR_PROTOCOL = 8,    /* a message is malformed or unexpected */
    BLURD_ERROR_INTERNAL = 9,
    BLURD_ERROR_CANCELLED = 10,     /* by blurd_cancel or blurd_disconnect */
    BLURD_ERROR_FENCE = 11,         /* a fence did not signal in time */
    BLURD_ERROR_FORMAT = 12,        /* a file is in no format that the daemon reads */
    BLURD_ERROR_DEADLINE = 13,      /* the request's deadline_ms passed */
    BLURD_ERROR_NO_DAEMON = 100,    /* none answers at the socket, or can be started */
    BLURD_ERROR_DISCONNECTED = 101, /* every later request fails too, until blurd_reconnect */
    BLURD_ERROR_TIMEOUT = 102,      /* a blocking call gave up waiting */
    BLURD_ERROR_FILE = 103,         /* a file cannot be written; errno says why */
};

struct blurd_error {
    enum blurd_code code;
    char message[512]; /* one line for people to read, with no newline */
};

/* Connections */

struct blurd;

enum blurd_daemon {
    BLURD_DAEMON_SHARED, /* the daemon that listens at the socket */
    BLURD_DAEMON_ANY, /* the shared one, or a private one if no socket is named and none answers */
    BLURD_DAEMON_PRIVATE, /* a child process, which ends with the connection */
};

struct blurd_options {
    size_t size;
    /* The socket's path. NULL for $BLURD_SOCKET, else $XDG_RUNTIME_DIR/blurd.sock, else
     * /run/blurd.sock. */
    const char *socket;
    enum blurd_daemon daemon;
    /* A private daemon's backend: "auto" (also NULL), "gles" or "cpu". */
    const char *backend;
    /* A private daemon's executable. NULL for the blurd beside the running program, else the one
     * that was installed with the library, else the one in $PATH. */
    const char *program;
    /* How long blurd_connect and later blocking calls wait. 0 means 30 seconds, and less than 0 no
     * limit. */
    int timeout_ms;
    /* Makes blurd_connect return without waiting for the daemon's greeting, for event loops. */
    bool nonblocking;
};

/* Connects to a daemon, or starts one. `options` may be NULL. Fails with BLURD_ERROR_NO_DAEMON if
 * none answers or can be started. Free the connection with blurd_disconnect. */
struct blurd *blurd_connect(const struct blurd_options *options, struct blurd_error *error);

/* Closes and frees the connection. The callbacks of unanswered requests get BLURD_ERROR_CANCELLED.
 * A private daemon has a second to exit, and is then killed. In a forked child, this closes only
 * the child's copy of the connection; call it before destroying the buffers. */
void blurd_disconnect(struct blurd *blurd);

/* Restores a lost connection: connects to the same socket again, or starts another private daemon.
 * Buffers, chains, streams and blurd_fd stay valid, though streams forget their frames. If the
 * connection is still open, this only dispatches. It waits and fails as blurd_connect does, and can
 * be tried again. Don't call it from a callback. */
bool blurd_reconnect(struct blurd *blurd, struct blurd_error *error);

/* Makes a connection that is not open yet, for a plug-in or a server, which has to outlive daemons
 * and may start before one. blurd_keep_connected opens it, and blurd_disconnect frees it. */
struct blurd *blurd_create(const struct blurd_options *options, struct blurd_error *error);

/* Call this before each piece of work. It dispatches, and returns whether the connection is open.
 * While it is not, this looks for a daemon as blurd_connect does, at most four times a second. As
 * with blurd_reconnect, buffers and chains survive, and a callback must not call it. */
bool blurd_keep_connected(struct blurd *blurd, struct blurd_error *error);

/* Changes blurd_options.timeout_ms for later blocking calls. */
void blurd_set_timeout(struct blurd *blurd, int timeout_ms);

/* Buffers. None of these calls blocks. The daemon learns of a buffer, and maps it once, when a
 * request first uses it; what it finds wrong with the buffer is that request's error. */

struct blurd_buffer;

/* Pixel formats are named by the order of their channels in memory. */
enum blurd_format {
    BLURD_FORMAT_UNKNOWN = 0, /* also the format of a buffer that holds a file which you supplied */
    BLURD_FORMAT_RGBA8 = 1,
    BLURD_FORMAT_BGRA8 = 2,
    BLURD_FORMAT_RGBA16 = 3, /* unsigned, little-endian */
    BLURD_FORMAT_RGBA16F = 4,
    BLURD_FORMAT_RGBA32F = 5,
    /* These three are for velocity maps and depth only. */
    BLURD_FORMAT_RG16F = 6,
    BLURD_FORMAT_RG32F = 7,
    BLURD_FORMAT_R32F = 8,
    BLURD_FORMAT_BGRA16F = 9,
    /* These two pack a pixel into a 32-bit word, with the first channel in its lowest bits. */
    BLURD_FORMAT_RGB10A2 = 10,
    BLURD_FORMAT_BGR10A2 = 11,
    /* YUV. Samples of more than 8 bits are little-endian words. These two have a plane of luma and
     * one in which Cb and Cr alternate, at 4:2:0. P010 uses the highest bits of a word. */
    BLURD_FORMAT_NV12 = 12,
    BLURD_FORMAT_P010 = 13,
    /* These have planes of Y, Cb, Cr and, with A, alpha. They use the lowest bits of a word. */
    BLURD_FORMAT_I420 = 14,
    BLURD_FORMAT_I422 = 15,
    BLURD_FORMAT_I444 = 16,
    BLURD_FORMAT_I420P10 = 17,
    BLURD_FORMAT_I422P10 = 18,
    BLURD_FORMAT_I444P10 = 19,
    BLURD_FORMAT_I420P12 = 20,
    BLURD_FORMAT_I422P12 = 21,
    BLURD_FORMAT_I444P12 = 22,
    BLURD_FORMAT_I420P16 = 23,
    BLURD_FORMAT_I422P16 = 24,
    BLURD_FORMAT_I444P16 = 25,
    BLURD_FORMAT_I420A = 26,
    BLURD_FORMAT_I422A = 27,
    BLURD_FORMAT_I444A = 28,
    BLURD_FORMAT_I420AP10 = 29,
    BLURD_FORMAT_I422AP10 = 30,
    BLURD_FORMAT_I444AP10 = 31,
    BLURD_FORMAT_I420AP12 = 32,
    BLURD_FORMAT_I422AP12 = 33,
    BLURD_FORMAT_I444AP12 = 34,
    BLURD_FORMAT_I420AP16 = 35,
    BLURD_FORMAT_I422AP16 = 36,
    BLURD_FORMAT_I444AP16 = 37,
    BLURD_FORMAT_PNG = 1001,
    BLURD_FORMAT_JPEG = 1002,
    BLURD_FORMAT_WEBP = 1003,
    BLURD_FORMAT_AVIF = 1004,
    /* These two are for results only. The data is the placeholder's text, with no NUL or
     * newline. */
    BLURD_FORMAT_BLURHASH = 1005,
    BLURD_FORMAT_THUMBHASH = 1006, /* in base64 */
    BLURD_FORMAT_TIFF = 1007,
    BLURD_FORMAT_EXR = 1008,
    BLURD_FORMAT_PFM = 1009,
    BLURD_FORMAT_PPM = 1010,
    BLURD_FORMAT_PGM = 1011,
    BLURD_FORMAT_PAM = 1012,
    BLURD_FORMAT_GIF = 1013,
    BLURD_FORMAT_JXL = 1014, /* JPEG XL */
};

/* The pixel format with this name, such as "nv12", in any case, or BLURD_FORMAT_UNKNOWN. */
enum blurd_format blurd_pixel_format_named(const char *name);
/* The file format with this name or extension, such as "jpeg" or "jpg", or BLURD_FORMAT_UNKNOWN. */
enum blurd_format blurd_format_named(const char *name);
/* A file format's name, extension (with no dot) and media type, as static strings. Each is NULL for
 * a format that is not written as a file. */
const char *blurd_format_name(enum blurd_format format);
const char *blurd_format_extension(enum blurd_format format);
const char *blurd_format_media_type(enum blurd_format format);

enum blurd_alpha {
    BLURD_ALPHA_STRAIGHT = 0,
    BLURD_ALPHA_PREMULTIPLIED = 1,
    BLURD_ALPHA_OPAQUE = 2, /* the fourth channel is ignored when read, and written as 1 */
};

enum blurd_transfer {
    BLURD_TRANSFER_SRGB = 0,
    BLURD_TRANSFER_LINEAR = 1,
    BLURD_TRANSFER_PQ = 2,
    BLURD_TRANSFER_HLG = 3,
    BLURD_TRANSFER_BT709 = 4, /* video as BT.1886 shows it: a power of 2.4 */
};

enum blurd_matrix {
    BLURD_MATRIX_BT709 = 0,
    BLURD_MATRIX_BT601 = 1,
    BLURD_MATRIX_BT2020 = 2,
};

enum blurd_range {
    BLURD_RANGE_LIMITED = 0,
    BLURD_RANGE_FULL = 1,
};

/* Where a sample of chroma lies among the pixels that share it. */
enum blurd_siting {
    BLURD_SITING_LEFT = 0,
    BLURD_SITING_CENTRE = 1,
    BLURD_SITING_TOP_LEFT = 2,
};

/* What a buffer's values stand for. Matrix, range and siting apply only to YUV. A new buffer of
 * pixels inherits the input's colour if the input is pixels too. */
struct blurd_colour {
    enum blurd_transfer transfer;
    enum blurd_matrix matrix;
    enum blurd_range range;
    enum blurd_siting siting;
};

struct blurd_plane {
    uint64_t offset; /* in bytes, from the start of the buffer's memory */
    uint32_t stride;
};

/* Where a picture's pixels lie in memory, and what they mean. */
struct blurd_layout {
    size_t size;
    uint32_t width, height;
    enum blurd_format format;
    enum blurd_alpha alpha;
    uint32_t stride; /* bytes from one row to the next; 0 for no padding */
    uint64_t offset; /* bytes from the start of the memory to the first row's first pixel */
    bool flipped;    /* the bottom row comes first; not for YUV */
    /* The planes after the first. One with a stride of 0 follows the plane before it, and its rows
     * are padded in proportion to the first plane's. blurd_buffer_layout has them filled in. */
    struct blurd_plane more_planes[3];
    struct blurd_colour colour;
};

/* Sets the format and the alpha mode for a DRM fourcc, with alpha premultiplied as in Wayland. It
 * knows ARGB, XRGB, ABGR and XBGR, each as 8888, 2101010 and 16161616F; NV12 and P010; YUV420,
 * YUV422 and YUV444; and S010 to S416. Any other fails with BLURD_ERROR_UNSUPPORTED. */
bool blurd_layout_set_fourcc(struct blurd_layout *layout, uint32_t fourcc,
                             struct blurd_error *error);

struct blurd_dmabuf {
    size_t size;
    uint32_t width, height;
    uint32_t fourcc;
    /* 0 is DRM_FORMAT_MOD_LINEAR; DRM_FORMAT_MOD_INVALID leaves it to the driver. */
    uint64_t modifier;
    uint32_t plane_count;
    int fds[4];
    uint32_t offsets[4], strides[4];
    bool straight_alpha;
    bool flipped;
    struct blurd_colour colour;
};

/* Allocates pixels in zeroed shared memory. Fails with BLURD_ERROR_INVALID if `format` is not a
 * pixel format, and with BLURD_ERROR_BUFFER if the size is empty or impossibly wide. */
struct blurd_buffer *blurd_buffer_create(struct blurd *blurd, uint32_t width, uint32_t height,
                                         enum blurd_format format, enum blurd_alpha alpha,
                                         struct blurd_error *error);

/* As blurd_buffer_create, with any layout, such as the flipped one that GL reads back. Fails with
 * BLURD_ERROR_BUFFER unless the offset is 0 and each stride holds a row. */
struct blurd_buffer *blurd_buffer_create_with(struct blurd *blurd,
                                              const struct blurd_layout *layout,
                                              struct blurd_error *error);

/* Wraps pixels in shared memory of your own, from memfd_create or shm_open. Like every import it
 * duplicates the fd, so you may close yours, and fails with BLURD_ERROR_BUFFER if that is not
 * open. */
struct blurd_buffer *blurd_buffer_import(struct blurd *blurd, int fd,
                                         const struct blurd_layout *layout,
                                         struct blurd_error *error);

/* Wraps a dma-buf, and duplicates its fds. An unknown fourcc fails with BLURD_ERROR_UNSUPPORTED.
 * blurd_get_info lists the formats and modifiers that the daemon takes. */
struct blurd_buffer *blurd_buffer_import_dmabuf(struct blurd *blurd,
                                                const struct blurd_dmabuf *dmabuf,
                                                struct blurd_error *error);

/* Wraps an encoded image that fills a regular file or a memfd, and duplicates the fd. As an
 * effect's parameter the image is decoded only once, so later changes to the file are not seen. */
struct blurd_buffer *blurd_buffer_import_file(struct blurd *blurd, int fd,
                                              struct blurd_error *error);

/* As blurd_buffer_import_file, for one pass of an OpenEXR file, such as "Depth", or some channels
 * of one: "Vector.ZW". A NULL pass means the file's colour. */
struct blurd_buffer *blurd_buffer_import_pass(struct blurd *blurd, int fd, const char *pass,
                                              struct blurd_error *error);

/* Copies an encoded image into a new buffer. A size of 0 fails with BLURD_ERROR_IMAGE. */
struct blurd_buffer *blurd_buffer_from_bytes(struct blurd *blurd, const void *bytes, size_t size,
                                             struct blurd_error *error);

/* Adds a reference, which takes one more blurd_buffer_destroy. Returns the buffer. */
struct blurd_buffer *blurd_buffer_retain(struct blurd_buffer *buffer);

/* Drops a reference; the last one frees the buffer. This is safe while requests or chains still use
 * the buffer. */
void blurd_buffer_destroy(struct blurd_buffer *buffer);

/* Whether you hold the only reference to the buffer, and the daemon has answered every request that
 * used it. You may then fill it anew. */
bool blurd_buffer_is_idle(const struct blurd_buffer *buffer);

/* The buffer's layout, its mapped memory, and that memory's size in bytes. The pointers last as
 * long as the buffer. An imported buffer is not mapped: its data is NULL, and its size 0. */
const struct blurd_layout *blurd_buffer_layout(const struct blurd_buffer *buffer);
void *blurd_buffer_data(const struct blurd_buffer *buffer);
size_t blurd_buffer_size(const struct blurd_buffer *buffer);

/* Chains of effects, applied first to last. The library knows only their grammar: names, keys and
 * values are checked by the daemon, when a request uses the chain. */

struct blurd_chain;

/* What effects read beyond the picture's border. */
enum blurd_edge {
    BLURD_EDGE_CLAMP = 0,
    BLURD_EDGE_MIRROR = 1,
    BLURD_EDGE_WRAP = 2,
    BLURD_EDGE_TRANSPARENT = 3,
};

/* Makes an empty chain, which copies its input or converts it to another format. */
struct blurd_chain *blurd_chain_create(struct blurd_error *error);
/* Makes a chain from effects that are separated by blanks: "shake:trauma=1 zoom:amount=0.1". A
 * value may hold blanks too, so after a value that is not a number, an effect with no keys needs
 * its colon. Bad syntax fails with BLURD_ERROR_INVALID. */
struct blurd_chain *blurd_chain_parse(const char *effects, struct blurd_error *error);
/* Copies a chain; NULL stands for an empty one. The copy shares the chain's buffers. */
struct blurd_chain *blurd_chain_copy(const struct blurd_chain *chain, struct blurd_error *error);
/* Frees the chain, and drops its references to buffers. */
void blurd_chain_destroy(struct blurd_chain *chain);

/* Adds one effect: `name[:key=value,key=value...]`. A backslash escapes the next character. A first
 * value with no key gets the key "", which the daemon reads as the effect's first key. Bad syntax
 * fails with BLURD_ERROR_INVALID, and leaves the chain as it was. */
bool blurd_chain_append(struct blurd_chain *chain, const char *effect, struct blurd_error *error);

/* Whether the effects work in linear light. The default is false. */
void blurd_chain_set_linear(struct blurd_chain *chain, bool linear);
/* Sets the edge mode of all the chain's effects. The default is BLURD_EDGE_CLAMP. */
void blurd_chain_set_edge(struct blurd_chain *chain, enum blurd_edge edge);

/* These set a key of the effect at position `effect`, from 0, in place of any values that it had.
 * The chain copies a text and retains a buffer. They fail with BLURD_ERROR_INVALID if there is no
 * such effect, or the buffer is NULL. A request copies its chain, so the chain can change for the
 * next frame at once. */
bool blurd_chain_set_number(struct blurd_chain *chain, size_t effect, const char *key,
                            double number, struct blurd_error *error);
bool blurd_chain_set_text(struct blurd_chain *chain, size_t effect, const char *key,
                          const char *text, struct blurd_error *error);
bool blurd_chain_set_buffer(struct blurd_chain *chain, size_t effect, const char *key,
                            struct blurd_buffer *buffer, struct blurd_error *error);

/* As the setters above, but these add one more value to a key that may repeat. */
bool blurd_chain_add_number(struct blurd_chain *chain, size_t effect, const char *key,
                            double number, struct blurd_error *error);
bool blurd_chain_add_text(struct blurd_chain *chain, size_t effect, const char *key,
                          const char *text, struct blurd_error *error);
bool blurd_chain_add_buffer(struct blurd_chain *chain, size_t effect, const char *key,
                            struct blurd_buffer *buffer, struct blurd_error *error);

struct blurd_region {
    double left, top, width, height;
    /* Radii, clockwise from the top left; if all are 0, the `corner` key applies. */
    double corners[4];
};

/* Replaces the effect's regions, rounded to a hundredth of a pixel. With a count of 0, the effect
 * changes no pixel. Fails with BLURD_ERROR_INVALID if there is no such effect, or a number is
 * beyond a million pixels. */
bool blurd_chain_set_regions(struct blurd_chain *chain, size_t effect,
                             const struct blurd_region *regions, size_t count,
                             struct blurd_error *error);

/* The name of the effect at that position, and the text of one of its keys. Each is NULL if there
 * is none, and lasts until the chain changes. */
const char *blurd_chain_name(const struct blurd_chain *chain, size_t effect);
const char *blurd_chain_text(const struct blurd_chain *chain, size_t effect, const char *key);
/* The key of an effect's argument number `index`, from 0, or NULL past the last. A first key that
 * was left out is "". The string lasts until the chain changes. */
const char *blurd_chain_key(const struct blurd_chain *chain, size_t effect, size_t index);
/* As blurd_chain_text, for a key that may repeat: its text number `index`, from 0. */
const char *blurd_chain_text_at(const struct blurd_chain *chain, size_t effect, const char *key,
                                size_t index);

/* Turns the text of an image parameter into a buffer. Returns a reference that the chain takes
 * over, or NULL after filling in `error`. */
typedef struct blurd_buffer *blurd_loader(void *user, const char *text, struct blurd_error *error);

/* Replaces the text of each image parameter, such as a file name, by the buffer that `load` makes
 * of it. Stops at the loader's first error, and returns that. It calls blurd_describe, and so may
 * block. */
bool blurd_chain_load_images(struct blurd_chain *chain, struct blurd *blurd, blurd_loader *load,
                             void *user, struct blurd_error *error);

/* Streams. The requests of one stream run in order, and the daemon keeps what `trail` and
 * `velocity` need of its earlier frames. It forgets those when the size changes. Creating and
 * destroying a stream never block. */

struct blurd_stream;

struct blurd_stream *blurd_stream_create(struct blurd *blurd, struct blurd_error *error);
/* Frees the stream and the frames that the daemon kept. Safe while requests still use it. */
void blurd_stream_destroy(struct blurd_stream *stream);

/* Rendering */

struct blurd_rect {
    int32_t left, top;
    uint32_t width, height;
};

#define BLURD_MAX_OUTPUTS 16

/* One of several results of one request. Fields mean what they do in blurd_request. */
struct blurd_output {
    size_t size;
    /* Effects that run after the request's chain, with that chain's edge mode and linear light.
     * NULL for none. */
    const struct blurd_chain *chain;
    enum blurd_format format;
    enum blurd_alpha alpha;
    int quality;
    const char *background;
    /* A BlurHash's components: 1 to 9, or 0 for 4 along the longer side and 3 along the other. */
    uint32_t components_x, components_y;
    const char *options;
};

struct blurd_request {
    size_t size;
    const struct blurd_chain *chain; /* NULL for no effects */
    struct blurd_buffer *input;
    /* A buffer of pixels of the result's size, which may be the input. NULL asks for a new
     * buffer. */
    struct blurd_buffer *output;
    /* These four describe the new buffer, if `output` is NULL. */
    enum blurd_format format;
    enum blurd_alpha alpha; /* if the format is a pixel format */
    int quality;            /* 1 to 100, or 0 for 90 (JPEG), 80 (WebP) or 55 (AVIF) */
    /* RRGGBB behind transparent pixels in a JPEG or a BlurHash; NULL for white. */
    const char *background;
    struct blurd_stream *stream; /* NULL for a request that stands alone */
    /* The time at which keyframes are read, in seconds; it also adds to shake's time. */
    double clock;

    /* Where the input has changed since the output buffer got this chain's result. Only what these
     * rectangles affect is redone; NULL redoes everything. If the chain changed too, they have to
     * cover every pixel that this alters. The output must not be the input. */
    const struct blurd_rect *damage;
    size_t damage_count;

    /* Points to a sync_file to wait for, in place of the dma-bufs' own fences; or NULL. You still
     * own the fd. */
    const int *acquire_fence;
    uint32_t fence_timeout_ms; /* how long the daemon waits for fences; 0 for a second */
    /* For blurd_submit: lets the callback come before the GPU has finished. The result's
     * release_fence then signals when it has. */
    bool wants_release_fence;
    /* Only compiles and allocates what the request needs, and writes nothing, like one step of
     * blurd_warm_up. It needs an output buffer. */
    bool rehearsal;

    /* Up to BLURD_MAX_OUTPUTS new buffers, in place of `output` and `format`. They share one decode
     * and one run of `chain`. */
    const struct blurd_output *outputs;
    size_t output_count;
    /* The daemon gives up after this long, with BLURD_ERROR_DEADLINE; 0 for never. An output buffer
     * may then be partly written. */
    uint32_t deadline_ms;
    /* The encoder's options for a new file: key=value,key=value, as blurd_describe_encoders lists
     * them. NULL for the defaults. */
    const char *options;
    /* If the input is a file, the daemon keeps its decoded pixels for as long as the buffer lives,
     * as it does for the files that effects use. */
    bool keep_decoded;
    /* Renders every frame of a GIF, WebP or PNG, as in a stream, for GIF and WebP outputs. */
    bool animated;

    /* Limits below the daemon's own, each 0 for none: on the pixels of any image, on bytes of
     * memory, and on samples of work, which each take about 3 ns of one core. A request
     * past one is refused from its plan, with BLURD_ERROR_LIMIT. */
    uint64_t max_pixels, max_memory, max_work;
    /* The request takes turns with the connection's others, as if it were another client's. It is
     * for a server whose visitors share one connection. */
    bool independent;
    /* Makes a region that covers under a pixel an error, and warns of a weak redaction. These
     * checks are always on unless both input and output are pixels, as in a compositor. */
    bool check_regions;
};

/* A request that succeeds may have something to tell its user, such as that a neighbouring frame
 * was not used. The handler gets each such line just before the request ends, and the string lasts
 * only for that call. The handler must not call the library. NULL, the default, drops warnings. */
typedef void blurd_warning_handler(void *user, const char *warning);
void blurd_set_warning_handler(struct blurd *blurd, blurd_warning_handler *handler, void *user);

/* The blocking calls run the callbacks of other requests that are answered while they wait.
 * After BLURD_ERROR_TIMEOUT the connection still works. The request is cancelled, but the daemon
 * may write the output until it has seen that. */

/* Renders a request and waits. Returns request->output, or else a new buffer for you to destroy. A
 * request with `outputs` fails with BLURD_ERROR_INVALID: use blurd_run_outputs. */
struct blurd_buffer *blurd_run(struct blurd *blurd, const struct blurd_request *request,
                               struct blurd_error *error);

/* As blurd_run, for a request with `outputs`. Fills `results` with a new buffer for each, for you
 * to destroy, and `source_size`, unless it is NULL, with the upright input's width and height. A
 * failure leaves both untouched. */
bool blurd_run_outputs(struct blurd *blurd, const struct blurd_request *request,
                       struct blurd_buffer **results, uint32_t source_size[2],
                       struct blurd_error *error);

/* The short form of blurd_run, for an output that you have. */
bool blurd_render(struct blurd *blurd, const struct blurd_chain *chain, struct blurd_buffer *input,
                  struct blurd_buffer *output, struct blurd_error *error);

/* Asks how many pixels a change of the request's input spreads along each axis; 65535 means
 * everywhere. With a wrapping edge, what passes one side comes in at the other. The daemon checks
 * the request, but renders nothing. */
bool blurd_get_reach(struct blurd *blurd, const struct blurd_request *request, uint32_t *x,
                     uint32_t *y, struct blurd_error *error);

/* Asks for the size of the request's result. The daemon checks the request, but renders nothing. */
bool blurd_get_size(struct blurd *blurd, const struct blurd_request *request, uint32_t *width,
                    uint32_t *height, struct blurd_error *error);

/* Makes the daemon compile and allocate what the request needs with `chain`, while one key of one
 * effect goes from one value to another, so that animating it does not hitch. It blocks for many
 * round trips and writes no output. On success it leaves the key at `from`. */
bool blurd_warm_up(struct blurd *blurd, const struct blurd_request *request,
                   struct blurd_chain *chain, size_t effect, const char *key, double from,
                   double to, struct blurd_error *error);

/* The outcome of a submitted request. The struct and its pointers last only during the callback,
 * except for the buffers and the fence, which become yours. */
struct blurd_result {
    const struct blurd_error *error; /* NULL on success */
    struct blurd_buffer *created;    /* the new buffer, if the request asked for one; destroy it */
    int release_fence; /* a sync_file that you must close, or -1 if the work is already done */
    uint32_t reach_x, reach_y;            /* as from blurd_get_reach */
    uint32_t source_width, source_height; /* the input's size, once it is upright */
    struct blurd_buffer *const *outputs;  /* a new buffer for each listed output; destroy them */
    size_t output_count;
    /* The time that the GPU spent drawing, without transfers. 0 on the CPU, with a release fence,
     * or where the driver has no timer. */
    uint64_t gpu_nanoseconds;
    const char *const *warnings; /* the same lines that the warning handler got */
    size_t warning_count;
    uint32_t width, height; /* the result's size, unless the request listed outputs */
};

/* Receives a request's result. It may call any function of the library, even blurd_disconnect,
 * except blurd_reconnect and blurd_keep_connected. */
typedef void blurd_callback(void *user, const struct blurd_result *result);

/* Sends a request, and never blocks. If this succeeds, `callback` is called exactly once, and never
 * from inside this call. With 1024 requests unanswered it fails with BLURD_ERROR_BUSY. */
bool blurd_submit(struct blurd *blurd, const struct blurd_request *request,
                  blurd_callback *callback, void *user, struct blurd_error *error);

/* Asks the daemon to give up the unanswered requests that were submitted with this `user`. Each
 * still gets its callback, with BLURD_ERROR_CANCELLED unless it was done already. Never blocks. */
void blurd_cancel(struct blurd *blurd, const void *user);
/* Tells the daemon that `count` more frames were shown without their effects because it was late.
 * The daemon sums them in its figure frames.missed. Never blocks. */
void blurd_report_missed_frames(struct blurd *blurd, uint32_t count);
/* Call blurd_dispatch whenever this fd is readable. The fd stays the same across reconnections. The
 * library owns it; don't close it. */
int blurd_fd(const struct blurd *blurd);

/* Never blocks. Sends what is queued and runs the callbacks of answered requests. Returns false
 * once the connection is lost, by which time every callback has run. */
bool blurd_dispatch(struct blurd *blurd, struct blurd_error *error);

/* Queues. A queue takes the frames of a video in order, and gives each one's effects the
 * neighbouring frames that they use: as buffers, or where an earlier effect changes from frame to
 * frame, through a stream. After each push, and after each NULL that follows the last frame:
 *
 *     if (blurd_queue_frame(queue, 0) && blurd_queue_prepare(queue, &request, 0, &error))
 *         blurd_submit(blurd, &request, ...);
 */

struct blurd_queue;

struct blurd_frame {
    size_t size;
    struct blurd_buffer *input; /* NULL for a frame that is lost */
    /* A copy of the queue's chain with this frame's own images or values, or NULL to use the
     * queue's chain as it is. */
    const struct blurd_chain *chain;
    int64_t number; /* two frames are neighbours only if their numbers are consecutive */
    double time;    /* in seconds */
    int64_t tag;    /* for your own use, such as a timestamp */
};

/* Makes a queue with a copy of `chain`. A `live` queue never waits for a later frame. This calls
 * blurd_describe, and so may block. */
struct blurd_queue *blurd_queue_create(struct blurd *blurd, const struct blurd_chain *chain,
                                       bool live, struct blurd_error *error);
/* Frees the queue, and drops its references to the frames' buffers. */
void blurd_queue_destroy(struct blurd_queue *queue);

/* Adds a frame, and advances the current frame by one. The queue copies the frame's chain and
 * retains its buffers, which must not change until they are idle. After the last frame, push NULL
 * for as long as blurd_queue_is_waiting. A failure leaves the queue as it was. */
bool blurd_queue_push(struct blurd_queue *queue, const struct blurd_frame *frame,
                      struct blurd_error *error);
/* Whether a frame that was pushed has yet to be the current one. */
bool blurd_queue_is_waiting(const struct blurd_queue *queue);

/* The current frame, or its neighbour at that offset, or NULL if there is none. The pointer lasts
 * until the next push. */
const struct blurd_frame *blurd_queue_frame(const struct blurd_queue *queue, int offset);
/* Whether a result depends on the frames that were rendered before it, through a stream. */
bool blurd_queue_has_history(const struct blurd_queue *queue);

/* Flags for blurd_queue_prepare's `without`, to try again without a neighbour that turns out to be
 * damaged. */
#define BLURD_WITHOUT_EARLIER 1U
#define BLURD_WITHOUT_LATER 2U

/* Sets the request's input, clock, chain and stream for the current frame. The queue owns them, and
 * they last until the next push or prepare. If the request already has a chain, a copy of that is
 * used in place of the frame's. Fails with BLURD_ERROR_INVALID if there is no current frame. */
bool blurd_queue_prepare(struct blurd_queue *queue, struct blurd_request *request, unsigned without,
                         struct blurd_error *error);

/* Asking the daemon. These calls block. The library owns what they return, and may add fields to
 * these structs in later versions. */

enum blurd_type {
    BLURD_TYPE_NUMBER = 1,
    BLURD_TYPE_INTEGER = 2,
    BLURD_TYPE_CHOICE = 3,
    BLURD_TYPE_IMAGE = 4,
    BLURD_TYPE_COLOUR = 5, /* text: RRGGBB or RRGGBBAA */
    BLURD_TYPE_REGION = 6, /* text: LEFT/TOP/WIDTH/HEIGHT, and maybe radii */
    BLURD_TYPE_POINT = 7,  /* text: X/Y */
};

/* One key of an effect or of an encoder. Strings that do not apply are empty. Lists end with
 * NULL. */
struct blurd_parameter {
    const char *name, *help, *unit, *default_text;
    enum blurd_type type;
    bool required;
    double min, max;
    const char *const *choices;
    uint32_t repeats; /* how many times the key may be given, if more than once */
    bool shared;      /* the key is common to all effects that keep the picture's size */
    double useful;    /* a bound for sliders: values further from 0 are seldom wanted; 0 for none */
    uint32_t step;    /* if it is more than 1, an integer has to be a multiple of this */
    /* For an image key that takes a neighbouring frame: that frame's offset, such as -1 for the
     * previous one; else 0. The image is that frame's input or, if `of` is not empty, its image for
     * the key `of`. */
    int32_t frame;
    const char *of;
    /* For each choice, the defaults that it gives other keys, as "key=value,key=value". The list is
     * empty if no choice gives any. */
    const char *const *choice_defaults;
};

struct blurd_effect {
    const char *name, *summary, *example;
    const struct blurd_parameter *const *parameters;
    const char *alias; /* another name for the effect, or empty */
    /* How many neighbouring frames the effect can use. If no key supplies them, it takes the
     * earlier ones from a stream. */
    uint32_t frames_before, frames_after;
    bool has_clock; /* the effect changes with time, even with no keyframes */
    bool moves;     /* the effect may move things in the picture, as resize and camera do */
};

/* Lists the daemon's effects. The list ends with NULL, and is valid until blurd_disconnect. Only
 * the first successful call asks the daemon. */
const struct blurd_effect *const *blurd_describe(struct blurd *blurd, struct blurd_error *error);

/* As blurd_describe, for the formats that the daemon's installed libraries can write. Their
 * parameters are their options. The daemon may have to start its codec to find out. */
const struct blurd_effect *const *blurd_describe_encoders(struct blurd *blurd,
                                                          struct blurd_error *error);

struct blurd_identity {
    uint32_t width, height; /* the size once the picture is upright and has square pixels */
    const char *format;
    const char *colour; /* the colour space, for people to read */
    uint32_t bits;      /* bits per sample */
    bool floating, has_alpha;
    uint32_t frames;
    size_t pass_count;
    const char *const *passes;
    bool beyond_srgb;   /* the file's colours have a wider gamut than sRGB, or are HDR or CMYK */
    const char *extras; /* what the file holds that is not decoded, such as "overscan"; or empty */
};

/* Reads a file's header, and fails with BLURD_ERROR_FORMAT if the daemon does not read its format.
 * The result is valid until the next blurd_identify, or blurd_disconnect. */
const struct blurd_identity *blurd_identify(struct blurd *blurd, struct blurd_buffer *file,
                                            struct blurd_error *error);

/* Fails with BLURD_ERROR_INVALID if the file `result` holds less than `original`, and so should not
 * replace it: fewer passes, pages or bits, no alpha or extras, or a narrower gamut. It calls
 * blurd_identify.
 */
bool blurd_check_replacement(struct blurd *blurd, struct blurd_buffer *original,
                             struct blurd_buffer *result, struct blurd_error *error);

/* Comparing screenshots. A pixel has "changed" if it differs by more than anti-aliasing, dither,
 * rounding or a shift of under half a pixel would explain. */

struct blurd_compare_request {
    size_t size;
    /* Both RGBA8 or both RGBA16, mapped (not imported) and not flipped, as blurd_run makes them. If
     * their sizes differ, their top left corners meet, and what only one has counts as changed. */
    const struct blurd_buffer *expected, *actual;
    const struct blurd_rect *ignored; /* rectangles that are not compared */
    size_t ignored_count;
    /* A buffer to draw the diff in, or NULL: RGBA8, as wide as the wider picture and as high as the
     * higher. It gets the faded picture, with changes red and boxed, other differences yellow, and
     * ignored parts blue. */
    struct blurd_buffer *diff;
};

struct blurd_comparison {
    uint64_t changed_pixels;
    const struct blurd_rect *boxes; /* around the groups of changed pixels, from the top down */
    size_t box_count;
    /* These cover every difference, even one that is no change, where both pictures have a pixel.
     * Differences are in 8-bit levels. */
    uint64_t differing_pixels;
    double largest_difference, mean_squared_error;
};

/* Compares two pictures in the calling thread, with no request to the daemon. Fails with
 * BLURD_ERROR_BUFFER if a buffer is not as described above. The result and its boxes last until
 * blurd_comparison_destroy. */
struct blurd_comparison *blurd_compare(const struct blurd_compare_request *request,
                                       struct blurd_error *error);
void blurd_comparison_destroy(struct blurd_comparison *comparison);

/* A format and modifier of dma-buf that the daemon takes. */
struct blurd_dmabuf_layout {
    uint64_t modifier;
    uint32_t fourcc;
    bool readable, writable;
    bool direct; /* the GPU uses such a buffer in place; otherwise the daemon maps it */
};

struct blurd_info {
    const char *version;
    const char *backend; /* "gles" or "cpu" */
    const char *device;
    const char *socket; /* NULL for a private daemon */
    uint32_t protocol;
    uint32_t pid;
    /* Counts since the daemon started. A repeated request between buffers of pixels adds to
     * none. */
    uint64_t image_allocations, shader_compiles, buffer_mappings;
    const char *render_node; /* NULL where there is no GPU */
    size_t dmabuf_layout_count;
    const struct blurd_dmabuf_layout *dmabuf_layouts;
    /* Why the CPU does work that a GPU could: one line for all of it, or one for each method. */
    size_t cpu_reason_count;
    const char *const *cpu_reasons;
};

/* Asks the daemon about itself. The result is valid until the next blurd_get_info, or
 * blurd_disconnect. */
const struct blurd_info *blurd_get_info(struct blurd *blurd, struct blurd_error *error);

struct blurd_figure {
    const char *name; /* GROUP.NAME, as blurctl stats shows it */
    double value;
};

/* Asks for the daemon's statistics. The list ends with a NULL name, and is valid until the next
 * blurd_get_stats, or blurd_disconnect. */
const struct blurd_figure *blurd_get_stats(struct blurd *blurd, struct blurd_error *error);

/* Writing a file atomically: it appears complete or not at all. A file that it replaces keeps its
 * mode and, where that is allowed, its owner. A symbolic link is followed, and a pipe or a device
 * is written directly. */

struct blurd_new_file;

/* Opens a new file that is to appear at `path`. Fails with BLURD_ERROR_FILE. */
struct blurd_new_file *blurd_new_file_create(const char *path, struct blurd_error *error);
/* The fd to write to. blurd_new_file_destroy closes it; don't close it yourself. */
int blurd_new_file_fd(const struct blurd_new_file *file);
/* Usually NULL, since the file has no name until it is committed and a kill leaves nothing behind.
 * On a file system that cannot do that, such as NFS, this is the path of a hidden file for your
 * signal handler to unlink. The string lasts as long as `file`. */
const char *blurd_new_file_temporary_path(const struct blurd_new_file *file);
/* Flushes the file to its disk, and gives it its path. Call it once, and destroy the file
 * afterwards. Fails with BLURD_ERROR_FILE. */
bool blurd_new_file_commit(struct blurd_new_file *file, struct blurd_error *error);
/* Closes and frees the file, and discards what was written unless it was committed. Keeps errno. */
void blurd_new_file_destroy(struct blurd_new_file *file);

/* The library's version, as a static string. blurd_get_info has the daemon's. */
const char *blurd_version(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
