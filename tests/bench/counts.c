/* What a GPU would have to do for one frame, which can be counted without one. */
#include "bench/bench.h"

#include <stdio.h>
#include <string.h>

static const char *const counters[] = {"gles.draws", "gles.texels_written", "gles.texture_bytes"};

static void add_counters(struct blurd *blurd, double sums[], int sign)
{
    struct blurd_error error;
    const struct blurd_figure *figure = blurd_get_stats(blurd, &error);
    require(figure, error.message);
    for (; figure->name; figure++) {
        for (int i = 0; i < COUNT_OF(counters); i++)
            sums[i] += strcmp(figure->name, counters[i]) == 0 ? sign * figure->value : 0;
    }
}

static struct blurd_chain *parse(const char *effects)
{
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_parse(effects, &error);
    require(chain, error.message);
    return chain;
}

/* It destroys the chain. */
static void count(const struct client *client, const char *label, struct blurd_chain *chain,
                  enum blurd_format format)
{
    struct blurd_error error;
    double sums[COUNT_OF(counters)] = {0};
    struct blurd_request request = {.size = sizeof request,
                                    .chain = chain,
                                    .input = client->input,
                                    .format = format,
                                    .alpha = BLURD_ALPHA_PREMULTIPLIED};
    add_counters(client->blurd, sums, -1);
    struct blurd_buffer *result = blurd_run(client->blurd, &request, &error);
    require(result, error.message);
    add_counters(client->blurd, sums, 1);
    printf("| %s | %.0f | %.1f | %.0f |\n", label, sums[0], sums[1] / WIDTH / HEIGHT,
           sums[2] / 1e6);
    fflush(stdout);
    blurd_buffer_destroy(result);
    blurd_chain_destroy(chain);
}

void bench_counts(struct bench *bench)
{
    static const char *const effects[] = {"gaussian:2",
                                          "gaussian:8",
                                          "gaussian:32",
                                          "gaussian:256",
                                          "box:16",
                                          "frost:20",
                                          "motion:16,angle=30",
                                          "motion:64",
                                          "motion:64,angle=30",
                                          "motion:1024,angle=30",
                                          "zoom:0.0563",
                                          "spin:8",
                                          BENCH_SHAKE,
                                          "camera:from-scale=0.5,to-scale=0.4,to-x=-80,to-y=45",
                                          "lens:32",
                                          "resize:400"};
    const struct client *gles = &bench->gles;
    puts("| Work on GLES | Draws | Texels written a pixel | MB of textures "
         "|\n|---|--:|--:|--:|");
    for (int i = 0; i < COUNT_OF(effects); i++)
        count(gles, effects[i], parse(effects[i]), BLURD_FORMAT_RGBA8);
    count(gles, "gaussian:8, to 16 bits", parse("gaussian:8"), BLURD_FORMAT_RGBA16);
    count(gles, "gaussian:8, to floats", parse("gaussian:8"), BLURD_FORMAT_RGBA32F);

    struct stage street = stage_named("street", WIDTH, HEIGHT);
    struct blurd_chain *chain = parse(FILM_BLUR);
    give_scene(gles->blurd, chain, (struct shot){&street, 3, 0});
    count(gles, "velocity, three frames", chain, BLURD_FORMAT_RGBA8);
    chain = parse(FILM_BLUR);
    give_picture(gles->blurd, chain, "previous", picture_sample(WIDTH, HEIGHT), BLURD_FORMAT_RGBA8);
    count(gles, "velocity, estimated", chain, BLURD_FORMAT_RGBA8);
}
