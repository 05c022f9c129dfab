/* What the daemon allows. The values are set before any thread starts, and never again. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum limit {
    LIMIT_CLIENTS,
    LIMIT_USER_SHARE,
    LIMIT_PACKET,
    LIMIT_FDS,
    LIMIT_BUFFERS,
    LIMIT_STREAMS,
    LIMIT_REQUESTS,
    LIMIT_CHAIN,
    LIMIT_PIXELS,
    LIMIT_WORK,
    LIMIT_MEMORY,
    LIMIT_CLIENT_MEMORY,
    LIMIT_UNREAD,
    LIMIT_QUEUE,
    LIMIT_PLAN,
    LIMIT_CODEC_MEMORY,
    LIMIT_CODEC_TIME,
    LIMIT_IDLE,
    LIMIT_COUNT,
};

struct limit_info {
    const char *name, *unit, *help;
    int64_t scale;       /* the factor from `unit` to what limit_of returns */
    int64_t value, most; /* the limit and its largest legal value, in `unit` */
    int eighths; /* if not 0, the default is this many eighths of the memory: see limits_fit */
};

extern struct limit_info limits[LIMIT_COUNT];

/* A limit's value in bytes, pixels, samples, milliseconds, or as a plain count. */
static inline int64_t limit_of(enum limit limit)
{
    return limits[limit].value * limits[limit].scale;
}

/* Sets limits from text of the form NAME=VALUE[,NAME=VALUE...]. */
bool limits_parse(const char *text, struct error *error);
/* Sets the limits that were not given and default to a share: LIMIT_MEMORY from the available
 * bytes, and the others from LIMIT_MEMORY. */
void limits_fit(uint64_t available_bytes);

/* Sets an error whose message is `format` followed by "past the limit of ...". Returns false. */
__attribute__((format(printf, 4, 5))) bool fail_limit(struct error *error, enum error_code code,
                                                      enum limit limit, const char *format, ...);
