/* Keeps web pages from using a gateway on loopback through their visitor's browser. */
#pragma once

#include <microhttpd.h>

#include "http/site.h"

/* Refuses a Host that is not one of the gateway's names, which is how DNS rebinding shows. */
bool guard_host(const struct site *site, struct MHD_Connection *connection,
                struct blurd_error *error);

/* Refuses a request that a browser sends straight to loopback for a page of another origin, unless
 * --cors names that origin. `version` is the request's HTTP version. */
bool guard_site(const struct site *site, struct MHD_Connection *connection, const char *version,
                struct blurd_error *error);
