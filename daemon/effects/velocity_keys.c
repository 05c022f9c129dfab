/* The table of velocity's keys, and each engine's defaults. */
#include "effects/velocity_keys.h"

static const char *const qualities[] = {
    [QUALITY_FAST] = "fast", [QUALITY_NORMAL] = "normal", [QUALITY_BEST] = "best", NULL};
static const char *const shows[] = {[SHOW_PICTURE] = "picture",
                                    [SHOW_VECTORS] = "vectors",
                                    [SHOW_WHEEL] = "wheel",
                                    [SHOW_PAIR] = "pair",
                                    NULL};
static const char *const overlays[] = {[OVERLAYS_FIND] = "find", [OVERLAYS_NONE] = "none", NULL};
static const char *const engines[] = {[ENGINE_NONE] = "none",
                                      [ENGINE_BLENDER] = "blender",
                                      [ENGINE_UNITY] = "unity",
                                      [ENGINE_GODOT] = "godot",
                                      [ENGINE_THREE] = "three",
                                      [ENGINE_UNREAL] = "unreal",
                                      NULL};
static const char *const skies[] = {[SKY_STILL] = "still", [SKY_FOLLOW] = "follow", NULL};
static const char *const lookaheads[] = {
    [LOOKAHEAD_NO] = "no", [LOOKAHEAD_YES] = "yes", [LOOKAHEAD_END] = "end", NULL};
static const char *const units[] = {[UNITS_PIXELS] = "pixels", [UNITS_UV] = "uv", NULL};
static const char *const orders[] = {[NEARER_LESS] = "less", [NEARER_MORE] = "more", NULL};
static const char *const methods[] = {[EXPOSES] = "expose", [SMEARS] = "smear", NULL};

