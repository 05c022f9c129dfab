#include "support/gateway.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int http_send(int port, const char *request)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 60},
               sizeof(struct timeval));
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(send(fd, request, strlen(request), MSG_NOSIGNAL), strlen(request));
    return fd;
}

const char *http_receive(int socket)
{
    static char response[65536];
    ssize_t size = recv(socket, response, sizeof response - 1, MSG_WAITALL);
    assert_true(size >= 0);
    response[size] = '\0';
    close(socket);
    return response;
}

bool gateway_is_healthy(struct gateway gateway)
{
    return strstr(http_receive(http_send(gateway.port, "GET /healthz HTTP/1.0\r\n\r\n")),
                  " 200 OK");
}

struct gateway gateway_start(const char *options)
{
    static int started;
    struct gateway gateway = {
        process_start(text("blurd-http --listen :0 %s 2>http-%d.log", options, ++started))};
    wait_until((gateway.port = (int)strtol(
                    shell(text("grep -sPo 'http://127.0.0.1:\\K\\d+' http-%d.log; true", started)),
                    NULL, 10)));
    wait_until(gateway_is_healthy(gateway));
    setenv("URL", text("http://127.0.0.1:%d", gateway.port), 1);
    setenv("no_proxy", "*", 1);
    return gateway;
}

void gateway_stop(struct gateway gateway)
{
    int status;
    kill(gateway.pid, SIGTERM);
    wait_until(waitpid(gateway.pid, &status, WNOHANG) == gateway.pid);
    if (status)
        fail_msg("status %d:\n%s", status, shell("cat http-*.log"));
}

pid_t gateway_daemon(struct gateway gateway)
{
    return process_child(gateway.pid);
}
