// The start of each of the shaders that estimate motion.

#include "dialect.glsl"
#include "maths.h"
#include "flow/settings.h"
#include "flow/layout.h"

#define SETTINGS Flow flow
#define INPUTS FLOW_INPUTS
#include "inputs.glsl"

#define SAMPLER(name, role) vec4 name(vec2 at) { return SAMPLE(role, at); }
#include "flow/sampling.h"
#include "flow/pyramid.h"
#include "flow/bars.h"
#include "flow/compare.h"
