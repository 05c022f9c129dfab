/* What a photo site does with blurctl: as people type it, and never silently wrong. */
#include "pictures/transfer.h"
#include "support/daemon.h"

static struct daemon server = {.socket = "blurd.sock"};

static void expect_same(const char *typed, const char *plain)
{
    assert_string_equal(
        shell(text(
            "blurctl apply in.png a.png %s && blurctl apply in.png b.png %s && cmp a.png b.png",
            typed, plain)),
        "");
}

static double psnr(const char *first, const char *second)
{
    struct picture a = picture_load(server.blurd, first), b = picture_load(server.blurd, second);
    double figure = picture_difference(a, b).psnr;
    picture_destroy(a);
    picture_destroy(b);
    return figure;
}

static void effects_are_read_as_people_type_them(void **state)
{
    (void)state;
    expect_same("Blur:5PX", "gaussian:sigma=5");
    expect_same("'MOTION: 20 px, Angle = 30deg'", "motion:length=20,angle=30");
    expect_same("resize:900,enlarge=True,FIT=Cover,height=20",
                "resize:width=900,enlarge=yes,fit=cover,height=20");
    expect_same("'frost:4,tint=#f008,bleed=false,region=10%/10%/50%/50%'",
                "frost:sigma=4,tint=ff000088,bleed=no,region=16/10/80/50");
    expect_same("zoom:10%,x=25% shake:1,exposure=20ms",
                "zoom:amount=0.1,x=0.25 shake:trauma=1,exposure=0.02");
    expect_same("Over:in.png,LEFT=9", "over:image=in.png,left=9");
    expect_same("pad:4 --format JPG:70 --background '#f00'",
                "pad:size=4 --format jpeg --quality 70 --background ff0000");
    expect_shell(2, "sigma=5deg is not a number", "blurctl apply in.png a.png gaussian:5deg");
    expect_shell(2, "decimals take a point", "blurctl apply in.png a.png gaussian:1,5");
    expect_shell(2, "cannot be \"nay\"; known: no, yes",
                 "blurctl apply in.png a.png resize:9,enlarge=nay");
    expect_shell(2, "apply takes an input and an output", "blurctl apply in.png gaussian:5");
}

static void a_redaction_that_hides_nothing_says_so(void **state)
{
    (void)state;
    expect_shell(2, "as percentages: 17%/33%",
                 "blurctl apply in.png a.png pixelate:size=24,region=0.17/0.33/0.21/0.33");
    expect_shell(0, "as percentages", "blurctl apply in.png a.png pixelate:size=24,region=0/0/1/1");
    expect_shell(0, "too weak to hide",
                 "blurctl apply in.png a.png pixelate:size=5,region=0/0/100/100");
    expect_shell(0, "too weak to hide", "blurctl apply in.png a.png blur:1,region=0/0/20/20");
    assert_string_equal(
        shell("blurctl apply in.png a.png pixelate:size=8,region=17%/33%/21%/33% blur:0.5"), "");
}

static void an_option_with_no_effect_says_so(void **state)
{
    (void)state;
    expect_shell(0, "quality has no effect on png", "blurctl apply in.png a.png --quality 50");
    expect_shell(0, "background has no effect on webp",
                 "blurctl apply in.png a.webp --background 000000");
    expect_shell(0, "no effect with lossless=yes",
                 "blurctl apply in.png a.webp --format webp:lossless=yes,quality=5");
}

static void a_wide_blurhash_tells_up_from_down(void **state)
{
    (void)state;
    shell("pgmramp -tb 4000 30 > wide.pgm");
    expect_shell(1, "",
                 "[ $(blurctl placeholder wide.pgm) = $(blurctl placeholder wide.pgm flip:y) ]");
}

static void a_jpeg_is_cropped_as_it_is_decoded(void **state)
{
    (void)state;
    static const char *const chains[] = {"crop:left=333,top=101,width=300,height=407",
                                         "crop:left=97,top=55,width=520,height=500 resize:width=60",
                                         "resize:width=40,height=90,fit=cover,x=0.2",
                                         "resize:width=620,height=90,fit=cover,y=0.9"};
    shell("blurctl apply \"$SOURCE\"/docs/images/sample.png big.jpg --quality 95 "
          "resize:width=1003,height=701,fit=fill,enlarge=yes");
    for (int orientation = 1; orientation <= 8; orientation++) {
        shell(text("exiftool -q -overwrite_original -n -Orientation=%d big.jpg && blurctl apply "
                   "big.jpg whole.ppm",
                   orientation));
        for (int i = 0; i < COUNT_OF(chains); i++) {
            shell(text("blurctl apply big.jpg a.ppm %s && blurctl apply whole.ppm b.ppm %s",
                       chains[i], chains[i]));
            double figure = psnr("a.ppm", "b.ppm");
            if (figure < (i ? 42 : 90))
                fail_msg("orientation %d, %s: %.1f dB", orientation, chains[i], figure);
        }
    }
    expect_shell(2, "are no part of the 701x1003 picture",
                 "blurctl apply big.jpg a.ppm crop:left=700,width=2");
}

