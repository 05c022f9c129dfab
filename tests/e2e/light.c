/* Files of floats, which the OpenEXR library and perl write, and vips and ffmpeg read back. */
#include "support/daemon.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define assert_pixel(file, x, y, tolerance, ...) \
    check_pixel(file, x, y, (double[]){__VA_ARGS__}, tolerance, __LINE__)

/* `path` is a little-endian PFM, whose bottom row comes first. */
static void check_pixel(const char *path, int x, int y, const double expected[3], double tolerance,
                        int line)
{
    char header[64], *rest;
    float pixel[3];
    FILE *file = fopen(path, "r");
    assert_true(file && fgets(header, sizeof header, file) && fgets(header, sizeof header, file));
    long width = strtol(header, &rest, 10), height = strtol(rest, NULL, 10);
    assert_string_equal(fgets(header, sizeof header, file), "-1.0\n");
    fseek(file, ((height - 1 - y) * width + x) * (long)sizeof pixel, SEEK_CUR);
    assert_int_equal(fread(pixel, sizeof pixel, 1, file), 1);
    fclose(file);
    for (int c = 0; c < 3; c++) {
        if (!(fabs(pixel[c] - expected[c]) <= tolerance))
            fail_msg("line %d: channel %d is %g, not %g", line, c, pixel[c], expected[c]);
    }
}

static void every_compression_and_layout_is_read(void **state)
{
    (void)state;
    static const char *const kinds[] = {"half lines", "float tiles", "half parts"};
    for (int i = 0; i < 30; i++) {
        shell(text("write-exr a.exr %d %s && blurctl apply a.exr o.pfm", i / 3, kinds[i % 3]));
        assert_pixel("o.pfm", 8, 40, i / 3 > 5 ? 0.05 : 0, -0.5, 2.5, 0.25);
    }
}

static void a_data_window_lies_in_its_display_window(void **state)
{
    (void)state;
    expect_shell(0, "64x48",
                 "write-exr a.exr 3 float window && blurctl apply a.exr o.pfm && vipsheader o.pfm");
    assert_pixel("o.pfm", 63, 16, 0, 2.9375, 1, 0.25);
    assert_pixel("o.pfm", 7, 16, 0, 0, 0, 0);
    assert_pixel("o.pfm", 40, 31, 0, 0, 0, 0);
}

/* By the Academy's matrix from ACEScg to BT.709. */
static void chromaticities_are_converted(void **state)
{
    (void)state;
    shell("write-exr a.exr 3 float aces && blurctl apply a.exr o.pfm");
    assert_pixel("o.pfm", 48, 0, 0.01, 2 * 1.70505 - 0.25 * 0.08326, -2 * 0.13026 - 0.25 * 0.01055,
                 -2 * 0.024 + 0.25 * 1.15297);
}

static void a_name_picks_a_pass_or_channels(void **state)
{
    (void)state;
    for (int parts = 0; parts < 2; parts++) {
        shell(text("write-exr a.exr 3 float %s && blurctl apply a.exr#depth o.pfm",
                   parts ? "parts" : "lines"));
        assert_pixel("o.pfm", 1, 1, 0, 5, 5, 5);
        shell("blurctl apply a.exr#Main.Vector o.pfm");
        assert_pixel("o.pfm", 1, 1, 0, 1, 2, 3);
        shell("blurctl apply -- -#Vector.ZW o.pfm <a.exr");
        assert_pixel("o.pfm", 1, 1, 0, 3, 4, 0);
        expect_shell(2, "no pass \"Mist\"; the passes are Main.Combined, Main.Depth, Main.Vector",
                     "blurctl apply a.exr#Mist o.pfm");
        expect_shell(0, "[64,48,\"OpenEXR\",32,\"Main.Vector\"]",
                     "blurctl identify a.exr --json | jq -c '[.width, .height, .format, .bits, "
                     ".passes[2]]'");
    }
    shell("blurctl apply a.exr o.pfm velocity:map=a.exr#Vector,depth=a.exr#Depth,at=1");
    assert_pixel("o.pfm", 33, 18, 1e-3, 1, 1, 0.25);
    expect_shell(2, "this PFM file has no Depth pass", "blurctl apply o.pfm#Depth o.png");
    expect_shell(2, "only OpenEXR files have passes", "blurctl apply o.pfm#Mist o.png");
    shell("cp a.exr 'o.pfm#2' && blurctl apply 'o.pfm#2' o.png");
    expect_shell(1, "truncated", "head -c -300 a.exr | blurctl apply -- -#Vector o.png");
}

