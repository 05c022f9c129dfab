/* gather and split, for a whole tile at once. */
#pragma once

#include "cpu/lens/runs.h"

/* The light that a row of a tile gets from one layer. */
struct row {
    vec4 colours[LONGEST_ROW];
    float covers[LONGEST_ROW];
};

/* Smaller shapes gain nothing from running sums. */
#define MIN_SUMMED_RADIUS 3.5F

struct offset {
    int across;
    float outline;
    int first, last; /* the range of `across` over this offset and those before it */
};

/* A row of sources. Each plane follows the last, and `sums` has the running sums of their light. */
struct line {
    const float *planes, *sums; /* at the tile's first column */
    float smallest, largest;    /* of the radii; the first is 0 if there are no sums */
};

/* A band's sources about a tile. */
struct sources {
    const struct line *lines; /* NULL if there is no light */
    ptrdiff_t width;
    int reach;
    /* For each row from -reach down, its offsets by growing outline, and then an endless one. */
    const struct offset *offsets;
};

static void list_offsets(struct offset *row, int band)
{
    int reach = reach_of(band);
    for (int down = -reach; down <= reach; down++, row += 2 * reach + 2) {
        for (int i = 0; i <= 2 * reach; i++) {
            int across = (i + 1) / 2 * (i % 2 ? 1 : -1), at = i;
            float outline = outline_through(band, vec2(across, down));
            for (; at > 0 && row[at - 1].outline > outline; at--)
                row[at] = row[at - 1];
            row[at] = (struct offset){across, outline, across, across};
        }
        for (int i = 1; i <= 2 * reach; i++) {
            row[i].first = min_int(row[i].first, row[i - 1].first);
            row[i].last = max_int(row[i].last, row[i - 1].last);
        }
        row[2 * reach + 1].outline = ENDLESS;
    }
}

/* Each sum is that of the pixels before it. */
static void sum_up(float *sums, const float *planes, ptrdiff_t width)
{
    float totals[RADIUS] = {0};
    for (ptrdiff_t i = 0; i < width; i++) {
        UNROLL for (int c = 0; c < RADIUS; c++)
        {
            sums[c * width + i] = totals[c];
            totals[c] += planes[c * width + i];
        }
    }
}

static __attribute__((noinline)) bool load_sources(struct tiler *tiler, struct sources *sources,
                                                   int band, struct rect rect)
{
    int reach = reach_of(band), level = level_of(band);
    struct rect around = rect_grow(rect, reach, reach);
    ptrdiff_t width = divide_up(rect_width(rect), 2 * (int)VEC_FLOATS) * 2 * VEC_FLOATS +
                      divide_up(2 * reach + 1, (int)VEC_FLOATS) * VEC_FLOATS;
    size_t height = (size_t)rect_height(around);
    float *at = tile_allocate(tiler, height * (size_t)((PLANES + RADIUS) * width) * sizeof *at);
    struct line *lines = tile_allocate(tiler, height * sizeof *lines);
    struct offset *offsets =
        tile_allocate(tiler, (size_t)(4 * (reach + 1) * (reach + 1)) * sizeof *offsets);
    if (!at || !lines || !offsets)
        return false;
    const vec2 ramps[] = {ramp_after(band - 1), ramp_after(band)},
               middle = ramp_after(first_band(level, band > 0));
    float area = area_in(band);
    *sources = (struct sources){NULL, width, reach, offsets};
    for (int y = around.y.start; y < around.y.end; y++) {
        vec smallest = vec_all(ENDLESS), largest = {0};
        for (int i = 0; i < width; i += (int)VEC_FLOATS) {
            int x = around.x.start + i;
            struct run run;
            if (x < around.x.end &&
                (level ? load_level(&run, band, x, y) : load_pixels(&run, ramps, x, y)))
                to_source(&run, band, area, middle, x, y);
            else
                run = (struct run){0};
            UNROLL for (int c = 0; c < PLANES; c++) VEC(at + c * width + i) = run.of[c];
            largest = vec_max(largest, run.of[RADIUS]);
            smallest = vec_min(smallest, vec_select(run.of[RADIUS] > 0, run.of[RADIUS], smallest));
        }
        struct line *line = &lines[y - around.y.start];
        *line = (struct line){at + reach, at + PLANES * width + reach, ENDLESS, 0};
        for (int i = 0; i < VEC_FLOATS; i++) {
            line->smallest = min(line->smallest, smallest[i]);
            line->largest = max(line->largest, largest[i]);
        }
        if (line->largest == 0 || line->smallest < MIN_SUMMED_RADIUS)
            line->smallest = 0;
        else
            sum_up(at + PLANES * width, at, width);
        if (line->largest > 0) {
            at += (line->smallest > 0 ? PLANES + RADIUS : PLANES) * width;
            sources->lines = lines;
        }
    }
    if (sources->lines)
        list_offsets(offsets, band);
    return true;
}

