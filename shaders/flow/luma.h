/* Frames are matched by their luma, as the eye sees it. */

/* BT.601's weights give blue and red more say than BT.709's would. */
#define LUMA_OF(rgb) (0.299F * (rgb)[0] + 0.587F * (rgb)[1] + 0.114F * (rgb)[2])

FUNCTION float luma_of(vec4 colour)
{
    float luma = clampf(LUMA_OF(colour), 0.0F, BRIGHTEST_LUMA);
    return flow.linear > 0.0F ? sqrtf(luma) : luma;
}

/* For a pixel of a picture, or of its plane of luma. */
FUNCTION float luma_of_input(vec4 value)
{
    return flow.white > 0.0F ? (value[0] - flow.black) / (flow.white - flow.black) : luma_of(value);
}
