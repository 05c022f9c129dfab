/* The cells step fits a few affine surfaces to the vectors of each cell. The blocks step then
 * bounds the motion in each block of cells. */

/* A fit uses a quarter of a cell's pixels, with some in every row, column and diagonal. */
#define CELL_POINTS (CELL_SIDE * CELL_SIDE / 4)

/* A point is free, taken (by an earlier surface, or as an outlier), or chosen for the current
 * fit. */
#define POINT_FREE 0
#define POINT_TAKEN 1
#define POINT_CHOSEN 2

STRUCT(Point)
{
    vec2 at;
    vec4 motion;
    vec2 per_x, per_y;
    float nearness;
    bool inner; /* its four neighbours lie on the same surface */
    int state;
};

/* The cell's points. Each is changed only by the invocation that IN_PARALLEL gives it to. */
SHARED Point points[CELL_POINTS];

FUNCTION int point_column(int index)
{
    int down = index / (CELL_SIDE / 4);
    return index % (CELL_SIDE / 4) * 4 + (down + down / 2 % 2 * 2 + down / 4) % 4;
}

FUNCTION void load_points(Camera camera, int column, int row)
{
    IN_PARALLEL (i, CELL_POINTS) {
        int across = point_column(i), down = i / (CELL_SIDE / 4);
        int x = clamp_column(column * CELL_SIDE + across), y = clamp_row(row * CELL_SIDE + down);
        points[i].at = vec2(x, y);
        points[i].motion = motion_at(camera, x, y);
        points[i].nearness = nearness_at(x, y);
        points[i].inner = true;
        points[i].state = POINT_CHOSEN;
    }
}

/* Turns sums over points, taken relative to `origin`, into their least-squares fit. `with_x` and
 * `with_y` are the sums of the motion times x and times y. */
FUNCTION Surface from_sums(Surface fit, vec4 with_x, vec4 with_y, Point origin)
{
    float each = 1.0F / max(fit.weight, 1.0F);
    vec2 mean = fit.centre * each;
    fit.motion *= each;
    fit.spread =
        fit.spread * each - vec4(mean[0] * mean[0], mean[0] * mean[1], mean[1] * mean[1], 0);
    fit = with_slopes(fit, with_x * each - fit.motion * mean[0],
                      with_y * each - fit.motion * mean[1]);
    fit.centre = origin.at + mean;
    fit.motion += origin.motion;
    fit.nearness = origin.nearness + fit.nearness * each;
    return fit;
}

/* Returns the least-squares fit to the chosen points. */
FUNCTION Surface fit_chosen(void)
{
    int first = CELL_POINTS - 1;
    IN_PARALLEL (i, first)
        first = points[i].state == POINT_CHOSEN ? i : first;
    /* The sums are taken relative to the first chosen point, to keep their precision. */
    Point origin = points[INT(group_min(vec4(first, 0, 0, 0))[0])];
    vec4 means = ZERO4, spread = ZERO4, motions = ZERO4, with_x = ZERO4, with_y = ZERO4;
    vec4 range = NO_BOUNDS;
    IN_PARALLEL (i, CELL_POINTS) {
        if (points[i].state != POINT_CHOSEN)
            continue;
        vec2 at = points[i].at - origin.at;
        vec4 motion = points[i].motion - origin.motion;
        means += join(at, vec2(points[i].nearness - origin.nearness, 1));
        spread += vec4(at[0] * at[0], at[0] * at[1], at[1] * at[1], 0);
        motions += motion;
        with_x += motion * at[0];
        with_y += motion * at[1];
        float inner = points[i].inner ? 0.0F : ENDLESS;
        range = bounds_union(range, vec4(inner, 0, -inner, 0) + points[i].nearness);
    }
    Surface fit = no_surface();
    means = group_sum(means);
    range = group_bounds(range);
    fit.centre = xy(means);
    fit.nearness = means[2];
    fit.weight = means[3];
    fit.range = vec2(range[0], range[2]);
    fit.spread = group_sum(spread);
    fit.motion = group_sum(motions);
    with_x = group_sum(with_x);
    fit = from_sums(fit, with_x, group_sum(with_y), origin);
    /* A silhouette's pixel may have the depth of what lies behind it, and the sky's depth would
     * swamp the mean. So the mean is clamped to the range of the inner points, and with none of
     * those the nearest point's depth is used. */
    fit.nearness =
        range[0] <= range[2] ? clampf(fit.nearness, range[0], range[2]) : max(range[3], -DEEPEST);
    return fit;
}

