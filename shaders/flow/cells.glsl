// The GPU's functions for stillness.h, which visit the pixels of one cell one at a time.

// Returns how much a pixel differs from the same one in the usable neighbours, at most.
float change_at(int x, int y)
{
    float luma = LUMA(ONE, x, y);
    return max(abs(LUMA(OTHER, x, y) - luma) * usable_neighbours()[0], HAS(THIRD) ? abs(LUMA(THIRD, x, y) - luma) * usable_neighbours()[1] : 0.0);
}

// Returns how badly a displacement toward OTHER explains a pixel of ONE, and the same pixel of the
// first usable neighbour: the lower error, and then the higher. For a pixel that stands still, that
// is its contrast with the scene.
vec2 contrast_at(int x, int y, int across, int down)
{
    bool has_other = usable_neighbours()[0] > 0.0;
    float ours = abs(LUMA(ONE, x, y) - (has_other ? LUMA(OTHER, x + across, y + down) : LUMA(THIRD, x - across, y - down)));
    float theirs = abs(has_other ? LUMA(OTHER, x, y) - LUMA(ONE, x - across, y - down)
                                 : LUMA(THIRD, x, y) - LUMA(ONE, x + across, y + down));
    return vec2(min(ours, theirs), max(ours, theirs));
}

bool is_edge(int x, int y)
{
    return max(abs(LUMA(ONE, x + 1, y) - LUMA(ONE, x - 1, y)), abs(LUMA(ONE, x, y + 1) - LUMA(ONE, x, y - 1))) > OVERLAY_EDGE;
}

// A GPU skips this early test, since cell_sums finds the edges anyway.
bool has_edge(int left, int top)
{
    return true;
}

// For each of the two contrasts, sums the changes and that contrast over the edge pixels at which
// it is high. The first pair is evidence of thin strokes, and the second of the ends of solid
// shapes.
vec4 cell_sums(int left, int top, int across, int down)
{
    vec4 sums = ZERO4;
    for (int i = 0; i < ROLLED(OVERLAY_SIDE * OVERLAY_SIDE); i++) {
        int x = left + i % OVERLAY_SIDE, y = top + i / OVERLAY_SIDE;
        if (!is_edge(x, y))
            continue;
        vec2 contrast = contrast_at(x, y, across, down);
        float change = change_at(x, y);
        sums += vec4(change, contrast[0], change, contrast[1]) * vec2(greaterThan(contrast, vec2(OVERLAY_CONTRAST))).xxyy;
    }
    return sums;
}

// Returns the bits of a cell's still pixels, as overlay.h packs them. A stroke's pixel is still if
// it changes little for its contrast, and a solid shape's if neither it nor its four neighbours
// change. Neither counts if the scene's motion explains it too.
vec4 still_pixels(int left, int top, vec2 vector)
{
    vec4 bits = ZERO4;
    for (int i = 0; i < ROLLED(OVERLAY_SIDE * OVERLAY_SIDE); i++) {
        int x = left + i % OVERLAY_SIDE, y = top + i / OVERLAY_SIDE;
        float change = change_at(x, y), stroke = 0.0, solid = 0.0, around = change;
        for (int n = 0; n < ROLLED(STROKE_STEPS); n++) {
            vec2 step_by = stroke_step(n, vector);
            vec2 contrast = contrast_at(x, y, round_int(step_by[0]), round_int(step_by[1]));
            stroke = max(stroke, contrast[0]);
            solid = n == 0 ? contrast[1] : solid;
            around = max(around, change_at(x + int(ring(n)[0]), y + int(ring(n)[1])));
        }
        if (solid > SOLID_CONTRAST && ((stroke > STROKE_CONTRAST && change < STROKE_ALLOWANCE(stroke)) || around < SOLID_NOISE))
            bits = with_row(bits, i / OVERLAY_SIDE, 1 << i % OVERLAY_SIDE);
    }
    return bits;
}
