// Kernel peel: splits each pixel into the layer that it shows and the two that lie behind that. The
// first three planes get their colours, and STACK_PLANE their numbers and the first one's cover.

#define INVOCATIONS 128
#define PLANES
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/tiles.h"
#include "velocity/links.glsl"
#include "velocity/neighbours.h"
#include "velocity/paint.h"

int layers_present(Tile other)
{
    return (1 << other.count) - 1;
}

Finding paint_in(Tile tile, int front, int index, int x, int y)
{
    Finding finding = no_finding();
    vec2 displacement = xy(layers[front].motion - layers[index].motion);
    for (int tap = 0; tap < ROLLED(PAINT_TAPS); tap++) {
        vec2 offset = paint_offset(displacement, tap);
        ivec2 at = ivec2(x, y) + ivec2(offset);
        if (in_frame(vec2(at)) && layer_shown(tile, at.x, at.y) == index) {
            finding.colour += READ(FRAME, at.x, at.y) * paint_weight(offset);
            finding.weight += paint_weight(offset);
        }
    }
    return finding;
}

Sighting sight_pixel(Camera camera, Tile tile, int index, int x, int y, bool searches)
{
    return sight_layer(camera, tile, index, vec2(x, y), searches);
}

#include "velocity/hidden.h"

// Returns this invocation's part of the bounds on what paint_in reads.
vec4 paint_reads(Tile tile, vec4 area)
{
    vec2 reach = vec2(2);
    IN_PARALLEL(pair, tile.count * tile.count) {
        vec2 displacement = xy(layers[pair / tile.count].motion - layers[pair % tile.count].motion);
        reach = max(reach, abs(paint_offset(displacement, PAINT_TAPS - 1)));
    }
    return area + vec4(-reach, reach);
}

void peel(Camera camera, Tile tile, ivec2 at)
{
    float matte = READ_ONE(MATTE, at.x, at.y);
    vec4 between = ZERO4, behind = ZERO4;
    // The first search is for what lies between a pixel and the furthest layer.
    int front = matte_layer(matte);
    for (int search = front < tile.count - 2 ? 0 : 1; search < 2 && front < tile.count - 1; search++) {
        between = behind;
        behind = find_hidden(camera, tile, at.x, at.y, matte, hidden_layer(between), search == 1);
    }
    vec4 next = hidden_layer(between) > 0 ? between : behind;
    Patch shown = front_of(READ(FRAME, at.x, at.y), matte, next);
    WRITE_PLANE(at, STACK_PLANE, vec4(front, hidden_layer(between), hidden_layer(behind), shown.cover));
    WRITE_PLANE(at, 0, clamp(shown.colour, -LARGEST_HALF, LARGEST_HALF));
    if (hidden_layer(between) > 0)
        WRITE_PLANE(at, 1, hidden_colour(between));
    if (hidden_layer(behind) > 0)
        WRITE_PLANE(at, 2, hidden_colour(behind));
}

void run(ivec2 group)
{
    ivec2 corner = group * ivec2(TILE_SIDE, STRIP_ROWS);
    Tile tile = open_tile(group.x, corner.y / TILE_SIDE);
    if (tile.count > 1) {
        vec4 area = vec4(corner, corner + ivec2(TILE_SIDE, STRIP_ROWS) - 1);
        vec4 reads = group_bounds(bounds_union(paint_reads(tile, area), rivals_reads(tile, area)));
        open_links(tile, clamp(reads, ZERO4, vec4(frame_size().xyxy - 1)));
    }
    Camera camera = read_camera();
    IN_PARALLEL(i, TILE_SIDE * min(STRIP_ROWS, frame_height() - corner.y)) {
        ivec2 at = corner + ivec2(i % TILE_SIDE, i / TILE_SIDE);
        if (at.x < frame_width())
            peel(camera, tile, at);
    }
}
