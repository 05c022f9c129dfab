/* After batch --skip-done and sequence --resume, the outputs are those that a whole run gives. */
#include "support/daemon.h"

#include <stdlib.h>

#define SAME(a, b) "diff -r -x '.blurd-*' " a " " b

static struct daemon server = {.socket = "blurd.sock"};

/* strace kills the command as it enters its nth call of each kind that a file's writing takes. */
static void a_kill_at_any_step_leaves_nothing_stale(void **state)
{
    (void)state;
    static const char *const commands[][2] = {
        {"blurctl batch --out-dir $to $again in -- $effect", "--skip-done"},
        {"blurctl sequence $again in/%d.png $to/%d.png $effect", "--resume"}};
    static const char *const calls[] = {"write", "/^fsync|fdatasync", "/^link", "/^rename",
                                        "/^unlink"};
    for (int c = 0; c < COUNT_OF(commands); c++) {
        const char *command = commands[c][0], *again = commands[c][1];
        int kills = 0;
        shell(text("rm -rf strong weak; to=strong effect=pixelate:40; %s && to=weak "
                   "effect=gaussian:0.5 && %s",
                   command, command));
        for (int k = 0; k < COUNT_OF(calls); k++) {
            for (int n = 1; n < 40; n++, kills++) {
                if (*shell(text("rm -rf out; cp -r strong out; to=out effect=gaussian:0.5; "
                                "{ strace -o /dev/null -e 'inject=%s:signal=KILL:when=%d' %s && "
                                "echo ended; } 2>/dev/null; rm -rf twin; cp -r out twin",
                                calls[k], n, command)))
                    break;
                shell(text("again=%s to=out effect=pixelate:40; %s && to=twin effect=gaussian:0.5 "
                           "&& %s && " SAME("out", "strong") " && " SAME("twin", "weak"),
                           again, command, command));
            }
        }
        assert_true(kills > 12);
    }
}

static void a_frame_is_made_again_when_anything_that_it_reads_changes(void **state)
{
    (void)state;
    shell("mkdir a b && for i in {1..9}; do blurctl apply in/1.png a/$i.png pad:$i "
          "resize:40,height=30,fit=cover && blurctl apply a/$i.png b/$i.png flip; done && "
          "cp a/1.png mask.png && touch -r a/1.png a/* b/*");
    /* The first run, a change, the second run, and what that one says. */
    static const char *const cases[][4] = {
        {"a/%d.png blur:1", ":", "a/%d.png blur:1", "9 of 9 frames are finished already"},
        {"a/%d.png blur:1", ":", "a/%d.png blur:2", ""},
        {"a/%d.png blur:1", ":", "a/%d.png blur:1 --linear", ""},
        {"a/%d.png blur:1", ":", "b/%d.png blur:1", ""},
        {"a/%d.png blur:4,mask=mask.png", "cp b/1.png mask.png", "a/%d.png blur:4,mask=mask.png",
         ""},
        {"a/%d.png blur:4,mask=b/%d.png", "cp -p a/2.png b/2.png", "a/%d.png blur:4,mask=b/%d.png",
         "6 of 9 frames are finished already"},
        {"a/%d.png trail:4", "cp b/4.png a/4.png", "a/%d.png trail:4",
         "2 of 9 frames are finished already"},
        {"a/%d.png blur:9",
         "cp a/1.png c1.png && blurctl sequence c%d.png out/%01d.png && blurctl batch --out-dir "
         "other a && cp other/{2.png,.blurd-*} out",
         "a/%d.png blur:9", "7 of 9 frames"},
        {"a/%d.png blur:1", ": >out/5.png", "a/%d.png blur:1", "8 of 9 frames"}};
    const char *run = "run() { blurctl sequence $2 $1/%d.png \"${@:3}\"; }";
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_shell(0, cases[i][3],
                     text("%s; rm -rf out whole; run out %s && %s && run out %s --resume && "
                          "run whole %s && " SAME("out", "whole"),
                          run, cases[i][0], cases[i][1], cases[i][2], cases[i][2]));
}

static void frames_may_have_negative_numbers(void **state)
{
    (void)state;
    static const char *const names[] = {"f-002.png f-001.png f0000.png f0001.png",
                                        "f-0002.png f-0001.png f0000.png f0001.png"};
    for (int i = 0; i < COUNT_OF(names); i++)
        expect_shell(
            0, "4 of 4 frames",
            text("rm -rf from to; mkdir from; for f in %s; do cp in/1.png from/$f; done; "
                 "blurctl sequence from/f%%04d.png to/f%%04d.png && diff <(ls from) <(ls to)",
                 names[i]));
}

/* The manifest is as the first release wrote it, with a name that it gave a number. */
static void a_manifest_of_version_1_keeps_its_names(void **state)
{
    (void)state;
    shell("mkdir photos thumbs && cp in/1.png photos/a.png && cp in/2.png thumbs/a-2.png && "
          "sed \"s|FOLDER|$PWD|\" \"$SOURCE\"/tests/files/manifest-1.json "
          ">thumbs/.blurd-manifest.json && "
          "blurctl batch --skip-done --out-dir thumbs photos -- resize:20 && "
          "blurctl apply in/1.png - resize:20 | cmp - thumbs/a-2.png");
    assert_string_equal(shell("ls thumbs; jq -r '.version, .files[].output' thumbs/.blurd-m*"),
                        "a-2.png\n2\na.png\na-2.png\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kill_at_any_step_leaves_nothing_stale),
        cmocka_unit_test(a_frame_is_made_again_when_anything_that_it_reads_changes),
        cmocka_unit_test(frames_may_have_negative_numbers),
        cmocka_unit_test(a_manifest_of_version_1_keeps_its_names),
    };
    test_enter_sandbox();
    daemon_start(&server, "blurd --backend cpu");
    shell("mkdir in && for i in 1 2 3; do blurctl apply \"$SOURCE\"/docs/images/sample.png "
          "in/$i.png resize:width=8$i; done");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&server);
    return failed;
}
