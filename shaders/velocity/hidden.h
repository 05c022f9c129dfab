/* What lies behind each pixel: from a neighbouring frame that shows it, or else painted in from the
 * nearest pixels of its layer. The executor defines paint_in, with the taps of paint.h. */

/* The colour's alpha also carries its layer. */
FUNCTION vec4 pack_hidden(vec4 colour, int layer)
{
    colour[3] = clampf(colour[3], 0.0F, 1.0F) + 2.0F * FLOAT(layer);
    return colour;
}

/* 0 if there is none, since the first layer is behind nothing. */
FUNCTION int hidden_layer(vec4 hidden)
{
    return INT(hidden[3] * 0.5F);
}

FUNCTION vec4 hidden_colour(vec4 hidden)
{
    hidden[3] = matte_cover(hidden[3]);
    return hidden;
}

/* Layers that move almost as one are pieces of a surface, such as cloth. */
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

/* Takes the nearest layer that is known to be there, or else the one with most pixels close by. A
 * first search finds what lies between a pixel and the furthest layer. The last is given that layer
 * as `between`, and finds what lies behind both. */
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
        Sighting sighting = sight_layer(camera, tile, i, vec2(x, y), true);
        if (sighting.verdict == SHOWS_FURTHER && i != known)
            continue;
        Finding finding = sighted_colour(tile, i, vec2(x, y), sighting);
        /* That the furthest layer is there says nothing about the others. Nor can vectors tell the
         * near part of a parted surface from the far one. */
        bool seen = sighting.verdict == SHOWS_LAYER && (i < last || best == 0.0F) &&
                    layers[i].range[0] == -ENDLESS;
        /* A floor may be nearer than a box in one place and lie behind it here. And what is far
         * behind a cloth could only show through the cracks between its pieces. */
        bool sure = seen && !piecewise && !is_seen && (i >= last - 1 || i == known);
        /* More than white may be the fringe of a lamp in front. */
        bool glares = largest_channel(finding.colour) > GLARE * finding.weight;
        float support = ENDLESS;
        if (!sure || glares) {
            Finding painted = paint_in(tile, front, i, x, y);
            seen = seen && (!piecewise || painted.weight > 0.0F);
            support = sure ? support : painted.weight + (seen ? SEEN_SUPPORT : 0.0F);
            /* A pixel has room for two hidden layers, and without the furthest it would leave a
             * hole. */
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

/* The layer that a pixel shows, by itself: all of the pixel's colour that `next`, which is hidden
 * behind it, does not explain. */
FUNCTION Patch front_of(vec4 colour, float matte, vec4 next)
{
    Patch part;
    part.cover = matte_cover(matte);
    /* A pixel that is darker than what lies behind it is covered by at least that much. */
    for (int c = 0; c < 3; c++)
        part.cover = max(part.cover, (next[c] - max(colour[c], 0.0F)) / max(next[c], DIMMEST));
    part.cover = hidden_layer(next) > 0 ? part.cover : 1.0F;
    part.colour = colour - hidden_colour(next) * (1.0F - part.cover);
    return part;
}
