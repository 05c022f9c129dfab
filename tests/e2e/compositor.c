/* The example compositor, headless, with weston-image as its client and grim to capture it. */
#include "support/screenshots.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PANEL "frost:sigma=14,saturation=1.4,tint=ffffff38,corner=20,region=40/570/1200/110"

static struct daemon reader, effects = {.socket = "blurd.sock"};
static struct picture plain, frosted;
static pid_t compositor, client;

static struct picture capture(void)
{
    shell("grim -l 0 capture.png");
    return picture_load(reader.blurd, "capture.png");
}

static struct difference capture_against(struct picture expected)
{
    return screenshot_against(capture(), expected);
}

static bool shows_the_window(void)
{
    picture_destroy(plain);
    plain = capture();
    /* The sample's sun, and a screen that has come to rest. */
    return picture_at(plain, 362, 500)[0] > 0.95 && capture_against(plain).largest == 0;
}

static void it_shows_a_client_with_no_daemon(void **state)
{
    (void)state;
    compositor =
        process_start("env WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_HEADLESS_OUTPUTS=1 "
                      "ASAN_OPTIONS=detect_leaks=0 blur-compositor 500");
    wait_until(access("wayland-0", F_OK) == 0);
    setenv("WAYLAND_DISPLAY", "wayland-0", 1);
    client = process_start("weston-image \"$SOURCE\"/docs/images/sample.png 2>/dev/null");
    wait_until(shows_the_window());
    frosted = reference_apply(plain, (struct recipe){PANEL});
    assert_true(picture_difference(frosted, plain).psnr < 30);
}

static void it_frosts_its_panel_once_there_is_a_daemon(void **state)
{
    (void)state;
    daemon_start(&effects, "blurd --backend cpu");
    wait_until(capture_against(frosted).psnr > 55);
}

static void a_signal_shakes_it_and_it_settles(void **state)
{
    (void)state;
    wait_until(kill(compositor, SIGUSR1) == 0 && capture_against(frosted).psnr < 22);
    wait_until(capture_against(frosted).psnr > 55);
}

static void it_shows_plain_frames_while_the_daemon_is_stopped(void **state)
{
    (void)state;
    daemon_freeze(&effects);
    wait_until(capture_against(plain).largest == 0);
    kill(effects.pid, SIGCONT);
    wait_until(capture_against(frosted).psnr > 55);
    shell("blurctl stats | grep 'frames.missed  *[1-9]'");
}

static void it_outlives_the_daemon_and_finds_the_next(void **state)
{
    (void)state;
    kill(effects.pid, SIGKILL);
    waitpid(effects.pid, NULL, 0);
    blurd_disconnect(effects.blurd);
    wait_until(capture_against(plain).largest == 0);
    daemon_start(&effects, "blurd --backend gles");
    wait_until(capture_against(frosted).psnr > 55);
}

static void it_exits_cleanly(void **state)
{
    (void)state;
    int status;
    kill(client, SIGKILL);
    kill(compositor, SIGTERM);
    assert_int_equal(waitpid(compositor, &status, 0), compositor);
    assert_int_equal(status, 0);
    daemon_stop(&effects);
    daemon_stop(&reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_shows_a_client_with_no_daemon),
        cmocka_unit_test(it_frosts_its_panel_once_there_is_a_daemon),
        cmocka_unit_test(a_signal_shakes_it_and_it_settles),
        cmocka_unit_test(it_shows_plain_frames_while_the_daemon_is_stopped),
        cmocka_unit_test(it_outlives_the_daemon_and_finds_the_next),
        cmocka_unit_test(it_exits_cleanly),
    };
    test_enter_sandbox();
    daemon_start(&reader, "blurd --backend cpu");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
