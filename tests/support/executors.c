#include "support/executors.h"

#include <stdlib.h>
#include <string.h>

struct daemon executors[MAX_EXECUTORS];
const char *const executor_names[MAX_EXECUTORS] = {"cpu", "avx2", "portable", "gles", "compute"};

int executor_count = EXECUTOR_COMPUTE;

int executors_start_all(void **state)
{
    executor_count = MAX_EXECUTORS;
    return executors_start(state);
}

int executors_start(void **state)
{
    if (getenv("BLURD_TEST_ALL"))
        executor_count = MAX_EXECUTORS;
    (void)state;
    daemon_start(&executors[EXECUTOR_CPU], "blurd --backend cpu --threads 3");
    const char *portable = getenv("BLURD_TEST_PORTABLE"); /* for another architecture's */
    daemon_start(&executors[EXECUTOR_PORTABLE],
                 text("%s --backend cpu --simd portable", portable ? portable : "blurd"));
    daemon_start(&executors[EXECUTOR_AVX2], "blurd --backend cpu --simd avx2");
    daemon_start(&executors[EXECUTOR_GLES], "blurd --backend gles --shaders fragment");
    if (executor_count > EXECUTOR_COMPUTE)
        daemon_start(&executors[EXECUTOR_COMPUTE], "blurd --backend gles --shaders compute");
    return 0;
}

static int started_count;

int executors_narrow(void **state)
{
    started_count = executor_count;
    if (!getenv("BLURD_TEST_ALL"))
        executor_count = *(int *)*state;
    return 0;
}

int executors_widen(void **state)
{
    (void)state;
    executor_count = started_count;
    return 0;
}

void executors_exit_cleanly(void **state)
{
    (void)state;
    EACH_EXECUTOR (e)
        daemon_stop(&executors[e]);
}

struct loading {
    struct blurd *blurd;
    const struct picture *images;
};

static struct blurd_buffer *load_image(void *user, const char *name, struct blurd_error *error)
{
    (void)error;
    const struct loading *loading = user;
    bool floats = *name == 'f';
    return picture_upload(loading->blurd, loading->images[strtol(name + floats, NULL, 10)],
                          floats ? BLURD_FORMAT_RGBA32F : BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT);
}

struct blurd_chain *recipe_chain(struct blurd *blurd, struct recipe recipe)
{
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_create(&error);
    char *effects = strdup(recipe.effects), *rest = effects;
    for (const char *effect; (effect = strsep(&rest, " ")) && *effect;)
        assert_done(blurd_chain_append(chain, effect, &error));
    free(effects);
    blurd_chain_set_edge(chain, recipe.edge);
    blurd_chain_set_linear(chain, recipe.linear);
    assert_done(blurd_chain_load_images(chain, blurd, load_image,
                                        &(struct loading){blurd, recipe.images}, &error));
    return chain;
}

const char *recipe_text(struct recipe recipe)
{
    static const char *const edges[] = {"", "--edge mirror ", "--edge wrap ",
                                        "--edge transparent "};
    return text("%s%s%s", recipe.linear ? "--linear " : "", edges[recipe.edge], recipe.effects);
}

struct picture render_chain(struct blurd *blurd, struct picture input,
                            const struct blurd_chain *chain, struct blurd_stream *stream,
                            struct coding coding)
{
    struct blurd_error error;
    struct blurd_request request = {
        .size = sizeof request,
        .chain = chain,
        .stream = stream,
        .input = picture_upload(blurd, input, coding.format, coding.alpha),
        .format = coding.format,
        .alpha = coding.alpha,
    };
    struct blurd_buffer *output = blurd_run(blurd, &request, &error);
    if (!output)
        fail_msg("%dx%d: %s", input.width, input.height, error.message);
    struct picture picture = picture_download(output);
    blurd_buffer_destroy(output);
    blurd_buffer_destroy(request.input);
    return picture;
}

struct picture render(struct blurd *blurd, struct picture input, struct recipe recipe,
                      struct coding coding)
{
    struct blurd_chain *chain = recipe_chain(blurd, recipe);
    struct picture picture = render_chain(blurd, input, chain, NULL, coding);
    blurd_chain_destroy(chain);
    return picture;
}

void assert_close(struct picture actual, struct picture expected, double most_levels,
                  const char *what)
{
    double largest = picture_difference(actual, expected).largest;
    if (largest > most_levels + 1e-3)
        fail_msg("%s, %dx%d: off by %.3f levels, where %g are allowed", what, actual.width,
                 actual.height, largest, most_levels);
}

int count_below_psnr(struct picture input, struct recipe recipe, struct coding coding,
                     struct picture expected, double least_psnr)
{
    int short_of_it = 0;
    EACH_EXECUTOR (e) {
        struct picture actual = render(executors[e].blurd, input, recipe, coding);
        double psnr = picture_difference(actual, expected).psnr;
        print_message("%s %5.1f%s  ", executor_names[e], psnr, psnr >= least_psnr ? " " : "!");
        short_of_it += !(psnr >= least_psnr);
        picture_destroy(actual);
    }
    print_message("(%g dB) %.90s\n", least_psnr, recipe_text(recipe));
    return short_of_it;
}

int count_off_definition(struct picture input, struct recipe recipe, struct coding coding,
                         double least_psnr)
{
    struct picture expected = reference_apply(input, recipe);
    int short_of_it = count_below_psnr(input, recipe, coding, expected, least_psnr);
    picture_destroy(expected);
    return short_of_it;
}
