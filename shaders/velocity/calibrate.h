/* The calibrate step: if the vectors do not lead to the neighbouring frame, finds the scale, signs
 * and rest value with which they would. One such set is a "reading" of the map. layout.h describes
 * the record. */

#define CHECKED (CHECKED_COLUMNS * CHECKED_ROWS)
/* Each scale is tried with two signs on each axis, in two units, and with two rest values. */
#define READINGS (HALF_OCTAVES * 16)

/* For each probe, checked_colours holds its RGB and its tolerance, and checked_vectors its stored
 * vector and the miss that it would have with no motion. */
SHARED vec4 checked_colours[CHECKED], checked_vectors[CHECKED];
SHARED vec2 checked_places[CHECKED];

FUNCTION vec4 perceived(vec4 colour)
{
    for (int c = 0; c < 3; c++)
        colour[c] = velocity.linear > 0.0F ? sqrtf(clampf(colour[c], 0.0F, 1.0F)) : colour[c];
    colour[3] = 0.0F;
    return colour;
}

FUNCTION vec2 stored_toward(int frame, int x, int y)
{
    vec4 stored = READ(MAP, x, y);
    return frame > 0 && velocity.two_way > 0.0F ? zw(stored) : xy(stored);
}

/* Chooses a probe's pixel within its grid cell. The best has a vector, and changes between the
 * frames by more than it differs from the pixel beside it. */
FUNCTION vec2 choose_place(int index, int frame)
{
    int row = index / CHECKED_COLUMNS, column = index - row * CHECKED_COLUMNS;
    vec2 best = ZERO2;
    float max_change = -1.0F;
    for (int i = 0; i < ROLLED(PROBE_CANDIDATES); i++) {
        int x = floor_int((FLOAT(column) +
                           FLOAT((i + row * 5) % PROBE_CANDIDATES) / FLOAT(PROBE_CANDIDATES)) *
                          velocity.width / FLOAT(CHECKED_COLUMNS)),
            y = floor_int((FLOAT(row) + FLOAT((i * 7 + column * 3) % PROBE_CANDIDATES) /
                                            FLOAT(PROBE_CANDIDATES)) *
                          velocity.height / FLOAT(CHECKED_ROWS));
        vec4 own = perceived(READ(FRAME, x, y));
        float change = largest_channel(perceived(frame_texel(frame, x, y)) - own) -
                       largest_channel(perceived(frame_texel(0, x + 1, y + 1)) - own);
        change = square(stored_toward(frame, x, y)) > 0.0F
                     ? clampf(change, MIN_PROBE_CHANGE, FULL_MISS)
                     : 0.0F;
        best = change > max_change ? vec2(x, y) : best;
        max_change = max(max_change, change);
    }
    return best;
}

/* Returns how badly the neighbouring frame at `at` matches a probe's colour, from 0 to 1. */
FUNCTION float checked_miss(int index, int frame, vec2 at)
{
    vec4 own = checked_colours[index],
         apart = perceived(frame_texel(frame, round_int(at[0]), round_int(at[1]))) - own;
    apart[3] = 0.0F;
    return clampf((largest_channel(apart) - own[3]) / FULL_MISS, 0.0F, 1.0F);
}

/* Returns the sum of the probes' misses under a reading: the two scales from stored values to
 * pixels, and the rest value. */
FUNCTION float misses_of(vec4 reading, int frame)
{
    float misses = 0.0F;
    for (int i = 0; i < CHECKED; i++) {
        vec2 at =
            checked_places[i] + (xy(checked_vectors[i]) - reading[2]) * xy(reading) * FLOAT(frame);
        misses += in_frame(at) ? checked_miss(i, frame, at) : checked_vectors[i][2];
    }
    return misses;
}

/* Returns the reading with that index. Its last number is 1 if it is in fractions of the picture.
 * Lower indices have signs and units more like those that the request gave. */
