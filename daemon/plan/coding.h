/* How an executor reads a plan's sources and writes its outputs. */
#pragma once

#include "plan/plan.h"

struct coding {
    enum alpha_mode alpha;
    bool linear; /* the image has sRGB's curve, and the plan has none */
    bool rough;  /* a small part of an 8-bit level is precise enough */
};

struct coding plan_source_coding(const struct plan *plan, const struct pass *source);
struct coding plan_output_coding(const struct plan *plan, const struct plan_output *output);
/* What a YUV image needs besides. */
struct plane_coding plan_plane_coding(const struct plan *plan, const struct image *image,
                                      struct coding coding);

/* Whether reading or writing the image changes its curve. Any other curve takes a PASS_RECODE. */
bool plan_applies_srgb(const struct plan *plan, const struct image *image);

/* The part of an output's pass that writing its rectangle takes. */
struct rect plan_output_reads(const struct plan *plan, const struct plan_output *output);

bool plan_is_copy(const struct plan *plan);
/* Whether the plan is a copy to other memory that changes no byte. */
bool plan_copies_bytes(const struct plan *plan);
