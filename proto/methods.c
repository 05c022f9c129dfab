/* The name and the example chain of each method. */
#include "proto/methods.h"

#define FRAMES "map=@map,depth=@depth,previous=@previous,next=@next"

const struct method_info method_infos[METHODS] = {
    [METHOD_TRANSFER] = {.name = "moving pixels", .example = ""},
    [METHOD_MIX] = {.name = "mixing",
                    .example = "over:image=@previous,region=10%/10%/80%/80%,corner=16"},
    [METHOD_COLOUR] = {.name = "colouring",
                       .example = "frost:sigma=0,saturation=1.6,vibrancy=0.2,tint=ffffff30"},
    [METHOD_FILTER] = {.name = "separable filtering", .example = "gaussian:sigma=8"},
    [METHOD_TAPS] = {.name = "path blur", .example = "motion:length=32,angle=30 zoom:amount=0.1"},
    [METHOD_LAYERS] = {.name = "velocity blur",
                       .example = "velocity:phase=-0.5,quality=fast," FRAMES},
    [METHOD_RESIDUAL] = {.name = "what the vectors miss",
                         .example = "velocity:phase=-0.5,scale=0.6," FRAMES},
    [METHOD_INSTANT] = {.name = "in-betweens from a map", .example = "velocity:at=-0.5," FRAMES},
    [METHOD_SMEAR] = {.name = "smearing", .example = "velocity:method=smear,map=@map"},
    [METHOD_ENLARGING] = {.name = "enlarging vectors",
                          .example = "velocity:method=smear,map=@small,scale=2"},
    [METHOD_ESTIMATION] = {.name = "motion estimation",
                           .example = "velocity:phase=-0.5,previous=@previous,next=@next"},
    [METHOD_IN_BETWEEN] = {.name = "estimated in-betweens",
                           .example = "velocity:at=-0.5,previous=@previous"},
    [METHOD_DEPTH_OF_FIELD] = {.name = "depth of field",
                               .example = "lens:radius=16,focus=3,depth=@depth"},
    [METHOD_HIGHLIGHTS] = {.name = "highlights", .example = "lens:radius=3,highlights=1"},
    [METHOD_MAP_FITTING] = {.name = "fitting small maps",
                            .example = "gaussian:sigma=8,mask=@small"},
    [METHOD_YUV] = {.name = "YUV and HDR", .example = "gaussian:sigma=1", .is_yuv = true},
    [METHOD_DISPLACEMENT] = {.name = "displacement and glass",
                             .example =
                                 "displace:map=@map,scale=0.2 "
                                 "glass:sigma=2,dispersion=0.2,region=10%/10%/80%/80%,corner=16 "
                                 "glass:sigma=2,bevel=6,thickness=4,mask=@previous"},
};
