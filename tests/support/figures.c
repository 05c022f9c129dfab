#include "support/figures.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

double figure(struct blurd *blurd, const char *name)
{
    struct blurd_error error;
    const struct blurd_figure *at = blurd_get_stats(blurd, &error);
    assert_done(at);
    for (; at && at->name; at++) {
        if (strcmp(at->name, name) == 0)
            return at->value;
    }
    fail_msg("there is no figure %s", name);
    return 0;
}

struct blurd_buffer *square_buffer(struct blurd *blurd, int side)
{
    return blurd_buffer_create(blurd, (uint32_t)side, (uint32_t)side, BLURD_FORMAT_RGBA8,
                               BLURD_ALPHA_PREMULTIPLIED, NULL);
}

bool render_square(struct blurd *blurd, int side, const char *effect, struct blurd_error *error)
{
    struct blurd_buffer *buffer = square_buffer(blurd, side);
    struct blurd_chain *chain = blurd_chain_parse(effect, error);
    bool done = blurd_render(blurd, chain, buffer, buffer, error);
    blurd_chain_destroy(chain);
    blurd_buffer_destroy(buffer);
    return done;
}

void count_outcome(void *user, const struct blurd_result *result)
{
    struct outcomes *outcomes = user;
    outcomes->done++;
    outcomes->codes[result->error ? result->error->code : BLURD_OK]++;
    if (result->error)
        snprintf(outcomes->last_message, sizeof outcomes->last_message, "%s",
                 result->error->message);
    blurd_buffer_destroy(result->created);
}

void await_outcomes(struct blurd *blurd, const struct outcomes *outcomes, int count)
{
    while (outcomes->done < count) {
        assert_int_equal(poll(&(struct pollfd){blurd_fd(blurd), POLLIN, 0}, 1, 120000), 1);
        blurd_dispatch(blurd, NULL);
    }
}
