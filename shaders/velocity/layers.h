/* The layers step: merges the surfaces that can enter each tile into a few layers, and sorts them
 * nearest first. */

/* The tile's surfaces as merged so far. */
SHARED Surface found[MAX_LAYERS];
SHARED float merge_costs[MAX_LAYERS];

/* Returns a bit for each invocation whose vote is true. The workgroup must have fewer than 32. */
FUNCTION int group_ballot(bool vote)
{
    return group_or(vote ? 1 << INVOCATION : 0);
}

/* Returns bounds on the displacement of all pixels that can enter `area`. */
FUNCTION vec4 moves_into(vec4 area)
{
    vec4 moves = NO_BOUNDS;
    int columns = (cell_columns() + BLOCK_CELLS - 1) / BLOCK_CELLS, opened = 0;
    int blocks = columns * ((cell_rows() + BLOCK_CELLS - 1) / BLOCK_CELLS);
    for (int first = 0; first < blocks; first += INVOCATIONS) {
        int own = clampi(first + INVOCATION, 0, blocks - 1);
        int column = own % columns, row = own / columns;
        vec4 of_block = READ(BLOCKS, column, row);
        int meeting = group_ballot(
            own == first + INVOCATION &&
            bounds_meet(square_bounds(column, row, BLOCK_CELLS * CELL_SIDE) + of_block, area));
        for (; meeting != 0 && opened < MAX_BLOCKS; meeting &= meeting - 1, opened++) {
            int block = first + lowest_bit(meeting);
            IN_PARALLEL (i, BLOCK_CELLS * BLOCK_CELLS) {
                int x = block % columns * BLOCK_CELLS + i % BLOCK_CELLS,
                    y = block / columns * BLOCK_CELLS + i / BLOCK_CELLS;
                vec4 of_cell = x < cell_columns() && y < cell_rows()
                                   ? READ(CELLS, x * CELL_TEXELS, y)
                                   : NO_BOUNDS;
                if (bounds_meet(square_bounds(x, y, CELL_SIDE) + of_cell, area))
                    moves = bounds_union(moves, of_cell);
            }
        }
        if ((meeting >> INVOCATION & 1) != 0)
            moves = bounds_union(moves, of_block);
    }
    return group_bounds(moves);
}

/* Returns the misfit of merging two surfaces, which is under 1 if they can be one layer. */
FUNCTION float merge_cost(Camera camera, Surface a, Surface b)
{
    Surface both = merged(a, b);
    float allowed = MERGE_TOLERANCE * tolerance(xy(both.motion)) + camera.noise;
    return max(misfit(both, a), misfit(both, b)) / (allowed * allowed);
}

/* Merges a surface into the entry of `found` that it fits best, or else appends it. If `found` is
 * full, it replaces the lightest entry, provided that it is heavier. Returns the new count. */
FUNCTION int add_surface(Camera camera, Surface surface, int count)
{
    IN_PARALLEL (i, count)
        merge_costs[i] = merge_cost(camera, found[i], surface);
    group_sync();
    int best = 0, lightest = 0;
    float best_cost = ENDLESS, min_weight = ENDLESS;
    for (int i = 0; i < count; i++) {
        best = merge_costs[i] < best_cost ? i : best;
        best_cost = min(merge_costs[i], best_cost);
        lightest = found[i].weight < min_weight ? i : lightest;
        min_weight = min(found[i].weight, min_weight);
    }
    group_sync();
    if (INVOCATION == 0 &&
        (best_cost < 1.0F || count < MAX_LAYERS || surface.weight > min_weight)) {
        if (best_cost < 1.0F)
            surface = merged(found[best], surface);
        found[best_cost < 1.0F ? best : count < MAX_LAYERS ? count : lightest] = surface;
    }
    group_sync();
    return best_cost < 1.0F || count == MAX_LAYERS ? count : count + 1;
}

/* Whether a surface is only the antialiased pixels of a silhouette: it has no inner pixels, and
 * moves as a blend of two heavier surfaces would. */
FUNCTION bool is_blend(Surface surface, int count)
{
    bool blend = false;
    for (int i = 0; i < count * count && surface.range[0] > surface.range[1]; i++) {
        Surface a = found[i / count], b = found[i % count];
        vec2 start = xy(surface_motion(a, surface.centre));
        vec2 displacement = xy(surface_motion(b, surface.centre)) - start,
             own = xy(surface.motion) - start;
        float share =
            clampf(dot2(own, displacement) / max(square(displacement), 1e-6F), 0.0F, 1.0F);
        blend = blend ||
                (min(a.weight, b.weight) > surface.weight &&
                 square(own - displacement * share) < BLEND_SURFACE_MISS * square(displacement));
    }
    return blend;
}

