#pragma once

#include "plan/plan.h"

/* Turns the passes that the CPU has no kernel for into ones that it has. */
struct pass *cpu_rewrite(struct plan *plan, struct pass *pass);
