/* Renders a straight side of a pane. Every pixel of a line along that side has the same rays, so
 * they are traced once and become a short filter across the side. An upright side is transposed for
 * that. */
#pragma once

#include "cpu/displace/field.h"

struct line {
    struct refraction filter; /* until the input is fetched, its offsets are positions */
    float cover;
};

static void add_weight(struct refraction *filter, int position, int channel, float weight)
{
    struct refracted_row *row = filter->rows + filter->row_count;
    while (row > filter->rows && row[-1].offset != position)
        row--;
    if (row == filter->rows) {
        row += ++filter->row_count;
        row[-1] = (struct refracted_row){.offset = position};
    }
    row[-1].weights[channel] += weight;
}

static bool trace_line(struct tiler *tiler, const struct field *field, enum axis along,
                       struct rect pixels, struct line *line)
{
    struct gathered rays[MAX_RAYS];
    struct traced traced = trace_pixel(field, pixels.x.start, pixels.y.start, rays);
    struct refracted_row *rows = tile_allocate(tiler, 6 * (size_t)traced.ray_count * sizeof *rows);
    *line = (struct line){{rows, 0, traced.shine, field->how->is_bright}, traced.cover};
    for (int i = 0; rows && i < traced.ray_count; i++) {
        for (int c = 0; c < 4; c++) {
            float at = along == AXIS_X ? rays[i].y[c] : rays[i].x[c], before = floorf(at);
            add_weight(&line->filter, (int)before, c, rays[i].weight * (1 - (at - before)));
            if (at > before)
                add_weight(&line->filter, (int)before + 1, c, rays[i].weight * (at - before));
        }
    }
    return rows;
}

/* Returns one line of a rectangle, at that position across the side. */
static struct rect line_of(struct rect rect, enum axis along, int position)
{
    *(along == AXIS_X ? &rect.y : &rect.x) = (struct span){position, position + 1};
    return rect;
}

/* Fetches a part of an input, transposed if need be so that lines along the side are rows. */
static bool fetch_lines(struct tiler *tiler, const struct pass *pass, int input, enum axis along,
                        struct rect rect, struct view *lines)
{
    struct view upright;
    if (along == AXIS_X)
        return tile_fetch(tiler, pass, input, rect, lines);
    if (!tile_fetch(tiler, pass, input, rect, &upright) ||
        !tile_allocate_view(tiler, (struct rect){rect.y, rect.x}, lines))
        return false;
    tile_transpose(tiler, lines, &upright);
    return true;
}

static bool render_line(struct tiler *tiler, const struct pass *pass, enum axis along,
                        struct rect pixels, struct line *line, const struct view *from, float *to)
{
    int length = (int)rect_area(pixels);
    struct view below;
    for (int n = 0; n < line->filter.row_count; n++)
        line->filter.rows[n].offset =
            (line->filter.rows[n].offset - from->rect.y.start) * from->stride;
    if (line->cover > 0)
        tiler->kernels->refract(to, from->pixels, &line->filter, length);
    if (line->cover == 1)
        return true;
    if (!fetch_lines(tiler, pass, 1, along, pixels, &below))
        return false;
    if (line->cover > 0)
        tiler->kernels->mix(to, below.pixels, length,
                            (struct mix){MIX_BLEND, .share = 1 - line->cover});
    else
        memcpy(to, below.pixels, view_bytes(&below, length));
    return true;
}

/* Renders a part of a side that runs along the axis `along`. */
static bool render_straight_side(struct tiler *tiler, const struct pass *pass,
                                 const struct field *field, enum axis along, const struct view *to)
{
    struct view from = {0}, rows = *to;
    if (along == AXIS_Y && !tile_allocate_view(tiler, (struct rect){to->rect.y, to->rect.x}, &rows))
        return false;
    struct span across = rows.rect.y;
    struct line *lines = tile_allocate(tiler, (size_t)span_length(across) * sizeof *lines);
    struct rect reads = {0};
    for (int i = 0; i < span_length(across); i++) {
        if (!lines ||
            !trace_line(tiler, field, along, line_of(to->rect, along, across.start + i), &lines[i]))
            return false;
        for (int n = 0; n < lines[i].filter.row_count; n++)
            reads =
                rect_union(reads, line_of(to->rect, along, (int)lines[i].filter.rows[n].offset));
    }
    if (!rect_is_empty(reads) && !fetch_lines(tiler, pass, 0, along, reads, &from))
        return false;
    for (int i = 0; i < span_length(across); i++) {
        if (!render_line(tiler, pass, along, line_of(to->rect, along, across.start + i), &lines[i],
                         &from, view_at(&rows, rows.rect.x.start, across.start + i)))
            return false;
    }
    if (along == AXIS_Y)
        tile_transpose(tiler, to, &rows);
    return true;
}
