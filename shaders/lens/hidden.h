/* Finds what lies behind a pixel: behind a silhouette, which is a blend of two surfaces, or behind
 * the rim of a blurred object in front. */

/* A radius above this bound belongs to a further surface. `size` is the magnitude of `radius`. */
#define BEYOND_SURFACE(radius, size) \
    ((radius) + SURFACE_RADIUS_SHARE * (size) + SURFACE_RADIUS_STEP)

STRUCT(Hidden)
{
    vec4 colour;
    float radius;
    float shown; /* its share of the pixel's colour; negative if nothing is hidden */
};

/* What is stored of a pixel, besides its light. */
STRUCT(Surfaces)
{
    float radius, matte;
    vec4 hidden; /* the hidden colour, where the matte is not 0 */
};

FUNCTION Hidden nothing_hidden(void)
{
    Hidden hidden;
    hidden.colour = ZERO4;
    hidden.radius = 0.0F;
    hidden.shown = -1.0F;
    return hidden;
}

/* Packs the hidden radius, in eighths of a pixel, and the shown share into one float. It is 0 if
 * nothing is hidden. */
FUNCTION float pack_matte(Hidden hidden)
{
    return hidden.shown < 0.0F
               ? 0.0F
               : hidden.shown + 2.0F * floorf((hidden.radius + LARGEST_RADIUS) * 8.0F + 1.5F);
}

FUNCTION float matte_radius(float matte)
{
    return (floorf(matte * 0.5F) - 1.0F) / 8.0F - LARGEST_RADIUS;
}

FUNCTION float matte_shown(float matte)
{
    return matte - 2.0F * floorf(matte * 0.5F);
}

FUNCTION float radius_near(int x, int y)
{
    return READ_ONE(RADII, clampi(x, 0, INT(lens.width) - 1), clampi(y, 0, INT(lens.height) - 1));
}

/* Unmixes a pixel within two pixels of a further surface. Its colour is taken for a blend of the
 * colours on either side of the silhouette. */
FUNCTION Hidden unmix(int x, int y)
{
    Hidden hidden = nothing_hidden();
    float radius = READ_ONE(RADII, x, y), beyond = BEYOND_SURFACE(radius, fabsf(radius));
    if (max(max(radius_near(x - 2, y), radius_near(x + 2, y)),
            max(radius_near(x, y - 2), radius_near(x, y + 2))) <= beyond)
        return hidden;
    vec4 own = READ(LIGHT, x, y), front = ZERO4, back = ZERO4;
    float fronts = 0.0F, backs = 0.0F, prior = INNER_PRIOR;
    for (int i = 0; i < 25; i++) {
        int across = i % 5 - 2, down = i / 5 - 2, distance = across * across + down * down;
        if (radius_near(x + across, y + down) <= beyond || !in_picture(x + across, y + down))
            continue;
        float weight = 1.0F / FLOAT(distance * distance);
        back += READ(LIGHT, x + across, y + down) * weight;
        hidden.radius += READ_ONE(RADII, x + across, y + down) * weight;
        backs += weight;
        prior = distance == 1 ? EDGE_PRIOR : prior;
        int steps = distance > 2 ? 1 : 4,
            column = x - (across * steps + (across > 0   ? 1
                                            : across < 0 ? -1
                                                         : 0)) /
                             2,
            row = y - (down * steps + (down > 0   ? 1
                                       : down < 0 ? -1
                                                  : 0)) /
                          2;
        if (in_picture(column, row) && READ_ONE(RADII, column, row) <= beyond) {
            front += READ(LIGHT, column, row) * weight;
            fronts += weight;
        }
    }
    if (fronts == 0.0F)
        return nothing_hidden();
    front /= fronts;
    back /= backs;
    hidden.radius /= backs;
    /* The depth gives a prior on the further surface's share, and the colour corrects that as far
     * as it fits a blend. */
    vec4 apart = back - front,
         miss = own - front -
                apart * clampf(dot4(own - front, apart) / (dot4(apart, apart) + 1e-9F), 0.0F, 1.0F);
    float doubt = PRIOR_WEIGHT + PRIOR_MISS_GAIN * dot4(miss, miss);
    hidden.shown = clampf((dot4(own - front, apart) + doubt * prior) / (dot4(apart, apart) + doubt),
                          0.0F, MAX_SHOWN);
    /* The colour that the blend leaves unexplained goes to the further surface if the prior gives
     * that most of the pixel, or if it is a lamp's light. */
    vec4 rest = own - front - apart * hidden.shown;
    float brightest = max(max(front[0], front[1]), max(front[2], 1.0F));
    bool glares = max(max(own[0], own[1]), own[2]) > GLARE * brightest && brightest < GLARE;
    hidden.colour =
        back + rest * (glares ? 1.0F / max(hidden.shown, MIN_GLARE_SHARE) : FLOAT(prior > 0.5F));
    for (int c = 0; c < 4; c++)
        hidden.colour[c] = max(hidden.colour[c], min(back[c], 0.0F));
    hidden.colour[3] = min(hidden.colour[3], 1.0F);
    return hidden;
}

