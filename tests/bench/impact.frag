#version 300 es
// The classic impact blur: more taps toward the centre, the further a pixel is from it.
precision highp float;

uniform sampler2D image;
uniform vec2 texel;
out vec4 result;

void main()
{
    vec2 at = gl_FragCoord.xy * texel;
    vec2 stride = normalize(0.5 - at) / 1136.0;
    int taps = int(64.0 * distance(at, vec2(0.5))) + 1;
    vec4 own = textureLod(image, at, 0.0);
    vec3 sum = own.rgb;
    for (int i = 1; i < taps; i++)
        sum += textureLod(image, at + float(i) * stride, 0.0).rgb;
    result = vec4(sum / float(taps), own.a);
}
