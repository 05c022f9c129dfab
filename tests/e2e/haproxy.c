/* The shipped configuration, with two instances of which one is killed under load. */
#include "support/gateway.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#define REQUESTS "60"
#define ASK "curl -sSf --unix-socket front.sock "

static long metric(struct gateway gateway, const char *name)
{
    return strtol(shell(text("curl -s 127.0.0.1:%d/metrics | grep -Po '^blurd_http_%s \\K.*'",
                             gateway.port, name)),
                  NULL, 10);
}

static void no_request_is_lost_with_an_instance(void **state)
{
    (void)state;
    struct gateway one = gateway_start(""), two = gateway_start("");
    pid_t proxy = process_start(
        text("env BLURD_LISTEN=$PWD/front.sock BLURD_ONE=127.0.0.1:%d BLURD_TWO=127.0.0.1:%d "
             "/usr/sbin/haproxy -db -f \"$SOURCE\"/client/programs/http/haproxy.cfg 2>haproxy.log",
             one.port, two.port));
    wait_until(*shell(ASK "http://front/healthz 2>/dev/null; true"));

    pid_t load =
        process_start(ASK "--no-progress-meter --fail-early --parallel --parallel-immediate "
                          "--parallel-max 6 --data-binary @in.jpg "
                          "'http://front/v1/render?effect=resize:width=[101-160]' -o 'out-#1.png'");
    /* Frozen first, so that requests are surely in it when it dies. */
    wait_until(metric(one, "render_seconds_count") >= 3);
    pid_t daemon = gateway_daemon(one);
    kill(daemon, SIGSTOP);
    wait_until(metric(one, "renders") >= 2);
    kill(one.pid, SIGKILL);
    kill(daemon, SIGKILL);

    int status;
    waitpid(load, &status, 0);
    assert_int_equal(status, 0);
    assert_string_equal(shell("vipsheader out-*.png | grep -cP '^out-(\\d+).png: \\1x'"),
                        REQUESTS "\n");
    kill(proxy, SIGKILL);
    gateway_stop(two);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_request_is_lost_with_an_instance)};
    test_enter_sandbox();
    /* Megabytes, as uploads are: far more than HAProxy's usual buffer. */
    shell("vips gaussnoise noise.v 1600 1400 && vips cast noise.v in.jpg[Q=98] uchar && test $(wc "
          "-c <in.jpg) -gt 1500000");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
