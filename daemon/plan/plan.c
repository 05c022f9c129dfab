/* A plan's arena, the constructors of common passes, and the ordering and resolving of the
 * graph. */
#include "plan/plan.h"

#include "base/reclaim.h"
#include "plan/coding.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The limit on a pass's area. A spin of a long, thin image passes through pictures far larger than
 * the image. */
#define MAX_PASS_PIXELS ((int64_t)400 * 1000 * 1000)

/* Each block of the arena is twice the last, between these sizes. Under ASan each allocation is a
 * block of its own, so that overruns are seen. */
#ifdef BLURD_ASAN
#define MIN_BLOCK_BYTES 0
#define MAX_BLOCK_BYTES 0
#else
#define MIN_BLOCK_BYTES 4096
#define MAX_BLOCK_BYTES (64 << 10)
#endif

struct plan_block {
    struct plan_block *next;
    size_t size, used;
    max_align_t data[];
};

void plan_finish(struct plan *plan)
{
    size_t freed = 0;
    while (plan->blocks) {
        struct plan_block *block = plan->blocks;
        plan->blocks = block->next;
        freed += block->size;
        free(block);
    }
    reclaim_heap(freed);
    *plan = (struct plan){0};
}

bool plan_may_go_on(struct plan *plan)
{
    return !plan->error.code &&
           (!plan->allowance || allowance_check(plan->allowance, &plan->error));
}

static struct plan_block *add_block(struct plan *plan, size_t needed)
{
    struct plan_block *newest = plan->blocks;
    size_t usual = !newest                              ? MIN_BLOCK_BYTES
                   : 2 * newest->size > MAX_BLOCK_BYTES ? MAX_BLOCK_BYTES
                                                        : 2 * newest->size;
    size_t size = needed > usual / 2 ? needed : usual;
    if (plan->allowance &&
        !allowance_take(plan->allowance, (int64_t)(sizeof *newest + size), &plan->error))
        return NULL;
    struct plan_block *block = calloc(1, sizeof *block + size);
    if (!block) {
        error_set_memory(&plan->error);
        return NULL;
    }
    /* A block that this allocation fills goes second, so that the newest block's room is still
     * used. */
    struct plan_block **link = newest && size == needed ? &newest->next : &plan->blocks;
    *block = (struct plan_block){*link, size, 0};
    return *link = block;
}

