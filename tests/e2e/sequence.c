/* A renderer's frames, through blurctl apply, sequence and bench. */
#include "support/daemon.h"

#include <stdlib.h>

#define BLUR " velocity:engine=blender,shutter=0.5"

static int write_frames(void **state)
{
    (void)state;
    shell("for i in 1 2 3 4; do write-exr f000$i.exr 3 half lines $((i - 3)); done");
    return 0;
}

static void an_engine_reads_the_passes_of_each_frame(void **state)
{
    (void)state;
    shell("blurctl apply f0002.exr a.png" BLUR ",previous=f0001.exr,next=f0003.exr && "
          "blurctl apply f0002.exr b.png" BLUR
          ",previous=f0001.exr,next=f0003.exr,map=f0002.exr#Vector,"
          "depth=f0002.exr#Depth,previous-map=f0001.exr#Vector,next-map=f0003.exr#Vector && cmp "
          "a.png b.png");
    /* With the first two channels alone the path is straight. */
    shell("blurctl apply f0002.exr a.png" BLUR " && blurctl apply f0002.exr b.png" BLUR
          ",map=f0002.exr#Vector.XY && ! cmp a.png b.png");
    shell("blurctl apply f0001.exr p.png && blurctl apply f0002.exr a.png" BLUR ",previous=p.png");
    shell("blurctl apply f0002.exr a.png" BLUR " && blurctl apply f0002.exr b.png" BLUR
          ",map=f0002.exr,depth=f0002.exr && cmp a.png b.png");
    expect_shell(1, "map has one channel",
                 "blurctl apply f0002.exr b.png" BLUR ",map=f0002.exr#Depth");
    expect_shell(0, "160x120", "blurctl bench --input f0002.exr" BLUR);
}

static void missing_vectors_say_which_box_to_tick(void **state)
{
    (void)state;
    expect_shell(2, "tick Vector under View Layer",
                 "write-exr a.exr 3 half bare && blurctl apply a.exr a.png" BLUR);
    expect_shell(2, "this PNG file has no Vector pass",
                 "blurctl apply a.exr a.png && blurctl apply a.png b.png" BLUR);
    expect_shell(0, "untick Motion Blur",
                 "write-exr a.exr 3 half blank && blurctl apply a.exr a.png" BLUR);
    assert_string_equal(shell("blurctl apply f0002.exr a.png" BLUR), "");
}

static void each_frame_gets_its_neighbours(void **state)
{
    (void)state;
    expect_shell(0, "4 of 4 frames", "blurctl sequence f%04d.exr out/%d.png" BLUR);
    shell("blurctl apply f0002.exr a.png" BLUR
          ",previous=f0001.exr,next=f0003.exr && cmp a.png out/2.png");
    shell("blurctl apply f0004.exr a.png" BLUR ",previous=f0003.exr && cmp a.png out/4.png");
    shell("blurctl sequence f%04d.exr#Combined 'keys/100%% %d.png'" BLUR
          ",map=f%04d.exr#Vector && cmp out/2.png 'keys/100% 2.png'");
    expect_shell(2, "that is an input", "blurctl sequence f%04d.exr ./f%04d.exr" BLUR);
    expect_shell(
        2, "cannot write q11.exr: that is an input",
        "cp f0001.exr q1.exr && cp f0002.exr q11.exr && blurctl sequence q%d.exr q1%d.exr");
    expect_shell(2, "shuter", "blurctl sequence f%04d.exr no/%d.png velocity:shuter=1");
    expect_shell(2, "one %d", "blurctl sequence f0001.exr out/%s.png");
    expect_shell(1, "no file matches g%d.exr", "blurctl sequence g%d.exr out/%d.png");
}

static void a_run_goes_on_after_an_interruption(void **state)
{
    (void)state;
    static const char *const effects[] = {BLUR, " trail:frames=3", " shake:trauma=1"};
    for (int i = 0; i < COUNT_OF(effects); i++) {
        shell(text("rm -rf all some && blurctl sequence f%%04d.exr all/%%d.png%s && cp -r all some "
                   "&& rm some/[34].png && echo kept >some/1.png",
                   effects[i]));
        expect_shell(0, "2 of 4 frames are finished already",
                     text("blurctl sequence --resume f%%04d.exr some/%%d.png%s", effects[i]));
        shell("cmp all/3.png some/3.png && cmp all/4.png some/4.png && grep -q kept some/1.png");
    }
}

static void gaps_cuts_and_damage_are_named(void **state)
{
    (void)state;
    expect_shell(1, "f0000.exr: velocity: map: there is no pass",
                 "write-exr f0000.exr 3 half bare 0 && blurctl sequence f%04d.exr odd/%d.png" BLUR);
    shell("rm f0000.exr && ls odd/4.png");
    expect_shell(1, "f0003.exr is missing",
                 "mv f0003.exr kept && blurctl sequence f%04d.exr gap/%d.png" BLUR);
    shell("blurctl apply f0004.exr a.png" BLUR " && cmp a.png gap/4.png && test -e gap/2.png");
    expect_shell(1, "f0003.exr: the OpenEXR file is truncated",
                 "head -c 9000 kept >f0003.exr && blurctl sequence f%04d.exr bad/%d.png" BLUR);
    shell("ls bad/[124].png && cmp gap/2.png bad/2.png");
    expect_shell(0, "f0002.exr: velocity: there is a cut after this frame",
                 "blurctl apply kept f0003.exr frost:sigma=30,tint=ff00ffc0 && rm f0004.exr && "
                 "blurctl sequence f%04d.exr cut/%d.png" BLUR ",map=kept#Vector");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_engine_reads_the_passes_of_each_frame, write_frames),
        cmocka_unit_test(missing_vectors_say_which_box_to_tick),
        cmocka_unit_test(each_frame_gets_its_neighbours),
        cmocka_unit_test(a_run_goes_on_after_an_interruption),
        cmocka_unit_test(gaps_cuts_and_damage_are_named),
    };
    test_enter_sandbox();
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu");
    setenv("BLURD_SOCKET", daemon.socket, 1);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&daemon);
    return failed;
}
