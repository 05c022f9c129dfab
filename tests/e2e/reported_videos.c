/* The videos that users of other tools have reported, from the shared folder. */
#include "support/videos.h"

#define REPORTED "\"$SHARED\"/reported/video/"

static void each_comes_out_as_a_player_needs_it(void **state)
{
    (void)state;
    static const struct {
        const char *command, *note, *streams;
    } cases[] = {
        {"iphone.mov o.mov resize:width=640,height=360,fit=blur", "mebx) is left out",
         "hvc1 640 360 yuv420p10le 4 aac"},
        {"anamorphic.ts o.mp4 resize:width=640,height=360,fit=blur", "", "avc1 640 360 yuv420p 5"},
        {"pcm.mov o.mp4", "", "avc1 320 180 yuv420p 8 aac"},
        {"lpcm.m2ts o.m2ts motion:4", "", "HDMV 320 180 yuv420p 8 aac"},
        {"unknown-audio.mov o.mov", "(audio, apac) is left out", "avc1 320 180 yuv420p 8 aac"},
        {"h264.avi o.mp4 gaussian:1", "", "avc1 160 96 yuv420p 75"},
        {"odd.webm o.mp4 gaussian:1", "", "avc1 320 180 yuv420p 6"},
        {"prores.mov o.mp4 gaussian:1", "", "avc1 128 72 yuv420p 6"},
        {"prores.mov o.mp4 --codec libx264:pix_fmt=yuv422p10le", "", "avc1 128 72 yuv422p10le 6"},
        {"prores.mov o.mov gaussian:1", "", "avc1 128 72 yuv422p10le 6"},
        {"hdr10.mp4 o.mp4 gaussian:1", "", "hvc1 320 180 yuv420p10le 8"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        expect_shell(0, cases[i].note,
                     text("rm -f o.*; blurctl video " REPORTED "%s", cases[i].command));
        assert_string_equal(
            shell("ffprobe -v error -of json -count_frames -show_streams o.* | tee probed | jq -j "
                  "'[.streams[] | if .width then "
                  "((.codec_tag_string | sub(\"^\\\\[27.*\"; \"HDMV\")), .width, .height, "
                  ".pix_fmt, .nb_read_frames) "
                  "else select(.nb_read_frames > \"0\").codec_name end | tostring] | join(\" \")'"),
            cases[i].streams);
        shell("! grep DOVI probed");
    }
}

static void hdr10_keeps_its_mastering_data(void **state)
{
    (void)state;
    shell("blurctl video " REPORTED "hdr10.mp4 o.mp4 gaussian:1 && " FFMPEG
          "-i o.mp4 -c copy bare.hevc");
    for (int i = 0; i < 2; i++) {
        const char *probed =
            shell(i ? "ffprobe -v error -show_streams o.mp4"
                    : "ffprobe -v error -show_frames -read_intervals %+#1 bare.hevc");
        assert_contains(probed, "max_luminance=40000000/10000");
        assert_contains(probed, "max_content=2500\nmax_average=600");
    }
}

static void alpha_is_kept_where_the_file_can_have_it(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"alpha.webm o.webm gaussian:1", "-c:v libvpx-vp9 -i o.webm"},
        {"alpha.webm o.mov gaussian:1", "-i o.mov"},
        {"alpha-gif.gif o.gif", "-i o.gif"},
        {"alpha-gif.gif o.mkv box:1", "-c:v libvpx-vp9 -i o.mkv"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        shell(text("blurctl video " REPORTED "%s && " FFMPEG
                   "%s -frames 1 -vf format=rgba,alphaextract a.png && "
                   "[ $(vips getpoint a.png 2 2) = 0 ] && [ $(vips max a.png) = 255.000000 ]",
                   cases[i][0], cases[i][1]));
}

static void fields_become_frames(void **state)
{
    (void)state;
    shell("blurctl video " REPORTED "interlaced.mp4 o.mp4 --fps 50 && " FFMPEG
          "-i o.mp4 -start_number 0 f%d.png && "
          "blurctl compare f5.png " REPORTED "interlaced.right.png --min-psnr 34");
    expect_shell(0, "progressive,8",
                 "blurctl video " REPORTED
                 "interlaced.mp4 o.mp4 && " PROBE("stream=field_order,nb_frames") "o.mp4");
}

static void repeats_overlays_and_dim_cuts_are_found(void **state)
{
    (void)state;
    static const struct {
        const char *name, *options, *picked;
        double psnr;
    } cases[] = {{"dup", "--fps 120", "select=eq(n\\,5)", 35.5},
                 {"lag", "velocity:shutter=1,phase=-0.5", "select=eq(n\\,5)", 37},
                 {"hud", "--fps 60", "select=eq(n\\,5),crop=340:210:300:150", 32},
                 {"cut", "--fps 60", "select=eq(n\\,7)", 38}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        shell(text("blurctl video " REPORTED "%s.mp4 o.mp4 %s && " FFMPEG
                   "-i o.mp4 -vf '%s' -frames 1 a.png && blurctl compare a.png " REPORTED
                   "%s.right.png --min-psnr %g",
                   cases[i].name, cases[i].options, cases[i].picked, cases[i].name, cases[i].psnr));
}

/* Every fourth frame of the capture is a clip whose in-betweens are known. */
static void a_game_goes_from_60_to_240(void **state)
{
    (void)state;
    shell(
        "game=$SHARED/gameplay/freedoom-240.mp4; " FFMPEG
        "-i \"$game\" -vf 'select=not(mod(n\\,4)),setpts=N/60/TB' -r 60 -c:v rawvideo slow.nut && "
        "blurctl video slow.nut o.nut --fps 240 --codec rawvideo && " FFMPEG
        "-i o.nut -i \"$game\" -frames 56 -lavfi "
        "'[0]format=gbrp,setpts=N/TB[a];[1]format=gbrp,setpts=N/TB[b];[a][b]psnr=f=scores' -f null "
        "- && "
        "awk -F'psnr_avg:' 'NR % 4 != 1 && NR <= 56 { sum += $2; count++ } END { print sum / "
        "count; exit !(count == 42 && sum / count >= 31) }' scores");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_comes_out_as_a_player_needs_it),
        cmocka_unit_test(hdr10_keeps_its_mastering_data),
        cmocka_unit_test(alpha_is_kept_where_the_file_can_have_it),
        cmocka_unit_test(fields_become_frames),
        cmocka_unit_test(repeats_overlays_and_dim_cuts_are_found),
        cmocka_unit_test(a_game_goes_from_60_to_240),
    };
    test_enter_sandbox();
    test_require_shared();
    return cmocka_run_group_tests(tests, videos_start, videos_stop);
}
