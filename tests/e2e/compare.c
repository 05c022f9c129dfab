/* blurctl compare. tests/node/report.mjs reads its page in Chromium. */
#include "support/daemon.h"

#include <string.h>

#define SCREENSHOTS "\"$SOURCE\"/../shared/screenshots/"

/* page.png is text on white, and dot.png has a square of 3x3 more, at 150/70. */
static void draw_pages(void)
{
    shell("vips text t.v 'Total due: 1,284.50' --font 'Sans 14' --dpi 72 && vips embed t.v e.v 8 8 "
          "200 100 && vips invert e.v page.png && cp page.png dot.png && vips copy page.png d.v && "
          "vips draw_rect d.v 0 150 70 3 3 --fill && vips copy d.v dot.png");
}

static bool has_chromium(void)
{
    return *shell("command -v chromium chromium-browser; true");
}

static void it_judges_what_chromium_draws(void **state)
{
    (void)state;
    if (!has_chromium())
        skip();
    shell("node \"$SOURCE\"/tests/node/screenshots.mjs pages 3 2 && mkdir e a && for f in "
          "pages/*/[sb]*.png; do n=$(basename $f .png)-${f:6:1}.png; ln $f a/$n; "
          "ln ${f%/*}/expected.png e/$n; done");
    expect_shell(1, "28 []",
                 "blurctl compare e a --json 2>/dev/null | jq -j '.files | \"\\(length) \\([.[] | "
                 "select(.passed != (.name | startswith(\"same\"))) | .name])\"'");
}

static void it_judges_the_shared_screenshots(void **state)
{
    (void)state;
    if (!*shell("ls " SCREENSHOTS "expected.png 2>/dev/null; true"))
        skip();
    expect_shell(0, "look the same",
                 "cd " SCREENSHOTS "; blurctl compare expected.png shifted.png");
    expect_shell(1, "in 1 place",
                 "cd " SCREENSHOTS "; blurctl compare expected.png wrong-digit.png");
    expect_shell(1, "in 1 place",
                 "cd " SCREENSHOTS "; blurctl compare shifted.png wrong-digit.png");
    expect_shell(1, "changed", "cd " SCREENSHOTS "; blurctl compare expected.png other-time.png");
    shell("cd " SCREENSHOTS "; blurctl compare expected.png other-time.png --ignore 90%/0/10%/40");
}

static void it_forgives_dither_and_the_other_executor(void **state)
{
    (void)state;
    shell("cp \"$SOURCE\"/docs/images/sample.png in.png && for b in cpu gles; do blurctl --backend "
          "$b "
          "apply in.png $b.png motion:30,angle=20 frost:8,region=40/40/200/100/20 || exit; done; "
          "blurctl apply in.png dither.png frost:0,noise=0.02");
    expect_shell(0, "but look the same", "blurctl compare cpu.png gles.png");
    expect_shell(0, "but look the same", "blurctl compare in.png dither.png");
}

/* The work is done in tiles, with other code at the picture's edge, for alpha and for 16 bits. */
static void a_dot_is_found_wherever_it_is(void **state)
{
    struct blurd *blurd = ((struct daemon *)*state)->blurd;
    enum {
        WIDTH = 251,
        HEIGHT = 67
    };
    for (size_t size = 4; size <= 8; size += 4) {
        struct blurd_buffer *buffers[2];
        for (int i = 0; i < 2; i++) {
            buffers[i] = blurd_buffer_create(blurd, WIDTH, HEIGHT,
                                             size == 4 ? BLURD_FORMAT_RGBA8 : BLURD_FORMAT_RGBA16,
                                             BLURD_ALPHA_STRAIGHT, NULL);
            memset(blurd_buffer_data(buffers[i]), 255, size * WIDTH * HEIGHT);
        }
        for (int at = 0; at < WIDTH * HEIGHT; at += at + 37 < WIDTH * HEIGHT - 1 ? 37 : 1) {
            /* One channel at a time, alpha too. */
            char *sample = (char *)blurd_buffer_data(buffers[1]) + size * (size_t)at +
                           size / 4 * (size_t)(at % 4);
            memset(sample, 128, size / 4);
            struct blurd_compare_request request = {sizeof request, buffers[0], buffers[1]};
            struct blurd_comparison *found = blurd_compare(&request, NULL);
            assert_true(found && found->changed_pixels == 1 && found->box_count == 1);
            assert_memory_equal(found->boxes, (&(struct blurd_rect){at % WIDTH, at / WIDTH, 1, 1}),
                                sizeof *found->boxes);
            blurd_comparison_destroy(found);
            memset(sample, 255, size / 4);
        }
        blurd_buffer_destroy(buffers[0]);
        blurd_buffer_destroy(buffers[1]);
    }
}

