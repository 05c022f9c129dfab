/* What phones put in a photo beside its picture: a gain map, a depth map, and a wide gamut. */
#include "support/daemon.h"

#include <math.h>
#include <stdlib.h>

#define PHONE ". \"$SOURCE\"/tests/files/phone.sh && "
#define APPLE_GAIN "xmlns:HDRGainMap=\"http://ns.apple.com/HDRGainMap/1.0/\""
#define SAME " --max-diff 0"
#define LENS " lens:radius=6,focus-at=10/10"

static void expect_light(int x, int y, double expected)
{
    const char *point = shell(text(
        "blurctl apply a.jpg o.tif --format tiff:depth=float && vips getpoint o.tif %d %d", x, y));
    assert_float_equal(strtod(point, NULL), expected, 0.01 * expected);
}

/* The photo is white. The map is black on the left, and 128 on the right. */
static void each_kind_of_gain_map_brightens_a_float_output(void **state)
{
    (void)state;
    const double grey = 128.0 / 255, apple = pow((grey + 0.099) / 1.099, 1 / 0.45);
    shell(PHONE
          "with_xmp map.jpg 'hdrgm:GainMapMin=\"-1\" hdrgm:Gamma=\"2\" hdrgm:OffsetSDR=\"0.25\"' "
          "'<hdrgm:GainMapMax><rdf:Seq><rdf:li>3</rdf:li><rdf:li>1</rdf:li><rdf:li>1</rdf:li></"
          "rdf:Seq>"
          "</hdrgm:GainMapMax>' | with_appended white.jpg >a.jpg");
    expect_light(8, 8, 1.25 / 2 - 1.0 / 64);
    expect_light(56, 8, 1.25 * exp2(4 * sqrt(grey) - 1) - 1.0 / 64);
    shell(PHONE "with_iso_gain map.jpg 0 12 -4 12 8 1 2 | with_appended white.jpg >a.jpg");
    expect_light(56, 8, 1.25 * exp2(4 * sqrt(grey) - 1) - 0.5);
    shell(PHONE "with_xmp map.jpg '" APPLE_GAIN
                " HDRGainMap:HDRGainMapHeadroom=\"5\"' | with_appended white.jpg >a.jpg");
    expect_light(56, 8, 1 + 4 * apple);
    shell(PHONE "with_apple_note white.jpg 1200 5 >noted.jpg && with_xmp map.jpg '" APPLE_GAIN
                "' | with_appended noted.jpg >a.jpg");
    expect_light(56, 8, 1 + (exp2(3 - 70 * 0.005) - 1) * apple);
}

static void a_gain_map_turns_with_its_photo_and_leaves_other_outputs_alone(void **state)
{
    (void)state;
    shell(PHONE "cp white.jpg turned.jpg && exiftool -q -n -Orientation=6 turned.jpg && "
                "with_iso_gain map.jpg 0 8 0 8 4 0 0 | with_appended turned.jpg >a.jpg");
    expect_light(8, 8, 1);
    expect_light(8, 56, 2);
    shell(PHONE "with_iso_gain map.jpg 0 8 0 8 4 0 0 | with_appended in.jpg >a.jpg && "
                "blurctl compare a.jpg in.jpg" SAME);
}

static void each_output_of_an_hdr_photo_is_what_it_would_be_alone(void **state)
{
    (void)state;
    shell("vips copy in.jpg in.png && avifenc -s 10 --cicp 9/16/9 in.png a.avif && for f in a.jpg "
          "a.avif; do "
          "blurctl variants $f gaussian:2 --to 1.png --to 1.pfm --to 1.jpg resize:width=40 --to "
          "1.tif && "
          "blurctl variants $f gaussian:2 --to 2.png --to 2.jpg resize:width=40 --to 2.tif && "
          "blurctl apply $f 2.pfm gaussian:2 && for e in png jpg tif pfm; do "
          "blurctl compare 1.$e 2.$e --min-psnr 80 || exit 1; done; done");
}

static void each_kind_of_portrait_gives_lens_its_depth(void **state)
{
    (void)state;
    static const char *const portraits[] = {
        "with_xmp map.jpg 'xmlns:depthData=\"http://ns.apple.com/depthData/1.0/\"' | with_appended "
        "in.jpg",
        "with_extended_xmp in.jpg \"GDepth:Format='RangeInverse' GDepth:Data='$(base64 -w0 "
        "far.png)'\"",
        "with_extended_xmp in.jpg '' \"<i Item:Length='0' Item:DataURI='primary_image'/><i "
        "Item:Length='$(wc -c <far.png)' Item:DataURI='android/depthmap'/><i Item:Length='5' "
        "Item:DataURI='android/confidencemap'/>\"; cat far.png; echo more"};
    shell("vips invert map.jpg far.png && blurctl apply in.jpg right.png" LENS
          ",depth=map.jpg,nearer=more");
    for (int i = 0; i < COUNT_OF(portraits); i++)
        expect_shell(0, "Depth",
                     text(PHONE "{ %s; } >a.jpg && blurctl apply a.jpg o.png" LENS
                                " && blurctl compare o.png right.png" SAME
                                " && blurctl identify a.jpg",
                          portraits[i]));
    expect_shell(2, "lacks its Depth pass", "blurctl apply a.jpg a.jpg gaussian:1");
    expect_shell(2, "this JPEG file has no Depth pass", "blurctl apply in.jpg no.png" LENS);
    /* Half way from 1 to 3 is 2, whose inverse is a quarter of the way from 1/3 to 1. */
    expect_shell(0, "64 64 64",
                 PHONE
                 "with_xmp in.jpg \"GDepth:Format='RangeLinear' GDepth:Near='1' GDepth:Far='3' "
                 "GDepth:Data='$(base64 -w0 far.png)'\" >a.jpg && blurctl apply a.jpg#Depth o.png "
                 "&& vips getpoint o.png 28 4");
}

static void a_kept_gamut_has_its_tint_and_background_converted(void **state)
{
    (void)state;
    shell("vips icc_transform in.png wide.png p3 && vips bandjoin_const wide.png clear.png 0 && "
          "ppmmake rgb:e0/40/20 64 32 >right.ppm && "
          "blurctl variants clear.png --to 1.jpg --format jpeg:gamut=keep,background=e04020 --to "
          "2.jpg --background e04020 && "
          "blurctl apply wide.png 3.png frost:2,tint=e04020ff --format png:gamut=keep && "
          "blurctl apply wide.png 4.png frost:2,tint=e04020ff --linear --format png:gamut=keep && "
          "for f in 1.jpg 2.jpg 3.png 4.png; do blurctl compare $f right.ppm --max-diff 2 || exit "
          "1; done; "
          "blurctl identify 3.png | grep -i p3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_gain_map_brightens_a_float_output),
        cmocka_unit_test(a_gain_map_turns_with_its_photo_and_leaves_other_outputs_alone),
        cmocka_unit_test(each_output_of_an_hdr_photo_is_what_it_would_be_alone),
        cmocka_unit_test(each_kind_of_portrait_gives_lens_its_depth),
        cmocka_unit_test(a_kept_gamut_has_its_tint_and_background_converted),
    };
    test_enter_sandbox();
    shell("vips crop \"$SOURCE\"/docs/images/sample.png in.jpg 300 200 64 32 && "
          "ppmmake white 64 32 | pnmtojpeg >white.jpg && pgmmake 0.502 16 16 | pnmpad -left 16 | "
          "pnmtojpeg -quality 100 >map.jpg");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
