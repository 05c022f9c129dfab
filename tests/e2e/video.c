/* blurctl video and flow, and the frei0r filters, on files that ffmpeg writes and reads back. */
#include "support/daemon.h"

#include <stdlib.h>
#include <string.h>

#define FFMPEG "ffmpeg -v error -nostdin -y "
#define PROBE(entries) "ffprobe -v error -of csv=p=0 -show_entries " entries " "
#define FRAME_TIMES PROBE("frame=best_effort_timestamp_time") "-select_streams v "
#define LOSSLESS " --codec ffv1"
#define PLUGIN "FREI0R_PATH=\"$BUILD\"/lib/frei0r-1/ "
/* 96x64 of the sample picture, moving left by this many pixels a second. */
#define PAN(rate, speed, frames)                                       \
    FFMPEG "-loop 1 -framerate " rate " -i sample.png -frames " frames \
           " -vf 'crop=96:64:round(200+" speed "*t):230' -c:v ffv1 -pix_fmt bgr0 "

static double psnr(const char *first, const char *second)
{
    return strtod(
        shell(text(
            "ffmpeg -nostdin -i %s -i %s -lavfi psnr -f null - 2>&1 | grep -Po 'average:\\K\\S+'",
            first, second)),
        NULL);
}

static int make_inputs(void **state)
{
    (void)state;
    shell("blurd-draw && printf '1\\n00:00:00,100 --> 00:00:00,400\\nHello\\n' >a.srt && " FFMPEG
          "-f lavfi -i "
          "'gradients=s=96x64:r=20:d=2:c0=0x2040c0:c1=0xe08030:seed=1:x0=0:y0=0:x1=95:y1=63' -f "
          "lavfi -i sine=d=2 -i a.srt "
          "-vf \"select='lt(mod(n,5),3)'\" -fps_mode vfr -c:v libx264 -pix_fmt yuv420p10le "
          "-colorspace bt2020nc -color_primaries bt2020 "
          "-color_trc arib-std-b67 -c:s mov_text plain.mp4 && "
          "exiftool -q -rotation=90 -o in.mp4 plain.mp4");
    return 0;
}

static void all_but_the_picture_is_kept(void **state)
{
    (void)state;
    expect_shell(0, "24 of 24 frames",
                 "blurctl video in.mp4 out.mp4 velocity:shutter=0.5 box:radius=1");
    static const char *const readings[] = {
        PROBE("stream=codec_type,codec_name,pix_fmt,color_space,color_transfer,color_primaries,"
              "nb_frames") "%s | sed -n 's/,$//; /./p'",
        FRAME_TIMES "%s | grep -o '^[0-9.]*'", FFMPEG "-i %s -map a -f md5 -",
        FFMPEG "-i %s -map s -f srt -"};
    for (int i = 0; i < COUNT_OF(readings); i++) {
        char *expected = strdup(shell(text(readings[i], "in.mp4")));
        assert_true(strlen(expected) > 20);
        assert_string_equal(shell(text(readings[i], "out.mp4")), expected);
        free(expected);
    }
    assert_string_equal(
        shell(PROBE("stream=width,height:stream_side_data=rotation") "-select_streams v out.mp4"),
        "64,96\n");
}

static void colours_come_back_as_they_were(void **state)
{
    (void)state;
    static const char *const codings[] = {"yuv420p -colorspace bt709",
                                          "yuv444p -colorspace smpte170m -color_range pc",
                                          "yuv422p10le -colorspace bt2020nc"};
    for (int i = 0; i < COUNT_OF(codings); i++) {
        shell(text(FFMPEG "-i plain.mp4 -an -sn -frames 3 -c:v ffv1 -pix_fmt %s a.mkv && blurctl "
                          "video a.mkv b.mkv" LOSSLESS
                          " && blurctl video a.mkv c.mkv motion:length=0" LOSSLESS,
                   codings[i]));
        assert_true(psnr("a.mkv", "b.mkv") > 99);
        assert_true(psnr("a.mkv", "c.mkv") > 50);
    }
}

