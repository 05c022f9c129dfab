/* The instant step: makes a sharp frame at one time. An exposure of no length has every layer in
 * its place, but it is soft, shows the error of each fit, and ignores the neighbouring frame. So
 * each layer proposes, as a candidate, the point that it would bring to a pixel. Where the map has
 * that layer at that point and the neighbour agrees on its colour, the two frames' own pixels
 * replace the exposure's. */

/* Samples a frame with Keys' cubic. Its undershoot is limited by the darkest of the four nearest
 * pixels. */
FUNCTION vec4 frame_cubic(int frame, vec2 at)
{
    int x = floor_int(at[0]), y = floor_int(at[1]);
    vec4 across = cubic_weights(at[0] - FLOAT(x), INSTANT_SHARPNESS),
         down = cubic_weights(at[1] - FLOAT(y), INSTANT_SHARPNESS);
    vec4 sum = ZERO4, lowest = vec4(ENDLESS, ENDLESS, ENDLESS, ENDLESS);
    for (int i = 0; i < 4; i++) {
        vec4 left = frame_texel(frame, x, y + i - 1), right = frame_texel(frame, x + 1, y + i - 1);
        sum += (frame_texel(frame, x - 1, y + i - 1) * across[0] + left * across[1] +
                right * across[2] + frame_texel(frame, x + 2, y + i - 1) * across[3]) *
               down[i];
        lowest = i == 1 || i == 2 ? min4(lowest, min4(left, right)) : lowest;
    }
    return max4(sum, min4(lowest, lowest * UNDERSHOOT_FLOOR));
}

/* A point that a layer would bring to the pixel. */
STRUCT(Candidate)
{
    vec2 at;     /* its position in the current frame */
    vec4 motion; /* the layer's motion, corrected by the map's own vectors there */
    float cover; /* the layer's share of the four pixels around it */
};

FUNCTION int layer_at(Tile tile, int x, int y, vec4 motion)
{
    return choose_layer(tile, vec2(x, y), xy(motion), nearness_at(x, y)).layer;
}

FUNCTION Candidate candidate_at(Camera camera, Tile tile, int index, vec2 at)
{
    Candidate candidate;
    candidate.cover = 0.0F;
    vec4 misses = ZERO4;
    for (int i = 0; i < 4; i++) {
        int x = floor_int(at[0]) + i % 2, y = floor_int(at[1]) + i / 2;
        float share = (1.0F - fabsf(FLOAT(x) - at[0])) * (1.0F - fabsf(FLOAT(y) - at[1]));
        x = clamp_column(x);
        y = clamp_row(y);
        vec4 motion = motion_at(camera, x, y),
             miss = motion - layer_motion(tile, layers[index], vec2(x, y));
        share = layer_at(tile, x, y, motion) == index ? share : 0.0F;
        candidate.cover += share;
        misses += miss * (norm(xy(miss)) <= OWN_VECTOR_REACH * noisy_tolerance(camera, xy(motion))
                              ? share
                              : 0.0F);
    }
    misses /= max(candidate.cover, 1e-6F);
    candidate.motion = layer_motion(tile, layers[index], at) + misses;
    candidate.at = at - moved_by(misses, 0.0F, velocity.open);
    return candidate;
}

/* Whether a layer other than `index` has a visible point that also moves to `there` in a
 * neighbouring frame. */
FUNCTION bool is_contested(Camera camera, Tile tile, int index, int frame, vec2 there)
{
    bool contested = false;
    for (int i = 0; i < tile.count && !contested; i++) {
        vec2 now = warped(tile, warp_of(tile, layers[i], FLOAT(frame)), there);
        int x = clamp_column(round_int(now[0])), y = clamp_row(round_int(now[1]));
        contested = i != index && layer_at(tile, x, y, motion_at(camera, x, y)) == i;
    }
    return contested;
}

/* Returns the share by which the neighbouring frame replaces the result. It rises from 0 to 1 as
 * the fastest layer comes within a pixel of its place in that frame. */
FUNCTION float arrival(Tile tile, int frame)
{
    float arrived = 1.0F;
    for (int i = 0; i < tile.count; i++)
        arrived = min(arrived, 1.0F - fabsf(FLOAT(frame) - velocity.open) *
                                          max(norm(step_to(frame, layers[i].motion)), 1.0F));
    return max(arrived, 0.0F);
}

FUNCTION vec4 instant_pixel(Camera camera, Tile tile, int x, int y)
{
    int frame = velocity.open < 0.0F ? -1 : 1;
    bool has_other = can_use(camera, frame);
    vec4 sum = READ(EXPOSED, x, y) * EXPOSURE_WEIGHT;
    float weights = EXPOSURE_WEIGHT, rank = 1.0F;
    for (int index = 0; index < tile.count; index++) {
        Warp warp = warp_of(tile, layers[index], velocity.open);
        Candidate candidate = candidate_at(camera, tile, index, warped(tile, warp, vec2(x, y)));
        vec2 there = candidate.at + step_to(frame, candidate.motion);
        bool has_own = in_frame(candidate.at), has_there = has_other && in_frame(there);
        if (!warp.seen || candidate.cover == 0.0F ||
            !(has_own || (has_there && INT(velocity.edge) == EDGE_CLAMP)))
            continue;
        vec4 own = frame_cubic(0, candidate.at),
             other = has_there ? frame_cubic(frame, there) : own;
        float differs = has_own && has_there
                            ? largest_channel(own - other) /
                                  (DOUBTFUL_DIFFERENCE * max(largest_channel(own), 1.0F))
                            : 1.0F;
        float agrees = 1.0F / (1.0F + differs * differs), share = min(fabsf(velocity.open), 1.0F);
        share = !has_own                                                       ? 1.0F
                : has_there && is_contested(camera, tile, index, frame, there) ? share * agrees
                                                                               : share;
        /* With one frame and several layers the exposure is kept, since a silhouette's fringe
         * cannot be told from what lies behind it. */
        float weight =
            !has_other && tile.count > 1 ? 0.0F : candidate.cover * candidate.cover * rank * agrees;
        sum += (own + (other - own) * share) * weight;
        weights += weight;
        rank *= HAS(DEPTH) ? BEHIND_BY_DEPTH : BEHIND_BY_GUESS;
    }
    sum /= weights;
    if (has_other)
        sum += (frame_texel(frame, x, y) - sum) * arrival(tile, frame);
    sum[3] = min(sum[3], 1.0F);
    return in_range(sum);
}
