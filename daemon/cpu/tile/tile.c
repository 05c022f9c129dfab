#include "cpu/tile/tile.h"

#include <string.h>

static const struct coding stored_coding = {.alpha = ALPHA_PREMULTIPLIED};

void *tile_allocate(struct tiler *tiler, size_t bytes)
{
    bytes = (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    if (bytes > (size_t)(tiler->scratch_end - tiler->scratch))
        return NULL;
    tiler->scratch += bytes;
    return tiler->scratch - bytes;
}

bool tile_allocate_view(struct tiler *tiler, struct rect rect, struct view *view)
{
    /* An odd number of cache lines a row spreads a column over all of the cache's sets. */
    int pitch = tiler->kernels->pitch;
    ptrdiff_t stride = (ptrdiff_t)16 * (divide_up(rect_width(rect), 16 / pitch) | 1);
    size_t bytes = (size_t)stride * (size_t)rect_height(rect) * sizeof(float);
    *view = (struct view){tile_allocate(tiler, bytes), stride, rect, NULL, pitch};
    return view->pixels;
}

unsigned char *tile_store_at(const struct tiler *tiler, const struct pass *pass, int x, int y)
{
    const struct store *store = &tiler->stores[pass->index];
    return store->memory + (size_t)(y - pass->needed.y.start) * store->stride +
           (size_t)(x - pass->needed.x.start) *
               storage_pixel_size(plan_storage_of(tiler->plan, pass));
}

/* Whether the kernels can work on a stored pass where it lies. */
static bool is_native(const struct tiler *tiler, const struct pass *pass)
{
    return tile_is_fixed(tiler) ? tiler->stores[pass->index].fixed
                                : plan_storage_of(tiler->plan, pass) == STORAGE_FLOAT;
}

static struct view store_view(const struct tiler *tiler, const struct pass *pass, struct rect rect)
{
    return (struct view){(float *)(void *)tile_store_at(tiler, pass, rect.x.start, rect.y.start),
                         (ptrdiff_t)(tiler->stores[pass->index].stride / sizeof(float)), rect, NULL,
                         tiler->kernels->pitch};
}

struct view tile_data_view(const struct tiler *tiler, const struct pass *pass, struct rect rect)
{
    struct view view = store_view(tiler, pass, rect);
    view.pitch = pass->type == TYPE_SCALAR ? 1 : 4;
    return view;
}

void tile_transpose(const struct tiler *tiler, const struct view *to, const struct view *from)
{
    tiler->kernels->transpose(to->pixels, to->stride, from->pixels, from->stride,
                              rect_width(to->rect), rect_height(to->rect));
}

static void read_store(const struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    int x = to->rect.x.start, width = rect_width(to->rect);
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        const unsigned char *from = tile_store_at(tiler, pass, x, y);
        size_t ahead = PREFETCH_ROWS * tiler->stores[pass->index].stride;
        if (y + PREFETCH_ROWS < pass->needed.y.end)
            tile_prefetch(from + ahead,
                          (size_t)width * storage_pixel_size(plan_storage_of(tiler->plan, pass)));
        if (is_native(tiler, pass))
            memcpy(view_at(to, x, y), from, view_bytes(to, width));
        else if (tiler->stores[pass->index].fixed)
            tiler->kernels->fixed->widen(view_at(to, x, y), (const void *)from, width);
        else if (pass->type == TYPE_SCALAR)
            tiler->kernels->load_data(view_at(to, x, y), from, width, PIXEL_R32F, false);
        else
            tiler->kernels->load(view_at(to, x, y), from, width, PIXEL_RGBA16, stored_coding);
    }
}

void tile_prefetch_row(const struct image *image, int x, int y, int width)
{
    if (y + PREFETCH_ROWS < image->height)
        tile_prefetch(image_at(image, x, y + PREFETCH_ROWS),
                      (size_t)width * pixel_format_size(image->format));
}

static bool compute(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct cpu_kind *kind = tiler->kinds[pass->kind];
    unsigned char *mark = tiler->scratch;
    struct view whole = view_part(to, to->rect);
    bool done = kind->render(tiler, pass, kind->drains ? to : &whole);
    tiler->scratch = mark;
    return done;
}

/* A stretch of positions over which an edge mode shows adjacent pixels, or just one. */
struct stretch {
    struct span span;
    struct span shown; /* empty if transparent */
    bool reversed;
};

