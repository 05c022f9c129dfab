/* The event loop: accepting clients, and shutting down. */
#pragma once

#include "render/runner.h"

struct server_options {
    const char *socket;
    int private_fd; /* if not -1: serve this one connection, and end with it */
    struct backend_options runner;
};

/* Serves until SIGTERM or SIGINT. Fails only while starting. */
bool server_run(const struct server_options *options, struct error *error);