/* Returns how many steps in one direction lead to a pixel whose radius is above `beyond`, or 0 if
 * none is found within `reach`. It probes at doubling distances, and then bisects. */
FUNCTION int steps_out(int x, int y, int across, int down, int reach, float beyond)
{
    int inside = 0, outside = 0, room = reach;
    room = across == 0 ? room : clampi(across > 0 ? INT(lens.width) - 1 - x : x, 0, room);
    room = down == 0 ? room : clampi(down > 0 ? INT(lens.height) - 1 - y : y, 0, room);
    for (int i = 2; i >= 0 && outside == 0 && inside < room; i--) {
        int steps = clampi((reach + (1 << i) - 1) >> i, 0, room);
        outside = READ_ONE(RADII, x + across * steps, y + down * steps) > beyond ? steps : 0;
        inside = outside == 0 ? steps : inside;
    }
    while (outside > inside + 1) {
        int steps = (inside + outside) / 2;
        bool is_out = READ_ONE(RADII, x + across * steps, y + down * steps) > beyond;
        outside = is_out ? steps : outside;
        inside = is_out ? inside : steps;
    }
    return outside;
}

/* Inpaints what a blurred object in front lets through near its edge. It interpolates along four
 * lines, and favours those that are short and whose two ends agree. */
FUNCTION Hidden paint_in(int x, int y)
{
    float radius = READ_ONE(RADII, x, y), beyond = BEYOND_SURFACE(radius, fabsf(radius)),
          weights = 0.0F;
    vec2 radii = ZERO2; /* the sums of the radii, and of their magnitudes */
    vec4 sum = ZERO4;
    for (int i = 0; i < 4; i++) {
        int across = i == 1 ? 0 : 1, down = i == 0 ? 0 : i == 3 ? -1 : 1;
        float stride = i < 2 ? 1.0F : 1.414F;
        int reach = INT(PAINT_REACH * -radius / stride) + 2;
        int ahead = steps_out(x, y, across, down, reach, beyond),
            behind = steps_out(x, y, -across, -down, reach, beyond);
        if (ahead + behind == 0)
            continue;
        bool both = ahead > 0 && behind > 0;
        int first = ahead > 0 ? ahead : -behind, second = both ? -behind : first;
        vec4 one = READ(LIGHT, x + across * first, y + down * first),
             other = READ(LIGHT, x + across * second, y + down * second);
        float one_radius = READ_ONE(RADII, x + across * first, y + down * first),
              other_radius = READ_ONE(RADII, x + across * second, y + down * second);
        float share = both ? FLOAT(ahead) / FLOAT(ahead + behind) : 0.0F;
        float gap =
            stride * (both ? FLOAT(ahead * behind) / FLOAT(ahead + behind) : FLOAT(ahead + behind));
        float doubt =
            both ? TWO_ENDED_DOUBT + min(dot4(one - other, one - other), 1.0F) : ONE_ENDED_DOUBT;
        float weight = 1.0F / (gap * gap * doubt);
        sum += (one + (other - one) * share) * weight;
        radii += (vec2(one_radius, fabsf(one_radius)) * (1.0F - share) +
                  vec2(other_radius, fabsf(other_radius)) * share) *
                 weight;
        weights += weight;
    }
    Hidden hidden = nothing_hidden();
    if (weights > 0.0F) {
        hidden.colour = sum / weights;
        /* The magnitudes are averaged, so that a near and a far radius do not cancel into focus. */
        hidden.radius = radii[1] / (radii[0] < 0.0F ? -weights : weights);
        hidden.shown = 0.0F;
    }
    return hidden;
}

FUNCTION Hidden find_hidden(int x, int y)
{
    Hidden hidden = unmix(x, y);
    if (hidden.shown < 0.0F && READ_ONE(RADII, x, y) < SEE_THROUGH)
        hidden = paint_in(x, y);
    return hidden;
}
