#version 300 es
// The vertex shader of every draw: one triangle that covers the viewport, or a strip of two that
// make a parallelogram.

// The parallelogram's left and right ends at the bottom, and how far its top is shifted. All are 0
// for the triangle.
uniform vec3 slant;

void main()
{
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 slanted = vec2(mix(slant.x, slant.y, corner.x) + corner.y * slant.z, corner.y * 2.0 - 1.0);
    gl_Position = vec4(slant == vec3(0) ? corner * 4.0 - 1.0 : slanted, 0, 1);
}
