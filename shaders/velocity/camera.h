/* What probes.h finds out about the whole frame. */

STRUCT(Camera)
{
    /* Each holds two terms for a, and the same two for b. */
    vec4 shift, roll_and_zoom, perspective;
    vec2 background; /* the vector of the background */
    float noise;     /* in pixels */
    vec2 cuts;       /* 1 if there is one before this frame, and likewise after it */
};

FUNCTION Camera read_camera(void)
{
    Camera camera;
    camera.shift = READ(CAMERA, 0, 0);
    camera.roll_and_zoom = READ(CAMERA, 1, 0);
    camera.perspective = READ(CAMERA, 2, 0);
    camera.cuts = xy(READ(CAMERA, CUTS_TEXEL, 0));
    camera.background = zw(READ(CAMERA, CUTS_TEXEL, 0));
    camera.noise = READ(CAMERA, 4, 0)[0];
    return camera;
}

FUNCTION bool can_use(Camera camera, int frame)
{
    return has_frame(frame) && (frame < 0 ? camera.cuts[0] : camera.cuts[1]) == 0.0F;
}

/* From -1 to 1 along the longer side. */
FUNCTION vec2 from_middle(vec2 at)
{
    vec2 size = vec2(velocity.width, velocity.height);
    return (at * 2.0F + 1.0F - size) / max_norm(size);
}

/* How the camera's turn alone moves this pixel, as it would a point infinitely far away. */
FUNCTION vec4 sky_motion(Camera camera, vec2 at)
{
    vec2 p = from_middle(at), turned = vec2(-p[1], p[0]);
    vec4 terms = camera.roll_and_zoom;
    return camera.shift +
           join(turned * terms[0] + p * (terms[1] + dot2(xy(camera.perspective), p)),
                turned * terms[2] + p * (terms[3] + dot2(zw(camera.perspective), p)));
}

/* Of a pixel of the current frame, or of the nearest one. */
FUNCTION vec4 motion_at(Camera camera, int x, int y)
{
    int column = clamp_column(x), row = clamp_row(y);
    vec4 motion = stored_motion(READ(MAP, column, row), velocity.two_way);
    bool follows = velocity.sky_follows > 0.0F && is_sky(nearness_at(column, row)) &&
                   norm(xy(motion)) <= STILL_SKY_NOISE * camera.noise;
    return follows ? sky_motion(camera, vec2(column, row)) : motion;
}

/* The same, of a neighbouring frame that has a map. Its depth is not known. */
FUNCTION vec4 seen_motion(Camera camera, int frame, vec2 at)
{
    vec4 seen = neighbour_motion(frame, at);
    return velocity.sky_follows > 0.0F && dot4(seen, seen) == 0.0F ? sky_motion(camera, at) : seen;
}
