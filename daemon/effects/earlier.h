/* An effect's other images belong to the chain's input, which earlier effects may have changed. */
#pragma once

#include "effects/effect.h"

/* A frame beside the chain's input, changed as the input has been. One of another size is taken to
 * have been changed already. NULL if there is none, or after setting plan->error. */
struct pass *call_neighbour(struct plan *plan, const struct call *call, int parameter);

/* Refuses a pass of the input's file, once an earlier effect has moved the picture from under it.
 */
bool call_check_in_place(const struct call *call, int parameter, struct error *error);

/* The nearest earlier call that has exposed the picture along a map, or NULL. It also gives NULL
 * after setting `error`, if an effect since then has moved the picture. */
const struct call *call_earlier_exposure(const struct call *call, struct error *error);
