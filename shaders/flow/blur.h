/* Motion blur along an estimated map. Such a map is soft and has no depth, so nothing here splits
 * the picture into layers, whose edges would tear. Each pixel gathers along its own path, and along
 * that of its occluder: whatever passes in front of it. */

/* A streak is cut into stretches. `stretch` blurs over one of them, and `expose` adds them up. */
#define TAP_SPACING max(MIN_TAP_SPACING, TAP_SPACING_PER_SCALE *flow.scale)
#define STRETCH_TAPS(span) ((span) / TAP_SPACING + EXTRA_STRETCH_TAPS)
/* A pixel with that streak ignores an occluder that moves no further than this relative to it. */
#define IGNORED(streak) (IGNORED_PIXELS * flow.scale + IGNORED_SHARE * (streak))

/* Returns the velocity at time 0. A motion holds the displacement since the previous frame, and
 * that until the next. */
FUNCTION vec2 speed_of(vec4 motion)
{
    return (xy(motion) + zw(motion)) * 0.5F;
}

FUNCTION vec2 moved_by(vec4 motion, float t)
{
    return (speed_of(motion) + (zw(motion) - xy(motion)) * (0.5F * t)) * t;
}

/* Returns a stand-in for depth: what moves least like the background is taken to be nearest. */
FUNCTION float nearness_of(vec4 motion)
{
    return square(speed_of(motion) - xy(READ(VERDICT, VERDICT_BACKGROUND, 0)));
}

FUNCTION vec4 nearest_in_cell(int column, int row)
{
    vec4 nearest = READ(FLOW, column * CELL_SIDE, row * CELL_SIDE);
    for (int i = 1; i < CELL_SIDE * CELL_SIDE; i++) {
        vec4 motion =
            CLAMPED(FLOW, column * CELL_SIDE + i % CELL_SIDE, row * CELL_SIDE + i / CELL_SIDE);
        nearest = nearness_of(motion) > nearness_of(nearest) ? motion : nearest;
    }
    return nearest;
}

/* Returns the motion of a cell's occluder: the nearest of the cells that touch it while the shutter
 * is open. */
FUNCTION vec4 find_occluder(int column, int row)
{
    vec4 nearest = READ(FLOW, column, row);
    vec2 background = xy(READ(VERDICT, VERDICT_BACKGROUND, 0));
    float nearness = nearness_of(nearest);
    int left = clampi(column, 0, OCCLUDER_REACH),
        right = clampi(WIDTH_OF(FLOW) - 1 - column, 0, OCCLUDER_REACH);
    int above = clampi(row, 0, OCCLUDER_REACH),
        below = clampi(HEIGHT_OF(FLOW) - 1 - row, 0, OCCLUDER_REACH);
    for (int down = -above; down <= below; down++) {
        for (int across = -left; across <= right; across++) {
            vec4 motion = READ(FLOW, column + across, row + down);
            /* A cell that is hardly nearer is skipped, since `expose` would ignore it. */
            if (square(speed_of(motion) - background) <= nearness + OCCLUDER_MARGIN)
                continue;
            vec2 from = vec2(across, down), displacement = speed_of(motion) / FLOAT(CELL_SIDE);
            float t = clampf(-dot2(from, displacement) / max(square(displacement), 1e-6F),
                             flow.open, flow.close);
            if (max_norm(from + displacement * t) <= 1.0F) {
                nearest = motion;
                nearness = nearness_of(motion);
            }
        }
    }
    return nearest;
}

FUNCTION vec4 motion_at(vec2 at)
{
    return flow_at(to_level(at)) * flow.scale;
}

FUNCTION float streak_of(vec4 motion)
{
    return norm(speed_of(motion)) * (flow.close - flow.open);
}

FUNCTION float count_stretches(float streak)
{
    return clampf(floorf(sqrtf(streak / TAP_SPACING) + 0.5F), 1.0F, MAX_STRETCHES);
}

FUNCTION float stretch_span(float streak)
{
    return min(streak / count_stretches(streak), FLOAT(LONGEST_STRETCH));
}

FUNCTION vec4 stretch(int x, int y)
{
    if (is_bar(x, y) || is_overlay(vec2(x, y)))
        return READ(ONE, x, y);
    vec4 motion = motion_at(vec2(x, y)), sum = ZERO4;
    float span = stretch_span(streak_of(motion)), taps = floorf(STRETCH_TAPS(span));
    vec2 displacement = speed_of(motion) * (span / max(norm(speed_of(motion)), 1e-6F));
    float weights = 0.0F;
    for (int i = 0; i < INT(taps); i++) {
        vec2 from = vec2(x, y) + displacement * ((FLOAT(i) + 0.5F) / taps - 0.5F);
        if (!is_overlay(from)) {
            sum += one_at(off_the_bars(from, vec2(x, y)));
            weights += 1.0F;
        }
    }
    return weights > 0.0F ? sum / weights : READ(ONE, x, y);
}

/* Whether a place is close enough to the picture's edge to show, in a neighbouring frame, something
 * that crosses that edge. */
