/* The cost of matching a patch, which starts at `corner` in ONE and lies `vector` away in OTHER. */

#define PATCH_PIXELS FLOAT(PATCH_SIDE *PATCH_SIDE)
/* A patch tries up to this many vectors in one step. */
#define MAX_TRIED 11
#define NO_VECTOR vec2(1e9F, 0)

/* The sums over a patch that a Lucas-Kanade step needs. */
STRUCT(Slopes)
{
    float x, y, difference; /* the gradient's two parts, and OTHER less ONE */
    float xx, mixed, yy;
    vec2 pull; /* the gradient times the difference */
};

FUNCTION vec2 patch_corner(int column, int row)
{
    return vec2(column, row) * FLOAT(PATCH_STRIDE) - FLOAT(PATCH_SIDE - PATCH_STRIDE) / 2.0F;
}

/* Returns a patch's cost, from the sum of its differences and that of their squares. */
FUNCTION float cost_of(float sum, float squares)
{
    return sqrtf(max(squares - SHARED_DIFFERENCE * sum * sum / PATCH_PIXELS, 0.0F) / PATCH_PIXELS);
}

FUNCTION vec2 patch_centre(int column, int row)
{
    return patch_corner(column, row) + FLOAT(PATCH_SIDE - 1) / 2.0F;
}

FUNCTION vec2 from_coarse(vec2 at)
{
    return xy(coarse_at(at * 0.5F - 0.25F)) * 2.0F;
}

/* Returns the vector that the coarser level predicts for a patch. It decides where the picture does
 * not. */
FUNCTION vec2 predicted_at(vec2 centre)
{
    return HAS(COARSE) ? from_coarse(centre) : ZERO2;
}

/* Adds the prior to the cost of a vector that is `off` pixels from the predicted one. */
FUNCTION float with_prior(float cost, float off)
{
    return cost * (1.0F + PRIOR_SHARE * min(off, PRIOR_REACH)) +
           PRIOR_COST * min(off, 2.0F * PRIOR_REACH);
}
