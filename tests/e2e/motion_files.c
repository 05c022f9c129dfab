/* blurctl with maps in files, and between pipes. */
#include "pictures/stage.h"
#include "support/executors.h"

#define APPLY "blurctl apply current.png "

/* The ball moves (44, 0), which is the code 172 at a scale of 127. */
static void maps_in_images_are_data_whatever_their_profile(void **state)
{
    struct blurd *blurd = ((struct daemon *)*state)->blurd;
    struct stage stage = stage_named("ball", 160, 90);
    struct picture current = stage_frame(&stage, 0), map = stage_velocity(&stage, 0);
    picture_save(blurd, current, "current.png");
    picture_save_flo(map, "map.flo");
    for (int i = 0; i < picture_area(map); i++)
        picture_set(map, i, 0, picture_at(map, i, 0)[0] > 0 ? 0xac7f00ff : 0x7f8000ff);
    picture_save(blurd, map, "plain.png");
    shell("vips pngsave plain.png map.png --profile p3");
    shell(APPLY "a.png velocity:map=map.flo && " APPLY "b.png velocity:map=map.png,scale=127 && "
                "blurctl compare a.png b.png --max-diff 1");
    expect_shell(1, "below", "blurctl compare a.png current.png --min-psnr 35");
    picture_destroy(current);
    picture_destroy(map);
}

static void bad_maps_and_frames_name_the_cause(void **state)
{
    (void)state;
    struct picture small = picture_create(16, 16);
    picture_save_flo(small, "small.flo");
    picture_destroy(small);
    shell("vips crop current.png small.png 0 0 16 9");
    expect_shell(1, "velocity: map is 16x16, but the effect's input is 160x90",
                 APPLY "no.png velocity:map=small.flo");
    shell("vips crop current.png square.png 0 0 16 16");
    expect_shell(1, "depth is 16x16, but the effect's input is 160x90, which is another shape",
                 APPLY "no.png velocity:map=map.flo,depth=square.png");
    expect_shell(1, "another shape", APPLY "no.png lens:radius=3,mask=square.png");
    expect_shell(2, "needs focus", APPLY "no.png lens:radius=3,depth=small.png");
    expect_shell(2, "at least 3 blades", APPLY "no.png lens:radius=3,blades=2");
    expect_shell(1, "previous is 16x9", APPLY "no.png velocity:map=map.flo,previous=small.png");
    expect_shell(1, "velocity: map: the .flo file is truncated",
                 "head -c 999 map.flo >cut.flo; " APPLY "no.png velocity:map=cut.flo");
    expect_shell(1, "is a velocity map, not a picture", "blurctl apply map.flo no.png");
    expect_shell(2, "takes no phase", APPLY "no.png velocity:map=map.flo,at=-0.5,phase=0");
    expect_shell(2, "needs previous", APPLY "no.png velocity:map=map.flo,previous-map=map.flo");
    expect_shell(1, "frame 2 is 16x9", APPLY "no.png accumulate:frame=a.png,frame=small.png");
    expect_shell(2, "give no weight, or 2", APPLY "no.png accumulate:frame=a.png,weight=1");
    expect_shell(2, "every weight is 0", APPLY "no.png accumulate:frame=a.png,weight=0,weight=0");
    expect_shell(1, "more than 64 times",
                 APPLY "no.png accumulate:frame=a.png$(printf ',frame=a.png%.0s' {1..64})");
    shell(APPLY "c.png accumulate:weight=0,weight=1,frame=a.png && blurctl compare a.png c.png "
                "--max-diff 0");
}

static void stream_keeps_order_and_history(void **state)
{
    (void)state;
    expect_shell(
        0, "0 5 15 25 35 45 55 65 75 85",
        "for v in 00 0a 14 1e 28 32 3c 46 50 5a; do printf \"\\x$v\\0\\0\\xff\"; done | "
        "blurctl stream --size 1x1 trail:frames=2 | od -An -v -w4 -tu1 | awk '{print $1}' | xargs");
    expect_shell(0, "600", "head -c 240 /dev/zero | blurctl stream --size 4x3 pad:size=1 | wc -c");
    assert_string_equal(shell("blurctl stream --size 4x3 </dev/null"), "");
    assert_string_equal(
        shell("for word in yes True on 1; do printf AAAABBBBCCCC | blurctl stream --size 1x1 "
              "velocity:shutter=0,lookahead=$word; echo; done | uniq -c | xargs"),
        "4 AAAABBBBCCCC\n");
}

static void stream_advances_the_time_of_a_shake(void **state)
{
    (void)state;
    shell("ffmpeg -v error -i current.png -f rawvideo -pix_fmt rgba frame && "
          "cat frame frame frame | blurctl stream --size 160x90 --fps 4 shake:trauma=1,time=2 | "
          "tail -c 57600 | "
          "cmp - <(blurctl stream --size 160x90 shake:trauma=1,time=2.5 <frame)");
}

/* The next frame is sent only after the last has come back. */
static void stream_holds_no_frame_back(void **state)
{
    (void)state;
    shell("coproc blurctl stream --size 1x1; for i in 1 2 3 4 5; do printf abcd >&${COPROC[1]}; "
          "read -t 20 -N 4 -u ${COPROC[0]} pixel && test $pixel = abcd || exit 1; done");
}

static void stream_reports_what_goes_wrong(void **state)
{
    (void)state;
    expect_shell(1, "stdin ended 4 bytes into frame 3",
                 "head -c 100 /dev/zero | blurctl stream --size 4x3 >raw");
    assert_string_equal(shell("wc -c <raw"), "96\n");
    expect_shell(2, "needs --size", "blurctl stream </dev/null");
    expect_shell(2, "did you mean \"trail\"",
                 "blurctl stream --size 4x3 trial:frames=2 </dev/null");
}

static void stream_sits_between_two_ffmpegs(void **state)
{
    (void)state;
    shell("F='ffmpeg -nostdin -v error'; SOURCE='-f lavfi -i "
          "testsrc=size=160x90:rate=10:duration=2'; "
          "$F $SOURCE -f rawvideo -pix_fmt rgba - | blurctl stream --size 160x90 --fps 10 "
          "trail:frames=3 | "
          "$F -f rawvideo -pix_fmt rgba -s 160x90 -i - out%d.png && $F $SOURCE in%d.png && test ! "
          "-e out21.png && "
          "blurctl apply in20.png mean.png accumulate:frame=in19.png,frame=in18.png && "
          "blurctl compare out20.png mean.png --max-diff 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        daemon_test(maps_in_images_are_data_whatever_their_profile),
        cmocka_unit_test(bad_maps_and_frames_name_the_cause),
        cmocka_unit_test(stream_keeps_order_and_history),
        cmocka_unit_test(stream_advances_the_time_of_a_shake),
        cmocka_unit_test(stream_holds_no_frame_back),
        cmocka_unit_test(stream_reports_what_goes_wrong),
        cmocka_unit_test(stream_sits_between_two_ffmpegs),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
