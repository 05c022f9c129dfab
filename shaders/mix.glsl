// Two pictures combined pixel by pixel. daemon/cpu/kernels/mix.h has the same formulas.

#define MIX_OVER 0
#define MIX_KEEP_ALPHA 1
#define MIX_BLEND 2

// The offsets from the target's texels to those of each input.
uniform ivec4 origins;
uniform float share;

vec4 shade(ivec2 texel)
{
    vec4 a = texelFetch(first, texel + origins.xy, 0);
    vec4 b = texelFetch(second, texel + origins.zw, 0);
#if MIX_MODE == MIX_OVER
    return b + a * (1.0 - b.a);
#elif MIX_MODE == MIX_BLEND
    return a + share * (b - a);
#else
    // A trace of the first keeps its colour where the second is wholly transparent.
    vec4 blend = b + a * 1e-4;
    return blend * (a.a / (blend.a + 1e-20));
#endif
}
