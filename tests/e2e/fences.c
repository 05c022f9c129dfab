/* Explicit fences, with an eventfd for a sync_file. tests/vm/ has real ones. */
#include "support/executors.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct outcome {
    bool done;
    enum blurd_code code;
};

static void keep(void *user, const struct blurd_result *result)
{
    *(struct outcome *)user =
        (struct outcome){true, result->error ? result->error->code : BLURD_OK};
}

static struct blurd_request request_on(struct blurd *blurd, const int *fence, uint32_t timeout_ms)
{
    return (struct blurd_request){
        .size = sizeof(struct blurd_request),
        .input = blurd_buffer_create(blurd, 1, 1, BLURD_FORMAT_RGBA8, 0, NULL),
        .output = blurd_buffer_create(blurd, 1, 1, BLURD_FORMAT_RGBA8, 0, NULL),
        .acquire_fence = fence,
        .fence_timeout_ms = timeout_ms};
}

static void request_finish(struct blurd_request *request)
{
    blurd_buffer_destroy(request->input);
    blurd_buffer_destroy(request->output);
}

static void a_request_waits_for_its_fence_and_others_do_not(void **state)
{
    struct blurd *blurd = ((struct daemon *)*state)->blurd, *other = daemon_connect(*state);
    struct blurd_error error;
    int fence = eventfd(0, EFD_CLOEXEC);
    struct outcome outcome = {0};
    struct blurd_request waiting = request_on(blurd, &fence, 60000);
    assert_done(blurd_submit(blurd, &waiting, keep, &outcome, &error));
    for (int i = 0; i < 2; i++) {
        struct blurd_request free_to_go = request_on(i ? other : blurd, NULL, 0);
        assert_done(blurd_run(i ? other : blurd, &free_to_go, &error));
        request_finish(&free_to_go);
    }
    assert_false(outcome.done);

    *(uint32_t *)blurd_buffer_data(waiting.input) = 0xff123456;
    eventfd_write(fence, 1);
    wait_until(blurd_dispatch(blurd, NULL) && outcome.done);
    assert_int_equal(outcome.code, BLURD_OK);
    assert_int_equal(*(uint32_t *)blurd_buffer_data(waiting.output), 0xff123456);
    request_finish(&waiting);
    blurd_disconnect(other);
    close(fence);
}

static void a_fence_that_never_signals_times_out_and_leaks_nothing(void **state)
{
    const struct daemon *daemon = *state;
    struct blurd_error error;
    int fds = process_count_fds(daemon->pid), fence = eventfd(0, EFD_CLOEXEC);
    struct blurd *blurd = daemon_connect(daemon);
    struct blurd_request request = request_on(blurd, &fence, 40);
    assert_refused(blurd_run(blurd, &request, &error), BLURD_ERROR_FENCE,
                   "did not signal within 40 ms");
    request.fence_timeout_ms = 60000;
    struct outcome outcome = {0};
    assert_done(blurd_submit(blurd, &request, keep, &outcome, &error));
    assert_done(blurd_get_info(blurd, &error));
    request.acquire_fence = &(int){999};
    assert_refused(blurd_run(blurd, &request, &error), BLURD_ERROR_INVALID, "not open");
    blurd_disconnect(blurd);
    request_finish(&request);
    wait_until(process_count_fds(daemon->pid) == fds);
    close(fence);
}

static void what_is_no_dma_buf_is_refused(void **state)
{
    struct blurd *blurd = ((struct daemon *)*state)->blurd;
    struct blurd_error error;
    int fd = eventfd(0, EFD_CLOEXEC);
    struct blurd_dmabuf dmabuf = {.size = sizeof dmabuf,
                                  .width = 4,
                                  .height = 4,
                                  .fourcc = 0x34325241,
                                  .plane_count = 2,
                                  .fds = {fd, fd},
                                  .strides = {16}};
    struct blurd_buffer *buffer = blurd_buffer_import_dmabuf(blurd, &dmabuf, &error);
    assert_refused(blurd_render(blurd, NULL, buffer, buffer, &error), BLURD_ERROR_BUFFER,
                   "not a dma-buf");
    blurd_buffer_destroy(buffer);
    dmabuf.fourcc = 0x56595559;
    assert_refused(blurd_buffer_import_dmabuf(blurd, &dmabuf, &error), BLURD_ERROR_UNSUPPORTED,
                   "0x56595559");
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        daemon_test(a_request_waits_for_its_fence_and_others_do_not),
        daemon_test(a_fence_that_never_signals_times_out_and_leaks_nothing),
        daemon_test(what_is_no_dma_buf_is_refused),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
