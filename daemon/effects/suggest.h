/* Finds the known name nearest to a mistyped one. */
#pragma once

/* Start with only `word` set, and offer every known name. */
struct suggestion {
    const char *word;
    const char *nearest;
    int distance;
    char known[240];
    char text[320];
};

void suggestion_offer(struct suggestion *suggestion, const char *name);

/* Returns text such as `did you mean "motion"? (known: motion, zoom)`, which lives as long as the
 * suggestion. */
const char *suggestion_text(struct suggestion *suggestion);
