/* Merges rectangles into a bounded set. */
#include "image/rect_set.h"

/* The rectangle to merge `rect` with: one that overlaps it, else if the set is full the one that
 * grows least, else -1. */
static int find_partner(const struct rect_set *set, struct rect rect)
{
    int nearest = -1;
    int64_t min_growth = INT64_MAX;
    for (int i = 0; i < set->count; i++) {
        if (!rect_is_empty(rect_intersection(set->rects[i], rect)))
            return i;
        int64_t growth = rect_area(rect_union(set->rects[i], rect)) - rect_area(set->rects[i]);
        if (growth < min_growth) {
            min_growth = growth;
            nearest = i;
        }
    }
    return set->count == RECT_SET_MAX ? nearest : -1;
}

void rect_set_add(struct rect_set *set, struct rect rect)
{
    if (rect_is_empty(rect))
        return;
    for (int partner; (partner = find_partner(set, rect)) >= 0;) {
        rect = rect_union(rect, set->rects[partner]);
        set->rects[partner] = set->rects[--set->count];
    }
    set->rects[set->count++] = rect;
}

struct rect rect_set_bounds(const struct rect_set *set)
{
    struct rect bounds = {0};
    for (int i = 0; i < set->count; i++)
        bounds = rect_union(bounds, set->rects[i]);
    return bounds;
}
