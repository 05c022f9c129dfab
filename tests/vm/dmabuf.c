/* Real dma-bufs, made as dumb buffers, read and written by both executors. */
#include "reference/yuv.h"
#include "support/executors.h"

#include <drm.h>
#include <drm_fourcc.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/dma-buf.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define WIDTH 70
#define HEIGHT 45

/* The vgem driver's own two calls, which put a fence on a buffer and signal it. */
struct vgem_attach {
    uint32_t handle, flags, fence, padding;
};
#define VGEM_ATTACH DRM_IOWR(DRM_COMMAND_BASE + 1, struct vgem_attach)
#define VGEM_SIGNAL DRM_IOW(DRM_COMMAND_BASE + 2, uint64_t)
#define VGEM_WRITES 1

static int card = -1;
static const char *card_path;
static struct daemon daemons[2]; /* cpu, gles */
static struct picture sample;

struct shared {
    uint32_t handle;
    int fd;
    size_t size;
    void *memory;
    struct blurd_layout layout;
    struct blurd_buffer *buffer;
};

/* A dumb buffer of `rows` rows, each of `stride` bytes. */
static struct shared allocate(uint32_t stride, uint32_t rows, struct blurd_layout layout)
{
    struct shared shared = {.layout = layout};
    struct drm_mode_create_dumb dumb = {.width = stride / 4, .height = rows, .bpp = 32};
    assert_int_equal(ioctl(card, DRM_IOCTL_MODE_CREATE_DUMB, &dumb), 0);
    struct drm_prime_handle prime = {.handle = dumb.handle, .flags = DRM_CLOEXEC | DRM_RDWR};
    assert_int_equal(ioctl(card, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime), 0);
    shared.handle = dumb.handle;
    shared.fd = prime.fd;
    shared.size = dumb.size;
    shared.layout.stride = dumb.pitch;
    shared.memory = mmap(NULL, dumb.size, PROT_READ | PROT_WRITE, MAP_SHARED, prime.fd, 0);
    assert_ptr_not_equal(shared.memory, MAP_FAILED);
    return shared;
}

static struct shared share(struct blurd *blurd, uint32_t fourcc, bool flipped, uint64_t modifier)
{
    struct blurd_error error;
    struct blurd_layout layout = {.width = WIDTH, .height = HEIGHT, .flipped = flipped};
    assert_done(blurd_layout_set_fourcc(&layout, fourcc, &error));
    struct shared shared = allocate(128 * (uint32_t)picture_pixel_size(layout.format), 64, layout);
    struct blurd_dmabuf dmabuf = {.size = sizeof dmabuf,
                                  .width = WIDTH,
                                  .height = HEIGHT,
                                  .fourcc = fourcc,
                                  .modifier = modifier,
                                  .plane_count = 1,
                                  .fds = {shared.fd},
                                  .strides = {shared.layout.stride},
                                  .flipped = flipped};
    assert_done(shared.buffer = blurd_buffer_import_dmabuf(blurd, &dmabuf, &error));
    return shared;
}

/* As a decoder has them: the planes in one buffer, with unused rows between. */
static struct shared share_planes(struct blurd *blurd, uint32_t fourcc, uint32_t planes)
{
    struct blurd_error error;
    struct blurd_layout layout = {sizeof layout, WIDTH, HEIGHT,
                                  .colour = {.matrix = BLURD_MATRIX_BT601}};
    assert_done(blurd_layout_set_fourcc(&layout, fourcc, &error));
    struct shared shared = allocate(256, 64 * planes, layout);
    struct blurd_dmabuf dmabuf = {
        sizeof dmabuf,          WIDTH, HEIGHT, .fourcc = fourcc, .plane_count = planes,
        .colour = layout.colour};
    for (uint32_t i = 0; i < planes; i++) {
        dmabuf.fds[i] = shared.fd;
        dmabuf.strides[i] = shared.layout.stride;
        dmabuf.offsets[i] = i * 64 * shared.layout.stride;
        if (i > 0)
            shared.layout.more_planes[i - 1] =
                (struct blurd_plane){dmabuf.offsets[i], dmabuf.strides[i]};
    }
    assert_done(shared.buffer = blurd_buffer_import_dmabuf(blurd, &dmabuf, &error));
    return shared;
}

static void unshare_buffer(struct shared *shared)
{
    blurd_buffer_destroy(shared->buffer);
    munmap(shared->memory, shared->size);
    close(shared->fd);
    ioctl(card, DRM_IOCTL_MODE_DESTROY_DUMB, &(struct drm_mode_destroy_dumb){shared->handle});
}

