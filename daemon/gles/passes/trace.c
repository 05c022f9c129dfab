/* Rewrites a PASS_TRACE as shared blurs and taps. */
#include "plan/trace.h"
#include "gles/painter.h"

static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    return trace_by_blocks(plan, pass);
}

const struct gles_kind gles_trace = {.rewrite = rewrite};
