/* Suggests names by prefix and by edit distance. */
#include "effects/suggest.h"

#include "base/util.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Only this many characters of a name are compared, which bounds the time and the stack. */
#define MAX_COMPARED 32

/* Levenshtein distance, ignoring case. */
static int edit_distance(const char *typed, const char *name)
{
    int length = (int)strnlen(name, MAX_COMPARED);
    int row[MAX_COMPARED + 1];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < MAX_COMPARED && typed[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replaced = diagonal + (tolower((unsigned char)typed[i]) != name[j - 1]);
            diagonal = row[j];
            row[j] = min_int(replaced, min_int(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
    size_t used = strlen(suggestion->known);
    snprintf(suggestion->known + used, sizeof suggestion->known - used, "%s%s", used ? ", " : "",
             name);

    size_t typed = strlen(suggestion->word);
    bool abbreviated = typed && strncasecmp(suggestion->word, name, typed) == 0;
    int distance = abbreviated ? 0 : edit_distance(suggestion->word, name);
    /* Only a close name is suggested: a word far from every name may mean the opposite of the
     * nearest. */
    bool near = 2 * distance < max_int((int)typed, (int)strlen(name)) + ((int)typed > 3);
    if (near && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(struct suggestion *suggestion)
{
    if (suggestion->nearest)
        snprintf(suggestion->text, sizeof suggestion->text, "did you mean \"%s\"? (known: %s)",
                 suggestion->nearest, suggestion->known);
    else
        snprintf(suggestion->text, sizeof suggestion->text, "known: %s", suggestion->known);
    return suggestion->text;
}
