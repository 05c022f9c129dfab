/* The align step: makes the small, motion-compensated copy of the three frames that aligned.h
 * describes. */

/* Returns a colour's roughly perceptual lightness. Transparency adds to it, so that a transparent
 * pixel differs from a black one. */
FUNCTION float lightness(vec4 colour)
{
    float grey = clampf(dot4(colour, LIGHTNESS_WEIGHTS) + TRANSPARENT_LIGHTNESS, 0.0F, KNOWN);
    return velocity.linear > 0.0F ? sqrtf(grey) : grey;
}

/* Whether one of a tile's layers has a rival of `at`: another point of the current frame, at least
 * as near, that also moves to `there` in the neighbouring frame, and so may hide `at` there. */
FUNCTION bool has_rival_in(Camera camera, Tile tile, int frame, vec2 at, vec2 there)
{
    bool is_rival = false;
    for (int i = 0; i < tile.count && !is_rival; i++) {
        vec2 now = warped(tile, warp_of(tile, read_layer(tile, i), FLOAT(frame)), there);
        int x = clamp_column(round_int(now[0])), y = clamp_row(round_int(now[1]));
        float apart = norm(now - at);
        is_rival = apart > RIVAL_DISTANCE &&
                   norm(now + step_to(frame, motion_at(camera, x, y)) - there) <
                       RIVAL_MISS_SHARE * apart &&
                   nearness_at(x, y) >= nearness_at(INT(at[0]), INT(at[1]));
    }
    return is_rival;
}

/* A rival that moves along with `at` is a layer of the tile here. One that `at` comes out from
 * behind may never reach this tile, but is a layer of the tile there. */
FUNCTION bool has_rival(Camera camera, int frame, vec2 at, vec2 there)
{
    Tile own = read_tile(INT(at[0]) / TILE_SIDE, INT(at[1]) / TILE_SIDE);
    if (own.count > 1 && has_rival_in(camera, own, frame, at, there))
        return true;
    int column = clamp_column(round_int(there[0])) / TILE_SIDE,
        row = clamp_row(round_int(there[1])) / TILE_SIDE;
    return (column != own.column || row != own.row) &&
           has_rival_in(camera, read_tile(column, row), frame, at, there);
}

/* Whether a neighbouring frame still shows the point at `at`, which moves by `displacement` to get
 * there. */
FUNCTION bool stays_in_sight(Camera camera, int frame, vec2 at, vec2 displacement)
{
    if (!can_use(camera, frame) || !in_frame(at + displacement))
        return false;
    if (!has_map(frame))
        return !has_rival(camera, frame, at, at + displacement);
    /* The forward-backward check is looser if the neighbour's map leads only back, since it can
     * then only assume that the motion stays the same. */
    float share = velocity.all_two_way > 0.0F ? TWO_WAY_TRIP_SHARE : ONE_WAY_TRIP_SHARE;
    return norm(displacement + step_to(-frame, seen_motion(camera, frame, at + displacement))) <=
           ALIGN_TOLERANCE + NOISE_MARGIN * camera.noise + share * norm(displacement);
}

/* Returns a mask of the channel in which the level holds a neighbouring frame. */
FUNCTION vec4 channel_of(int frame)
{
    return frame < 0 ? vec4(1, 0, 0, 0) : vec4(0, 0, 1, 0);
}

/* Returns how many samples a pixel of the level takes along each side of its footprint. */
FUNCTION int aligned_points(void)
{
    return clampi((INT(velocity.shrink) + 1) / 2, 1, MAX_ALIGNED_POINTS);
}

/* Returns how far one of those samples lies from the footprint's first pixel. */
FUNCTION float aligned_point(int index)
{
    return (FLOAT(index) + 0.5F) * (velocity.shrink / FLOAT(aligned_points())) - 0.5F;
}

/* Visibility is tested at only two pixels, just past opposite corners of the footprint. The
 * diagonal alternates from one pixel of the level to the next. */
FUNCTION vec2 visibility_point(int column, int row, int index)
{
    vec2 corner = vec2(column, row) * velocity.shrink;
    float past = index == 0 ? -1.0F : velocity.shrink;
    float down = (column + row) % 2 == 0 ? past : velocity.shrink - 1.0F - past;
    return vec2(clamp_column(INT(corner[0] + past)), clamp_row(INT(corner[1] + down)));
}

FUNCTION vec4 align(Camera camera, int column, int row)
{
    int side = aligned_points();
    vec2 corner = vec2(column, row) * velocity.shrink;
    vec4 unseen = ZERO4, motions = ZERO4, sum = ZERO4;
    for (int i = 0; i < ROLLED(2); i++) {
        vec2 at = visibility_point(column, row, i);
        vec4 motion = motion_near(camera, at);
        motions += motion / 2.0F;
        for (int frame = -1; frame <= 1; frame += 2) {
            if (!stays_in_sight(camera, frame, at, step_to(frame, motion)))
                unseen = max4(unseen, channel_of(frame) * UNSEEN);
        }
    }
    for (int down = 0; down < side; down++) {
        for (int across = 0; across < side; across++) {
            vec2 at = corner + vec2(aligned_point(across), aligned_point(down));
            vec4 motion = motion_near(camera, at);
            /* A footprint that straddles a silhouette has no single vector, so both neighbours
             * count as unseen. */
            if (norm(xy(motion - motions)) >
                ALIGN_TOLERANCE + NOISE_MARGIN * camera.noise + ALIGN_SLOPE * velocity.shrink)
                unseen = vec4(UNSEEN, 0, UNSEEN, 0);
            sum += vec4(0, 1, 0, 1) * lightness(frame_sample(0, at));
            for (int frame = -1; frame <= 1; frame += 2) {
                if (dot4(unseen, channel_of(frame)) == 0.0F)
                    sum += channel_of(frame) *
                           lightness(frame_sample(frame, at + step_to(frame, motion)));
            }
        }
    }
    return sum / FLOAT(side * side) + unseen;
}
