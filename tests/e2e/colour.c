/* Colour spaces, alpha modes and layouts, in files that their formats' own tools write. */
#include "support/daemon.h"

#define FFMPEG "ffmpeg -v error -y "
#define AVIFENC "avifenc -s 10 --min 0 --max 0 "

/* zimg's conversion of dim.png to 16 bits, with white at 203 nits. */
static const char *convert(const char *primaries, const char *transfer)
{
    return text(FFMPEG
                "-i dim.png -vf "
                "format=gbrpf32le,zscale=pin=709:tin=iec61966-2-1:min=gbr:m=gbr:p=%s:t=%s:npl=203:"
                "agamma=0,format=gbrp16le,setparams=color_trc=unknown:color_primaries=unknown "
                "-pix_fmt rgb48be coded.png && exiftool -q -all= -overwrite_original coded.png",
                primaries, transfer);
}

static void code_points_convert_as_a_profile_does(void **state)
{
    (void)state;
    static const char *const spaces[][3] = {{"smpte432", "iec61966-2-1", "12/13"},
                                            {"2020", "linear", "9/8"},
                                            {"bt470bg", "bt470bg", "5/5"},
                                            {"709", "log100", "1/9"},
                                            {"2020", "smpte2084", "9/16"}};
    for (int i = 0; i < COUNT_OF(spaces); i++) {
        shell(convert(spaces[i][0], spaces[i][1]));
        shell(text(AVIFENC "-d 12 --ignore-icc --cicp %s/6 coded.png a.avif && blurctl compare "
                           "a.avif dim.png --min-psnr 42",
                   spaces[i][2]));
    }
    expect_shell(0, "BT.2020, PQ", "blurctl identify a.avif");
}

/* By BT.2408, HLG's white is a signal of 75%, and 18% grey one of 38%. */
static void hdr_has_its_white_at_203_nits(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"97", "tone-mapped 10"}, {"191", "tone-mapped 24"}, {"255", "tone-mapped 25"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_shell(
            0, cases[i][1],
            text("vips black z.v 16 16 --bands 3 && vips linear z.v h.png 1 %s --uchar && " AVIFENC
                 "--cicp 9/18/9 h.png h.avif && "
                 "blurctl apply h.avif o.png --format png:depth=8 && echo tone-mapped $(vips "
                 "getpoint o.png 1 1)",
                 cases[i][0]));
    expect_shell(0, "4.92", "blurctl apply h.avif o.pfm && vips getpoint o.pfm 1 1");
}

static void an_avif_is_turned_and_its_alpha_divided_out(void **state)
{
    (void)state;
    shell("vips bandjoin_const in.png faint.png 128 && vips rot faint.png turned.png d270");
    shell("for depth in 8 10; do " AVIFENC
          "-d $depth --premultiply --irot 1 faint.png a.avif && blurctl compare a.avif turned.png "
          "--min-psnr 44 || exit 1; done");
}

static void an_avif_is_mirrored_after_it_is_turned(void **state)
{
    (void)state;
    for (int i = 0; i < 8; i++)
        shell(text(AVIFENC "-d 10 --irot %d --imir %d in.png a.avif && vips rot in.png a.v d%d && "
                           "vips flip a.v b.png %s && blurctl compare a.avif b.png --min-psnr 44",
                   i / 2, i % 2, (360 - i / 2 * 90) % 360, i % 2 ? "horizontal" : "vertical"));
}

static void a_tiff_of_any_layout_is_the_same_picture(void **state)
{
    (void)state;
    shell(
        "vips copy in.png a.tif && vips colourspace in.png light.tif scrgb && for layout in '-p "
        "separate' '-p separate -t -c lzw' '-B -p separate' '-8 -t'; do "
        "tiffcp $layout a.tif b.tif && blurctl compare b.tif in.png --max-diff 0 || exit 1; done");
    shell("tiffcp -B -t -c zip light.tif b.tif && blurctl compare b.tif in.png --max-diff 1");
    shell("vips bandjoin_const in.png faint.png 128 && vips tiffsave faint.png b.tif --premultiply "
          "&& blurctl compare b.tif faint.png --max-diff 1.1");
    shell("tiffset -s 274 6 light.tif && vips rot in.png turned.png d90 && blurctl compare "
          "light.tif turned.png --max-diff 1");
    expect_shell(0, "160x200",
                 "tiffset -s 282 200 a.tif && tiffset -s 283 100 a.tif && blurctl identify a.tif");
}

static void netpbm_is_read_and_written(void **state)
{
    (void)state;
    shell("vips bandjoin_const in.png faint.png 128 && pngtopam -alphapam faint.png >a.pam && "
          "blurctl compare a.pam faint.png --max-diff 0 && "
          "pngtopam in.png >a.ppm && pamdepth 1023 a.ppm | blurctl compare - in.png --max-diff 0.2 "
          "&& "
          "pamtopnm -plain a.ppm | blurctl compare - in.png --max-diff 0");
    shell("ppmtopgm a.ppm | pamcut -width 77 | pgmtopbm >a.pbm && pnmtopng a.pbm >bits.png && "
          "blurctl compare a.pbm bits.png --max-diff 0 && "
          "pamtopnm -plain a.pbm | blurctl compare - bits.png --max-diff 0");
    shell("pamtopfm -endian=big a.ppm >a.pfm && blurctl apply a.pfm o.pfm && pfmtopam o.pfm | "
          "pamtopnm | cmp - a.ppm");
    shell("blurctl apply in.png o.ppm && cmp o.ppm a.ppm && blurctl apply faint.png o.pam && cmp "
          "o.pam a.pam && "
          "blurctl apply bits.png o.pgm --format pgm:depth=16 && pnmtopng o.pgm | blurctl compare "
          "- bits.png --max-diff 0");
    expect_shell(1, "truncated", "head -c -1 a.ppm | blurctl apply - no.png");
    expect_shell(1, "past the limit", "echo P6 60000 60000 255 | blurctl apply - no.png");
}