void *plan_allocate(struct plan *plan, int count, size_t size)
{
    size_t bytes = (size_t)count * size;
    struct plan_block *block = plan->blocks;
    if (!plan_may_go_on(plan))
        return NULL;
    if (!block || block->used + bytes > block->size)
        block = add_block(plan, bytes);
    if (!block)
        return NULL;
    void *memory = (char *)block->data + block->used;
    block->used += (bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
    return memory;
}

static struct pass *new_pass(struct plan *plan, enum pass_kind kind, struct rect frame, bool opaque)
{
    struct pass *pass = plan_allocate(plan, 1, sizeof *pass);
    if (!pass)
        return NULL;
    *pass = (struct pass){
        .kind = kind,
        .frame = frame,
        .bounded = true,
        .opaque = opaque,
        .edge = plan->edge,
        .index = -1,
    };
    plan->passes_made++;
    return pass;
}

struct pass *plan_source(struct plan *plan, const struct image *image)
{
    struct pass *pass = new_pass(plan, PASS_SOURCE, rect_of_size(image->width, image->height),
                                 image->alpha == ALPHA_OPAQUE);
    if (pass)
        pass->source = image;
    return pass;
}

struct pass *plan_typed_source(struct plan *plan, const struct image *image, enum pass_type type)
{
    struct pass *pass = image ? plan_source(plan, image) : NULL;
    if (pass)
        pass->type = type;
    return pass;
}

struct pass *plan_pass(struct plan *plan, enum pass_kind kind, struct pass *input)
{
    if (!input)
        return NULL;
    struct pass *pass =
        new_pass(plan, kind, input->frame, input->opaque && plan->edge != EDGE_TRANSPARENT);
    if (pass) {
        pass->inputs[pass->input_count++] = input;
        pass->slant = input->slant;
    }
    return pass;
}

struct pass *plan_step(struct plan *plan, const struct pass *like, int number, enum pass_type type,
                       struct rect frame, struct pass *const inputs[PASS_MAX_INPUTS])
{
    struct pass *pass = new_pass(plan, like->kind, frame, like->opaque && type == TYPE_COLOUR);
    if (!pass)
        return NULL;
    pass->type = type;
    pass->edge = like->edge;
    pass->step = like->step;
    pass->step.number = number;
    pass_take_roles(pass, inputs, PASS_MAX_INPUTS);
    return pass;
}

struct pass *plan_box(struct plan *plan, struct pass *input, enum axis axis, double radius)
{
    struct pass *pass = plan_pass(plan, PASS_BOX, input);
    if (pass) {
        pass->box.axis = axis;
        pass->box.radius = radius;
    }
    return pass;
}

struct pass *plan_taps(struct plan *plan, struct pass *input, const struct tap *taps, int count)
{
    struct pass *pass = plan_pass(plan, PASS_TAPS, input);
    struct tap *list = plan_allocate(plan, count, sizeof *list);
    if (!pass || !list)
        return NULL;
    pass->taps.count = count;
    pass->taps.list = memcpy(list, taps, (size_t)count * sizeof *list);
    return pass;
}

struct pass *plan_place(struct plan *plan, struct pass *input, double x, double y)
{
    struct tap tap = {.transform = affine_shift(-x, -y), .weight = 1};
    struct pass *pass = plan_taps(plan, input, &tap, 1);
    if (pass) {
        pass->edge = EDGE_TRANSPARENT;
        pass->opaque = false;
    }
    return pass;
}

struct pass *plan_clamp(struct plan *plan, struct pass *input)
{
    if (plan->bright)
        return input;
    struct pass *pass = plan_pass(plan, PASS_COLOUR, input);
    if (pass)
        pass->colour = (struct colouring){
            .saturation = 1, .contrast = 1, .brightness = 1, .kept = 1, .caps_alpha = true};
    return pass;
}

struct pass *plan_tone(struct plan *plan, struct pass *input, const struct toning *toning)
{
    if (toning->vibrancy == 0 && toning->blend == 0)
        return input;
    struct pass *pass = plan_pass(plan, PASS_TONE, input);
    if (!pass)
        return NULL;
    pass->tone = *toning;
    pass->bounded = input->bounded;
    pass->opaque = input->opaque;
    plan->reach.amplified |= toning->vibrancy > 0;
    return pass;
}

struct pass *plan_mix(struct plan *plan, enum mix_mode mode, struct pass *first,
                      struct pass *second)
{
    struct pass *pass = plan_pass(plan, PASS_MIX, first);
    if (!pass || !second)
        return NULL;
    pass->inputs[pass->input_count++] = second;
    pass->mix = (struct mix){.mode = mode, .mask_high = 1};
    pass->opaque = first->opaque && mode < MIX_MASKED &&
                   (mode == MIX_OVER || mode == MIX_KEEP_ALPHA || second->opaque);
    return pass;
}

/* The mean is a balanced tree of blends, so that no pixel is rounded more than a few times. */
struct pass *plan_mean(struct plan *plan, struct pass *const *passes, const double *weights,
                       int count)
{
    if (count == 1)
        return passes[0];
    int half = count / 2;
    double sums[2] = {0};
    for (int i = 0; i < count; i++)
        sums[i >= half] += weights[i];
    if (sums[1] == 0)
        return plan_mean(plan, passes, weights, half);
    struct pass *second = plan_mean(plan, passes + half, weights + half, count - half);
    if (sums[0] == 0)
        return second;
    struct pass *pass = plan_mix(plan, MIX_BLEND, plan_mean(plan, passes, weights, half), second);
    if (pass)
        pass->mix.share = (float)(sums[1] / (sums[0] + sums[1]));
    return pass;
}

struct pass *pass_unbounded(struct pass *pass)
{
    if (pass)
        pass->bounded = false;
    return pass;
}

struct plan_output *plan_add_output(struct plan *plan, struct pass *pass, const struct image *image)
{
    /* The array's capacity is a power of two, so it is full when the count is one. */
    int count = plan->output_count;
    struct plan_output *outputs = count & (count - 1)
                                      ? plan->outputs
                                      : plan_allocate(plan, max_int(2 * count, 1), sizeof *outputs);
    if (!pass || !outputs)
        return NULL;
    for (int i = 0; i < count; i++)
        outputs[i] = plan->outputs[i];
    outputs[count] = (struct plan_output){pass, image, rect_of_size(image->width, image->height)};
    plan->outputs = outputs;
    return &outputs[plan->output_count++];
}

void plan_warn(struct plan *plan, const char *format, ...)
{
    char *line = plan->warning ? NULL : plan_allocate(plan, 1, sizeof plan->error.message);
    if (!line)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof plan->error.message, format, arguments);
    va_end(arguments);
    plan->warning = line;
}

void plan_watch(struct plan *plan, struct pass *pass,
                void (*warning)(const float *pixels, char line[WATCH_LINE]))
{
    if (!plan->warns || !pass)
        return;
    struct image image = image_packed(rect_width(pass->frame), rect_height(pass->frame),
                                      PIXEL_RGBA32F, ALPHA_PREMULTIPLIED);
    image.pixels = plan_allocate(plan, 1, image_extent(&image));
    struct watch *watch = plan_allocate(plan, 1, sizeof *watch);
    if (!watch || !image.pixels)
        return;
    *watch = (struct watch){image, warning, plan->watches};
    plan->watches = watch;
    plan_add_output(plan, pass, &watch->image);
}

