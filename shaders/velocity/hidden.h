/* Finds the layers hidden behind each pixel. Their colours come from a neighbouring frame that
 * shows them, or else are inpainted from their nearest visible pixels. The executor defines
 * paint_in, with the taps of paint.h, and sight_pixel, which is sight_layer at a whole pixel. */

/* Packs a hidden layer's number into its colour's alpha. */
FUNCTION vec4 pack_hidden(vec4 colour, int layer)
{
    colour[3] = clampf(colour[3], 0.0F, 1.0F) + 2.0F * FLOAT(layer);
    return colour;
}

/* Returns a packed colour's layer. Since layer 0 is never hidden, 0 means none. */
FUNCTION int hidden_layer(vec4 hidden)
{
    return INT(hidden[3] * 0.5F);
}

FUNCTION vec4 hidden_colour(vec4 hidden)
{
    hidden[3] = matte_cover(hidden[3]);
    return hidden;
}

/* Whether the front layer moves almost as another does at `at`. They are then taken for pieces of
 * one surface that is not affine, such as cloth. */
FUNCTION bool is_piecewise(Tile tile, int front, vec2 at)
{
    vec2 own = xy(layer_motion(tile, layers[front], at));
    bool piecewise = false;
    for (int i = 0; i < tile.count - 1; i++)
        piecewise = piecewise || (i != front && norm(xy(layer_motion(tile, layers[i], at)) - own) *
                                                        longest_time() <
                                                    PIECES_APART);
    return piecewise;
}

/* Finds one hidden layer of a pixel, and returns its packed colour. It takes the nearest layer that
 * is known to be there, or else the one with most visible pixels close by.
 *
 * A pixel is searched twice. The first search finds what lies between it and the furthest layer.
 * The last is given that layer as `between`, and finds what lies behind both. */
FUNCTION vec4 find_hidden(Camera camera, Tile tile, int x, int y, float matte, int between,
                          bool is_last)
{
    int front = matte_layer(matte), known = between > 0 ? 0 : matte_back(matte),
        last = tile.count - 1;
    bool piecewise = last > 1 && is_piecewise(tile, front, vec2(x, y)), is_seen = false;
    vec4 hidden = ZERO4;
    float best = 0.0F;
    for (int i = known > 0 ? known : (between > 0 ? between : front) + 1; i <= last; i++) {
        bool is_for_later = i == last && !is_last;
        if ((is_for_later && best == 0.0F) || (i == last && is_seen && between == 0))
            break;
        Sighting sighting = sight_pixel(camera, tile, i, x, y, true);
        if (sighting.verdict == SHOWS_FURTHER && i != known)
            continue;
        Finding finding = sighted_colour(tile, i, vec2(x, y), sighting);
        /* A sighting of the furthest layer does not rule out a nearer candidate. Nor does a
         * sighting count for the near part of a split surface, which vectors cannot tell from the
         * far part. */
        bool seen = sighting.verdict == SHOWS_LAYER && (i < last || best == 0.0F) &&
                    layers[i].range[0] == -ENDLESS;
        /* A sighting does not always end the search. A floor may be nearer than a box in one place
         * and lie behind it here, and a layer far behind a cloth would show through the cracks
         * between its pieces. */
        bool sure = seen && !piecewise && !is_seen && (i >= last - 1 || i == known);
        /* A sighted colour that is brighter than white may be the fringe of a lamp in front. */
        bool glares = largest_channel(finding.colour) > GLARE * finding.weight;
        float support = ENDLESS;
        if (!sure || glares) {
            Finding painted = paint_in(tile, front, i, x, y);
            seen = seen && (!piecewise || painted.weight > 0.0F);
            support = sure ? support : painted.weight + (seen ? SEEN_SUPPORT : 0.0F);
            /* The last search favours the furthest layer: a pixel has room for only two hidden
             * layers, and without that one it would leave a hole. */
            support *= between > 0 && i == last ? FURTHEST_FAVOUR : 1.0F;
            if (finding.weight == 0.0F ||
                (piecewise && i < last && painted.weight > CLOSE_SUPPORT) ||
                (glares && painted.weight > 0.0F &&
                 largest_channel(painted.colour) < GLARE * painted.weight))
                finding = painted;
        }
        if (support > best) {
            hidden = is_for_later ? ZERO4 : pack_hidden(finding.colour / finding.weight, i);
            best = support;
            is_seen = seen;
            if (sure || i == known)
                break;
        }
    }
    return hidden;
}

/* Unmixes a pixel's front layer: returns its cover, and all of the pixel's colour that the hidden
 * layer `next` does not explain. */
FUNCTION Patch front_of(vec4 colour, float matte, vec4 next)
{
    Patch part;
    part.cover = matte_cover(matte);
    /* If the pixel is darker than the layer behind, the front layer has to cover at least enough to
     * explain that. */
    for (int c = 0; c < 3; c++)
        part.cover = max(part.cover, (next[c] - max(colour[c], 0.0F)) / max(next[c], DIMMEST));
    part.cover = hidden_layer(next) > 0 ? part.cover : 1.0F;
    part.colour = colour - hidden_colour(next) * (1.0F - part.cover);
    return part;
}
