#include "bench/bench.h"
#include "bench/opencv.h"

#include <math.h>

/* The sky is far, the car in focus, the posts at half that distance, and the floor runs through. */
static struct picture distances(const struct stage *street)
{
    struct picture depth = stage_depth(street, 0);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        float *value = picture_at(depth, i, 0);
        int actor = (int)lroundf((1 - *value) * 256) - 1, y = i / WIDTH;
        *value = actor < 1                    ? 1000
                 : actor == 1                 ? 1.5F / ((float)y / HEIGHT - 0.6F)
                 : actor == street->count - 1 ? 2.5F
                                              : 5;
    }
    return depth;
}

double time_depth_of_field(const struct client *client)
{
    struct stage street = stage_named("street", WIDTH, HEIGHT);
    struct blurd_chain *chain = blurd_chain_parse("lens:radius=32,focus=5", NULL);
    give_picture(client->blurd, chain, "depth", distances(&street), BLURD_FORMAT_R32F);
    return time_on_picture(client, chain, stage_frame(&street, 0));
}

void bench_lens(struct bench *bench)
{
    const struct client *cpu = &bench->cpu;
    double disc = time_effect(cpu, "lens:radius=32");
    report_faster(bench, "CPU disc 32", disc, "OpenCV filter2D", time_opencv_disc(bench->frame, 32),
                  15);
    report_cost(bench, "CPU disc 128", time_effect(cpu, "lens:radius=128"), "disc 32", disc, 2);
    report_cost(bench, "CPU disc 13", time_effect(cpu, "lens:radius=13"), "disc 32", disc, 0);
    report_cost(bench, "CPU hexagon 32", time_effect(cpu, "lens:radius=32,blades=6"), "disc 32",
                disc, 0);

    struct stage street = stage_named("street", WIDTH, HEIGHT);
    struct picture map = stage_velocity(&street, 0);
    double remap = time_opencv_remap(bench->frame, map.values);
    picture_destroy(map);
    report_cost(bench, "CPU depth of field, radii to 32", time_depth_of_field(cpu), "OpenCV remap",
                remap, 15);
}
