/* The formats that the daemon offers are those that its libraries can really write. */
#include "support/gateway.h"

#include <stdlib.h>

#define SAMPLE "\"$SOURCE\"/docs/images/sample.png"
#define GET "curl -s -o out -w '%{http_code} %{content_type}' "
#define BROWSER "-H 'Accept: image/avif,image/webp,*/*' $URL/v1/image/sample.png?effect=resize:64"

static void every_listed_format_is_written(void **state)
{
    (void)state;
    expect_shell(0, "png jpeg webp avif jxl gif tiff exr pfm ppm pgm pam blurhash thumbhash",
                 "blurctl formats | grep -Po '^[a-z]+(?=  )' | tee listed | xargs");
    shell("for format in $(grep -v hash listed); do blurctl --backend cpu apply " SAMPLE
          " small.$format resize:64 && blurctl identify small.$format | grep 64x40 || exit; done");
    struct gateway gateway = gateway_start("--backend cpu --root \"$SOURCE\"/docs/images");
    expect_shell(0, "200 image/avif", GET BROWSER);
    gateway_stop(gateway);
}

/* Makes libheif find none of its plug-ins. Where its codecs are linked in, the test is skipped. */
static int hide_plugins(void **state)
{
    (void)state;
    return setenv("LIBHEIF_PLUGIN_PATH", shell("mkdir -p none && printf $PWD/none"), 1);
}

static int show_plugins(void **state)
{
    (void)state;
    return unsetenv("LIBHEIF_PLUGIN_PATH");
}

static void a_missing_encoder_is_not_offered_and_its_package_is_named(void **state)
{
    (void)state;
    if (*shell("ldd $(pkg-config --variable=libdir libheif)/libheif.so | grep libaom; true"))
        skip();
    expect_shell(0, "png jpeg webp jxl gif", "blurctl formats | grep -Po '^[a-z]+(?=  )' | xargs");
    expect_shell(1, "libheif-plugin-aomenc", "blurctl formats avif");
    expect_shell(1, "libheif-plugin-aomenc", "blurctl apply " SAMPLE " missing.avif");
    expect_shell(1, "", "test -e missing.avif");
    expect_shell(1, "libheif-plugin-dav1d", "blurctl apply small.avif missing.png");

    struct gateway gateway = gateway_start("--backend cpu --root \"$SOURCE\"/docs/images");
    expect_shell(0, "200 image/webp", GET BROWSER);
    expect_shell(0, "200 image/png", GET "-H 'Accept: image/avif' $URL/v1/image/sample.png");
    expect_shell(0, "501", GET "$URL/v1/image/sample.png?format=avif && grep aomenc out");
    expect_shell(1, "", "curl -s $URL/v1/effects | grep '\"avif\"'");
    gateway_stop(gateway);
}

static void asking_for_effects_starts_no_codec(void **state)
{
    const struct daemon *daemon = *state;
    assert_non_null(*blurd_describe(daemon->blurd, NULL));
    assert_int_equal(process_child(daemon->pid), 0);
    assert_string_equal((*blurd_describe_encoders(daemon->blurd, NULL))->name, "png");
    assert_int_not_equal(process_child(daemon->pid), 0);
}

static void with_no_codec_there_is_no_format(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    shell("mkdir alone && cp \"$BUILD\"/bin/blurd alone");
    daemon_start(&daemon, "env PATH=/nowhere alone/blurd --backend cpu");
    assert_null(*blurd_describe_encoders(daemon.blurd, NULL));
    expect_shell(1, "blurd-codec, which is not installed",
                 text("blurctl --socket %s formats", daemon.socket));
    daemon_stop(&daemon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_listed_format_is_written),
        cmocka_unit_test_setup_teardown(a_missing_encoder_is_not_offered_and_its_package_is_named,
                                        hide_plugins, show_plugins),
        daemon_test(asking_for_effects_starts_no_codec),
        cmocka_unit_test(with_no_codec_there_is_no_format),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