/* Chooses a surface's inliers among the points that are not taken, and returns their number. */
FUNCTION int choose_points(Camera camera, Surface surface)
{
    int count = 0;
    float allowed = noisy_tolerance(camera, xy(surface.motion));
    IN_PARALLEL (i, CELL_POINTS) {
        if (points[i].state == POINT_TAKEN)
            continue;
        vec4 miss = surface_motion(surface, points[i].at) - points[i].motion;
        bool fits = square(xy(miss)) <= allowed * allowed;
        points[i].state = fits ? POINT_CHOSEN : POINT_FREE;
        count += fits ? 1 : 0;
    }
    return INT(group_sum(vec4(count, 0, 0, 0))[0]);
}

/* How the vectors vary around a point, along one axis. */
STRUCT(Profile)
{
    vec2 slope;
    int edges;    /* the number of its two sides on which the vector jumps */
    bool blended; /* its vector lies between those of the two sides of a jump */
};

FUNCTION Profile profile_of(Camera camera, Point point, int across, int down)
{
    int x = INT(point.at[0]), y = INT(point.at[1]);
    vec2 last = xy(motion_at(camera, x + across, y + down));
    vec2 before = xy(point.motion) - xy(motion_at(camera, x - across, y - down));
    vec2 after = last - xy(point.motion), gentler = square(before) < square(after) ? before : after;
    float slack = SLOPE_NOISE * camera.noise, steep = STEEP + slack;
    if (norm(gentler) > steep && norm(gentler) < STEEPEST) {
        vec2 further = xy(motion_at(camera, x + 2 * across, y + 2 * down)) - last;
        if (max(norm(after - before), norm(further - after)) < EVEN_SLOPE_CHANGE + slack)
            steep = STEEPEST;
    }
    Profile profile;
    profile.edges = (norm(before) > steep ? 1 : 0) + (norm(after) > steep ? 1 : 0);
    profile.slope = profile.edges < 2 ? gentler : ZERO2;
    profile.blended = profile.edges == 2 && dot2(before, after) > 0.0F;
    return profile;
}

/* Whether a point has the sky's depth, but a neighbour that does not. A renderer takes a pixel's
 * depth from one sample, which may have missed the object there. */
FUNCTION bool is_skyline(Point point)
{
    bool beside_something = false;
    for (int i = 0; i < (is_sky(point.nearness) ? 4 : 0); i++)
        beside_something =
            beside_something ||
            !is_sky(nearness_at(clamp_column(INT(point.at[0]) + (i < 2 ? 2 * i - 1 : 0)),
                                clamp_row(INT(point.at[1]) + (i < 2 ? 0 : 2 * i - 5))));
    return beside_something;
}

/* Marks as taken the points that belong to no surface: blends of the two sides of a silhouette, and
 * wrong vectors that no neighbour shares. Returns how many points are left. */
FUNCTION int reject_outliers(Camera camera)
{
    int count = 0;
    IN_PARALLEL (i, CELL_POINTS) {
        Profile across = profile_of(camera, points[i], 1, 0),
                down = profile_of(camera, points[i], 0, 1);
        bool stray = across.blended || down.blended || across.edges + down.edges == 4;
        points[i].per_x = across.slope;
        points[i].per_y = down.slope;
        points[i].inner = across.edges + down.edges == 0 && !is_skyline(points[i]);
        points[i].state = stray ? POINT_TAKEN : POINT_FREE;
        count += stray ? 0 : 1;
    }
    return INT(group_sum(vec4(count, 0, 0, 0))[0]);
}

/* Finds the surface with most inliers, as RANSAC would: tries a few of the `left` points as seeds,
 * with and without their slopes, and refits the best to its inliers. */
FUNCTION Surface largest_surface(Camera camera, int left)
{
    Surface best = no_surface();
    int spacing = (left + SEEDS - 1) / SEEDS, best_count = 0, i = -1, passed = 0;
    for (int rank = spacing / 2; rank < left && best_count < left; rank += spacing) {
        while (passed <= rank && i < CELL_POINTS - 1)
            passed += points[++i].state != POINT_TAKEN ? 1 : 0;
        group_sync();
        for (int sloped = 0; sloped < 2; sloped++) {
            Surface seed = no_surface();
            seed.centre = points[i].at;
            seed.motion = points[i].motion;
            seed.per_x = join(points[i].per_x * FLOAT(sloped), ZERO2);
            seed.per_y = join(points[i].per_y * FLOAT(sloped), ZERO2);
            int count = choose_points(camera, seed);
            if (count > best_count) {
                best = seed;
                best_count = count;
            }
        }
    }
    for (int iteration = 0; iteration < REFITS; iteration++) {
        choose_points(camera, best);
        best = fit_chosen();
    }
    return best;
}

