/* Reads and writes OpenEXR: which of a file's channels make a pass, and which pass a name means. */
#include "codec/worker/encode.h"
#include "codec/worker/openexr.h"
#include "codec/worker/picture.h"

#define MAX_PARTS 256
#define MAX_CHANNELS 1024

struct channel {
    struct openexr_channel stored;
    int part;
    const char *pass;   /* points into picture->passes */
    const char *letter; /* the channel's name after its last dot */
};

struct catalogue {
    int count;
    struct channel channels[MAX_CHANNELS];
};

/* Channels in the places of red, green, blue and alpha. */
struct choice {
    const struct channel *channels[4];
    int count; /* how many of the first three are set */
};

static bool knows(struct bytes file)
{
    return bytes_have(file, 0, "\x76\x2f\x31\x01");
}

/* A channel's pass is its name up to the last dot, prefixed by its part's name. Colour channels
 * with no dot make the part's own pass, and any other channel is a pass by itself. */
static char *name_pass(const char *part, const char *channel)
{
    static const char *const colours[] = {"R", "G", "B", "A", "Y", "RY", "BY", NULL};
    const char *dot = strrchr(channel, '.');
    if (!dot)
        return g_strdup(*part ? part : g_strv_contains(colours, channel) ? "RGBA" : channel);
    bool within = *part && !g_str_has_prefix(channel, part);
    return g_strdup_printf("%s%s%.*s", within ? part : "", within ? "." : "", (int)(dot - channel),
                           channel);
}

static bool list_channels(const struct openexr *file, struct catalogue *list, GPtrArray *passes,
                          struct error *error)
{
    int parts = openexr_part_count(file);
    if (parts > MAX_PARTS)
        return fail(error, ERROR_LIMIT, "the OpenEXR file has %d parts, past the limit of %d",
                    parts, MAX_PARTS);
    for (int p = 0; p < parts; p++) {
        struct openexr_part part = openexr_part(file, p);
        if (part.channel_count > MAX_CHANNELS - list->count)
            return fail(error, ERROR_LIMIT, "the OpenEXR file is past the limit of %d channels",
                        MAX_CHANNELS);
        for (int c = 0; c < part.channel_count; c++) {
            struct openexr_channel stored = openexr_channel(file, p, c);
            const char *dot = strrchr(stored.name, '.');
            char *pass = name_pass(parts > 1 ? part.name : "", stored.name);
            guint index = passes->len;
            if (g_ptr_array_find_with_equal_func(passes, pass, g_str_equal, &index))
                g_free(pass);
            else
                g_ptr_array_add(passes, pass);
            list->channels[list->count++] =
                (struct channel){stored, p, passes->pdata[index], dot ? dot + 1 : stored.name};
        }
    }
    return true;
}

static const struct channel *find_channel(const struct catalogue *list, const char *pass,
                                          const char *letter)
{
    for (const struct channel *at = list->channels; at < list->channels + list->count; at++) {
        if (at->pass == pass && g_ascii_strcasecmp(at->letter, letter) == 0)
            return at;
    }
    return NULL;
}

static void choose_pass(const struct catalogue *list, const char *pass, bool numbers,
                        struct choice *choice)
{
    static const char *const orders[][3] = {
        {"R", "G", "B"}, {"red", "green", "blue"}, {"X", "Y", "Z"}, {"U", "V", "W"}, {"Y", "", ""}};
    const struct channel *alpha =
        find_channel(list, pass, "A") ?: find_channel(list, pass, "alpha");
    for (int i = 0; i < COUNT_OF(orders) && !choice->count; i++) {
        while (choice->count < 3 && (choice->channels[choice->count] =
                                         find_channel(list, pass, orders[i][choice->count])))
            choice->count++;
    }
    bool ordered = choice->count;
    for (const struct channel *at = list->channels; !ordered && at < list->channels + list->count;
         at++) {
        if (at->pass == pass && at != alpha && choice->count < 3)
            choice->channels[choice->count++] = at;
    }
    choice->channels[choice->count ? 3 : choice->count++] = alpha;
    if (numbers && !alpha && choice->count == 3 &&
        choice->channels[0] == find_channel(list, pass, "X"))
        choice->channels[3] = find_channel(list, pass, "W");
}

/* Chooses channels of a pass: `letters` is one channel's name, or up to three names of one
 * letter. */
