/* Regions that follow their things, and those from a detector. A face is all that is red in these
 * videos, and the effect paints its region black, so that any red which is left is a failure. */
#include "support/videos.h"

#include <stdlib.h>

#define HIDE "frost:0,tint=000000ff,"
/* At 20 frames a second it crosses 256x128 on a wave, and grows from 20 pixels to 32. */
#define FACE_X "(20+4*N)"
#define FACE_Y "(60+20*sin(N/8))"
#define FACE_RADIUS "(10+N/8)"
#define IS_FACE "lt(hypot(X-" FACE_X ",Y-" FACE_Y ")," FACE_RADIUS ")"
#define FEATURES \
    "(60+50*sin(6*(X-" FACE_X ")/" FACE_RADIUS ")*sin(5*(Y-" FACE_Y ")/" FACE_RADIUS "))"
/* A grey post that stands in front of it. */
#define POST "drawbox=170:0:36:128:gray:fill"
/* The face's box in frame 20, at one second. */
#define KEY "region=87/59/26/26@1s"

static int make_inputs(void **state)
{
    videos_start(state);
    shell(FFMPEG "-f lavfi -i "
                 "\"color=s=64x24,format=gbrp,geq=r=40:g='60+190*random(0)':b='60+190*random(0)',"
                 "scale=384:128,setsar=1\" -frames 1 park.png && " FFMPEG
                 "-loop 1 -framerate 20 -i park.png -frames 54 -vf "
                 "\"format=gbrp,crop=256:128:n:0,geq=r='if(" IS_FACE ",230,r(X,Y))':g='if(" IS_FACE
                 "," FEATURES ",g(X,Y))':b='if(" IS_FACE ",40,b(X,Y))'," POST "\" "
                 "-crf 16 -g 12 -pix_fmt yuv420p walk.mp4");
    return 0;
}

/* The number of frames with any red, and the mean share of a frame that is painted black. */
static void measure(const char *input, int *uncovered, double *painted)
{
    char *at = (char *)shell(text(
        FFMPEG
        "-i %s -vf scale=256:128 -f rawvideo -pix_fmt rgb24 - | /usr/bin/python3 -c '\n"
        "import sys, numpy as n\n"
        "f = n.frombuffer(sys.stdin.buffer.read(), n.uint8).reshape(-1, 256 * 128, 3).astype(int)\n"
        "print((f[..., 0] - f[..., 2] > 90).any(1).sum(), (f.max(2) < 20).mean())'",
        input));
    *uncovered = (int)strtol(at, &at, 10);
    *painted = strtod(at, NULL);
}

static void assert_hidden(const char *input, double most_painted)
{
    int uncovered;
    double painted;
    measure(input, &uncovered, &painted);
    print_message("%.3f of the picture is painted\n", painted);
    assert_int_equal(uncovered, 0);
    assert_true(painted < most_painted);
}

static void a_face_is_covered_in_every_frame(void **state)
{
    (void)state;
    int uncovered;
    double painted;
    shell("blurctl video walk.mp4 o.mkv " HIDE KEY LOSSLESS);
    measure("o.mkv", &uncovered, &painted);
    assert_true(uncovered > 40);
    static const char *const commands[] = {
        HIDE KEY ",follow=yes --keyframes keys.txt",
        HIDE "region=keys.txt",
        HIDE "region=$(tail -1 keys.txt)",
        HIDE "region=22/55/21/21@0.15~130/32/29/29@1.55,follow=yes --start 0.5 --duration 1.5",
        "resize:width=512,enlarge=yes " HIDE "region=34%/46%/10%/20%@1,follow=yes --duration 1.5",
        HIDE KEY ",follow=yes --speed 2 --shutter 1"};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        shell(text("blurctl video walk.mp4 o.mkv %s" LOSSLESS, commands[i]));
        assert_hidden("o.mkv", 0.1);
    }
    shell(FFMPEG "-i walk.mp4 -frames 30 -start_number 0 f%02d.png && blurctl sequence f%02d.png "
                 "o%02d.png --fps 20 " HIDE KEY ",follow=yes");
    assert_hidden("o%02d.png", 0.05);
}

static void it_says_when_it_loses_the_thing(void **state)
{
    (void)state;
    shell(FFMPEG "-i walk.mp4 -f lavfi -i testsrc2=s=256x128:r=20:d=0.5 -filter_complex "
                 "'[0]trim=0.5:1.5,setpts=PTS-STARTPTS[a];[a][1]concat' cut.mp4 && " FFMPEG
                 "-i walk.mp4 -t 2.2 -vf crop=110:128:0:0 narrow.mp4 && " FFMPEG "-i walk.mp4 -vf "
                 "'drawbox=40:0:216:128:gray:fill,tpad=stop_duration=1:stop_mode=clone' wall.mp4");
    expect_shell(0, "region 1 meets a cut after 0.95 seconds",
                 "blurctl video cut.mp4 o.mkv " HIDE "region=87/59/26/26@0.5,follow=yes");
    expect_shell(0, "region 1 leaves the picture after 1.",
                 "blurctl video narrow.mp4 o.mkv " HIDE "region=10/50/20/20,follow=yes" LOSSLESS);
    assert_hidden("o.mkv", 0.1);
    expect_shell(0, "region 1 loses its thing after 0.",
                 "blurctl video wall.mp4 o.mkv " HIDE "region=10/50/20/20,follow=yes");
}