static void assert_holds(const struct shared *shared, struct recipe recipe, const char *what)
{
    struct picture expected = reference_apply(sample, recipe),
                   actual = picture_read(&shared->layout, shared->memory);
    assert_close(actual, expected, 1.5, what);
    picture_destroy(expected);
    picture_destroy(actual);
}

static const struct blurd_dmabuf_layout *find_linear(struct blurd *blurd, uint32_t fourcc)
{
    const struct blurd_info *info = blurd_get_info(blurd, NULL);
    for (size_t i = 0; i < info->dmabuf_layout_count; i++) {
        if (info->dmabuf_layouts[i].fourcc == fourcc &&
            info->dmabuf_layouts[i].modifier == DRM_FORMAT_MOD_LINEAR)
            return &info->dmabuf_layouts[i];
    }
    return NULL;
}

static void a_map_and_a_depth_may_be_dma_bufs(void **state)
{
    (void)state;
    struct blurd_error error;
    struct picture map = picture_create(WIDTH, HEIGHT);
    for (int i = 0; i < picture_area(map); i++)
        memcpy(picture_at(map, i, 0), (float[]){i < picture_area(map) / 3 ? 0 : 6, 0, 0, 1},
               4 * sizeof(float));
    struct recipe recipe = {"velocity:map=f0,method=smear", .images = &map};
    for (int i = 0; i < 4; i++) {
        struct blurd *blurd = daemons[i % 2].blurd;
        struct shared vectors =
            share(blurd, DRM_FORMAT_ABGR16161616F, i / 2, DRM_FORMAT_MOD_LINEAR);
        picture_write(map, &vectors.layout, vectors.memory);
        struct blurd_chain *chain = blurd_chain_parse("velocity:method=smear", &error);
        assert_done(blurd_chain_set_buffer(chain, 0, "map", vectors.buffer, &error));
        assert_done(blurd_chain_set_buffer(chain, 0, "depth", vectors.buffer, &error));
        struct picture actual = render_chain(blurd, sample, chain, NULL, STRAIGHT8),
                       expected = reference_apply(sample, recipe);
        assert_true(picture_difference(actual, expected).psnr > 45);
        picture_destroy(actual);
        picture_destroy(expected);
        blurd_chain_destroy(chain);
        unshare_buffer(&vectors);
    }
    picture_destroy(map);
}

static void without_gles_3_1_the_cpu_takes_linear_dma_bufs(void **state)
{
    (void)state;
    struct blurd_error error;
    struct daemon old = {0};
    daemon_start(&old, "env MESA_GLES_VERSION_OVERRIDE=3.0 blurd --backend gles");
    struct picture map = picture_flat(WIDTH, HEIGHT, 0xff0000ff);
    struct recipe recipe = {"velocity:map=f0,scale=9", .images = &map};
    struct picture expected = render(daemons[0].blurd, sample, recipe, PREMULTIPLIED8);
    struct shared frame = share(old.blurd, DRM_FORMAT_ABGR8888, false, DRM_FORMAT_MOD_LINEAR);
    picture_write(sample, &frame.layout, frame.memory);
    struct blurd_chain *chain = recipe_chain(old.blurd, recipe);
    struct blurd_request request = {sizeof request, chain, frame.buffer, frame.buffer};
    assert_done(blurd_run(old.blurd, &request, &error));
    struct picture actual = picture_read(&frame.layout, frame.memory);
    assert_close(actual, expected, 1.5, recipe.effects);
    picture_destroy(actual);
    picture_destroy(expected);
    picture_destroy(map);
    blurd_chain_destroy(chain);
    unshare_buffer(&frame);
    daemon_stop(&old);
}

