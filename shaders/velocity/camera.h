/* Reads the camera record, which probes.h writes, and each pixel's motion with the sky following
 * the camera. motion.h defines the terms a and b. */

STRUCT(Camera)
{
    /* The camera's turn as a polynomial in position. Each member holds two coefficients of a, and
     * then the same two of b. */
    vec4 shift, roll_and_zoom, perspective;
    vec2 background; /* the background's vector */
    float noise;     /* the map's noise, in pixels */
    vec2 cuts;       /* 1 if there is a cut before this frame, and likewise after it */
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

/* Returns a position relative to the frame's centre, from -1 to 1 along the longer side. */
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

/* Returns the motion of a pixel of the current frame, clamped to the frame. With sky=follow, a sky
 * pixel that has no vector gets the camera's turn. */
FUNCTION vec4 motion_at(Camera camera, int x, int y)
{
    int column = clamp_column(x), row = clamp_row(y);
    vec4 motion = stored_motion(READ(MAP, column, row), velocity.two_way);
    bool follows = velocity.sky_follows > 0.0F && is_sky(nearness_at(column, row)) &&
                   norm(xy(motion)) <= STILL_SKY_NOISE * camera.noise;
    return follows ? sky_motion(camera, vec2(column, row)) : motion;
}

/* Returns the motion at a point of a neighbouring frame that has a map. That frame has no depth, so
 * with sky=follow every zero vector counts as sky. */
FUNCTION vec4 seen_motion(Camera camera, int frame, vec2 at)
{
    vec4 seen = neighbour_motion(frame, at);
    return velocity.sky_follows > 0.0F && dot4(seen, seen) == 0.0F ? sky_motion(camera, at) : seen;
}
