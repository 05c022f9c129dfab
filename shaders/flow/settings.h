/* The settings of a step of estimating motion. All are floats, so that a shader can take the struct
 * as a uniform block. */

STRUCT(Flow)
{
    float width, height; /* the size of the level */
    float reach;         /* how far the step looks; some steps give it another meaning */
    float time;          /* the in-between frame's time, from 0 at ONE to 1 at OTHER */
    float scale;         /* from the level's pixels to the frame's */
    float linear;        /* 1 if the frames are in linear light */
    float bright;        /* 1 if colours may pass 1, or fall below 0 */
    float side;          /* -1 if OTHER is the earlier frame, and 1 if it is the later one */
    float toward; /* the factor that makes FLOW lead to OTHER: 1, or `side` for a merged map */
    float three_frames; /* 1 if REVERSE leads from ONE to the next frame, and not back from OTHER */
    float open, close;  /* the shutter's times, in frames */
    float black, white; /* the codes of a plane of luma; both are 0 where luma is made from RGB */
};
