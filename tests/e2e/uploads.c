/* BMP, ICO, SVG, JPEG XL and the odd corners of other formats, in files that other programs wrote.
 */
#include "support/daemon.h"

#define FFMPEG "ffmpeg -v error -y "
#define SAME " --max-diff 0"

static void write_svg(const char *attributes, const char *body)
{
    shell(text("cat >a.svg <<END\n<?xml version='1.0'?><!-- made by hand -->\n<svg "
               "xmlns='http://www.w3.org/2000/svg' %s>%s</svg>\nEND",
               attributes, body));
}

static void a_bmp_of_any_depth_is_read(void **state)
{
    (void)state;
    shell("for f in bgr24 bgra pal8 gray monob; do " FFMPEG
          "-i clear.png -pix_fmt $f a.bmp && " FFMPEG "-i a.bmp -pix_fmt rgb24 right.png && " FFMPEG
          "-i a.bmp -pix_fmt rgba clear-right.png && "
          "{ blurctl compare a.bmp right.png" SAME " || blurctl compare a.bmp clear-right.png" SAME
          "; } || exit 1; done");
    shell("vips copy in.png in.ppm && ppmtobmp -quiet -os2 in.ppm >a.bmp && blurctl compare a.bmp "
          "in.png" SAME);
    shell("{ cat a.bmp; echo padding; } >padded.bmp && blurctl compare padded.bmp in.png" SAME);
    expect_shell(1, "BMP file is truncated", "head -c -999 a.bmp | blurctl apply - no.png");
    expect_shell(1, "past the limit",
                 FFMPEG
                 "-i in.png a.bmp && printf '\\0\\77\\0\\0\\0\\77' | "
                 "dd of=a.bmp bs=1 seek=18 conv=notrunc status=none && blurctl apply a.bmp no.png");
}

static void an_icon_gives_its_largest_size(void **state)
{
    (void)state;
    shell("for side in 16 48 32; do vips crop clear.png $side.png 0 0 $side $side; done; "
          "for codec in 'png -pix_fmt rgba' 'bmp -pix_fmt bgra'; do " FFMPEG
          "-i 16.png -i 48.png -i 32.png -map 0 -map 1 -map 2 -c $codec a.ico && "
          "blurctl compare a.ico 48.png" SAME " || exit 1; done");
    shell("vips crop in.png 33.png 0 0 33 33 && " FFMPEG
          "-i 33.png -c bmp -pix_fmt bgr24 b.ico && blurctl compare b.ico 33.png" SAME);
    shell("pgmmake 1 16 32 | pnmpad -left 16 >mask.pgm && ppmmake red 32 32 >red.ppm && "
          "pamstack -quiet -tupletype RGB_ALPHA red.ppm mask.pgm >half.pam && pamtowinicon "
          "half.pam >b.ico && "
          "blurctl compare b.ico half.pam" SAME);
    expect_shell(1, "ICO file is truncated", "head -c 4000 a.ico | blurctl apply - no.png");
}

static void an_svg_is_drawn_at_the_size_that_is_asked_for(void **state)
{
    (void)state;
    const char *circle = "<circle cx='20' cy='10' r='7.3' fill='#c33'/>";
    write_svg("viewBox='0 0 40 20' width='800' height='400'", circle);
    shell("vips copy a.svg right.png");
    write_svg("viewBox='0 0 40 20'", circle);
    shell("gzip <a.svg >a.svgz && for f in a.svg a.svgz; do blurctl apply $f o.png "
          "resize:width=800 && "
          "blurctl compare o.png right.png --min-psnr 55 || exit 1; done");
    shell("vips crop right.png part.png 200 0 400 400 && blurctl apply a.svg o.png "
          "resize:width=400,height=400,fit=cover && blurctl compare o.png part.png --min-psnr 50");
    shell("blurctl apply a.svg o.png crop:left=10,width=20 resize:width=400 && "
          "blurctl compare o.png part.png --min-psnr 50");
    shell("blurctl variants a.svg --to own.png --to o.png resize:width=800 && "
          "blurctl compare o.png right.png --min-psnr 55 && blurctl compare own.png a.svg "
          "--min-psnr 35");
    expect_shell(0, "40x20",
                 "blurctl apply a.svg o.png resize:width=800,enlarge=no && blurctl identify o.png");
    write_svg("width='2in' height='72pt'", "");
    expect_shell(0, "192x96", "blurctl identify a.svg");
    write_svg("width='320' viewBox='0 0 160 100'", "");
    expect_shell(0, "320x200", "blurctl identify a.svg");
    shell("ppmmake black 120 70 >black.ppm");
    for (int power = 0; power <= 4; power += 4) {
        write_svg(text("viewBox='0 0 2.4e%d 1.4e%d'", power, power),
                  "<rect width='100%' height='100%'/>");
        shell("blurctl apply a.svg o.png resize:width=120 && blurctl compare o.png black.ppm "
              "--max-diff 1");
    }
}