static struct stretch next_stretch(enum edge edge, struct span frame, int start, int end)
{
    int first = edge_fold(edge, frame, start);
    if (first != start && (edge == EDGE_CLAMP || edge == EDGE_TRANSPARENT)) {
        struct span span = {start, start < frame.start ? min_int(end, frame.start) : end};
        return (struct stretch){span, {first, first + (edge == EDGE_CLAMP)}, false};
    }
    bool reversed = edge == EDGE_MIRROR && edge_fold(edge, frame, start + 1) < first;
    int length = min_int(end - start, reversed ? first + 1 - frame.start : frame.end - first);
    if (edge == EDGE_MIRROR && edge_fold(edge, frame, start + 1) == first)
        length = 1;
    struct span shown = {reversed ? first + 1 - length : first, 0};
    shown.end = shown.start + length;
    return (struct stretch){{start, start + length}, shown, reversed};
}

/* Whole words, since a copy of floats might change the bits of what is not one. */
static void swap_words(void *first, void *second, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t kept;
        memcpy(&kept, (char *)first + at, sizeof kept);
        memcpy((char *)first + at, (char *)second + at, sizeof kept);
        memcpy((char *)second + at, &kept, sizeof kept);
    }
}

/* Repeats the first `done` pixels of a line. */
static void fill_line(const struct view *to, float *line, int done)
{
    for (int width = rect_width(to->rect); done < width; done *= 2)
        memcpy(line + (ptrdiff_t)to->pitch * done, line,
               view_bytes(to, min_int(done, width - done)));
}

/* The shown pixels lie at the start of `to`. Reverses or repeats them to fill it. */
static void unfold(const struct view *to, struct stretch x, struct stretch y)
{
    int width = span_length(x.span), height = span_length(y.span);
    int rows = span_length(y.shown);
    for (int row = 0; row < rows; row++) {
        float *line = to->pixels + row * to->stride;
        for (ptrdiff_t i = 0; x.reversed && i < width / 2; i++)
            swap_words(line + to->pitch * i, line + to->pitch * (width - 1 - i), view_bytes(to, 1));
        fill_line(to, line, span_length(x.shown));
    }
    for (int row = 0; y.reversed && row < height / 2; row++)
        swap_words(to->pixels + row * to->stride, to->pixels + (height - 1 - row) * to->stride,
                   view_bytes(to, width));
    for (int row = rows; row < height; row++)
        memcpy(to->pixels + row * to->stride, to->pixels, view_bytes(to, width));
}

void view_clear(const struct view *to)
{
    for (int row = 0; row < rect_height(to->rect); row++)
        memset(to->pixels + row * to->stride, 0, view_bytes(to, rect_width(to->rect)));
}

/* `to` lies within the frame, if the pass has one. */
static bool render_inside(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    if (!tiler->stores[pass->index].memory)
        return compute(tiler, pass, to);
    if (!rect_contains(pass->needed, to->rect))
        return false;
    read_store(tiler, pass, to);
    return true;
}

/* The start of `span`, as far as the edge mode shows nothing again. */
static struct span first_period(enum edge edge, struct span frame, struct span span)
{
    if (edge == EDGE_MIRROR || edge == EDGE_WRAP)
        span.end = min_int(span.end, span.start + span_length(frame) * (edge == EDGE_WRAP ? 1 : 2));
    return span;
}

/* Fills `to` with copies of its top left part. */
static void repeat(const struct view *to, struct rect part)
{
    int width = rect_width(to->rect);
    for (int row = 0; row < rect_height(to->rect); row++) {
        float *line = to->pixels + row * to->stride;
        if (row >= rect_height(part))
            memcpy(line, line - rect_height(part) * to->stride, view_bytes(to, width));
        else
            fill_line(to, line, rect_width(part));
    }
}

bool tile_render(struct tiler *tiler, const struct pass *pass, enum edge edge,
                 const struct view *to)
{
    if (!pass->bounded || rect_contains(pass->frame, to->rect))
        return render_inside(tiler, pass, to);

    struct rect once = {first_period(edge, pass->frame.x, to->rect.x),
                        first_period(edge, pass->frame.y, to->rect.y)};
    struct stretch x, y;
    for (int top = once.y.start; top < once.y.end; top = y.span.end) {
        y = next_stretch(edge, pass->frame.y, top, once.y.end);
        for (int left = once.x.start; left < once.x.end; left = x.span.end) {
            x = next_stretch(edge, pass->frame.x, left, once.x.end);
            struct view part = view_part(to, (struct rect){x.span, y.span});
            struct view shown = {part.pixels, part.stride, {x.shown, y.shown}, NULL, part.pitch};
            if (rect_is_empty(shown.rect))
                view_clear(&part);
            else if (render_inside(tiler, pass, &shown))
                unfold(&part, x, y);
            else
                return false;
        }
    }
    repeat(to, once);
    return true;
}

