#include "proto/methods.h"

#define FRAMES "map=@map,depth=@depth,previous=@previous,next=@next"

const struct method_info method_infos[METHODS] = {
    [METHOD_TRANSFER] = {"moving pixels", ""},
    [METHOD_MIX] = {"mixing", "over:image=@previous,region=10%/10%/80%/80%,corner=16"},
    [METHOD_COLOUR] = {"colouring", "frost:sigma=0,saturation=1.6,tint=ffffff30"},
    [METHOD_FILTER] = {"separable filtering", "gaussian:sigma=8"},
    [METHOD_TAPS] = {"path blur", "motion:length=32,angle=30 zoom:amount=0.1"},
    [METHOD_LAYERS] = {"velocity blur", "velocity:phase=-0.5,quality=fast," FRAMES},
    [METHOD_RESIDUAL] = {"what the vectors miss", "velocity:phase=-0.5,scale=0.6," FRAMES},
    [METHOD_INSTANT] = {"in-betweens from a map", "velocity:at=-0.5," FRAMES},
    [METHOD_SMEAR] = {"smearing", "velocity:method=smear,map=@map"},
    [METHOD_ENLARGING] = {"enlarging vectors", "velocity:method=smear,map=@small,scale=2"},
    [METHOD_ESTIMATION] = {"motion estimation",
                           "velocity:phase=-0.5,previous=@previous,next=@next"},
    [METHOD_IN_BETWEEN] = {"estimated in-betweens", "velocity:at=-0.5,previous=@previous"},
    [METHOD_DEPTH_OF_FIELD] = {"depth of field", "lens:radius=16,focus=3,depth=@depth"},
    [METHOD_HIGHLIGHTS] = {"highlights", "lens:radius=3,highlights=1"},
    [METHOD_MAP_FITTING] = {"fitting small maps", "gaussian:sigma=8,mask=@small"},
    [METHOD_YUV] = {"YUV and HDR", "gaussian:sigma=1", .is_yuv = true},
};
