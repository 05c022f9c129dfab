/* Draws into a GL texture, has the daemon blur it with no copy, and reads the texture that comes
 * back.
 *
 *     blur-texture [DRM-NODE]      by default, the daemon's own
 *
 * Both textures are allocated through GBM, which is what makes them shareable. To stay short, it
 * leaves cleaning up to the end of the process. */
#include <blurd_gl.h>

#include <blurd.h>
#include <fcntl.h>
#include <gbm.h>
#include <stdio.h>
#include <stdlib.h>

#define SIDE 64

static struct blurd_error error;

static void check(bool done, const char *why)
{
    if (done)
        return;
    fprintf(stderr, "blur-texture: %s\n", why);
    exit(EXIT_FAILURE);
}

/* Makes a texture, leaves it as the framebuffer, and returns the daemon's handle for it. */
static struct blurd_buffer *share_texture(struct blurd *blurd, struct gbm_device *gbm)
{
    struct gbm_bo *bo = gbm_bo_create(gbm, SIDE, SIDE, GBM_FORMAT_ARGB8888,
                                      GBM_BO_USE_RENDERING | GBM_BO_USE_LINEAR);
    check(bo, "GBM cannot allocate a buffer");
    struct blurd_dmabuf dmabuf = {
        .size = sizeof dmabuf,
        .width = SIDE,
        .height = SIDE,
        .fourcc = GBM_FORMAT_ARGB8888,
        .plane_count = 1,
        .fds = {gbm_bo_get_fd(bo)},
        .strides = {gbm_bo_get_stride(bo)},
        .flipped = true, /* GL draws the bottom row first */
    };
    const EGLAttrib attributes[] = {EGL_WIDTH,
                                    SIDE,
                                    EGL_HEIGHT,
                                    SIDE,
                                    EGL_LINUX_DRM_FOURCC_EXT,
                                    GBM_FORMAT_ARGB8888,
                                    EGL_DMA_BUF_PLANE0_FD_EXT,
                                    dmabuf.fds[0],
                                    EGL_DMA_BUF_PLANE0_OFFSET_EXT,
                                    0,
                                    EGL_DMA_BUF_PLANE0_PITCH_EXT,
                                    dmabuf.strides[0],
                                    EGL_NONE};
    EGLImage image = eglCreateImage(eglGetCurrentDisplay(), EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT,
                                    NULL, attributes);
    check(image, "EGL cannot import the buffer");

    GLuint texture, framebuffer;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    ((void (*)(GLenum, EGLImage))eglGetProcAddress("glEGLImageTargetTexture2DOES"))(GL_TEXTURE_2D,
                                                                                    image);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);

    struct blurd_buffer *buffer = blurd_buffer_import_dmabuf(blurd, &dmabuf, &error);
    check(buffer, error.message);
    return buffer;
}

int main(int argc, char **argv)
{
    struct blurd_options options = {.size = sizeof options, .daemon = BLURD_DAEMON_ANY};
    struct blurd *blurd = blurd_connect(&options, &error);
    const struct blurd_info *info = blurd ? blurd_get_info(blurd, &error) : NULL;
    check(info, error.message);
    const char *node = argc > 1 ? argv[1] : info->render_node;
    check(node, "the daemon has no GPU; name a DRM node");

    struct gbm_device *gbm = gbm_create_device(open(node, O_RDWR | O_CLOEXEC));
    check(gbm, "GBM cannot use that node");
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_GBM_KHR, gbm, NULL);
    check(eglInitialize(display, NULL, NULL), "EGL does not start");
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                          (const EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    check(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
          "there is no OpenGL ES 3");

    /* The input is black, with a white right half. */
    struct blurd_buffer *input = share_texture(blurd, gbm);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    glScissor(SIDE / 2, 0, SIDE / 2, SIDE);
    glClearColor(1, 1, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    int fence = blurd_gl_fence();

    struct blurd_buffer *output = share_texture(blurd, gbm);
    struct blurd_chain *chain = blurd_chain_parse("box:radius=1", &error);
    struct blurd_request request = {.size = sizeof request,
                                    .chain = chain,
                                    .input = input,
                                    .output = output,
                                    .acquire_fence = fence >= 0 ? &fence : NULL};
    check(chain && blurd_run(blurd, &request, &error), error.message);

    unsigned char edge[4][4];
    glReadPixels(SIDE / 2 - 2, 0, 4, 1, GL_RGBA, GL_UNSIGNED_BYTE, edge);
    printf("across the edge: %d %d %d %d\n", edge[0][0], edge[1][0], edge[2][0], edge[3][0]);
    blurd_disconnect(blurd);
    return EXIT_SUCCESS;
}
