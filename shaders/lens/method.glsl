// The start of each of the lens blur's shaders.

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
