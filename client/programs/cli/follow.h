/* Regions that the daemon cannot work out from one frame: those that follow an object, and those in
 * files of boxes. They are all found before the first frame is rendered. Functions that fail have
 * already said why. */
#pragma once

#include "cli/boxes.h"
#include "cli/film.h"

#define KEYFRAMES_HELP                                                                        \
    "  --keyframes FILE  write the regions that follow=yes found, to correct them and give\n" \
    "                    them back as region=FILE.txt; - is stdout\n"

/* The regions of one effect. */
struct followed {
    size_t effect; /* its position in the chain */
    struct boxes paths;
    struct box largest; /* the sample that covers the most of the picture */
};

struct following {
    struct followed *list;
    size_t count;
};

/* Whether any of the chain's regions has to be found, and so a film has to be played. */
bool following_is_needed(const struct blurd_chain *chain);

/* Finds the regions for the times from `from` to `to`, and replaces them in the chain by
 * placeholders. `effects` has the text of each effect. Call following_finish even on failure. */
bool following_find(struct following *following, const struct film *film, struct blurd_chain *chain,
                    char *const *effects, double from, double to);
void following_finish(struct following *following);

/* Sets the regions for one frame in a copy of the chain. Each covers its path for `spread` seconds
 * before and after `time`. */
void following_apply(const struct following *following, struct blurd_chain *chain, double time,
                     double spread);

/* Writes the keyframes, a line for each region. The path may be "-". */
bool following_save(const struct following *following, struct cli *cli, const char *path);
