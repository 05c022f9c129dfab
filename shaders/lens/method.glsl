// The common start of the lens blur's shaders: its settings, inputs and basic helpers.

#include "dialect.glsl"
#include "maths.h"
#include "lens/settings.h"
#include "lens/layout.h"
#include "lens/tuning.h"

#define SETTINGS Lens lens
#define INPUTS SURFACES
#include "inputs.glsl"
#include "lens/scene.h"
#include "lens/octaves.h"
