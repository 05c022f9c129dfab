/* Writes log lines to the journal or to stderr. */
#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

/* The rate limit on lines about clients, so that none can fill the log. */
#define CLIENT_LINES_A_SECOND 20

static bool to_journal, shows_debug;

void log_init(bool verbose)
{
    struct stat status = {0};
    char own[48];
    fstat(STDERR_FILENO, &status);
    snprintf(own, sizeof own, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    const char *stream = getenv("JOURNAL_STREAM");
    to_journal = stream && strcmp(stream, own) == 0;
    shows_debug = verbose;
}

static bool has_room(void)
{
    static _Atomic time_t second;
    static atomic_int lines;
    time_t now = time(NULL);
    if (atomic_exchange(&second, now) != now)
        lines = 0;
    return atomic_fetch_add(&lines, 1) < CLIENT_LINES_A_SECOND;
}

void log_event(int priority, const char *event, const struct ucred *client, const char *format, ...)
{
    if ((priority == LOG_DEBUG && !shows_debug) || (client && !has_room()))
        return;
    struct error raw, line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw.message, sizeof raw.message, format, arguments);
    va_end(arguments);
    error_set(&line, ERROR_NONE, "%s", raw.message);

    if (to_journal)
        sd_journal_send("MESSAGE=%s", line.message, "PRIORITY=%d", priority, "BLURD_EVENT=%s",
                        event, "SYSLOG_IDENTIFIER=blurd", client ? "BLURD_CLIENT_PID=%d" : NULL,
                        client ? client->pid : 0, "BLURD_CLIENT_UID=%u", client ? client->uid : 0,
                        NULL);
    else if (client)
        fprintf(stderr, "blurd: client %d: %s\n", client->pid, line.message);
    else
        fprintf(stderr, "blurd: %s\n", line.message);
}
