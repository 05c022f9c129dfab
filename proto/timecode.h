/* Times as people type them: 1.5, 1.5s, 200ms, 1:02.5 or 1:00:00. */
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define TIMECODE_MAX 1e10

/* Returns the time in seconds, or NaN if it is malformed. The program has to be in the C locale. */
static inline double timecode_read(const char *text)
{
    text += strspn(text, " ");
    double sign = *text == '-' ? -1 : 1, seconds = 0;
    text += *text == '-' || *text == '+';
    for (int field = 0; field < 3 && strspn(text, "0123456789."); field++) {
        char *end;
        double number = strtod(text, &end);
        if (end == text || (field > 0 && number >= 60) || (*end == ':' && number != floor(number)))
            break;
        seconds = 60 * seconds + number;
        text = end + 1;
        if (*end == ':')
            continue;
        end += strspn(end, " ");
        size_t length = strcspn(end, " ");
        if (end[length + strspn(end + length, " ")])
            break;
        if (!length || (length == 1 && strchr("sS", *end)) || strcasecmp(end, "seconds") == 0)
            return sign * seconds;
        return field == 0 && length == 2 && strncasecmp(end, "ms", 2) == 0 ? sign * seconds / 1000
                                                                           : NAN;
    }
    return NAN;
}
