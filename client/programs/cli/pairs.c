/* Asks the daemon for a pair's optical flow, and reads it. */
#include "cli/pairs.h"

#include <sys/param.h>

/* Every number of a pair is larger than this if a cut lies between its frames. */
#define CUT_THRESHOLD 50000

struct blurd_buffer *pair_estimate(struct blurd *blurd, const char *effects,
                                   struct blurd_buffer *earlier, struct blurd_buffer *later,
                                   const char *quality, struct blurd_buffer *spare,
                                   struct blurd_error *error)
{
    struct blurd_chain *chain =
        effects ? blurd_chain_parse(effects, error) : blurd_chain_create(error);
    size_t at = 0;
    while (chain && blurd_chain_name(chain, at))
        at++;
    struct blurd_request request = {sizeof request,
                                    chain,
                                    later,
                                    spare,
                                    BLURD_FORMAT_RGBA32F,
                                    .alpha = BLURD_ALPHA_PREMULTIPLIED};
    bool is_ready = chain && blurd_chain_append(chain, "velocity:show=pair", error) &&
                    blurd_chain_set_text(chain, at, "quality", quality, error) &&
                    blurd_chain_set_buffer(chain, at, "previous", earlier, error);
    struct blurd_buffer *pair = is_ready ? blurd_run(blurd, &request, error) : NULL;
    blurd_chain_destroy(chain);
    return pair && spare ? blurd_buffer_retain(pair) : pair;
}

const float *pair_at(const struct blurd_buffer *pair, int x, int y)
{
    const struct blurd_layout *layout = blurd_buffer_layout(pair);
    size_t column = (size_t)MIN(MAX(x, 0), (int)layout->width - 1),
           row = (size_t)MIN(MAX(y, 0), (int)layout->height - 1);
    return (const float *)blurd_buffer_data(pair) + row * (layout->stride / sizeof(float)) +
           4 * column;
}

bool pair_is_cut(const struct blurd_buffer *pair)
{
    return *pair_at(pair, 0, 0) > CUT_THRESHOLD;
}
