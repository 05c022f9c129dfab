// The previous frame's surfaces and states, from a canvas of the current frame at time -1.

vec4 shade(ivec2 pixel)
{
    vec4 found = texelFetch(canvas, pixel, 0), own = now_at(pixel);
    if (own.xy == vec2(0) && own.z < found.z)
        found = own;
    int state = STATE_UNSEEN;
    if (found.z != KEY_NONE && in_frame(pixel_after(pixel, found.xy)))
        state = matches(texelFetch(previous_colour, pixel, 0), current_colour, pixel, found.xy)
                    ? STATE_SEEN : STATE_DIFFERS;
    return vec4(found.xy, key_with_rank(found.z, 0u), state);
}