static void animations_keep_their_frames_timing_and_loops(void **state)
{
    (void)state;
    shell("ffmpeg -v error -f lavfi -i testsrc=64x48:10:0.4 -loop 2 -final_delay 50 in.gif");
    const char *timing =
        "for field in n-pages delay loop width; do vipsheader -f $field %s; done | xargs";
    shell("blurctl apply --animated in.gif a.webp --format webp:lossless=yes rotate:90 "
          "trail:frames=2 && blurctl apply --animated a.webp a.gif resize:24");
    assert_string_equal(shell(text(timing, "a.webp")), "4 100 100 100 500 3 48\n");
    assert_string_equal(shell(text(timing, "a.gif")), "4 100 100 100 500 3 24\n");
    shell("vips copy in.gif[page=2] 2.png && vips copy in.gif[page=3] 3.png && vips copy "
          "a.webp[page=3] a.png && "
          "blurctl apply 3.png b.png accumulate:frame=2.png rotate:90");
    assert_true(psnr("a.png", "b.png") > 50);
    shell("ffmpeg -v error -f lavfi -i testsrc=64x48:30:0.1 fast.webp && blurctl apply --animated "
          "fast.webp fast.gif");
    assert_string_equal(shell("vipsheader -f delay fast.gif | xargs"), "30 40 30\n");
    expect_shell(1, "ends within a frame",
                 "head -c -40 in.gif > cut.gif; blurctl apply --animated cut.gif a.gif");
    expect_shell(0, "only the first frame", "blurctl apply in.gif a.webp");
    expect_shell(0, "only the first frame",
                 "blurctl variants --animated in.gif --to a.png --to a.webp resize:32");
    assert_string_equal(shell(text(timing, "a.webp")), "4 100 100 100 500 3 32\n");
    expect_shell(1, "the result is 4 frames of 8000x6000, past the limit",
                 "blurctl apply --animated in.gif a.gif resize:8000,enlarge=yes");
}

static void credit_is_kept_and_nothing_else(void **state)
{
    (void)state;
    shell("blurctl apply in.png c.jpg && cp c.jpg preview.jpg && exiftool -q -overwrite_original "
          "'-Artist=A (b) <&>' '-IPTC:Credit=An agency' "
          "'-XMP:Rights=© Some rights' -GPSLatitude=12 -XMP:GPSLongitude=34 -XMP:City=Somewhere "
          "'-ThumbnailImage<=preview.jpg' c.jpg");
    static const char *const formats[] = {"jpeg", "png", "webp", "avif", "tiff"};
    for (int i = 0; i < COUNT_OF(formats); i++) {
        const char *command = "blurctl apply c.jpg out --format %s%s resize:50 && exiftool -s3 "
                              "-Creator -Rights -Credit '-GPS*' -City -ThumbnailImage out";
        assert_string_equal(shell(text(command, formats[i], ":metadata=credit")),
                            "A (b) <&>\n© Some rights\nAn agency\n");
        assert_string_equal(shell(text(command, formats[i], "")), "");
    }
    assert_string_equal(
        shell("blurctl apply c.jpg out --format jpeg:metadata=credit && exiftool -s3 -Artist out"),
        "A (b) <&>\n");
}

static void credit_is_read_from_each_format_and_from_latin_1(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"jpg", "-IPTC:By-line"}, {"jpg", "-charset exif=latin -EXIF:Artist"},
        {"tif", "-EXIF:Artist"},  {"avif", "-XMP:Creator"},
        {"gif", "-XMP:Creator"},  {"webp", "-EXIF:Artist"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(shell(text("f=d.%s; blurctl apply in.png $f resize:20 && exiftool -q "
                                       "-overwrite_original %s=José $f && blurctl apply $f out "
                                       "--format png:metadata=credit && exiftool -s3 -Creator out",
                                       cases[i][0], cases[i][1])),
                            "José\n");
}

static void a_batch_keeps_its_names(void **state)
{
    (void)state;
    const char *batch = "blurctl batch --skip-done --out-dir thumbs --format png %s -- resize:%d";
    const char *listing = "jq -r '.files[] | \"\\(.name) \\(.output) \\(.status)\"' "
                          "thumbs/.blurd-manifest.json | sort";
    shell("mkdir photos && cp in.png photos/a.png");
    shell(text(batch, "photos", 40));
    shell("ln thumbs/a.png first && blurctl apply in.png photos/a.jpg flip && echo > photos/b.png");
    expect_shell(1, "photos/a.jpg goes to thumbs/a-2.png", text(batch, "photos", 40));
    assert_string_equal(shell(listing),
                        "a.jpg a-2.png done\na.png a.png done\nb.png b.png failed\n");
    shell("[ first -ef thumbs/a.png ] && rm photos/?.png && mv photos moved && cp in.png "
          "moved/$'\\xff'.png");
    shell(text(batch, "moved", 30));
    shell("[ first -ef thumbs/a.png ] && [ $(vipsheader -f width thumbs/a-2.png) = 30 ] && ln "
          "thumbs/$'\\xff'.png second");
    shell(text(batch, "moved", 30));
    expect_shell(0, "goes to thumbs/a-3.png",
                 text("rm -r moved/a.jpg && mkdir card && blurctl apply in.png card/a.jpg && %s",
                      text(batch, "card", 30)));
    shell("[ second -ef thumbs/$'\\xff'.png ] && sed -i 's/\"version\": 2/\"version\": 3/' "
          "thumbs/.blurd-manifest.json");
    expect_shell(1, "is of version 3", text(batch, "moved", 30));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(effects_are_read_as_people_type_them),
        cmocka_unit_test(a_redaction_that_hides_nothing_says_so),
        cmocka_unit_test(an_option_with_no_effect_says_so),
        cmocka_unit_test(a_wide_blurhash_tells_up_from_down),
        cmocka_unit_test(a_jpeg_is_cropped_as_it_is_decoded),
        cmocka_unit_test(animations_keep_their_frames_timing_and_loops),
        cmocka_unit_test(credit_is_kept_and_nothing_else),
        cmocka_unit_test(credit_is_read_from_each_format_and_from_latin_1),
        cmocka_unit_test(a_batch_keeps_its_names),
    };
    test_enter_sandbox();
    daemon_start(&server, "blurd --backend cpu");
    shell("blurctl apply \"$SOURCE\"/docs/images/sample.png in.png resize:width=160");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&server);
    return failed;
}
