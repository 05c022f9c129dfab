/* The Weston module, with Weston's own clients and screenshots. It runs under Xvfb, with two
 * outputs of one size in pixels, of which the second has a scale of 2. Given "drm", it takes the
 * one output of a DRM device instead, and so dma-bufs. */
#include "support/figures.h"
#include "support/screenshots.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PANEL_HEIGHT 32

static struct daemon reader, effects = {.socket = "blurd.sock"};
static struct picture plain, frosted;
static pid_t weston, screen;
static int output_count = 2;
static const char *host;

static struct picture capture(void)
{
    shell("rm -f wayland-screenshot*; weston-screenshooter && mv wayland-screenshot*.png "
          "capture.png");
    return picture_load(reader.blurd, "capture.png");
}

static struct difference capture_against(struct picture expected)
{
    return screenshot_against(capture(), expected);
}

/* Applies effects to the part of a screenshot that one output shows. */
static void apply_to_output(struct picture picture, int output, const char *chain)
{
    int width = picture.width / output_count;
    struct picture part = picture_crop(picture, output * width, 0, width, picture.height);
    struct picture result = render(reader.blurd, part, (struct recipe){chain}, STRAIGHT8);
    for (int y = 0; y < picture.height; y++)
        memcpy(picture_at(picture, output * width, y), picture_at(result, 0, y),
               4 * (size_t)width * sizeof(float));
    picture_destroy(result);
    picture_destroy(part);
}

static bool has_come_to_rest(void)
{
    picture_destroy(plain);
    plain = capture();
    /* The sample's sky is red near its horizon. */
    bool has_background = true;
    for (int i = 0; i < output_count; i++)
        has_background &= picture_at(plain, (2 * i + 1) * plain.width / 2 / output_count,
                                     plain.height * 2 / 5)[0] > 0.3;
    return has_background && capture_against(plain).largest == 0;
}

static void it_draws_plainly_with_no_daemon(void **state)
{
    (void)state;
    shell(
        text("rm -f weston.log; cat >weston.ini <<END\n"
             "[core]\nmodules=$BUILD/lib/weston/blurd.so\nrequire-input=false\nidle-time=0\n"
             "[shell]\nbackground-image=$SOURCE/docs/images/sample.png\nbackground-type=scale\n"
             "panel-color=0x00000000\nclock-format=none\nstartup-animation=none\n"
             "close-animation=none\n[launcher]\nicon=clear.png\npath=/bin/true\n"
             "[output]\nname=X1\nmode=640x400\n[output]\nname=X2\nmode=320x200\nscale=2\n"
             "[blurd]\ndeadline=%d\npanel=frost:look=dark\nwindows=none\nshake=shake:0.9\n"
             "[blurd-window]\napp-id=org.freedesktop.weston.simple-egl\neffect=glass:3,corner=30\n"
             "END\nvips black clear.png 2 2 --bands 4",
             output_count == 1 ? 3000 : 500));
    weston = process_start(text("env DISPLAY=:$(cat display) XCURSOR_SIZE=1 "
                                "LD_PRELOAD=$BUILD/lib/libwritable-exports.so weston %s --debug "
                                "-c $PWD/weston.ini -S wayland-1 --log weston.log 2>/dev/null",
                                host));
    wait_until(access("wayland-1.shake", F_OK) == 0);
    wait_until(has_come_to_rest());
    picture_destroy(frosted);
    frosted = picture_copy(plain);
    for (int i = 0; i < output_count; i++)
        apply_to_output(frosted, i,
                        text("frost:look=dark,sigma=%d,region=0/0/100%%/%d", 24 * (i + 1),
                             PANEL_HEIGHT * (i + 1)));
    assert_true(picture_difference(frosted, plain).psnr < 40);
}

