/* How daemons start, are found and end. */
#include "support/executors.h"

#include <signal.h>
#include <sys/wait.h>

/* Every process that a command starts inherits this variable, and can be found by it. */
#define MARK "export BLURD_TEST_MARK=\"$PWD\"; "
#define MARKED "grep -lszxF \"BLURD_TEST_MARK=$PWD\" /proc/[0-9]*/environ"

static bool marked_processes_are_gone(void)
{
    return !*shell(MARKED "; true");
}

static void a_live_socket_is_left_alone(void **state)
{
    const struct daemon *daemon = *state;
    expect_shell(1, "another program is listening", text("blurd --socket %s", daemon->socket));
    expect_shell(0, text("(pid %d)", daemon->pid),
                 text("blurctl --socket %s info", daemon->socket));
    expect_shell(0, "600", text("stat -c %%a %s", daemon->socket));
}

static void a_stale_socket_is_replaced(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu");
    blurd_disconnect(daemon.blurd);
    kill(daemon.pid, SIGKILL);
    waitpid(daemon.pid, NULL, 0);
    shell(text("test -S %s", daemon.socket));
    daemon_start(&daemon, "blurd --backend cpu");
    daemon_stop(&daemon);
}

static void another_file_is_never_replaced(void **state)
{
    (void)state;
    expect_shell(1, "is not a socket", "echo precious > notes && blurd --socket notes");
    expect_shell(0, "precious", "cat notes");
}

static void wrong_options_are_refused(void **state)
{
    (void)state;
    expect_shell(2, "auto, gles or cpu", "blurd --backend vulkan");
    expect_shell(2, "--threads takes a number", "blurd --threads 0");
    expect_shell(1, "no EGL device is \"99\"", "blurd --device 99");
    expect_shell(1, "cannot listen on no/such/folder", "blurd --socket no/such/folder");
}

static void sockets_are_found_in_the_documented_order(void **state)
{
    (void)state;
    struct daemon usual = {.socket = "blurd.sock"}, named = {0};
    expect_shell(0, "private", "blurctl info");
    daemon_start(&usual, "blurd --backend cpu");
    daemon_start(&named, "blurd --backend cpu");
    expect_shell(0, text("(pid %d)", usual.pid), "blurctl info");
    expect_shell(0, text("(pid %d)", named.pid),
                 text("BLURD_SOCKET=%s blurctl info", named.socket));
    expect_shell(0, text("(pid %d)", usual.pid),
                 text("BLURD_SOCKET=%s blurctl --socket blurd.sock info", named.socket));
    expect_shell(0, "private", "blurctl --backend cpu info");
    expect_shell(1, "no daemon answers at missing.sock", "BLURD_SOCKET=missing.sock blurctl info");
    daemon_stop(&usual);
    daemon_stop(&named);
}

static void auto_takes_the_cpu_where_there_is_no_driver(void **state)
{
    (void)state;
    expect_shell(0, "backend:  cpu", "__EGL_VENDOR_LIBRARY_FILENAMES=/none blurctl info");
    expect_shell(1, "no EGL driver",
                 "__EGL_VENDOR_LIBRARY_FILENAMES=/none blurctl --backend gles info");
}

static void raw_pixels_work_without_the_codec_worker(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    shell("mkdir alone && cp \"$BUILD\"/bin/blurd alone/");
    daemon_start(&daemon, "alone/blurd --backend cpu");
    expect_shell(1, "blurd-codec, which is not installed",
                 text("blurctl --socket %s apply sample.png out.png", daemon.socket));
    struct picture flat = picture_flat(20, 10, 0x336699ff);
    struct picture output =
        render(daemon.blurd, flat, (struct recipe){.effects = "box:radius=3"}, STRAIGHT8);
    assert_close(output, flat, 0, "box");
    picture_destroy(output);
    picture_destroy(flat);
    daemon_stop(&daemon);
}

static void thirty_two_private_daemons_leave_nothing(void **state)
{
    (void)state;
    shell(MARK "mkdir many && cd many && unset ${!MESA_*} && export HOME=$PWD TMPDIR=$PWD "
               "XDG_RUNTIME_DIR=$PWD && "
               "seq 32 | xargs -P32 -I{} blurctl apply ../sample.png {}.png motion:length=40");
    assert_true(marked_processes_are_gone());
    assert_string_equal(shell("ls -A many | wc -l; md5sum many/* | cut -c-32 | uniq | wc -l"),
                        "32\n1\n");
}

static void a_killed_blurctl_leaves_nothing(void **state)
{
    (void)state;
    shell("mkdir killed");
    int killed = 0;
    for (int trial = 0; trial < 8; trial++) {
        killed += *shell(text(MARK "blurctl --backend %s apply sample.png killed/out.png "
                                   "pad:size=1500 spin:angle=90 spin:angle=90 spin:angle=90 & "
                                   "sleep %g; kill -9 $!; wait $! 2>/dev/null; echo $?",
                              trial % 2 ? "gles" : "cpu", 0.01 + 0.04 * trial)) == '1';
        wait_until(marked_processes_are_gone());
        assert_string_equal(shell("ls -A killed"), "");
    }
    assert_int_equal(killed, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        daemon_test(a_live_socket_is_left_alone),
        cmocka_unit_test(a_stale_socket_is_replaced),
        cmocka_unit_test(another_file_is_never_replaced),
        cmocka_unit_test(wrong_options_are_refused),
        cmocka_unit_test(sockets_are_found_in_the_documented_order),
        cmocka_unit_test(auto_takes_the_cpu_where_there_is_no_driver),
        cmocka_unit_test(raw_pixels_work_without_the_codec_worker),
        cmocka_unit_test(thirty_two_private_daemons_leave_nothing),
        cmocka_unit_test(a_killed_blurctl_leaves_nothing),
    };
    test_enter_sandbox();
    shell("cp \"$SOURCE\"/docs/images/sample.png .");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
