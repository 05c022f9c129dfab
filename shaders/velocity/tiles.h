/* Reads tiles and their layers, and packs the pixels' mattes. Each tile has a few layers, nearest
 * first. A layer is a surface, extrapolated over the whole tile and all that can enter it. The
 * "open" tile is the one that is being worked on. */

/* A pixel's label is its layer, plus this if its vector is a blend. */
#define BLENDED MAX_LAYERS

/* A stretch of LONGEST_STRETCH takes this many taps. */
#define MAX_STRETCH_TAPS 33

/* A matte is found from the labels of its tile, and this many pixels around it. */
#define LABEL_MARGIN 2
#define LABEL_SIDE (TILE_SIDE + 2 * LABEL_MARGIN)

STRUCT(Layer)
{
    vec4 motion, per_x, per_y; /* the motion at the tile's centre, and its derivatives */
    float nearness;
    vec2 range; /* the nearness that it is limited to, if it is part of a split surface */
};

STRUCT(Tile)
{
    int column, row;
    int count, instants;
};

/* One layer at one pixel. The colour is premultiplied by `cover`, the share of the pixel in which
 * the layer hides what is behind it. */
STRUCT(Patch)
{
    vec4 colour;
    float cover;
};

/* The layers of the open tile. */
SHARED Layer layers[MAX_LAYERS];

FUNCTION vec2 tile_centre(int column, int row)
{
    return (vec2(column, row) + 0.5F) * FLOAT(TILE_SIDE) - 0.5F;
}

/* Returns one texel of a tile's record. The last number of each layer packs the tile's counts of
 * layers and of instants. */
FUNCTION vec4 tile_texel(Tile tile, int index)
{
    int which = index / LAYER_TEXELS, part = index % LAYER_TEXELS;
    if (which >= tile.count)
        return ZERO4;
    Layer layer = layers[which];
    return part == 0   ? layer.motion
           : part == 1 ? layer.per_x
           : part == 2 ? layer.per_y
                       : join(layer.range,
                              vec2(layer.nearness, tile.count + 2 * MAX_LAYERS * tile.instants));
}

FUNCTION Tile read_tile(int column, int row)
{
    int counts = INT(READ(LAYERS, column * TILE_TEXELS + 3, row)[3]);
    Tile tile;
    tile.column = column;
    tile.row = row;
    tile.count = counts & (2 * MAX_LAYERS - 1);
    tile.instants = counts / (2 * MAX_LAYERS);
    return tile;
}

FUNCTION Layer read_layer(Tile tile, int index)
{
    int x = tile.column * TILE_TEXELS + index * LAYER_TEXELS;
    Layer layer;
    layer.motion = READ(LAYERS, x, tile.row);
    layer.per_x = READ(LAYERS, x + 1, tile.row);
    layer.per_y = READ(LAYERS, x + 2, tile.row);
    layer.range = xy(READ(LAYERS, x + 3, tile.row));
    layer.nearness = READ(LAYERS, x + 3, tile.row)[2];
    return layer;
}

FUNCTION vec4 layer_motion(Tile tile, Layer layer, vec2 at)
{
    vec2 from = at - tile_centre(tile.column, tile.row);
    return layer.motion + layer.per_x * from[0] + layer.per_y * from[1];
}

/* An affine map from where a layer is at some time back to where it is now: origin + x across + y
 * down, with x and y counted from the tile's centre. */
STRUCT(Warp)
{
    vec2 origin, across, down;
    bool seen; /* false if the layer is then edge on or flipped */
};

FUNCTION Warp warp_of(Tile tile, Layer layer, float t)
{
    float spin = spin_of(layer.per_x, layer.per_y);
    vec2 x = vec2(1, 0) + moved_by(layer.per_x, spin, t),
         y = vec2(0, 1) + moved_by(layer.per_y, spin, t);
    vec2 moved = moved_by(layer.motion, spin, t);
    float area = x[0] * y[1] - x[1] * y[0];
    Warp warp;
    warp.seen = MAX_SQUEEZE * area > max(max_norm(x), max_norm(y));
    warp.across = warp.seen ? vec2(y[1], -x[1]) / area : vec2(1, 0);
    warp.down = warp.seen ? vec2(-y[0], x[0]) / area : vec2(0, 1);
    warp.origin =
        tile_centre(tile.column, tile.row) - warp.across * moved[0] - warp.down * moved[1];
    return warp;
}

FUNCTION vec2 warped(Tile tile, Warp warp, vec2 at)
{
    vec2 from = at - tile_centre(tile.column, tile.row);
    return warp.origin + warp.across * from[0] + warp.down * from[1];
}

/* Opens a tile: reads it, and loads its layers into `layers`. */
FUNCTION Tile open_tile(int column, int row)
{
    Tile tile = read_tile(column, row);
    IN_PARALLEL (i, tile.count)
        layers[i] = read_layer(tile, i);
    group_sync();
    return tile;
}

FUNCTION bool is_still(Tile tile)
{
    Layer only = layers[0];
    return tile.count == 1 && dot4(only.motion, only.motion) + dot4(only.per_x, only.per_x) +
                                      dot4(only.per_y, only.per_y) ==
                                  0.0F;
}

/* Returns the length of a layer's streak, and how much that varies over the tile and the exposure,
 * in pixels. */
