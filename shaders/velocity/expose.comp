// Kernel expose: at each instant, samples each stretched layer where it then is, and composites
// them from front to back.

#define INVOCATIONS 64
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/tiles.h"
#include "velocity/links.glsl"
#include "velocity/neighbours.h"
#include "velocity/peeled.glsl"
#include "velocity/expose.h"
#include "velocity/beyond.h"

layout(binding = STRETCHED) uniform highp sampler2DArray stretched;

// `origins` and `axes` hold the warp of each layer at each instant, with the layer varying fastest.
// The axes are zero if the layer is edge on.
shared vec2 origins[MAX_SAMPLINGS];
shared vec4 axes[MAX_SAMPLINGS];
shared vec2 stretches[MAX_LAYERS];

// Whether any layer that this invocation has linked has a cover that is not its alpha.
bool meets_translucent = false;

int layers_present(Tile other)
{
    ivec2 slot = ivec2(other.column, other.row) * ivec2(SLOT_WIDTH, SLOT_HEIGHT);
    int contents = int(texelFetch(stretched, ivec3(slot + ivec2(SLOT_WIDTH - 1, 0), 0), 0).x);
    meets_translucent = meets_translucent || (contents & TRANSLUCENT) != 0;
    return contents & ~TRANSLUCENT;
}

// Returns how far the taps of a stretch reach from its middle, in pixels.
vec2 margin_of(vec2 stretch)
{
    return floor(abs(stretch) * 0.5 + 0.5);
}

// Fills `origins`, `axes` and `stretches`. Returns the bounds on what the pixels of `area` sample.
vec4 prepare_samplings(Tile tile, vec4 area)
{
    vec4 reads = NO_BOUNDS;
    IN_PARALLEL(i, tile.count * tile.instants) {
        Layer layer = layers[i % tile.count];
        Warp warp = warp_of(tile, layer, instant_time(i / tile.count, tile.instants));
        vec2 stretch = stretch_of(tile, layer);
        if (i < tile.count)
            stretches[i] = stretch;
        origins[i] = warp.origin;
        axes[i] = warp.seen ? vec4(warp.across, warp.down) : ZERO4;
        vec2 middle = warped(tile, warp, (area.xy + area.zw) / 2.0), size = (area.zw - area.xy) / 2.0;
        vec2 reach = abs(warp.across) * size.x + abs(warp.down) * size.y + margin_of(stretch);
        if (warp.seen)
            reads = bounds_union(reads, vec4(middle - reach, middle + reach));
    }
    return group_bounds(reads);
}

// Samples a stretched layer at a point of the frame. Several layers of the tile there may be linked
// to it, and they are composited nearest first.
Patch sample_stretched(int index, vec2 at, bool has_covers)
{
    vec2 inside = clamp(at, vec2(0), vec2(frame_size() - 1));
    ivec2 pixel = ivec2(inside + 0.5);
    vec2 place = (inside + vec2(pixel / TILE_SIDE * (ivec2(SLOT_WIDTH, SLOT_HEIGHT) - TILE_SIDE)) + 1.5) /
                 vec2(textureSize(stretched, 0).xy);
    uint others = link_at(pixel) ^ uint(index) * 0x11111111u;
    others |= others >> 2;
    Patch sum = Patch(ZERO4, 0.0);
    for (uint own = ~(others | others >> 1) & 0x11111111u; own != 0u; own &= own - 1u) {
        int plane = findLSB(own) / 4;
        vec4 colour = textureLod(stretched, vec3(place, plane), 0.0);
        float cover = has_covers
                          ? textureLod(stretched, vec3(place, MAX_LAYERS + plane / 4), 0.0)[plane % 4]
                          : colour.a;
        float share = min(1.0, (1.0 - sum.cover) / max(cover, 1e-6));
        sum.colour += colour * share;
        sum.cover += cover * share;
    }
    return sum;
}

// Samples a layer whose stretch passes the frame's edge, beyond which nothing is stored. A short
// stretch is one bilinear sample. A longer one is a line of pixels, interpolated along its length
// and dithered across it by a golden-ratio sequence over the instants.
Patch sample_beyond(Tile tile, int index, vec2 at, int instant)
{
    vec2 stretch = stretches[index];
    int taps = stretch_taps(stretch);
    vec2 along = abs(stretch.x) >= abs(stretch.y) ? vec2(1, 0) : vec2(0, 1);
    stretch = taps > 1 ? stretch * sign(dot(stretch, along)) : along;
    float late = fract(dot(at, along)), rounds = float(taps > 1);
    vec2 start = at - stretch * (late / max_norm(stretch));
    vec2 corner = floor(start + mix(0.5 * along, vec2(0.1 + 0.8 * fract(0.618 * float(instant))), rounds));
    vec2 nearest = clamp(at, vec2(0), vec2(frame_size() - 1));
    // The neighbouring frames are consulted only once, at the end of the stretch that lies further
    // out.
    vec2 outward = dot(stretch, at - nearest + 1e-3 * (at - vec2(frame_size()) / 2.0)) < 0.0 ? -stretch : stretch;
    vec2 asked = in_frame(at) ? at + outward * 0.5 : at;
    Sighting sighting = no_sighting();
    if (int(velocity.edge) == EDGE_CLAMP)
        sighting = sight_layer(read_camera(), tile, index, asked, false);
    Patch sum = Patch(ZERO4, 0.0);
    vec2 past = start - corner;
    for (int i = 0; i < max(taps + 1, 4); i++) {
        int side = i / (taps + 1), tap = i - side * (taps + 1);
        vec2 pixel = corner + stretch_offset(stretch, taps, tap) + along.yx * float(side);
        float size = clamp(max_norm(stretch), 1.0, float(taps)), from = float(tap - taps / 2) - late;
        // A tap's weight is the overlap of its pixel with the stretch's box filter.
        float weight = max(min(from + 0.5, size / 2.0) - max(from - 0.5, -size / 2.0), 0.0) / size;
        weight *= mix(abs(float(1 - side) - dot(past, along.yx)), 1.0, rounds);
        Patch part = layer_texel(tile, index, int(pixel.x), int(pixel.y), sighting, past * rounds);
        sum.colour += part.colour * weight;
        sum.cover += part.cover * weight;
    }
    return sum;
}

