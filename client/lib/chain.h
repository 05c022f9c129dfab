/* The inside of a blurd_chain, whose effects are kept as the protobuf messages that are sent. */
#pragma once

#include "lib/grammar.h"

struct blurd_chain {
    size_t effect_count;
    Blurd__Effect **effects;
    bool linear;
    enum blurd_edge edge;
};

/* Registers the chain's buffers, and points `render` at its effects. */
bool chain_prepare(const struct blurd_chain *chain, struct blurd *blurd, Blurd__Render *render,
                   struct blurd_error *error);
