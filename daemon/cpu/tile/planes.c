#include "cpu/tile/planes.h"

#include <string.h>

enum {
    LUMA,
    CB,
    CR,
    ALPHA
};

/* Pairs of bytes are converted as pixels that nothing is done to. */
static const struct coding as_stored = {.alpha = ALPHA_PREMULTIPLIED};

bool planes_suit_pairs(const struct plan *plan, const struct image *image)
{
    const struct format_info *format = format_info(image->format);
    /* A top-left sample takes in the row above its own, which write_pairs does not have. */
    return format->bits == 8 && format->channels == 3 && format->chroma_shift[AXIS_X] &&
           image->width % 2 == 0 && !(plan->moves_chroma && image->yuv.siting == SITING_TOP_LEFT);
}

/* The position counts the channel's own samples. */
static inline struct samples samples_at(const struct image *image, int channel, int x, int y)
{
    const struct format_info *format = format_info(image->format);
    int step = format->planes == 2 && channel != LUMA ? 2 : 1;
    const struct plane *plane = &image->planes[step == 2 ? CB : channel];
    size_t index = (size_t)step * (size_t)x + (step == 2 && channel == CR);
    return (struct samples){plane->pixels + (size_t)y * plane->stride + index * format->size,
                            (int)format->size, step};
}

static void prefetch_planes(const struct image *image, int x, int y, int width)
{
    const struct format_info *format = format_info(image->format);
    int across = format->planes > 2 ? format->chroma_shift[AXIS_X] : 0,
        down = format->chroma_shift[AXIS_Y], ahead = y + PREFETCH_ROWS;
    tile_prefetch_row(image, x, y, width);
    for (int i = CB; i < min_int(format->planes, ALPHA) && !(y & down) && ahead < image->height;
         i++)
        tile_prefetch(image->planes[i].pixels + (size_t)(ahead >> down) * image->planes[i].stride +
                          (size_t)(x >> across) * format->size,
                      (size_t)(width >> across) * format->size);
}

/* Four rows of floats, each with room for two more at either end. */
static bool allocate_rows(struct tiler *tiler, int count, float *rows[4])
{
    for (int i = 0; i < 4; i++) {
        float *memory = tile_allocate(tiler, (size_t)(count + 20) * sizeof *memory);
        if (!memory)
            return false;
        rows[i] = memory + 16;
    }
    return true;
}

/* Writes whole samples' worth of pixels, and so maybe one before `to` and one past its end. */
static void read_chroma(const struct tiler *tiler, const struct image *image,
                        const struct plane_coding *coding, int channel, struct span pixels, int y,
                        float *spare, float *to)
{
    const struct chroma_axis *across = &coding->axes[AXIS_X], *down = &coding->axes[AXIS_Y];
    struct plane_shape shape = image_plane_shape(image, CB);
    struct span own = across->shift ? pairs_of((struct rect){.x = pixels}).x : pixels,
                held = {max_int(own.start - across->shift, 0),
                        min_int(own.end + across->shift, (int)shape.width)};
    int row = y >> down->shift, count = span_length(held);
    float share = y % 2 ? down->after : down->before,
          unit = 1 / (coding->top * (float)coding->scale);
    float *samples = across->shift ? spare + (held.start - own.start) : to;
    const struct plane_kernels *kernels = tiler->kernels->planes;
    kernels->read(samples, samples_at(image, channel, held.start, row), count, (1 - share) * unit,
                  false);
    if (share > 0) {
        row = clamp_int(row + (y % 2 ? 1 : -1), 0, (int)shape.height - 1);
        kernels->read(samples, samples_at(image, channel, held.start, row), count, share * unit,
                      true);
    }
    if (!across->shift)
        return;
    samples[-1] = samples[0];
    samples[count] = samples[count - 1];
    kernels->enlarge(to - pixels.start % 2, spare, span_length(own), across);
}

static bool read_floats(struct tiler *tiler, const struct pass *source, const struct view *to)
{
    const struct image *image = source->source;
    const struct plane_kernels *kernels = tiler->kernels->planes;
    struct plane_coding coding =
        plan_plane_coding(tiler->plan, image, plan_source_coding(tiler->plan, source));
    int x = to->rect.x.start, width = rect_width(to->rect);
    float *rows[4], *spares[4], unit = 1 / (coding.top * (float)coding.scale);
    if (!allocate_rows(tiler, width, rows) || !allocate_rows(tiler, width, spares))
        return false;
    for (int i = 0; i < width; i++)
        rows[ALPHA][i] = 1;
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        bool repeats_chroma = coding.axes[AXIS_Y].shift && coding.axes[AXIS_Y].after == 0 &&
                              y % 2 && y > to->rect.y.start && coding.alpha == ALPHA_OPAQUE;
        prefetch_planes(image, x, y, width);
        kernels->read(rows[LUMA], samples_at(image, LUMA, x, y), width, unit, false);
        for (int c = CB; c <= CR && !repeats_chroma; c++)
            read_chroma(tiler, image, &coding, c, to->rect.x, y, spares[c], rows[c]);
        if (coding.alpha != ALPHA_OPAQUE)
            kernels->read(rows[ALPHA], samples_at(image, ALPHA, x, y), width, unit, false);
        kernels->join(view_at(to, x, y), rows, width, &coding);
    }
    return true;
}

