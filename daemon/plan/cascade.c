/* Splits a blur along a path into coarse passes and one fine pass. */
#include "plan/cascade.h"

#include <math.h>

/* The maximum of taps in a coarse pass. Fewer would mean more passes, and each pass softens the
 * picture. */
#define MAX_FACTOR 7
/* The minimum of taps in a coarse pass. Two soften so unlike three that the change would show. */
#define MIN_FACTOR 3

/* In pixels. A short sweep is a single pass, since it would not hide a cascade's softness. Between
 * these two lengths the single pass fades into the cascade, so that an animated blur does not
 * pop. */
#define SWEEP_SINGLE_LENGTH 17.0
#define SWEEP_CASCADE_LENGTH 23.0
/* In pixels: the length that the coarse passes leave to the fine one, where the streak is
 * longest. */
#define SWEEP_FINE_LENGTH 13.0

struct affine path_at(const struct path *path, double t)
{
    double scale = exp(t * path->growth);
    double c = scale * cos(t * path->turn), s = scale * sin(t * path->turn);
    struct point centre = path->centre;
    return (struct affine){
        .xx = c,
        .xy = -s,
        .x0 = (1 - c) * centre.x + s * centre.y + t * path->shift.x,
        .yx = s,
        .yy = c,
        .y0 = (1 - c) * centre.y - s * centre.x + t * path->shift.y,
    };
}

static struct pass *even_taps(struct plan *plan, struct pass *input, const struct path *path,
                              int count, double first, double step)
{
    struct tap taps[PASS_MAX_TAPS];
    double total = 0;
    for (int i = 0; i < count; i++)
        total += exp(i * step * path->growth);
    for (int i = 0; i < count; i++) {
        taps[i] = (struct tap){
            .transform = path_at(path, first + i * step),
            .weight = (float)(exp(i * step * path->growth) / total),
        };
    }
    struct pass *pass = plan_taps(plan, input, taps, count);
    if (pass && path->turn != 0)
        pass->taps.liberty = TAPS_TURNED;
    return pass;
}

/* Adds coarse passes that leave at most 1/parts of the stretch from *from to *to, and narrows those
 * two to the stretch that is left. */
static struct pass *cascade_coarse(struct plan *plan, struct pass *input, const struct path *path,
                                   double parts, double *from, double *to)
{
    for (int passes = (int)ceil(log(parts) / log(MAX_FACTOR) - 1e-9); passes > 0; passes--) {
        int count = clamp_int((int)ceil(pow(parts, 1.0 / passes) - 1e-9), MIN_FACTOR, MAX_FACTOR);
        /* An odd count keeps a centred sweep symmetrical. */
        count |= *from < 0;
        double step = (*to - *from) / count;
        /* The copy that holds position 0, or lies nearest to it, stays where it is. */
        int still = clamp_int((int)floor(-*from / step), 0, count - 1);
        input = pass_unbounded(even_taps(plan, input, path, count, -still * step, step));
        *from += still * step;
        *to = *from + step;
        parts /= count;
    }
    return input;
}

struct pass *cascade_fine(struct plan *plan, struct pass *input, const struct path *path, int count,
                          double from, double to)
{
    double step = (to - from) / count;
    return even_taps(plan, input, path, count, from + step / 2, step);
}

struct pass *cascade_sweep(struct plan *plan, struct pass *input, const struct path *path,
                           double length, double from, double to)
{
    /* A centred sweep would gain its coarse taps two at a time, and that would show. So it starts
     * with all of them, which leaves as many fewer to the fine pass. */
    double parts = fmax(length / SWEEP_FINE_LENGTH, from < 0 ? MAX_FACTOR : 2), fine_from = from,
           fine_to = to;
    struct pass *coarse = cascade_coarse(plan, input, path, parts, &fine_from, &fine_to);
    double fine_length = fmax(length, 1) * (fine_to - fine_from) / (to - from);
    struct pass *sweep = cascade_fine(
        plan, coarse, path, (int)ceil(fine_length / CASCADE_TAP_SPACING), fine_from, fine_to);
    if (sweep)
        sweep->taps.liberty = TAPS_THINNED;
    if (length >= SWEEP_CASCADE_LENGTH)
        return sweep;
    struct pass *single =
        cascade_fine(plan, input, path, 3 + (int)ceil(length / CASCADE_TAP_SPACING), from, to);
    double share =
        fmax(length - SWEEP_SINGLE_LENGTH, 0) / (SWEEP_CASCADE_LENGTH - SWEEP_SINGLE_LENGTH);
    return plan_mean(plan, (struct pass *[]){single, sweep}, (const double[]){1 - share, share}, 2);
}
