/* Several outputs of one request, and placeholders. */
#include "support/executors.h"

#include <stdlib.h>

/* How much nearer to `truth` the placeholder of `file` is than the reference encoder's, in dB. */
static double lead_of_placeholder(const char *type, const char *file, const char *options,
                                  const char *truth)
{
    return strtod(
        shell(text(
            "vips thumbnail %s small.v 100 && vips bandjoin_const small.v five.v 255 && vips "
            "extract_band five.v four.v 0 --n 4 && vips rawsave four.v small.rgba && "
            "node \"$SOURCE\"/tests/node/placeholder.mjs %s \"$(blurctl placeholder %s --type %s "
            "%s)\" small.rgba $(vipsheader -f width small.v) $(vipsheader -f height small.v)",
            truth, type, file, type, options)),
        NULL);
}

static void placeholders_decode_to_the_picture(void **state)
{
    (void)state;
    /* Detail that no hash holds would hide the difference between a right one and a wrong one. */
    shell("vips crop in.png sky.png 70 0 190 120 && "
          "vips gaussblur sky.png wide.png 12 && vips rot wide.png tall.png d90 && vips rot "
          "wide.png turned.png d180 && "
          "blurctl apply in.png round.png pad:size=90 gaussian:sigma=40 && vips flatten round.png "
          "flat.png --background '0 0 255'");
    static const char *const cases[][4] = {
        {"blurhash", "wide.png", "", "wide.png"},
        {"thumbhash", "wide.png", "", "wide.png"},
        {"blurhash", "tall.png", "", "tall.png"},
        {"thumbhash", "tall.png", "", "tall.png"},
        {"blurhash", "round.png", "--background 0000ff", "flat.png"},
        {"thumbhash", "round.png", "", "round.png"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        double lead = lead_of_placeholder(cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
        print_message("%s of %s: %+.2f dB\n", cases[i][0], cases[i][1], lead);
        assert_true(lead >= -0.2);
    }
    assert_true(lead_of_placeholder("blurhash", "turned.png", "", "wide.png") < -2);
    assert_true(lead_of_placeholder("thumbhash", "turned.png", "", "wide.png") < -2);
    assert_string_equal(shell("blurctl placeholder in.png --components 9x2 | wc -c"), "41\n");
    expect_shell(2, "blurhash or thumbhash", "blurctl placeholder in.png --type md5");
}

static void each_variant_is_what_its_own_request_gives(void **state)
{
    (void)state;
    shell("for b in cpu gles; do blurctl --backend $b variants in.png "
          "pixelate:size=9,region=9/9/99/99 --json --to a.png resize:width=100 --to 'b c.PNG' "
          "--placeholder blurhash --to c.webp --quality 20 >sizes && "
          "blurctl apply in.png whole.png pixelate:size=9,region=9/9/99/99 && blurctl compare "
          "whole.png 'b c.PNG' --max-diff 1 && blurctl apply whole.png - resize:width=100 | "
          "blurctl compare - a.png --max-diff 1 || exit 1; done");
    expect_shell(0, "[320,200,100,63,28]",
                 "jq -c '[.source[], .outputs[0].width, .outputs[0].height, (.outputs[2].blurhash "
                 "| length)]' sizes");
    expect_shell(2, "two outputs", "blurctl variants in.png --to x.png --to ./x.png");
    expect_shell(2, "out of range", "blurctl variants in.png --to x.png --to y.png box:radius=-1");
    shell("test ! -e x.png");
}

static void a_small_variant_does_not_blur_a_large_one(void **state)
{
    (void)state;
    shell("vips resize in.png big.jpg 6 && blurctl variants big.jpg --to a.png resize:width=50 "
          "--to b.png resize:width=1500 && blurctl apply big.jpg - resize:width=1500 | blurctl "
          "compare - b.png --max-diff 0");
}

static void the_library_gives_pixels_and_files_together(void **state)
{
    struct blurd *blurd = ((struct daemon *)*state)->blurd;
    struct blurd_error error;
    struct picture flat = picture_flat(60, 40, 0x336699ff);
    struct blurd_chain *chain = blurd_chain_parse("resize:width=30", &error);
    struct blurd_output outputs[BLURD_MAX_OUTPUTS + 1];
    for (int i = 0; i < COUNT_OF(outputs); i++)
        outputs[i] = (struct blurd_output){sizeof *outputs, i ? NULL : chain,
                                           i % 2 ? BLURD_FORMAT_PNG : BLURD_FORMAT_RGBA8};
    struct blurd_request request = {
        .size = sizeof request,
        .input = picture_upload(blurd, flat, BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT),
        .outputs = outputs,
        .output_count = COUNT_OF(outputs)};
    struct blurd_buffer *results[BLURD_MAX_OUTPUTS];
    uint32_t source[2];
    assert_refused(blurd_run_outputs(blurd, &request, results, source, &error), BLURD_ERROR_LIMIT,
                   "limit of 16");
    request.output_count--;
    assert_done(blurd_run_outputs(blurd, &request, results, source, &error));
    assert_int_equal(source[0] * 100 + source[1], 6040);
    assert_int_equal(blurd_buffer_layout(results[0])->height, 20);
    assert_memory_equal(blurd_buffer_data(results[0]), "\x33\x66\x99\xff", 4);
    assert_memory_equal(blurd_buffer_data(results[15]), "\x89PNG", 4);
    for (int i = 0; i < BLURD_MAX_OUTPUTS; i++)
        blurd_buffer_destroy(results[i]);
    blurd_buffer_destroy(request.input);
    blurd_chain_destroy(chain);
    picture_destroy(flat);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placeholders_decode_to_the_picture),
        cmocka_unit_test(each_variant_is_what_its_own_request_gives),
        cmocka_unit_test(a_small_variant_does_not_blur_a_large_one),
        daemon_test(the_library_gives_pixels_and_files_together),
    };
    test_enter_sandbox();
    shell("vips shrink \"$SOURCE\"/docs/images/sample.png in.png 2 2");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