/* Whether paths are to be curved by the next frame's map: see `bend`. */
FUNCTION bool bends(Camera camera)
{
    return velocity.two_way == 0.0F && HAS(NEXT_MAP) && can_use(camera, 1);
}

/* Estimates a surface's acceleration from the next frame's map, for maps that lead only back. The
 * surface is assumed to go on turning and stretching as it did. Every third point looks up its next
 * vector, and the one closest to its prediction is used. */
FUNCTION Surface bend(Surface surface)
{
    vec2 x = vec2(1, 0) - xy(surface.per_x), y = vec2(0, 1) - xy(surface.per_y);
    float area = x[0] * y[1] - x[1] * y[0];
    if (area < MIN_BEND_AREA)
        return surface;
    vec2 per_x = vec2(y[1], -x[1]) / area - vec2(1, 0),
         per_y = vec2(-y[0], x[0]) / area - vec2(0, 1);
    vec2 since = xy(surface.motion);
    float allowed = BEND_TOLERANCE + BEND_SHARE * norm(since);
    vec4 best = vec4(allowed, 0, 0, 0); /* the change, the point, and its next vector */
    group_sync();
    IN_PARALLEL (n, best[0] > SLIGHT_CHANGE ? (CELL_POINTS + 2) / 3 : 0) {
        int i = 3 * n;
        vec2 from = points[i].at - surface.centre;
        /* Points alternate between two predictions: straight on, and round with the surface's
         * turn. */
        vec2 guess = i % 2 == 0 ? since : since + per_x * since[0] + per_y * since[1];
        vec2 there = points[i].at + guess + per_x * from[0] + per_y * from[1];
        if (points[i].state != POINT_CHOSEN || !in_frame(there))
            continue;
        there = vec2(round_int(there[0]), round_int(there[1]));
        vec2 displacement = xy(neighbour_motion(1, there));
        vec2 slope = xy(neighbour_motion(1, there + vec2(1, 0))) - displacement;
        from = there - displacement - surface.centre;
        displacement -= per_x * from[0] + per_y * from[1];
        float change = max(norm(displacement - guess), SLIGHT_CHANGE);
        if (change < best[0] &&
            norm(slope - xy(surface.per_x)) < BEND_SLOPE_TOLERANCE + BEND_SLOPE_SHARE * norm(per_x))
            best = join(vec2(change, n), displacement);
    }
    best = group_min(best);
    if (best[0] < allowed) {
        surface.motion = join(since, (zw(best) - since) * 0.5F);
        surface.per_x = join(xy(surface.per_x), (per_x - xy(surface.per_x)) * 0.5F);
        surface.per_y = join(xy(surface.per_y), (per_y - xy(surface.per_y)) * 0.5F);
    }
    return surface;
}

/* Returns bounds on the displacement of a surface's pixels at the start, middle and end of the
 * exposure. */
FUNCTION vec4 moves_of(Surface surface)
{
    vec4 bounds = NO_BOUNDS;
    float spin = spin_of(surface.per_x, surface.per_y);
    for (int i = 0; i < 5; i++) {
        /* The bounds also reach to a neighbouring frame that has no map, since what it shows can
         * only be told from the layers that move there. */
        int frame = 2 * i - 7;
        if (i >= 3 && (!has_frame(frame) || has_map(frame)))
            continue;
        float t = i < 3 ? velocity.open + (velocity.close - velocity.open) * FLOAT(i) / 2.0F
                        : FLOAT(frame);
        vec2 moved = moved_by(surface.motion, spin, t);
        vec2 across = moved_by(surface.per_x, spin, t), down = moved_by(surface.per_y, spin, t);
        vec2 slack = vec2(fabsf(across[0]) + fabsf(down[0]), fabsf(across[1]) + fabsf(down[1])) *
                     (FLOAT(CELL_SIDE) / 2.0F);
        bounds = bounds_union(bounds, join(moved - slack, moved + slack));
    }
    return bounds;
}

FUNCTION void write_surface(int column, int row, int index, Surface surface)
{
    IN_PARALLEL (i, SURFACE_TEXELS)
        WRITE(column * CELL_TEXELS + 1 + index * SURFACE_TEXELS + i, row,
              surface_texel(surface, i));
}

/* Whether a pixel is nearer than those on both sides of it or, with no depth, lighter or darker
 * than both. That tells a thin object from a vector that is merely wrong. */
