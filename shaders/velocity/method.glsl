// The common start of the velocity blur's shaders: its settings, inputs and basic helpers.

#include "dialect.glsl"
#include "maths.h"
#include "velocity/settings.h"
#include "velocity/layout.h"
#include "velocity/tuning.h"

#define SETTINGS Velocity velocity
#define INPUTS PEELED
#include "inputs.glsl"
#include "velocity/motion.h"
#include "velocity/camera.h"
#include "velocity/surface.h"