static void other_codecs_and_files_keep_the_range_and_the_rate(void **state)
{
    (void)state;
    static const char *const outputs[] = {"o.mov --codec prores_ks", "o.avi --codec mjpeg:b=9M",
                                          "o.mp4 --codec mpeg4:b=9M",
                                          "o.mpg --codec mpeg2video:b=9M", "o.avi"};
    shell(FFMPEG "-f lavfi -i 'color=0xe0e0e0:s=96x64:r=25:d=0.4' -vf scale=out_range=pc "
                 "-color_range pc -c:v libx264 -video_track_timescale 90000 full.mp4");
    for (int i = 0; i < 2 * COUNT_OF(outputs); i++) {
        const char *out = outputs[i / 2];
        shell(text("blurctl video full.mp4 %s %s", out, i % 2 ? "box:radius=1" : ""));
        expect_shell(0, "25/1,10",
                     text(PROBE("stream=r_frame_rate,nb_read_frames") "-count_frames %.5s | tr -d "
                                                                      "'\\n' | sed 's/,,*/,/g'",
                          out));
        const char *grey = shell(text(FFMPEG "-i %.5s -frames 1 -f rawvideo -pix_fmt rgb24 - | od "
                                             "-An -tu1 -j999 | awk 'NR == 1 { print $1 }'",
                                      out));
        assert_int_in_range(strtol(grey, NULL, 10), 221, 227);
    }
}

static void a_higher_rate_makes_frames_between(void **state)
{
    (void)state;
    shell(PAN("10", "80", "4") "slow.mkv && " PAN(
        "40", "80", "13") "true.mkv && blurctl video slow.mkv out.mkv --fps 40" LOSSLESS);
    expect_shell(0, "16", FRAME_TIMES "out.mkv | grep -c .");
    shell(FFMPEG "-i out.mkv -frames 13 -c copy part.mkv");
    assert_true(psnr("part.mkv", "true.mkv") > 38);
    expect_shell(0, "24000/1001",
                 "blurctl video slow.mkv out.mp4 --fps 24000/1001 && " PROBE(
                     "stream=r_frame_rate") "out.mp4");
}

/* A 180 degree shutter at 30 frames a second is open while the picture moves 8 px. */
static void a_lower_rate_exposes_over_the_frames_between(void **state)
{
    (void)state;
    shell(
        PAN("120", "480",
            "16") "fast.mkv && blurctl video fast.mkv out.mkv --fps 30" LOSSLESS " && " FFMPEG
                  "-i out.mkv out%d.png && "
                  "blurctl apply sample.png all.png --linear motion:length=8,phase=-0.5 && " FFMPEG
                  "-i all.png -vf crop=96:64:232:230 true.png && "
                  "test -e out4.png && test ! -e out5.png && blurctl compare out3.png true.png "
                  "--min-psnr 38");
}

static void a_failure_leaves_no_file(void **state)
{
    (void)state;
    shell(
        "mkdir no && echo text >text.mp4 && " FFMPEG
        "-f lavfi -i testsrc=s=96x64:d=60 -c:v mpeg4 long.mkv && head -c 90000 long.mkv >cut.mkv");
    expect_shell(1, "text.mp4: the file is damaged, or is no video",
                 "blurctl video text.mp4 no/a.mp4");
    expect_shell(1, "cut.mkv: the file is truncated", "blurctl video cut.mkv no/a.mp4");
    expect_shell(1, "No such file", "blurctl video http://absent.invalid/a.mp4 no/a.mp4");
    expect_shell(2, "cannot hold the input's audio (aac)", "blurctl video in.mp4 no/a.webm");
    shell(FFMPEG "-i in.mp4 -sn -c copy turned.mp4 && " FFMPEG
                 "-i long.mkv -t 0.9 -g 1 short.mkv && truncate -s $(($(stat -c %s short.mkv) / "
                 "2)) short.mkv");
    expect_shell(
        0, "64,96",
        "blurctl video turned.mp4 turned.avi && " PROBE("stream=width,height") "turned.avi");
    expect_shell(1, "short.mkv: the file is truncated", "blurctl video short.mkv no/a.mp4");
    expect_shell(2, "no video encoder \"x\"", "blurctl video in.mp4 no/a.mp4 --codec x");
    expect_shell(2, "no option \"crff\"", "blurctl video in.mp4 no/a.mp4 --codec libx264:crff=1");
    expect_shell(2, "sigmaa", "blurctl video in.mp4 no/a.mp4 gaussian:sigmaa=1");
    expect_shell(2, "that is the input", "blurctl video in.mp4 ./in.mp4");
    expect_shell(143, "",
                 "blurctl video long.mkv no/a.mp4 velocity & until ls -l /proc/$!/fd | grep -q "
                 "/no/; do sleep "
                 "0.01; done; kill $!; wait $!");
    expect_shell(137, "",
                 "blurctl video long.mkv no/a.mp4 velocity & until ls -l /proc/$!/fd | grep -q "
                 "/no/; do sleep "
                 "0.01; done; kill -9 $!; wait $!");
    assert_string_equal(shell("ls -A no"), "");
}

