/* The table of the kinds of pass that a GPU runs. Each has a file here. */
#pragma once

#include "gles/painter.h"

/* Indexed by enum pass_kind. PASS_STREAK has no entry, since only the CPU uses it. */
extern const struct gles_kind *const gles_kinds[PASS_KINDS];

/* The shader of a method's step. Zeroed for any other pass. */
struct step_shader gles_step_of(const struct pass *pass);

struct pass *gles_rewrite(struct plan *plan, struct pass *pass);
