/* Workers, GPUs and daemons that fail, and what is left working. */
#include "support/figures.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define APPLY "blurctl apply in.png out.png"

static struct blurd_error error;

static void a_worker_that_crashes_or_hangs_fails_one_request(void **state)
{
    (void)state;
    struct daemon daemon = {.socket = "blurd.sock"};
    daemon_start(&daemon, "blurd --backend cpu --threads 1 --limit codec-time=4");
    shell(APPLY);
    pid_t worker = process_child(daemon.pid);
    const char *status = shell(text("cat /proc/%d/status", worker));
    assert_contains(status, "Seccomp:\t2");
    assert_contains(status, "NoNewPrivs:\t1");
    kill(worker, SIGSTOP);
    expect_shell(1, "(--limit codec-time)", APPLY);
    shell(APPLY);

    worker = process_child(daemon.pid);
    kill(worker, SIGSTOP);
    pid_t client = process_start(APPLY " 2>said");
    wait_until(figure(daemon.blurd, "requests.in_flight") == 1);
    assert_done(render_square(daemon.blurd, 9, "box:radius=1", &error));
    kill(worker, SIGKILL);
    waitpid(client, NULL, 0);
    shell("grep 'blurd-codec died' said && " APPLY);
    assert_int_equal(figure(daemon.blurd, "daemon.codec_failures"), 2);
    kill(process_child(daemon.pid), SIGSTOP);
    daemon_stop(&daemon);
}

/* Returns the first byte of the mean of this frame and the one before. */
static int trail(struct blurd *blurd, struct blurd_request *request, int level)
{
    memset(blurd_buffer_data(request->input), level, blurd_buffer_size(request->input));
    return blurd_run(blurd, request, &error) ? *(uint8_t *)blurd_buffer_data(request->output) : -1;
}

static struct blurd_request trail_request(struct blurd *blurd)
{
    return (struct blurd_request){sizeof(struct blurd_request),
                                  blurd_chain_parse("trail:frames=2", NULL),
                                  square_buffer(blurd, 9), square_buffer(blurd, 9),
                                  .stream = blurd_stream_create(blurd, NULL)};
}

static void free_request(struct blurd_request request)
{
    blurd_chain_destroy((struct blurd_chain *)request.chain);
    blurd_buffer_destroy(request.input);
    blurd_buffer_destroy(request.output);
    blurd_stream_destroy(request.stream);
}

static void a_lost_context_is_rebuilt_or_else_the_cpu_takes_over(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, FAULTY_GPU "blurd --backend gles --shaders fragment 2>log");
    struct blurd_request request = trail_request(daemon.blurd);
    for (int gone = 0; gone < 2; gone++) {
        assert_true(trail(daemon.blurd, &request, 200) >= 0);
        shell(gone ? "touch gpu-resets gpu-is-gone" : "touch gpu-resets");
        assert_refused(trail(daemon.blurd, &request, 100) >= 0, BLURD_ERROR_BUSY, "GPU was reset");
        assert_int_equal(trail(daemon.blurd, &request, 100), 100);
        assert_int_equal(trail(daemon.blurd, &request, 50), 75);
        assert_string_equal(blurd_get_info(daemon.blurd, NULL)->backend, gone ? "cpu" : "gles");
        expect_shell(0, gone ? "falling back to the CPU" : "has been rebuilt", "cat log");
    }
    assert_int_equal(figure(daemon.blurd, "daemon.gpu_resets"), 2);
    free_request(request);
    daemon_stop(&daemon);
    shell("rm gpu-is-gone");
}

/* Whether the word comes within a second of the last message. */
static bool hears(int socket, const char *word)
{
    for (char said[256] = ""; recv(socket, said, sizeof said - 1, 0) > 0;
         memset(said, 0, sizeof said)) {
        if (strstr(said, word))
            return true;
    }
    return false;
}

static void the_watchdog_starves_while_rendering_is_stuck(void **state)
{
    (void)state;
    int manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {AF_UNIX, "manager"};
    assert_int_equal(bind(manager, (struct sockaddr *)&address, sizeof address), 0);
    setsockopt(manager, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1},
               sizeof(struct timeval));
    struct daemon daemon = {0};
    daemon_start(
        &daemon, FAULTY_GPU
        "NOTIFY_SOCKET=$PWD/manager WATCHDOG_USEC=800000 blurd --backend gles --shaders fragment");
    assert_true(hears(manager, "READY=1"));
    wait_until(hears(manager, "WATCHDOG=1"));
    shell("touch gpu-hangs");
    pid_t client = process_start(text("blurctl --socket %s apply in.png out.png", daemon.socket));
    wait_until(!hears(manager, "WATCHDOG=1"));
    assert_int_equal(figure(daemon.blurd, "requests.in_flight"), 1);
    shell("rm gpu-hangs");
    wait_until(hears(manager, "WATCHDOG=1"));
    waitpid(client, NULL, 0);
    close(manager);
    daemon_stop(&daemon);
}

