/* Sums over every other row of a patch, which starts at `corner` in ONE and lies `vector` away in
 * OTHER. */

/* How much of a difference that a whole patch shares, as in a fade, does not count. */
#define SHARED_DIFFERENCE 0.85F

/* A patch's cost is the root mean square of its differences. Each pixel by which its vector is off
 * the usual one, up to the reach, adds this share of the cost, and up to twice the reach this much.
 */
#define PRIOR_SHARE 0.04F
#define PRIOR_COST 0.0014F
#define PRIOR_REACH 4.0F
/* A vector from the window has to cost less than this share of the guess, or it fits by chance. */
#define WINDOW_MARGIN 0.8F

/* A patch tries up to this many vectors, but none within this many pixels of an earlier one. */
#define MOST_TRIED 11
#define SAME_VECTOR 0.5F
#define NO_VECTOR vec2(1e9F, 0)

STRUCT(Slopes)
{
    vec4 x, y, difference; /* the gradient's two parts, and the other frame less this one */
    float xx, mixed, yy;
    vec2 pull; /* the gradient times the difference */
};

FUNCTION vec2 patch_corner(int column, int row)
{
    return vec2(column, row) * FLOAT(PATCH_STRIDE) - FLOAT(PATCH_SIDE - PATCH_STRIDE) / 2.0F;
}

FUNCTION float cost_of(vec4 sum, float squares)
{
    float count = FLOAT(PATCH_SIDE * PATCH_SIDE) / 2.0F;
    return sqrtf(
        most(squares / count - SHARED_DIFFERENCE * dot4(sum, sum) / (count * count), 0.0F));
}

FUNCTION vec2 patch_centre(int column, int row)
{
    return patch_corner(column, row) + FLOAT(PATCH_SIDE - 1) / 2.0F;
}

FUNCTION vec2 from_coarse(vec2 at)
{
    return xy(coarse_at(at * 0.5F - 0.25F)) * 2.0F;
}

/* The vector that a patch is expected to have. It decides where the picture does not. */
FUNCTION vec2 usual_at(vec2 centre)
{
    return HAS(COARSE) ? from_coarse(centre) : ZERO2;
}

/* The cost of a vector that is `off` pixels from the usual one. */
FUNCTION float with_prior(float cost, float off)
{
    return cost * (1.0F + PRIOR_SHARE * least(off, PRIOR_REACH)) +
           PRIOR_COST * least(off, 2.0F * PRIOR_REACH);
}
