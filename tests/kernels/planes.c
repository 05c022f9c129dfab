/* Checks of the kernels that read and write the planes of YUV. */
#include "kernels/trial.h"

static struct samples draw_samples(struct trial *trial, enum contents contents)
{
    struct samples samples = {.size = 1 + trial_below(trial, 2)};
    samples.step = 1 + trial_below(trial, 2);
    samples.first =
        trial_bytes(trial, ((trial->width - 1) * samples.step + 1) * samples.size, contents);
    return samples;
}

static struct plane_coding draw_coding(struct trial *trial)
{
    return (struct plane_coding){.alpha = (enum alpha_mode)trial_below(trial, 3),
                                 .top = 255,
                                 .scale = 1,
                                 .black = {0.06F, 0.5F, 0.5F}};
}

static bool read_samples(struct trial *trial)
{
    struct samples from = draw_samples(trial, CONTENTS_BYTES);
    float *to = trial_floats(trial, trial->width),
          weight = from.size == 1 ? 1.0F / 255 : 1.0F / 65535;
    bool adds = trial_below(trial, 2);
    CALL(trial, trial->kernels->planes->read(to, from, trial->width, weight, adds));
    return true;
}

/* What it writes is read back as numbers, and compared as those. */
static bool write_samples(struct trial *trial)
{
    struct samples to = draw_samples(trial, CONTENTS_ROUNDED);
    struct plane_coding coding = draw_coding(trial);
    const float *from = trial_floats(trial, trial->width);
    CALL(trial, trial->kernels->planes->write(to, from, trial->width, &coding));
    kernels_portable.planes->read(trial_floats(trial, trial->width), to, trial->width,
                                  1 / coding.top, false);
    return true;
}

static bool enlarge(struct trial *trial)
{
    const struct chroma_axis axis = {1, 0.25F, trial_between(trial, 0, 0.5)};
    float *from = trial_floats(trial, trial->width + 1),
          *to = trial_floats(trial, 2 * trial->width);
    CALL(trial, trial->kernels->planes->enlarge(to, from, trial->width, &axis));
    return true;
}

static bool reduce(struct trial *trial)
{
    struct chroma_axis axis = {.shift = trial_below(trial, 2)};
    trial_weights(trial, axis.weights, 3, 1);
    float *from = trial_floats(trial, trial->width << axis.shift),
          *to = trial_floats(trial, trial->width);
    CALL(trial, trial->kernels->planes->reduce(to, from, trial->width, &axis, 0.5F));
    return true;
}

static bool check_channels(struct trial *trial, bool joins)
{
    struct plane_coding coding = draw_coding(trial);
    float *channels[4], *pixels = trial_floats(trial, 4 * trial->width);
    for (int c = 0; c < 4; c++)
        channels[c] = trial_floats(trial, trial->width);
    if (joins)
        CALL(trial, trial->kernels->planes->join(pixels, channels, trial->width, &coding));
    else
        CALL(trial, trial->kernels->planes->split(channels, pixels, trial->width));
    return true;
}

static bool join(struct trial *trial)
{
    return check_channels(trial, true);
}

static bool split(struct trial *trial)
{
    return check_channels(trial, false);
}

static bool unpremultiply(struct trial *trial)
{
    struct plane_coding coding = draw_coding(trial);
    int channel = trial_below(trial, 3);
    float *values = trial_floats(trial, trial->width), *alphas = trial_floats(trial, trial->width);
    CALL(trial,
         trial->kernels->planes->unpremultiply(values, alphas, trial->width, &coding, channel));
    return true;
}

enum pair_kernel {
    GATHER,
    SCATTER_LUMA,
    SCATTER_CHROMA
};

static bool check_pairs(struct trial *trial, enum pair_kernel which)
{
    const struct plane_kernels *kernels = trial->kernels->planes;
    int step = 1 + trial_below(trial, 2), count = trial->width;
    unsigned char *pairs = trial_bytes(trial, 4 * count, CONTENTS_BYTES), *planes[3];
    planes[0] = trial_bytes(trial, 2 * count, CONTENTS_BYTES);
    planes[1] = trial_bytes(trial, step * count, CONTENTS_BYTES);
    planes[2] = step == 2 ? planes[1] + 1 : trial_bytes(trial, count, CONTENTS_BYTES);
    if (which == GATHER)
        CALL(trial, kernels->gather_pairs(pairs, planes, step, count));
    else if (which == SCATTER_LUMA)
        CALL(trial, kernels->scatter_luma(planes[0], pairs, count));
    else
        CALL(trial, kernels->scatter_chroma(planes[1], planes[2], step, pairs, count));
    return true;
}

static bool gather_pairs(struct trial *trial)
{
    return check_pairs(trial, GATHER);
}

static bool scatter_luma(struct trial *trial)
{
    return check_pairs(trial, SCATTER_LUMA);
}

static bool scatter_chroma(struct trial *trial)
{
    return check_pairs(trial, SCATTER_CHROMA);
}

const struct check plane_checks[] = {
    {"planes: read", read_samples},
    {"planes: write", write_samples, 1.0 / 255},
    {"planes: enlarge", enlarge},
    {"planes: reduce", reduce},
    {"planes: join", join},
    {"planes: split", split},
    {"planes: unpremultiply", unpremultiply},
    {"planes: gather_pairs", gather_pairs},
    {"planes: scatter_luma", scatter_luma},
    {"planes: scatter_chroma", scatter_chroma},
    {0},
};
