/* The search step: tries every vector within reach of a patch, on a coarser copy of the aligned
 * level. Its record is the best vector, in pixels of the level. The executor defines `window`, and
 * window_mismatch(step), which sums add_pixel over the patch in the window's middle. */

FUNCTION vec4 coarse_texel(int x, int y)
{
    int by = INT(velocity.coarser);
    vec4 sum = ZERO4;
    for (int down = 0; down < by; down++) {
        for (int across = 0; across < by; across++)
            sum += level_texel(x * by + across, y * by + down);
    }
    return sum / FLOAT(by * by);
}

FUNCTION vec4 search(int column, int row)
{
    int left = patch_start(column), top = patch_start(row);
    IN_PARALLEL (i, PATCH_AREA)
        own_patch[i] = coarse_texel(left + i % PATCH_SIDE, top + i / PATCH_SIDE);
    float change = change_in_patch();
    IN_PARALLEL (i, change > 0.0F ? WINDOW_SIDE * WINDOW_SIDE : 0)
        window[i] = coarse_texel(left + i % WINDOW_SIDE - SEARCH_REACH,
                                 top + i / WINDOW_SIDE - SEARCH_REACH);
    group_sync();
    vec4 best = vec4(1, -1, 0, 0);
    IN_PARALLEL (i, change > 0.0F ? SEARCH_SIDE * SEARCH_SIDE : 0) {
        /* Short vectors come first, since a good one spares trying the long ones. */
        int across = zigzag(i % SEARCH_SIDE), down = zigzag(i / SEARCH_SIDE),
            by = INT(velocity.coarser);
        vec2 vector = vec2(across, down) * velocity.coarser;
        float cost = length_cost(across * by, down * by);
        if (cost < best[0])
            cost += unexplained(window_mismatch(down * WINDOW_SIDE + across), change);
        best = cost < best[0] ? join(vec2(cost, i), vector) : best;
    }
    return join(zw(group_min(best)), ZERO2);
}
