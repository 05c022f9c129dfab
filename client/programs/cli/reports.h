/* What `blurctl compare` writes about its verdicts: JSON, JUnit XML, and a page. */
#pragma once

#include "cli/verdict.h"

#include <stdio.h>

/* Text that is held back, since the totals come before it. */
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

/* The two paths are set already. It must not move afterwards. */
void reports_begin(struct reports *reports);
void reports_add(struct reports *reports, struct cli *cli, const struct verdict *verdict);
/* Such as "3 passed, 1 failed". */
void reports_print_totals(const struct reports *reports, FILE *stream);
/* Writes the files, and frees everything. */
bool reports_end(struct reports *reports, struct cli *cli);

/* A copy, to be freed, with a ? for each control character and each byte that is not UTF-8. */
char *printable(const char *text);