static void every_format_is_read_and_written_either_way_up(void **state)
{
    (void)state;
    static const uint32_t formats[] = {
        DRM_FORMAT_ARGB8888,      DRM_FORMAT_XRGB8888,      DRM_FORMAT_ABGR8888,
        DRM_FORMAT_XBGR8888,      DRM_FORMAT_ARGB2101010,   DRM_FORMAT_XRGB2101010,
        DRM_FORMAT_ABGR2101010,   DRM_FORMAT_XBGR2101010,   DRM_FORMAT_ARGB16161616F,
        DRM_FORMAT_XRGB16161616F, DRM_FORMAT_ABGR16161616F, DRM_FORMAT_XBGR16161616F};
    struct blurd_error error;
    struct recipe recipe = {"motion:length=6,angle=90,phase=0,samples=3"};
    for (int i = 0; i < 2 * COUNT_OF(formats); i++) {
        struct blurd *blurd = daemons[i % 2].blurd;
        int n = i / 2;
        const struct blurd_dmabuf_layout *layout = find_linear(blurd, formats[n]);
        assert_true(layout && layout->readable && layout->writable);
        print_message("%s %.4s %s\n", i % 2 ? "gles" : "cpu", (const char *)&formats[n],
                      layout->direct ? "direct" : "mapped");
        struct shared from = share(blurd, formats[n], n % 3 == 1, 0);
        struct shared to = share(blurd, formats[(n + 5) % COUNT_OF(formats)], n % 4 > 1, 0);
        picture_write(sample, &from.layout, from.memory);
        struct blurd_chain *chain = recipe_chain(blurd, recipe);
        assert_done(blurd_render(blurd, chain, from.buffer, to.buffer, &error));
        assert_holds(&to, recipe, text("format %d", n));
        blurd_chain_destroy(chain);
        unshare_buffer(&from);
        unshare_buffer(&to);
    }
}

static void yuv_planes_are_read_and_written(void **state)
{
    (void)state;
    static const uint32_t formats[] = {DRM_FORMAT_NV12, DRM_FORMAT_P010, DRM_FORMAT_YUV420};
    struct blurd_error error;
    struct recipe recipe = {"gaussian:sigma=3"};
    for (int i = 0; i < 2 * COUNT_OF(formats); i++) {
        struct blurd *blurd = daemons[i % 2].blurd;
        uint32_t fourcc = formats[i / 2], planes = fourcc == DRM_FORMAT_YUV420 ? 3 : 2;
        const struct blurd_dmabuf_layout *layout = find_linear(blurd, fourcc);
        assert_true(layout && layout->readable && layout->writable);
        struct shared from = share_planes(blurd, fourcc, planes),
                      to = share_planes(blurd, fourcc, planes);
        yuv_write(sample, &from.layout, from.memory, true);
        struct blurd_chain *chain = recipe_chain(blurd, recipe);
        assert_done(blurd_render(blurd, chain, from.buffer, to.buffer, &error));
        struct picture given = yuv_read(&from.layout, from.memory, true),
                       expected = reference_apply(given, recipe);
        yuv_write(expected, &from.layout, from.memory, true);
        double levels = yuv_difference(&from.layout, from.memory, to.memory, 8);
        print_message("%s %.4s %s: %.2f levels\n", i % 2 ? "gles" : "cpu", (const char *)&fourcc,
                      layout->direct ? "direct" : "mapped", levels);
        assert_true(levels <= 2);
        picture_destroy(given);
        picture_destroy(expected);
        blurd_chain_destroy(chain);
        unshare_buffer(&from);
        unshare_buffer(&to);
    }
}

static void a_buffer_is_imported_once_and_may_be_its_own_output(void **state)
{
    (void)state;
    struct blurd_error error;
    assert_true(find_linear(daemons[1].blurd, DRM_FORMAT_XRGB8888)->direct);
    for (int i = 0; i < 4; i++) {
        struct blurd *blurd = daemons[i % 2].blurd;
        struct recipe recipe = {"box:radius=2,region=10/5/30/20"};
        struct blurd_chain *chain = recipe_chain(blurd, recipe);
        struct shared frame = share(blurd, DRM_FORMAT_XRGB8888, i / 2, 0);
        uint64_t imports = blurd_get_info(blurd, &error)->buffer_mappings;
        for (int n = 0; n < 3; n++) {
            picture_write(sample, &frame.layout, frame.memory);
            assert_done(blurd_render(blurd, chain, frame.buffer, frame.buffer, &error));
            assert_holds(&frame, recipe, "in place");
        }
        assert_int_equal(blurd_get_info(blurd, &error)->buffer_mappings, imports + 1);
        unshare_buffer(&frame);
        blurd_chain_destroy(chain);
    }
}

static void an_unknown_modifier_is_refused(void **state)
{
    (void)state;
    struct blurd_error error;
    for (int i = 0; i < 2; i++) {
        struct shared tiled =
            share(daemons[i].blurd, DRM_FORMAT_XRGB8888, false, 0x7f00000000000001);
        assert_refused(blurd_render(daemons[i].blurd, NULL, tiled.buffer, tiled.buffer, &error),
                       BLURD_ERROR_UNSUPPORTED, "a linear one works");
        unshare_buffer(&tiled);
    }
}

