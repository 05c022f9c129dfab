/* The script of docs/lock-screens.md, on a headless sway with two screens, one of which is scaled
 * and turned. */
#include "support/screenshots.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUTS 2

static struct daemon reader;
static pid_t sway;

static struct picture capture(int output)
{
    shell(text("grim -t ppm -o HEADLESS-%d capture.ppm", output + 1));
    return picture_load(reader.blurd, "capture.ppm");
}

static bool shows(int output, struct picture expected)
{
    return screenshot_against(capture(output), expected).largest < 1.5;
}

static bool has_wallpaper(int output)
{
    struct picture now = capture(output);
    /* The sample's sky is red near its horizon. */
    bool is_red = picture_at(now, now.width / 2, now.height * 2 / 5)[0] > 0.4;
    picture_destroy(now);
    return is_red;
}

/* Sway refuses to run as root. */
static int start_sway(void **state)
{
    (void)state;
    shell(
        "rm -rf run; mkdir -m 777 run; chmod 755 .; cp \"$SOURCE\"/docs/images/sample.png .\n"
        "sed -n '/^#!/,/^swaylock/p' \"$SOURCE\"/docs/lock-screens.md >lock; chmod +x lock\n"
        "cat >config <<END\nxwayland disable\noutput * bg $PWD/sample.png stretch\n"
        "output HEADLESS-1 mode 640x400\noutput HEADLESS-2 mode 800x480 scale 2 transform 90\nEND");
    sway = process_start(
        text("%s env WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_HEADLESS_OUTPUTS=2 "
             "sway -c config >sway.log 2>&1",
             getuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups" : ""));
    wait_until(access("run/wayland-1", F_OK) == 0 && access("run/sway.sock", F_OK) == 0);
    for (int i = 0; i < OUTPUTS; i++)
        wait_until(has_wallpaper(i));
    return 0;
}

/* The locker ends with its compositor. */
static int stop_sway(void **state)
{
    (void)state;
    kill(sway, SIGTERM);
    waitpid(sway, NULL, 0);
    return 0;
}

static void each_screen_shows_its_own_frosted_picture(void **state)
{
    (void)state;
    struct picture expected[OUTPUTS];
    for (int i = 0; i < OUTPUTS; i++) {
        struct picture plain = capture(i);
        expected[i] =
            render(reader.blurd, plain, (struct recipe){"frost:30,brightness=0.8"}, STRAIGHT8);
        assert_true(picture_difference(expected[i], plain).psnr < 25);
        picture_destroy(plain);
    }
    shell("./lock >lock.log 2>&1 && ! ls run | grep '^lock' || ! cat lock.log");
    for (int i = 0; i < OUTPUTS; i++) {
        wait_until(shows(i, expected[i]));
        picture_destroy(expected[i]);
    }
}

static void it_locks_in_black_if_the_blur_fails(void **state)
{
    (void)state;
    shell("sed -i s/frost:/mistyped:/ lock; ./lock >lock.log 2>&1");
    for (int i = 0; i < OUTPUTS; i++) {
        struct picture now = capture(i), black = picture_flat(now.width, now.height, 0x000000ff);
        wait_until(shows(i, black));
        picture_destroy(black);
        picture_destroy(now);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_screen_shows_its_own_frosted_picture, start_sway,
                                        stop_sway),
        cmocka_unit_test_setup_teardown(it_locks_in_black_if_the_blur_fails, start_sway, stop_sway),
    };
    test_enter_sandbox();
    daemon_start(&reader, "blurd --backend cpu");
    char *folder = getcwd(NULL, 0);
    setenv("XDG_RUNTIME_DIR", text("%s/run", folder), 1);
    setenv("SWAYSOCK", text("%s/run/sway.sock", folder), 1);
    setenv("WAYLAND_DISPLAY", "wayland-1", 1);
    free(folder);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&reader);
    return failures;
}
