// Lets GLSL compile the .h files, which are shared with C. daemon/plan/glsl.h does the same for C.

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