/* The middle of a line lies within all of its shapes, and is a difference of two sums. */
INLINE void add_line(vec sums[2][RADIUS], const struct line *line, const struct offset *offsets,
                     ptrdiff_t width, int x)
{
    const struct offset *offset = offsets;
    while (offset->outline + 1 <= line->smallest)
        offset++;
    UNROLL for (ptrdiff_t i = 0; i < 2; i++)
    {
        if (offset == offsets)
            break;
        const float *from = line->sums + x + i * VEC_FLOATS;
        UNROLL for (int c = 0; c < RADIUS; c++) sums[i][c] +=
            CONST_VEC(from + c * width + 1 - offset[-1].first) -
            CONST_VEC(from + c * width - offset[-1].last);
    }
    for (; offset->outline < line->largest; offset++) {
        UNROLL for (ptrdiff_t i = 0; i < 2; i++)
        {
            const float *from = line->planes + x - offset->across + i * VEC_FLOATS;
            vec weight = vec_within(CONST_VEC(from + RADIUS * width) - offset->outline, 0, 1);
            UNROLL for (int c = 0; c < RADIUS; c++) sums[i][c] +=
                CONST_VEC(from + c * width) * weight;
        }
    }
}

/* Two runs at a time keep the adders busy. */
static __attribute__((noinline)) void gather_row(struct row *to, const struct sources *sources,
                                                 int row, int count)
{
    ptrdiff_t side = 2 * sources->reach + 1;
    for (int x = 0; x < count; x += 2 * (int)VEC_FLOATS) {
        vec sums[2][RADIUS] = {0};
        for (ptrdiff_t n = 0; n < side; n++)
            add_line(sums, &sources->lines[row + side - 1 - n], sources->offsets + n * (side + 1),
                     sources->width, x);
        UNROLL for (ptrdiff_t i = 0; i < 2; i++)
        {
            VEC(to->covers + x + i * VEC_FLOATS) = sums[i][COVER];
            UNROLL for (int n = 0; n < VEC_FLOATS; n++) to->colours[x + i * VEC_FLOATS + n] =
                vec4(sums[i][0][n], sums[i][1][n], sums[i][2][n], sums[i][3][n]);
        }
    }
}

/* The tent is summed down first, and then across. */
static __attribute__((noinline)) bool split_side(struct tiler *tiler, Light *lights, int side,
                                                 struct rect rect)
{
    int level = (int)lens.level, size = 1 << level, first = first_band(level, side);
    int left = rect.x.start * size - size / 2,
        runs = divide_up((rect_width(rect) + 1) * size, (int)VEC_FLOATS);
    struct run *sums = tile_allocate(tiler, (size_t)(2 * runs) * sizeof *sums);
    float(*pixels)[8] = tile_allocate(tiler, (size_t)(runs * VEC_FLOATS) * sizeof *pixels);
    if (!sums || !pixels)
        return false;
    const vec2 ramps[] = {ramp_after(first - 1), ramp_after(first + 1)};
    memset(sums, 0, (size_t)(2 * runs) * sizeof *sums);
    for (int row = -1; row < rect_height(rect); row++) {
        struct run *ending = sums + (row & 1) * runs, *starting = sums + (~row & 1) * runs;
        for (int down = 0; down < size; down++) {
            float rising = ((float)down + 0.5F) / (float)(size * size),
                  falling = 1 / (float)size - rising;
            for (int i = 0; i < runs; i++) {
                struct run run;
                if (!load_pixels(&run, ramps, left + i * (int)VEC_FLOATS,
                                 (rect.y.start + row) * size + size / 2 + down))
                    continue;
                UNROLL for (int c = 0; c < PLANES; c++)
                {
                    ending[i].of[c] += run.of[c] * falling;
                    starting[i].of[c] += run.of[c] * rising;
                }
            }
        }
        for (int i = 0; row >= 0 && i < runs * VEC_FLOATS; i++) {
            UNROLL for (int c = 0; c < PLANES; c++) pixels[i][c] =
                ending[i / VEC_FLOATS].of[c][i % VEC_FLOATS];
        }
        for (int x = 0; row >= 0 && x < rect_width(rect); x++) {
            Light *light = &lights[row * rect_width(rect) + x];
            *light = no_light();
            for (int i = 0; i < 2 * size; i++) {
                const float *from = pixels[x * size + i];
                float weight = ((float)min_int(i, 2 * size - 1 - i) + 0.5F) / (float)(size * size);
                light->colour += CONST_PIXEL(from) * weight;
                light->cover += from[COVER] * weight;
                light->radius += from[RADIUS] * weight;
            }
        }
        memset(ending, 0, (size_t)runs * sizeof *ending);
    }
    return true;
}
