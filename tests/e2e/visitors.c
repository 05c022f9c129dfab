/* What one visitor of a gateway with default settings can do to the others, or to its owner. */
#include "support/gateway.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define STATUS "curl -s -o out -w '%{http_code}' "
#define SAYS "curl -s -w ' %{http_code}' "
#define THUMBNAIL "$URL/v1/image/a.jpg?effect=resize:50"
#define ENLARGE "/v1/image/a.jpg?effect=resize:4000,enlarge=yes"
#define SPIN "&effect=spin:360"
#define TEN_SPINS SPIN SPIN SPIN SPIN SPIN SPIN SPIN SPIN SPIN SPIN

static bool is_answered(int socket)
{
    return poll(&(struct pollfd){socket, POLLIN}, 1, 0);
}

static void an_unsigned_request_is_refused_from_its_plan(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--backend cpu --root www");
    static const char *const cases[][2] = {
        {ENLARGE TEN_SPINS TEN_SPINS TEN_SPINS, "(max-work)"},
        {ENLARGE "&format=avif:effort=9", "(max-work)"},
        {"/v1/image/a.jpg?effect=resize:12000,enlarge=yes", "(max-pixels)"},
        {"/v1/image/a.jpg?effect=resize:9900,enlarge=yes&effect=lens:100&format=tiff:depth=float",
         "(max-memory"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(expect_shell(0, " 413", text("%s\"$URL%s\"", SAYS, cases[i][0])),
                        cases[i][1]);
    gateway_stop(gateway);

    gateway = gateway_start("--backend cpu --root www --max-work 1 --key-file key");
    expect_shell(0, "200",
                 STATUS "$(blurctl sign --key-file key $URL/v1/image/a.jpg?effect=spin:90)");
    gateway_stop(gateway);
}

/* The daemon has room for one of the long renders at a time, so the others wait for memory. */
static void a_thumbnail_passes_long_renders(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu --limit memory=1024 --limit user-share=100");
    struct gateway gateway = gateway_start(text("--socket %s --root www", daemon.socket));
    int heavy[4];
    for (int i = 0; i < COUNT_OF(heavy); i++)
        heavy[i] = http_send(gateway.port,
                             text("GET /v1/image/a.jpg?effect=resize:3600,enlarge=yes" TEN_SPINS
                                  "&format=jpeg:5%d HTTP/1.0\r\n\r\n",
                                  i));
    for (int i = 0; i < 5; i++)
        expect_shell(0, "200", text("%s" THUMBNAIL "%d", STATUS, i));
    assert_true(gateway_is_healthy(gateway));
    for (int i = 0; i < COUNT_OF(heavy); i++) {
        if (is_answered(heavy[i]))
            fail_msg("a long render came first: %.400s", http_receive(heavy[i]));
        close(heavy[i]);
    }
    expect_shell(1, "0", "cat http-*.log | grep -c lost");
    gateway_stop(gateway);
    daemon_stop(&daemon);
}

static void slow_readers_stay_within_the_limit_and_let_uploads_in(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--backend cpu --root www --max-held 32");
    int readers[10];
    for (int i = 0; i < COUNT_OF(readers); i++) {
        readers[i] = http_send(
            gateway.port,
            text("GET /v1/image/a.jpg?effect=resize:%d,enlarge=yes&format=ppm HTTP/1.0\r\n\r\n",
                 2400 + i));
        wait_until(is_answered(readers[i]));
        const char *held = shell("curl -s $URL/metrics | grep -Po '^blurd_http_held_bytes \\K.*'");
        assert_int_in_range(strtol(held, NULL, 10), 1, 32 << 20);
        expect_shell(0, "200", STATUS "--data-binary @www/a.jpg $URL/v1/render");
    }
    for (int i = 0; i < COUNT_OF(readers); i++)
        close(readers[i]);
    gateway_stop(gateway);
}

static void on_loopback_it_answers_only_to_its_own_names(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--backend cpu --root www");
    expect_shell(0, "see --hosts\"}\n 403", SAYS "-H 'Host: rebound.example:8470' " THUMBNAIL);
    expect_shell(0, "403", STATUS "-H 'Host: localhost.example' " THUMBNAIL);
    shell("for host in localhost:1 LOCALHOST. [::1]:8470 app.localhost; do "
          "curl -sSf -o out -H \"Host: $host\" " THUMBNAIL " || exit; done");
    gateway_stop(gateway);
    gateway = gateway_start("--backend cpu --root www --hosts img.example,cdn.example");
    expect_shell(0, "200",
                 STATUS "-H 'Host: CDN.example' -H 'Sec-Fetch-Site: cross-site' " THUMBNAIL);
    expect_shell(0, "403", STATUS "-H 'Host: rebound.example' " THUMBNAIL);
    gateway_stop(gateway);
}

static void on_loopback_it_works_for_no_other_site(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-H 'Sec-Fetch-Site: cross-site' " THUMBNAIL, "403"},
        {"-H 'Sec-Fetch-Site: same-site' -e http://127.0.0.1:1/ " THUMBNAIL, "403"},
        {"-e https://b.example/page " THUMBNAIL, "403"},
        {"-H 'Origin: null' -F image=@www/a.jpg $URL/v1/render", "403"},
        {"-H 'Origin: https://b.example' --data-binary @www/a.jpg $URL/v1/render", "403"},
        {"-H 'Origin: https://a.example' --data-binary @www/a.jpg $URL/v1/render", "200"},
        {"-H 'Sec-Fetch-Site: cross-site' -e https://a.example/ " THUMBNAIL, "200"},
        {"-H 'Sec-Fetch-Site: none' " THUMBNAIL, "200"},
        {"-H \"Origin: $URL\" --data-binary @www/a.jpg $URL/v1/render", "200"},
        /* An <img> on a public server, whose proxy passes the browser's headers on. */
        {"-H 'Sec-Fetch-Site: cross-site' -H 'X-Forwarded-For: 192.0.2.1' " THUMBNAIL, "200"}};
    struct gateway gateway = gateway_start("--backend cpu --root www --cors https://a.example");
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_shell(0, cases[i][1], text("%s%s", STATUS, cases[i][0]));
    gateway_stop(gateway);
}

static void presets_are_read_as_saved_and_checked_at_the_start(void **state)
{
    (void)state;
    shell(
        "echo '{\"version\": 1, \"presets\": {\"small\": {\"effects\": [\"resize:20\"]}}}' >plain");
    static const char *const savings[] = {"printf '\\xef\\xbb\\xbf'; cat plain",
                                          "iconv -t UTF-16 plain"};
    for (int i = 0; i < COUNT_OF(savings); i++) {
        shell(text("{ %s; } >presets", savings[i]));
        struct gateway gateway = gateway_start("--backend cpu --root www --presets presets");
        expect_shell(0, "Blurd-Width: 20", "curl -sI $URL/v1/image/a.jpg?preset=small");
        gateway_stop(gateway);
    }
    static const char *const slips[][2] = {{"resise:20", "did you mean \"resize\""},
                                           {"resize:widht=20", "did you mean \"width\""}};
    for (int i = 0; i < COUNT_OF(slips); i++)
        expect_shell(2, slips[i][1],
                     text("sed s/resize:20/%s/ plain >presets && timeout 30 blurd-http --listen :0 "
                          "--backend cpu --presets presets",
                          slips[i][0]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unsigned_request_is_refused_from_its_plan),
        cmocka_unit_test(a_thumbnail_passes_long_renders),
        cmocka_unit_test(slow_readers_stay_within_the_limit_and_let_uploads_in),
        cmocka_unit_test(on_loopback_it_answers_only_to_its_own_names),
        cmocka_unit_test(on_loopback_it_works_for_no_other_site),
        cmocka_unit_test(presets_are_read_as_saved_and_checked_at_the_start),
    };
    test_enter_sandbox();
    shell("mkdir www && echo 0123456789abcdef >key && blurctl --backend cpu apply "
          "\"$SOURCE\"/docs/images/sample.png www/a.jpg");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