static void an_svg_has_its_text_and_its_embedded_pictures(void **state)
{
    (void)state;
    write_svg(
        "width='300' height='100' font-family='DejaVu Sans' font-size='20'",
        "<rect width='300' height='100' fill='white'/><text y='30'>Blur \xce\xa9\xd0\xb6 <tspan "
        "font-weight='bold'>bold</tspan></text><image y='50' width='48' height='48' "
        "href='data:image/png;base64,$(base64 -w0 48.png)'/>");
    shell("vips copy a.svg right.png && blurctl compare a.svg right.png --min-psnr 40");
}

static void an_svg_reaches_no_file(void **state)
{
    (void)state;
    write_svg("width='48' height='48'", "");
    shell("blurctl apply a.svg empty.png && echo words >words.txt");
    write_svg(
        "width='48' height='48' xmlns:xi='http://www.w3.org/2001/XInclude'",
        "<image width='48' height='48' href='file://$PWD/48.png'/><image width='48' height='48' "
        "href='48.png'/><text y='30'><xi:include href='file://$PWD/words.txt' "
        "parse='text'><xi:fallback/></xi:include></text>");
    expect_shell(0, "links to another file",
                 "blurctl apply a.svg o.png && blurctl compare o.png empty.png" SAME);
    expect_shell(1, "is not a JPEG",
                 "{ echo '<html><body>'; tail -1 a.svg; } | blurctl apply - no.png");
}

static void an_svg_keeps_to_the_limits(void **state)
{
    (void)state;
    write_svg("width='1e9' height='1e9'", "");
    expect_shell(1, "past the limit", "blurctl apply a.svg no.png");
    write_svg("width='10' height='10'", "");
    expect_shell(1, "past the limit", "blurctl apply a.svg no.png resize:width=16000");
    write_svg("width='2000' height='2000'",
              "<filter id='f'><feTurbulence baseFrequency='0.1' numOctaves='9'/></filter>"
              "$(printf '<rect width=\"2000\" height=\"2000\" filter=\"url(#f)\"/>%.0s' {1..200})");
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu --limit codec-time=2");
    expect_shell(1, "(--limit codec-time)",
                 text("BLURD_SOCKET=%s blurctl apply a.svg no.png", daemon.socket));
    daemon_stop(&daemon);
}

static void jpeg_xl_is_read_as_djxl_reads_it(void **state)
{
    (void)state;
    shell("vips colourspace in.png grey.png b-w && vips colourspace in.png deep.png rgb16 && "
          "for f in in clear grey deep; do cjxl --quiet -e 1 -d 0 $f.png a.jxl && "
          "blurctl compare a.jxl $f.png" SAME
          " && cjxl --quiet -e 3 $f.png a.jxl && djxl --quiet a.jxl right.png && "
          "blurctl compare a.jxl right.png --min-psnr 48 || exit 1; done");
    shell("vips copy in.png a.jpg && exiftool -q -n -Orientation=6 a.jpg && cjxl --quiet a.jpg "
          "a.jxl && "
          "blurctl compare a.jxl a.jpg --min-psnr 38");
    shell("vips icc_transform in.png wide.png p3 && for d in 0 0.2; do cjxl --quiet -e 3 -d $d "
          "wide.png a.jxl && "
          "blurctl compare a.jxl in.png --min-psnr 37 || exit 1; done");
    expect_shell(1, "JPEG XL file is truncated", "head -c -999 a.jxl | blurctl apply - no.png");
    expect_shell(
        0, "BT.2020, PQ",
        "cjxl --quiet -x color_space=RGB_D65_202_Rel_PeQ in.ppm a.jxl && blurctl identify a.jxl");
}

