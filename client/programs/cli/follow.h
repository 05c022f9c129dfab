/* Regions that the daemon cannot work out from one frame: those that follow their things, and those
 * in files of boxes. They are all found before the first frame is rendered. Functions that fail
 * have already said why. */
#pragma once

#include "cli/boxes.h"
#include "cli/film.h"

#define KEYFRAMES_HELP                                                                        \
    "  --keyframes FILE  write the regions that follow=yes found, to correct them and give\n" \
    "                    them back as region=FILE.txt; - is stdout\n"

/* The regions of one effect. */
struct followed {
    size_t effect;
    struct boxes paths;
    struct box largest;
};

struct following {
    struct followed *list;
    size_t count;
};

/* Whether any of the chain's regions has to be found, and so a film has to be played. */
bool following_is_needed(const struct blurd_chain *chain);

/* Finds them for the times from `from` to `to`, and takes them out of the chain. `effects` is the
 * text of its effects. Finish it either way. */
bool following_find(struct following *following, const struct film *film, struct blurd_chain *chain,
                    char *const *effects, double from, double to);
void following_finish(struct following *following);

/* Gives a copy of the chain its regions for one frame. They cover what is within `spread` seconds
 * of the frame's time. */
void following_apply(const struct following *following, struct blurd_chain *chain, double time,
                     double spread);

/* Writes the keyframes, a line for each region. The path may be "-". */
bool following_save(const struct following *following, struct cli *cli, const char *path);
