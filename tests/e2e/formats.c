/* Image files in and out, made and read independently by the vips command. */
#include "support/daemon.h"

static void each_format_is_read_by_its_content(void **state)
{
    (void)state;
    shell("for f in jpg png webp gif tif avif heic; do vips copy in.png a.$f && vips copy a.$f "
          "expected.png && "
          "cp a.$f misnamed.png && blurctl compare misnamed.png expected.png --max-diff 1 || exit "
          "1; done");
    expect_shell(1, "is not a JPEG, PNG, WebP",
                 "vips copy in.png a.jp2; blurctl apply a.jp2 no.png");
}

static void a_truncated_file_of_any_format_says_so(void **state)
{
    (void)state;
    shell("for f in jpg png webp gif tif avif heic; do head -c $(($(wc -c <a.$f) * 2 / 3)) a.$f "
          ">cut; "
          "! blurctl apply cut no.png 2>message && grep truncated message || { echo $f; cat "
          "message; exit 1; }; done");
}

static void a_file_that_lacks_only_a_part_says_so_every_time(void **state)
{
    (void)state;
    shell("for f in png jpg; do head -c -200 a.$f >cut; for i in {1..12}; do "
          "! blurctl apply cut no.png 2>message && grep truncated message || exit 1; done; done");
    expect_shell(1, "truncated or damaged",
                 "{ head -c -2000 a.jpg; tail -c 2 a.jpg; } | blurctl apply - no.png");
}

/* A sector of zeros makes a scan end early. Bytes between headers or before the end are harmless.
 */
static void a_corrupt_jpeg_says_so_after_a_harmless_warning(void **state)
{
    (void)state;
    static const char *const kinds[] = {"", ",interlace", ",restart_interval=40"};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        shell(text(
            "vips copy in.png 'sound.jpg[strip,Q=90%s]' && { head -c -2 sound.jpg; echo rubbish; "
            "head -c 999 /dev/zero; tail -c 2 sound.jpg; } | perl -0777 -pe 's/\\xff\\xdb/junk$&/' "
            ">odd.jpg && "
            "blurctl compare odd.jpg sound.jpg --max-diff 0",
            kinds[i]));
        expect_shell(
            1, "Corrupt JPEG data",
            "head -c 512 /dev/zero | dd of=odd.jpg bs=512 seek=$(($(wc -c <odd.jpg) / 900)) "
            "conv=notrunc status=none && blurctl apply odd.jpg no.png");
    }
    expect_shell(
        0, "data left over",
        "{ head -c -2 sound.jpg; printf %s {a..z}; tail -c 2 sound.jpg; } | blurctl apply - o.png");
}

static void a_float_image_keeps_its_alpha(void **state)
{
    (void)state;
    shell("vips colourspace in.png light.v scrgb && vips bandjoin_const light.v light.tif 1 && "
          "blurctl compare light.tif in.png --max-diff 1");
    expect_shell(0, " 16384",
                 "vips bandjoin_const light.v faint.tif 0.25 && "
                 "blurctl apply faint.tif o.png && vips getpoint o.png 0 0");
}

static void each_format_is_written_at_its_quality(void **state)
{
    (void)state;
    shell("for f in jpg webp avif; do blurctl apply in.png low.$f --quality 20 && blurctl apply "
          "in.png high.$f --quality 95 && "
          "test $(wc -c <low.$f) -lt $(wc -c <high.$f) && vips copy high.$f back.png && "
          "blurctl compare back.png in.png --min-psnr 26 || exit 1; done");
    expect_shell(0, "heifload", "vipsheader high.avif");
    expect_shell(0, "4 bands",
                 "blurctl apply in.png - --format webp pad:size=2 >o.webp && vipsheader o.webp");
}

static void an_animation_gives_its_first_frame(void **state)
{
    (void)state;
    shell("vips crop in.png top.png 0 0 320 100 && vips webpsave in.png moving.webp --page-height "
          "100 --lossless && "
          "blurctl compare moving.webp top.png --max-diff 0");
}

/* ffmpeg stores each frame as a difference, by whichever disposal and blending is smallest. */
static void an_animated_png_keeps_its_frames_and_timing(void **state)
{
    (void)state;
    shell("ffmpeg -v error -f lavfi -i 'color=c=red@0:s=48x32:r=8:d=0.75,format=rgba[a];"
          "testsrc=16x16:8:0.75[b];[a][b]overlay=n*5:8:format=rgb:enable=n-3' -pix_fmt rgba "
          "-plays 2 -f apng m.png && ffmpeg -v error -i m.png -start_number 0 m%d.png && "
          "blurctl apply m.png m.webp --animated --format webp:lossless=yes && for i in {0..5}; do "
          "vips copy m.webp[page=$i] f.png && blurctl compare m$i.png f.png --max-diff 0 || exit; "
          "done");
    expect_shell(0, "125 125 125 125 125 125", "vipsheader -f delay m.webp");
    expect_shell(0, "2", "vipsheader -f loop m.webp");
    expect_shell(1, "truncated or damaged",
                 "head -c -150 m.png >cut.png && blurctl apply cut.png o.webp --animated");
}