FUNCTION bool stands_out(int x, int y, int across, int down)
{
    int left = clamp_column(x - across), top = clamp_row(y - down),
        right = clamp_column(x + across), bottom = clamp_row(y + down);
    float own = nearness_at(x, y);
    if (HAS(DEPTH))
        return own - max(nearness_at(left, top), nearness_at(right, bottom)) >
               THIN_DEPTH * min(fabsf(own), fabsf(own - velocity.nearer * velocity.far));
    vec4 before = READ(FRAME, x, y) - READ(FRAME, left, top),
         after = READ(FRAME, x, y) - READ(FRAME, right, bottom);
    return min(dot4(before, after), min(dot4(before, before), dot4(after, after))) >
           THIN_CONTRAST * THIN_CONTRAST;
}

SHARED Surface cell_surfaces[CELL_SURFACES];

/* Finds an object that is too thin for a fit and may lie between the points, such as a hair or a
 * raindrop. Returns a surface of one pixel: of those that stand out, the one that the cell's
 * surfaces miss by most. Its weight is 0 if there is none. */
FUNCTION Surface thin_surface(Camera camera, int column, int row, int count)
{
    vec4 best = vec4(0, 0, 0, 0);
    IN_PARALLEL (i, CELL_SIDE * CELL_SIDE) {
        int x = clamp_column(column * CELL_SIDE + i % CELL_SIDE),
            y = clamp_row(row * CELL_SIDE + i / CELL_SIDE);
        vec2 vector = xy(motion_at(camera, x, y));
        float miss = ENDLESS;
        for (int n = 0; n < count; n++)
            miss = min(miss, square(xy(surface_motion(cell_surfaces[n], vec2(x, y))) - vector));
        float allowed = THIN_MISS * noisy_tolerance(camera, vector);
        miss = count > 0 ? miss : square(vector);
        if (miss > allowed * allowed && -miss < best[0] &&
            (stands_out(x, y, 2, 0) || stands_out(x, y, 0, 2)))
            best = vec4(-miss, i, x, y);
    }
    best = group_min(best);
    Surface thin = no_surface();
    thin.weight = best[0] < 0.0F ? 1.0F : 0.0F;
    thin.centre = zw(best);
    thin.motion = motion_at(camera, INT(best[2]), INT(best[3]));
    thin.nearness = nearness_at(INT(best[2]), INT(best[3]));
    return thin;
}

/* Writes a cell's record: the bounds on its pixels' displacement, and then its surfaces. */
FUNCTION void write_cell(Camera camera, int column, int row)
{
    load_points(camera, column, row);
    Surface all_points = fit_chosen();
    bool is_smooth = choose_points(camera, all_points) == CELL_POINTS &&
                     max_norm(xy(all_points.per_x)) <= STEEP &&
                     max_norm(xy(all_points.per_y)) <= STEEP;
    int left = is_smooth ? CELL_POINTS : reject_outliers(camera);
    /* If nearly all points are outliers, the few that agree do so by chance. */
    left = left < CELL_POINTS / MIN_INLIER_DIVISOR ? 0 : left;

    vec4 moves = NO_BOUNDS;
    int count = 0;
    for (; count < CELL_SURFACES && left > 0; count++) {
        Surface surface = all_points;
        if (!is_smooth)
            surface = largest_surface(camera, left);
        if (surface.weight == 0.0F)
            break;
        if (bends(camera))
            surface = bend(surface);
        moves = bounds_union(moves, moves_of(surface));
        left -= INT(surface.weight);
        IN_PARALLEL (i, left > 0 ? CELL_POINTS : 0)
            points[i].state = points[i].state == POINT_FREE ? POINT_FREE : POINT_TAKEN;
        if (INVOCATION == 0)
            cell_surfaces[count] = surface;
        group_sync();
        write_surface(column, row, count, surface);
    }
    if (count < CELL_SURFACES && velocity.shrink > 0.0F) {
        Surface thin = thin_surface(camera, column, row, count);
        moves = thin.weight > 0.0F ? bounds_union(moves, moves_of(thin)) : moves;
        write_surface(column, row, count++, thin);
    }
    for (; count < CELL_SURFACES; count++)
        write_surface(column, row, count, no_surface());
    if (INVOCATION == 0)
        WRITE(column * CELL_TEXELS, row, moves);
}

/* Writes a block's record: the union of its cells' bounds on displacement. */
FUNCTION void write_block(int column, int row)
{
    vec4 moves = NO_BOUNDS;
    IN_PARALLEL (i, BLOCK_CELLS * BLOCK_CELLS) {
        int x = column * BLOCK_CELLS + i % BLOCK_CELLS, y = row * BLOCK_CELLS + i / BLOCK_CELLS;
        if (x < cell_columns() && y < cell_rows())
            moves = bounds_union(moves, READ(CELLS, x * CELL_TEXELS, y));
    }
    moves = group_bounds(moves);
    if (INVOCATION == 0)
        WRITE(column, row, moves);
}