void planes_read_luma(const struct tiler *tiler, const struct image *image, struct span columns,
                      int y, float gain, float *to)
{
    struct plane_coding coding = plan_plane_coding(tiler->plan, image, as_stored);
    tiler->kernels->planes->read(to, samples_at(image, LUMA, columns.start, y),
                                 span_length(columns), gain / (coding.top * (float)coding.scale),
                                 false);
}

/* The lumas of row `y`, with the chroma that is stored for row `chroma_y`. */
static void read_row_of_pairs(const struct tiler *tiler, const struct image *image,
                              struct span pairs, int y, int chroma_y, unsigned char *bytes,
                              float *to)
{
    int row = chroma_y >> format_info(image->format)->chroma_shift[AXIS_Y];
    struct samples cb = samples_at(image, CB, pairs.start, row);
    unsigned char *planes[] = {samples_at(image, LUMA, 2 * pairs.start, y).first, cb.first,
                               samples_at(image, CR, pairs.start, row).first};
    prefetch_planes(image, 2 * pairs.start, y, 2 * span_length(pairs));
    tiler->kernels->planes->gather_pairs(bytes, planes, cb.step, span_length(pairs));
    tiler->kernels->load(to, bytes, span_length(pairs), PIXEL_RGBA8, as_stored);
}

bool planes_read_pairs(struct tiler *tiler, const struct pass *source, const struct view *to)
{
    unsigned char *bytes = tile_allocate(tiler, (size_t)4 * (size_t)rect_width(to->rect));
    for (int y = to->rect.y.start; bytes && y < to->rect.y.end; y++)
        read_row_of_pairs(tiler, source->source, to->rect.x, y, y, bytes,
                          view_at(to, to->rect.x.start, y));
    return bytes;
}

/* Fills a row of `to`, whose ends may each hold half a pair. */
static void unpair_row(const struct tiler *tiler, const struct view *to, int y, const float *firsts,
                       const float *seconds)
{
    int x = to->rect.x.start, skips = x % 2, whole = (rect_width(to->rect) - skips) / 2;
    ptrdiff_t start = (ptrdiff_t)to->pitch * skips, end = start + (ptrdiff_t)to->pitch * whole;
    float two[8];
    tiler->kernels->unpair(view_at(to, x + skips, y), firsts + start, seconds + start, whole);
    if (skips) {
        tiler->kernels->unpair(two, firsts, seconds, 1);
        memcpy(view_at(to, x, y), two + to->pitch, view_bytes(to, 1));
    }
    if (to->rect.x.end % 2) {
        tiler->kernels->unpair(two, firsts + end, seconds + end, 1);
        memcpy(view_at(to, to->rect.x.end - 1, y), two, view_bytes(to, 1));
    }
}

/* Returns a row of pairs with its chroma moved toward that of `other`, which may be put in `spare`.
 */
static const float *blended(const struct tiler *tiler, float *spare, const float *row,
                            const float *other, float share, int count)
{
    if (share == 0)
        return row;
    tiler->kernels->blend_chroma(spare, row, other, share, count);
    return spare;
}

