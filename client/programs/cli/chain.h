/* From the effects on the command line to a chain. */
#pragma once

#include "cli/files.h"

/* Parses the effects, and connects. Image keys are still text. */
struct blurd_chain *cli_parse_chain(struct cli *cli, int count, char **effects);

/* As cli_parse_chain, and also opens the files that the effects name. */
struct blurd_chain *cli_chain(struct cli *cli, int count, char **effects);

struct blurd_queue *cli_queue(struct cli *cli, const struct blurd_chain *chain, bool live);