static void flow_writes_a_map_that_velocity_takes(void **state)
{
    (void)state;
    shell(PAN("10", "50", "2") "two.mkv && " FFMPEG "-i two.mkv f%d.png");
    shell(
        "for map in a.flo a.exr a.pfm; do blurctl flow f2.png f1.png $map && blurctl apply f2.png "
        "$map.png velocity:map=$map,at=-1 && "
        "blurctl compare $map.png a.flo.png --min-psnr 50 || exit; done");
    expect_shell(0, "-5 0",
                 "perl -0777 -ne '@v = unpack(\"f2\", substr($_, 12 + 8 * (96 * 32 + 48))); printf "
                 "\"%.0f %.0f\", $v[0], abs $v[1]' a.flo");
    /* Left is cyan. */
    expect_shell(0, " 255 255", "blurctl flow f2.png f1.png a.png && vips getpoint a.png 48 32");
}

static void the_filters_work_in_ffmpeg(void **state)
{
    (void)state;
    shell(PAN("10", "80",
              "3") "in.mkv && " FFMPEG "-i in.mkv in%d.png && " PLUGIN FFMPEG
                   "-i in.mkv -vf frei0r=blurd_motion_blur:0.5 out%d.png && "
                   "blurctl apply in3.png a.png velocity:previous=in2.png,shutter=1,phase=-0.5 && "
                   "blurctl compare a.png out3.png --max-diff 1 && "
                   "blurctl compare in1.png out1.png --max-diff 0");
    shell("for name in shake streak zoom spin gaussian frost; do " PLUGIN FFMPEG
          "-i in.mkv -vf frei0r=blurd_$name out%d.png && "
          "! blurctl compare in2.png out2.png --max-diff 9 || exit; done");
    /* The third frame comes after a seek. */
    shell(
        FFMPEG
        "-i in.mkv -f rawvideo -pix_fmt rgba in.raw && " PLUGIN FFMPEG
        "-f rawvideo -pix_fmt rgba -s 96x64 -i in.raw -vf "
        "\"setpts='PTS+gt(N,1)*9/TB',frei0r=blurd_motion_blur\" -fps_mode passthrough out%d.png && "
        "blurctl compare in3.png out3.png --max-diff 0 && ! blurctl compare in2.png out2.png "
        "--max-diff 9");
}

/* Frames come down a pipe, so that the daemon can die between two of them. */
static void a_filter_outlives_the_daemon(void **state)
{
    (void)state;
    shell(
        "export BLURD_SOCKET=$PWD/mortal.sock; start() { blurd --backend cpu --socket "
        "$BLURD_SOCKET >&2 & until blurctl info >&2; do sleep 0.05; done; }; "
        "feed() { " FFMPEG
        "-i in1.png -f rawvideo -pix_fmt rgba -; until [[ -s got$1.png ]]; do sleep 0.05; done; }; "
        "{ start; feed 1; kill -9 $!; wait; feed 2; start; sleep 1; feed 3; kill $!; } 2>log "
        "| " PLUGIN FFMPEG "-probesize 32 -f rawvideo -pix_fmt rgba -s 96x64 -i - -vf "
        "frei0r=blurd_gaussian -threads 1 got%d.png && "
        "blurctl compare got1.png got3.png --max-diff 0 --backend cpu && ! cmp got1.png got2.png "
        "&& "
        "vips flatten got2.png flat.v --background 255 && [ $(vips max flat.v) = 0.000000 ]");
    shell("export BLURD_SOCKET=$PWD/mortal.sock; " PLUGIN FFMPEG
          "-i in1.png -vf frei0r=blurd_shake passed.png && "
          "blurctl compare in1.png passed.png --max-diff 0 --backend cpu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(all_but_the_picture_is_kept, make_inputs),
        cmocka_unit_test(colours_come_back_as_they_were),
        cmocka_unit_test(other_codecs_and_files_keep_the_range_and_the_rate),
        cmocka_unit_test(a_higher_rate_makes_frames_between),
        cmocka_unit_test(a_lower_rate_exposes_over_the_frames_between),
        cmocka_unit_test(a_failure_leaves_no_file),
        cmocka_unit_test(flow_writes_a_map_that_velocity_takes),
        cmocka_unit_test(the_filters_work_in_ffmpeg),
        cmocka_unit_test(a_filter_outlives_the_daemon),
    };
    test_enter_sandbox();
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu");
    setenv("BLURD_SOCKET", daemon.socket, 1);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&daemon);
    return failed;
}