FUNCTION bool is_border(vec2 spot, float slack)
{
    return depth_in_picture(spot) < READ(VERDICT, VERDICT_BACKGROUND, 0)[2] + 2.0F + slack;
}

/* Shrinks a neighbouring frame to the size of the finest level. Only its border is needed, and the
 * rest is left 0. */
FUNCTION vec4 shrink_border(int x, int y)
{
    int side = INT(flow.scale), step_by = side < 4 ? 1 : side / 4;
    vec4 sum = ZERO4;
    float count = 0.0F;
    for (int down = step_by / 2; is_border(vec2(x, y), 2.0F) && down < side; down += step_by) {
        for (int across = step_by / 2; across < side; across += step_by) {
            sum += CLAMPED(ONE, x * side + across, y * side + down);
            count += 1.0F;
        }
    }
    return sum / max(count, 1.0F);
}

FUNCTION bool shows_scene(vec2 spot)
{
    return in_picture(spot) && is_border(spot, 0.0F) &&
           !is_overlay((spot + 0.5F) * flow.scale - 0.5F);
}

/* Samples the stretched picture. Past its edge, a neighbouring frame may show what comes in: OTHER
 * is the previous one and THIRD the next. */
FUNCTION vec4 colour_at(vec2 at, vec4 motion, vec2 home)
{
    vec2 spot = to_level(at), before = spot - xy(motion) / flow.scale,
         after = spot + zw(motion) / flow.scale;
    vec2 inside = off_the_bars(at, home);
    vec4 own = one_at(inside);
    if (in_level(spot) && max_norm(inside - at) < 0.5F)
        return own;
    vec4 verdict = READ(VERDICT, VERDICT_LOST, 0);
    vec2 lost = xy(verdict) + zw(verdict);
    bool has_before = HAS(OTHER) && lost[0] == 0.0F && shows_scene(before);
    bool has_after = HAS(THIRD) && lost[INT(flow.three_frames)] == 0.0F && shows_scene(after);
    return has_before ? other_at(before) : has_after ? third_at(after) : own;
}

FUNCTION float exposure_reach(void)
{
    return max(flow.close - flow.open, fabsf(flow.open));
}

/* Returns how much an occluder matters to a pixel. Under 1 it is ignored, and at 2 it counts
 * fully. */
FUNCTION float occluder_strength(vec4 own, vec4 occluder)
{
    return nearness_of(occluder / flow.scale) > nearness_of(own / flow.scale)
               ? norm(speed_of(occluder - own)) * exposure_reach() / IGNORED(streak_of(own))
               : 0.0F;
}

FUNCTION vec4 occluder_at(int x, int y)
{
    return READ(OCCLUDERS, x / INT(flow.scale) / CELL_SIDE, y / INT(flow.scale) / CELL_SIDE) *
           flow.scale;
}

/* The occluder's cover of a place. `share` is how far the velocity there is from the occluder's,
 * over how far the pixel's own is. */
#define OCCLUDER_COVER(share) (COVER_OFFSET - COVER_SLOPE * (share))

/* Returns the number of taps for a pixel with an occluder. It needs more, since the occluder's edge
 * is still sharp in the stretched picture. */
FUNCTION float count_edge_taps(float streak)
{
    return clampf(floorf(streak / (EDGE_TAP_SPACING + flow.scale) + 1.0F), count_stretches(streak),
                  MAX_EDGE_TAPS);
}

/* Returns an exposed pixel. ONE is the stretched picture. */
FUNCTION vec4 expose(int x, int y)
{
    if (is_bar(x, y) || is_overlay(vec2(x, y)))
        return READ(ONE, x, y);
    vec2 at = vec2(x, y);
    vec4 own = motion_at(at), occluder = occluder_at(x, y), sum = ZERO4;
    float belief = min(occluder_strength(own, occluder) - 1.0F, 1.0F),
          taps = count_stretches(streak_of(own));
    if (belief > 0.0F)
        taps = count_edge_taps(max(streak_of(own), streak_of(occluder)));
    vec2 apart = speed_of(occluder - own);
    float weights = 0.0F;
    for (int i = 0; i < INT(taps); i++) {
        float t = flow.open + (flow.close - flow.open) * (FLOAT(i) + 0.5F) / taps, cover = 0.0F;
        vec2 from = at - moved_by(occluder, t);
        if (belief > 0.0F)
            cover = belief *
                    clampf(OCCLUDER_COVER(
                               sqrtf(square(speed_of(motion_at(from) - occluder)) / square(apart))),
                           0.0F, 1.0F);
        if (cover > 0.0F && !is_overlay(from)) {
            sum += one_at(off_the_bars(from, at)) * cover;
            weights += cover;
        }
        from = at - moved_by(own, t);
        if (cover < 1.0F && !is_overlay(from)) {
            sum += colour_at(from, own, at) * (1.0F - cover);
            weights += 1.0F - cover;
        }
    }
    return weights > 0.0F ? sum / weights : READ(ONE, x, y);
}