bool planes_read(struct tiler *tiler, const struct pass *source, const struct view *to)
{
    if (!tile_is_fixed(tiler))
        return read_floats(tiler, source, to);
    const struct image *image = source->source;
    struct plane_coding coding = plan_plane_coding(tiler->plan, image, as_stored);
    const struct chroma_axis *across = &coding.axes[AXIS_X], *down = &coding.axes[AXIS_Y];
    struct span pairs = pairs_of(to->rect).x,
                held = {max_int(pairs.start - 1, 0), min_int(pairs.end + 1, image->width / 2)};
    int count = span_length(pairs);
    unsigned char *bytes = tile_allocate(tiler, (size_t)4 * (size_t)span_length(held));
    /* Row 0 has the pairs and one more at either end, and rows 1 and 2 are spare. */
    struct view rows;
    if (!bytes ||
        !tile_allocate_view(tiler, (struct rect){{pairs.start - 1, pairs.end + 1}, {0, 3}}, &rows))
        return false;
    float *read = view_at(&rows, held.start, 0), *own = view_at(&rows, pairs.start, 0),
          *spares[] = {view_at(&rows, pairs.start - 1, 1), view_at(&rows, pairs.start - 1, 2)};
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        float share = y % 2 ? down->after : down->before;
        read_row_of_pairs(tiler, image, held, y, y, bytes, read);
        if (share > 0) {
            read_row_of_pairs(tiler, image, held, y,
                              clamp_int(y + (y % 2 ? 1 : -1), 0, image->height - 1), bytes,
                              spares[0]);
            blended(tiler, read, read, spares[0], share, span_length(held));
        }
        if (held.start == pairs.start)
            memcpy(own - rows.pitch, own, view_bytes(to, 1));
        if (held.end == pairs.end)
            memcpy(view_at(&rows, pairs.end, 0), view_at(&rows, pairs.end - 1, 0),
                   view_bytes(to, 1));
        unpair_row(tiler, to, y,
                   blended(tiler, spares[0], own, own - rows.pitch, across->before, count),
                   blended(tiler, spares[1], own, own + rows.pitch, across->after, count));
    }
    return true;
}

/* Gives a view of the pairs that make `rect` of an output. */
static bool render_pairs(struct tiler *tiler, const struct plan_output *output, struct rect rect,
                         struct view *pairs)
{
    struct plane_coding coding = plan_plane_coding(tiler->plan, output->image, as_stored);
    if (!tiler->plan->moves_chroma)
        return tile_fetch_pairs(tiler, output->pass, pairs_of(rect), pairs);
    struct view wider;
    if (!tile_allocate_view(tiler, (struct rect){{rect.x.start - 1, rect.x.end}, rect.y}, &wider))
        return false;
    struct view pixels = view_part(
        &wider,
        plan_output_reads(tiler->plan, &(struct plan_output){output->pass, output->image, rect}));
    if (!tile_render(tiler, output->pass, EDGE_CLAMP, &pixels))
        return false;
    *pairs = view_part(&wider, rect);
    pairs->rect = pairs_of(rect);
    for (int y = rect.y.start; y < rect.y.end; y++) {
        float *row = view_at(&wider, rect.x.start, y);
        if (rect.x.start == 0)
            memcpy(row - wider.pitch, row, view_bytes(&wider, 1));
        tiler->kernels->pair(row, row, rect_width(pairs->rect), coding.axes[AXIS_X].weights[0] > 0);
    }
    return true;
}

static bool write_pairs(struct tiler *tiler, const struct plan_output *output, struct rect rect)
{
    const struct image *image = output->image;
    const struct plane_kernels *kernels = tiler->kernels->planes;
    struct view pairs;
    int x = rect.x.start / 2, count = rect_width(rect) / 2,
        shift = format_info(image->format)->chroma_shift[AXIS_Y];
    unsigned char *bytes = tile_allocate(tiler, (size_t)4 * (size_t)count);
    if (!bytes || !render_pairs(tiler, output, rect, &pairs))
        return false;
    for (int y = rect.y.start; y < rect.y.end; y++) {
        bool has_chroma = !(y & shift);
        prefetch_planes(image, 2 * x, y, 2 * count);
        if (shift && has_chroma && y + 1 < rect.y.end)
            tiler->kernels->blend_chroma(view_at(&pairs, x, y), view_at(&pairs, x, y),
                                         view_at(&pairs, x, y + 1), 0.5F, count);
        tiler->kernels->store(bytes, view_at(&pairs, x, y), count, PIXEL_RGBA8, as_stored);
        kernels->scatter_luma(samples_at(image, LUMA, 2 * x, y).first, bytes, count);
        struct samples cb = samples_at(image, CB, x, y >> shift);
        if (has_chroma)
            kernels->scatter_chroma(cb.first, samples_at(image, CR, x, y >> shift).first, cb.step,
                                    bytes, count);
    }
    return true;
}

/* One tile on its way to the planes, as floats. */
struct writing_rows {
    const struct plane_kernels *kernels;
    const struct image *image;
    struct plane_coding coding;
    bool is_opaque; /* the pass is */
    struct view view;
    struct span pixels;
    float *rows[4]; /* of the pixels of one row, from pixels.start */
    float *sums[4]; /* for a row of chroma, and the alpha there */
    int row;        /* that `rows` holds, or -1 */
};

