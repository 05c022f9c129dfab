/* What a step of estimating motion is told. All are floats, so that a shader can take them as they
 * are. */

STRUCT(Flow)
{
    float width, height; /* of the level */
    float reach;         /* how far the step looks, in its pixels */
    float time;          /* at which a flow's pixels lie, from 0 for ONE to 1 for OTHER */
    float scale;         /* from the level's pixels to the frame's */
    float linear;        /* 1 if the frames hold light */
    float bright;        /* 1 if they may pass 1, or fall below 0 */
    float side;          /* -1 if OTHER is the earlier frame, and 1 if it is the later one */
    float toward; /* what FLOW has to be multiplied by to lead to OTHER: 1, or for a map `side` */
    float three_frames; /* 1 if REVERSE leads from ONE to the next frame, and not back from OTHER */
    float open, close;  /* of the shutter, in frames */
    float black, white; /* the codes of a plane of luma; both are 0 where luma is made from RGB */
};
