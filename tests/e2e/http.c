/* blurd-http, through curl and through raw sockets. */
#include "support/figures.h"
#include "support/gateway.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define POST "curl -sS --data-binary @in.png "
#define SLOW                                                                                      \
    "/v1/"                                                                                        \
    "render?effect=pad:size=1500&effect=spin:angle=90&effect=spin:angle=90&effect=spin:angle=90&" \
    "effect=spin:angle=90&effect=resize:width=9"
#define expect_refusal(status, code, cause, curl)                                                  \
    expect_shell(                                                                                  \
        0, cause,                                                                                  \
        text("test $(%s -o body -w '%%{http_code}:%%{content_type}') = %d:application/json && jq " \
             "-er 'select(.error == \"%s\").message' body || { cat body; exit 1; }",               \
             curl, status, code))

static void a_render_is_what_blurctl_gives(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("");
    const char *headers = shell(POST "-D - -o http.webp "
                                     "\"$URL/v1/"
                                     "render?effect=resize:width=100&effect=motion%3Alength%3D9&"
                                     "format=webp&quality=60&edge=mirror&linear\"");
    assert_contains(headers, "Content-Type: image/webp");
    assert_contains(headers, "Blurd-Width: 100");
    assert_contains(headers, "Blurd-Source-Height: 200");
    shell("blurctl apply in.png - --format webp --quality 60 --edge mirror --linear "
          "resize:width=100 motion:length=9 | cmp - http.webp");
    shell("for word in yes no; do " POST
          "-o $word.png \"$URL/v1/render?effect=box:radius=3&linear=$word\"; done && "
          "blurctl apply in.png - --linear box:radius=3 | cmp - yes.png && "
          "blurctl apply in.png - box:radius=3 | cmp - no.png");
    shell(POST "\"$URL/v1/render?effect=box:radius=0@0~6@2&clock=1\" | cmp - no.png");
    shell(POST
          "-H 'Transfer-Encoding: chunked' $URL/v1/render | blurctl compare - in.png --max-diff 0");
    shell("test \"$(" POST "$URL/v1/placeholder?type=thumbhash | jq -r .thumbhash)\" = \"$(blurctl "
          "placeholder in.png --type thumbhash)\"");
    expect_shell(0, "4096",
                 "curl -s $URL/v1/effects | jq '.effects[] | select(.name == "
                 "\"motion\").parameters[0].max'");
    const char *metrics = shell("curl -s $URL/metrics");
    assert_contains(metrics, "blurd_http_requests_total{route=\"/v1/render\",status=\"200\"} 5\n");
    assert_contains(metrics, "blurd_http_render_seconds_count 6\n");
    assert_contains(metrics, "blurd_http_held_bytes 0\n");
    gateway_stop(gateway);
}

static void several_outputs_come_as_a_form(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("");
    const char *info = shell("node \"$SOURCE\"/tests/node/form.mjs in.png "
                             "\"$URL/v1/"
                             "render?effect=box:radius=2&output=png&effect=resize:width=80&output="
                             "jpeg&quality=30&output=blurhash\"");
    assert_contains(info, "\"source\": {\"width\": 320, \"height\": 200}");
    assert_contains(info, "\"format\": \"png\", \"width\": 80, \"height\": 50");
    shell("blurctl variants in.png box:radius=2 --to a.png resize:width=80 --to b.jpg --quality 30 "
          "--placeholder blurhash | tr -d '\\n' | cmp - part-2 && cmp a.png part-0 && cmp b.jpg "
          "part-1");
    gateway_stop(gateway);
}

static void errors_are_json_with_the_right_status(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--max-body 1");
    shell("head -c 3000 in.png >cut.png; head -c 3000000 /dev/zero >large");
    expect_refusal(400, "invalid", "gaussian", POST "$URL/v1/render?effect=gausian:sigma=2");
    expect_refusal(400, "invalid", "which takes effect", POST "$URL/v1/render?url=in.png");
    expect_refusal(400, "invalid", "given twice", POST "\"$URL/v1/render?format=png&format=png\"");
    expect_refusal(400, "invalid", "NUL", POST "$URL/v1/render?effect=box%00");
    expect_refusal(400, "invalid", "\"??\"x\"", POST "$URL/v1/render?format=%ff%0a%22x");
    expect_refusal(400, "invalid", "misses",
                   POST "$URL/v1/render?effect=box:radius=9,region=900/0/9/9");
    expect_refusal(400, "invalid", "image", POST "$URL/v1/render?effect=over:image=in.png");
    expect_refusal(400, "image", "truncated", "curl -s --data-binary @cut.png $URL/v1/render");
    expect_refusal(400, "image", "empty", "curl -s -X POST $URL/v1/render");
    expect_refusal(404, "route", "/v1/render", "curl -s $URL/in.png");
    expect_refusal(405, "method", "POST", "curl -s $URL/v1/render");
    expect_refusal(413, "limit", "--max-body", "curl -s --data-binary @large $URL/v1/render");
    expect_refusal(
        413, "limit", "--max-body",
        "curl -s -H Expect: -H 'Transfer-Encoding: chunked' --data-binary @large $URL/v1/render");
    expect_refusal(413, "limit", "megapixels",
                   POST "\"$URL/v1/render?effect=pad:size=4000&effect=pad:size=4000\"");
    expect_refusal(413, "limit", "16383",
                   POST "\"$URL/v1/render?format=webp&"
                        "effect=resize:width=17000,height=4,fit=fill,enlarge=yes\"");
    expect_refusal(415, "format", "not a JPEG", "curl -s -d text $URL/v1/render");
    expect_refusal(415, "format", "compressed again",
                   "curl -s -H 'Content-Encoding: gzip' -d text $URL/v1/render");
    gateway_stop(gateway);
}

