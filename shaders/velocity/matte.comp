// Kernel matte: a workgroup labels a tile's pixels, and then finds its silhouettes among the labels.

#define INVOCATIONS 128
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/tiles.h"

shared int labels[LABEL_SIDE * LABEL_SIDE];

int label_near(Tile tile, int x, int y)
{
    ivec2 at = ivec2(x, y) - ivec2(tile.column, tile.row) * TILE_SIDE + LABEL_MARGIN;
    return labels[at.y * LABEL_SIDE + at.x];
}

#include "velocity/matte.h"

void run(ivec2 group)
{
    Camera camera = read_camera();
    Tile tile = open_tile(group.x, group.y);
    ivec2 corner = group * TILE_SIDE;
    int labelled = tile.count > 1 ? LABEL_SIDE * LABEL_SIDE : 0;
    IN_PARALLEL(i, labelled)
        labels[i] = label_at(camera, tile, corner.x - LABEL_MARGIN + i % LABEL_SIDE,
                             corner.y - LABEL_MARGIN + i / LABEL_SIDE);
    group_sync();
    IN_PARALLEL(i, tile.count > 1 ? TILE_SIDE * TILE_SIDE : 0) {
        ivec2 at = corner + ivec2(i % TILE_SIDE, i / TILE_SIDE);
        WRITE(at.x, at.y, vec4(find_matte(camera, tile, at.x, at.y)));
    }
    IN_PARALLEL(i, tile.count > 1 ? 0 : TILE_SIDE * TILE_SIDE)
        WRITE(corner.x + i % TILE_SIDE, corner.y + i / TILE_SIDE, vec4(pack_matte(0, 0, 1.0)));
}