static bool choose_channels(const struct catalogue *list, const char *pass, const char *letters,
                            struct choice *choice)
{
    if ((choice->channels[0] = find_channel(list, pass, letters))) {
        choice->count = 1;
        return true;
    }
    for (; letters[choice->count] && choice->count < 3; choice->count++) {
        if (!(choice->channels[choice->count] =
                  find_channel(list, pass, (char[]){letters[choice->count], '\0'})))
            return false;
        if (memchr(letters, letters[choice->count], (size_t)choice->count))
            return false;
    }
    return choice->count && !letters[choice->count];
}

/* Finds a pass by its full name, or else by the end of that. Returns how many passes match. */
static int find_pass(const GPtrArray *passes, const char *name, const char **found)
{
    int count = 0;
    for (guint i = 0; i < passes->len; i++) {
        const char *pass = passes->pdata[i],
                   *end = pass + strlen(pass) - MIN(strlen(pass), strlen(name));
        if (strcmp(pass, name) == 0) {
            *found = pass;
            return 1;
        }
        if (g_ascii_strcasecmp(end, name) == 0 && (end == pass || end[-1] == '.') && !count++)
            *found = pass;
    }
    return count;
}

static const char *colour_pass(const struct catalogue *list, const GPtrArray *passes)
{
    static const char *const usual[] = {"RGBA", "Composite.Combined", "Combined", "beauty",
                                        "Image"};
    const char *found = NULL;
    for (int i = 0; !found && i < COUNT_OF(usual); i++)
        find_pass(passes, usual[i], &found);
    for (guint i = 0; !found && i < passes->len; i++)
        found =
            passes->len == 1 || find_channel(list, passes->pdata[i], "R") ? passes->pdata[i] : NULL;
    return found;
}

static char *names_of(const GPtrArray *passes)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < passes->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", (const char *)passes->pdata[i]);
    return g_string_free(names, FALSE);
}

static bool fail_choice(const GPtrArray *passes, const char *name, int matches, struct error *error)
{
    g_autofree char *names = names_of(passes);
    if (!*name)
        return fail(error, ERROR_INVALID, "no pass is the colour, so name one of %s", names);
    return fail(error, ERROR_INVALID, "%s \"%.64s\"%s; the passes are %s",
                matches > 1 ? "several passes are named" : "there is no pass", name,
                matches ? "" : pass_advice(name), names);
}

static bool choose(const struct catalogue *list, const GPtrArray *passes, const struct reading *how,
                   struct choice *choice, struct error *error)
{
    const char *name = how->pass, *dot = strrchr(name, '.'), *pass = NULL;
    int matches = *name ? find_pass(passes, name, &pass) : !!(pass = colour_pass(list, passes));
    if (!*name && !pass && how->identifies && passes->len)
        matches = !!(pass = passes->pdata[0]);
    if (matches == 1) {
        choose_pass(list, pass, how->numbers, choice);
        return true;
    }
    if (matches)
        return fail_choice(passes, name, matches, error);
    g_autofree char *owner = dot ? g_strndup(name, (size_t)(dot - name)) : NULL;
    matches = owner ? find_pass(passes, owner, &pass) : !!(pass = colour_pass(list, passes));
    return (matches == 1 && choose_channels(list, pass, dot ? dot + 1 : name, choice)) ||
           fail_choice(passes, name, matches, error);
}

/* Finds the pass that Unreal's Movie Render Queue writes for Blender's Vector or Depth. */
static int find_unreal_pass(const GPtrArray *passes, const char *name, const char **found)
{
    const char *end = strcmp(name, "Vector") == 0 ? "MovieRenderQueue_MotionVectors"
                                                  : "MovieRenderQueue_WorldDepth";
    int count = 0;
    for (guint i = 0; i < passes->len; i++) {
        if (g_str_has_suffix(passes->pdata[i], end) && !count++)
            *found = passes->pdata[i];
    }
    return count;
}

/* Chooses the pass `name` in the layer of the current choice, or else in the one layer that has
 * it. */
static bool choose_sibling(const struct catalogue *list, const GPtrArray *passes, const char *name,
                           struct choice *choice, struct error *error)
{
    const char *pass = choice->channels[0]->pass, *dot = strrchr(pass, '.');
    g_autofree char *in_layer =
        g_strdup_printf("%.*s%s", dot ? (int)(dot + 1 - pass) : 0, pass, name);
    int matches = find_pass(passes, in_layer, &pass) ?: find_pass(passes, name, &pass) ?: find_unreal_pass(passes, name, &pass);
    if (matches != 1)
        return fail_choice(passes, name, matches, error);
    *choice = (struct choice){0};
    choose_pass(list, pass, true, choice);
    return true;
}

