// Sums up each cell of the surfaces that are bound as the current ones: the range of its moving
// pixels' vectors, or with `counts` set, how many still and moving pixels landed and differ.

uniform bool counts;

vec4 shade(ivec2 cell)
{
    vec4 bounds = vec4(vec2(LONGEST_VECTOR), vec2(-LONGEST_VECTOR)), tally = vec4(0);
    float spread = 0.0;
    ivec2 end = min((cell + 1) * CELL_SIDE, size);
    for (int y = cell.y * CELL_SIDE; y < end.y; y++) {
        for (int x = cell.x * CELL_SIDE; x < end.x; x++) {
            vec4 surface = now_at(ivec2(x, y));
            bool moves = surface.xy != vec2(0);
            vec2 kind = moves ? vec2(0, 1) : vec2(1, 0);
            if (int(surface.w) != STATE_UNSEEN)
                tally += vec4(kind, kind * surface.w);
            if (moves && surface.z != KEY_NONE) {
                bounds = vec4(min(bounds.xy, surface.xy), max(bounds.zw, surface.xy));
                spread = max(spread, surface.w);
            }
        }
    }
    // A cell that stretches must not pass for one that moves as a whole.
    if (spread > 0.0)
        bounds.z += 0.001;
    return counts ? tally : bounds;
}
