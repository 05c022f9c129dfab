/* Pictures by URL and forms, with nginx as the origin and as a cache in front. */
#include "support/gateway.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#define GET "curl -s --path-as-is -o out -w '%{http_code} %{content_type}' "
#define SAYS "curl -s --path-as-is -w ' %{http_code}' "
#define IMAGE "$URL/v1/image/"

static long renders(void)
{
    return strtol(shell("curl -s $URL/metrics | grep -Po '^blurd_http_render_seconds_count \\K.*'"),
                  NULL, 10);
}

/* The origin takes the port that a gateway has just left. */
static pid_t start_nginx(int origin, int gateway)
{
    shell(text("sed 's/ORIGIN/%d/; s/GATEWAY/%d/; s|FOLDER|'$PWD'|' "
               "\"$SOURCE\"/tests/files/nginx.conf > nginx.conf",
               origin, gateway));
    pid_t nginx = process_start("/usr/sbin/nginx -p $PWD -e nginx.log -c nginx.conf");
    wait_until(*shell("ls front.sock 2>/dev/null; true"));
    return nginx;
}

static void pictures_by_url_are_off_by_default(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--backend cpu");
    expect_shell(0, "see --root and --origin\"}\n 404", SAYS IMAGE "www/a.jpg");
    gateway_stop(gateway);
}

static void nothing_outside_the_root_is_served(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--backend cpu --root www");
    static const char *const paths[] = {"../secret.png",
                                        "%2e%2e/secret.png",
                                        "sub/..%2f..%2fsecret.png",
                                        "outside.png",
                                        "up/secret.png",
                                        ".hidden.png",
                                        "sub",
                                        "pipe",
                                        "",
                                        "/a.jpg",
                                        "a.jpg?effect=over:../secret.png",
                                        "a.jpg?effect=over:outside.png"};
    for (int i = 0; i < COUNT_OF(paths); i++)
        expect_shell(0, "404 application/json", text("%s\"" IMAGE "%s\"", GET, paths[i]));
    expect_shell(0, "400", GET IMAGE "a.jpg%00.png");
    expect_shell(0, "200 image/jpeg", GET IMAGE "inside.jpg?effect=over:sub/b%20c.png");
    gateway_stop(gateway);
}