static void a_full_gateway_says_when_to_retry(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--max-renders 1 --timeout 2");
    pid_t daemon = gateway_daemon(gateway);
    kill(daemon, SIGSTOP);
    pid_t first = process_start(POST "-f -o first.png $URL/v1/render");
    wait_until(*shell("curl -s $URL/metrics | grep -x 'blurd_http_renders 1'; true"));
    expect_refusal(503, "busy", "--max-renders", POST "-D headers $URL/v1/render");
    kill(daemon, SIGCONT);
    shell("grep Retry-After headers");
    int status;
    waitpid(first, &status, 0);
    assert_int_equal(status, 0);
    gateway_stop(gateway);
}

static void a_connection_past_the_limit_is_told_so(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--max-connections 1");
    wait_until(*shell("curl -s $URL/metrics | grep -x 'blurd_http_connections 1'; true"));
    int idle = http_send(gateway.port, "");
    expect_refusal(503, "busy", "--max-connections", POST "$URL/v1/render");
    assert_true(gateway_is_healthy(gateway));
    close(idle);
    gateway_stop(gateway);
}

static void a_render_that_nobody_awaits_is_cancelled(void **state)
{
    const struct daemon *daemon = *state;
    struct gateway gateway = gateway_start(text("--socket %s", daemon->socket));
    pid_t client = process_start(POST "\"$URL" SLOW "\"");
    wait_until(*shell("curl -s $URL/metrics | grep -x 'blurd_http_renders 1'; true"));
    kill(client, SIGKILL);
    waitpid(client, NULL, 0);
    wait_until(figure(daemon->blurd, "errors.cancelled") == 1);
    gateway_stop(gateway);
}

static void time_is_bounded(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--timeout 1");
    int silent = http_send(gateway.port, "");
    int trickle = http_send(
        gateway.port, "POST /v1/render HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n\r\n");
    wait_until(send(trickle, "x", 1, MSG_NOSIGNAL) < 0);
    close(trickle);
    assert_string_equal(http_receive(silent), "");
    expect_refusal(504, "timeout", "deadline", POST "\"$URL" SLOW "\"");
    assert_true(gateway_is_healthy(gateway));
    gateway_stop(gateway);
}

static void a_daemon_that_dies_or_hangs_is_replaced(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("");
    static const int signals[] = {SIGKILL, SIGSTOP};
    for (int i = 0; i < COUNT_OF(signals); i++) {
        pid_t daemon = gateway_daemon(gateway);
        kill(daemon, signals[i]);
        if (signals[i] == SIGSTOP)
            wait_until(!gateway_is_healthy(gateway));
        wait_until(gateway_daemon(gateway) != daemon && gateway_is_healthy(gateway));
        shell(POST "-f $URL/v1/render | blurctl compare - in.png --max-diff 0");
    }
    expect_shell(0, "daemon_losses_total 2", "curl -s $URL/metrics");
    gateway_stop(gateway);
}

static void health_follows_a_shared_daemon(void **state)
{
    struct daemon *daemon = *state;
    struct gateway gateway = gateway_start(text("--socket %s", daemon->socket));
    daemon_stop(daemon);
    wait_until(!gateway_is_healthy(gateway));
    expect_refusal(503, "unavailable", "daemon", POST "$URL/v1/render");
    assert_int_equal(gateway_daemon(gateway), 0);
    daemon_start(daemon, "blurd --backend cpu");
    wait_until(gateway_is_healthy(gateway));
    gateway_stop(gateway);
}

static void sigterm_lets_an_upload_finish(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("");
    pid_t client =
        process_start("bash -c '{ head -c 999 in.png; until [ -e go ]; do sleep 0.02; done; tail "
                      "-c +1000 in.png; } | curl -sSf -X POST -T - $URL/v1/render -o drained.png'");
    wait_until(*shell("curl -s $URL/metrics | grep 'held_bytes 999'; true"));
    kill(gateway.pid, SIGTERM);
    wait_until(*shell("grep -s draining $(ls -t http-*.log | head -1); true"));
    expect_shell(7, "", "curl -s $URL/healthz");
    shell("touch go");
    int status;
    waitpid(client, NULL, 0);
    waitpid(gateway.pid, &status, 0);
    assert_int_equal(status, 0);
    shell("blurctl compare drained.png in.png --max-diff 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_render_is_what_blurctl_gives),
        cmocka_unit_test(several_outputs_come_as_a_form),
        cmocka_unit_test(errors_are_json_with_the_right_status),
        cmocka_unit_test(a_full_gateway_says_when_to_retry),
        cmocka_unit_test(a_connection_past_the_limit_is_told_so),
        daemon_test(a_render_that_nobody_awaits_is_cancelled),
        cmocka_unit_test(time_is_bounded),
        cmocka_unit_test(a_daemon_that_dies_or_hangs_is_replaced),
        daemon_test(health_follows_a_shared_daemon),
        cmocka_unit_test(sigterm_lets_an_upload_finish),
    };
    test_enter_sandbox();
    shell("vips shrink \"$SOURCE\"/docs/images/sample.png in.png 2 2");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
