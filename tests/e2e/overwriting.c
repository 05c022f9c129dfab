/* No command loses a file that it reads, or one that it never made. */
#include "support/daemon.h"

static struct daemon server = {.socket = "blurd.sock"};

static void expect_kept(const char *file, int status, const char *message, const char *command)
{
    shell(text("cp %s before", file));
    expect_shell(status, message, command);
    shell(text("cmp %s before", file));
}

static void an_input_is_not_replaced_by_less(void **state)
{
    (void)state;
    shell("write-exr a.exr 3 half lines 0 && ln -s a.exr link.exr && ln a.exr hard.exr && "
          "vips arrayjoin 'in.png in.png in.png' tall.v --across 1 && "
          "vips copy tall.v \"pages.tif[page-height=$(vipsheader -f height in.png)]\" && "
          "ffmpeg -v error -f lavfi -i testsrc=64x48:10:0.3 moves.gif && "
          "blurctl apply in.png deep.png --format png:depth=16 && "
          "vips icc_transform in.png wide.jpg p3 && vips icc_transform in.png wide.png p3 && "
          "vips icc_transform in.png inks.jpg cmyk && vips bandjoin_const in.png bands.tif '255 7' "
          "&& "
          "blurctl apply in.png one.ppm && cat one.ppm one.ppm >two.ppm && vips copy in.png "
          "gain.jpg && echo 'xmlns:hdrgm=\"http://ns.adobe.com/hdr-gain-map/1.0/\"' >>gain.jpg");
    static const char *const cases[][3] = {
        {"a.exr", "apply a.exr a.exr velocity:engine=blender", "Depth"},
        {"a.exr", "apply a.exr#Combined link.exr", "Vector"},
        {"a.exr", "apply - ./a.exr <hard.exr", "passes"},
        {"a.exr", "variants a.exr --to a.exr", "passes"},
        {"pages.tif", "apply pages.tif pages.tif blur:1", "one of its 3 pages"},
        {"bands.tif", "apply bands.tif bands.tif", "further channels"},
        {"two.ppm", "apply two.ppm two.ppm", "further pictures"},
        {"gain.jpg", "apply gain.jpg gain.jpg", "gain map"},
        {"moves.gif", "apply moves.gif moves.gif blur:1", "one of its 3 pages or frames"},
        {"deep.png", "apply deep.png deep.png --format png:depth=8", "for its 16-bit"},
        {"wide.jpg", "apply wide.jpg wide.jpg blur:1", "beyond sRGB"},
        {"wide.png", "apply wide.png wide.png blur:1", "beyond sRGB"},
        {"inks.jpg", "apply inks.jpg inks.jpg blur:1", "beyond sRGB"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_kept(cases[i][0], 2, cases[i][2], text("blurctl %s", cases[i][1]));
    shell("blurctl apply moves.gif moves.gif --animated blur:1 && blurctl apply deep.png deep.png "
          "blur:1 && blurctl apply wide.jpg wide.jpg --format jpeg:gamut=keep blur:1 && "
          "vips icc_transform in.png tagged.jpg srgb && blurctl apply tagged.jpg tagged.jpg && "
          "blurctl apply one.ppm one.ppm");
}

static void masks_and_neighbours_are_not_replaced(void **state)
{
    (void)state;
    shell("cp in.png m1.png && ln m1.png m1.gif && cp in.png f1.png && ffmpeg -v error -i in.png "
          "in.mkv");
    static const char *const commands[] = {"apply in.png m1.png blur:9,mask=m1.png",
                                           "apply in.png m1.png velocity:previous=m1.png",
                                           "variants in.png blur:9,mask=m1.png --to m1.png",
                                           "sequence f%d.png m%d.png blur:9,mask=m%d.png",
                                           "sequence f%d.png m%d.png over:m1.png",
                                           "flow in.png m1.png m1.png",
                                           "video in.mkv m1.gif over:m1.png"};
    for (int i = 0; i < COUNT_OF(commands); i++)
        expect_kept("m1.png", 2, "that is an input", text("blurctl %s", commands[i]));
}

static void a_batch_replaces_only_what_it_made(void **state)
{
    (void)state;
    shell("mkdir 2023 2024 && cp in.png 2023/a.png && blurctl apply in.png 2024/a.png flip");
    for (int sigma = 1; sigma < 3; sigma++)
        expect_kept("2024/a.png", 0, "",
                    text("blurctl batch --out-dir 2024 2023 -- blur:%d && blurctl apply in.png - "
                         "blur:%d | cmp - 2024/a-2.png",
                         sigma, sigma));
    shell("cp 2024/a.png 2024/a-2.png");
    expect_kept("2024/a-2.png", 1, "not the file that an earlier run made",
                "blurctl batch --out-dir 2024 2023 -- blur:3");
}

static void every_command_writes_through_a_link_and_keeps_the_mode(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"png", "apply in.png l1.png"},      {"png", "variants in.png --to l1.png"},
        {"png", "sequence f%d.png l%d.png"}, {"flo", "flow in.png in.png l1.flo"},
        {"mkv", "video in.mkv l1.mkv"},      {"mp4", "video in.mkv l1.mp4"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        shell(text("e=%s; rm -f l1.* && : >real.$e && chmod 640 real.$e && ln -s real.$e l1.$e && "
                   "blurctl %s && [[ -L l1.$e && -s real.$e && $(stat -c %%a real.$e) = 640 ]]",
                   cases[i][0], cases[i][1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_input_is_not_replaced_by_less),
        cmocka_unit_test(masks_and_neighbours_are_not_replaced),
        cmocka_unit_test(a_batch_replaces_only_what_it_made),
        cmocka_unit_test(every_command_writes_through_a_link_and_keeps_the_mode),
    };
    test_enter_sandbox();
    daemon_start(&server, "blurd --backend cpu");
    shell("blurctl apply \"$SOURCE\"/docs/images/sample.png in.png resize:width=160");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&server);
    return failed;
}
