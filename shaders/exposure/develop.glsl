// Averages the film, and paints in what no frame showed.

uniform sampler2D film_colour;
uniform sampler2D film_holes;
uniform float share; // of one instant

vec4 fill(ivec2 pixel, float when)
{
    // This pixel's surface goes on past the frame, or behind another, or it ends and bares what is
    // behind it.
    vec4 own = now_at(pixel), front = own;
    ivec2 source = pixel_after(pixel, -when * own.xy), inside = clamp(source, ivec2(0), size - 1);
    float beyond = gap(vec2(source), vec2(inside));
    if (beyond > 0.0 || hides(now_at(inside), own)) {
        pixel = inside;
        front = now_at(pixel);
    }

    float total = 1e-9;
    vec4 sum = total * texelFetch(current_colour, pixel, 0);
    float reach = max(4.0 + 2.5 * abs(when) * (gap(own.xy, vec2(0)) + gap(own.xy, front.xy)), 32.0);
    for (int i = 0; i < FILL_SAMPLES; i++) {
        vec2 offset = spiral(i, FILL_SAMPLES, reach);
        ivec2 near = pixel_after(pixel, offset);
        if (!in_frame(near))
            continue;
        vec4 other = now_at(near);
        if (beyond == 0.0 && !hides(front, other))
            continue;
        float weight = (has_rank(other.z, RANK_FRINGE) ? 0.1 : 1.0) / (dot(offset, offset) + beyond * beyond);
        total += weight;
        sum += weight * texelFetch(current_colour, near, 0);
    }
    return sum / total;
}

vec4 shade(ivec2 pixel)
{
    vec4 sum = texelFetch(film_colour, pixel, 0), holes = texelFetch(film_holes, pixel, 0);
    if (holes.x + holes.z > 0.0)
        sum += (holes.x + holes.z) * fill(pixel, holes.z > holes.x ? holes.w / holes.z : holes.y / holes.x);
    return share * sum;
}
