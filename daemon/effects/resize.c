/* The resize effect: fits the picture to a box, with a Lanczos filter. */
#include "effects/resize.h"

#include "effects/gaussian.h"
#include "plan/filter.h"

#include <math.h>

enum {
    WIDTH,
    HEIGHT,
    FIT,
    ENLARGE,
    FOCUS_X,
    FOCUS_Y
};
enum {
    FIT_INSIDE,
    FIT_COVER,
    FIT_FILL,
    FIT_CONTAIN,
    FIT_BLUR
};
enum {
    ENLARGE_NO,
    ENLARGE_YES
};

#define LOBES 3
/* The backdrop of fit=blur is drawn with this longer side in pixels, and blurred with a sigma of
 * this fraction of that. */
#define BACKDROP_SIDE 160.0
#define BACKDROP_SIGMA 0.03

static const char *const fits[] = {
    [FIT_INSIDE] = "inside",   [FIT_COVER] = "cover", [FIT_FILL] = "fill",
    [FIT_CONTAIN] = "contain", [FIT_BLUR] = "blur",   NULL};
static const char *const answers[] = {[ENLARGE_NO] = "no", [ENLARGE_YES] = "yes", NULL};

#define SIDE(key)                                                                            \
    {                                                                                        \
        .name = (key), .type = PARAMETER_INTEGER, .unit = "pixels", .min = 1,                \
        .max = IMAGE_MAX_SIDE, .optional = true,                                             \
        .help = "The box has this " key ". A missing side follows from the picture's shape." \
    }

static const struct parameter parameters[] = {
    [WIDTH] = SIDE("width"),
    [HEIGHT] = SIDE("height"),
    [FIT] = {.name = "fit",
             .type = PARAMETER_CHOICE,
             .choices = fits,
             .help =
                 "inside fits the picture within the box. cover crops it to the box, and fill "
                 "stretches it. contain centres the picture in a transparent box, and blur in a "
                 "blurred cover of itself."},
    [ENLARGE] = {.name = "enlarge",
                 .type = PARAMETER_CHOICE,
                 .choices = answers,
                 .help = "With yes, a small picture may grow. With no, only contain and blur "
                         "give the whole box, and cover gives its shape. For an SVG that is "
                         "resized first, the default is yes."},
    [FOCUS_X] =
        {.name = "x",
         .type = PARAMETER_NUMBER,
         .max = 1,
         .fallback = 0.5,
         .help = "fit=cover keeps the point at this share of the width as near the middle as it "
                 "can."},
    [FOCUS_Y] = {.name = "y",
                 .type = PARAMETER_NUMBER,
                 .max = 1,
                 .fallback = 0.5,
                 .help = "fit=cover keeps the point at this share of the height as near the "
                         "middle as it can."},
};

/* The picture is scaled to the size `scaled`, and then a part of size `box` is kept, from `cut`
 * on. */
struct layout {
    struct point scaled;
    int box[2];
    struct point cut;
};

static bool check(const struct call *call, struct error *error)
{
    return call_count(call, WIDTH) || call_count(call, HEIGHT) ||
           fail(error, ERROR_INVALID,
                "resize: give a width, a height or both (for example, resize:width=400)");
}

static int round_side(double pixels)
{
    return (int)fmin(fmax(round(pixels), 1), 1e9);
}

static double cut_for(double scaled, int shown, double focus)
{
    return fmax(fmin(focus * scaled - shown / 2.0, scaled - shown), 0);
}

static struct layout lay_out(const struct call *call, struct point size, bool is_drawing)
{
    bool both = call_count(call, WIDTH) && call_count(call, HEIGHT);
    int fit = both ? call_integer(call, FIT) : FIT_INSIDE;
    double width = call_count(call, WIDTH) ? call_number(call, WIDTH) : INFINITY;
    double height = call_count(call, HEIGHT) ? call_number(call, HEIGHT) : INFINITY;
    bool enlarges =
        call_count(call, ENLARGE) ? call_integer(call, ENLARGE) == ENLARGE_YES : is_drawing;
    double max_scale = enlarges ? INFINITY : 1;
    double x = fmin(width / size.x, max_scale), y = fmin(height / size.y, max_scale);
    if (fit == FIT_COVER) {
        double scale = fmax(x, y);
        struct point scaled = {size.x * scale, size.y * scale};
        double share = fmin(fmin(scaled.x / width, scaled.y / height), 1);
        int across = round_side(share * width), down = round_side(share * height);
        return (struct layout){scaled,
                               {across, down},
                               {cut_for(scaled.x, across, call_number(call, FOCUS_X)),
                                cut_for(scaled.y, down, call_number(call, FOCUS_Y))}};
    }
    if (fit != FIT_FILL)
        x = y = fmin(x, y);
    struct point scaled = {round_side(fmax(size.x * x, fmin(size.x, call->min_side))),
                           round_side(fmax(size.y * y, fmin(size.y, call->min_side)))};
    bool boxed = fit == FIT_CONTAIN || fit == FIT_BLUR;
    return (struct layout){
        scaled,
        {round_side(boxed ? width : scaled.x), round_side(boxed ? height : scaled.y)},
        {0, 0}};
}

static struct span span_read(double side, double scaled, double cut, int shown)
{
    double ratio = side / scaled, reach = (LOBES + 1) * fmax(ratio, 1);
    return (struct span){(int)fmax(cut * ratio - reach, 0),
                         (int)fmin(ceil((cut + shown) * ratio + reach), side)};
}

