/* Finds overlays: pixels that stay as they are, though the motion around them would have changed
 * them. ONE, OTHER and THIRD are the frames' luma at full size. */

/* Returns the scene's motion around a square of cells, in the frame's pixels: the median over a
 * ring, if most of the ring moves. Otherwise, as inside a large overlay, it is the background's. */
FUNCTION vec4 surround(int column, int row)
{
    vec2 centre =
        to_level((vec2(column, row) + 0.5F) * FLOAT(SURROUND_CELLS * OVERLAY_SIDE) - 0.5F);
    vec2 nearby[9];
    float moving = 0.0F;
    for (int i = 0; i < 9; i++) {
        vec2 spot =
            centre + (i < 8 ? ring(i) * (SURROUND_REACH * (flow.width + flow.height)) : ZERO2);
        nearby[i] = xy(flow_at(spot)) * (flow.toward * flow.scale);
        moving += FLOAT(i < 8 && norm(nearby[i]) >= SURROUND_SPEED);
    }
    vec2 vector = median_of(nearby);
    if (moving < SURROUND_MOVING || norm(vector) < SURROUND_SPEED)
        vector = xy(READ(VERDICT, VERDICT_BACKGROUND, 0)) * (flow.side * flow.scale);
    return join(norm(vector) < SURROUND_SPEED ? ZERO2 : vector, ZERO2);
}

/* Returns 1 for each of OTHER and THIRD that is of the same scene, and is no repeated frame. */
FUNCTION vec2 usable_neighbours(void)
{
    vec4 verdict = READ(VERDICT, VERDICT_LOST, 0);
    return vec2(verdict[0] + verdict[2] == 0.0F, HAS(THIRD) && verdict[1] + verdict[3] == 0.0F);
}

/* The executor defines these three, for the cell with that corner. shaders/flow/cells.glsl explains
 * them. */
FUNCTION bool has_edge(int left, int top);
FUNCTION vec4 cell_sums(int left, int top, int across, int down);
FUNCTION vec4 still_pixels(int left, int top, vec2 vector);

/* A stroke's contrast is tested at four offsets: the scene's motion, half of that, and two close
 * by. */
#define STROKE_STEPS 4
#define STROKE_ALLOWANCE(contrast) (OVERLAY_NOISE + STROKE_CHANGE * (contrast))

FUNCTION vec2 stroke_step(int index, vec2 vector)
{
    return index < 2 ? vector / FLOAT(index + 1) : ring(index) * STROKE_REACH;
}

/* Returns the evidence of an overlay, from 0 to 1, given the sums of some pixels' changes and of
 * their contrasts. Pixels that match by chance come close to the change that is allowed, and those
 * of an overlay stay far below it. */
FUNCTION float evidence_of(vec2 sums, float min_contrast, float allowed_change)
{
    float margin = 1.0F - sums[0] / (allowed_change * max(sums[1], min_contrast));
    return sums[1] > min_contrast && margin > 0.0F ? margin * margin : 0.0F;
}

/* Returns the scene's motion around a cell, which `surround` left in GRID, and the evidence that
 * the cell holds some overlay. The test uses FLOW's own vector unless that stands still, as an
 * overlay may have made it. */
FUNCTION vec4 vote(int column, int row)
{
    vec2 vector = xy(READ(GRID, column / SURROUND_CELLS, row / SURROUND_CELLS));
    if (square(vector) == 0.0F || square(usable_neighbours()) == 0.0F ||
        !has_edge(column * OVERLAY_SIDE, row * OVERLAY_SIDE))
        return ZERO4;
    vec2 own = xy(flow_at(to_level((vec2(column, row) + 0.5F) * FLOAT(OVERLAY_SIDE) - 0.5F))) *
               (flow.toward * flow.scale);
    own = norm(own) < SURROUND_SPEED ? vector : own;
    vec4 sums =
        cell_sums(column * OVERLAY_SIDE, row * OVERLAY_SIDE, round_int(own[0]), round_int(own[1]));
    return join(vector, vec2(max(evidence_of(xy(sums), OVERLAY_EVIDENCE, OVERLAY_CHANGE),
                                 evidence_of(zw(sums), SOLID_EVIDENCE, SOLID_CHANGE)),
                             0));
}

/* Adds the eight bits of row `y` to a cell's packed bits. */
FUNCTION vec4 with_row(vec4 bits, int y, int row_bits)
{
    return bits +
           vec4(y / 2 == 0, y / 2 == 1, y / 2 == 2, y / 2 == 3) * FLOAT(row_bits << y % 2 * 8);
}

/* Returns the bits of the still pixels, in a cell that holds some overlay or lies near one that
 * does. GRID holds the votes. */
FUNCTION vec4 mark(int column, int row)
{
    vec4 voted = ZERO4;
    for (int down = -1; down <= 1; down++) {
        for (int across = -MARK_COLUMNS; across <= MARK_COLUMNS; across++) {
            vec4 other = CLAMPED(GRID, column + across, row + down);
            voted = other[2] > 0.0F ? other : voted;
        }
    }
    /* With only one usable neighbour, a weak vote counts only together with others nearby. */
    float evidence = square(usable_neighbours()) > 1.0F && voted[2] > 0.0F ? ENDLESS : 0.0F;
    int side = 2 * COMPANY_CELLS + 1;
    for (int i = 0; voted[2] > 0.0F && evidence <= MARK_EVIDENCE && i < ROLLED(side * side); i++)
        evidence +=
            CLAMPED(GRID, column + i % side - COMPANY_CELLS, row + i / side - COMPANY_CELLS)[2];
    bool is_inside = in_bounds(to_level((vec2(column, row) + 0.5F) * FLOAT(OVERLAY_SIDE)), 0.0F);
    return evidence > MARK_EVIDENCE && is_inside
               ? still_pixels(column * OVERLAY_SIDE, row * OVERLAY_SIDE, xy(voted))
               : ZERO4;
}

/* Returns the 24 bits of one row of pixels across three cells. */
FUNCTION int wide_row(int column, int y)
{
    return overlay_row(column - 1, y) | overlay_row(column, y) << 8 |
           overlay_row(column + 1, y) << 16;
}

FUNCTION int widened(int bits)
{
    return bits | bits << 1 | bits >> 1;
}

/* Drops each mark that stands alone, and gives the others a rim of one pixel, which holds their
 * anti-aliasing and their chroma. */
FUNCTION vec4 grow(int column, int row)
{
    bool is_near = false;
    for (int i = 0; i < 9; i++)
        is_near = is_near || has_overlay(column + i % 3 - 1, row + i / 3 - 1);
    vec4 bits = ZERO4;
    int above = 0, own = 0, kept_above = 0, kept_own = 0;
    for (int y = -3; is_near && y <= ROLLED(OVERLAY_SIDE); y++) {
        int below = wide_row(column, row * OVERLAY_SIDE + y + 1);
        int kept_below = own & (widened(above | below) | own << 1 | own >> 1);
        if (y > 0)
            bits = with_row(bits, y - 1, widened(kept_above | kept_own | kept_below) >> 8 & 255);
        above = own;
        own = below;
        kept_above = kept_own;
        kept_own = kept_below;
    }
    return bits;
}
