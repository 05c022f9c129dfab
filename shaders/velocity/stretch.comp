// Kernel stretch: a workgroup cuts each layer out of one tile, and blurs it over its motion from
// one instant to the next. layout.h describes the slot that it fills.

#define INVOCATIONS 128
#define PLANES
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/tiles.h"
#include "velocity/links.glsl"
#include "velocity/peeled.glsl"
#include "velocity/expose.h"

// Two half floats that stand for the same number may differ by this much.
#define HALF_ROUNDING 0.001

// For each tap of each layer: its offset, and its weight.
shared vec3 taps[MAX_LAYERS * MAX_STRETCH_TAPS];
shared int tap_counts[MAX_LAYERS];

int layers_present(Tile other)
{
    return (1 << other.count) - 1;
}

// Fills `taps`. The tiles that sample a layer may take different numbers of instants, so the layer
// is stretched for the fewest that any of them can take, and none sees gaps.
void prepare_taps(Tile tile)
{
    IN_PARALLEL(i, tile.count * MAX_STRETCH_TAPS) {
        Layer layer = layers[i / MAX_STRETCH_TAPS];
        Tile alone = tile;
        alone.instants = min(tile.instants, instants_for(travel_of(layer), LAYERED_INSTANTS));
        vec2 stretch = stretch_of(alone, layer);
        int count = stretch_taps(stretch), tap = i % MAX_STRETCH_TAPS;
        taps[i] = vec3(stretch_offset(stretch, count, tap), stretch_weight(stretch, count, tap));
        if (tap == 0)
            tap_counts[i / MAX_STRETCH_TAPS] = count;
    }
}

Patch stretched(Tile tile, int index, ivec2 at)
{
    Patch sum = Patch(ZERO4, 0.0);
    for (int i = 0, count = tap_counts[index]; i < count; i++) {
        vec3 tap = taps[index * MAX_STRETCH_TAPS + i];
        ivec2 from = clamp(at + ivec2(tap.xy), ivec2(0), frame_size() - 1);
        Patch part = layer_within(tile, index, from.x, from.y);
        sum.colour += part.colour * tap.z;
        sum.cover += part.cover * tap.z;
    }
    return sum;
}

void run(ivec2 group)
{
    Tile tile = open_tile(group.x, group.y);
    prepare_taps(tile);
    float reach = LONGEST_STRETCH / 2.0 + 1.0;
    open_links(tile, clamp(square_bounds(group.x, group.y, TILE_SIDE) + vec4(-reach, -reach, reach, reach),
                           ZERO4, vec4(frame_size().xyxy - 1)));
    ivec2 slot = group * ivec2(SLOT_WIDTH, SLOT_HEIGHT);
    int contents = 0;
    IN_PARALLEL(i, SLOT_HEIGHT * SLOT_HEIGHT) {
        ivec2 at = ivec2(i % SLOT_HEIGHT, i / SLOT_HEIGHT);
        vec4 covers = ZERO4;
        for (int index = 0; index < tile.count; index++) {
            Patch part = stretched(tile, index, group * TILE_SIDE + at - 1);
            WRITE_PLANE(slot + at, index, part.colour);
            covers = mix(covers, vec4(part.cover), equal(ivec4(index % 4), ivec4(0, 1, 2, 3)));
            if (index % 4 == 3 || index == tile.count - 1)
                WRITE_PLANE(slot + at, MAX_LAYERS + index / 4, covers);
            contents |= part.cover > 0.0 || part.colour != ZERO4 ? 1 << index : 0;
            contents |= abs(part.colour.a - part.cover) > HALF_ROUNDING ? TRANSLUCENT : 0;
        }
    }
    contents = group_or(contents);
    if (INVOCATION == 0)
        WRITE_PLANE(slot + ivec2(SLOT_WIDTH - 1, 0), 0, vec4(contents));
}
