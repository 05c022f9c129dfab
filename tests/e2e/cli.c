/* blurctl, driven as a script would. The vips command makes and reads files independently. */
#include "support/executors.h"

#include <stdlib.h>
#include <unistd.h>

static struct daemon shared_daemon = {.socket = "blurd.sock"};

static void apply_gives_the_defined_picture(void **state)
{
    (void)state;
    shell("vips crop in.png 'a,b é.png' 200 40 64 48 && blurctl apply in.png out.png --linear "
          "--edge mirror gaussian:sigma=5 'over:image=a\\,b é.png,left=10,top=20'");
    struct picture input = picture_load(shared_daemon.blurd, "in.png");
    struct picture layer = picture_crop(input, 200, 40, 64, 48);
    struct picture actual = picture_load(shared_daemon.blurd, "out.png");
    struct picture expected =
        reference_apply(input, (struct recipe){"gaussian:sigma=5 over:image=0,left=10,top=20",
                                               BLURD_EDGE_MIRROR, true, &layer});
    assert_true(picture_difference(actual, expected).psnr >= 50);
    picture_destroy(input);
    picture_destroy(layer);
    picture_destroy(actual);
    picture_destroy(expected);
}

static void files_hold_what_another_reader_expects(void **state)
{
    (void)state;
    shell(
        "vips black black.v 4 4 && vips linear black.v rgba.v '0 0 0 0' '10 20 30 128' --uchar && "
        "vips copy rgba.v rgba.png --interpretation srgb");
    expect_shell(0, "10 20 30 128",
                 "blurctl apply rgba.png o.png box:radius=1 && vips getpoint o.png 2 2");
    expect_shell(0, "8x8 uchar, 4 bands",
                 "blurctl apply rgba.png o.png pad:size=2 && vipsheader o.png");
    expect_shell(0, "640x400 uchar, 3 bands, srgb, jpegload",
                 "blurctl apply in.png O.JPG && vipsheader O.JPG");
    shell("vips copy O.JPG decoded.png && blurctl compare O.JPG decoded.png --max-diff 0");
    shell(
        "blurctl apply in.png low.jpg --quality 20 && test $(wc -c <low.jpg) -lt $(wc -c <O.JPG)");
    shell("vips linear black.v deep.v '0 0 0' '1001 2002 60003' && vips cast deep.v short.v ushort "
          "&& "
          "vips copy short.v deep.png --interpretation rgb16");
    expect_shell(0, "1001 2002 60003",
                 "blurctl apply deep.png o.png gaussian:sigma=1 && vips getpoint o.png 1 1");
}

static void a_dash_is_stdin_or_stdout(void **state)
{
    (void)state;
    shell("blurctl apply in.png file.png zoom:amount=0.1 && "
          "cat in.png | blurctl apply - - zoom:amount=0.1 | cmp - file.png");
}

static void files_that_are_no_images_are_refused(void **state)
{
    (void)state;
    expect_shell(1, "text.png: the file is not a",
                 "echo hello > text.png; blurctl apply text.png no.png");
    expect_shell(1, "empty.png: the file is empty",
                 ": > empty.png; blurctl apply empty.png no.png");
    expect_shell(1, "truncated", "head -c 9000 in.png > cut.png; blurctl apply cut.png no.png");
    expect_shell(1, "truncated",
                 "vips copy in.png whole.jpg; head -c 9000 whole.jpg | blurctl apply - no.png");
    expect_shell(1, "cannot read gone.png: No such file", "blurctl apply gone.png no.png");
    expect_shell(1, "Is a directory", "blurctl apply . no.png");
    expect_shell(1, "blurctl: over: image: the file is not a",
                 "blurctl apply in.png no.png over:image=text.png");
    shell("test ! -e no.png");
}

static void wrong_usage_exits_with_2(void **state)
{
    (void)state;
    expect_shell(2, "a command is missing", "blurctl");
    expect_shell(2, "is not a command", "blurctl blur");
    expect_shell(2, "an input and an output", "blurctl apply in.png box:radius=2");
    expect_shell(2, "did you mean \"gaussian\"", "blurctl apply in.png no.png gauss:sigma=2");
    expect_shell(2, "out of range", "blurctl apply in.png no.png zoom:amount=1");
    expect_shell(2, "--edge is clamp", "blurctl apply in.png no.png --edge zero");
    expect_shell(2, "must end in", "blurctl apply in.png no.bmp");
    expect_shell(2, "auto, gles or cpu", "blurctl --backend vulkan info");
    expect_shell(2, "\"a?b\"", "blurctl apply in.png no.png $'a\\eb'");
    shell("test ! -e no.png");
}