static void it_frosts_the_panels_and_then_rests(void **state)
{
    (void)state;
    daemon_start(&effects, "blurd --backend cpu");
    wait_until(capture_against(frosted).largest < 1.5);
    /* A screenshot repaints everything, and changes nothing. */
    double frames = figure(effects.blurd, "requests.total");
    for (int i = 0; i < 3; i++)
        assert_true(capture_against(frosted).largest < 1.5);
    assert_true(frames > 0 && figure(effects.blurd, "requests.total") == frames);
    if (output_count == 1)
        shell(text("grep -q dmabuf /proc/%d/maps && ! grep read-only weston.log", effects.pid));
}

static void end(pid_t client)
{
    kill(client, SIGKILL);
    waitpid(client, NULL, 0);
}

static bool is_shaking(void)
{
    struct picture now = capture();
    bool all_move = true;
    for (int i = 0; i < output_count; i++) {
        int width = now.width / output_count;
        struct picture a = picture_crop(now, i * width, 0, width, now.height),
                       b = picture_crop(frosted, i * width, 0, width, now.height);
        all_move &= picture_difference(a, b).psnr < 24 && picture_difference(a, b).psnr > 10;
        picture_destroy(a);
        picture_destroy(b);
    }
    picture_destroy(now);
    return all_move;
}

static void it_shakes_on_request_and_settles(void **state)
{
    (void)state;
    pid_t shaker = process_start("bash -c 'while echo 1 >wayland-1.shake; do sleep .2; done'");
    wait_until(is_shaking());
    end(shaker);
    wait_until(capture_against(frosted).largest < 1.5);
    shell(
        "echo hard >wayland-1.shake; until grep -q 'takes a number' weston.log; do sleep .1; done");
}

/* What a maximised weston-simple-egl makes of a backdrop: half of it, but for a circle in which its
 * triangle turns, and its top rows, which see the panel's backdrop. It is on the output that is
 * darker in `shown`. */
static struct picture under_the_window(struct picture backdrop, struct picture shown,
                                       bool has_glass)
{
    int width = shown.width / output_count, row = shown.height * 2 / 5;
    int output = picture_at(shown, 2, row)[0] > 0.75 * picture_at(plain, 2, row)[0];
    int scale = output + 1, top = PANEL_HEIGHT * scale;
    struct picture expected = picture_copy(backdrop);
    if (has_glass)
        apply_to_output(expected, output % output_count,
                        text("glass:%d,bevel=%d,thickness=%d,corner=%d,region=0/%d/%d/%d",
                             3 * scale, 24 * scale, 32 * scale, 30 * scale, top, width,
                             shown.height - top));
    for (int i = 0; i < picture_area(expected); i++) {
        int x = i % expected.width - output * width, y = i / expected.width - top;
        bool is_known = x >= 0 && x < width && y >= 12 * scale &&
                        (abs(2 * x - width) > 0.55 * width ||
                         abs(2 * y - (shown.height - top)) > 0.6 * (shown.height - top));
        for (int c = 0; c < 4; c++)
            expected.values[4 * i + c] *= !is_known ? NAN : c < 3 ? 0.5F : 1;
    }
    return expected;
}

static bool shows_the_window(bool has_glass)
{
    struct picture shown = capture(), expected = under_the_window(plain, shown, has_glass);
    double psnr = picture_difference(shown, expected).psnr;
    picture_destroy(shown);
    picture_destroy(expected);
    return psnr > 45;
}

/* The ball's window is too narrow to darken both sides of an output. */
static bool has_darkened_an_output(void)
{
    struct picture now = capture();
    int width = now.width / output_count, row = now.height * 2 / 5;
    bool is_dark[2] = {true, true};
    for (int i = 0; i < 2 * output_count; i++) {
        int x = i / 2 * width + (i % 2 ? width - 3 : 2);
        is_dark[i / 2] &= picture_at(now, x, row)[0] < 0.75 * picture_at(plain, x, row)[0];
    }
    picture_destroy(now);
    return is_dark[0] || is_dark[output_count - 1];
}