/* Depth first, so that a result is used soon after it is made. A chain of regions is too deep for
 * recursion, so the path to the current pass is kept at the far end of the order. */
static void visit(struct plan *plan, struct pass *root)
{
    struct pass **end = plan->order + plan->passes_made, **path = end;
    if (root->reader_count++ == 0)
        *--path = root;
    while (path < end) {
        struct pass *pass = *path;
        int next = -1 - pass->index--; /* until a pass is placed, its index counts visited inputs */
        if (next == pass->input_count) {
            path++;
            pass->index = plan->pass_count++;
            plan->order[pass->index] = pass;
        } else if (pass->inputs[next]->reader_count++ == 0) {
            *--path = pass->inputs[next];
        }
    }
}

bool plan_order(struct plan *plan)
{
    for (int i = 0; i < plan->pass_count; i++) {
        plan->order[i]->index = -1;
        plan->order[i]->reader_count = 0;
    }
    plan->order = plan_allocate(plan, plan->passes_made, sizeof(struct pass *));
    plan->pass_count = 0;
    if (!plan->order)
        return false;
    for (int i = 0; i < plan->output_count; i++)
        visit(plan, plan->outputs[i].pass);
    return true;
}

static void rewrite_passes(struct plan *plan, plan_rewrite_fn *rewrite)
{
    for (int i = 0; i < plan->pass_count; i++) {
        struct pass *pass = plan->order[i];
        plan->edge = pass->edge;
        struct pass *replacement = rewrite(plan, pass);
        if (!replacement || replacement == pass || plan->error.code)
            continue;
        /* The replacement is copied over the old pass, which the readers point to. */
        struct pass old = *pass;
        *pass = *replacement;
        pass->frame = old.frame;
        pass->bounded = old.bounded;
        pass->opaque = old.opaque;
    }
}

static bool propagate_needs(struct plan *plan)
{
    for (int i = 0; i < plan->pass_count; i++)
        plan->order[i]->needed = (struct rect){0};
    for (int i = 0; i < plan->output_count; i++) {
        struct plan_output *output = &plan->outputs[i];
        output->pass->needed = rect_union(output->pass->needed, plan_output_reads(plan, output));
    }
    plan->samples = 0;
    for (int i = plan->pass_count - 1; i >= 0 && plan_may_go_on(plan); i--) {
        const struct pass *pass = plan->order[i];
        plan->samples += (double)rect_area(pass->needed) * pass_cost(pass);
        if (rect_area(pass->needed) > MAX_PASS_PIXELS)
            return fail(&plan->error, ERROR_LIMIT,
                        "this blur needs a %dx%d working image, past the limit of %d megapixels",
                        rect_width(pass->needed), rect_height(pass->needed),
                        (int)(MAX_PASS_PIXELS / 1000000));
        for (int n = 0; n < pass->input_count; n++) {
            struct pass *input = pass->inputs[n];
            struct rect reads = pass_reads(pass, n, pass->needed);
            if (input->bounded) {
                reads.x = edge_fold_span(pass->edge, input->frame.x, reads.x);
                reads.y = edge_fold_span(pass->edge, input->frame.y, reads.y);
            }
            input->needed = rect_union(input->needed, reads);
        }
    }
    return !plan->error.code;
}

/* Chooses floats where 16-bit fixed point is not enough: for values below 0 or past 1, and where
 * the output magnifies small values, in the darks of deep linear light or by dividing out a faint
 * alpha. */
static enum storage choose_storage(const struct plan *plan)
{
    if (plan->bright || plan->divides || plan->overshoots)
        return STORAGE_FLOAT;
    for (int i = 0; i < plan->pass_count; i++) {
        if (plan->order[i]->kind == PASS_SOURCE && !pass_is_data(plan->order[i]) &&
            format_info(plan->order[i]->source->format)->floating)
            return STORAGE_FLOAT;
        const struct filter_axis *axes = plan->order[i]->filter;
        if (plan->order[i]->kind == PASS_FILTER &&
            (axes[AXIS_X].has_lobes || axes[AXIS_Y].has_lobes))
            return STORAGE_FLOAT;
    }
    for (int i = 0; i < plan->output_count; i++) {
        const struct plan_output *output = &plan->outputs[i];
        if (pass_is_data(output->pass))
            continue;
        struct coding coding = plan_output_coding(plan, output);
        bool bytes = pixel_format_has_bytes(output->image->format);
        if ((coding.linear && !bytes) ||
            format_info(output->image->format)->bits > (output->image->working ? 16 : 12) ||
            coding.alpha == ALPHA_STRAIGHT)
            return STORAGE_FLOAT;
    }
    return STORAGE_FIXED16;
}

bool plan_resolve(struct plan *plan, plan_rewrite_fn *rewrite)
{
    if (!plan_order(plan))
        return false;
    rewrite_passes(plan, rewrite);
    if (!plan_order(plan))
        return false;
    plan->storage = choose_storage(plan);
    return propagate_needs(plan);
}
