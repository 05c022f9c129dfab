// Translates layer numbers between tiles, each of which numbers its layers in its own way. For each
// cell that a workgroup will read, it works out once which layer of its own tile (the open tile)
// each layer of the cell's tile is. That table is the cell's link.

#define MAX_LINKS 2048
// A link has four bits for each layer of the cell's tile. This value means no layer of the open
// tile.
#define UNLINKED 15u

shared uint links[MAX_LINKS];

// The rectangle of cells that have links. If there would be too many, each link serves a whole
// tile.
struct Window {
    ivec2 first, size, period; // the links wrap around after `period`
    int shift;                 // from pixels to links
};
Window window;

// Returns a bit for each layer that has pixels in a tile. The kernel defines it.
int layers_present(Tile other);

ivec2 frame_size()
{
    return ivec2(frame_width(), frame_height());
}

// Returns bounds on the pixels that the edge mode shows for those in `reads`. With `wrap` they may
// still pass the frame.
ivec4 shown_bounds(vec4 reads)
{
    ivec2 last = frame_size() - 1;
    ivec2 low = ivec2(floor(max(reads.xy, -1e6))), high = ivec2(ceil(min(reads.zw, 1e6)));
    if (int(velocity.edge) == EDGE_WRAP) {
        ivec2 turns = ivec2(floor(vec2(low) / vec2(frame_size()))) * frame_size();
        return ivec4(low - turns, high - turns);
    }
    // A mirror shows pixels further in, and a clamped edge is averaged along itself.
    ivec2 past = max(max(-low, high - last), 0);
    ivec4 bounds = int(velocity.edge) == EDGE_MIRROR
                       ? ivec4(min(low, 2 * last - high), max(high, -low))
                       : ivec4(low - past.yx / 2, high + past.yx / 2);
    return clamp(bounds, ivec4(0), last.xyxy);
}

Window window_over(ivec4 bounds, int shift)
{
    Window fitted;
    fitted.shift = shift;
    fitted.period = (frame_size() - 1 >> shift) + 1;
    fitted.first = bounds.xy >> shift;
    // The frame's last link may be short, so wrapping past it takes one more.
    ivec2 wraps = ivec2(greaterThanEqual(bounds.zw, frame_size()));
    fitted.size = min((bounds.zw >> shift) + 1 + wraps - fitted.first, fitted.period);
    return fitted;
}

// Chooses the window that covers `reads`. Only streaks of over a thousand pixels outgrow the links,
// and they are then cut short.
Window choose_window(Tile tile, vec4 reads)
{
    ivec4 bounds = shown_bounds(reads);
    Window chosen = window_over(bounds, findLSB(CELL_SIDE));
    if (chosen.size.x * chosen.size.y > MAX_LINKS)
        chosen = window_over(bounds, findLSB(TILE_SIDE));
    float excess = float(chosen.size.x * chosen.size.y) / float(MAX_LINKS);
    if (excess > 1.0) {
        ivec2 size = max(ivec2(vec2(chosen.size) * inversesqrt(excess) - 0.01), 1);
        chosen.first = clamp(ivec2(tile.column, tile.row) - size / 2, chosen.first,
                             chosen.first + chosen.size - size);
        chosen.size = size;
    }
    return chosen;
}

// Fills `links` for all that the edge mode shows of `reads`, which is in pixels.
void open_links(Tile tile, vec4 reads)
{
    window = choose_window(tile, reads);
    IN_PARALLEL(i, window.size.x * window.size.y) {
        ivec2 at = (window.first + ivec2(i % window.size.x, i / window.size.x)) % window.period
                   << window.shift;
        Tile other = read_tile(at.x / TILE_SIDE, at.y / TILE_SIDE);
        uint link = ~0u;
        for (int left = layers_present(other); left != 0; left &= left - 1) {
            int layer = findLSB(left);
            link = bitfieldInsert(link, uint(translate_layer(tile, at.x, at.y, layer)), 4 * layer, 4);
        }
        links[i] = link;
    }
    group_sync();
}

// Returns the link for a pixel of the frame. Outside the window every layer is UNLINKED.
uint link_at(ivec2 pixel)
{
    ivec2 at = (pixel >> window.shift) - window.first;
    at += window.period * ivec2(lessThan(at, ivec2(0)));
    return all(lessThan(uvec2(at), uvec2(window.size))) ? links[at.y * window.size.x + at.x] : ~0u;
}

int linked_layer(uint link, int layer)
{
    return int(link >> 4 * layer & UNLINKED);
}

// Returns the open tile's layer that a pixel shows. On a silhouette that is the nearer one.
int layer_shown(Tile tile, int x, int y)
{
    return linked_layer(link_at(ivec2(x, y)), matte_layer(READ_ONE(MATTE, x, y)));
}

vec2 corner_of(vec4 bounds, int corner)
{
    return mix(bounds.xy, bounds.zw, bvec2(corner & 1, corner & 2));
}

// Returns this invocation's part of the bounds on what layers_show reads for the points of `area`.
// They are empty unless a neighbouring frame has no map.
vec4 rivals_reads(Tile tile, vec4 area)
{
    vec4 reads = NO_BOUNDS;
    bool unmapped = (has_frame(-1) && !has_map(-1)) || (has_frame(1) && !has_map(1));
    IN_PARALLEL(i, unmapped && tile.count > 1 ? 8 * tile.count * tile.count : 0) {
        int frame = (i & 4) / 2 - 1, pair = i / 8;
        vec2 at = corner_of(area, i);
        vec2 there = at + step_to(frame, layer_motion(tile, layers[pair / tile.count], at));
        vec2 now = warped(tile, warp_of(tile, layers[pair % tile.count], float(frame)), there);
        now = clamp(now, vec2(0), vec2(frame_size() - 1));
        if (has_frame(frame))
            reads = bounds_union(reads, vec4(now - LIKENESS_REACH, now + LIKENESS_REACH));
    }
    return reads;
}
