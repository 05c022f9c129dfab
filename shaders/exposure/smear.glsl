// Averages each pixel along its own vector, over the times from `time` to `time + share`.

uniform float share;

vec4 shade(ivec2 pixel)
{
    vec2 motion = now_at(pixel).xy;
    float travel = share * length(motion);
    int count = travel == 0.0 ? 1 : min(LEAST_SAMPLES + int(travel), MOST_SAMPLES);
    vec4 sum = vec4(0);
    for (int i = 0; i < count; i++)
        sum += colour_at(current_colour, pixel, -(time + share * (float(i) + 0.5) / float(count)) * motion);
    return sum / float(count);
}
