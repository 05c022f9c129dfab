/* The shape of the aperture, over which a pixel's light is spread: a disc or a polygon. */

#define PI 3.14159265F

/* Whether a band's shape is a polygon. One of only a pixel or two has no corners to show. */
FUNCTION bool has_blades(int band)
{
    return lens.blades > 0.0F && size_of(band) > 1;
}

/* Returns the radius of the shape whose outline passes through an offset from its centre. In front
 * of the focus the shape is upside down. */
FUNCTION float outline_through(int band, vec2 offset)
{
    if (!has_blades(band))
        return norm(offset);
    float sector = 2.0F * PI / lens.blades;
    float angle = atan2f(offset[0], 1e-6F - offset[1]) - lens.rotation + (band < 0 ? PI : 0.0F);
    return norm(offset) * cosf(angle - (floorf(angle / sector) + 0.5F) * sector) /
           cosf(0.5F * sector);
}

/* Returns the area of the band's shape at radius 1. */
FUNCTION float area_in(int band)
{
    return has_blades(band) ? 0.5F * lens.blades * sinf(2.0F * PI / lens.blades) : PI;
}

/* Returns the sum of a source's weights, which fall from 1 to 0 across its outline. A small disc is
 * summed exactly over its 3x3 pixels. */
FUNCTION float total_weight(float area, float radius)
{
    float reach = radius + 0.5F;
    return radius > 1.5F || area != PI
               ? max(area * (radius * radius + 1.0F / 12.0F), 1.0F)
               : min(reach, 1.0F) + 4.0F * (max(reach - 1.0F, 0.0F) + max(reach - 1.414F, 0.0F));
}

FUNCTION int reach_of(int band)
{
    return INT(largest_in(band) / FLOAT(1 << level_of(band)) + 0.5F);
}