static void running_out_of_fds_or_memory_fails_the_request(void **state)
{
    const struct daemon *daemon = *state;
    struct rlimit usual;
    prlimit(daemon->pid, RLIMIT_NOFILE, NULL, &usual);
    prlimit(daemon->pid, RLIMIT_NOFILE, &(struct rlimit){3, usual.rlim_max}, NULL);
    assert_refused(render_square(daemon->blurd, 9, "box:radius=1", &error), BLURD_ERROR_RESOURCES,
                   "file descriptors");
    prlimit(daemon->pid, RLIMIT_NOFILE, &usual, NULL);
#ifndef BLURD_ASAN
    rlim_t used = strtoull(
        shell(text("awk '/VmData/ { print $2 * 1024 }' /proc/%d/status", daemon->pid)), NULL, 10);
    prlimit(daemon->pid, RLIMIT_DATA, &(struct rlimit){used + (8 << 20), RLIM_INFINITY}, NULL);
    assert_refused(render_square(daemon->blurd, 3000, "spin:angle=40", &error),
                   BLURD_ERROR_RESOURCES, "no memory");
    expect_shell(1, "(--limit codec-memory)",
                 "vips black turned.jpg 9000 9000 && exiftool -q -n -Orientation=6 turned.jpg && "
                 "BLURD_LIMITS=codec-memory=50 blurctl apply turned.jpg out.png");
#endif
    assert_done(render_square(daemon->blurd, 9, "box:radius=1", &error));
}

static void a_killed_daemon_is_reported_and_can_be_reached_again(void **state)
{
    struct daemon *daemon = *state;
    for (int private = 0; private < 2; private ++) {
        struct blurd *blurd =
            private ? blurd_connect(&(struct blurd_options){sizeof(struct blurd_options),
                                                            .daemon = BLURD_DAEMON_PRIVATE},
                                    &error)
                    : daemon_connect(daemon);
        struct blurd_request request = trail_request(blurd);
        assert_int_equal(trail(blurd, &request, 200), 200);
        pid_t pid = (pid_t)blurd_get_info(blurd, NULL)->pid;
        int fd = blurd_fd(blurd);
        struct outcomes outcomes = {0};
        daemon_freeze(&(struct daemon){.pid = pid});
        assert_done(blurd_submit(blurd, &request, count_outcome, &outcomes, &error));
        kill(pid, SIGKILL);
        await_outcomes(blurd, &outcomes, 1);
        assert_int_equal(outcomes.codes[BLURD_ERROR_DISCONNECTED], 1);
        if (!private) {
            waitpid(pid, NULL, 0);
            assert_refused(blurd_reconnect(blurd, &error), BLURD_ERROR_NO_DAEMON,
                           "no daemon answers");
            blurd_disconnect(daemon->blurd);
            daemon_start(daemon, "blurd --backend cpu");
        }
        assert_done(blurd_reconnect(blurd, &error));
        assert_int_equal(blurd_fd(blurd), fd);
        assert_int_equal(trail(blurd, &request, 100), 100);
        free_request(request);
        blurd_disconnect(blurd);
    }
}

static void a_client_s_text_stays_on_its_line(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu --verbose 2>log");
    assert_false(render_square(daemon.blurd, 9, "box:radius=1\nblurd\\: forged\033[2J", &error));
    daemon_stop(&daemon);
    assert_string_equal(shell("grep -c . log; grep -c 'client.*1?blurd: forged?' log"), "2\n1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_that_crashes_or_hangs_fails_one_request),
        cmocka_unit_test(a_lost_context_is_rebuilt_or_else_the_cpu_takes_over),
        cmocka_unit_test(the_watchdog_starves_while_rendering_is_stuck),
        daemon_test(running_out_of_fds_or_memory_fails_the_request),
        daemon_test(a_killed_daemon_is_reported_and_can_be_reached_again),
        cmocka_unit_test(a_client_s_text_stays_on_its_line),
    };
    test_enter_sandbox();
    shell("cp \"$SOURCE\"/docs/images/sample.png in.png");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
