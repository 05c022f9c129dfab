#include "plan/exposure.h"

#include "image/data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MEDIAN_GRID 31

static struct span sweep_span(struct span span, float low, float high, float from, float to)
{
    const float moves[] = {low * from, low * to, high * from, high * to};
    float least = moves[0], most = moves[0];
    for (int i = 1; i < 4; i++) {
        least = moves[i] < least ? moves[i] : least;
        most = moves[i] > most ? moves[i] : most;
    }
    /* One for the casts, and one for the spread. */
    return (struct span){span.start + (int)least - 2, span.end + (int)most + 2};
}

struct rect bounds_sweep(const struct bounds *bounds, struct rect rect, float from, float to)
{
    return (struct rect){sweep_span(rect.x, bounds->low[0], bounds->high[0], from, to),
                         sweep_span(rect.y, bounds->low[1], bounds->high[1], from, to)};
}

int exposure_instants(const struct exposure *exposure, const struct bounds *bounds)
{
    if (exposure->open == exposure->close || bounds_is_empty(bounds))
        return 1;
    double travel =
        (exposure->close - exposure->open) *
        hypotf(fmaxf(-bounds->low[0], bounds->high[0]), fmaxf(-bounds->low[1], bounds->high[1]));
    if (exposure->smear)
        return min_int(LEAST_SAMPLES + (int)travel, MOST_SAMPLES);
    return clamp_int((int)ceil(travel / INSTANT_SPACING), LEAST_INSTANTS, MOST_INSTANTS);
}

float exposure_previous_share(const struct exposure *exposure)
{
    return exposure->open == exposure->close ? (float)fmin(fmax(-exposure->open, 0), 1) : 0;
}

void exposure_read_vectors(const struct exposure *exposure, const struct image *map, int x, int y,
                           int count, float *across, float *down)
{
    data_read(map, x, y, count, true, across, down);
    float scale_x = (float)exposure->scale.x, scale_y = (float)exposure->scale.y;
    for (int i = 0; i < count; i++) {
        bool known = fabsf(across[i]) <= UNKNOWN_VECTOR && fabsf(down[i]) <= UNKNOWN_VECTOR;
        across[i] = known ? across[i] * scale_x : 0;
        down[i] = known ? down[i] * scale_y : 0;
        if (fabsf(across[i]) > LONGEST_VECTOR || fabsf(down[i]) > LONGEST_VECTOR) {
            float share = LONGEST_VECTOR / fmaxf(fabsf(across[i]), fabsf(down[i]));
            across[i] *= share;
            down[i] *= share;
        }
    }
}

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

struct point exposure_common_motion(const struct exposure *exposure)
{
    enum {
        COUNT = MEDIAN_GRID * MEDIAN_GRID
    };
    float across[COUNT], down[COUNT], sorted[2][COUNT];
    const struct image *map = exposure->map;
    for (int i = 0; i < COUNT; i++)
        exposure_read_vectors(
            exposure, map, (2 * (i % MEDIAN_GRID) + 1) * map->width / (2 * MEDIAN_GRID),
            (2 * (i / MEDIAN_GRID) + 1) * map->height / (2 * MEDIAN_GRID), 1, &across[i], &down[i]);
    qsort(memcpy(sorted[0], across, sizeof across), COUNT, sizeof(float), by_value);
    qsort(memcpy(sorted[1], down, sizeof down), COUNT, sizeof(float), by_value);
    struct point median = {sorted[0][COUNT / 2], sorted[1][COUNT / 2]};
    int sharing = 0;
    for (int i = 0; i < COUNT; i++)
        sharing += fabs(across[i] - median.x) + fabs(down[i] - median.y) <=
                   0.1 * (fabs(median.x) + fabs(median.y));
    return sharing > COUNT / 4 ? median : (struct point){0};
}

bool exposure_is_cut(const struct match_counts *counts)
{
    for (int i = 0; i < 2; i++) {
        /* A few stray pixels of one kind do not outvote the other. */
        if ((double)counts->differing[i] > CUT_SHARE * (double)counts->landed[i] &&
            counts->landed[i] > counts->landed[1 - i] / 64)
            return true;
    }
    return false;
}