static void a_tiff_in_ycbcr_is_read_and_one_of_12_bits_is_named(void **state)
{
    (void)state;
    shell(
        "blurctl apply in.png soft.png gaussian:3 && ffmpeg -v error -i soft.png -pix_fmt yuv420p "
        "y.tif && blurctl compare soft.png y.tif --min-psnr 38 && tiffset -s 274 3 y.tif && "
        "blurctl apply y.tif - rotate:180 | blurctl compare soft.png - --min-psnr 38");
    expect_shell(
        1, "does not read: samples of 12 bits",
        "vips copy in.png 12.tif && tiffset -s 258 12 12.tif && blurctl apply 12.tif o.png");
}

static void a_jpeg_is_flattened_onto_the_background(void **state)
{
    (void)state;
    expect_shell(0, "255 255 255",
                 "blurctl apply in.png o.jpg pad:size=32 && vips getpoint o.jpg 4 4");
    expect_shell(
        0, "64 64 64",
        "blurctl apply in.png o.jpg --background 404040 pad:size=32 && vips getpoint o.jpg 4 4");
    expect_shell(2, "RRGGBB", "blurctl apply in.png o.jpg --background red");
}

/* Orientation 6 turns the 320x200 picture upright as 200x320. */
static void regions_are_upright_and_output_has_no_metadata(void **state)
{
    (void)state;
    shell("vips copy in.png turned.jpg && vips thumbnail in.png preview.jpg 64 && exiftool -q -n "
          "-Orientation=6 -Artist=SECRET -XMP:Title=SECRET -GPSLatitude=51.5 -Comment=SECRET "
          "'-ThumbnailImage<=preview.jpg' turned.jpg && vips autorot turned.jpg upright.png");
    shell("for f in turned.jpg upright.png; do blurctl apply $f $f.png "
          "pixelate:size=9,region=10/250/999/50; done; "
          "blurctl compare turned.jpg.png upright.png.png --max-diff 0");
    expect_shell(2, "misses the 200x320 picture",
                 "blurctl apply turned.jpg no.png pixelate:size=9,region=250/10/50/50");
    shell("told() { exiftool -q -a -EXIF:all -XMP:all -IPTC:all -Comment $1 | grep .; }; "
          "told turned.jpg | grep GPS && for f in jpg png webp avif; do "
          "blurctl apply turned.jpg o.$f && ! told o.$f && ! grep -qa SECRET o.$f || exit 1; done");
}

static void shrinking_on_load_keeps_the_size_and_the_picture(void **state)
{
    (void)state;
    shell("vips resize in.png big.jpg[Q=95] 7.503 && vips copy big.jpg big.png && for w in 100 290 "
          "599; do "
          "for f in jpg png; do blurctl apply big.$f $f.png resize:width=$w "
          "box:radius=3,region=9/9/40/40; done; "
          "blurctl compare jpg.png png.png --min-psnr 36 || exit 1; done");
}

static void an_image_past_the_limit_is_refused_from_its_header(void **state)
{
    (void)state;
    expect_shell(1, "past the limit of 150 megapixels",
                 "vips black huge.tif[compression=deflate,predictor=none,bitdepth=1] 13000 13000 "
                 "&& blurctl apply "
                 "huge.tif no.png resize:width=9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_is_read_by_its_content),
        cmocka_unit_test(a_truncated_file_of_any_format_says_so),
        cmocka_unit_test(a_file_that_lacks_only_a_part_says_so_every_time),
        cmocka_unit_test(a_corrupt_jpeg_says_so_after_a_harmless_warning),
        cmocka_unit_test(a_float_image_keeps_its_alpha),
        cmocka_unit_test(each_format_is_written_at_its_quality),
        cmocka_unit_test(an_animation_gives_its_first_frame),
        cmocka_unit_test(an_animated_png_keeps_its_frames_and_timing),
        cmocka_unit_test(a_tiff_in_ycbcr_is_read_and_one_of_12_bits_is_named),
        cmocka_unit_test(a_jpeg_is_flattened_onto_the_background),
        cmocka_unit_test(regions_are_upright_and_output_has_no_metadata),
        cmocka_unit_test(shrinking_on_load_keeps_the_size_and_the_picture),
        cmocka_unit_test(an_image_past_the_limit_is_refused_from_its_header),
    };
    test_enter_sandbox();
    shell("vips shrink \"$SOURCE\"/docs/images/sample.png in.png 2 2");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