static void a_wide_gamut_is_kept_on_request(void **state)
{
    (void)state;
    shell("vips black z.v 32 32 --bands 3 && vips linear z.v red.png 1 '255 0 0' --uchar && vips "
          "copy red.png 'wide.png[profile=p3]' && "
          "vips crop red.png spot.png 0 0 8 8");
    expect_shell(0, "255 0 0",
                 "blurctl apply wide.png o.png --format png:gamut=keep gaussian:sigma=2 "
                 "over:image=spot.png && vips getpoint o.png 20 20");
    expect_shell(0, "234 51 3", "vips getpoint o.png 2 2");
    shell("for f in png jpeg webp avif tiff; do blurctl apply wide.png o.$f --format $f:gamut=keep "
          "&& "
          "exiftool -ProfileDescription o.$f | grep P3 && blurctl apply wide.png o.$f && ! "
          "exiftool -ProfileDescription o.$f | grep P3 || exit 1; done");
    shell("vips icc_transform in.png wide.png p3 --input-profile srgb && blurctl variants wide.png "
          "--to a.png --format png:gamut=keep --to b.png && "
          "blurctl compare a.png in.png --min-psnr 48 && blurctl compare b.png a.png --max-diff 0 "
          "&& ! cmp a.png b.png");
}

static void a_jpeg_of_any_size_and_orientation_keeps_its_edges(void **state)
{
    (void)state;
    shell("vips black z.v 791 599 --bands 3 && vips embed z.v framed.jpg[Q=98] 8 8 807 615 "
          "--extend white");
    shell("for o in 1 2 3 4 5 6 7 8; do exiftool -q -n -Orientation=$o -overwrite_original "
          "framed.jpg && vips autorot framed.jpg whole.png && "
          "blurctl apply whole.png a.png resize:width=50 && blurctl apply framed.jpg b.png "
          "resize:width=50 && blurctl compare a.png b.png --min-psnr 36 || exit 1; done");
    shell("head -c -2 framed.jpg | blurctl compare - framed.jpg --max-diff 0");
}

static void encoders_take_their_options(void **state)
{
    (void)state;
    expect_shell(0, "Progressive",
                 "blurctl apply in.png o.jpg --format "
                 "jpeg:quality=70,progressive=yes,subsampling=444 && exiftool o.jpg");
    expect_shell(0, "YCbCr4:4:4", "exiftool o.jpg");
    expect_shell(0, "Palette",
                 "blurctl apply in.png o.png --format png:palette=yes && exiftool o.png");
    shell("for level in 0 9; do blurctl apply in.png $level.png --format png:compression=$level; "
          "done; test $(wc -c <0.png) -gt $(wc -c <9.png)");
    shell("for f in webp:lossless=yes,effort=0 tiff:compression=lzw "
          "tiff:depth=16; do blurctl apply in.png o --format $f && "
          "vips copy o back.png && blurctl compare back.png in.png --max-diff 0 || { echo $f; exit "
          "1; }; done");
    shell("blurctl apply in.png o.avif --format avif:lossless=yes,effort=0 && avifdec o.avif "
          "back.png && blurctl compare back.png in.png --max-diff 0");
    expect_shell(2, "jpeg: unknown key \"progresive\"; did you mean",
                 "blurctl apply in.png no.jpg --format jpeg:progresive=yes");
    expect_shell(2, "png: compression=10 is out of range (0 to 9)",
                 "blurctl apply in.png no.png --format png:compression=10");
    expect_shell(2, "quality is given twice",
                 "blurctl apply in.png no.jpg --format jpeg:quality=9 --quality 8");
    expect_shell(0, "1 to 100, whole; default 90", "blurctl formats jpg");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_points_convert_as_a_profile_does),
        cmocka_unit_test(hdr_has_its_white_at_203_nits),
        cmocka_unit_test(an_avif_is_turned_and_its_alpha_divided_out),
        cmocka_unit_test(an_avif_is_mirrored_after_it_is_turned),
        cmocka_unit_test(a_tiff_of_any_layout_is_the_same_picture),
        cmocka_unit_test(netpbm_is_read_and_written),
        cmocka_unit_test(a_wide_gamut_is_kept_on_request),
        cmocka_unit_test(a_jpeg_of_any_size_and_orientation_keeps_its_edges),
        cmocka_unit_test(encoders_take_their_options),
    };
    test_enter_sandbox();
    shell("vips shrink \"$SOURCE\"/docs/images/sample.png a.v 4 4 && vips extract_band a.v in.png "
          "0 --n 3 && "
          "vips linear in.png dim.png 0.7 35 --uchar");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
