/* Rectangles of whole pixels, and what lies beyond an image's edge. */
#pragma once

#include "base/util.h"

#include <stdbool.h>
#include <stdint.h>

/* The pixels from `start` up to, but not including, `end`. */
struct span {
    int start, end;
};

struct rect {
    struct span x, y;
};

enum axis {
    AXIS_X,
    AXIS_Y
};

/* The values are those of Edge in blurd.proto. */
enum edge {
    EDGE_CLAMP,
    EDGE_MIRROR,
    EDGE_WRAP,
    EDGE_TRANSPARENT
};

static inline int span_length(struct span span)
{
    return span.end - span.start;
}

static inline bool span_contains(struct span outer, struct span inner)
{
    return inner.start >= outer.start && inner.end <= outer.end;
}

static inline struct span span_union(struct span a, struct span b)
{
    return (struct span){min_int(a.start, b.start), max_int(a.end, b.end)};
}

/* The pixel of `frame` that shows at `position`. Transparent edges answer as clamped ones do. */
static inline int edge_fold(enum edge edge, struct span frame, int position)
{
    if (edge != EDGE_MIRROR && edge != EDGE_WRAP)
        return clamp_int(position, frame.start, frame.end - 1);
    int length = span_length(frame);
    int period = edge == EDGE_MIRROR ? 2 * length : length;
    int phase = ((position - frame.start) % period + period) % period;
    return frame.start + (phase < length ? phase : period - 1 - phase);
}

/* A part of `frame` that holds every pixel that shows in `span`. Never empty. */
static inline struct span edge_fold_span(enum edge edge, struct span frame, struct span span)
{
    struct span ends = {edge_fold(edge, frame, span.start), edge_fold(edge, frame, span.end - 1)};
    if (span_contains(frame, span) || edge == EDGE_CLAMP || edge == EDGE_TRANSPARENT)
        return (struct span){ends.start, ends.end + 1};
    if (edge == EDGE_WRAP || span_length(span) >= span_length(frame))
        return frame;
    if (span.start < frame.start && span.end > frame.start)
        return (struct span){frame.start, max_int(ends.start, ends.end) + 1};
    if (span.start < frame.end && span.end > frame.end)
        return (struct span){min_int(ends.start, ends.end), frame.end};
    return frame;
}

static inline struct rect rect_of_size(int width, int height)
{
    return (struct rect){{0, width}, {0, height}};
}

static inline int rect_width(struct rect rect)
{
    return span_length(rect.x);
}

static inline int rect_height(struct rect rect)
{
    return span_length(rect.y);
}

static inline bool rect_is_empty(struct rect rect)
{
    return rect_width(rect) <= 0 || rect_height(rect) <= 0;
}

static inline int64_t rect_area(struct rect rect)
{
    return rect_is_empty(rect) ? 0 : (int64_t)rect_width(rect) * rect_height(rect);
}

static inline bool rect_contains(struct rect outer, struct rect inner)
{
    return span_contains(outer.x, inner.x) && span_contains(outer.y, inner.y);
}

static inline struct rect rect_union(struct rect a, struct rect b)
{
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    return (struct rect){span_union(a.x, b.x), span_union(a.y, b.y)};
}

static inline struct rect rect_intersection(struct rect a, struct rect b)
{
    return (struct rect){{max_int(a.x.start, b.x.start), min_int(a.x.end, b.x.end)},
                         {max_int(a.y.start, b.y.start), min_int(a.y.end, b.y.end)}};
}

static inline struct rect rect_grow(struct rect rect, int x, int y)
{
    return (struct rect){{rect.x.start - x, rect.x.end + x}, {rect.y.start - y, rect.y.end + y}};
}
