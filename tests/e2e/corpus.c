/* Public test images, each against a decoder or a picture that is not blurd's. */
#include "support/daemon.h"

#include <stdlib.h>

#define FOR_EACH(files, check)                                \
    "n=0; for f in \"$SHARED\"/corpus/" files "; do { " check \
    "; } >said 2>&1 || { echo $f; cat said; exit 1; }; n=$((n + 1)); done; echo $n files"
/* As a PNG with no colour chunks. */
#define FFMPEG(format, type)                                                                      \
    "ffmpeg -v error -nostdin -y -i $f -frames 1 -f rawvideo -pix_fmt " format                    \
    " raw && vips rawload raw ffmpeg.png $(vipsheader -f width $f) $(vipsheader -f height $f) 4 " \
    "--format " type

static void png_suite_matches_ffmpeg(void **state)
{
    (void)state;
    /* ffmpeg misses the transparent grey of this one, which the suite's name for it promises. */
    expect_shell(
        0, "255 255 255 0",
        "blurctl apply \"$SHARED\"/corpus/pngsuite/tbbn0g04.png a.png && vips getpoint a.png 0 0");
    /* One ffmpeg for them all, since it is slow to start. It must write no colour chunks. */
    shell("n=0; for f in \"$SHARED\"/corpus/pngsuite/*.png; do inputs+=(-i $f); depth=rgba; "
          "[[ $f == *16.png ]] && depth=rgba64be; "
          "outputs+=(-map $((n++)) -vf setparams=color_trc=unknown:color_primaries=unknown "
          "-pix_fmt $depth -threads 1 ${f##*/}); done; "
          "ffmpeg -v error -nostdin \"${inputs[@]}\" \"${outputs[@]}\"");
    expect_shell(0, "160 files",
                 "GLOBIGNORE=$SHARED/corpus/pngsuite/tbbn0g04.png; " FOR_EACH(
                     "pngsuite/*.png", "blurctl compare $f ${f##*/} --max-diff 1.5"));
}

static void webp_matches_ffmpeg(void **state)
{
    (void)state;
    expect_shell(
        0, "3 files",
        FOR_EACH("webp/*lossless*",
                 FFMPEG("rgba", "uchar") " && blurctl compare $f ffmpeg.png --max-diff 0"));
    /* The two enlarge lossy chroma differently. */
    expect_shell(0, "5 files",
                 FOR_EACH("webp/{lossy,test,vp80}*",
                          FFMPEG("rgba -sws_flags bilinear+full_chroma_int+accurate_rnd",
                                 "uchar") " && blurctl compare $f ffmpeg.png --min-psnr 38"));
    /* ffmpeg reads no animation, and stretches the chroma of a tiny picture of odd size. */
    expect_shell(
        0, "3 files",
        FOR_EACH(
            "webp/{rotating,small}*",
            "vips webpload $f first.png --page 0 && blurctl compare $f first.png --max-diff 0"));
}

static void jpegs_match_their_references(void **state)
{
    (void)state;
    expect_shell(0, "6 files",
                 FOR_EACH("jpeg/jpg-[gps]*.jpg", "blurctl compare $f ${f%jpg}png --max-diff 3"));
    shell("cd \"$SHARED\"/corpus/jpeg && blurctl compare restarts.jpg jpg-size-33x33.png "
          "--min-psnr 30 && blurctl compare testimgari.jpg testimgint.jpg --min-psnr 40 && "
          "blurctl compare testorig.jpg testimgint.jpg --min-psnr 40");
    expect_shell(
        0, "1 files",
        FOR_EACH("jpeg/ycck.jpg",
                 "vips icc_transform $f srgb.png[strip] srgb --embedded --intent perceptual && "
                 "blurctl compare $f srgb.png --max-diff 1"));
    /* With no profile, ink is that of libvips' press profile, where the references just invert it.
     */
    expect_shell(0, "2 files",
                 FOR_EACH("jpeg/jpg-cmyk*.jpg", "vips colourspace $f press.png[strip] srgb && "
                                                "blurctl compare $f press.png --max-diff 1"));
}

static void every_orientation_comes_upright(void **state)
{
    (void)state;
    /* Each has its own number drawn on it. */
    expect_shell(0, "18 files",
                 FOR_EACH("exif-orientation/*.jpg",
                          "blurctl apply $f a.png resize:width=200 && blurctl apply ${f%_*}_1.jpg "
                          "- resize:width=200 | blurctl compare - a.png --min-psnr 25"));
}

static void profiles_become_srgb(void **state)
{
    (void)state;
    expect_shell(0, "255 0 0",
                 "blurctl apply \"$SHARED\"/corpus/icc/p3.png a.png && vips getpoint a.png 0 0");
    expect_shell(0, "2 files",
                 FOR_EACH("icc/*.png", "vips icc_transform $f srgb.png[strip] srgb --embedded && "
                                       "blurctl compare $f srgb.png --max-diff 1.5"));
    expect_shell(
        0, "3 files",
        FOR_EACH("kodak/*.png",
                 FFMPEG("rgba", "uchar") " && blurctl compare $f ffmpeg.png --max-diff 0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_suite_matches_ffmpeg),
        cmocka_unit_test(webp_matches_ffmpeg),
        cmocka_unit_test(jpegs_match_their_references),
        cmocka_unit_test(every_orientation_comes_upright),
        cmocka_unit_test(profiles_become_srgb),
    };
    test_require_shared();
    struct daemon daemon = {.socket = "blurd.sock"};
    daemon_start(&daemon, "blurd --backend cpu");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    daemon_stop(&daemon);
    return failed;
}
