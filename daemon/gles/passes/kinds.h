/* The table of the kinds of pass that a GPU runs. Each has a file here. */
#pragma once

#include "gles/painter.h"

/* By enum pass_kind. A streak is the CPU's alone. */
extern const struct gles_kind *const gles_kinds[PASS_KINDS];

/* Zeroed unless the pass is a step of a method. */
struct step_shader gles_step_of(const struct pass *pass);

struct pass *gles_rewrite(struct plan *plan, struct pass *pass);