static void boxes_come_from_any_detector(void **state)
{
    (void)state;
    shell("boxes() { awk -v id=$1 -v step=$2 'BEGIN { for (n = 0; n < 54 + step - 1; n += step) { "
          "r = 13 + n / 8; "
          "printf \"%d,%d,%.1f,%.1f,%.1f,%.1f,0.9,-1,-1,-1\\n\", n + 1, id, 20 + 4 * n - r, 60 + "
          "20 * sin(n / 8) - r, 2 * r, 2 * r } }'; }; "
          "boxes -1 1 >plain.csv && boxes 7 4 >sparse.txt && boxes 7 16 | head -3 >few.csv && "
          "{ printf '\\xef\\xbb\\xbfframe;id;x;y;w;h\\r\\n'; tac plain.csv | sed 's/,/;/g; "
          "s/\\./,/g; s/$/\\r/'; } >sheet.CSV && "
          "{ echo '# me@example.org'; boxes -1 3; } | tr '\\n' '\\r' >mac.csv && "
          "{ boxes 0 3; boxes 0 3 | sed 's/,0,.*/,0,230,2,9,9/'; } >one-id.csv");
    static const char *const keys[] = {"plain.csv",
                                       "sheet.CSV",
                                       "sparse.txt",
                                       "plain.csv --fps 40",
                                       "mac.csv",
                                       "one-id.csv",
                                       "few.csv,follow=yes --duration 1.9"};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        shell(text("blurctl video walk.mp4 o%d.mkv " HIDE "region=%s" LOSSLESS, i, keys[i]));
        assert_hidden(text("o%d.mkv", i), 0.1);
    }
    assert_true(video_psnr("o0.mkv", "o1.mkv") > 99);
}

static void a_lag_does_not_shake_it_off(void **state)
{
    (void)state;
    shell(FFMPEG
          "-i walk.mp4 -t 1.5 -vf 'select=not(between(n\\,9\\,11)),fps=20' -crf 12 lag.mp4 && "
          "blurctl video lag.mp4 o.mkv " HIDE KEY ",follow=yes --fps 40" LOSSLESS);
    assert_hidden("o.mkv", 0.1);
}

static void a_warning_is_not_repeated_for_every_frame(void **state)
{
    (void)state;
    shell("blurctl video walk.mp4 o.mkv pixelate:2," KEY ",follow=yes 2>log; "
          "count=$(grep -c 'too weak' log); ((count >= 1 && count <= 4))");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    expect_shell(2, "only blurctl video and sequence",
                 "blurctl apply park.png o.png " HIDE KEY ",follow=yes");
    expect_shell(2, "follow=yes needs a region",
                 "blurctl video walk.mp4 no.mkv pixelate:8,follow=yes");
    expect_shell(2, "holds nothing to follow",
                 "blurctl video walk.mp4 no.mkv pixelate:8,region=0.2/0.2/0.1/0.1,follow=yes");
    expect_shell(2, "is not LEFT/TOP/WIDTH/HEIGHT@TIME",
                 "blurctl video walk.mp4 no.mkv pixelate:8,region=1/2/3@1,follow=yes");
    expect_shell(2, "not a pipe",
                 FFMPEG
                 "-i walk.mp4 -c copy -f matroska - 2>/dev/null | blurctl video - no.mkv " HIDE KEY
                 ",follow=yes");
    expect_shell(1, "bad.csv: line 2 is not",
                 "printf '1,1,5,5,9,9\\n2,1,5,5\\n' >bad.csv; blurctl video walk.mp4 no.mkv "
                 "pixelate:8,region=bad.csv");
    expect_shell(1, "bad.csv: line 1 names other columns",
                 "printf 'frame,id,x1,y1,x2,y2\n1,1,5,5,9,9\n' >bad.csv; blurctl video walk.mp4 "
                 "no.mkv pixelate:8,region=bad.csv");
    expect_shell(2, "at 20 seconds, which is after the last frame",
                 "blurctl video walk.mp4 no.mkv pixelate:8,region=9/9/20/20@20,follow=yes");
    expect_shell(1, "cannot read absent.csv",
                 "blurctl video walk.mp4 no.mkv pixelate:8,region=absent.csv");
    expect_shell(2, "walk.mp4",
                 "cp walk.mp4 kept.mp4; blurctl video walk.mp4 no.mkv --duration 0.1 " HIDE
                 "region=10/50/20/20,follow=yes --keyframes walk.mp4");
    shell("test ! -e no.mkv && cmp walk.mp4 kept.mp4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_face_is_covered_in_every_frame),
        cmocka_unit_test(it_says_when_it_loses_the_thing),
        cmocka_unit_test(boxes_come_from_any_detector),
        cmocka_unit_test(a_lag_does_not_shake_it_off),
        cmocka_unit_test(a_warning_is_not_repeated_for_every_frame),
        cmocka_unit_test(mistakes_are_named),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, make_inputs, videos_stop);
}