static void jpeg_xl_is_written(void **state)
{
    (void)state;
    shell("for f in in clear deep; do blurctl apply $f.png a.jxl --format jxl:lossless=yes && "
          "djxl --quiet a.jxl o.png && blurctl compare o.png $f.png" SAME " || exit 1; done");
    shell("blurctl apply in.png a.jxl --quality 95 && blurctl apply in.png b.jxl && djxl --quiet "
          "a.jxl o.png && "
          "blurctl compare o.png in.png --min-psnr 33 && [ $(wc -c <b.jxl) -lt $(wc -c <a.jxl) ]");
    shell("blurctl apply wide.png a.jxl --format jxl:gamut=keep,lossless=yes && djxl --quiet a.jxl "
          "o.png && "
          "blurctl compare o.png wide.png --max-diff 2");
    shell("exiftool -q -XMP:Creator=Maker a.jpg && blurctl apply a.jpg a.jxl --format "
          "jxl:metadata=credit && "
          "grep -qa '>Maker<' a.jxl && djxl --quiet a.jxl o.png");
}

static void a_grey_avif_has_the_range_that_it_states(void **state)
{
    (void)state;
    shell("vips bandjoin_const grey.png faint.png 128 && for f in grey faint; do for range in "
          "limited full; do "
          "for depth in 8 10; do avifenc -s 10 --min 0 --max 0 -y 400 -r $range -d $depth $f.png "
          "a.avif && "
          "blurctl compare a.avif $f.png --min-psnr 46 || exit 1; done; done; done");
    shell("vips embed grey.png even.png 0 0 128 128 && avifenc -s 10 --min 0 --max 0 -y 400 -r "
          "limited --grid 2x2 even.png a.avif && "
          "blurctl compare a.avif even.png --min-psnr 46");
}

static void a_gif_is_clear_around_its_first_frame(void **state)
{
    (void)state;
    shell("ppmmake red 8 8 | pamtogif -quiet >a.gif && printf '\\20' | dd of=a.gif bs=1 seek=6 "
          "conv=notrunc status=none");
    expect_shell(0, "255 0 0 255 and 0 0 0 0",
                 "blurctl apply a.gif o.png && echo $(vips getpoint o.png 4 4) and $(vips getpoint "
                 "o.png 12 4)");
    expect_shell(0, "frames   1", "blurctl identify a.gif");
    expect_shell(0, "640x480",
                 "printf '\\200\\2\\340\\1' | dd of=a.gif bs=1 seek=6 conv=notrunc status=none && "
                 "blurctl identify a.gif");
}

static void a_pam_of_inks_is_not_taken_for_alpha(void **state)
{
    (void)state;
    expect_shell(1, "does not read: CMYK",
                 "printf 'P7\\nWIDTH 1\\nHEIGHT 1\\nDEPTH 4\\nMAXVAL 255\\nTUPLTYPE "
                 "CMYK\\nENDHDR\\nabcd' | blurctl apply - no.png");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bmp_of_any_depth_is_read),
        cmocka_unit_test(an_icon_gives_its_largest_size),
        cmocka_unit_test(an_svg_is_drawn_at_the_size_that_is_asked_for),
        cmocka_unit_test(an_svg_has_its_text_and_its_embedded_pictures),
        cmocka_unit_test(an_svg_reaches_no_file),
        cmocka_unit_test(an_svg_keeps_to_the_limits),
        cmocka_unit_test(jpeg_xl_is_read_as_djxl_reads_it),
        cmocka_unit_test(jpeg_xl_is_written),
        cmocka_unit_test(a_grey_avif_has_the_range_that_it_states),
        cmocka_unit_test(a_gif_is_clear_around_its_first_frame),
        cmocka_unit_test(a_pam_of_inks_is_not_taken_for_alpha),
    };
    test_enter_sandbox();
    shell("vips shrink \"$SOURCE\"/docs/images/sample.png in.png 4 4 && vips bandjoin_const in.png "
          "clear.png 200");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
