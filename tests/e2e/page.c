/* Set $SCREENSHOTS to a folder to keep the pictures that it takes. */
#include "support/gateway.h"

static void the_page_works_in_chromium(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--page");
    expect_shell(0, "# fail 0", "node --test-reporter=tap \"$SOURCE\"/tests/node/page.mjs");
    gateway_stop(gateway);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_page_works_in_chromium)};
    test_enter_sandbox();
    if (!*shell("command -v chromium chromium-browser; true")) {
        print_message("skipped: Chromium is not installed\n");
        return 77;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
