// What GLSL needs to take the files that end in .h. daemon/plan/glsl.h is the other half.

#define FLOAT float
#define INT int
#define FUNCTION
#define STRUCT(name) struct name
#define min4 min
#define max4 max
#define dot2 dot
#define dot4 dot
#define fabsf abs
#define floorf floor
#define ceilf ceil
#define sqrtf sqrt
#define logf log
#define expf exp
#define sinf sin
#define cosf cos
#define atan2f atan
