/* The pictures that are matched: as the eye sees them, at ever smaller sizes. */

FUNCTION vec4 features(vec4 colour)
{
    for (int c = 0; c < 3; c++) {
        float value = within(colour[c], 0.0F, 2.0F);
        colour[c] = flow.linear > 0.0F ? sqrtf(value) : value;
    }
    colour[3] = 0.0F;
    return colour;
}
