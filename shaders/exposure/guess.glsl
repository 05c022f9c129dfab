// Gives what has since been hidden the motion of a neighbour. The previous frame's own map, if there
// is one, is bound as the canvas.

const ivec2 rays[GUESS_RAYS] = ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1),
                                       ivec2(1, 1), ivec2(-1, -1), ivec2(1, -1), ivec2(-1, 1));

// Whether a pixel of the previous frame could be on that surface, and now out of sight. A depth that
// was only inferred gives way: it is moved behind whatever hides the pixel.
bool is_plausible(ivec2 pixel, vec4 landed, inout vec4 surface)
{
    ivec2 now = pixel_after(pixel, surface.xy);
    if (int(landed.w) == STATE_DIFFERS && !hides(surface, landed))
        return false;
    if (!in_frame(now))
        return true;
    vec4 front = now_at(now);
    if (!has_depth && surface.z <= front.z && gap(surface.xy, common_motion) <= SURFACE_GAP)
        surface.z = key_of_depth(float(LAYER_BARED) + 8.0 / 9.0);
    return hides(front, surface);
}

// Follows a ray to a pixel that both frames show. Returns its distance, or 0.
int find_seen(ivec2 pixel, ivec2 ray)
{
    float reach = 1.3;
    for (int i = 0; i < GUESS_STEPS; i++, reach *= GUESS_GROWTH) {
        ivec2 other = pixel + ray * int(reach);
        if (!in_frame(other))
            break;
        if (int(then_at(other).w) == STATE_SEEN)
            return int(reach);
    }
    return 0;
}

vec4 shade(ivec2 pixel)
{
    vec4 landed = then_at(pixel), best = landed;
    if (int(landed.w) == STATE_SEEN)
        return landed;
    vec4 earlier = has_map ? texelFetch(canvas, pixel, 0) : landed;
    vec4 colour = texelFetch(previous_colour, pixel, 0);
    float best_cost = 1e30;
    for (int ray = 0; ray < GUESS_RAYS; ray++) {
        int reach = find_seen(pixel, rays[ray]);
        ivec2 seen = pixel + rays[ray] * reach;
        vec4 surface = then_at(seen);
        if (reach == 0 || !is_plausible(pixel, landed, surface))
            continue;
        float cost = float(reach) * (ray < 4 ? 1.0 : 1.41) +
                     GUESS_COLOUR_COST * largest(abs(colour - texelFetch(previous_colour, seen, 0)));
        if (has_map)
            cost = gap(earlier.xy, texelFetch(canvas, seen, 0).xy) + 0.001 * cost;
        if (cost < best_cost) {
            best_cost = cost;
            best = surface;
        }
    }
    if (has_map && best_cost > 3.0 * SURFACE_GAP) {
        // No neighbour moved like it, so it keeps its speed, just behind what is now in its place.
        ivec2 now = pixel_after(pixel, earlier.xy);
        earlier.z = in_frame(now) ? now_at(now).z * 1.00001
                                  : (best.z < KEY_NONE ? best.z : key_of_depth(1e30)) * 0.99999;
        earlier.z = key_with_rank(earlier.z, 0u);
        if (is_plausible(pixel, landed, earlier))
            best = earlier;
    }
    return vec4(best.xyz, landed.w);
}
