/* The camera step: samples the whole frame on a grid of probes, to find how the camera turns, how
 * noisy the map is, and whether there is a cut. camera.h reads its record. */

#define PROBES (PROBE_COLUMNS * PROBE_ROWS)
/* The camera's model has a pan, a tilt, a roll, a zoom, two terms of perspective, and three of
 * parallax. */
#define CAMERA_TERMS 9
/* Each normal equation is summed in this many slices in parallel. */
#define PROBE_SLICES 6

/* A linear equation: a coefficient for each of the nine terms, and then the right-hand sides for a
 * and for b, which motion.h defines. */
STRUCT(Equation)
{
    vec4 first, second, third;
};

SHARED vec4 probe_motions[PROBES];
/* For each probe: its position by from_middle, its disparity, and its weight in the fit, which is 0
 * for the sky. */
SHARED vec4 probe_places[PROBES];
SHARED Equation equations[CAMERA_TERMS * PROBE_SLICES];
SHARED vec2 camera_terms[CAMERA_TERMS]; /* the solution, for a and for b */

/* Returns a probe's pixel. The grid is staggered, so that no regular pattern hides between the
 * probes. */
FUNCTION vec2 probe_at(int index)
{
    int row = index / PROBE_COLUMNS, column = index - row * PROBE_COLUMNS;
    float across = FLOAT(column) + FLOAT(row * 5 % 8) / 8.0F + 0.0625F;
    float down = FLOAT(row) + FLOAT(column * 3 % 8) / 8.0F + 0.0625F;
    return vec2(floor_int(across * velocity.width / FLOAT(PROBE_COLUMNS)),
                floor_int(down * velocity.height / FLOAT(PROBE_ROWS)));
}

FUNCTION vec4 probe_motion(vec2 at)
{
    return stored_motion(READ(MAP, clamp_column(INT(at[0])), clamp_row(INT(at[1]))),
                         velocity.two_way);
}

/* Returns the inverse of a distance, which falls to 0 at the sky as parallax does. */
FUNCTION float disparity(float nearness)
{
    bool is_distance = velocity.nearer < 0.0F && velocity.far > 1.0F;
    return is_distance ? 1.0F / max(-nearness, 1e-6F) : nearness - velocity.nearer * velocity.far;
}

/* Fills the probes' arrays. Returns the sum of the logarithms of the map's second differences, the
 * sum and the count of the disparities, and the number of opaque sky probes less that of
 * transparent ones. */
FUNCTION vec4 load_probes(void)
{
    vec4 sums = ZERO4;
    IN_PARALLEL (i, PROBES) {
        vec2 at = probe_at(i);
        vec4 motion = probe_motion(at);
        vec4 bend = probe_motion(at - vec2(1, 0)) + probe_motion(at + vec2(1, 0)) - motion * 2.0F;
        float nearness = velocity.sky_follows > 0.0F ? nearness_at(INT(at[0]), INT(at[1])) : 0.0F;
        vec2 hit =
            velocity.sky_follows > 0.0F && is_sky(nearness) ? ZERO2 : vec2(disparity(nearness), 1);
        probe_motions[i] = motion;
        probe_places[i] = join(from_middle(at), hit);
        float sky = hit[1] > 0.0F                                   ? 0.0F
                    : READ(FRAME, INT(at[0]), INT(at[1]))[3] > 0.5F ? 1.0F
                                                                    : -1.0F;
        sums += vec4(logf(norm(xy(bend)) + NOISE_FLOOR), hit[0], hit[1], sky);
    }
    return group_sum(sums);
}

/* Whether there is a cut between the current frame and a neighbour. Moving and still probes are
 * counted apart, and either kind can show a cut unless it is a small minority. */
FUNCTION bool is_cut(int frame)
{
    vec4 counts = ZERO4; /* moving and still probes that land in the frame, and those that differ */
    IN_PARALLEL (i, has_frame(frame) ? PROBES : 0) {
        vec2 at = probe_at(i), moved = step_to(frame, probe_motions[i]);
        if (!in_frame(at + moved) || probe_places[i][3] == 0.0F)
            continue;
        vec2 kind = square(moved) > MOVING_SQUARED ? vec2(1, 0) : vec2(0, 1);
        counts +=
            join(kind, colours_match(INT(at[0]), INT(at[1]), frame, at + moved) ? ZERO2 : kind);
    }
    counts = group_sum(counts);
    return (counts[2] > CUT_SHARE * counts[0] && counts[0] > counts[1] / CUT_MINORITY) ||
           (counts[3] > CUT_SHARE * counts[1] && counts[1] > counts[0] / CUT_MINORITY);
}

