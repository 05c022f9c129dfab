/* Guarded buffers of random contents, and their comparison. */
#include "kernels/trial.h"

#include "support/test.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

/* Each buffer has a region of this size, whose second half may not be touched. */
#define REGION_BYTES ((size_t)2 << 20)
/* Elements before each buffer. They are compared too, and so are up to this many after it. */
#define MARGIN 16

int trial_below(struct trial *trial, int limit)
{
    return random_below(&trial->seed, limit);
}

float trial_between(struct trial *trial, double low, double high)
{
    return (float)random_between(&trial->seed, low, high);
}

void trial_weights(struct trial *trial, float *weights, int count, float total)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i] = trial_between(trial, 0.01, 1);
    for (int i = 0; i < count; i++)
        weights[i] *= total / sum;
}

double trial_clock(void)
{
    return now_seconds();
}

static size_t element_size(const struct trial *trial, enum contents contents)
{
    return contents == CONTENTS_PIXELS   ? (size_t)trial->kernels->pitch * sizeof(float)
           : contents == CONTENTS_FLOATS ? sizeof(float)
                                         : 1;
}

static size_t all_of(const struct trial_buffer *buffer)
{
    return MARGIN + buffer->count + buffer->slack;
}

static struct trial_buffer *add_buffer(struct trial *trial, int count, enum contents contents)
{
    assert_true(trial->buffer_count < MAX_BUFFERS);
    struct trial_buffer *buffer = &trial->buffers[trial->buffer_count++];
    *buffer = (struct trial_buffer){contents, NULL, (size_t)count,
                                    (size_t)max_int(trial_below(trial, 2 * MARGIN) - MARGIN, 0)};
    size_t bytes = all_of(buffer) * element_size(trial, contents);
    unsigned char *region = mmap(NULL, REGION_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(bytes <= REGION_BYTES / 2 && region != MAP_FAILED &&
                mprotect(region, REGION_BYTES / 2, PROT_READ | PROT_WRITE) == 0);
    buffer->start = region + REGION_BYTES / 2 - bytes;
    return buffer;
}

float *trial_pixels(struct trial *trial, int count)
{
    struct trial_buffer *buffer = add_buffer(trial, count, CONTENTS_PIXELS);
    void *samples = buffer->start;
    for (size_t i = 0; i < all_of(buffer); i++) {
        /* A fainter alpha would magnify the roundings of the kernels that divide by it. */
        int alpha = min_int(FIXED_WHITE / 4 + trial_below(trial, FIXED_WHITE), FIXED_WHITE);
        for (size_t c = 0; c < 4; c++) {
            int steps = c == 3 ? alpha : trial_below(trial, alpha + 1);
            if (trial->kernels->pitch == 2)
                ((int16_t *)samples)[4 * i + c] = (int16_t)steps;
            else
                ((float *)samples)[4 * i + c] = (float)steps / FIXED_WHITE;
        }
    }
    return (float *)samples + (ptrdiff_t)MARGIN * trial->kernels->pitch;
}

float *trial_floats(struct trial *trial, int count)
{
    struct trial_buffer *buffer = add_buffer(trial, count, CONTENTS_FLOATS);
    float *floats = (void *)buffer->start;
    for (size_t i = 0; i < all_of(buffer); i++)
        floats[i] = trial_between(trial, 0, 1);
    return floats + MARGIN;
}

unsigned char *trial_bytes(struct trial *trial, int count, enum contents contents)
{
    struct trial_buffer *buffer = add_buffer(trial, count, contents);
    for (size_t i = 0; i < all_of(buffer); i++)
        buffer->start[i] = (unsigned char)trial_below(trial, 256);
    return buffer->start + MARGIN;
}

static double sample_at(const struct trial *trial, const struct trial_buffer *buffer, size_t index)
{
    const void *samples = buffer->start;
    return buffer->contents == CONTENTS_PIXELS && trial->kernels->pitch == 2
               ? (double)((const int16_t *)samples)[index] / FIXED_WHITE
               : ((const float *)samples)[index];
}

double trials_differ_by(const struct trial *plain, const struct trial *tested)
{
    double largest = 0;
    for (int n = 0; n < tested->buffer_count; n++) {
        const struct trial_buffer *a = &plain->buffers[n], *b = &tested->buffers[n];
        for (size_t i = 0; i < all_of(a) * (a->contents == CONTENTS_PIXELS ? 4 : 1); i++) {
            if (a->contents < CONTENTS_BYTES) {
                double difference = fabs(sample_at(plain, a, i) - sample_at(tested, b, i));
                largest = isnan(difference) ? INFINITY : fmax(largest, difference);
            } else if (a->start[i] != b->start[i] &&
                       (a->contents == CONTENTS_BYTES || i - MARGIN >= a->count)) {
                return INFINITY;
            }
        }
    }
    return largest;
}

void trial_finish(struct trial *trial)
{
    while (trial->buffer_count) {
        const struct trial_buffer *buffer = &trial->buffers[--trial->buffer_count];
        munmap(buffer->start + all_of(buffer) * element_size(trial, buffer->contents) -
                   REGION_BYTES / 2,
               REGION_BYTES);
    }
}
