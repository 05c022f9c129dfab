// Depths for a frame that has none. What moves unlike the background is in front of it, unless the
// background hid it before. What both frames show is in front of what only one does.

uniform vec2 common_motion;

// Whether the previous frame shows this pixel of the current one, or has no view of it.
bool was_visible(ivec2 pixel)
{
    vec2 back = -now_at(pixel).xy;
    return !has_previous || !in_frame(pixel_after(pixel, back)) ||
           matches(texelFetch(current_colour, pixel, 0), previous_colour, pixel, back);
}

vec4 shade(ivec2 pixel)
{
    vec2 own = now_at(pixel).xy;
    float odd = gap(own, common_motion), level = 2.0;
    if (odd > SURFACE_GAP && was_visible(pixel)) {
        level = 0.0;
    } else if (odd > SURFACE_GAP) {
        ivec2 rival = pixel_after(pixel, common_motion - own);
        bool behind = in_frame(rival) && gap(now_at(rival).xy, common_motion) <= SURFACE_GAP &&
                      was_visible(rival);
        level = behind ? 3.0 : 1.0;
    }
    return vec4(own, key_of_depth(level + 8.0 / (odd + 9.0)), 0);
}