/* Returns the background's vector: the one that most probes share, if enough do. Otherwise it
 * returns zero, taking the scene for one of parallax in which the furthest things stand still. */
FUNCTION vec2 background_motion(void)
{
    int minimum = PROBES / BACKGROUND_QUORUM_DIVISOR;
    vec4 best = vec4(-minimum, -1, 0, 0);
    IN_PARALLEL (i, PROBES / BACKGROUND_CANDIDATE_STRIDE + 1) {
        int candidate = BACKGROUND_CANDIDATE_STRIDE * i, sharing = 0;
        vec2 vector = xy(probe_motions[candidate]);
        for (int n = 0; n < PROBES; n += BACKGROUND_VOTER_STRIDE)
            sharing +=
                norm(xy(probe_motions[n]) - vector) <= BACKGROUND_TOLERANCE * norm(vector) ? 1 : 0;
        best = FLOAT(-sharing) < best[0] ? join(vec2(-sharing, i), vector) : best;
    }
    return zw(group_min(best));
}

FUNCTION Equation equation_of(vec4 first, vec4 second, vec4 third)
{
    Equation equation;
    equation.first = first;
    equation.second = second;
    equation.third = third;
    return equation;
}

FUNCTION Equation add_equation(Equation sum, Equation other, float factor)
{
    return equation_of(sum.first + other.first * factor, sum.second + other.second * factor,
                       sum.third + other.third * factor);
}

FUNCTION float factor_of(Equation equation, int term)
{
    vec4 part = term < 4 ? equation.first : term < 8 ? equation.second : equation.third;
    return part[term % 4];
}

/* Returns the equation that a probe's motion gives along x (axis 0) or y (axis 1). */
FUNCTION Equation probe_equation(int probe, int axis, float mean_disparity)
{
    vec4 place = probe_places[probe], motion = probe_motions[probe];
    float x = place[0], y = place[1], parallax = place[2] / mean_disparity;
    if (axis == 0)
        return equation_of(vec4(1, 0, -y, x), vec4(x * x, x * y, parallax, 0),
                           vec4(x * parallax, motion[0], motion[2], 0));
    return equation_of(vec4(0, 1, x, y), vec4(x * y, y * y, 0, parallax),
                       vec4(y * parallax, motion[1], motion[3], 0));
}

/* Reweights the probes by Geman-McClure, so that those that move by themselves count less. Returns
 * the sum of the logarithms of the misses. */
FUNCTION float weigh_probes(float mean_disparity, float scatter)
{
    Equation terms = equation_of(
        vec4(camera_terms[0][0], camera_terms[1][0], camera_terms[2][0], camera_terms[3][0]),
        vec4(camera_terms[4][0], camera_terms[5][0], camera_terms[6][0], camera_terms[7][0]),
        vec4(camera_terms[8][0], -1, 0, 0));
    vec4 misses = ZERO4;
    IN_PARALLEL (probe, PROBES) {
        if (probe_places[probe][3] == 0.0F)
            continue;
        vec2 miss = ZERO2;
        for (int axis = 0; axis < 2; axis++) {
            Equation own = probe_equation(probe, axis, mean_disparity);
            miss[axis] = dot4(own.first, terms.first) + dot4(own.second, terms.second) +
                         dot4(own.third, terms.third);
        }
        float doubt = 1.0F + min(square(miss) / (scatter * scatter), 1e15F);
        probe_places[probe][3] = 1.0F / (doubt * doubt);
        misses[0] += logf(norm(miss) + SCATTER_FLOOR);
    }
    return group_sum(misses)[0];
}

