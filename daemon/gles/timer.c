/* Times the GPU with GL_EXT_disjoint_timer_query. */
#include "gles/timer.h"

#include <GLES2/gl2ext.h>

void gl_timer_finish(struct gl_timer *timer)
{
    glDeleteQueries(timer->count, timer->queries);
    timer->count = 0;
}

/* Adds up the queries. Each covers one piece of work, far less than the four seconds that 32 bits
 * hold. */
static void collect(struct gl_timer *timer)
{
    for (int i = 0; i < timer->count; i++) {
        GLuint nanoseconds = 0;
        glGetQueryObjectuiv(timer->queries[i], GL_QUERY_RESULT, &nanoseconds);
        timer->earlier += nanoseconds;
    }
    gl_timer_finish(timer);
}

void gl_timer_start(struct gl_timer *timer)
{
    if (!timer->available || timer->is_running)
        return;
    timer->is_running = true;
    if (timer->count == TIMER_QUERIES)
        collect(timer);
    glGenQueries(1, &timer->queries[timer->count]);
    glBeginQuery(GL_TIME_ELAPSED_EXT, timer->queries[timer->count++]);
}

void gl_timer_stop(struct gl_timer *timer)
{
    if (timer->is_running)
        glEndQuery(GL_TIME_ELAPSED_EXT);
    timer->is_running = false;
}

uint64_t gl_timer_read(struct gl_timer *timer)
{
    GLint disturbed = 0;
    collect(timer);
    if (timer->available)
        glGetIntegerv(GL_GPU_DISJOINT_EXT, &disturbed);
    return disturbed ? 0 : timer->earlier;
}
