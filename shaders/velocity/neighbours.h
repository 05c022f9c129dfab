/* Finds whether the previous and the next frame show a point of a layer that the current frame
 * hides, and in what colour. The executor defines layer_shown. daemon/cpu/velocity/sightings.h
 * repeats map_shows and its tolerance for vectors of pixels, and has to change with them. */

/* A verdict says what a neighbouring frame shows at the place where a point of a layer would be. */
#define SHOWS_FURTHER (-1) /* a further layer, so this one has no such point */
#define SHOWS_NEARER 0     /* a nearer layer, or nothing is known */
#define SHOWS_LAYER 1

/* Returns the verdict by a forward-backward check: the neighbour's own vector at `there` has to
 * lead back to `at`, and fit this layer clearly better than any other. */
FUNCTION int map_shows(Camera camera, Tile tile, int index, int frame, vec2 at, vec2 there)
{
    vec2 back = step_to(-frame, seen_motion(camera, frame, there)), now = there + back;
    vec2 own = step_to(frame, layer_motion(tile, layers[index], now));
    float allowed = SIGHTING_TOLERANCE * noisy_tolerance(camera, back), miss = square(now - at),
          other_miss = ENDLESS;
    int other = 0;
    for (int i = 0; i < tile.count; i++) {
        vec2 displacement = step_to(frame, layer_motion(tile, layers[i], now));
        if (square(displacement - own) > pure_miss(camera) &&
            square(back + displacement) < other_miss) {
            other_miss = square(back + displacement);
            other = i;
        }
    }
    return miss <= allowed * allowed && miss < other_miss * SIGHTING_RATIO ? SHOWS_LAYER
           : other > index && other_miss <= allowed * allowed &&
                   miss > SIGHTING_REFUSAL * allowed * allowed
               ? SHOWS_FURTHER
               : SHOWS_NEARER;
}

/* Returns the distance from a place to the nearest pixel of a layer, where a difference from
 * `colour` adds to the distance. It searches on ever wider rings. */
FUNCTION float likeness(Tile tile, int index, vec2 at, vec4 colour)
{
    float best = ENDLESS, distance = 1.0F;
    while (distance < min(best, LIKENESS_REACH)) {
        for (int i = 1; i < 9; i++) {
            vec2 to = at + around(i) * distance;
            int x = round_int(to[0]), y = round_int(to[1]);
            if (in_frame(to) && layer_shown(tile, x, y) == index)
                best = min(best, distance +
                                     COLOUR_DISTANCE * largest_channel(READ(FRAME, x, y) - colour));
        }
        distance = ceilf(distance * LIKENESS_GROWTH);
    }
    return best;
}

/* Returns the verdict for a neighbour with no map, from which layers of the current frame move to
 * `there`. If several hidden ones could, it takes the one that looks most alike if `searches`, and
 * otherwise the furthest. */
FUNCTION int layers_show(Tile tile, int index, int frame, vec2 there, bool searches)
{
    int rivals = 0;
    for (int i = 0; i < tile.count; i++) {
        if (i == index)
            continue;
        vec2 now = warped(tile, warp_of(tile, layers[i], FLOAT(frame)), there);
        int x = clamp_column(round_int(now[0])), y = clamp_row(round_int(now[1]));
        int shown = layer_shown(tile, x, y);
        if (shown == i && i < index)
            return SHOWS_NEARER;
        if (shown == i && in_frame(now) && colours_match(x, y, frame, there + vec2(x, y) - now))
            return SHOWS_FURTHER;
        rivals |= shown < i || !in_frame(now) ? 1 << i : 0;
    }
    if (!searches)
        return (rivals >> index) > 0 ? SHOWS_NEARER : SHOWS_LAYER;
    int owner = index;
    float best = ENDLESS;
    for (int i = 0; i < tile.count && rivals != 0; i++) {
        if (i != index && (rivals >> i & 1) == 0)
            continue;
        vec2 now = warped(tile, warp_of(tile, layers[i], FLOAT(frame)), there);
        float distance = likeness(tile, i, now, frame_sample(frame, there));
        /* The furthest layer extends behind everything, however far off its visible pixels are. */
        if (i == tile.count - 1)
            distance = min(distance, COLOUR_DISTANCE);
        owner = distance < best ? i : owner;
        best = min(best, distance);
    }
    return owner < index ? SHOWS_NEARER : owner > index ? SHOWS_FURTHER : SHOWS_LAYER;
}

FUNCTION int shows(Camera camera, Tile tile, int index, int frame, vec2 at, vec2 there,
                   bool searches)
{
    return has_map(frame) ? map_shows(camera, tile, index, frame, at, there)
                          : layers_show(tile, index, frame, there, searches);
}

/* Whether the neighbouring frames show a layer at a place where the current frame does not. */
STRUCT(Sighting)
{
    int verdict;
    vec2 shares; /* for the previous and the next frame: 1 if it shows the layer, else 0 */
};

FUNCTION Sighting no_sighting(void)
{
    Sighting sighting;
    sighting.verdict = SHOWS_NEARER;
    sighting.shares = ZERO2;
    return sighting;
}

FUNCTION Sighting sight_layer(Camera camera, Tile tile, int index, vec2 at, bool searches)
{
    Sighting sighting = no_sighting();
    int last = can_use(camera, 1) ? 1 : -1;
    for (int frame = can_use(camera, -1) ? -1 : 1; frame <= last; frame += 2) {
        vec2 there = at + step_to(frame, layer_motion(tile, layers[index], at));
        if (!in_frame(there))
            continue;
        int verdict = shows(camera, tile, index, frame, at, there, searches);
        if (verdict == SHOWS_LAYER)
            sighting.shares += frame < 0 ? vec2(1, 0) : vec2(0, 1);
        if (sighting.verdict == SHOWS_NEARER || verdict > SHOWS_NEARER)
            sighting.verdict = verdict;
    }
    return sighting;
}

/* A sum of weighted colours. */
STRUCT(Finding)
{
    vec4 colour;
    float weight;
};

FUNCTION Finding no_finding(void)
{
    Finding finding;
    finding.colour = ZERO4;
    finding.weight = 0.0F;
    return finding;
}

/* Returns the sum of the layer's colours in the neighbouring frames that show it. */
FUNCTION Finding sighted_colour(Tile tile, int index, vec2 at, Sighting sighting)
{
    Finding finding = no_finding();
    vec4 motion = layer_motion(tile, layers[index], at);
    if (sighting.shares[0] > 0.0F)
        finding.colour += frame_sample(-1, at + step_to(-1, motion));
    if (sighting.shares[1] > 0.0F)
        finding.colour += frame_sample(1, at + step_to(1, motion));
    finding.weight = sighting.shares[0] + sighting.shares[1];
    return finding;
}
