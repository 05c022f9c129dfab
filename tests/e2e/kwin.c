/* The effect in the real KWin, on Xvfb, with a white window on a black screen. */
#include "support/executors.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define WINDOW_WIDTH 160
#define STEP 80
#define GAP 45 /* between desktops, as KWin has it by default */
#define CALL "dbus-send --print-reply --dest=org.kde.KWin "
#define SHAKE CALL "/org/blurd/KWin org.blurd.KWin."

static struct daemon reader, effects = {.socket = "blurd.sock"};
static pid_t screen, bus, kwin, window, wallpaper, mover;

/* Of the screen's row through the window. */
struct look {
    int white, grey, slopes; /* pixels; the last differ from the one before */
    double light, linear;    /* their sum, as they are and in linear light */
    double steepest;         /* the largest difference between two */
    int first;               /* the first that is lit */
    bool ramps;              /* each end of what is lit is an even slope */
    int soft_rows;           /* grey pixels in the column that a dragged window always covers */
};

static struct look look(void)
{
    /* xwd fails if a window closes while it lists them. */
    shell("shoot() { xwd -root -silent | xwdtopnm 2>/dev/null | pamdepth 255 > screen.ppm; }; "
          "shoot || shoot || shoot");
    struct picture shot = picture_load(reader.blurd, "screen.ppm");
    struct look seen = {.first = -1, .ramps = true};
    for (int x = 0; x < shot.width; x++) {
        double value = picture_at(shot, x, 200)[1];
        seen.white += value == 1;
        seen.grey += value > 0 && value < 1;
        seen.light += value;
        seen.linear += pow(value, 2.2);
        if (value > 0 && seen.first < 0)
            seen.first = x;
        double rise = x > 0 ? fabs(value - picture_at(shot, x - 1, 200)[1]) : 0;
        seen.slopes += rise > 0;
        seen.steepest = fmax(seen.steepest, rise);
        seen.ramps &= rise < 1.5 / (STEP / 2.0);
    }
    for (int y = 0; y < shot.height; y++)
        seen.soft_rows += picture_at(shot, 320, y)[1] > 0 && picture_at(shot, 320, y)[1] < 1;
    picture_destroy(shot);
    return seen;
}

static bool is_sharp(void)
{
    struct look seen = look();
    return seen.white == WINDOW_WIDTH && seen.grey == 0;
}

/* Half of each step is exposed, at both ends of the window, and no light is made or lost. */
static bool is_streaked(void)
{
    struct look seen = look();
    return abs(seen.grey - STEP) <= 4 && seen.ramps && fabs(seen.light - WINDOW_WIDTH) < 0.5;
}

static bool is_blurred(void)
{
    return look().grey > 2;
}

static bool is_sharp_elsewhere(int first)
{
    struct look seen = look();
    return seen.grey == 0 && seen.white == WINDOW_WIDTH && seen.first != first;
}

static void start_moving(void)
{
    shell("xdotool mousemove --window $WINDOW 80 60 keydown super mousedown 1 sleep 0.1");
    mover = process_start(text(
        "xdotool $(yes 'mousemove 280 200 sleep 0.025 mousemove %d 200 sleep 0.025' | head -3000)",
        280 + STEP));
}

static void end(pid_t process)
{
    kill(process, SIGKILL);
    waitpid(process, NULL, 0);
}

static void stop_moving(void)
{
    end(mover);
    shell("xdotool mouseup 1 keyup super");
    wait_until(is_sharp());
}

static void expect_plain_movement(void)
{
    wait_until(is_sharp());
    for (int i = 0; i < 2; i++) {
        int first = look().first;
        wait_until(is_sharp_elsewhere(first));
    }
}

static bool succeeds(const char *command)
{
    return *shell(text("if %s >/dev/null 2>&1; then echo yes; fi", command));
}

static long missed_frames(void)
{
    return strtol(shell("blurctl stats | grep -Po 'frames.missed +\\K\\d+'"), NULL, 10);
}

static void set_deadline(int milliseconds)
{
    shell(text("sed -i '/Effect-blurd\\|^Deadline/d' kwinrc && printf "
               "'[Effect-blurd]\\nDeadline=%d\\n' >>kwinrc && " CALL
               "/Effects org.kde.kwin.Effects.reconfigureEffect string:blurd",
               milliseconds));
}

