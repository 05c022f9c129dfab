/* The README and docs/: their examples run, and their links lead somewhere. */
#include "support/daemon.h"
#include "support/test.h"

#include <stdlib.h>

#define EXAMPLES "\"$SOURCE\"/tests/manual/examples.py "
#define LINKS "\"$SOURCE\"/tests/manual/links.py "

static struct daemon shared_daemon;

static void every_example_runs(void **state)
{
    (void)state;
    shell(EXAMPLES "\"$SOURCE\"/README.md \"$SOURCE\"/docs/*.md");
}

static void a_wrong_example_is_noticed(void **state)
{
    (void)state;
    shell("printf '%s\\n' '```sh' 'blurctl apply in.png out.png --lineer' true '```' "
          "'Use `motion:lenght=4`.' '```python' 'import blurd; blurd.aply' '```' "
          "'```c' 'blurd_conect(NULL, &error);' '```' >wrong.md");
    const char *output = expect_shell(1, "lineer", EXAMPLES "wrong.md");
    assert_contains(output, "lenght");
    assert_contains(output, "aply");
    assert_contains(output, "blurd_conect");
}

static void every_link_leads_somewhere(void **state)
{
    (void)state;
    shell(LINKS "\"$SOURCE\"");
}

static void a_wrong_link_is_noticed(void **state)
{
    (void)state;
    shell("mkdir -p broken/docs && cd broken && touch ../outside CHANGELOG.md docs/lone.md && "
          "echo '[a](docs/gone.md) [b](CHANGELOG.md#gone) [c](../outside)' >README.md");
    assert_string_equal(expect_shell(1, "", LINKS "broken"),
                        "README.md: docs/gone.md leads to no file of the manual\n"
                        "README.md: CHANGELOG.md#gone leads to no heading\n"
                        "README.md: ../outside leads to no file of the manual\n"
                        "no page links to docs/lone.md\n");
}

static void the_daemon_exits_cleanly(void **state)
{
    (void)state;
    daemon_stop(&shared_daemon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_example_runs),         cmocka_unit_test(a_wrong_example_is_noticed),
        cmocka_unit_test(every_link_leads_somewhere), cmocka_unit_test(a_wrong_link_is_noticed),
        cmocka_unit_test(the_daemon_exits_cleanly),
    };
    test_enter_sandbox();
    daemon_start(&shared_daemon, "blurd --backend cpu");
    setenv("BLURD_SOCKET", text("%s/%s", getenv("XDG_RUNTIME_DIR"), shared_daemon.socket), 1);
    shell("\"$SOURCE\"/tests/manual/inputs.sh");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