static struct point scaled_size(const struct call *call, struct point size, bool is_drawing,
                                struct rect *reads)
{
    struct layout layout = lay_out(call, size, is_drawing);
    *reads = (struct rect){span_read(size.x, layout.scaled.x, layout.cut.x, layout.box[0]),
                           span_read(size.y, layout.scaled.y, layout.cut.y, layout.box[1])};
    return layout.scaled;
}

static double lanczos(double distance, double scale)
{
    double x = M_PI * distance / scale;
    return x == 0 ? 1 : LOBES * sin(x) * sin(x / LOBES) / (x * x);
}

static struct filter_spec specify(double start, double side, double scaled, int shown, double cut)
{
    double ratio = side / scaled, scale = fmax(ratio, 1);
    if (scaled == side && shown == side && start == 0)
        return (struct filter_spec){0};
    /* A crop with no scaling falls on whole pixels, and so stays sharp. */
    double left = scaled == side ? floor(cut) : cut;
    return (struct filter_spec){
        {lanczos, scale, LOBES * scale, true}, ratio, {0, shown}, .offset = start + left * ratio};
}

static struct point size_of(const struct pass *pass)
{
    return (struct point){rect_width(pass->frame), rect_height(pass->frame)};
}

/* Scales the picture that has `size` and lies at `start` in `input`. It must fill the layout's
 * box. */
static struct pass *scale_to(struct plan *plan, struct pass *input, struct point start,
                             struct point size, struct layout to)
{
    if (!input)
        return NULL;
    const struct filter_spec specs[] = {specify(start.x, size.x, to.scaled.x, to.box[0], to.cut.x),
                                        specify(start.y, size.y, to.scaled.y, to.box[1], to.cut.y)};
    if (!specs[AXIS_X].kernel.weight && !specs[AXIS_Y].kernel.weight)
        return input;
    struct pass *pass = plan_filter(plan, input, specs, EDGE_CLAMP);
    /* The filter's negative lobes can leave more colour than alpha. */
    return input->opaque ? pass : plan_clamp(plan, pass);
}

static struct pass *backdrop(struct plan *plan, struct pass *picture, const int box[2])
{
    double shrink = fmin(BACKDROP_SIDE / max_int(box[0], box[1]), 1);
    int width = round_side(box[0] * shrink), height = round_side(box[1] * shrink);
    struct point size = size_of(picture);
    double scale = fmax(width / size.x, height / size.y);
    struct point scaled = {size.x * scale, size.y * scale};
    struct pass *small =
        scale_to(plan, picture, (struct point){0}, size,
                 (struct layout){
                     scaled, {width, height}, {(scaled.x - width) / 2, (scaled.y - height) / 2}});
    small = small ? gaussian_blur(plan, small, BACKDROP_SIGMA * max_int(width, height)) : NULL;
    return scale_to(plan, small, (struct point){0}, (struct point){width, height},
                    (struct layout){{box[0], box[1]}, {box[0], box[1]}, {0, 0}});
}

struct pass *resize_to_own_size(struct plan *plan, struct pass *input,
                                const struct loading *loading)
{
    int width = round_side(loading->full_size.x), height = round_side(loading->full_size.y);
    return scale_to(plan, input, loading->start, loading->decoded_size,
                    (struct layout){{width, height}, {width, height}, {0, 0}});
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    const struct loading *loading = &call->loading;
    bool is_loaded = loading->full_size.x > 0;
    struct point size = is_loaded ? loading->decoded_size : size_of(input);
    struct layout layout =
        lay_out(call, is_loaded ? loading->full_size : size, loading->is_drawing);
    if (!image_check_size("the result", layout.box[0], layout.box[1], &plan->error))
        return NULL;
    int width = min_int(round_side(layout.scaled.x), layout.box[0]),
        height = min_int(round_side(layout.scaled.y), layout.box[1]);
    if ((call_count(call, FOCUS_X) || call_count(call, FOCUS_Y)) &&
        call_integer(call, FIT) != FIT_COVER)
        plan_warn(plan, "resize: x and y have no effect without fit=cover");
    plan_reach(plan, INFINITY, INFINITY);

    /* A picture's border does not fade or wrap as it is resized. */
    enum edge edge = plan->edge;
    plan->edge = EDGE_CLAMP;
    struct pass *picture = scale_to(plan, input, loading->start, size,
                                    (struct layout){layout.scaled, {width, height}, layout.cut}),
                *result = picture;
    if (picture && (width < layout.box[0] || height < layout.box[1])) {
        result = plan_place(plan, picture, floor((layout.box[0] - width) / 2.0),
                            floor((layout.box[1] - height) / 2.0));
        if (result)
            result->frame = rect_of_size(layout.box[0], layout.box[1]);
        if (call_integer(call, FIT) == FIT_BLUR)
            result = plan_mix(plan, MIX_OVER, backdrop(plan, picture, layout.box), result);
    }
    plan->edge = edge;
    return result;
}

const struct effect effect_resize = {
    .name = "resize",
    .summary = "Scales the picture to a box, with a Lanczos filter.",
    .example = "resize:width=400,height=300",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .resizes = true,
    .check = check,
    .scaled_size = scaled_size,
    .lower = lower,
};