/* Whether some pixels of a cell can come into `area`. */
FUNCTION bool cell_enters(int x, int y, vec4 area)
{
    return bounds_meet(square_bounds(x, y, CELL_SIDE) + READ(CELLS, x * CELL_TEXELS, y), area);
}

FUNCTION int add_cell(Camera camera, int x, int y, vec4 area, int count)
{
    float share = cell_enters(x, y, area) ? 1.0F : NON_ENTERING_WEIGHT;
    for (int n = 0; n < CELL_SURFACES && read_surface(x, y, n).weight > 0.0F; n++) {
        Surface surface = read_surface(x, y, n);
        surface.weight *= share;
        count = add_surface(camera, surface, count);
    }
    return count;
}

/* Fills `found` with the merged surfaces that can enter `area`, and returns their number. */
FUNCTION int gather_surfaces(Camera camera, vec4 area)
{
    vec4 moves = bounds_union(moves_into(area), ZERO4);
    vec4 reach = (area - join(zw(moves), xy(moves))) / FLOAT(CELL_SIDE);
    int left = clampi(floor_int(reach[0]), 0, cell_columns() - 1);
    int top = clampi(floor_int(reach[1]), 0, cell_rows() - 1);
    int right = clampi(floor_int(reach[2]), 0, cell_columns() - 1);
    int bottom = clampi(floor_int(reach[3]), 0, cell_rows() - 1);
    int count = 0, silhouettes = 0,
        side = right - left > bottom - top ? right - left : bottom - top;
    int skip = 1 + side / MAX_CELLS, sparse = 1 + side / skip / MERGED_CELLS;
    int own_x = INT(area[0]) / CELL_SIDE + 1, own_y = INT(area[1]) / CELL_SIDE + 1;
    for (int y = top + (own_y - top) % skip; y <= bottom; y += skip) {
        for (int first = left + (own_x - left) % skip; first <= right;
             first += skip * INVOCATIONS) {
            /* A sparse grid of cells finds the large surfaces. A small one may lie in a single
             * cell, so cells with a silhouette are added besides. */
            int x = first + skip * INVOCATION;
            bool is_sampled = x <= right && (bounds_meet(square_bounds(x, y, CELL_SIDE), area) ||
                                             (x / skip % sparse == 0 && y / skip % sparse == 0));
            int sampled = group_ballot(is_sampled);
            int outlined = group_ballot(x <= right && !is_sampled && cell_enters(x, y, area) &&
                                        read_surface(x, y, 1).weight > 0.0F);
            for (int cells = sampled | (silhouettes < MAX_SILHOUETTES ? outlined : 0); cells != 0;
                 cells &= cells - 1) {
                silhouettes += outlined >> lowest_bit(cells) & 1;
                count = add_cell(camera, first + skip * lowest_bit(cells), y, area, count);
            }
        }
    }
    int blends = 0, kept = 0;
    IN_PARALLEL (i, count)
        blends |= is_blend(found[i], count) ? 1 << i : 0;
    /* A second round of merging drops the blends, and joins surfaces whose fits have converged. */
    for (int rest = ~group_or(blends) & ((1 << count) - 1); rest != 0; rest &= rest - 1)
        kept = add_surface(camera, found[lowest_bit(rest)], kept);
    return kept;
}

/* Tests whether a neighbouring frame shows a layer at `there`, by following the layer back to the
 * current frame. Returns 1 if the colours match, -1 if not, and 0 if the current frame does not
 * show that point of the layer. */
FUNCTION int test_layer(Camera camera, Tile tile, Layer layer, int frame, vec2 there)
{
    vec2 now = warped(tile, warp_of(tile, layer, FLOAT(frame)), there);
    int x = round_int(now[0]), y = round_int(now[1]);
    vec2 vector = xy(layer_motion(tile, layer, now));
    if (!in_frame(now) ||
        norm(xy(motion_at(camera, x, y)) - vector) > noisy_tolerance(camera, vector))
        return 0;
    return colours_match(x, y, frame, there + vec2(x, y) - now) ? 1 : -1;
}

/* Votes on which of two layers is in front, where there is no depth. Of the places to which both
 * move in a neighbouring frame, returns how many more show `a` than `b`. */
FUNCTION int votes_for(Camera camera, Tile tile, Layer a, Layer b)
{
    int votes = 0;
    IN_PARALLEL (i, HAS(DEPTH) ? 0 : 2 * VOTERS) {
        int frame = i < VOTERS ? -1 : 1, n = i % VOTERS;
        /* The voters lie on a slanted lattice around the tile, shifted by none, half or all of
         * either layer's motion. */
        vec2 spot = vec2(n, n * 37 % VOTERS) / FLOAT(VOTERS) - 0.5F;
        vec2 displacement = step_to(frame, n % 2 == 0 ? a.motion : b.motion);
        vec2 there = tile_centre(tile.column, tile.row) + spot * (VOTING_SPAN * FLOAT(TILE_SIDE)) +
                     displacement * (FLOAT(n / 2 % 3) / 2.0F);
        int first = can_use(camera, frame) && in_frame(there)
                        ? test_layer(camera, tile, a, frame, there)
                        : 0;
        int second = first != 0 ? test_layer(camera, tile, b, frame, there) : 0;
        votes += second != 0 ? (first - second) / 2 : 0;
    }
    return INT(group_sum(vec4(votes, 0, 0, 0))[0]);
}

