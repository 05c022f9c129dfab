/* The gateway's event loop. */
#pragma once

#include "http/gateway.h"

/* Serves a listening socket until SIGTERM or SIGINT, which the caller has blocked, and then until
 * the requests in flight are answered. Fails only if it cannot start, or the daemon rejects a
 * preset. */
bool gateway_run(int listener, struct gateway_limits limits, struct site site,
                 struct blurd_options daemon, struct blurd_error *error);
