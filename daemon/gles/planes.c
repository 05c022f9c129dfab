/* Rewrites a plan's YUV sources and outputs into one image for each plane. */
#include "gles/planes.h"

#include "plan/coding.h"

struct plane_view {
    struct image image;
    const struct image *parent;
    struct plane_view *next;
};

static const struct image *add_view(struct plan *plan, struct plane_view **views,
                                    const struct image *parent, int plane)
{
    struct plane_view *view = plan_allocate(plan, 1, sizeof *view);
    if (!view)
        return NULL;
    *view = (struct plane_view){image_plane(parent, plane), parent, *views};
    *views = view;
    return &view->image;
}

void planes_refresh(struct plane_view *views)
{
    for (; views; views = views->next)
        views->image = image_plane(views->parent, views->image.dmabuf_plane);
}

/* `original` is the plan as it was before any of its images was taken apart. */
static struct pass *planes_pass(struct plan *plan, const struct plan *original, struct pass *input,
                                const struct image *image, struct coding coding, int plane)
{
    struct pass *pass = plan_pass(plan, PASS_PLANES, input);
    struct plane_coding *own = plan_allocate(plan, 1, sizeof *own);
    if (!pass || !own)
        return NULL;
    *own = plan_plane_coding(original, image, coding);
    pass->planes.coding = own;
    pass->planes.format = image->format;
    pass->planes.plane = plane;
    pass->edge = EDGE_CLAMP;
    return pass;
}

static void split_output(struct plan *plan, const struct plan *original, struct plane_view **views,
                         const struct plan_output *output)
{
    const struct image *image = output->image;
    struct coding coding = plan_output_coding(original, output);
    /* Codes of more than 12 bits, and faint alphas that are divided out, need floats. */
    plan->divides |= coding.alpha == ALPHA_STRAIGHT || format_info(image->format)->bits > 12;
    for (int i = 0; i < format_info(image->format)->planes; i++) {
        struct pass *pass = planes_pass(plan, original, output->pass, image, coding, i);
        const struct image *plane = add_view(plan, views, image, i);
        struct plan_output *part = pass && plane ? plan_add_output(plan, pass, plane) : NULL;
        if (!part)
            return;
        pass->frame = part->rect;
        pass->opaque = false;
        int x = plane->width < image->width, y = plane->height < image->height;
        part->rect = (struct rect){{output->rect.x.start >> x, (output->rect.x.end + x) >> x},
                                   {output->rect.y.start >> y, (output->rect.y.end + y) >> y}};
    }
}

/* Replaces a YUV source by a pass that joins its planes. That pass is copied over the source, which
 * the readers point to. */
static void join_source(struct plan *plan, const struct plan *original, struct plane_view **views,
                        struct pass *source)
{
    const struct image *image = source->source;
    struct pass *pass = planes_pass(plan, original, source, image,
                                    plan_source_coding(original, source), JOINS_PLANES);
    if (!pass)
        return;
    pass->input_count = format_info(image->format)->planes;
    for (int i = 0; i < pass->input_count; i++)
        pass->inputs[i] = plan_typed_source(plan, add_view(plan, views, image, i), TYPE_MASK);
    pass->type = source->type;
    pass->opaque = source->opaque;
    if (!plan->error.code)
        *source = *pass;
}

bool planes_take_apart(struct plan *plan, struct plane_view **views)
{
    const struct plan original = *plan;
    plan->outputs = NULL;
    plan->output_count = 0;
    for (const struct plan_output *output = original.outputs;
         output < original.outputs + original.output_count; output++) {
        struct plan_output *same;
        if (image_is_yuv(output->image))
            split_output(plan, &original, views, output);
        else if ((same = plan_add_output(plan, output->pass, output->image)))
            *same = *output;
    }
    for (int i = 0; i < plan->pass_count; i++) {
        if (plan->order[i]->kind == PASS_SOURCE && image_is_yuv(plan->order[i]->source))
            join_source(plan, &original, views, plan->order[i]);
    }
    return !plan->error.code;
}
