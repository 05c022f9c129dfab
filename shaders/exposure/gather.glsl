// Adds one instant to the film: the colour so far, and for the times before and after the current
// frame, how often nothing showed and the sum of those times.

uniform sampler2D film_colour;
uniform sampler2D film_holes;
uniform bool earlier; // whether there is a film yet
uniform bool clamps;
uniform float share; // of the previous frame, where both show a moving pixel

layout(location = 1) out vec4 holes;

vec4 blend(ivec2 pixel, vec2 offset, vec4 colour)
{
    ivec2 now = pixel_after(pixel, offset);
    vec2 motion = now_at(clamp(now, ivec2(0), size - 1)).xy;
    ivec2 then = pixel_after(pixel, offset - motion);
    if (!in_frame(now) || !in_frame(then) || gap(motion, then_at(then).xy) > SURFACE_GAP)
        return colour;
    return mix(colour, colour_at(previous_colour, pixel, offset - motion), share);
}

vec4 shade(ivec2 pixel)
{
    vec4 sum = earlier ? texelFetch(film_colour, pixel, 0) : vec4(0);
    holes = earlier ? texelFetch(film_holes, pixel, 0) : vec4(0);

    // Still pixels are not scattered.
    vec4 found = texelFetch(canvas, pixel, 0), own = now_at(pixel);
    if (own.xy == vec2(0) && own.z < found.z)
        found = own;
    vec4 before = has_previous ? then_at(pixel) : own;
    if (before.xy == vec2(0) && before.z < found.z)
        found = before;

    if (found.z == KEY_NONE) {
        found.xy = -time * own.xy;
        vec2 at = vec2(pixel) + found.xy, past = max(-at, at - vec2(size - 1));
        float beyond = max(past.x, past.y);
        if (beyond < 0.5 || (clamps && beyond > CLAMP_REACH)) {
            holes += time > 0.0 ? vec4(0, 0, 1, time) : vec4(1, time, 0, 0);
            return sum;
        }
    }
    if (has_rank(found.z, RANK_PREVIOUS))
        return sum + colour_at(previous_colour, pixel, found.xy);
    vec4 colour = colour_at(current_colour, pixel, found.xy);
    if (share > 0.0 && found.z != KEY_NONE && found.xy != vec2(0))
        colour = blend(pixel, found.xy, colour);
    return sum + colour;
}