FUNCTION vec4 reading_numbered(int index)
{
    int kind = index / HALF_OCTAVES;
    bool in_fractions = (kind >> 2 & 1) == INT(1.0F - velocity.in_fractions);
    float sign_x = (kind & 1) == INT(velocity.scale_x > 0.0F) ? -1.0F : 1.0F;
    vec2 signs =
        vec2(1, (kind >> 1 & 1) == INT(velocity.scale_x * velocity.scale_y > 0.0F) ? -1 : 1) *
        sign_x;
    float size = expf(logf(2.0F) * (LOWEST_OCTAVE + FLOAT(index - kind * HALF_OCTAVES) / 2.0F));
    return join(signs * size * (in_fractions ? vec2(velocity.width, velocity.height) : vec2(1, 1)),
                vec2(FLOAT(kind >> 3) * 0.5F, in_fractions));
}

/* Scales a reading by up to half an octave either way. */
FUNCTION vec4 refined(vec4 reading, int index)
{
    return join(xy(reading) * expf(logf(2.0F) * FLOAT(zigzag(index)) / FLOAT(REFINEMENTS - 1)),
                zw(reading));
}

FUNCTION void write_calibration(Camera camera)
{
    int frame = has_frame(-1) ? -1 : 1;
    vec4 sums = ZERO4; /* the misses if still and with the given keys, and the stored zeros */
    IN_PARALLEL (i, CHECKED) {
        vec2 at = choose_place(i, frame);
        checked_places[i] = at;
        int x = INT(at[0]), y = INT(at[1]);
        vec4 own = perceived(READ(FRAME, x, y));
        own[3] =
            PROBE_TOLERANCE +
            PROBE_CONTRAST_SHARE * max(largest_channel(perceived(frame_texel(0, x + 1, y)) - own),
                                       largest_channel(perceived(frame_texel(0, x, y + 1)) - own));
        checked_colours[i] = own;
        vec2 vector = stored_toward(frame, x, y), there = at + to_pixels(vector) * FLOAT(frame);
        float still = checked_miss(i, frame, at);
        /* A zero vector says nothing about the scale, so its probe can never miss. */
        checked_colours[i][3] = square(vector) == 0.0F ? ENDLESS : own[3];
        still = checked_colours[i][3] < ENDLESS ? still : 0.0F;
        checked_vectors[i] = join(
            max_norm(vector) <= UNKNOWN_VECTOR ? vector + velocity.rest : ZERO2, vec2(still, 0));
        sums += vec4(still, in_frame(there) ? checked_miss(i, frame, there) : still,
                     square(vector + velocity.rest) == 0.0F, 0);
    }
    sums = group_sum(sums);
    bool doubts = sums[1] > max(FEW_MISSES * sums[0], MIN_MISSES);
    vec4 best = vec4(ENDLESS, 0, 0, 0), reading = ZERO4;
    for (int iteration = 0; iteration < (doubts ? 2 : 0); iteration++) {
        best = vec4(ENDLESS, 0, 0, 0);
        IN_PARALLEL (i, iteration > 0 ? REFINEMENTS : sums[2] > 0.0F ? READINGS / 2 : READINGS) {
            float misses =
                misses_of(iteration == 0 ? reading_numbered(i) : refined(reading, i), frame);
            int kind = i / HALF_OCTAVES;
            misses += (misses + PENALTY_FLOOR) *
                      (iteration == 0 ? KIND_PENALTY * FLOAT(kind) : REFINEMENT_PENALTY * FLOAT(i));
            best = misses < best[0] ? vec4(misses, i, 0, 0) : best;
        }
        best = group_min(best);
        reading = iteration == 0 ? reading_numbered(INT(best[1])) : refined(reading, INT(best[1]));
    }
    bool advises = best[0] < BETTER_BY * min(sums[0], sums[1]) && sums[0] > MIN_MISSES;
    vec2 unit = reading[3] > 0.0F ? vec2(velocity.width, velocity.height)
                                  : vec2(velocity.width / velocity.map_width,
                                         velocity.height / velocity.map_height);
    if (INVOCATION == 0) {
        WRITE(0, 0, join(camera.cuts, vec2(advises, 0)));
        WRITE(1, 0,
              join(xy(reading) / unit,
                   vec2(reading[2] == velocity.rest ? -1.0F : reading[2], reading[3])));
    }
}
