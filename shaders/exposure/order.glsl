// Depths for a frame that has none. The first time round it finds each pixel's own layer. The second
// time, with `earlier` set, a moving pixel goes as far back as a few others of its surface.

uniform bool earlier;

// Whether the previous frame shows this pixel of the current one, or has no view of it.
bool was_visible(ivec2 pixel)
{
    vec2 back = -now_at(pixel).xy;
    return !has_previous || !in_frame(pixel_after(pixel, back)) ||
           matches(texelFetch(current_colour, pixel, 0), previous_colour, pixel, back);
}

int compare(ivec2 pixel, vec2 own)
{
    bool visible = was_visible(pixel);
    if (gap(own, common_motion) <= SURFACE_GAP)
        return visible ? LAYER_COMMON : LAYER_BARED;
    if (visible)
        return LAYER_FRONT;
    ivec2 rival = pixel_after(pixel, common_motion - own);
    bool behind = in_frame(rival) && gap(now_at(rival).xy, common_motion) <= SURFACE_GAP && was_visible(rival);
    return behind ? LAYER_BEHIND_COMMON : LAYER_BEHIND_FRONT;
}

int shared_layer(ivec2 pixel, vec2 own)
{
    ivec2 votes = ivec2(0);
    for (int i = 0; i < ORDER_SAMPLES; i++) {
        ivec2 near = pixel_after(pixel, spiral(i, ORDER_SAMPLES, gap(own, common_motion) + 8.0));
        vec4 other = in_frame(near) ? now_at(near) : vec4(0);
        if (gap(other.xy, own) <= 2.0 * SURFACE_GAP)
            votes += ivec2(int(other.w) == LAYER_BEHIND_COMMON, int(other.w) == LAYER_BEHIND_FRONT);
    }
    return votes.x >= ORDER_VOTES ? LAYER_BEHIND_COMMON : votes.y >= ORDER_VOTES ? LAYER_BEHIND_FRONT : LAYER_FRONT;
}

vec4 shade(ivec2 pixel)
{
    vec4 own = now_at(pixel);
    float odd = gap(own.xy, common_motion);
    int layer = earlier ? int(own.w) : compare(pixel, own.xy);
    if (earlier && odd > SURFACE_GAP)
        layer = max(layer, shared_layer(pixel, own.xy));
    return vec4(own.xy, key_of_depth(float(layer) + 8.0 / (odd + 9.0)), layer);
}
