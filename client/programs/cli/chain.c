/* Builds chains and queues from the command line, and reports their errors. */
#include "cli/chain.h"

#include <argz.h>

struct blurd_chain *cli_parse_chain(struct cli *cli, int count, char **effects)
{
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_create(&error);
    bool parsed = chain;
    for (int i = 0; parsed && i < count; i++)
        parsed = blurd_chain_append(chain, effects[i], &error);
    if (!parsed) {
        cli_report(cli, NULL, &error);
    } else if (cli->blurd || cli_connect(cli)) {
        blurd_chain_set_linear(chain, cli->linear);
        blurd_chain_set_edge(chain, cli->edge);
        return chain;
    }
    blurd_chain_destroy(chain);
    return NULL;
}

static struct blurd_buffer *load_parameter(void *user, const char *path, struct blurd_error *error)
{
    struct cli *cli = user;
    char file[PATH_MAX];
    file_split_pass(path, file);
    if (argz_add(&cli->parameter_files, &cli->parameter_files_size, file) == 0)
        return file_load(cli, path, error);
    *error = (struct blurd_error){BLURD_ERROR_RESOURCES, "out of memory"};
    return NULL;
}

struct blurd_chain *cli_chain(struct cli *cli, int count, char **effects)
{
    struct blurd_error error;
    struct blurd_chain *chain = cli_parse_chain(cli, count, effects);
    if (!chain || blurd_chain_load_images(chain, cli->blurd, load_parameter, cli, &error))
        return chain;
    cli_report(cli, NULL, &error);
    blurd_chain_destroy(chain);
    return NULL;
}

struct blurd_queue *cli_queue(struct cli *cli, const struct blurd_chain *chain, bool live)
{
    struct blurd_error error;
    struct blurd_queue *queue = blurd_queue_create(cli->blurd, chain, live, &error);
    if (!queue)
        cli_report(cli, NULL, &error);
    return queue;
}
