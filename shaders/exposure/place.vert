// Draws cells of the frame: each as a square that `time` has moved, or as a point for each pixel.

layout(location = 0) in vec4 cell; // its first pixel, and its one vector

uniform bool as_points;
flat out vec4 source; // a point's surface, or a square's vector and whole shift

void main()
{
    vec2 position;
    gl_PointSize = 1.0;
    if (as_points) {
        ivec2 pixel = ivec2(cell.xy) + ivec2(gl_VertexID % CELL_SIDE, gl_VertexID / CELL_SIDE);
        source = in_frame(pixel) ? now_at(pixel) : vec4(0);
        gl_PointSize += min(abs(time) * source.w, MOST_SPREAD);
        position = vec2(pixel) + 0.5 + time * source.xy;
        // A plain pixel is put on a centre, so that a rasteriser's rule for ties plays no part.
        if (source.w == 0.0)
            position = floor(position) + 0.5;
        if (source.xy == vec2(0) || source.z == KEY_NONE)
            position = vec2(-8);
    } else {
        source = vec4(cell.zw, floor(time * cell.zw + 0.5));
        position = cell.xy + source.zw + vec2(ivec2(gl_VertexID & 1, gl_VertexID >> 1) * CELL_SIDE);
    }
    gl_Position = vec4(2.0 * position / vec2(size) - 1.0, 0, 1);
}
