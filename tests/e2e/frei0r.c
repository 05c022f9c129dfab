/* The frei0r filters, in ffmpeg and in MLT. */
#include "support/videos.h"

#define PLUGIN "FREI0R_PATH=\"$BUILD\"/lib/frei0r-1/ "

static void the_filters_work_in_ffmpeg(void **state)
{
    (void)state;
    shell(PAN("10", "80",
              "3") "in.mkv && " FFMPEG "-i in.mkv in%d.png && " PLUGIN FFMPEG
                   "-i in.mkv -vf frei0r=blurd_motion_blur:0.5 out%d.png && "
                   "blurctl apply in3.png a.png velocity:previous=in2.png,shutter=1,phase=-0.5 && "
                   "blurctl compare a.png out3.png --max-diff 1 && "
                   "blurctl compare in1.png out1.png --max-diff 0");
    shell("for name in shake streak zoom spin gaussian frost lens pixelate; do " PLUGIN FFMPEG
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

/* With no daemon running, as in an export. On a busy machine MLT's encoder may end before it is
 * marked as running, with or without any filter. melt then waits for ever with an empty file. */
static void melt(int threads, const char *tracks, const char *output)
{
    shell(text("out=%s; export_once() { env -u BLURD_SOCKET " PLUGIN
               "timeout -s KILL 40 melt -silent -profile ./profile %s -consumer avformat:$out "
               "real_time=-%d vcodec=ffv1 pix_fmt=bgr0 an=1 mlt_image_format=rgba >/dev/null; }; "
               "rm -f $out; export_once || { [[ $? = 137 && ! -s $out ]] && export_once; }",
               output, tracks, threads));
}

static void an_export_does_not_depend_on_its_threads(void **state)
{
    (void)state;
    shell("printf '%s\\n' description=small width=96 height=64 frame_rate_num=25 frame_rate_den=1 "
          "progressive=1 sample_aspect_num=1 "
          "sample_aspect_den=1 display_aspect_num=3 display_aspect_den=2 colorspace=709 >profile "
          "&& " PAN("25", "200", "40") "left.mkv && " FFMPEG
                                       "-i left.mkv -vf hflip,vflip -c:v ffv1 right.mkv");
    static const char *const projects[] = {
        "left.mkv -attach frei0r.blurd_motion_blur shutter=0.5",
        "left.mkv -attach frei0r.blurd_shake trauma='0=0;39=1'",
        "left.mkv -attach frei0r.blurd_motion_blur -attach frei0r.blurd_motion_blur",
        /* Two clips at once, of one size and with the same times. */
        "left.mkv -attach frei0r.blurd_motion_blur -track right.mkv -attach "
        "frei0r.blurd_motion_blur "
        "-transition luma in=0 out=39 a_track=0 b_track=1"};
    for (int i = COUNT_OF(projects) - 1; i >= 0; i--) {
        melt(1, projects[i], "one.mkv");
        melt(4, projects[i], "four.mkv");
        assert_true(video_psnr("one.mkv", "four.mkv") > 99);
    }
    shell(FFMPEG "-i four.mkv four%d.png && blurctl apply sample.png true.png motion:8 "
                 "crop:left=352,top=230,width=96,height=64 && "
                 "blurctl compare four20.png true.png --min-psnr 35");
}

static void all_threads_share_one_daemon(void **state)
{
    (void)state;
    assert_string_equal(
        shell(
            "env -u BLURD_SOCKET " PLUGIN
            "strace -fqq -o calls -e trace=execve -e status=successful melt -silent "
            "-profile ./profile left.mkv -attach frei0r.blurd_gaussian -consumer null real_time=-4 "
            "terminate_on_pause=1 >/dev/null 2>&1; grep -c '/blurd\"' calls"),
        "1\n");
}

static void a_filter_keeps_to_its_region(void **state)
{
    (void)state;
    shell(PLUGIN FFMPEG "-i sample.png -vf 'frei0r=blurd_pixelate:0.1|0.25|0.5|0.5|0.25' a.png && "
                        "blurctl apply sample.png b.png pixelate:20,region=25%/50%/50%/25% && "
                        "blurctl compare a.png b.png --max-diff 1 && " PLUGIN FFMPEG
                        "-i sample.png -vf 'frei0r=blurd_lens:0.05|0|0|0|0.5|1' a.png && "
                        "blurctl apply sample.png b.png --linear lens:5,region=0/0/50%/100% && "
                        "blurctl compare a.png b.png --max-diff 1");
}

/* The names and defaults of Kdenlive's file have to be those that MLT finds in the filter. */
static void editors_are_told_of_every_filter(void **state)
{
    (void)state;
    shell("for filter in \"$BUILD\"/lib/frei0r-1/*.so; do name=$(basename $filter .so); "
          "diff <(" PLUGIN
          "melt -query filter=frei0r.$name 2>/dev/null | awk '/^    title:/ { print $2 } "
          "/^    default:/ { printf \"%.4f\\n\", $2 }') <(/usr/bin/python3 -c 'import sys, "
          "xml.etree.ElementTree as x\n"
          "for p in x.parse(sys.argv[1]).iter(\"parameter\"): print(\"%s\\n%.4f\" % "
          "(p.get(\"name\"), float(p.get(\"default\"))))' "
          "\"$BUILD\"/share/kdenlive/effects/frei0r_$name.xml) && "
          "grep -q \"frei0r.$name\" \"$BUILD\"/share/shotcut/qml/filters/$name/meta.qml || exit; "
          "done");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_filters_work_in_ffmpeg),
        cmocka_unit_test(a_filter_outlives_the_daemon),
        cmocka_unit_test(an_export_does_not_depend_on_its_threads),
        cmocka_unit_test(all_threads_share_one_daemon),
        cmocka_unit_test(a_filter_keeps_to_its_region),
        cmocka_unit_test(editors_are_told_of_every_filter),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, videos_start, videos_stop);
}
