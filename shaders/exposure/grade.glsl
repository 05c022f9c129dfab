// Ranks one frame's surfaces, which are bound as the current ones, and measures how they stretch.

// Set for the previous frame, whose surfaces come with their states.
uniform bool earlier;

bool borders_unseen(ivec2 pixel)
{
    for (int i = 0; i < 6; i++) {
        ivec2 other = pixel + (i < 3 ? ivec2(1, 0) : ivec2(0, 1)) * (i % 3 - 1) * OVERLAP;
        if (in_frame(other) && int(now_at(other).w) != STATE_SEEN)
            return true;
    }
    return false;
}

vec4 shade(ivec2 pixel)
{
    vec4 own = now_at(pixel);
    if (earlier && (own.z == KEY_NONE || !borders_unseen(pixel)))
        return vec4(own.xy, KEY_NONE, 0);
    uint rank = earlier ? RANK_PREVIOUS : 0u;
    vec2 along_x = vec2(0), along_y = vec2(0);
    for (int i = 0; i < 4; i++) {
        ivec2 near = pixel + (i < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (i % 2 * 2 - 1);
        if (!in_frame(near))
            continue;
        vec4 other = now_at(near);
        if (hides(other, own))
            rank |= RANK_FRINGE;
        if (gap(other.xy, own.xy) <= SURFACE_GAP && i < 2)
            along_x = abs(other.xy - own.xy);
        else if (gap(other.xy, own.xy) <= SURFACE_GAP)
            along_y = abs(other.xy - own.xy);
    }
    vec2 stretch = along_x + along_y;
    return vec4(own.xy, key_with_rank(own.z, rank), max(stretch.x, stretch.y));
}
