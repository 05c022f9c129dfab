/* The list of all effects. */
#include "effects/effect.h"

#define EACH_EFFECT(X) \
    X(motion)          \
    X(zoom)            \
    X(spin)            \
    X(gaussian)        \
    X(lens)            \
    X(box)             \
    X(pad)             \
    X(shadow)          \
    X(over)            \
    X(accumulate)      \
    X(trail)           \
    X(velocity)        \
    X(camera)          \
    X(shake)           \
    X(frost)           \
    X(glass)           \
    X(displace)        \
    X(pixelate)        \
    X(sharpen)         \
    X(resize)          \
    X(crop)            \
    X(rotate)          \
    X(flip)

#define DECLARE(name) extern const struct effect effect_##name;
EACH_EFFECT(DECLARE)

#define LIST(name) &effect_##name,
const struct effect *const effects[] = {EACH_EFFECT(LIST)};
const int effect_count = COUNT_OF(effects);
