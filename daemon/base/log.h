/* Logs one line for each event: to the journal with its fields if stderr leads there, else to
 * stderr. */
#pragma once

#include "base/error.h"

#include <sys/socket.h>
#include <syslog.h>

/* Call this before any thread starts. LOG_DEBUG is shown only if `verbose`. */
void log_init(bool verbose);

/* `event` is a fixed word to search by. `client` may be NULL. The text is cleaned as an error's is.
 */
__attribute__((format(printf, 4, 5))) void
log_event(int priority, const char *event, const struct ucred *client, const char *format, ...);
