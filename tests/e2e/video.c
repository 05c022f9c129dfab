/* blurctl video and flow, on files that ffmpeg writes and reads back. */
#include "support/videos.h"

#include <stdlib.h>
#include <string.h>

static int make_inputs(void **state)
{
    (void)state;
    shell("printf '1\\n00:00:00,100 --> 00:00:00,400\\nHello\\n' >a.srt && " FFMPEG "-f lavfi -i "
          "'gradients=s=96x64:r=20:d=2:c0=0x2040c0:c1=0xe08030:seed=1:x0=0:y0=0:x1=95:y1=63' -f "
          "lavfi -i sine=d=2 -i a.srt "
          "-vf \"select='lt(mod(n,5),3)',setparams=color_primaries=bt2020:color_trc=arib-std-b67\" "
          "-fps_mode vfr -c:v libx264 -pix_fmt yuv420p10le "
          "-colorspace bt2020nc -color_primaries bt2020 "
          "-color_trc arib-std-b67 -c:s mov_text plain.mp4 && "
          "exiftool -q -rotation=90 -o in.mp4 plain.mp4");
    return 0;
}

static void all_but_the_picture_is_kept(void **state)
{
    (void)state;
    expect_shell(0, "24 of 24 frames",
                 "blurctl video in.mp4 out.mp4 --codec libx264:profile=high10 velocity:shutter=0.5 "
                 "box:radius=1");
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
        assert_true(video_psnr("a.mkv", "b.mkv") > 99);
        assert_true(video_psnr("a.mkv", "c.mkv") > 50);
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
    assert_true(video_psnr("part.mkv", "true.mkv") > 38);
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
    expect_shell(2, "none of the input's 1 sound tracks",
                 "blurctl video in.mp4 no/a.mp4 --audio 2");
    expect_shell(1, "no frame in the piece", "blurctl video in.mp4 no/a.mp4 --start 9");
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

static void sound_and_subtitles_are_converted_where_they_have_to_be(void **state)
{
    (void)state;
    shell(FFMPEG "-i plain.mp4 -f lavfi -i sine=d=2:r=96000 -map v -map 0:a -map 1 -map s -c:v "
                 "copy -c:a:0 ac3 -ac:a:0 6 "
                 "-c:a:1 pcm_s24le -c:s srt -metadata:s:a:1 language=deu two.mkv");
    static const char *const cases[][2] = {{"o.mp4", "hevc ac3 aac mov_text"},
                                           {"o.webm", "vp9 opus opus webvtt"},
                                           {"o.ts", "hevc ac3 aac"},
                                           {"o.mov --audio 2", "hevc pcm_s24le mov_text"},
                                           {"o.mkv --audio none", "hevc subrip"},
                                           {"o.mkv --audio deu --audio flac", "hevc flac subrip"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        shell(text("rm -f o.*; blurctl video two.mkv %s", cases[i][0]));
        assert_string_equal(shell("ffprobe -v error -of json -show_streams o.* | jq -j "
                                  "'[.streams[].codec_name] | join(\" \")'"),
                            cases[i][1]);
        if (i != 2)
            expect_shell(0, "00:00:00,1", FFMPEG "-i o.* -map s -f srt - | grep -B1 Hello");
        /* The tone is there for all of its two seconds, at an eighth of full scale. */
        if (i != 4)
            shell(FFMPEG "-i o.* -map a:$(($(" PROBE(
                "stream=index") "-select_streams a o.* | sort -u | grep -c .) - 1)) -ar 8000 -f "
                                "f32le - | od -An -vf -w4 | "
                                "awk '{ sum += $1 * $1 } END { exit !(sum > 118 && sum < 130) }'");
    }
}

static void a_piece_is_what_the_whole_has_there(void **state)
{
    (void)state;
    shell(FFMPEG "-loop 1 -framerate 10 -i sample.png -f lavfi -i "
                 "'aevalsrc=between(t\\,14.5\\,15)*sin(3000*t)/2' -t 18 "
                 "-vf 'crop=96:64:round(20*t):230' -g 25 -pix_fmt yuv420p long.mp4 && " FFMPEG
                 "-i long.mp4 -c copy long.ts");
    static const char *const effects[] = {"velocity:phase=-0.5 gaussian:0@14~3@15",
                                          "trail:30 shake:0.5", "--fps 5"};
    for (int i = 0; i < 2 * COUNT_OF(effects); i++) {
        shell(text("blurctl video long.%s all.mkv %s" LOSSLESS
                   " && blurctl video long.%s part.mkv --start 0:14 --duration 1500ms %s" LOSSLESS
                   " && " FFMPEG
                   "-i all.mkv -vf trim=14:15.5,setpts=PTS-STARTPTS -an -c:v ffv1 true.mkv",
                   i % 2 ? "ts" : "mp4", effects[i / 2], i % 2 ? "ts" : "mp4", effects[i / 2]));
        shell("diff <(" FFMPEG "-i part.mkv -an -f framemd5 - | grep -o '\\w\\{32\\}') <(" FFMPEG
              "-i true.mkv -f framemd5 - | grep -o '\\w\\{32\\}')");
        shell("ffmpeg -nostdin -i part.mkv -af silencedetect=d=0.2 -f null - 2>&1 | grep -E "
              "'silence_end: 0\\.(4[89]|5)'");
    }
}

#define PACKETS PROBE("stream=nb_read_packets") "-count_packets -select_streams v "

/* White is held from 0.2 s until black comes at 7 s, and a subtitle from 0.5 to 6 s. */
static void a_piece_has_what_was_showing_when_it_began(void **state)
{
    (void)state;
    shell("printf '1\\n00:00:00,500 --> 00:00:06,000\\nLong\\n' >long.srt && " FFMPEG
          "-f lavfi -i \"color=s=96x64:r=10:d=8,format=gray,geq='255*lt(N,70)'\" -vf "
          "\"select='lt(n,3)+gte(n,70)'\" "
          "-fps_mode vfr -c:v ffv1 held.mkv && " FFMPEG
          "-f lavfi -i color=white:s=96x64:r=10:d=8 -i long.srt -g 5 white.mkv");
    assert_string_equal(
        shell("blurctl video held.mkv o.mkv --start 3 --duration 2 2>/dev/null && " FRAME_TIMES
              "o.mkv | grep -o '^[0-9].[0-9]'"),
        "0.0\n1.9\n");
    assert_string_equal(
        shell("blurctl video held.mkv o.mkv --start 3 --duration 2 --fps 5 2>/dev/null && " PACKETS
              "o.mkv"),
        "10\n");
    assert_string_equal(shell("blurctl video held.mkv o.y4m 2>/dev/null && " PACKETS "o.y4m"),
                        "80\n");
    shell("blurctl video white.mkv o.mkv --start 4 --duration 1 "
          "frost:1,tint=000000ff,mask=held.mkv && " FFMPEG
          "-i o.mkv -frames 1 -f rawvideo -pix_fmt gray - | cmp -n 6144 - /dev/zero");
    expect_shell(0, "00:00:00,000 --> 00:00:01,000", FFMPEG "-i o.mkv -f srt -");
}

static void odd_clocks_and_containers_keep_every_frame(void **state)
{
    (void)state;
    shell(FFMPEG "-f lavfi -i testsrc2=s=96x64:r=25:d=2 -f lavfi -i sine=d=2 -timecode 01:00:00:00 "
                 "two.mov && "
                 "for to in two.ts two.h264 '-output_ts_offset 95441.5 wraps.ts'; do " FFMPEG
                 "-i two.mov $to || exit; done");
    static const struct {
        const char *command, *output, *frames;
    } cases[] = {
        {"two.mov o.ogv", "o.ogv", "25/1,50"},
        {"two.mov o.h264 && blurctl video o.h264 o.mp4", "o.mp4", "25/1,50"},
        {"wraps.ts o.mp4 --start 1", "o.mp4", "25/1,25"},
        {"two.h264 o.mp4 --start 1", "o.mp4", "25/1,25"},
        {"<(" FFMPEG "-i two.mov -g 40 -an -f matroska -) o.mp4 --start 1", "o.mp4", "25/1,25"},
        {"two.ts - | cat >o.mkv", "o.mkv", "25/1,50"},
        {"two.mov o.mov --start 1", "o.mov", "25/1,25"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_shell(
            0, cases[i].frames,
            text("blurctl video %s && " PROBE(
                     "stream=r_frame_rate,nb_read_packets") "-count_packets -select_streams v %s",
                 cases[i].command, cases[i].output));
    expect_shell(0, "01:00:01:00", PROBE("stream_tags=timecode") "o.mov");
    /* Y4M names no matrix, so a player takes a small picture for BT.601. */
    shell(
        FFMPEG
        "-f lavfi -i color=0x20c040:s=96x64:d=0.2 two.gif && blurctl video two.gif o.y4m && " FFMPEG
        "-i o.y4m -frames 1 a.png && " FFMPEG
        "-i two.gif -frames 1 -pix_fmt rgb24 b.png && blurctl compare a.png b.png --max-diff 3");
    expect_shell(0, "quad",
                 FFMPEG
                 "-i two.mov -af aformat=channel_layouts=quad -c:a pcm_s16le quad.mov && "
                 "blurctl video quad.mov o.webm && " PROBE("stream=channel_layout") "o.webm");
    expect_shell(2, "--audio 3 is no encoder", "blurctl video two.mov o.mp4 --audio 1,3");
}

static void pipes_work_as_files_do(void **state)
{
    (void)state;
    shell("blurctl video plain.mp4 file.mkv box:2" LOSSLESS
          " && blurctl video - - --format nut --codec rawvideo <plain.mp4 | "
          "blurctl video - - box:2" LOSSLESS
          " | cat >piped.mkv && blurctl video plain.mp4 - --format mp4 | cat >piped.mp4");
    shell("diff <(" FFMPEG "-i file.mkv -map v -fps_mode passthrough -f md5 -) <(" FFMPEG
          "-i piped.mkv -map v -fps_mode passthrough -f md5 -)");
    expect_shell(0, "24", FRAME_TIMES "piped.mp4 | grep -c '^[0-9]'");
    expect_shell(0, "aac", PROBE("stream=codec_name") "piped.mkv");
    expect_shell(2, "", "cp plain.mp4 own.mp4; blurctl video - own.mp4 <own.mp4");
    shell(FFMPEG
          "-i plain.mp4 -pix_fmt p010le -fps_mode passthrough -f rawvideo - | blurctl stream "
          "--size 96x64 --pixels p010le "
          "--colour hlg,bt2020 box:2 | " FFMPEG
          "-f rawvideo -pix_fmt p010le -s 96x64 -i - -pix_fmt yuv420p10le -f md5 stream.md5 && "
          "diff stream.md5 <(" FFMPEG "-i file.mkv -map v -fps_mode passthrough -f md5 -)");
}

static void a_key_may_name_a_video_or_numbered_frames(void **state)
{
    (void)state;
    shell(PAN("10", "50",
              "6") "six.mkv && " FFMPEG "-i six.mkv six%d.png && " FFMPEG
                   "-f lavfi -i \"color=s=96x64:r=10,format=gray,geq='255*lt(X,16*N)'\" "
                   "-frames 4 -start_number 7 m%02d.png && " FFMPEG
                   "-framerate 10 -start_number 7 -i m%02d.png -c:v ffv1 m.mkv -f apng m.png");
    static const char *const masks[] = {"m%02d.png", "m.mkv", "m.png"};
    static const char *const keys[] = {"gaussian:3,mask=%s", "over:%s",
                                       "lens:4,focus=0.1,depth=%s"};
    for (int i = 0; i < 3 * COUNT_OF(keys); i++) {
        const char *key = keys[i / 3];
        expect_shell(
            0, "its last frame is held",
            text("blurctl video six.mkv o.mkv --start 0.1 %s" LOSSLESS, text(key, masks[i % 3])));
        shell(text(FFMPEG
                   "-i o.mkv o%%d.png && blurctl apply six3.png a.png %s && blurctl compare a.png "
                   "o2.png --max-diff 1 && "
                   "blurctl apply six6.png a.png %s && blurctl compare a.png o5.png --max-diff 1",
                   text(key, "m09.png"), text(key, "m10.png")));
    }
}

static void the_manual_s_recipes_do_what_it_says(void **state)
{
    (void)state;
    shell("mkdir recipes && cd recipes && " FFMPEG
          "-i ../sample.png -vf scale=1600:-1 photo.jpg && " FFMPEG
          "-loop 1 -framerate 10 -i ../sample.png -t 2.5 -vf scale=320:200 -qp 0 -pix_fmt yuv420p "
          "in.mp4 && " FFMPEG
          "-i in.mp4 -frames 2 -vf crop=112:200,scale=720:1280,setsar=1 portrait.mp4 && "
          "sed -n '/^## Recipes/,/^## Rates/p' \"$SOURCE\"/docs/video.md | sed -n "
          "'/^```sh/,/^```$/p' | grep -v '^```' | bash -e && "
          "for name in in hit pull pan wide; do " FFMPEG
          "-i $name.mp4 -start_number 0 -vf 'select=lt(n\\,25)+eq(n\\,45)' -fps_mode passthrough "
          "$name%d.png; done");
    shell("cd recipes; same() { blurctl compare $1 $2 --min-psnr 38; }; same in5.png hit5.png && ! "
          "same in11.png hit11.png && "
          "same in22.png hit22.png && ! same in0.png pull0.png && same in20.png pull20.png && "
          "blurctl apply photo.jpg middle.png resize:width=1280,height=720,fit=cover "
          "camera:scale=1.25,from-x=2.5 && "
          "blurctl compare middle.png pan25.png --min-psnr 30 && ! blurctl compare pan0.png "
          "pan25.png --min-psnr 25");
    expect_shell(0, "1280,720,yuv420p,90",
                 PROBE("stream=width,height,pix_fmt,nb_frames") "recipes/pan.mp4");
    expect_shell(0, "1920,1080", PROBE("stream=width,height") "recipes/wide.mp4");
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
        cmocka_unit_test(sound_and_subtitles_are_converted_where_they_have_to_be),
        cmocka_unit_test(a_piece_is_what_the_whole_has_there),
        cmocka_unit_test(a_piece_has_what_was_showing_when_it_began),
        cmocka_unit_test(odd_clocks_and_containers_keep_every_frame),
        cmocka_unit_test(pipes_work_as_files_do),
        cmocka_unit_test(a_key_may_name_a_video_or_numbered_frames),
        cmocka_unit_test(the_manual_s_recipes_do_what_it_says),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, videos_start, videos_stop);
}