static void kwin_loads_it_with_no_daemon(void **state)
{
    (void)state;
    screen =
        process_start("Xvfb -displayfd 3 -screen 0 640x400x24 -nolisten tcp 3>display 2>/dev/null");
    bus = process_start("dbus-daemon --config-file=bus.conf --nofork --nosyslog 2>/dev/null");
    wait_until(succeeds("test -s display -a -S bus"));
    setenv("DISPLAY", shell("printf :%d $(cat display)"), 1);
    setenv("DBUS_SESSION_BUS_ADDRESS", shell("printf unix:path=%s/bus \"$PWD\""), 1);
    kwin = process_start(
        "env HOME=\"$PWD\" XDG_CONFIG_HOME=\"$PWD\" KWIN_COMPOSE=O2 "
        "KWIN_EFFECTS_FORCE_ANIMATIONS=1 QT_FORCE_STDERR_LOGGING=1 "
        "QT_PLUGIN_PATH=\"$(find \"$PWD\"/usr -path '*/qt?/plugins'):$BUILD\"/lib/stand-ins "
        "kwin_x11 2>kwin.log");
    wait_until(succeeds(SHAKE "shake double:0"));
    window = process_start("xlogo -bg white -fg white -bw 0 -geometry 160x120+200+140 2>/dev/null");
    setenv("WINDOW",
           shell("printf %d $(timeout 30 xdotool search --sync --onlyvisible --class xlogo)"), 1);
    start_moving();
    expect_plain_movement();
}

static void a_dragged_window_is_streaked(void **state)
{
    (void)state;
    daemon_start(&effects, "blurd --backend cpu");
    wait_until(is_streaked());
}

static void it_outlives_the_daemon_and_finds_the_next(void **state)
{
    (void)state;
    end(effects.pid);
    blurd_disconnect(effects.blurd);
    expect_plain_movement();
    daemon_start(&effects, "blurd --backend gles");
    wait_until(is_streaked());
}

static void frames_go_on_while_the_daemon_is_stopped(void **state)
{
    (void)state;
    long before = missed_frames();
    daemon_freeze(&effects);
    expect_plain_movement();
    kill(effects.pid, SIGCONT);
    wait_until(is_streaked());
    /* The window was seen in three places, and the first may not have been moving. */
    assert_true(missed_frames() >= before + 2);
    assert_string_equal(shell("grep -c 'drawn without blur' kwin.log"), "1\n");
}

static bool is_streaked_at_a_lower_resolution(void)
{
    struct look seen = look();
    return seen.soft_rows > 0 && seen.grey > STEP / 2 && fabs(seen.light - WINDOW_WIDTH) < 2;
}

/* On this stand-in for a GPU the window takes 0.65 s, and at half its resolution 0.16. */
static void a_slow_daemon_gets_fewer_pixels_before_it_is_given_up(void **state)
{
    (void)state;
    daemon_stop(&effects);
    /* The frames that earlier tests missed may have lowered the resolution already. */
    shell("for verb in unload load; do " CALL
          "/Effects org.kde.kwin.Effects.${verb}Effect string:blurd; done");
    set_deadline(250);
    daemon_start(&effects, FAULTY_GPU "GPU_PIXEL_MICROSECONDS=20 blurd --backend gles");
    wait_until(missed_frames() >= 3 && is_streaked_at_a_lower_resolution());
    set_deadline(1);
    wait_until(succeeds("grep 'tries only every few seconds' kwin.log"));
    expect_plain_movement();

    daemon_stop(&effects);
    set_deadline(250);
    daemon_start(&effects, "blurd --backend cpu");
    wait_until(is_streaked() && look().soft_rows == 0);
    stop_moving();
}

static void a_still_screen_asks_for_nothing(void **state)
{
    (void)state;
    expect_shell(
        0, "same",
        "served() { blurctl stats | grep requests.total; }; sleep 0.5; before=$(served) && xdotool "
        "windowraise $WINDOW && sleep 0.5 && [ \"$before\" = \"$(served)\" ] && echo same");
}

static void a_call_shakes_the_screen_or_a_window(void **state)
{
    (void)state;
    wait_until(succeeds(SHAKE "shake double:1") && is_blurred());
    wait_until(is_sharp());
    wait_until(succeeds(SHAKE "shakeWindow string:$WINDOW double:1") && is_blurred());
    wait_until(is_sharp());
    expect_shell(1, "trauma 7 is out of range (0 to 1)", SHAKE "shake double:7");
    expect_shell(1, "no window has the id nothing", SHAKE "shakeWindow string:nothing double:1");
}

/* Whether a screenshot caught a streak as the window went away. It may fade as it goes, so only the
 * slope of its sides tells. */
static bool catches(const char *away, const char *back)
{
    bool caught = false;
    shell(text("xdotool %s", away));
    for (double limit = now_seconds() + 3; !caught && now_seconds() < limit;)
        caught = look().slopes > 5;
    shell(text("xdotool %s", back));
    wait_until(is_sharp());
    return caught;
}