static void split_row(struct writing_rows *job, int y)
{
    if (job->row == y)
        return;
    int before = job->pixels.start - job->view.rect.x.start, width = span_length(job->pixels);
    float *starts[4];
    for (int c = 0; c < 4; c++)
        starts[c] = job->rows[c] - before;
    job->kernels->split(starts, view_at(&job->view, job->view.rect.x.start, y), width + before);
    for (int c = 0; c < 4; c++) {
        starts[c][-1] = starts[c][0];
        job->rows[c][width] = job->rows[c][width - 1];
    }
    job->row = y;
}

static void write_channel(const struct writing_rows *job, float *const *rows, int channel,
                          struct span samples, int y)
{
    if (!job->is_opaque && channel != ALPHA)
        job->kernels->unpremultiply(rows[channel], rows[ALPHA], span_length(samples), &job->coding,
                                    channel);
    job->kernels->write(samples_at(job->image, channel, samples.start, y), rows[channel],
                        span_length(samples), &job->coding);
}

/* A row of chroma, and the rows of pixels that share it. */
static void write_band(struct writing_rows *job, int top)
{
    const struct chroma_axis *across = &job->coding.axes[AXIS_X], *down = &job->coding.axes[AXIS_Y];
    struct span samples = across->shift ? pairs_of((struct rect){.x = job->pixels}).x : job->pixels;
    int last = job->is_opaque ? CR : ALPHA;
    for (int c = CB; c <= last; c++)
        memset(job->sums[c], 0, (size_t)span_length(samples) * sizeof(float));
    for (int i = 0; i < 3; i++) {
        int y = top + i - 1;
        if (down->weights[i] == 0)
            continue;
        split_row(job, clamp_int(y, 0, job->image->height - 1));
        for (int c = CB; c <= last; c++)
            job->kernels->reduce(job->sums[c], job->rows[c], span_length(samples), across,
                                 down->weights[i]);
        if (y < top || y >= job->image->height)
            continue;
        write_channel(job, job->rows, LUMA, job->pixels, y);
        if (format_info(job->image->format)->channels < 4)
            continue;
        for (int x = 0; job->coding.alpha == ALPHA_OPAQUE && x < span_length(job->pixels); x++)
            job->sums[LUMA][x] = 1;
        job->kernels->write(samples_at(job->image, ALPHA, job->pixels.start, y),
                            job->coding.alpha == ALPHA_OPAQUE ? job->sums[LUMA] : job->rows[ALPHA],
                            span_length(job->pixels), &job->coding);
    }
    for (int c = CB; c <= CR; c++)
        write_channel(job, job->sums, c, samples, top >> down->shift);
}

static bool write_floats(struct tiler *tiler, const struct plan_output *output, struct rect rect)
{
    struct writing_rows job = {
        tiler->kernels->planes,
        output->image,
        plan_plane_coding(tiler->plan, output->image, plan_output_coding(tiler->plan, output)),
        output->pass->opaque,
        .pixels = rect.x,
        .row = -1};
    struct rect reads =
        plan_output_reads(tiler->plan, &(struct plan_output){output->pass, output->image, rect});
    if (!allocate_rows(tiler, rect_width(rect), job.rows) ||
        !allocate_rows(tiler, rect_width(rect), job.sums) ||
        !tile_allocate_view(tiler, reads, &job.view) ||
        !tile_render(tiler, output->pass, EDGE_CLAMP, &job.view))
        return false;
    for (int y = rect.y.start; y < rect.y.end; y += 1 + job.coding.axes[AXIS_Y].shift)
        write_band(&job, y);
    return true;
}

static void copy_planes(const struct image *to, const struct image *from, struct rect rect)
{
    const int *shift = format_info(to->format)->chroma_shift;
    for (int i = 0; i < format_info(to->format)->planes; i++) {
        struct image source = image_plane(from, i), target = image_plane(to, i);
        int across = i == CB || i == CR ? shift[AXIS_X] : 0,
            down = i == CB || i == CR ? shift[AXIS_Y] : 0, x = rect.x.start >> across;
        size_t size =
            (size_t)((rect_width(rect) + across) >> across) * pixel_format_size(source.format);
        for (int y = rect.y.start >> down; y < (rect.y.end + down) >> down; y++)
            memcpy(image_at(&target, x, y), image_at(&source, x, y), size);
    }
}

bool planes_write(struct tiler *tiler, const struct plan_output *output, struct rect rect)
{
    if (!plan_copies_bytes(tiler->plan))
        return (tile_is_fixed(tiler) ? write_pairs : write_floats)(tiler, output, rect);
    copy_planes(output->image, output->pass->source, rect);
    return true;
}
