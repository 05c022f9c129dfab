/* What is meant to be hidden is hidden, or the user is told, whatever the client and the input. */
#include "support/figures.h"

#define FFMPEG "ffmpeg -v error -nostdin -y "

static struct daemon server = {.socket = "blurd.sock"};

static void a_region_that_hides_nothing_is_an_error(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "apply in.png o.png", "video in.mkv o.mkv", "sequence f%d.png o%d.png",
        "batch --out-dir o in.png --", "stream --size 160x100 <in.raw >o.raw"};
    static const char *const cases[][2] = {{"0.25/0.17/0.5/0.33", "as percentages"},
                                           {"900/10/50/50", "misses the 160x100 picture"},
                                           {"9/9/0/0", "misses"}};
    for (int c = 0; c < COUNT_OF(commands); c++) {
        for (int i = 0; i < COUNT_OF(cases); i++)
            expect_shell(
                0, cases[i][1],
                text("! blurctl %s pixelate:24,region=%s && [[ ! -s o.raw && ! -e o.mkv ]]",
                     commands[c], cases[i][0]));
        assert_string_equal(
            shell(text("{ blurctl %s pixelate:2,region=0/0/99/99; } 2>&1 >/dev/null | grep -c 'too "
                       "weak'; rm -rf o o.* o1.png",
                       commands[c])),
            "1\n");
    }
}

static void only_a_compositor_may_have_a_panel_off_the_screen(void **state)
{
    (void)state;
    struct blurd_error error;
    struct blurd_buffer *screen = square_buffer(server.blurd, 32);
    struct blurd_chain *chain = blurd_chain_parse("frost:9,region=90/0/20/20", &error);
    struct blurd_request request = {
        .size = sizeof request, .chain = chain, .input = screen, .output = screen};
    assert_done(blurd_run(server.blurd, &request, &error));
    request.check_regions = true;
    assert_refused(blurd_run(server.blurd, &request, &error), BLURD_ERROR_INVALID, "misses");
    request.check_regions = false;
    request.output = NULL;
    request.format = BLURD_FORMAT_PNG;
    assert_refused(blurd_run(server.blurd, &request, &error), BLURD_ERROR_INVALID, "misses");
    blurd_chain_destroy(chain);
    blurd_buffer_destroy(screen);
}

static void frost_lens_and_masks_warn_when_they_are_weak(void **state)
{
    (void)state;
    shell("vips black part.v 60 60 && vips linear part.v one.v 1 1 --uchar && "
          "vips embed one.v ones.png 20 20 160 100 && vips linear ones.png white.png 255 0 --uchar "
          "&& vips cast ones.png ones.v ushort && vips copy ones.v ones16.png --interpretation "
          "grey16 && vips cast ones.png ones.tif float");
    static const char *const cases[][2] = {
        {"frost:1,region=0/0/90/90", "too weak to hide"},
        {"lens:1,region=0/0/90/90", "too weak to hide"},
        {"blur:0.5,mask=white.png", "under the mask it is too weak"},
        {"pixelate:24,mask=ones.png", "its brightest is 1 of 255"},
        {"blur:24,mask=ones16.png", "the mask is too weak"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        expect_shell(0, cases[i][1], text("blurctl apply in.png o.png %s", cases[i][0]));
        expect_shell(0, cases[i][1], text("blurctl video in.mkv o.mkv %s", cases[i][0]));
    }
    assert_string_equal(shell("blurctl apply in.png o.png frost:20,region=0/0/90/90 "
                              "lens:20,region=0/0/90/90 blur:12,mask=white.png frost:1 lens:1 "
                              "pixelate:24,mask=ones.tif"),
                        "");
}

/* ffmpeg turns a video as a player does. Its scale filter then makes the pixels square. */
static void effects_see_a_video_as_a_player_shows_it(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"90", "1"}, {"180", "1"}, {"270", "1"}, {"0", "2"}, {"90", "2"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        shell(text(FFMPEG "-i in.png -vf gblur,setsar=%s -c:v png plain.mov && rm -f turned.mov && "
                          "exiftool -q -rotation=%s -o turned.mov plain.mov",
                   cases[i][1], cases[i][0]));
        shell(FFMPEG "-i turned.mov -vf 'scale=iw*max(sar\\,1):ih/min(sar\\,1),setsar=1' shown.png "
                     "&& effect=pixelate:20,region=10/10/60/80 && "
                     "blurctl video turned.mov o.mov --codec png $effect && "
                     "blurctl apply shown.png right.png $effect && " FFMPEG "-i o.mov o.png && "
                     "blurctl compare o.png right.png --min-psnr 38");
        expect_shell(1, "",
                     "ffprobe -v error -show_streams o.mov | grep -P "
                     "'^(rotation|sample_aspect_ratio=(?!1:1|N))'");
    }
}

static void a_video_loses_its_place_and_keeps_its_title(void **state)
{
    (void)state;
    shell(FFMPEG
          "-i in.mkv -c:v mpeg4 -metadata title=Holiday -metadata location=+48.8577+002.2950/ "
          "android.mp4 && " FFMPEG
          "-i in.mkv -c:v mpeg4 -metadata title=Holiday -movflags use_metadata_tags "
          "-metadata com.apple.quicktime.location.ISO6709=+48.8577+002.2950+035.000/ "
          "apple.mov && " FFMPEG "-i android.mp4 -metadata:s:v where=+48.8577+002.2950/ other.mkv");
    shell("for in in android.mp4 apple.mov other.mkv; do ffprobe $in 2>&1 | grep 48.85 || exit; "
          "for out in o.mp4 o.mov o.mkv; do blurctl video $in $out blur:1 && "
          "{ ffprobe $out 2>&1; exiftool -a $out; } >tags && grep -q Holiday tags && "
          "! grep -i '48[. ][8d]\\|gps' tags || exit; done; done");
    shell(
        "printf '1\\n00:00:00,000 --> 00:00:00,040\\nF/2.8, GPS (2.2950, 48.8577, "
        "19)\\n\\n2\\n00:00:00,040 --> 00:00:00,080\\nHello\\n' >a.srt && " FFMPEG
        "-i in.mkv -i a.srt -c:v mpeg4 -c:s mov_text drone.mp4 && blurctl video drone.mp4 o.mp4 && "
        "grep -a 48.8577 drone.mp4 >/dev/null && ! grep -a 48.8577 o.mp4 && grep -qa Hello o.mp4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_that_hides_nothing_is_an_error),
        cmocka_unit_test(only_a_compositor_may_have_a_panel_off_the_screen),
        cmocka_unit_test(frost_lens_and_masks_warn_when_they_are_weak),
        cmocka_unit_test(effects_see_a_video_as_a_player_shows_it),
        cmocka_unit_test(a_video_loses_its_place_and_keeps_its_title),
    };
    test_enter_sandbox();
    daemon_start(&server, "blurd --backend cpu");
    shell("blurctl apply \"$SOURCE\"/docs/images/sample.png in.png resize:width=160 && "
          "cp in.png f1.png && " FFMPEG "-loop 1 -i in.png -frames 3 -c:v ffv1 in.mkv && " FFMPEG
          "-i in.mkv -f rawvideo -pix_fmt rgba in.raw");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&server);
    return failed;
}