static void a_slide_between_desktops_is_streaked(void **state)
{
    (void)state;
    wait_until(catches("set_desktop 1", "set_desktop 0"));
}

static void a_minimise_is_streaked(void **state)
{
    (void)state;
    shell("xprop -id $WINDOW -f _NET_WM_ICON_GEOMETRY 32c -set _NET_WM_ICON_GEOMETRY 0,180,40,40");
    wait_until(catches("windowminimize $WINDOW", "windowactivate $WINDOW"));
}

/* With a white wallpaper, all that is dark is the gap. Both of its sides have to be slopes. */
static bool catches_the_gap(int desktop)
{
    shell(text("xdotool set_desktop %d", desktop));
    bool caught = false;
    for (double limit = now_seconds() + 2; !caught && now_seconds() < limit;) {
        struct look seen = look();
        caught = seen.slopes >= 16 && seen.steepest < 0.2 && fabs(640 - seen.light - GAP) < 1.5;
    }
    return caught;
}

static void the_gap_between_desktops_is_streaked_with_them(void **state)
{
    (void)state;
    wallpaper = process_start("xlogo -name wallpaper -bg white -fg white -bw 0 -geometry "
                              "640x400+0+0 2>/dev/null");
    shell("id=$(timeout 30 xdotool search --sync --onlyvisible --name wallpaper) && "
          "xdotool windowunmap --sync $id && xprop -id $id -f _NET_WM_WINDOW_TYPE 32a -set "
          "_NET_WM_WINDOW_TYPE _NET_WM_WINDOW_TYPE_DESKTOP && xdotool windowmap --sync $id");
    wait_until(look().white == 640);
    int desktop = 0;
    wait_until(catches_the_gap(desktop = !desktop));
    shell("xdotool set_desktop 0");
    end(wallpaper);
    wallpaper = 0;
    wait_until(is_sharp());
}

/* White is 2 on this screen, so a canvas in 8 bits or in sRGB would dim the window. */
static bool is_streaked_in_linear_light(void)
{
    struct look seen = look();
    return seen.grey > STEP / 2 && fabs(seen.linear - WINDOW_WIDTH) < 1;
}

static void the_colours_of_an_hdr_screen_are_kept(void **state)
{
    (void)state;
    if (!succeeds("test -d \"$BUILD\"/lib/stand-ins"))
        skip(); /* KWin 5 has no colour descriptions. */
    expect_shell(0, "true", CALL "/Effects org.kde.kwin.Effects.loadEffect string:hdr_screen");
    start_moving();
    wait_until(is_streaked_in_linear_light());
    shell(CALL "/Effects org.kde.kwin.Effects.unloadEffect string:hdr_screen");
    stop_moving();
}

static void it_unloads_cleanly(void **state)
{
    (void)state;
    start_moving();
    wait_until(is_streaked());
    shell(CALL "/Effects org.kde.kwin.Effects.unloadEffect string:blurd");
    expect_plain_movement();
    daemon_stop(&effects);
    daemon_stop(&reader);
}

static int tear_down(void **state)
{
    (void)state;
    const pid_t all[] = {mover, window, wallpaper, kwin, bus};
    for (int i = 0; i < COUNT_OF(all); i++) {
        if (all[i])
            end(all[i]);
    }
    kill(screen, SIGTERM);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kwin_loads_it_with_no_daemon),
        cmocka_unit_test(a_dragged_window_is_streaked),
        cmocka_unit_test(it_outlives_the_daemon_and_finds_the_next),
        cmocka_unit_test(frames_go_on_while_the_daemon_is_stopped),
        cmocka_unit_test(a_slow_daemon_gets_fewer_pixels_before_it_is_given_up),
        cmocka_unit_test(a_still_screen_asks_for_nothing),
        cmocka_unit_test(a_call_shakes_the_screen_or_a_window),
        cmocka_unit_test(a_slide_between_desktops_is_streaked),
        cmocka_unit_test(a_minimise_is_streaked),
        cmocka_unit_test(the_gap_between_desktops_is_streaked_with_them),
        cmocka_unit_test(the_colours_of_an_hdr_screen_are_kept),
        cmocka_unit_test(it_unloads_cleanly),
    };
    test_enter_sandbox();
    if (!succeeds("command -v kwin_x11")) {
        print_message("skipped: kwin_x11 is not installed\n");
        return 77;
    }
    shell("for part in library kwin; do cmake --install \"$BUILD\" --component $part --prefix "
          "\"$PWD\"/usr || exit; done");
    shell("cp \"$SOURCE\"/tests/files/kwin/* . && sed -i \"s|FOLDER|$PWD|\" bus.conf");
    daemon_start(&reader, "blurd --backend cpu");
    return cmocka_run_group_tests(tests, NULL, tear_down);
}
