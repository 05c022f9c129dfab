#version 300 es
// Doubles a picture, as the dual Kawase blur does: a diamond of eight taps.
precision highp float;

uniform sampler2D image;
uniform vec2 texel;
out vec4 result;

void main()
{
    vec4 sum = vec4(0);
    for (int i = 0; i < 4; i++) {
        vec2 corner = 4.0 * (vec2(i % 2, i / 2) - 0.5);
        sum += 2.0 * texture(image, (gl_FragCoord.xy + corner) * texel);
        sum += texture(image, (gl_FragCoord.xy + vec2(corner.x + corner.y, corner.x - corner.y)) * texel);
    }
    result = sum / 12.0;
}