bool stays_inside(vec4 bounds)
{
    // The slack is there because a fit moves even a still layer very slightly.
    return all(greaterThan(bounds.xy, vec2(-0.01))) && all(lessThan(bounds.zw, vec2(frame_size()) - 0.99));
}

Warp sampling_at(Tile tile, int instant, int index)
{
    vec4 axis = axes[instant * tile.count + index];
    return Warp(origins[instant * tile.count + index], axis.xy, axis.zw, axis != ZERO4);
}

// Returns the factor by which a layer is added, where `open` is the share of the pixel that nearer
// layers have left uncovered.
float share_shown(float open, float cover)
{
    return min(1.0, open / max(cover, MIN_COVER));
}

// Exposes one pixel in the general case: with translucent layers, or past the frame's edge.
void expose_pixel(Tile tile, ivec2 pixel)
{
    vec4 sum = ZERO4;
    float holes = 0.0;
    for (int instant = 0; instant < tile.instants; instant++) {
        float open = 1.0;
        for (int index = 0; index < tile.count && open > CLOSED; index++) {
            Warp warp = sampling_at(tile, instant, index);
            if (!warp.seen)
                continue;
            vec2 at = warped(tile, warp, vec2(pixel)), margin = margin_of(stretches[index]);
            Patch part;
            if (stays_inside(vec4(at - margin, at + margin)))
                part = sample_stretched(index, at, true);
            else
                part = sample_beyond(tile, index, at, instant);
            float share = share_shown(open, part.cover);
            sum += part.colour * share;
            open -= part.cover * share;
        }
        holes += open;
    }
    WRITE(pixel.x, pixel.y, resolve(sum, holes, tile.instants, pixel.x, pixel.y));
}

// The fast path of expose_pixel, for layers whose alpha is their cover: exposes a column of four
// pixels, which share each warp. Returns a bit for each pixel that sampled too close to the frame's
// edge and has to be redone.
int expose_plainly(Tile tile, ivec2 top, int instants, out mat4 sums, out vec4 holes)
{
    sums = mat4(0);
    holes = ZERO4;
    int strays = 0;
    for (int instant = 0; instant < instants; instant++) {
        vec4 open = vec4(1);
        for (int index = 0; index < tile.count && largest_channel(open) > CLOSED; index++) {
            Warp warp = sampling_at(tile, instant, index);
            vec2 first = warped(tile, warp, vec2(top)), margin = margin_of(stretches[index]);
            for (int i = 0; i < 4; i++) {
                vec2 at = first + warp.down * float(i);
                if (!warp.seen || open[i] <= CLOSED)
                    continue;
                strays |= stays_inside(vec4(at - margin, at + margin)) ? 0 : 1 << i;
                Patch part = sample_stretched(index, at, false);
                float share = share_shown(open[i], part.cover);
                sums[i] += part.colour * share;
                open[i] -= part.cover * share;
            }
        }
        holes += open;
    }
    return strays;
}

// The pixels that need expose_pixel are queued here, so that the invocations share them evenly.
shared int hard_count;
shared int hard_pixels[TILE_SIDE * STRIP_ROWS];

void run(ivec2 group)
{
    ivec2 corner = group * ivec2(TILE_SIDE, STRIP_ROWS);
    if (INVOCATION == 0)
        hard_count = 0;
    Tile tile = open_tile(group.x, corner.y / TILE_SIDE);
    vec4 area = vec4(corner, min(corner + ivec2(TILE_SIDE, STRIP_ROWS), frame_size()) - 1);
    vec4 reads = prepare_samplings(tile, area);
    if (ALL_MAPPED == 0 && !stays_inside(reads))
        reads = group_bounds(bounds_union(reads, rivals_reads(tile, reads)));
    open_links(tile, bounds_union(reads, area) + vec4(-1, -1, 1, 1));
    bool is_copy = is_still(tile);
    bool is_plain = group_or(int(meets_translucent)) == 0;

    ivec2 top = ivec2(INVOCATION % TILE_SIDE, INVOCATION / TILE_SIDE * 4);
    mat4 sums;
    vec4 holes;
    int strays = expose_plainly(tile, corner + top, is_plain && !is_copy ? tile.instants : 0, sums, holes);
    for (int i = 0; i < 4; i++) {
        ivec2 pixel = corner + top + ivec2(0, i);
        if (any(greaterThanEqual(pixel, frame_size())))
            continue;
        if (!is_copy && (!is_plain || (strays >> i & 1) != 0))
            hard_pixels[atomicAdd(hard_count, 1)] = (top.y + i) * TILE_SIDE + top.x;
        else
            WRITE(pixel.x, pixel.y, is_copy ? READ(FRAME, pixel.x, pixel.y)
                                            : resolve(sums[i], holes[i], tile.instants, pixel.x, pixel.y));
    }
    group_sync();
    IN_PARALLEL(i, hard_count)
        expose_pixel(tile, corner + ivec2(hard_pixels[i] % TILE_SIDE, hard_pixels[i] / TILE_SIDE));
}