static void values_past_both_ends_survive_every_effect(void **state)
{
    (void)state;
    shell(
        "perl -e 'print \"PF\\n48 48\\n-1\\n\", pack(\"f3\", -0.5, 30, 0.25) x 2304' >flat.pfm && "
        "vips black z.v 48 48 --bands 3 && vips linear z.v still.tif 1 0");
    static const char *const effects[] = {"motion:length=30,angle=20",
                                          "zoom:amount=0.2",
                                          "spin:angle=20",
                                          "gaussian:sigma=6",
                                          "box:radius=3",
                                          "frost:noise=0.0001",
                                          "camera:to-x=3,to-scale=0.5",
                                          "shake:trauma=0.5",
                                          "pad:size=2 resize:width=30",
                                          "velocity:map=still.tif",
                                          "over:image=flat.pfm",
                                          "gaussian:sigma=2,region=9/9/20/20 --linear"};
    for (int i = 0; i < 2 * COUNT_OF(effects); i++) {
        shell(text("blurctl --backend %s apply flat.pfm o.pfm %s", i % 2 ? "gles" : "cpu",
                   effects[i / 2]));
        assert_pixel("o.pfm", 15, 15, 0.01, -0.5, 30, 0.25);
    }
}

static void a_highlight_leaves_a_bright_streak(void **state)
{
    (void)state;
    shell("perl -e 'print \"Pf\\n80 9\\n-1\\n\", pack(\"f*\", (0) x 40, 30, (0) x 39) x 9' "
          ">line.pfm");
    for (int gles = 0; gles < 2; gles++)
        expect_shell(0, "255 255 255",
                     text("blurctl --backend %s apply line.pfm o.png --format png:depth=8 "
                          "motion:length=20 && vips getpoint o.png 44 4",
                          gles ? "gles" : "cpu"));
}

static void an_ordinary_file_is_decoded_into_a_float_one(void **state)
{
    (void)state;
    shell("vips black z.v 8 8 --bands 4 && vips linear z.v in.png 1 '255 128 0 51' --uchar");
    shell("blurctl apply in.png o.tif --format tiff:depth=float && blurctl compare o.tif in.png "
          "--max-diff 0.1 && "
          "blurctl apply in.png o.pfm");
    assert_pixel("o.pfm", 1, 1, 1e-4, 0.2, 0.2 * 0.21586, 0);
    shell("vips shrink \"$SOURCE\"/docs/images/sample.png in.png 4 4");
    shell("for c in zip zips piz rle pxr24 b44 b44a dwaa dwab none; do "
          "blurctl apply in.png o.exr --format exr:compression=$c && "
          "exrheader o.exr | grep \"^compression.* ${c/rle/run}\\|: zip, ind\\|: dwa\" && "
          "exrmaketiled o.exr plain.exr && "
          "ffmpeg -v error -y -i plain.exr -pix_fmt gbrpf32le -f rawvideo planes && "
          "for i in 0 1 2; do vips rawload planes p$i.v 160 100 1 --format float --offset "
          "$((i * 64000)) || exit; done && vips bandjoin 'p2.v p0.v p1.v' linear.v && "
          "vips colourspace linear.v back.png srgb --source-space scrgb && "
          "blurctl compare back.png in.png --min-psnr 30 || exit 1; done");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_compression_and_layout_is_read),
        cmocka_unit_test(a_data_window_lies_in_its_display_window),
        cmocka_unit_test(chromaticities_are_converted),
        cmocka_unit_test(a_name_picks_a_pass_or_channels),
        cmocka_unit_test(values_past_both_ends_survive_every_effect),
        cmocka_unit_test(a_highlight_leaves_a_bright_streak),
        cmocka_unit_test(an_ordinary_file_is_decoded_into_a_float_one),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
