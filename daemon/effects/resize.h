/* The part of the resize effect that a job uses by itself. */
#pragma once

#include "effects/effect.h"

/* Scales a picture that was decoded at another size to the size that its file gives it. */
struct pass *resize_to_own_size(struct plan *plan, struct pass *input,
                                const struct loading *loading);
