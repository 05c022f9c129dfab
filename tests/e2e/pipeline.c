/* OpenEXR files on their way through a studio: from a renderer, over a farm, back into compositing.
 */
#include "support/test.h"

#define TOYS "\"$SOURCE\"/tests/files/toys/"
#define BLUR " velocity:engine=blender,shutter=0.5"

static void primaries_are_kept(void **state)
{
    (void)state;
    shell("write-exr a.exr 3 half aces && blurctl apply a.exr o.exr && blurctl compare a.exr o.exr "
          "--max-diff 0.05");
    expect_shell(0, "red   (0.713 0.293)", "exrheader o.exr");
    expect_shell(
        0, "colorInteropID names no linear space",
        "write-exr a.exr 3 half lines && exrstdattr -string colorInteropID ocio:acescct_ap1 "
        "a.exr b.exr && blurctl apply b.exr o.png");
}

/* The data window reaches 4 px above the picture, where green is negative. */
static void overscan_is_blurred_in_and_kept(void **state)
{
    (void)state;
    shell("write-exr a.exr 3 float window && exrstdattr -owner me -latitude 1 -pixelAspectRatio 2 "
          "a.exr b.exr");
    const char *header = shell("blurctl apply b.exr o.exr box:radius=3 && exrheader o.exr");
    assert_contains(header, "dataWindow (type box2i): (0 -4) - (70 47)");
    assert_contains(header, "displayWindow (type box2i): (0 0) - (63 47)");
    assert_contains(header, "pixelAspectRatio (type float): 2");
    assert_contains(header, "owner");
    expect_shell(1, "", "exrheader o.exr | grep latitude");
    expect_shell(
        1, "",
        "blurctl apply b.exr o.exr --format exr:attributes=none && exrheader o.exr | grep owner");
    /* Red is a ramp that goes on past the right edge, so a box leaves it as it is there. */
    shell("blurctl apply b.exr o.pfm box:radius=3 && blurctl apply b.exr p.pfm && for f in o p; do "
          "blurctl apply $f.pfm $f.exr crop:width=8,height=20,left=56,top=0 || exit; done; blurctl "
          "compare o.exr p.exr --max-diff 0.05");
    expect_shell(0, "the overscan is left out", "blurctl apply b.exr o.exr zoom:amount=0.1");
}

static void other_passes_are_kept_on_request(void **state)
{
    (void)state;
    static const char *const layouts[] = {"lines", "parts", "tiles", "window"};
    for (int i = 0; i < COUNT_OF(layouts); i++)
        shell(text(
            "write-exr a.exr 3 float %s && blurctl apply a.exr o.exr --format "
            "exr:passes=keep,depth=float blur:2 && "
            "blurctl apply a.exr p.exr --format exr:depth=float blur:2 && blurctl compare "
            "o.exr#Main.Combined p.exr --max-diff 0 && "
            "for f in a o; do blurctl apply $f.exr#Vector.ZW $f.pfm || exit; done; cmp a.pfm o.pfm",
            layouts[i]));
    expect_shell(2, "needs a result of the input's size",
                 "blurctl apply a.exr o.exr --format exr:passes=keep resize:20");
    expect_shell(2, "would not fit the picture",
                 "blurctl apply a.exr o.exr --format exr:passes=keep flip:");
    expect_shell(0, "zip and piz lose nothing",
                 "! blurctl apply a.exr o.exr --format exr:passes=keep,compression=dwaa");
    expect_shell(2, "needs an input that is an OpenEXR file",
                 "blurctl apply a.pfm o.exr --format exr:passes=keep");
}

static void an_infinite_pixel_is_no_white_disc(void **state)
{
    (void)state;
    shell("for v in 0.25 9**9**9; do perl -e 'print \"Pf\\n21 21\\n-1\\n\", pack(\"f*\", (0.25) x "
          "220, '$v', (0.25) x 220)' >in.pfm && "
          "blurctl apply in.pfm ${v::1}.png lens:radius=6 || exit; done; blurctl compare 0.png "
          "9.png --max-diff 0");
}

static void wrong_keys_are_put_right(void **state)
{
    (void)state;
    static const char *const keys[] = {"scale=-2", "scale=1", "scale=-0.01"};
    for (int i = 0; i < 2 * COUNT_OF(keys); i++)
        expect_shell(0, "would with units=pixels,scale=-1,scale-y=-1",
                     text("blurctl --backend %s apply " TOYS "f0010.exr o.png" BLUR
                          ",quality=fast,previous=" TOYS "f0009.exr,%s",
                          i ? "cpu" : "gles", keys[i / 2]));
    assert_string_equal(
        shell("blurctl apply " TOYS "f0010.exr o.png" BLUR ",previous=" TOYS "f0009.exr"), "");
}

