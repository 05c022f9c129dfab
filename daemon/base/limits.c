/* The table of limits, with their defaults and their parsing. */
#include "base/limits.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIB (1 << 20)
#define MAX_MIB (1 << 30)

struct limit_info limits[LIMIT_COUNT] = {
    [LIMIT_CLIENTS] = {"clients", "clients", "connected at once", 1, 2048, 1000000, 0},
    [LIMIT_USER_SHARE] = {"user-share", "percent",
                          "of all clients, buffers, fds and memory that one user may hold", 1, 75,
                          100, 0},
    [LIMIT_PACKET] = {"packet", "bytes", "in one request", 1, 131072, 131072, 0},
    [LIMIT_FDS] = {"fds", "fds", "that one client's buffers keep open", 1, 4096, 1000000, 0},
    [LIMIT_BUFFERS] = {"buffers", "buffers", "of one client", 1, 4096, 30000, 0},
    [LIMIT_STREAMS] = {"streams", "streams", "of one client", 1, 256, 256, 0},
    [LIMIT_REQUESTS] = {"requests", "requests", "of one client, unanswered", 1, 1024, 16384, 0},
    [LIMIT_CHAIN] = {"chain", "effects", "in one chain", 1, 32, 64, 0},
    [LIMIT_PIXELS] = {"pixels", "megapixels", "in one image", 1000000, 150, 400, 0},
    [LIMIT_WORK] = {"work", "megasamples", "that one request is estimated to take", 1000000, 100000,
                    1000000000, 0},
    [LIMIT_MEMORY] = {"memory", "MiB", "for all images and requests together", MIB, MAX_MIB,
                      MAX_MIB, 6},
    [LIMIT_CLIENT_MEMORY] = {"client-memory", "MiB", "in one client's buffers and streams", MIB,
                             MAX_MIB, MAX_MIB, 6},
    [LIMIT_UNREAD] = {"unread", "MiB", "of results that one client has yet to read", MIB, MAX_MIB,
                      MAX_MIB, 1},
    [LIMIT_QUEUE] = {"queue", "MiB", "in one user's unanswered requests, without their images", MIB,
                     MAX_MIB, MAX_MIB, 1},
    [LIMIT_PLAN] = {"plan", "MiB", "for the passes and weights of one request, up to 256", MIB, 256,
                    256, 2},
    [LIMIT_CODEC_MEMORY] = {"codec-memory", "MiB", "for one codec worker, besides 128 of its own",
                            MIB, MAX_MIB, MAX_MIB, 8},
    [LIMIT_CODEC_TIME] = {"codec-time", "seconds", "for one step of decoding or encoding", 1000,
                          300, 86400, 0},
    [LIMIT_IDLE] = {"idle", "seconds", "that scratch memory is kept unused, or up to twice that",
                    1000, 30, 1000000, 0},
};

static bool parse_one(const char *text, int length, struct error *error)
{
    size_t name = strcspn(text, "=,");
    for (struct limit_info *limit = limits; limit < limits + LIMIT_COUNT; limit++) {
        if (strlen(limit->name) != name || strncmp(text, limit->name, name) != 0)
            continue;
        char *end = NULL;
        limit->value = text[name] == '=' ? strtoll(text + name + 1, &end, 10) : 0;
        limit->eighths = 0;
        return (end == text + length && limit->value >= 1 && limit->value <= limit->most) ||
               fail(error, ERROR_INVALID,
                    "the limit \"%.*s\" needs a whole number of %s from 1 to %" PRId64, length,
                    text, limit->unit, limit->most);
    }
    return fail(error, ERROR_INVALID, "\"%.*s\" is not a limit; see blurd --help", (int)name, text);
}

bool limits_parse(const char *text, struct error *error)
{
    while (*text) {
        int length = (int)strcspn(text, ",");
        if (!parse_one(text, length, error))
            return false;
        text += length + (text[length] == ',');
    }
    return true;
}

void limits_fit(uint64_t available_bytes)
{
    for (enum limit i = LIMIT_MEMORY; i < LIMIT_COUNT; i++) {
        int64_t total =
            i == LIMIT_MEMORY ? (int64_t)(available_bytes / MIB) : limits[LIMIT_MEMORY].value;
        int64_t share = (total * limits[i].eighths + 7) / 8;
        if (limits[i].eighths)
            limits[i].value = share < limits[i].most ? share : limits[i].most;
    }
}

bool fail_limit(struct error *error, enum error_code code, enum limit limit, const char *format,
                ...)
{
    char subject[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);
    return fail(error, code, "%.300s past the limit of %" PRId64 " %s (--limit %s)", subject,
                limits[limit].value, limits[limit].unit, limits[limit].name);
}