FUNCTION vec2 travel_of(Layer layer)
{
    float bend = 2.0F * min(longest_time(), 1.0F) * norm(zw(layer.motion));
    float slope = (norm(xy(layer.per_x)) + norm(xy(layer.per_y))) * (FLOAT(TILE_SIDE) / 2.0F);
    return vec2(norm(xy(layer.motion)) + slope + bend, slope + bend) *
           (velocity.close - velocity.open);
}

/* Returns how many instants a layer with that travel_of needs. A still one needs only one. */
FUNCTION int instants_for(vec2 travel, float minimum)
{
    float enough =
        max(minimum, max(travel[0] / LONGEST_STRETCH, travel[1] / (2.0F * STRETCH_ERROR)));
    return INT(clampf(ceilf(min(enough, travel[0] > 0.0F ? travel[0] + 2.0F : 0.0F)), 1.0F,
                      FLOAT(MAX_SAMPLINGS)));
}

STRUCT(Choice)
{
    int layer;
    float miss, next_miss; /* the squared misses of the best layer and of the next best */
};

/* Returns the square by which a layer misses a vector, or ENDLESS for the wrong part of a split
 * surface. */
FUNCTION float layer_miss(Tile tile, int index, vec2 at, vec2 vector, float nearness)
{
    bool allowed = nearness > layers[index].range[0] && nearness <= layers[index].range[1];
    return allowed ? square(xy(layer_motion(tile, layers[index], at)) - vector) : ENDLESS;
}

/* Finds the layer of the open tile that best explains a vector. */
FUNCTION Choice choose_layer(Tile tile, vec2 at, vec2 vector, float nearness)
{
    Choice choice;
    choice.layer = 0;
    choice.miss = choice.next_miss = ENDLESS;
    for (int i = 0; i < tile.count; i++) {
        float miss = layer_miss(tile, i, at, vector, nearness);
        choice.next_miss = min(choice.next_miss, max(miss, choice.miss));
        choice.layer = miss < choice.miss ? i : choice.layer;
        choice.miss = min(miss, choice.miss);
    }
    return choice;
}

/* Returns the open tile's layer that corresponds to layer `index` of the tile at (x, y), judged at
 * the centre of that pixel's cell. */
FUNCTION int translate_layer(Tile tile, int x, int y, int index)
{
    Tile other = tile;
    other.column = x / TILE_SIDE;
    other.row = y / TILE_SIDE;
    if (other.column == tile.column && other.row == tile.row)
        return index;
    vec2 at = vec2(x - x % CELL_SIDE, y - y % CELL_SIDE) + FLOAT(CELL_SIDE - 1) / 2.0F;
    /* The closest motion is not enough, since a wall and a fence may move almost alike. A layer
     * should stay behind the one before it, which is therefore translated first. */
    int chosen = 0;
    for (int from = index > 0 && layers[0].nearness != layers[tile.count - 1].nearness ? index - 1
                                                                                       : index;
         from <= index; from++) {
        Layer layer = read_layer(other, from);
        vec2 vector = xy(layer_motion(other, layer, at));
        float best = ENDLESS, slack = ORDER_SLACK * tolerance(vector);
        for (int i = 0, before = chosen; i < tile.count; i++) {
            float miss = layer_miss(tile, i, at, vector, layer.nearness) +
                         (i < before ? slack * slack : 0.0F);
            chosen = miss < best ? i : chosen;
            best = min(miss, best);
        }
    }
    return chosen;
}

/* Returns the squared miss up to which a vector is always pure, and no blend. */
FUNCTION float pure_miss(Camera camera)
{
    float allowed = noisy_tolerance(camera, ZERO2);
    return allowed * allowed;
}

/* Returns a pixel's label: the layer that best explains its vector, plus BLENDED if it does so
 * badly. */
FUNCTION int label_at(Camera camera, Tile tile, int x, int y)
{
    int column = clamp_column(x), row = clamp_row(y);
    Choice choice = choose_layer(tile, vec2(column, row), xy(motion_at(camera, column, row)),
                                 nearness_at(column, row));
    float allowed = max(pure_miss(camera), PURE_SHARE * PURE_SHARE * choice.next_miss);
    return choice.layer + (choice.miss <= allowed ? 0 : BLENDED);
}

/* Packs a pixel's matte into one float: the cover, plus twice a code for its two layers. */
FUNCTION float pack_matte(int front, int back, float cover)
{
    return FLOAT(2 * (front + MAX_LAYERS * back)) + cover;
}

FUNCTION int matte_layer(float matte)
{
    return INT(matte * 0.5F) % MAX_LAYERS;
}

/* Returns the further layer of a silhouette's pixel, and otherwise 0. */
FUNCTION int matte_back(float matte)
{
    return INT(matte * 0.5F) / MAX_LAYERS;
}

FUNCTION float matte_cover(float matte)
{
    return matte - 2.0F * FLOAT(INT(matte * 0.5F));
}

/* `around` gives this many offsets: zero, the four neighbours, the four diagonal ones, and four at
 * two pixels along the axes. */
#define AROUND 13
FUNCTION vec2 around(int index)
{
    vec2 direction = index == 0  ? ZERO2
                     : index < 5 ? vec2(1, 0)
                     : index < 9 ? vec2(1, 1)
                                 : vec2(2, 0);
    direction = index % 2 == 0 ? direction : vec2(-direction[1], direction[0]);
    return index % 4 < 2 ? direction : -direction;
}
