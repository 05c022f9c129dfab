/* Turns the patches' vectors into a dense flow, smooths it up to the picture's edges, and fills in
 * its occlusions. */

/* The two robust weights of `refine`: the inverse of the data term's, and that of one neighbour in
 * the smoothness term. */
#define INVERSE_DATA_WEIGHT(error, gradient) \
    ((NOISE_ERROR + (error) * (1.0F + OUTLIER_SLOPE * (error))) * ((gradient) + FLAT_GRADIENT))
#define SMOOTHNESS_WEIGHT(apart, contrast) \
    (SMOOTHNESS / (flow.reach * (SMOOTH_STEP + (apart)) * (1.0F + EDGE_SLOPE * (contrast))))

FUNCTION float difference_along(int x, int y, vec2 vector)
{
    return other_luma(vec2(x, y) + vector) - READ_ONE(ONE, x, y);
}

/* A patch's error at a pixel where the frames differ by that much along its vector, and the weight
 * that follows from it. */
#define PATCH_ERROR(patch_flow, difference) \
    (DENSE_NOISE + DENSE_PATCH * (patch_flow)[2] + (difference))
#define PATCH_WEIGHT(error) (1.0F / ((error) * (error) * (error)))

/* Returns the mean vector of 2x2 patches, and the sum of their squared distances from the first. */
FUNCTION vec4 mean_of_patches(int column, int row)
{
    vec2 sum = ZERO2, first = xy(CLAMPED(FLOW, column, row));
    float apart = 0.0F;
    for (int i = 0; i < 4; i++) {
        sum += xy(CLAMPED(FLOW, column + i % 2, row + i / 2));
        apart += square(xy(CLAMPED(FLOW, column + i % 2, row + i / 2)) - first);
    }
    return join(sum / 4.0F, vec2(apart, 0));
}

/* Returns the mean vector of the patches over a pixel, weighted by how well each suits it. */
FUNCTION vec4 densify(int x, int y)
{
    int column = (x + PATCH_STRIDE / 2) / PATCH_STRIDE - 1,
        row = (y + PATCH_STRIDE / 2) / PATCH_STRIDE - 1;
    vec4 mean = mean_of_patches(column, row);
    if (mean[2] < SAME_PATCHES)
        return join(xy(mean), ZERO2);
    vec2 sum = ZERO2;
    float weights = 0.0F;
    for (int i = 0; i < 4; i++) {
        vec4 patch_flow = CLAMPED(FLOW, column + i % 2, row + i / 2);
        float error = PATCH_ERROR(patch_flow, in_level(vec2(x, y) + xy(patch_flow))
                                                  ? fabsf(difference_along(x, y, xy(patch_flow)))
                                                  : DENSE_OUTSIDE);
        float weight = PATCH_WEIGHT(error);
        sum += xy(patch_flow) * weight;
        weights += weight;
    }
    return join(sum / weights, ZERO2);
}

/* Takes one Jacobi step toward the minimum of two robust terms: how the frames differ along the
 * flow, and how the flow differs from its neighbours flow.reach away. */
FUNCTION vec4 refine(int x, int y)
{
    vec2 vector = xy(READ(FLOW, x, y));
    float luma = READ_ONE(ONE, x, y), difference = difference_along(x, y, vector);
    vec2 gradient =
        vec2(LUMA(ONE, x + 1, y) - LUMA(ONE, x - 1, y), LUMA(ONE, x, y + 1) - LUMA(ONE, x, y - 1)) *
        0.5F;
    float error = fabsf(difference), xx = gradient[0] * gradient[0], yy = gradient[1] * gradient[1];
    float data_weight =
        in_level(vec2(x, y) + vector) ? 1.0F / INVERSE_DATA_WEIGHT(error, sqrtf(xx + yy)) : 0.0F;
    vec2 pull = gradient * (difference * -data_weight);
    float stiffness = 0.0F;
    for (int i = 0; i < 4; i++) {
        int column = x + INT(ring(i)[0] * flow.reach), row = y + INT(ring(i)[1] * flow.reach);
        vec2 apart = xy(CLAMPED(FLOW, column, row)) - vector;
        float weight = SMOOTHNESS_WEIGHT(norm(apart), fabsf(LUMA(ONE, column, row) - luma));
        pull += apart * weight;
        stiffness += weight;
    }
    vec2 change =
        solve((xx * data_weight + stiffness) * DAMPING, gradient[0] * gradient[1] * data_weight,
              (yy * data_weight + stiffness) * DAMPING, pull);
    return join(vector + change, vec2(error, 0));
}

/* The forward-backward check: returns how far the flow back misses a pixel, as a share of what is
 * allowed. */
FUNCTION float round_trip(int x, int y)
{
    vec2 vector = xy(CLAMPED(FLOW, x, y)), there = vec2(x, y) + vector;
    vec2 back = xy(CLAMPED(REVERSE, round_int(there[0]), round_int(there[1])));
    return in_level(there)
               ? norm(vector + back) /
                     ((flow.reach > 0.0F ? EXPOSED_SLACK : TRIP_SLACK) + TRIP_SHARE * norm(vector))
               : 2.0F;
}

/* Fills in a pixel that fails round_trip, and so is occluded in the other frame. It takes the
 * vectors of donors that pass, weighted by closeness and likeness. What is occluded is behind, so
 * unless flow.reach is 0, donors that move as the background does count for more. A pixel that
 * leaves the frame looks for donors among the first pixels that stay in it. */
FUNCTION vec4 fill(int x, int y)
{
    vec4 own = READ(FLOW, x, y), sum = own * 1e-6F;
    vec2 background = xy(READ(VERDICT, VERDICT_BACKGROUND, 0)) * flow.toward;
    float weights = 1e-6F, reach = FILL_FIRST_RING;
    if (round_trip(x, y) <= 1.0F)
        return own;
    vec2 at = vec2(x, y), there = at + (in_level(at + xy(own)) ? background : xy(own));
    vec2 inward = vec2(clampf(there[0], FILL_INSET, flow.width - 1.0F - FILL_INSET),
                       clampf(there[1], FILL_INSET, flow.height - 1.0F - FILL_INSET)) -
                  there;
    for (int i = 0; i < FILL_DONORS; i++) {
        vec2 step_by = ring(i % 8) * reach + (in_level(there) ? ZERO2 : inward);
        int column = x + round_int(step_by[0]), row = y + round_int(step_by[1]);
        if (in_level(vec2(column, row)) && round_trip(column, row) < DONOR_TRIP) {
            vec4 other = READ(FLOW, column, row);
            float weight =
                1.0F /
                to_the_fourth(FILL_NOISE + fabsf(READ_ONE(ONE, column, row) - READ_ONE(ONE, x, y)) +
                              FILL_FAR * reach + FILL_ERROR * other[2]);
            weight /= 1.0F + FILL_BEHIND * flow.reach * square(xy(other) - background);
            sum += other * weight;
            weights += weight;
        }
        reach *= i % 4 == 3 ? FILL_GROWTH : 1.0F;
    }
    return sum / weights;
}