static void the_format_follows_accept_and_caches_can_ask_again(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start(
        "--backend cpu --root www --max-age 60 --cors https://a.example --access-log access.log");
    static const char *const cases[][3] = {
        {"*/*", "a.jpg", "jpeg"},
        {"image/avif,image/webp,*/*", "a.jpg", "avif"},
        {"image/avif;q=0.5, image/webp", "a.jpg", "webp"},
        {"image/webp;q=0,image/png,image/*;q=0.8", "a.jpg", "jpeg"},
        {"image/png", "a.jpg", "png"},
        {"*/*", "sub/b%20c.png", "png"},
        {"image/avif,*/*", "moves.gif?animated", "gif"},
        {"image/avif,image/webp", "moves.gif?animated", "webp"},
        {"image/webp", "a.jpg?format=png", "png"},
        {"*/*", "a.jpg?effect=pad:2", "png"},
        {"image/webp", "a.jpg?format=auto:progressive=yes,effort=1", "webp"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_shell(0, text("200 image/%s", cases[i][2]),
                     text("%s -H 'Accept: %s' " IMAGE "%s", GET, cases[i][0], cases[i][1]));
    const char *headers =
        shell("curl -sI -H 'Origin: https://a.example' --etag-save etag " IMAGE "a.jpg");
    assert_contains(headers, "Cache-Control: public, max-age=60\r\n");
    assert_contains(headers, "Vary: Accept, Origin\r\n");
    assert_contains(headers, "Access-Control-Allow-Origin: https://a.example\r\n");
    expect_shell(1, "",
                 "curl -sI -H 'Origin: https://b.example' " IMAGE "a.jpg | grep Allow-Origin");
    expect_shell(0, "Access-Control-Allow-Methods: POST", "curl -si -X OPTIONS $URL/v1/render");
    long before = renders();
    expect_shell(0, "304", GET "--etag-compare etag " IMAGE "a.jpg");
    assert_int_equal(renders(), before);
    expect_shell(0, "200", GET "--etag-compare etag -H 'Accept: image/webp' " IMAGE "a.jpg");
    expect_shell(0, "200", "touch www/a.jpg && " GET "--etag-compare etag " IMAGE "a.jpg");
    expect_shell(0, "Blurd-Warning: quality has no effect on png",
                 "curl -sI \"" IMAGE "a.jpg?format=png&quality=3\"");
    shell(GET "-A $'\"\\e[1m\\xff' " IMAGE "%0A.jpg");
    assert_string_equal(shell("tail -1 access.log | jq -r '.agent, .target, .status'; grep -cP '[^ "
                              "-~]' access.log; true"),
                        "\"\x1b[1m?\n/v1/image/%0A.jpg\n404\n0\n");
    gateway_stop(gateway);
}

static void equal_requests_render_once(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--backend cpu --root www");
    int sockets[8];
    kill(gateway.pid, SIGSTOP);
    for (int i = 0; i < COUNT_OF(sockets); i++)
        sockets[i] = http_send(
            gateway.port, "HEAD /v1/image/a.jpg?effect=resize:2000,enlarge=yes HTTP/1.0\r\n\r\n");
    kill(gateway.pid, SIGCONT);
    for (int i = 0; i < COUNT_OF(sockets); i++)
        assert_contains(http_receive(sockets[i]), "Blurd-Width: 2000");
    assert_int_equal(renders(), 1);
    gateway_stop(gateway);
}

static void only_signed_urls_and_presets_get_through(void **state)
{
    (void)state;
    shell("echo 0123456789abcdef > key && echo '{\"version\": 1, \"presets\": {\"small\": "
          "{\"effects\": [\"resize:20\"], \"format\": \"png\"}}}' > presets");
    struct gateway gateway = gateway_start("--backend cpu --root www --key-file key");
    setenv("SIGNED",
           shell("blurctl sign --key-file key --expires 50 \"" IMAGE
                 "sub/b c.png?effect=blur:9,region=0/0/50%/50%&effect=resize:20\" | tr -d '\\n'"),
           1);
    shell("curl -sI $SIGNED | grep -P 'max-age=(4\\d|50)\\b'");
    expect_shell(0, "403", GET "${SIGNED/blur:9/blur:0}");
    expect_shell(0, "403", GET "\"$SIGNED&effect=pad:9\"");
    expect_shell(0, "403", GET IMAGE "a.jpg");
    expect_shell(0, "403", GET "--data-binary @www/a.jpg $URL/v1/render");
    expect_shell(
        0, "403",
        GET "-F image=@www/a.jpg -F effect=pad:9 $(blurctl sign --key-file key $URL/v1/render)");
    expect_shell(0, "has expired", SAYS "$(blurctl sign --key-file key " IMAGE "a.jpg?expires=9)");
    expect_shell(0, "200",
                 GET IMAGE "a.jpg?signature=v1.$(node -p \"require('crypto').createHmac('sha256', "
                           "'0123456789abcdef').update('/v1/image/a.jpg').digest('hex')\")");
    gateway_stop(gateway);
    gateway = gateway_start("--backend cpu --root www --presets presets --presets-only");
    expect_shell(0, "Blurd-Width: 20", "curl -sI " IMAGE "a.jpg?preset=small");
    expect_shell(0, "403", GET IMAGE "a.jpg");
    expect_shell(0, "403", GET "\"" IMAGE "a.jpg?effect=pad:9&preset=small\"");
    expect_shell(0, "403", GET "-F image=@www/a.jpg -F 'recipe={}' $URL/v1/render?preset=small");
    gateway_stop(gateway);
}

static void forms_bring_recipes_masks_and_overlays(void **state)
{
    (void)state;
    struct gateway gateway = gateway_start("--backend cpu");
    shell("curl -sSf -o out.png -F m=@secret.png -F image=@www/a.jpg -F 'recipe={\"effects\": "
          "[\"blur:4,mask=m\", \"over:m,left=99\"], \"linear\": true}' $URL/v1/render && "
          "blurctl --backend cpu apply --linear www/a.jpg - blur:4,mask=secret.png "
          "over:secret.png,left=99 | cmp - out.png");
    expect_shell(
        0, "200 image/webp",
        GET "-F file=@www/a.jpg -F effect=blur:2 -F effect=flip -F format=webp $URL/v1/render");
    expect_shell(
        0, "\"width\": 30",
        SAYS "-F image=@www/a.jpg -F 'recipe={\"outputs\": [{\"effects\": [\"resize:30\"], "
             "\"format\": \"png\"}, {\"format\": \"blurhash\"}]}' $URL/v1/render | grep -a source");
    expect_shell(0, "no effect uses the form's file",
                 SAYS "-F image=@www/a.jpg -F mask=@secret.png $URL/v1/render");
    expect_shell(0, "none is named image", SAYS "-F a=@www/a.jpg -F b=@www/a.jpg $URL/v1/render");
    expect_shell(0, "is no part of a form",
                 SAYS "-F a=@www/a.jpg $URL/v1/render?effect=over:secret.png");
    expect_shell(0, "ambiguous",
                 SAYS "-F a=@www/a.jpg "
                      "$URL'/v1/render?output=png&output=webp&effect=pixelate:9&effect=resize:40'");
    expect_shell(0, "ambiguous",
                 SAYS "-F a=@www/a.jpg "
                      "$URL'/v1/render?effect=resize:80&effect=resize:40&output=png&output=webp'");
    gateway_stop(gateway);
}

static void it_fetches_from_its_origin_alone_and_sits_behind_a_cache(void **state)
{
    (void)state;
    struct gateway origin = gateway_start("--backend cpu");
    gateway_stop(origin);
    struct gateway gateway = gateway_start(
        text("--backend cpu --max-body 1 --fetch-timeout 1 --origin http://127.0.0.1:%d/www",
             origin.port));
    pid_t nginx = start_nginx(origin.port, gateway.port);
    static const char *const cases[][2] = {{"sub/b%20c.png", "PNG"},
                                           {"moved", "\xff\xd8"},
                                           {"nothing", " 404"},
                                           {"..%2fsecret.png", " 404"},
                                           {"%252e%252e/secret.png", " 404"},
                                           {"away", "outside --origin"},
                                           {"dots", "outside --origin"},
                                           {"loop", "more than 3 times"},
                                           {"broken", "status 500\"}\n 502"},
                                           {"huge", "--max-body"},
                                           {"slow", "--fetch-timeout"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_shell(0, cases[i][1], text("%s" IMAGE "%s", SAYS, cases[i][0]));
    expect_shell(1, "", "grep ' 200 .*secret' origin.log");

    long before = renders();
    const char *ask = "curl -s -o out -w '%%{content_type} %%header{x-cache}' --unix-socket "
                      "front.sock -H 'Accept: %s' front/v1/image/a.jpg?effect=resize:40";
    expect_shell(0, "image/webp MISS", text(ask, "image/webp"));
    expect_shell(0, "image/jpeg MISS", text(ask, "*/*"));
    expect_shell(0, "image/webp HIT", text(ask, "image/webp"));
    expect_shell(0, "image/jpeg HIT", text(ask, "*/*"));
    assert_int_equal(renders(), before + 2);
    expect_shell(0, "304",
                 "curl -s -o out --etag-save etag " IMAGE "a.jpg && " GET
                 "--etag-compare etag " IMAGE "a.jpg");
    kill(nginx, SIGTERM);
    waitpid(nginx, NULL, 0);
    gateway_stop(gateway);
}

static void the_origin_decides_what_caches_may_keep(void **state)
{
    (void)state;
    struct gateway origin = gateway_start("--backend cpu");
    gateway_stop(origin);
    struct gateway gateway =
        gateway_start(text("--backend cpu --origin http://127.0.0.1:%d/www", origin.port));
    shell("rm -f front.sock && touch -d yesterday www/a.jpg && gzip -c www/a.jpg >a.jpg.gz");
    pid_t nginx = start_nginx(origin.port, gateway.port);
    static const char *const cases[][2] = {{"private", "private, no-store"},
                                           {"own", "private, max-age=30"},
                                           {"aged", "public, max-age=60, must-revalidate"},
                                           {"expired", "public, max-age=0"},
                                           {"dated", "public, max-age=86400"},
                                           {"zipped", "public, max-age=86400"},
                                           {"labelled", "public, max-age=86400"}};
    const char *ask =
        "curl -s -o out -w '%%{http_code} %%header{cache-control}' %s etag " IMAGE "%s";
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(shell(text(ask, "--etag-save", cases[i][0])),
                            text("200 %s", cases[i][1]));
        assert_string_equal(shell(text(ask, "--etag-compare", cases[i][0])),
                            text("304 %s", cases[i][1]));
        wait_until(*shell(text("grep '304 GET /www/%s' origin.log; true", cases[i][0])));
    }
    shell("gzip <secret.png >a.jpg.gz");
    expect_shell(0, "200", text(ask, "--etag-compare", "zipped"));
    kill(nginx, SIGTERM);
    waitpid(nginx, NULL, 0);
    gateway_stop(gateway);
}

/* Each new file has the size and the time of the one before. */
static void a_replaced_file_is_another_picture(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu");
    struct gateway gateway = gateway_start(text("--socket %s --root www", daemon.socket));
    const char *put = "printf 'P5 1 1 255 %c' >%s && touch -d 2020-01-01 %s";
    shell(text(put, 'a', "www/p.pgm", "www/p.pgm"));
    expect_shell(0, "200", GET "--etag-save etag " IMAGE "p.pgm");
    shell(text(put, 'b', "www/p.pgm", "www/p.pgm"));
    expect_shell(0, "200", GET "--etag-compare etag " IMAGE "p.pgm");

    const char *request = "GET /v1/image/p.pgm?format=ppm HTTP/1.0\r\n\r\n";
    daemon_freeze(&daemon);
    int first = http_send(gateway.port, request);
    shell("curl -s $URL/metrics");
    shell(text(put, 'c', "new", "new && mv new www/p.pgm"));
    int second = http_send(gateway.port, request);
    shell("curl -s $URL/metrics");
    kill(daemon.pid, SIGCONT);
    assert_contains(http_receive(first), "\nbbb");
    assert_contains(http_receive(second), "\nccc");
    gateway_stop(gateway);
    daemon_stop(&daemon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pictures_by_url_are_off_by_default),
        cmocka_unit_test(nothing_outside_the_root_is_served),
        cmocka_unit_test(the_format_follows_accept_and_caches_can_ask_again),
        cmocka_unit_test(equal_requests_render_once),
        cmocka_unit_test(only_signed_urls_and_presets_get_through),
        cmocka_unit_test(forms_bring_recipes_masks_and_overlays),
        cmocka_unit_test(it_fetches_from_its_origin_alone_and_sits_behind_a_cache),
        cmocka_unit_test(the_origin_decides_what_caches_may_keep),
        cmocka_unit_test(a_replaced_file_is_another_picture),
    };
    test_enter_sandbox();
    shell(
        "mkdir -p www/sub && blurctl --backend cpu variants \"$SOURCE\"/docs/images/sample.png "
        "resize:160 --to www/a.jpg --to 'www/sub/b c.png' --to secret.png --to www/.hidden.png && "
        "cd www && ln -s ../secret.png outside.png && ln -s .. up && ln -s $PWD/a.jpg inside.jpg "
        "&& mkfifo pipe && truncate -s 2M huge && "
        "ffmpeg -v error -f lavfi -i testsrc=64x48:10:0.3 moves.gif");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed;
}
