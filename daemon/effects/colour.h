/* The value of a colour key, which is always given in sRGB. */
#pragma once

#include "effects/effect.h"

/* Gives a key's colour with straight alpha, in the plan's gamut, and linear if the plan is. */
void call_colour(const struct plan *plan, const struct call *call, int parameter, double colour[4]);
