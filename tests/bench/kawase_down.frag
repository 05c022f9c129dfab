#version 300 es
// Halves a picture, as the dual Kawase blur does: the centre and four diagonal taps.
precision highp float;

uniform sampler2D image;
uniform vec2 texel;
out vec4 result;

void main()
{
    vec4 sum = 4.0 * texture(image, gl_FragCoord.xy * texel);
    for (int i = 0; i < 4; i++)
        sum += texture(image, (gl_FragCoord.xy + 2.0 * (vec2(i % 2, i / 2) - 0.5)) * texel);
    result = sum / 8.0;
}
