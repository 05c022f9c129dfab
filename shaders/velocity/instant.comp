// Kernel instant: a workgroup makes one strip of a tile of the sharp frame at one time.

#define INVOCATIONS 128
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/tiles.h"
#include "velocity/instant.h"

void run(ivec2 group)
{
    ivec2 corner = group * ivec2(TILE_SIDE, STRIP_ROWS);
    Tile tile = open_tile(group.x, corner.y / TILE_SIDE);
    Camera camera = read_camera();
    IN_PARALLEL(i, TILE_SIDE * min(STRIP_ROWS, frame_height() - corner.y)) {
        ivec2 at = corner + ivec2(i % TILE_SIDE, i / TILE_SIDE);
        if (at.x < frame_width())
            WRITE(at.x, at.y, instant_pixel(camera, tile, at.x, at.y));
    }
}
