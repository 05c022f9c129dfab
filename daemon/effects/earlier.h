/* An effect's other images belong to the chain's input, which earlier effects may have changed. */
#pragma once

#include "effects/effect.h"

/* A neighbouring frame, taken through the same earlier effects as the input. A frame whose size is
 * not that of the chain's input is assumed to have been through them. Returns NULL if there is
 * none, or after setting plan->error. */
struct pass *call_neighbour(struct plan *plan, const struct call *call, int parameter);

/* Refuses a render pass implied from the input's file, if an earlier effect has moved the
 * picture. */
bool call_check_in_place(const struct call *call, int parameter, struct error *error);

/* The nearest earlier call that has blurred the picture along a velocity map, or NULL. It also
 * returns NULL after setting `error`, if an effect since then has moved the picture. */
const struct call *call_earlier_exposure(const struct call *call, struct error *error);
