/* The luma by which frames are matched. It is roughly perceptual, even for frames in linear
 * light. */

/* These are BT.601's weights, which count blue and red for more than BT.709's would. */
#define LUMA_OF(rgb) (0.299F * (rgb)[0] + 0.587F * (rgb)[1] + 0.114F * (rgb)[2])

FUNCTION float luma_of(vec4 colour)
{
    float luma = clampf(LUMA_OF(colour), 0.0F, BRIGHTEST_LUMA);
    return flow.linear > 0.0F ? sqrtf(luma) : luma;
}

/* Returns the luma of a pixel of an RGB picture, or of a video's luma plane. */
FUNCTION float luma_of_input(vec4 value)
{
    return flow.white > 0.0F ? (value[0] - flow.black) / (flow.white - flow.black) : luma_of(value);
}
