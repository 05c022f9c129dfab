/* How an executor reads a plan's sources and writes its outputs. */
#pragma once

#include "plan/plan.h"

struct coding {
    enum alpha_mode alpha;
    bool linear; /* the image has sRGB's curve and the plan is linear, so values are converted */
    bool rough;  /* that conversion may be off by a small part of an 8-bit level */
};

struct coding plan_source_coding(const struct plan *plan, const struct pass *source);
struct coding plan_output_coding(const struct plan *plan, const struct plan_output *output);
/* The further parameters that reading or writing a YUV image needs. */
struct plane_coding plan_plane_coding(const struct plan *plan, const struct image *image,
                                      struct coding coding);

/* Whether reading or writing the image converts between sRGB and linear. Any other change of curve
 * takes a PASS_RECODE. */
bool plan_applies_srgb(const struct plan *plan, const struct image *image);

/* The rectangle of an output's pass that writing the output reads. Chroma filters may add a
 * pixel. */
struct rect plan_output_reads(const struct plan *plan, const struct plan_output *output);

bool plan_is_copy(const struct plan *plan);
/* Whether the plan is a copy to other memory that changes no byte. */
bool plan_copies_bytes(const struct plan *plan);