static void changes_are_boxed_budgeted_and_ignored(void **state)
{
    (void)state;
    draw_pages();
    expect_shell(
        1, "[9,[{\"left\":150,\"top\":70,\"width\":3,\"height\":3}],false]",
        "blurctl compare page.png dot.png --json | jq -c '[.changed_pixels, .boxes, .passed]'");
    expect_shell(1, "9 pixels changed", "blurctl compare page.png dot.png --budget 8 --diff d.png");
    expect_shell(0, "191 0 0", "vips getpoint d.png 151 71");
    expect_shell(0, "200 0 160", "vips getpoint d.png 146 71");
    shell(
        "blurctl compare page.png dot.png --budget 9 && blurctl compare page.png dot.png --budget "
        "0.05% && blurctl compare page.png dot.png --min-psnr 20");
    expect_shell(1, "changed", "blurctl compare page.png dot.png --min-psnr 20 --budget 0");
    expect_shell(0, "identical", "blurctl compare page.png dot.png --ignore 75%/70/3/3");
    expect_shell(1, "3 pixels changed", "blurctl compare page.png dot.png --ignore -9/0/161/100%");
    expect_shell(2, "--ignore takes", "blurctl compare page.png dot.png --ignore 1,2,3,4");
    expect_shell(2, "an input", "blurctl compare page.png dot.png --diff dot.png");
}

static void a_small_edit_is_a_change_and_an_animation_is_refused(void **state)
{
    (void)state;
    shell("for t in 1,238 1.238; do vips text t.v \"Due: $t\" --font 'Monospace 10' --dpi 72 && "
          "vips embed t.v e.v 8 8 90 40 && vips linear e.v $t.png --uchar -- -0.55 255; done");
    expect_shell(1, "in 1 place", "blurctl compare 1,238.png 1.238.png");
    expect_shell(
        2, "has 2 frames",
        "ffmpeg -v error -f lavfi -i testsrc=32x24:2:1 m.gif && blurctl compare m.gif m.gif");
}

static void other_sizes_differ_and_a_missing_file_is_trouble(void **state)
{
    (void)state;
    draw_pages();
    shell("vips crop page.png small.png 0 0 190 100; head -c 90 page.png >cut.png");
    expect_shell(1, "the sizes differ",
                 "blurctl compare page.png small.png --budget 100% --diff d.png --json >j");
    expect_shell(0, "[200,190,false,[{\"left\":190,\"top\":0,\"width\":10,\"height\":100}]]",
                 "jq -c '[.width, .actual_width, .identical, .boxes]' j");
    expect_shell(0, "200x100", "vipsheader d.png");
    expect_shell(2, "cannot read none.png", "blurctl compare none.png page.png");
    expect_shell(2, "cut.png: ", "blurctl compare page.png cut.png");
    expect_shell(2, "is a folder, but", "blurctl compare . page.png");
    expect_shell(2, "neither folder holds", "mkdir x y; blurctl compare x y");
}

static void folders_are_compared_by_name_and_accepted(void **state)
{
    (void)state;
    draw_pages();
    shell("mkdir -p old/sub new/sub; n='sub/<img src=x onerror=alert(1)>&\"é.png'; "
          "cp page.png \"old/$n\"; cp dot.png \"new/$n\"; for f in old/same new/same old/gone "
          "$'new/a\\xff\\x01'; do cp page.png \"$f.png\"; done; echo notes >new/README");
    const char *run =
        "blurctl compare old new --diff new/diffs --junit r/junit.xml --report r/report.html";
    for (int i = 0; i < 2; i++)
        expect_shell(1, "1 passed, 1 failed, 1 missing, 1 new\n", run);
    shell("test -s new/diffs/sub/*.png && test ! -e new/diffs/diffs");
    expect_shell(
        0, "4 3 a??.png:new gone.png:missing sub/<img src=x onerror=alert(1)>&\"é.png:failed",
        "python3 -c 'import xml.etree.ElementTree as t; s = t.parse(\"r/junit.xml\").getroot(); "
        "print(s.get(\"tests\"), s.get(\"failures\"), *(c.get(\"name\") + \":\" + "
        "f.get(\"type\") for c in s for f in c))'");
    if (has_chromium())
        expect_shell(0, "# fail 0", "node --test-reporter=tap \"$SOURCE\"/tests/node/report.mjs");
    shell("rm -r new/diffs");
    expect_shell(1, "1 passed, 1 failed, 1 missing, 1 accepted",
                 "blurctl compare old new --accept new");
    expect_shell(1, "2 passed, 1 missing, 1 accepted", "blurctl compare old new --accept all");
    expect_shell(0, "3 passed\n",
                 "rm old/gone.png && cmp old/sub/* dot.png && blurctl compare old new");
    expect_shell(0, "3 accepted", "blurctl compare first new --accept new");
    shell("blurctl compare one.png dot.png --accept new && cmp one.png dot.png");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_judges_what_chromium_draws),
        cmocka_unit_test(it_judges_the_shared_screenshots),
        cmocka_unit_test(it_forgives_dither_and_the_other_executor),
        cmocka_unit_test(a_dot_is_found_wherever_it_is),
        cmocka_unit_test(changes_are_boxed_budgeted_and_ignored),
        cmocka_unit_test(a_small_edit_is_a_change_and_an_animation_is_refused),
        cmocka_unit_test(other_sizes_differ_and_a_missing_file_is_trouble),
        cmocka_unit_test(folders_are_compared_by_name_and_accepted),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
