// A fragment shader is this file, then one kind of pass, then output.glsl. The pass defines
// `vec4 shade(ivec2 texel)`, premultiplied. The daemon defines the capitalised switches.

precision highp float;
precision highp int;
precision highp sampler2D;

#define ALPHA_STRAIGHT 0
#define ALPHA_PREMULTIPLIED 1
#define ALPHA_OPAQUE 2

#define FORMAT_WORKING 0
#define FORMAT_RGBA8 1
#define FORMAT_BGRA8 2
#define FORMAT_RGBA16 3

uniform sampler2D first;
uniform sampler2D second;

// An alpha of `faintest` or less has no colour.
vec3 unpremultiply(vec4 value, float faintest)
{
    return value.a > faintest ? min(value.rgb / value.a, 1.0) : vec3(0);
}