/* Sums the weighted normal equations, and leaves them in the first slice of `equations`. */
FUNCTION void sum_equations(float mean_disparity)
{
    IN_PARALLEL (i, CAMERA_TERMS * PROBE_SLICES) {
        Equation sum = equation_of(ZERO4, ZERO4, ZERO4);
        for (int probe = i / CAMERA_TERMS; probe < PROBES; probe += PROBE_SLICES) {
            Equation across = probe_equation(probe, 0, mean_disparity),
                     down = probe_equation(probe, 1, mean_disparity);
            float weight = probe_places[probe][3];
            sum = add_equation(sum, across, weight * factor_of(across, i % CAMERA_TERMS));
            sum = add_equation(sum, down, weight * factor_of(down, i % CAMERA_TERMS));
        }
        equations[i] = sum;
    }
    group_sync();
    float total = 1e-20F;
    for (int slice = 0; slice < PROBE_SLICES; slice++) {
        int first = slice * CAMERA_TERMS;
        total += equations[first].first[0];
    }
    group_sync();
    IN_PARALLEL (term, CAMERA_TERMS) {
        /* A ridge prior settles what a bare floor or wall leaves open. */
        Equation prior =
            equation_of(vec4(term == 0, term == 1, term == 2, term == 3),
                        vec4(term == 4, term == 5, term == 6, term == 7), vec4(term == 8, 0, 0, 0));
        Equation sum = add_equation(equations[term], prior,
                                    total * (term == 3  ? ZOOM_PRIOR
                                             : term < 2 ? PAN_PRIOR
                                                        : OTHER_PRIOR));
        for (int i = term + CAMERA_TERMS; i < CAMERA_TERMS * PROBE_SLICES; i += CAMERA_TERMS)
            sum = add_equation(sum, equations[i], 1.0F);
        equations[term] = sum;
    }
    group_sync();
}

/* Solves the normal equations into camera_terms, by Gauss-Jordan elimination. */
FUNCTION void solve_equations(void)
{
    for (int term = 0; term < CAMERA_TERMS; term++) {
        Equation pivot = equations[term];
        IN_PARALLEL (row, CAMERA_TERMS) {
            if (row != term)
                equations[row] =
                    add_equation(equations[row], pivot,
                                 -factor_of(equations[row], term) / factor_of(pivot, term));
        }
        group_sync();
    }
    IN_PARALLEL (term, CAMERA_TERMS) {
        Equation own = equations[term];
        vec2 value = vec2(own.third[1], own.third[2]) / factor_of(own, term);
        camera_terms[term] = max_norm(value) < LONGEST_VECTOR ? value : ZERO2;
    }
    group_sync();
}

/* Fills camera_terms by iteratively reweighted least squares over the probes that are not sky. */
FUNCTION void fit_turn(float disparities, float hits)
{
    IN_PARALLEL (term, CAMERA_TERMS)
        camera_terms[term] = ZERO2;
    group_sync();
    float scatter = FIRST_SCATTER; /* the miss, in pixels, at which a probe counts a quarter */
    bool fits = velocity.sky_follows > 0.0F && HAS(DEPTH) && disparities > 0.0F;
    for (int iteration = 0; iteration < CAMERA_ROUNDS && fits; iteration++) {
        scatter = SCATTER_GAIN * expf(weigh_probes(disparities / hits, scatter) / hits);
        sum_equations(disparities / hits);
        solve_equations();
    }
}

FUNCTION void write_camera(void)
{
    vec4 sums = load_probes();
    /* The noise comes from a geometric mean of second differences, which the few that lie on edges
     * hardly move. */
    float noise = min(expf(sums[0] / FLOAT(PROBES)) / NOISE_DIVISOR, MAX_NOISE);
    vec2 background = background_motion(), cuts = ZERO2;
    for (int side = 0; side < 2; side++)
        cuts[side] = is_cut(2 * side - 1) ? 1.0F : 0.0F;
    /* No turn is fitted if most of the sky is transparent: there is then no sky to move, and often
     * no scenery that tells how. */
    fit_turn(sums[3] < 0.0F ? 0.0F : sums[1], sums[2]);
    IN_PARALLEL (i, CUTS_TEXEL) {
        int term = 2 * i;
        vec2 first = camera_terms[term], second = camera_terms[term + 1];
        WRITE(i, 0, vec4(first[0], second[0], first[1], second[1]));
    }
    if (INVOCATION == 0) {
        WRITE(CUTS_TEXEL, 0, join(cuts, background));
        WRITE(CUTS_TEXEL + 1, 0, vec4(noise, 0, 0, 0));
    }
}
