// Gives a method's shared .h files their inputs in a shader. The method defines SETTINGS and INPUTS
// first.

uniform sampler2D inputs[INPUTS];
uniform int roles; // a bit for each input that is there
layout(std140) uniform Settings {
    SETTINGS;
};

#define HAS(role) ((roles >> (role) & 1) != 0)
#define READ(role, x, y) texelFetch(inputs[role], ivec2(x, y), 0)
#define READ_ONE(role, x, y) READ(role, x, y)[0]
#define WIDTH_OF(role) textureSize(inputs[role], 0).x
#define HEIGHT_OF(role) textureSize(inputs[role], 0).y
// A bilinear sample with a clamped edge. Positions count from the centre of the first pixel.
#define SAMPLE(role, at) bilinear(inputs[role], ((at) + 0.5) / vec2(textureSize(inputs[role], 0)))

// Hides a loop's count from the compiler, to keep the loop rolled. Unrolled, a loop of many fetches
// issues them all at once, and takes so many registers that a GPU has no other work to hide their
// latency behind.
#define ROLLED(count) ((count) + min(roles, 0))
