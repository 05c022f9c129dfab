// The common start of the shaders that estimate motion: their settings, inputs and basic helpers.

#include "dialect.glsl"
#include "maths.h"
#include "flow/settings.h"
#include "flow/layout.h"
#include "flow/tuning.h"

#define SETTINGS Flow flow
#define INPUTS FLOW_INPUTS
#include "inputs.glsl"

#define SAMPLER(name, role) vec4 name(vec2 at) { return SAMPLE(role, at); }
#define LUMA_SAMPLER(name, role) float name(vec2 at) { return SAMPLE(role, at)[0]; }
#include "flow/sampling.h"
#include "flow/luma.h"
#include "flow/bars.h"
#include "flow/compare.h"