/* A ball moves about under the glass for a while, and nothing of its way may be left. */
static void glass_follows_what_moves_behind_a_window(void **state)
{
    (void)state;
    pid_t ball = process_start("weston-simple-damage --width=300 --height=160 2>/dev/null");
    wait_until(capture_against(frosted).psnr < 40);
    pid_t window = process_start("weston-simple-egl -m >/dev/null 2>&1");
    wait_until(has_darkened_an_output());
    double frames = figure(effects.blurd, "requests.total");
    wait_until(figure(effects.blurd, "requests.total") > frames + (output_count == 1 ? 8 : 40));
    kill(ball, SIGSTOP);
    kill(window, SIGSTOP);
    struct picture shown = capture();
    for (; capture_against(shown).largest > 0; shown = capture())
        picture_destroy(shown);
    end(window);
    wait_until(capture_against(shown).psnr < 25);
    struct picture backdrop = capture(), expected = under_the_window(backdrop, shown, true);
    struct difference difference = picture_difference(shown, expected);
    print_message("%.1f dB, and %.1f levels at most\n", difference.psnr, difference.largest);
    assert_true(difference.largest < 3);
    picture_destroy(expected);
    picture_destroy(backdrop);
    picture_destroy(shown);
    end(ball);
    wait_until(capture_against(frosted).largest < 1.5);
}

static void it_draws_plainly_while_the_daemon_is_late_or_dead(void **state)
{
    (void)state;
    daemon_freeze(&effects);
    pid_t window = process_start("weston-simple-egl -m >/dev/null 2>&1");
    wait_until(shows_the_window(false));
    kill(effects.pid, SIGCONT);
    wait_until(shows_the_window(true));
    assert_true(figure(effects.blurd, "frames.missed") > 0);
    end(window);

    end(effects.pid);
    blurd_disconnect(effects.blurd);
    /* The daemon refuses such dma-bufs, and the module goes on with shared memory. */
    shell("touch exports-are-read-only");
    window = process_start("weston-simple-egl -m >/dev/null 2>&1");
    wait_until(shows_the_window(false));
    daemon_start(&effects, output_count == 1 ? "blurd --backend cpu" : "blurd --backend gles");
    wait_until(shows_the_window(true));
    if (output_count == 1)
        shell("grep -q read-only weston.log");
    end(window);
}

static void it_exits_cleanly(void **state)
{
    (void)state;
    int status;
    kill(weston, SIGTERM);
    assert_int_equal(waitpid(weston, &status, 0), weston);
    assert_int_equal(status, 0);
    shell("test ! -e wayland-1.shake");
    daemon_stop(&effects);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_draws_plainly_with_no_daemon),
        cmocka_unit_test(it_frosts_the_panels_and_then_rests),
        cmocka_unit_test(it_shakes_on_request_and_settles),
        cmocka_unit_test(glass_follows_what_moves_behind_a_window),
        cmocka_unit_test(it_draws_plainly_while_the_daemon_is_late_or_dead),
        cmocka_unit_test(it_exits_cleanly),
    };
    test_enter_sandbox();
    daemon_start(&reader, "blurd --backend cpu");
    setenv("WAYLAND_DISPLAY", "wayland-1", 1);
    int failures = 0;
    if (argc > 1 && strcmp(argv[1], "drm") == 0) {
        output_count = 1;
        host = "-B drm --renderer gl --continue-without-input";
        shell("touch display");
        setenv("LIBSEAT_BACKEND", "noop", 1);
        failures = cmocka_run_group_tests(tests, NULL, NULL);
    } else {
        screen = process_start("Xvfb -displayfd 1 -screen 0 1400x500x24 >display 2>/dev/null");
        shell("until [[ -s display ]]; do sleep .05; done");
        for (int is_gl = 0; is_gl < 2 && !failures; is_gl++) {
            host = is_gl ? "-B x11 --output-count 2 --no-input --renderer gl"
                         : "-B x11 --output-count 2 --no-input --renderer pixman";
            failures += cmocka_run_group_tests(tests, NULL, NULL);
        }
        kill(screen, SIGTERM);
        waitpid(screen, NULL, 0);
    }
    daemon_stop(&reader);
    return failures;
}
