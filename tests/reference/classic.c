#include "reference/sampling.h"

struct picture reference_classic_streak(struct picture input, int taps, double step_x,
                                        double step_y)
{
    struct picture output = picture_create(input.width, input.height);
    for (int i = 0; i < picture_area(input); i++) {
        int x = i % input.width, y = i / input.width;
        double sum[4] = {0};
        for (int n = 0; n < taps; n++)
            add_sample(sum, input, BLURD_EDGE_CLAMP, x + 0.5 - n * step_x, y + 0.5 - n * step_y,
                       1.0 / taps);
        set_pixel(output, x, y, sum);
    }
    return output;
}

struct picture reference_classic_impact(struct picture input)
{
    struct picture output = picture_create(input.width, input.height);
    for (int i = 0; i < picture_area(input); i++) {
        int x = i % input.width, y = i / input.width;
        double u = (x + 0.5) / input.width, v = (y + 0.5) / input.height;
        double distance = hypot(0.5 - u, 0.5 - v), sum[4] = {0};
        int taps = (int)(64 * distance) + 1;
        for (int n = 0; n < taps; n++) {
            double share = n ? n / 1136.0 / distance : 0;
            add_sample(sum, input, BLURD_EDGE_CLAMP, (u + share * (0.5 - u)) * input.width,
                       (v + share * (0.5 - v)) * input.height, 1.0 / taps);
        }
        sum[3] = picture_at(input, x, y)[3];
        set_pixel(output, x, y, sum);
    }
    return output;
}
