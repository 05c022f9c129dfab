/* blurd-http's command line. */
#pragma once

#include "http/gateway.h"

#define EXIT_USAGE 2

struct options {
    const char *address;
    struct gateway_limits limits;
    struct site site;
    struct blurd_options daemon;
};

/* Wrong usage, --help and --version end the program. */
struct options options_parse(int argc, char **argv);
