/* What `blurctl compare` writes about its verdicts: JSON, JUnit XML, and a page. */
#pragma once

#include "cli/verdict.h"

#include <stdio.h>

/* Text that is held in memory, since the totals have to come before it. */
struct draft {
    FILE *stream; /* NULL if this report is not wanted */
    char *text;
    size_t size;
};

struct reports {
    const char *junit_path, *page_path; /* each may be NULL */
    size_t counts[OUTCOMES];
    json_t *files; /* an array, with an object for each verdict */
    struct draft junit, page;
};

/* Set the two paths first. The struct must not move afterwards. */
void reports_begin(struct reports *reports);
void reports_add(struct reports *reports, struct cli *cli, const struct verdict *verdict);
/* Prints a summary such as "3 passed, 1 failed". */
void reports_print_totals(const struct reports *reports, FILE *stream);
/* Writes the files, and frees everything. */
bool reports_end(struct reports *reports, struct cli *cli);
