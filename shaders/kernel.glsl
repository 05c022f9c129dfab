// The start of a kernel: a compute shader whose workgroups each write one record or one block of
// pixels. A kernel defines INVOCATIONS, a power of two, before this file, and `run` after it.
// daemon/plan/glsl.h has the same names for the CPU, where a workgroup is one invocation.

layout(local_size_x = INVOCATIONS) in;

#ifdef PLANES
layout(binding = 0, TARGET_FORMAT) writeonly uniform highp image2DArray target;
#define WRITE_PLANE(at, plane, value) imageStore(target, ivec3(at, plane), FOR_TARGET(value))
#elif defined WORDS
layout(binding = 0, TARGET_FORMAT) writeonly uniform highp uimage2D target;
#else
layout(binding = 0, TARGET_FORMAT) writeonly uniform highp image2D target;
#endif
#define WRITE(x, y, value) imageStore(target, ivec2(x, y), FOR_TARGET(value))

// The first workgroup to run, and the one past the last.
uniform ivec4 viewport;

#define INVOCATION int(gl_LocalInvocationIndex)
#define IN_PARALLEL(i, count) for (int i = INVOCATION; i < (count); i += INVOCATIONS)
#define SHARED shared
#define lowest_bit findLSB

// All invocations of a workgroup have to reach each of the functions below together.

void group_sync()
{
    memoryBarrierShared();
    barrier();
}

shared vec4 group_partials[INVOCATIONS];

#define GROUP_REDUCTION(name, combined)                                               \
    vec4 name(vec4 a)                                                                 \
    {                                                                                 \
        group_partials[INVOCATION] = a;                                               \
        group_sync();                                                                 \
        for (int apart = INVOCATIONS / 2; apart > 0; apart /= 2) {                    \
            if (INVOCATION < apart) {                                                 \
                vec4 b = group_partials[INVOCATION + apart];                          \
                group_partials[INVOCATION] = a = combined;                            \
            }                                                                         \
            group_sync();                                                             \
        }                                                                             \
        a = group_partials[0];                                                        \
        group_sync();                                                                 \
        return a;                                                                     \
    }

GROUP_REDUCTION(group_sum, a + b)
// Returns the union of bounds: the lowest of the first two numbers, and the highest of the others.
GROUP_REDUCTION(group_bounds, vec4(min(a.xy, b.xy), max(a.zw, b.zw)))
// Returns the vector whose first number is lowest. Its second number breaks ties.
GROUP_REDUCTION(group_min, b.x < a.x || (b.x == a.x && b.y < a.y) ? b : a)

shared int group_bits;

int group_or(int bits)
{
    if (INVOCATION == 0)
        group_bits = 0;
    group_sync();
    if (bits != 0)
        atomicOr(group_bits, bits);
    group_sync();
    bits = group_bits;
    group_sync();
    return bits;
}

void run(ivec2 group);

void main()
{
    ivec2 group = viewport.xy + ivec2(gl_WorkGroupID.xy);
    if (group.x < viewport.z)
        run(group);
}
