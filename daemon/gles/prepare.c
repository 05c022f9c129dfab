/* Rewrites a plan for the GPU, splits passes that outgrow its textures, and counts their memory. */
#include "gles/prepare.h"

#include "gles/passes/kinds.h"
#include "gles/transfers.h"

/* Half floats stand in for 16-bit fixed point only in plans of up to this many passes, where their
 * 11 bits are rounded few times. */
#define MAX_HALF_FLOAT_PASSES 12
/* How many times a pass's needed part may be halved to make its inner steps fit a texture. */
#define MAX_HALVINGS 6

static struct rect texture_rect(const struct pass *pass)
{
    return pass->bounded ? pass->frame : pass->needed;
}

static int longer_side(struct rect rect)
{
    return max_int(rect_width(rect), rect_height(rect));
}

/* The longest side of any unbounded pass that rendering `rect` goes through. */
static int inner_side(const struct pass *pass, struct rect rect)
{
    int side = 0;
    for (int i = 0; i < pass->input_count; i++) {
        if (pass->inputs[i]->bounded)
            continue;
        struct rect reads = pass_reads(pass, i, rect);
        side = max_int(side, max_int(longer_side(reads), inner_side(pass->inputs[i], reads)));
    }
    return side;
}

/* Whether an inner step outgrows a texture. Several readers together may need more of it than any
 * one does. */
static bool has_large_inner(const struct plan *plan, const struct pass *pass)
{
    for (int i = 0; i < pass->input_count; i++) {
        const struct pass *input = pass->inputs[i];
        if (!input->bounded &&
            (longer_side(input->needed) > plan->max_side || has_large_inner(plan, input)))
            return true;
    }
    return false;
}

/* Copies a pass together with its unbounded inner steps. */
static struct pass *copy_of(struct plan *plan, const struct pass *pass)
{
    struct pass *copy = plan_pass(plan, pass->kind, pass->inputs[0]);
    if (!copy)
        return NULL;
    *copy = *pass;
    copy->index = -1;
    copy->reader_count = 0;
    for (int i = 0; i < pass->input_count; i++) {
        if (!pass->inputs[i]->bounded)
            copy->inputs[i] = copy_of(plan, pass->inputs[i]);
    }
    return copy;
}

/* Lays `rect` of the pass over `below`, in parts whose inner steps each fit a texture. */
static struct pass *lay_parts(struct plan *plan, const struct pass *pass, struct pass *below,
                              struct rect rect, int halvings)
{
    if (inner_side(pass, rect) > plan->max_side && halvings < MAX_HALVINGS) {
        struct rect left = rect, top = rect, rest = rect;
        left.x.end -= rect_width(rect) / 2;
        top.y.end -= rect_height(rect) / 2;
        bool sideways = inner_side(pass, left) < inner_side(pass, top);
        *(sideways ? &rest.x.start : &rest.y.start) = sideways ? left.x.end : top.y.end;
        if (!rect_is_empty(rest))
            return lay_parts(plan, pass,
                             lay_parts(plan, pass, below, sideways ? left : top, halvings + 1),
                             rest, halvings + 1);
    }
    struct region *region = plan_allocate(plan, 1, sizeof *region);
    struct pass *mix = plan_mix(plan, MIX_WITHIN, below, copy_of(plan, pass));
    if (!region || !mix)
        return NULL;
    *region = region_of(rect);
    mix->mix.regions = region;
    mix->mix.region_count = 1;
    return mix;
}

/* Renders a pass in parts if its inner steps are too large. A slanted streak or a spin goes through
 * images much larger than its picture. */
static struct pass *divide(struct plan *plan, struct pass *pass)
{
    if (!pass->bounded || !has_large_inner(plan, pass))
        return pass;
    struct pass *any = pass->inputs[0];
    while (!any->bounded)
        any = any->inputs[0];
    struct pass *nothing = plan_taps(plan, any, &(struct tap){affine_shift(0, 0), 0, 0}, 1);
    if (nothing)
        nothing->frame = pass->frame;
    return lay_parts(plan, pass, nothing, pass->needed, 0);
}

static int table_rows(const struct pass *pass)
{
    const struct gles_kind *kind = gles_kinds[pass->kind];
    return kind->table_rows ? kind->table_rows(pass) : 0;
}

