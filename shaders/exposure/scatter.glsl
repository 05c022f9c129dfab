// Draws moving pixels into the canvas, where the depth test keeps the nearest.

uniform bool as_points;
flat in vec4 source;

vec4 shade(ivec2 pixel)
{
    vec4 surface = as_points ? source : now_at(clamp(pixel - ivec2(source.zw), ivec2(0), size - 1));
    if (surface.xy == vec2(0) || surface.z == KEY_NONE || (!as_points && !in_frame(pixel - ivec2(source.zw))))
        discard;
    gl_FragDepth = surface.z;
    return vec4(-time * surface.xy, surface.z, 0);
}
