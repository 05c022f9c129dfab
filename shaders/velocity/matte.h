/* The matte step: finds which layer each pixel shows. On a silhouette that is the nearer layer,
 * with the share of the pixel that it covers. The executor defines label_near, which caches
 * label_at. */

/* Whether a pixel has some of the colour of its neighbour at `side`, judged against the opposite
 * neighbour. This finds antialiasing in the picture where the map has none. */
FUNCTION bool has_spill(int x, int y, vec2 side)
{
    vec4 beyond = frame_texel(0, x - INT(side[0]), y - INT(side[1]));
    vec4 apart = frame_texel(0, x + INT(side[0]), y + INT(side[1])) - beyond;
    return dot4(frame_texel(0, x, y) - beyond, apart) * largest_channel(apart) >
           MIN_SPILL * dot4(apart, apart);
}

/* Returns the nearer layer that would give a pixel's vector if it were blended with `back`, or else
 * `otherwise`. This finds a hair that covers no pixel fully. */
FUNCTION int blended_layer(Camera camera, Tile tile, int x, int y, int back, int otherwise)
{
    vec2 at = vec2(x, y), behind = xy(layer_motion(tile, layers[back], at)),
         own = xy(motion_at(camera, x, y)) - behind;
    float best = BLEND_TOLERANCE * BLEND_TOLERANCE * square(own);
    for (int i = 0; i < back; i++) {
        vec2 apart = xy(layer_motion(tile, layers[i], at)) - behind;
        float miss =
            square(own - apart * clampf(dot2(own, apart) / max(square(apart), 1e-6F), 0.0F, 1.0F));
        otherwise = miss < best ? i : otherwise;
        best = min(miss, best);
    }
    return otherwise;
}

/* Returns a pixel's matte, as pack_matte packs it. */
FUNCTION float find_matte(Camera camera, Tile tile, int x, int y)
{
    int own = label_near(tile, x, y), front = MAX_LAYERS, back = -1;
    bool pure = own < BLENDED;
    own %= BLENDED;
    int alike = 0;
    for (int i = 1; i < 5; i++) {
        int label = label_near(tile, x + INT(around(i)[0]), y + INT(around(i)[1]));
        alike += label == own ? 1 : 0;
        /* A slight blend passes for pure, unless it lies next to a stronger one whose colour it
         * shares. */
        pure = pure && (label < BLENDED || !has_spill(x, y, around(i)));
    }
    /* The near part of a split surface is believed only if two neighbours agree. A silhouette's
     * pixel can mimic it, by having one side's depth and the other's vector. */
    bool believed = layers[own].range[0] == -ENDLESS || alike > 1;
    pure = pure && believed;
    for (int i = pure ? 0 : 1; i < AROUND; i++) {
        int label = label_near(tile, x + INT(around(i)[0]), y + INT(around(i)[1]));
        if (label >= BLENDED || (label == own && !believed))
            continue;
        if (label < front && (!pure || label == own || (i < 5 && has_spill(x, y, around(i)))))
            front = label;
        back = label > back ? label : back;
    }
    /* The pixel's own label counts too, since a thin object may have only blended pixels. */
    front = own < front && (believed || back < 0) ? own : front;
    back = pure && own != front ? own : back;
    if (front >= back && !pure) {
        back = back < 0 ? tile.count - 1 : back;
        front = blended_layer(camera, tile, x, y, back, front);
    }
    if (front >= back)
        return pack_matte(front, 0, 1.0F);

    vec2 at = vec2(x, y), behind = xy(layer_motion(tile, layers[back], at));
    vec2 apart = xy(layer_motion(tile, layers[front], at)) - behind;
    float cover = square(apart) > MIN_MATTE_SEPARATION * pure_miss(camera)
                      ? dot2(xy(motion_at(camera, x, y)) - behind, apart) / square(apart)
                      : FLOAT(own == front);
    return pack_matte(front, cover < SOLID_COVER ? back : 0, clampf(cover, 0.0F, 1.0F));
}