static void a_file_that_root_overwrites_keeps_its_owner(void **state)
{
    (void)state;
    if (geteuid() != 0)
        skip();
    expect_shell(0, "1234:5678 640",
                 "echo old >theirs.png && chown 1234:5678 theirs.png && chmod 640 theirs.png && "
                 "blurctl apply in.png theirs.png && blurctl compare in.png theirs.png --max-diff "
                 "0 && stat -c "
                 "'%u:%g %a' theirs.png");
}

static void an_output_appears_whole_or_not_at_all(void **state)
{
    (void)state;
    shell("mkdir kept && echo old > kept/out.png && chmod 640 kept/out.png");
    expect_shell(1, "File too large", "ulimit -f 4; blurctl apply in.png kept/out.png");
    assert_string_equal(shell("ls -A kept; cat kept/out.png"), "out.png\nold\n");
    expect_shell(1, "No space left", "blurctl apply in.png - > /dev/full");
    expect_shell(1, "Bad file descriptor", "blurctl apply in.png - >&-");
    expect_shell(1, "Bad file descriptor", "blurctl apply - no.png <&-");
    expect_shell(0, "first",
                 "echo first >log; blurctl apply in.png /dev/stdout >>log; head -1 log");
    shell("ln -s new.png kept/dangling.png && blurctl apply in.png kept/dangling.png && test -s "
          "kept/new.png");
    expect_shell(1, "No such file", "blurctl apply in.png nowhere/out.png");
    expect_shell(0, "640",
                 "ln -s kept/out.png link.png && blurctl apply in.png link.png && "
                 "test -L link.png && stat -c %a kept/out.png");
    shell("blurctl apply kept/out.png kept/out.png && blurctl compare in.png kept/out.png "
          "--max-diff 0");
}

static void compare_measures_and_judges(void **state)
{
    (void)state;
    shell("vips black k.v 8 8 && for v in '100 100 100' '102 102 102' '0 0 0 255' '0 0 0 155'; do "
          "vips linear k.v t.v 0 \"$v\" --uchar && vips copy t.v \"${v##* }.png\" "
          "--interpretation srgb; done");
    expect_shell(0, "identical", "blurctl compare 100.png 100.png --max-diff 0");
    expect_shell(0, "PSNR 42.11 dB, largest difference 2,", "blurctl compare 100.png 102.png");
    expect_shell(0, "", "blurctl compare 100.png 102.png --min-psnr 42 --max-diff 2");
    expect_shell(1, "below --min-psnr", "blurctl compare 100.png 102.png --min-psnr 43");
    expect_shell(1, "above --max-diff", "blurctl compare 255.png 155.png --max-diff 99");
    expect_shell(1, "the sizes differ", "blurctl compare 100.png in.png");
    shell("blurctl compare --json 100.png 102.png | jq -e '.max_diff == 2 and .passed'");
}

static void info_effects_and_bench_describe_the_daemon(void **state)
{
    (void)state;
    shell(text("blurctl info --json | jq -e '.backend == \"cpu\" and .pid == %d'",
               shared_daemon.pid));
    expect_shell(0, "0 to 4096 pixels", "blurctl effects motion");
    expect_shell(2, "did you mean \"spin\"", "blurctl effects spni");
    shell("blurctl bench --size 64x48 --json pad:size=1 | "
          "jq -e '.median_ms > 0 and .p99_ms >= .median_ms and .backend == \"cpu\"'");
    shell("for c in $(blurctl --help | grep -Po '^  \\K[a-z]+(?=  )'); do blurctl $c --help | "
          "grep \"Usage: blurctl $c\" || exit 1; done | grep apply");
}

static void the_effects_page_is_current(void **state)
{
    (void)state;
    shell("diff <(sed -n '/^## Keys of every effect/,$p' \"$SOURCE\"/docs/effects.md) "
          "<(blurctl effects --markdown | \"$SOURCE\"/scripts/gallery.sh insert)");
    shell("diff <(sed -n '/^## png/,$p' \"$SOURCE\"/docs/files.md) <(blurctl formats --markdown)");
}

static void the_daemon_exits_cleanly(void **state)
{
    (void)state;
    daemon_stop(&shared_daemon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(apply_gives_the_defined_picture),
        cmocka_unit_test(files_hold_what_another_reader_expects),
        cmocka_unit_test(a_dash_is_stdin_or_stdout),
        cmocka_unit_test(files_that_are_no_images_are_refused),
        cmocka_unit_test(wrong_usage_exits_with_2),
        cmocka_unit_test(a_file_that_root_overwrites_keeps_its_owner),
        cmocka_unit_test(an_output_appears_whole_or_not_at_all),
        cmocka_unit_test(compare_measures_and_judges),
        cmocka_unit_test(info_effects_and_bench_describe_the_daemon),
        cmocka_unit_test(the_effects_page_is_current),
        cmocka_unit_test(the_daemon_exits_cleanly),
    };
    test_enter_sandbox();
    shell("cp \"$SOURCE\"/docs/images/sample.png in.png");
    daemon_start(&shared_daemon, "blurd --backend cpu");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