bool tile_fetch(struct tiler *tiler, const struct pass *reader, int input, struct rect rect,
                struct view *view)
{
    const struct pass *pass = reader->inputs[input];
    if (tiler->stores[pass->index].memory && is_native(tiler, pass) &&
        rect_contains(pass->needed, rect)) {
        *view = store_view(tiler, pass, rect);
        return true;
    }
    return tile_allocate_view(tiler, rect, view) && tile_render(tiler, pass, reader->edge, view);
}

bool tile_fetch_pairs(struct tiler *tiler, const struct pass *pass, struct rect pairs,
                      struct view *view)
{
    const struct cpu_kind *kind = tiler->kinds[pass->kind];
    if (!tiler->stores[pass->index].memory && kind->has_pairs &&
        kind->has_pairs(tiler, pass, pairs))
        return tile_allocate_view(tiler, pairs, view) && kind->render_pairs(tiler, pass, view);
    struct rect pixels = {{2 * pairs.x.start, 2 * pairs.x.end}, pairs.y};
    if (!tile_allocate_view(tiler, pixels, view) || !tile_render(tiler, pass, EDGE_CLAMP, view))
        return false;
    view_to_pairs(tiler, view);
    return true;
}

void view_to_pairs(const struct tiler *tiler, struct view *view)
{
    view->rect.x = (struct span){view->rect.x.start / 2, view->rect.x.end / 2};
    for (int y = view->rect.y.start; y < view->rect.y.end; y++) {
        float *row = view_at(view, view->rect.x.start, y);
        tiler->kernels->pair(row, row, rect_width(view->rect), false);
    }
}

int tile_rows_to_fetch(const struct tiler *tiler, const struct pass *reader, struct rect reads)
{
    enum {
        MIN_ROWS = 4,
        CACHED_FLOATS = 5120
    };
    bool whole = reader->inputs[0]->kind != PASS_SOURCE &&
                 (reader->kind == PASS_BOX || rect_area(reads) <= tile_fetch_pixels(tiler));
    return whole ? rect_height(reads)
                 : max_int(MIN_ROWS, CACHED_FLOATS / tiler->kernels->pitch / rect_width(reads));
}

void tile_drain(const struct tiler *tiler, const struct view *band)
{
    struct drain *drain = band->drain;
    if (!drain)
        return;
    drain->used = true;
    int x = band->rect.x.start, width = rect_width(band->rect);
    for (int y = band->rect.y.start; y < band->rect.y.end; y++) {
        tile_prefetch_row(&drain->image, x - drain->left, y - drain->top, width);
        const float *row = view_at(band, x, y);
        if (drain->colouring) {
            tiler->kernels->colour(drain->spare, row, x, y, width, drain->colouring);
            row = drain->spare;
        }
        tiler->kernels->store(image_at(&drain->image, x - drain->left, y - drain->top), row, width,
                              drain->image.format, drain->coding);
    }
}

static bool write_tile(struct tiler *tiler, const struct pass *pass, bool stored,
                       struct drain drain, struct rect rect)
{
    struct view view;
    if (!tile_allocate_view(tiler, rect, &view))
        return false;
    view.drain = &drain;
    if (!(stored ? compute : render_inside)(tiler, pass, &view))
        return false;
    if (!drain.used)
        tile_drain(tiler, &view);
    return true;
}

bool tile_write_store(struct tiler *tiler, const struct pass *pass, struct rect rect)
{
    if (tile_is_fixed(tiler) || plan_storage_of(tiler->plan, pass) != STORAGE_FIXED16) {
        struct view view = store_view(tiler, pass, rect);
        return compute(tiler, pass, &view);
    }
    const struct store *store = &tiler->stores[pass->index];
    struct image image = {.height = rect_height(pass->needed),
                          .format = PIXEL_RGBA16,
                          .stride = store->stride,
                          .pixels = store->memory};
    return write_tile(
        tiler, pass, true,
        (struct drain){image, pass->needed.x.start, pass->needed.y.start, .coding = stored_coding},
        rect);
}

bool tile_write_output(struct tiler *tiler, const struct plan_output *output, struct rect rect)
{
    if (plan_copies_bytes(tiler->plan)) {
        size_t size = (size_t)rect_width(rect) * pixel_format_size(output->image->format);
        const struct image *from = output->pass->source, *to = output->image;
        bool whole = size == from->stride && size == to->stride && !from->flipped && !to->flipped;
        size *= (size_t)(whole ? rect_height(rect) : 1);
        for (int y = rect.y.start; y < (whole ? rect.y.start + 1 : rect.y.end); y++)
            memcpy(image_at(to, rect.x.start, y), image_at(from, rect.x.start, y), size);
        return true;
    }
    struct drain drain = {*output->image, .coding = plan_output_coding(tiler->plan, output)};
    return write_tile(tiler, output->pass, false, drain, rect);
}