static void keep_fence(void *user, const struct blurd_result *result)
{
    assert_null(result->error);
    *(int *)user = result->release_fence;
}

static void check_fences(struct blurd *blurd, bool explicit)
{
    struct blurd_error error;
    struct shared from = share(blurd, DRM_FORMAT_ARGB8888, false, 0),
                  to = share(blurd, DRM_FORMAT_ARGB8888, false, 0);
    struct shared spare = share(blurd, DRM_FORMAT_ARGB8888, false, 0);
    /* An explicit fence is put on another buffer, so that only the sync_file can hold the request.
     */
    const struct shared *fenced = explicit ? &spare : &from;
    struct vgem_attach attach = {fenced->handle, VGEM_WRITES};
    assert_int_equal(ioctl(card, VGEM_ATTACH, &attach), 0);
    struct dma_buf_export_sync_file export = {.flags = DMA_BUF_SYNC_READ};
    assert_int_equal(ioctl(fenced->fd, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &export), 0);

    struct blurd_request request = {.size = sizeof request,
                                    .input = from.buffer,
                                    .output = to.buffer,
                                    .fence_timeout_ms = 50,
                                    .acquire_fence = explicit ? &export.fd : NULL,
                                    .wants_release_fence = true};
    assert_refused(blurd_run(blurd, &request, &error), BLURD_ERROR_FENCE,
                   explicit ? "the acquire fence" : "a dma-buf's fence");
    int release = -2;
    request.fence_timeout_ms = 60000;
    assert_done(blurd_submit(blurd, &request, keep_fence, &release, &error));
    assert_done(blurd_get_info(blurd, &error));
    picture_write(sample, &from.layout, from.memory);
    assert_int_equal(release, -2);
    assert_int_equal(ioctl(card, VGEM_SIGNAL, &(uint64_t){attach.fence}), 0);

    wait_until(blurd_dispatch(blurd, NULL) && release != -2);
    assert_int_equal(poll(&(struct pollfd){release, POLLIN, 0}, 1, 30000), 1);
    assert_holds(&to, (struct recipe){""}, "after the fence");
    close(release);
    close(export.fd);
    unshare_buffer(&from);
    unshare_buffer(&to);
    unshare_buffer(&spare);
}

static void implicit_and_explicit_fences_are_kept(void **state)
{
    (void)state;
    char driver[8] = "";
    ioctl(card, DRM_IOCTL_VERSION,
          &(struct drm_version){.name = driver, .name_len = sizeof driver - 1});
    if (strcmp(driver, "vgem") != 0)
        skip();
    for (int i = 0; i < 4; i++)
        check_fences(daemons[i % 2].blurd, i / 2);
}

static void the_texture_example_gets_its_texture_back_blurred(void **state)
{
    (void)state;
    expect_shell(0, "0 85 170 255",
                 text("BLURD_SOCKET=%s blur-texture %s", daemons[1].socket, card_path));
}

static void the_daemons_exit_cleanly(void **state)
{
    (void)state;
    daemon_stop(&daemons[0]);
    daemon_stop(&daemons[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_is_read_and_written_either_way_up),
        cmocka_unit_test(yuv_planes_are_read_and_written),
        cmocka_unit_test(a_map_and_a_depth_may_be_dma_bufs),
        cmocka_unit_test(without_gles_3_1_the_cpu_takes_linear_dma_bufs),
        cmocka_unit_test(a_buffer_is_imported_once_and_may_be_its_own_output),
        cmocka_unit_test(an_unknown_modifier_is_refused),
        cmocka_unit_test(implicit_and_explicit_fences_are_kept),
        cmocka_unit_test(the_texture_example_gets_its_texture_back_blurred),
        cmocka_unit_test(the_daemons_exit_cleanly),
    };
    static glob_t cards;
    glob("/dev/dri/card*", 0, NULL, &cards);
    for (size_t i = 0; card < 0 && i < cards.gl_pathc; i++)
        card = open(card_path = cards.gl_pathv[i], O_RDWR | O_CLOEXEC);
    if (card < 0) {
        print_message("skipped: no DRM card can be opened\n");
        return 77;
    }
    test_enter_sandbox();
    sample = picture_sample(WIDTH, HEIGHT);
    daemon_start(&daemons[0], "blurd --backend cpu");
    daemon_start(&daemons[1], "blurd --backend gles");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