const struct parameter velocity_parameters[VELOCITY_KEYS] = {
    [KEY_MAP] = {.name = "map",
                 .pass = "Vector",
                 .type = PARAMETER_IMAGE,
                 .data = true,
                 .help = "The map says how far each pixel has moved since the previous frame: a "
                         ".flo file, floats, or an image with x in red and y in green. With "
                         "engine=blender it defaults to the input's Vector pass."},
    [KEY_DEPTH] = {.name = "depth",
                   .pass = "Depth",
                   .type = PARAMETER_IMAGE,
                   .data = true,
                   .help = "The first channel holds each pixel's depth. Only the order of depths "
                           "matters, except to sky=follow."},
    [KEY_PREVIOUS] =
        {.name = "previous",
         .frame = -1,
         .type = PARAMETER_IMAGE,
         .help = "The previous frame shows what lies behind moving things. A stream keeps it by "
                 "itself."},
    [KEY_PREVIOUS_MAP] = {.name = "previous-map",
                          .frame = -1,
                          .of = "map",
                          .pass = "Vector",
                          .type = PARAMETER_IMAGE,
                          .data = true,
                          .help =
                              "The previous frame's own map helps where three surfaces overlap."},
    [KEY_NEXT] = {.name = "next",
                  .frame = 1,
                  .type = PARAMETER_IMAGE,
                  .help = "The next frame shows more of what lies behind moving things."},
    [KEY_NEXT_MAP] = {.name = "next-map",
                      .frame = 1,
                      .of = "map",
                      .pass = "Vector",
                      .type = PARAMETER_IMAGE,
                      .data = true,
                      .help = "The next frame's own map makes the paths curves."},
    [SHUTTER] = {.name = "shutter",
                 .type = PARAMETER_NUMBER,
                 .unit = "frames",
                 .max = 8,
                 .useful = 2,
                 .fallback = 1,
                 .help = "The shutter is open this long. 0.5 is film's 180 degrees."},
    [PHASE] = {.name = "phase",
               .type = PARAMETER_NUMBER,
               .min = -1,
               .max = 0,
               .fallback = -1,
               .help = "Phase places the exposure: -1 ends at this frame, -0.5 is centred on it."},
    [AT] = {.name = "at",
            .type = PARAMETER_NUMBER,
            .unit = "frames",
            .min = -8,
            .max = 8,
            .useful = 1,
            .optional = true,
            .help = "The result is the sharp frame at this time instead, or with shutter an "
                    "exposure around it. The previous frame is at -1."},
    [SCALE] = {.name = "scale",
               .type = PARAMETER_NUMBER,
               .min = -1e6,
               .max = 1e6,
               .useful = 4,
               .fallback = 1,
               .help = "Every vector is multiplied by this. An image's vectors run from -1 to 1 "
                       "before that."},
    [SCALE_Y] = {.name = "scale-y",
                 .type = PARAMETER_NUMBER,
                 .min = -1e6,
                 .max = 1e6,
                 .useful = 4,
                 .fallback = 1,
                 .help = "Each vector's y is also multiplied by this: -1 suits a map whose y "
                         "points up."},
    [UNITS] = {.name = "units",
               .type = PARAMETER_CHOICE,
               .choices = units,
               .help = "With uv, vectors are fractions of the picture's size."},
    [NEARER] = {.name = "nearer",
                .type = PARAMETER_CHOICE,
                .choices = orders,
                .help = "With less, a smaller depth is nearer. A reversed depth buffer needs "
                        "more."},
    [METHOD] = {.name = "method",
                .type = PARAMETER_CHOICE,
                .choices = methods,
                .help = "expose rebuilds the scene through the exposure. smear averages each pixel "
                        "along its own vector, and uses only the map."},
    [ENGINE] =
        {.name = "engine",
         .type = PARAMETER_CHOICE,
         .choices = engines,
         .help = "The engine sets the units, signs and depth order, unless their keys are given. "
                 "blender also centres the shutter. blender and unreal read each EXR's own "
                 "vectors and depth."},
    [SKY] = {.name = "sky",
             .type = PARAMETER_CHOICE,
             .choices = skies,
             .help = "With follow, pixels where nothing was hit and the vector is zero move as "
                     "the camera turns. That is the default for blender, godot and three."},
    [LOOKAHEAD] = {.name = "lookahead",
                   .type = PARAMETER_CHOICE,
                   .choices = lookaheads,
                   .help = "With yes, a stream answers each frame with the one before it, and "
                           "uses the new one as next. end gives the last frame, and ignores the "
                           "input."},
    [QUALITY] = {.name = "quality",
                 .type = PARAMETER_CHOICE,
                 .choices = qualities,
                 .fallback = QUALITY_NORMAL,
                 .help = "With a map, fast trusts the vectors alone, and the others also blur thin "
                         "things, and what the neighbouring frames show to move otherwise: "
                         "shadows, reflections and sparks. With no map, motion is estimated in a "
                         "picture of up to 0.04, 0.33 or 2.2 megapixels."},
    [SHOW] = {.name = "show",
              .type = PARAMETER_CHOICE,
              .choices = shows,
              .help = "vectors gives the estimated map instead, for a float output, and wheel "
                      "shows it on a colour wheel. pair gives the motion both ways between this "
                      "frame and one neighbour, at the size at which it was estimated."},
    [REST] = {.name = "rest",
              .type = PARAMETER_NUMBER,
              .min = -1e6,
              .max = 1e6,
              .useful = 1,
              .help = "In a map of floats this value, such as 0.5, means no motion. In an 8- or "
                      "16-bit image the middle value always does."},
    [KEY_PREVIOUS_PAIR] = {.name = "previous-pair",
                           .type = PARAMETER_IMAGE,
                           .data = true,
                           .help = "Give the result of show=pair for the previous frame and this "
                                   "one, so that their motion is not estimated again."},
    [KEY_NEXT_PAIR] = {.name = "next-pair",
                       .type = PARAMETER_IMAGE,
                       .data = true,
                       .help = "Give the result of show=pair for this frame and the next."},
    [KEY_OUTER_PAIR] =
        {.name = "outer-pair",
         .type = PARAMETER_IMAGE,
         .data = true,
         .help = "Give the result of show=pair for the neighbour on the side of at, and the "
                 "frame beyond it. With all three pairs, an in-between frame follows curved "
                 "paths."},
    [OVERLAYS] =
        {.name = "overlays",
         .type = PARAMETER_CHOICE,
         .choices = overlays,
         .help =
             "With no map, find keeps sharp whatever stands still in front of a "
             "moving scene, such as a crosshair or a subtitle. With a mask the default is none."},
};

/* What an engine's keys default to, where that is not what the table says. */
const struct choice_default velocity_conventions[CONVENTIONS] = {
    {ENGINE_BLENDER, SCALE, -1},         {ENGINE_BLENDER, SCALE_Y, -1},
    {ENGINE_BLENDER, PHASE, -0.5},       {ENGINE_BLENDER, SKY, SKY_FOLLOW},
    {ENGINE_UNITY, UNITS, UNITS_UV},     {ENGINE_UNITY, SCALE_Y, -1},
    {ENGINE_UNITY, NEARER, NEARER_MORE}, {ENGINE_GODOT, UNITS, UNITS_UV},
    {ENGINE_GODOT, SCALE, -1},           {ENGINE_GODOT, NEARER, NEARER_MORE},
    {ENGINE_GODOT, SKY, SKY_FOLLOW},     {ENGINE_THREE, UNITS, UNITS_UV},
    {ENGINE_THREE, SCALE, 0.5},          {ENGINE_THREE, SCALE_Y, -1},
    {ENGINE_THREE, SKY, SKY_FOLLOW},     {ENGINE_UNREAL, UNITS, UNITS_UV},
    {ENGINE_UNREAL, SCALE_Y, -1},        {ENGINE_UNREAL, REST, 0.5},
};