static void passes_that_no_longer_fit_are_refused(void **state)
{
    (void)state;
    expect_shell(2, "Vector pass no longer fits the picture after flip",
                 "blurctl apply " TOYS "f0010.exr o.png flip" BLUR);
    expect_shell(2, "the depth cannot follow velocity through flip",
                 "blurctl apply " TOYS "f0010.exr o.png" BLUR " flip lens:radius=3,focus=4");
    expect_shell(2, "previous cannot go through shake",
                 "blurctl apply " TOYS "f0010.exr o.png shake:1 velocity:previous=" TOYS
                 "f0009.exr");
}

static void a_farm_s_pieces_give_the_files_of_one_run(void **state)
{
    (void)state;
    shell("mkdir in && for t in 0 1 2 3 4 5 6; do write-exr in/f$t.exr 3 half lines $((t - 3))e-1 "
          "|| exit; done");
    shell("blurctl sequence in/f%d.exr one/f%d.exr" BLUR
          " && HOME=$PWD parallel -j4 blurctl sequence --frames {} "
          "in/f%d.exr farm/f%d.exr" BLUR " ::: 0-1 2 3-4 5-9 && diff -r one farm");
    expect_shell(0, "7 of 7 frames are finished",
                 "blurctl sequence --resume in/f%d.exr farm/f%d.exr" BLUR);
    expect_shell(0, "f2.exr f3.exr",
                 "blurctl sequence --frames 2-3 in/f%d.exr part/f%d.exr && ls part | xargs");
    expect_shell(1, "the frames go from 0 to 6",
                 "blurctl sequence --frames 8-9 in/f%d.exr part/f%d.exr");
    expect_shell(0, "some of the range is not written",
                 "blurctl sequence --frames 6-9 in/f%d.exr part/f%d.exr");
    expect_shell(1, "f4.exr is missing",
                 "rm in/f4.exr; blurctl sequence --frames 5-6 in/f%d.exr part/f%d.exr");
    expect_shell(2, "a rising range", "blurctl sequence --frames 3-2 in/f%d.exr part/f%d.exr");
}

static void files_from_blender_5_and_from_studios(void **state)
{
    (void)state;
    if (shell("ls -d \"$SOURCE\"/../shared/renders/blender5 2>/dev/null; true")[0] == '\0')
        skip();
    shell("ln -s \"$SOURCE\"/../shared/renders/blender5 five && ln -s "
          "\"$SOURCE\"/../shared/reported/pictures reported");
    shell("blurctl compare five/acescg.exr five/cycles.exr --min-psnr 60");
    expect_shell(0, "lin_ap1_scene",
                 "blurctl apply five/acescg.exr o.exr && blurctl compare o.exr five/acescg.exr "
                 "--max-diff 0.05 && exrheader o.exr");
    expect_shell(0, "", "blurctl apply five/htj2k.exr o.png 2>log || grep HTJ2K log");
    shell("blurctl apply reported/overscan.exr o.png gaussian:5 && blurctl compare o.png "
          "reported/overscan.right.png --min-psnr 50");
    expect_shell(0, "01:00:00:00",
                 "blurctl apply reported/overscan.exr o.exr gaussian:5 && exrheader o.exr");
    shell("blurctl apply reported/fire.exr o.ppm --background 000000 && blurctl compare o.ppm "
          "reported/fire.right.png --min-psnr 50");
    /* A mask with bleed=no leaves solid pixels solid. */
    expect_shell(0, "65535",
                 "vips black m.v 480 270 && vips linear m.v w.v 1 255 --uchar && vips insert w.v "
                 "m.v mask.png 300 0 && "
                 "blurctl apply five/../near/f0010.exr o.png "
                 "lens:radius=30,focus=4.7,mask=mask.png,bleed=no && "
                 "vips extract_band o.png alpha.v 3 && vips min alpha.v");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(primaries_are_kept),
        cmocka_unit_test(overscan_is_blurred_in_and_kept),
        cmocka_unit_test(other_passes_are_kept_on_request),
        cmocka_unit_test(an_infinite_pixel_is_no_white_disc),
        cmocka_unit_test(wrong_keys_are_put_right),
        cmocka_unit_test(passes_that_no_longer_fit_are_refused),
        cmocka_unit_test(a_farm_s_pieces_give_the_files_of_one_run),
        cmocka_unit_test(files_from_blender_5_and_from_studios),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
