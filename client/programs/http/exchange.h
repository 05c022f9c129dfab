/* One request, from its headers to its response. These are libmicrohttpd's callbacks, and their
 * `user` is the gateway. */
#pragma once

#include "http/gateway.h"

enum MHD_Result exchange_continue(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **context);
void exchange_end(void *user, struct MHD_Connection *connection, void **context,
                  enum MHD_RequestTerminationCode code);