static const struct pass *find_too_large(const struct plan *plan)
{
    for (int i = 0; i < plan->pass_count; i++) {
        const struct pass *pass = plan->order[i];
        if (max_int(longer_side(texture_rect(pass)), table_rows(pass)) > plan->max_side)
            return pass;
    }
    return NULL;
}

const struct plan_output *sole_output_of(const struct plan *plan, const struct pass *pass)
{
    if (pass->reader_count > 1 || pass->kind == PASS_SOURCE || gles_kinds[pass->kind]->step)
        return NULL;
    for (int i = 0; i < plan->output_count; i++) {
        if (plan->outputs[i].pass == pass)
            return &plan->outputs[i];
    }
    return NULL;
}

/* The memory for moving an image to or from the GPU: a texture, and a buffer. */
static int64_t transfer_bytes(const struct image *image)
{
    int64_t bytes =
        (int64_t)image->width * image->height * (int64_t)pixel_format_size(image->format);
    return image->attachment ? 0 : bytes + (bytes <= MAX_BUFFERED_BYTES ? bytes : 0);
}

static int64_t kept_bytes(const struct plan *plan, const struct pass *pass)
{
    struct rect rect = texture_rect(pass);
    if (!pass->bounded)
        rect = rect_of_size(roomy_side(rect_width(rect)), roomy_side(rect_height(rect)));
    bool none = sole_output_of(plan, pass) || (pass->kind == PASS_SOURCE && pass->source->working);
    struct step_shader step = gles_step_of(pass);
    size_t texel =
        step.format ? texel_size(step.format) : storage_pixel_size(plan_storage_of(plan, pass));
    return none ? 0 : rect_area(rect) * (int64_t)texel * max_int(step.planes, 1);
}

/* The memory that a pass holds only while it is being drawn. */
static int64_t scratch_bytes(const struct pass *pass)
{
    return pass->kind == PASS_SOURCE ? transfer_bytes(pass->source)
                                     : (int64_t)2 * 16 * TABLE_WIDTH * table_rows(pass);
}

static bool count_memory(struct plan *plan)
{
    int *reads = plan_allocate(plan, plan->pass_count, sizeof *reads);
    int64_t held = 0, peak = 0;
    for (int i = 0; i < plan->pass_count && plan_may_go_on(plan); i++) {
        const struct pass *pass = plan->order[i];
        held += kept_bytes(plan, pass);
        peak = held + scratch_bytes(pass) > peak ? held + scratch_bytes(pass) : peak;
        for (int n = 0; n < pass->input_count && !sole_output_of(plan, pass); n++) {
            const struct pass *input = pass->inputs[n];
            held -= ++reads[input->index] == input->reader_count ? kept_bytes(plan, input) : 0;
        }
    }
    for (int i = 0; i < plan->output_count; i++)
        held += transfer_bytes(plan->outputs[i].image);
    plan->texture_bytes = plan->working_bytes = held > peak ? held : peak;
    return !plan->error.code;
}

bool gles_prepare(const struct executor *executor, struct plan *plan)
{
    plan->max_side = executor->max_side;
    if (!plan_resolve(plan, gles_rewrite) || (find_too_large(plan) && !plan_resolve(plan, divide)))
        return false;
    const struct pass *large = find_too_large(plan);
    if (large)
        return fail(&plan->error, ERROR_LIMIT,
                    "this needs a %dx%d texture, past the GPU's limit of %d a side",
                    rect_width(texture_rect(large)),
                    max_int(rect_height(texture_rect(large)), table_rows(large)), plan->max_side);

    bool coarse =
        plan->pass_count <= MAX_HALF_FLOAT_PASSES && !plan->linear &&
        !(plan->deep && plan->outputs[plan->output_count - 1].pass->kind == PASS_PLANES) &&
        pixel_format_has_bytes(plan->outputs[plan->output_count - 1].image->format);
    if (!executor->has_fixed16 && !coarse)
        plan->storage = STORAGE_FLOAT;
    plan->gpu_methods = 1U << METHOD_TRANSFER;
    for (int i = 0; i < plan->pass_count; i++)
        plan->gpu_methods |= 1U << pass_method(plan->order[i]);
    return count_memory(plan);
}