/* Orders two layers by depth, else by which hid the other in a neighbouring frame, else by which
 * moves less like the background. */
FUNCTION bool is_in_front(Camera camera, Tile tile, Layer a, Layer b)
{
    int votes = votes_for(camera, tile, a, b);
    /* Depth cannot order two layers that both have the sky's, as a silhouette's pixels may. */
    bool ties = a.nearness == b.nearness ||
                (velocity.sky_follows > 0.0F && is_sky(a.nearness) && is_sky(b.nearness));
    return !ties        ? a.nearness > b.nearness
           : votes != 0 ? votes > 0
                        : square(xy(a.motion) - camera.background) >
                              square(xy(b.motion) - camera.background);
}

/* One step of an insertion sort: moves a layer forward past those that it is in front of. */
FUNCTION void sort_in(Camera camera, Tile tile, int index)
{
    bool moves = true;
    /* llvmpipe in Mesa 22 loses the store to layers[i] if i itself counts down. */
    for (int passed = 0; passed < index && moves; passed++) {
        int i = index - passed;
        Layer layer = layers[i], before = layers[i - 1];
        moves = is_in_front(camera, tile, layer, before);
        if (moves && INVOCATION == 0) {
            layers[i] = before;
            layers[i - 1] = layer;
        }
        group_sync();
    }
}

/* Returns the nearness at which to split a surface in two, or ENDLESS for none. A fence and the
 * wall behind it can move as one surface, with another between them. */
FUNCTION float split_nearness(int index, int count)
{
    float split = ENDLESS, weight = 0.0F;
    vec2 range = found[index].range;
    for (int i = 0; i < count && HAS(DEPTH); i++) {
        Surface other = found[i];
        if (i != index && other.weight > weight && other.nearness > range[0] &&
            other.nearness < range[1] && other.range[1] < range[1] && other.range[0] > range[0]) {
            split = other.nearness;
            weight = other.weight;
        }
    }
    return split;
}

FUNCTION int count_instants(int count, float minimum)
{
    vec2 longest = ZERO2;
    for (int i = 0; i < count; i++) {
        vec2 travel = travel_of(layers[i]);
        longest = vec2(max(longest[0], travel[0]), max(longest[1], travel[1]));
    }
    return clampi(instants_for(longest, longest[0] < SHORT_STREAK ? LAYERED_INSTANTS : minimum), 1,
                  MAX_SAMPLINGS / clampi(count, 2, MAX_LAYERS));
}

/* Writes a tile's record. `minimum` is the minimum number of instants if it has only one layer. */
FUNCTION void write_layers(Camera camera, int column, int row, float minimum)
{
    vec4 area = square_bounds(column, row, TILE_SIDE) + vec4(-2, -2, 2, 2);
    int surfaces = gather_surfaces(camera, area);
    Tile tile;
    tile.column = column;
    tile.row = row;
    tile.count = 0;
    if (surfaces == 0 && INVOCATION == 0)
        found[0] = no_surface();
    group_sync();
    surfaces = clampi(surfaces, 1, MAX_LAYERS);
    for (int i = 0; i < surfaces; i++) {
        Layer layer;
        layer.motion = surface_motion(found[i], tile_centre(column, row));
        layer.per_x = found[i].per_x;
        layer.per_y = found[i].per_y;
        layer.nearness = found[i].nearness;
        layer.range = vec2(-ENDLESS, ENDLESS);
        float split = split_nearness(i, surfaces);
        if (split < ENDLESS && tile.count + surfaces - i < MAX_LAYERS) {
            Layer front = layer;
            front.range[0] = layer.range[1] = split;
            front.nearness = (split + found[i].range[1]) / 2.0F;
            layer.nearness = (split + found[i].range[0]) / 2.0F;
            if (INVOCATION == 0)
                layers[tile.count] = front;
            tile.count++;
        }
        if (INVOCATION == 0)
            layers[tile.count] = layer;
        tile.count++;
    }
    group_sync();
    for (int i = 1; i < tile.count; i++)
        sort_in(camera, tile, i);
    tile.instants = count_instants(tile.count, tile.count > 1 ? LAYERED_INSTANTS : minimum);
    IN_PARALLEL (i, TILE_TEXELS)
        WRITE(column * TILE_TEXELS + i, row, tile_texel(tile, i));
}
