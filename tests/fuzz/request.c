/* The input is one request. It goes over a socket to a real connection, after a Hello and two small
 * buffers, and is rendered on the CPU. It has to get a reply, and leave nothing behind. */
#include "blurd.pb-c.h"
#include "fuzz/fuzz.h"
#include "image/shm.h"
#include "server/connection.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define SIDE 24

static struct renderer renderer;
static struct connection_set set;

static void on_closed(struct connection_set *unused)
{
    (void)unused;
}

static void start(void)
{
    struct error error;
    limits_parse("pixels=1,work=2,memory=256", &error);
    limits_fit(0);
    renderer.loop = uv_default_loop();
    renderer.runner = runner_create(
        renderer.loop, &(struct backend_options){BACKEND_CPU, .threads = 1}, false, &error);
    renderer.codecs = codec_pool_create(renderer.loop, 1, &error);
    admission_init(&renderer.admission, renderer.loop);
    planner_init(&renderer.planner, renderer.loop);
    set =
        (struct connection_set){.loop = renderer.loop, .renderer = &renderer, .closed = on_closed};
}

static void send_request(struct channel *channel, Blurd__Request request)
{
    request.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&blurd__request__descriptor);
    int memory = memfd_create("pixels", MFD_CLOEXEC);
    for (int i = 0; i < 2 * SIDE * SIDE; i += 64) {
        float values[64];
        for (int n = 0; n < COUNT_OF(values); n++)
            values[n] = (float)(i % 5) * 2.3F;
        if (write(memory, values, sizeof values) < 0)
            abort();
    }
    channel_send(channel, &request.base, &memory, 1);
    close(memory);
}

static void prepare(struct channel *channel)
{
    Blurd__Hello hello = BLURD__HELLO__INIT;
    hello.version = 1;
    send_request(channel, (Blurd__Request){
                              .id = 1, .body_case = BLURD__REQUEST__BODY_HELLO, .hello = &hello});
    for (uint32_t id = 1; id <= 2; id++) {
        Blurd__Pixels pixels = BLURD__PIXELS__INIT;
        pixels.width = pixels.height = SIDE;
        pixels.stride = 4 * SIDE * id;
        pixels.format = id == 1 ? BLURD__PIXEL_FORMAT__PIXEL_FORMAT_RGBA8
                                : BLURD__PIXEL_FORMAT__PIXEL_FORMAT_RG32F;
        Blurd__AddBuffer add = BLURD__ADD_BUFFER__INIT;
        add.buffer = id;
        add.content_case = BLURD__ADD_BUFFER__CONTENT_PIXELS;
        add.pixels = &pixels;
        send_request(channel, (Blurd__Request){.id = 1,
                                               .body_case = BLURD__REQUEST__BODY_ADD_BUFFER,
                                               .add_buffer = &add});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!renderer.loop)
        start();
    int ends[2];
    if (!size || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) < 0)
        return 0;
    struct channel channel;
    channel_init(&channel, ends[0]);
    prepare(&channel);
    Blurd__Request *request = blurd__request__unpack(NULL, size, data);
    if (request && request->id)
        send_request(&channel, *request);
    else
        send(channel.fd, data, size, 0);
    protobuf_c_message_free_unpacked((ProtobufCMessage *)request, NULL);
    shutdown(channel.fd, SHUT_WR);

    connection_open(&set, ends[1]);
    while (!LIST_EMPTY(&set.all))
        uv_run(renderer.loop, UV_RUN_ONCE);
    int replies = 0;
    for (char byte; recv(channel.fd, &byte, 1, 0) > 0;)
        replies++;
    channel_finish(&channel);
    if (replies != 4 || memory_held())
        abort();
    return 0;
}
