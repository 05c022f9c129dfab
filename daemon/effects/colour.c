/* Converts a colour key from sRGB to the plan's values. */
#include "effects/colour.h"

#include "image/gamut.h"

#include <math.h>

static double to_light(double stored)
{
    return stored <= 0.04045 ? stored / 12.92 : pow((stored + 0.055) / 1.055, 2.4);
}

static double from_light(double light)
{
    return light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static void convert(const struct gamut *gamut, double colour[3])
{
    const double light[] = {to_light(colour[0]), to_light(colour[1]), to_light(colour[2])};
    for (int c = 0; c < 3; c++) {
        const float *row = gamut->matrix[c];
        double own = row[0] * light[0] + row[1] * light[1] + row[2] * light[2];
        double at = from_light(fmin(fmax(own, 0), 1)) * (GAMUT_CURVE_POINTS - 1);
        int below = min_int((int)at, GAMUT_CURVE_POINTS - 2);
        double stored =
            gamut->curve[below] + (at - below) * (gamut->curve[below + 1] - gamut->curve[below]);
        colour[c] = fmin(fmax(stored, 0), 1);
    }
}

void call_colour(const struct plan *plan, const struct call *call, int parameter, double colour[4])
{
    uint32_t bits = (uint32_t)call_number(call, parameter);
    for (int c = 0; c < 4; c++)
        colour[c] = (bits >> (24 - 8 * c) & 255) / 255.0;
    if (plan->gamut)
        convert(plan->gamut, colour);
    for (int c = 0; plan->linear && c < 3; c++)
        colour[c] = to_light(colour[c]);
}