static bool read_pixels(struct openexr *file, const struct choice *choice,
                        const struct reading *how, struct picture *picture, struct error *error)
{
    const char *names[4];
    for (int c = 0; c < 4; c++)
        names[c] = choice->channels[c] ? choice->channels[c]->stored.name : NULL;
    float *pixel = (float *)picture->canvas.pixels;
    if (!openexr_read(file, choice->channels[0]->part, names, how->has_overscan, pixel))
        return picture_fail(picture, openexr_failure(), error);
    for (size_t left = image_extent(&picture->canvas) / 16; choice->count == 1 && left;
         left--, pixel += 4)
        pixel[1] = pixel[2] = pixel[0];
    bool is_blank = g_str_has_suffix(choice->channels[0]->pass, "Vector");
    if (is_blank && how->numbers && choice->count == 3 && !choice->channels[3])
        picture->warning = "a Vector pass has three channels, so paths are straight. For curves, "
                           "save all four: in Blender, choose RGBA under Output";
    pixel = (float *)picture->canvas.pixels;
    for (size_t i = 0, count = image_extent(&picture->canvas) / 4; is_blank && i < count; i++)
        is_blank = pixel[i] == 0;
    if (is_blank)
        picture->warning =
            "a Vector pass is zero throughout. Unless nothing moves, untick Motion Blur under "
            "Render in Blender, which blanks that pass, and render again";
    return true;
}

static bool read_pass(struct openexr *file, const struct reading *how, struct picture *picture,
                      struct error *error)
{
    static struct catalogue list;
    struct choice choice = {0};
    list.count = 0;
    if (!list_channels(file, &list, picture->passes, error))
        return false;
    const char *found;
    bool wants_sibling =
        how->needs_sibling || (*how->sibling && !*how->pass &&
                               (find_pass(picture->passes, how->sibling, &found) ||
                                find_unreal_pass(picture->passes, how->sibling, &found)));
    if (!choose(&list, picture->passes, how, &choice, error) ||
        (wants_sibling && !choose_sibling(&list, picture->passes, how->sibling, &choice, error)))
        return false;
    const struct channel *first = choice.channels[0];
    struct openexr_part part = openexr_part(file, first->part);
    if (!how->identifies && part.deep)
        return picture_refuse(picture, "deep data", error);
    if (!how->identifies && (first->stored.subsampled || find_channel(&list, first->pass, "RY")))
        return picture_refuse(picture, "subsampled channels, or luminance and chroma", error);
    if (!image_check_size("the image", part.width, part.height, error) ||
        !image_check_size("the data window", part.data_width, part.data_height, error))
        return false;
    memcpy(picture->overscan, part.overscan, sizeof part.overscan);
    const uint32_t *past = how->has_overscan ? part.overscan : (const uint32_t[4]){0};
    picture->width = (int)MIN((int64_t)part.width + past[0] + past[2], INT32_MAX);
    picture->height = (int)MIN((int64_t)part.height + past[1] + past[3], INT32_MAX);
    picture->bits = first->stored.half ? 16 : 32;
    picture->floating = true;
    picture->extras = part.overscan[0] | part.overscan[1] | part.overscan[2] | part.overscan[3]
                          ? "overscan"
                          : NULL;
    picture->alpha = choice.channels[3] ? ALPHA_PREMULTIPLIED : ALPHA_OPAQUE;
    picture->narrow = PIXEL_RGBA16F;
    for (int c = 0; c < 4; c++)
        picture->narrow =
            choice.channels[c] && !choice.channels[c]->stored.half ? PIXEL_NONE : picture->narrow;
    if (*how->sibling && choice.count == 1)
        picture->narrow = PIXEL_R32F;
    struct primaries primaries;
    memcpy(primaries.xy, part.chromaticities, sizeof primaries.xy);
    const struct primaries *named = colour_primaries_named(part.colour_space);
    colour_set_linear(&picture->colour, named ?: part.has_chromaticities ? &primaries : NULL);
    if (*part.colour_space && !named && !part.has_chromaticities && !how->numbers &&
        strcmp(part.colour_space, "data") != 0)
        picture->warning = "its colorInteropID names no linear space that blurd knows, so it is "
                           "taken for linear BT.709";
    /* Half floats would not survive the way to other primaries and back. */
    if (picture->colour.profile && !how->numbers)
        picture->narrow = PIXEL_NONE;
    picture->scratch = picture->narrow ? 24 : 8;
    if (how->target && how->target->format != PIXEL_RGBA32F)
        return fail(error, ERROR_IMAGE, "the file changed while it was being read");
    return !how->target ||
           (picture_canvas(picture, how, error) && read_pixels(file, &choice, how, picture, error));
}

