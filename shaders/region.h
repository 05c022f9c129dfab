/* The geometry of a region: a rectangle with rounded corners. Its `sides` are its left, top, right
 * and bottom, and its `corners` the radii, clockwise from the top left. */

FUNCTION float corner_radius(vec2 from_middle, vec4 corners)
{
    return from_middle[1] < 0.0F ? (from_middle[0] < 0.0F ? corners[0] : corners[1])
                                 : (from_middle[0] < 0.0F ? corners[3] : corners[2]);
}

/* Returns how much of the pixel with that top left corner lies in the region. */
FUNCTION float region_cover(vec2 corner, vec4 sides, vec4 corners)
{
    float across = max(min(corner[0] + 1.0F, sides[2]) - max(corner[0], sides[0]), 0.0F);
    float down = max(min(corner[1] + 1.0F, sides[3]) - max(corner[1], sides[1]), 0.0F);
    vec2 half_size = (zw(sides) - xy(sides)) / 2.0F;
    vec2 from_middle = corner + 0.5F - xy(sides) - half_size;
    float radius = corner_radius(from_middle, corners);
    vec2 past = vec2(fabsf(from_middle[0]), fabsf(from_middle[1])) - (half_size - radius);
    bool is_curved = past[0] > 0.0F && past[1] > 0.0F && radius > 0.0F;
    return min(across * down, is_curved ? max(radius + 0.5F - norm(past), 0.0F) : 1.0F);
}

/* Returns the signed distance from a point to the outline, positive inside, and then its
 * gradient. */
FUNCTION vec4 region_distance(vec2 point, vec4 sides, vec4 corners)
{
    vec2 half_size = (zw(sides) - xy(sides)) / 2.0F, from_middle = point - xy(sides) - half_size;
    float radius = corner_radius(from_middle, corners);
    vec2 inward = vec2(from_middle[0] < 0.0F ? 1.0F : -1.0F, from_middle[1] < 0.0F ? 1.0F : -1.0F);
    vec2 past = -from_middle * inward - (half_size - radius);
    if (past[0] > 0.0F && past[1] > 0.0F) {
        float size = max(norm(past), 1e-12F);
        return vec4(radius - size, inward[0] * past[0] / size, inward[1] * past[1] / size, 0);
    }
    return past[0] > past[1] ? vec4(radius - past[0], inward[0], 0, 0)
                             : vec4(radius - past[1], 0, inward[1], 0);
}
