#version 300 es
// The classic motion blur: one loop of 64 taps, a pixel apart at 30 degrees.
precision highp float;

uniform sampler2D image;
uniform vec2 texel;
out vec4 result;

void main()
{
    vec4 sum = vec4(0);
    for (int i = 0; i < 64; i++)
        sum += texture(image, (gl_FragCoord.xy + (float(i) - 31.5) * vec2(0.866, 0.5)) * texel);
    result = sum / 64.0;
}