static bool refuse_compression(struct bytes file, const struct picture *picture,
                               struct error *error)
{
    static const char attribute[] = "compression\0compression\0\1\0\0";
    const unsigned char *at = memmem(file.data, file.size, attribute, sizeof attribute);
    size_t code = at ? bytes_number(file, (size_t)(at - file.data) + sizeof attribute, 1) : 0;
    g_autofree char *what = g_strdup_printf("compression %zu%s, which the installed OpenEXR "
                                            "library lacks. Save it with ZIP, PIZ or DWAA",
                                            code, code == 10 || code == 11 ? " (HTJ2K)" : "");
    return picture_refuse(picture, what, error);
}

static bool open_exr(struct bytes bytes, const struct reading *how, struct picture *picture,
                     struct error *error)
{
    struct openexr *file = openexr_open(bytes.data, bytes.size);
    if (!file && strstr(openexr_failure(), "exceeds the maximum"))
        return fail(error, ERROR_LIMIT, "the image is past the limit of %d pixels a side",
                    IMAGE_MAX_SIDE);
    if (!file && strcasestr(openexr_failure(), "compression type"))
        return refuse_compression(bytes, picture, error);
    bool done = file ? read_pass(file, how, picture, error)
                     : picture_fail(picture, openexr_failure(), error);
    openexr_close(file);
    return done;
}

const struct decoder decoder_exr = {.name = "OpenEXR", .knows = knows, .open = open_exr};

/* Finds the original's pass that the result stands for. */
static bool place_in_original(struct openexr_writing *writing, const char *pass,
                              struct error *error)
{
    static struct catalogue list;
    struct choice choice = {0};
    g_autoptr(GPtrArray) passes = g_ptr_array_new_with_free_func(g_free);
    list.count = 0;
    if (!list_channels(writing->original, &list, passes, error) ||
        !choose(&list, passes, &(struct reading){.pass = pass}, &choice, error))
        return false;
    writing->part = choice.channels[0]->part;
    struct openexr_part part = openexr_part(writing->original, writing->part);
    if (!writing->keeps_passes)
        return true;
    if (!writing->has_overscan && (writing->width != part.width || writing->height != part.height))
        return fail(error, ERROR_INVALID,
                    "exr: passes=keep needs a result of the input's size, %dx%d", part.width,
                    part.height);
    for (int c = 0; c < 4; c++)
        writing->channels[c] = choice.channels[c] ? choice.channels[c]->stored.name : NULL;
    return true;
}

bool exr_encode(const struct encoding *job, struct error *error)
{
    const struct image *image = job->image;
    const struct encoder_options *options = &job->how->options;
    const struct original_render *render = &job->original->render;
    struct openexr_writing writing = {(const float *)image->pixels,
                                      image->width,
                                      image->height,
                                      {"R", "G", "B", image->alpha != ALPHA_OPAQUE ? "A" : NULL},
                                      !options->exr_has_floats,
                                      exr_compressions[options->exr_compression],
                                      .has_overscan = render->has_overscan,
                                      .keeps_attributes = !options->drops_attributes,
                                      .keeps_passes = options->keeps_passes};
    if (!render->file.size && writing.keeps_passes)
        return fail(error, ERROR_INVALID,
                    "exr: passes=keep needs an input that is an OpenEXR file");
    if (render->file.size &&
        !(writing.original = openexr_open(render->file.data, render->file.size)))
        return encoding_fail(job, openexr_failure(), error);
    bool done =
        (!writing.original || (place_in_original(&writing, render->pass, error) &&
                               colour_convert(image, &(struct colour){.transfer = TRANSFER_LINEAR},
                                              render->colour, error))) &&
        (openexr_write(job->fd, &writing) || encoding_fail(job, openexr_failure(), error));
    openexr_close(writing.original);
    return done;
}
