/* Real blurd-http processes on loopback. Every function fails the test if it cannot do its job. */
#pragma once

#include "support/daemon.h"

struct gateway {
    pid_t pid;
    int port;
};

/* Returns once it can render. $URL is then its address. */
struct gateway gateway_start(const char *options);
/* The exit must be clean. */
void gateway_stop(struct gateway gateway);
bool gateway_is_healthy(struct gateway gateway);
/* Its private daemon, or 0. */
pid_t gateway_daemon(struct gateway gateway);

/* A connection, over which `request` has been sent. */
int http_send(int port, const char *request);
/* All that comes until the other side closes, and then closes too. Good until the next call. */
const char *http_receive(int socket);
