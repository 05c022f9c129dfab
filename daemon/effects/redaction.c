/* Warns of blurs and masks that are too weak to hide a face or text. */
#include "effects/redaction.h"

#include <math.h>
#include <stdio.h>

/* A face can be recognised from about this many blocks across. */
#define MAX_HIDDEN_GRAINS 16
/* Small text can be read under any finer blur than this, in pixels. */
#define MIN_HIDING_GRAIN 4
/* A mask below this lets enough of the input through to make out, once the contrast is raised. */
#define MIN_HIDING_MASK 0.98F
/* A mask is looked at on a grid of up to this many points a side, which bounds the time it takes.
 */
#define MASK_GRID 256

#define TOO_WEAK \
    "is too weak to hide a face or text: it leaves detail of %.3g pixels, where that takes %.3g"

/* The grain, in pixels, that hides an object whose shorter side is `side` pixels. */
static double grain_to_hide(double side)
{
    return fmax(side / MAX_HIDDEN_GRAINS, MIN_HIDING_GRAIN);
}

/* Whether the call may be meant to hide something. A blur whose strength has keyframes is not. */
static bool may_hide(const struct call *call)
{
    const struct argument *strength = call_argument(call, 0, 0);
    return call->effect->grain && !(strength && strength->keyframes);
}

bool redaction_check_region(struct plan *plan, const struct call *call, const struct region *region,
                            struct point shown, struct rect frame)
{
    char name[112];
    snprintf(name, sizeof name, "%s: region %g/%g/%g/%g", call->effect->name, region->left,
             region->top, region->right - region->left, region->bottom - region->top);
    const char *hint = "regions are in pixels, and fractions of the picture are written as "
                       "percentages: 17%/33%/21%/33%";
    if (shown.x <= 0 || shown.y <= 0)
        return fail(&plan->error, ERROR_INVALID, "%s misses the %dx%d picture", name, frame.x.end,
                    frame.y.end);
    if (shown.x * shown.y < 1)
        return fail(&plan->error, ERROR_INVALID, "%s covers under a pixel; %s", name, hint);
    if (!may_hide(call))
        return true;
    double grain = call->effect->grain(call), needed = grain_to_hide(fmin(shown.x, shown.y));
    if (fmax(shown.x, shown.y) <= 1)
        plan_warn(plan, "%s covers one pixel; %s", name, hint);
    else if (grain < needed)
        plan_warn(plan, "%s " TOO_WEAK, name, grain, ceil(needed));
    return true;
}

struct mask_check {
    struct inspection inspection;
    const char *effect;
    const struct image *mask;
    double grain, picture_width;
};

static float mask_at(const struct image *mask, int x, int y)
{
    float rgba[4];
    image_read_pixel(mask, x, y, rgba);
    float grey = 0.2126F * rgba[0] + 0.7152F * rgba[1] + 0.0722F * rgba[2];
    return mask->alpha == ALPHA_STRAIGHT ? grey * rgba[3] : grey;
}

/* The largest square that the mask covers stands for the size of the largest thing that it hides.
 */
static void inspect_mask(struct inspection *inspection)
{
    const struct mask_check *check = container_of(inspection, struct mask_check, inspection);
    const struct image *mask = check->mask;
    if (!mask->pixels)
        return;
    int step = divide_up(max_int(mask->width, mask->height), MASK_GRID), largest = 0;
    /* For two rows of the grid, the side of the covered square that ends at each point. */
    int squares[2][MASK_GRID + 1] = {0};
    float brightest = 0;
    for (int y = 0, row = 0; y < mask->height; y += step, row = !row) {
        int *own = squares[row], *above = squares[!row];
        for (int x = 0, i = 1; x < mask->width; x += step, i++) {
            float value = mask_at(mask, x, y);
            brightest = fmaxf(brightest, value);
            own[i] = value > 0.5F ? 1 + min_int(own[i - 1], min_int(above[i - 1], above[i])) : 0;
            largest = max_int(largest, own[i]);
        }
    }
    double needed = grain_to_hide(largest * step * check->picture_width / mask->width);
    if (brightest < MIN_HIDING_MASK)
        snprintf(inspection->warning, sizeof inspection->warning,
                 "%s: the mask is too weak to hide a face or text: its brightest is %.3g of 255, "
                 "and only white hides",
                 check->effect, 255 * brightest);
    else if (check->picture_width > 0 && check->grain < needed)
        snprintf(inspection->warning, sizeof inspection->warning, "%s: under the mask it " TOO_WEAK,
                 check->effect, check->grain, ceil(needed));
}

void redaction_check_mask(struct plan *plan, const struct call *call, const struct image *mask,
                          struct rect frame)
{
    struct mask_check *check = may_hide(call) ? plan_allocate(plan, 1, sizeof *check) : NULL;
    if (!check)
        return;
    *check = (struct mask_check){{.run = inspect_mask, .next = plan->inspections},
                                 call->effect->name,
                                 mask,
                                 call->effect->grain(call),
                                 rect_width(frame)};
    plan->inspections = &check->inspection;
}
