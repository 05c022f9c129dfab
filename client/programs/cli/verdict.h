/* The comparison of one screenshot with the expected one, for `blurctl compare`. */
#pragma once

#include "cli/cli.h"

enum outcome {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_MISSING, /* there is only the expected picture */
    OUTCOME_NEW,     /* there is only the actual picture */
    OUTCOME_ACCEPTED,
    OUTCOME_ERROR,
    OUTCOMES
};

extern const char *const outcome_names[OUTCOMES];

/* A region as it was typed. Each of its four numbers may be a percentage of the picture. */
struct ignored_region {
    double numbers[4];
    bool is_percentage[4];
};

struct criteria {
    double min_psnr, max_diff; /* 0 and infinity let anything pass */
    double budget;             /* how many pixels may change; infinity lets any number pass */
    bool budget_is_percentage;
    struct ignored_region *ignored;
    size_t ignored_count;
};

enum picture {
    PICTURE_EXPECTED,
    PICTURE_ACTUAL,
    PICTURE_DIFF,
    PICTURES
};

struct verdict {
    const char *name;     /* what reports call this screenshot */
    const char *paths[2]; /* the expected and the actual picture's; one may be NULL */
    enum outcome outcome;
    char message[1024]; /* why the screenshot did not pass */
    /* Each of these is NULL if it could not be made. */
    struct blurd_buffer *pixels[PICTURES];
    struct blurd_comparison *comparison;
};

/* Compares the two files, and fills in the rest of the verdict. Set its name and paths first. */
void verdict_reach(struct verdict *verdict, struct cli *cli, const struct criteria *criteria,
                   bool draws_diff);
__attribute__((format(printf, 3, 4))) void
verdict_set(struct verdict *verdict, enum outcome outcome, const char *format, ...);
void verdict_finish(struct verdict *verdict);

/* The PSNR in dB, which is infinite if no pixel differs. */
double psnr_of(const struct blurd_comparison *comparison);
json_t *verdict_to_json(const struct verdict *verdict);
