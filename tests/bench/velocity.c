/* The street scene has a floor in perspective, wheels that turn, posts that pass at 190 px a frame,
 * and blended vectors on every silhouette. */
#include "bench/bench.h"
#include "bench/opencv.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define RENDER SOURCE_FOLDER "/../shared/renders/track-1080p/f00%02d.exr"

double time_on_picture(const struct client *client, struct blurd_chain *chain,
                       struct picture picture)
{
    struct client scene = {client->blurd,
                           upload_and_destroy(client->blurd, picture, BLURD_FORMAT_RGBA8),
                           client->output, .linear = client->linear};
    double time = time_chain(&scene, chain);
    blurd_buffer_destroy(scene.input);
    blurd_chain_destroy(chain);
    return time;
}

static double time_velocity(const struct client *client, const char *effect, struct shot shot)
{
    struct blurd_chain *chain = blurd_chain_parse(effect, NULL);
    give_scene(client->blurd, chain, shot);
    return time_on_picture(client, chain, stage_frame(shot.stage, 0));
}

double time_exposure(const struct client *client)
{
    const struct blurd_layout *layout = blurd_buffer_layout(client->input);
    struct stage street = stage_named("street", (int)layout->width, (int)layout->height);
    return time_velocity(client, FILM_BLUR, (struct shot){&street, 3});
}

static double time_accumulate(const struct client *client, int frames)
{
    struct blurd_chain *chain = blurd_chain_parse("accumulate", NULL);
    for (int i = 1; i < frames; i++)
        give_picture(client->blurd, chain, "frame", picture_download(client->input),
                     BLURD_FORMAT_RGBA8);
    double time = time_chain(client, chain);
    blurd_chain_destroy(chain);
    return time;
}

double time_estimation(const struct client *client)
{
    struct stage street = stage_named("street", WIDTH, HEIGHT);
    struct blurd_chain *chain = blurd_chain_parse(FILM_BLUR, NULL);
    give_picture(client->blurd, chain, "previous", stage_frame(&street, -1), BLURD_FORMAT_RGBA8);
    give_picture(client->blurd, chain, "next", stage_frame(&street, 1), BLURD_FORMAT_RGBA8);
    return time_on_picture(client, chain, stage_frame(&street, 0));
}

struct render {
    struct blurd *blurd;
    struct blurd_request request;
};

static void run_render(void *context)
{
    struct render *render = context;
    struct blurd_error error;
    require(blurd_run(render->blurd, &render->request, &error), error.message);
}

/* Three frames from Blender, which stay decoded. Returns 0 if there is no shared folder. */
static double time_render(const struct client *client, const char *effect)
{
    struct blurd_buffer *frames[3];
    for (int i = 0; i < 3; i++) {
        char path[sizeof RENDER];
        snprintf(path, sizeof path, RENDER, 9 + i);
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return 0;
        frames[i] = blurd_buffer_import_file(client->blurd, fd, NULL);
        close(fd);
    }
    struct blurd_chain *chain = blurd_chain_parse(effect, NULL);
    blurd_chain_add_buffer(chain, 0, "previous", frames[0], NULL);
    blurd_chain_add_buffer(chain, 0, "next", frames[2], NULL);
    struct render render = {client->blurd,
                            {.size = sizeof render.request,
                             .chain = chain,
                             .input = frames[1],
                             .output = client->output,
                             .keep_decoded = true}};
    double time = median_ms(run_render, &render);
    blurd_chain_destroy(chain);
    for (int i = 0; i < 3; i++)
        blurd_buffer_destroy(frames[i]);
    return time;
}

void bench_renders(struct bench *bench)
{
    struct stage street = stage_named("street", WIDTH, HEIGHT);
    struct picture map = stage_velocity(&street, 0);
    double remap = time_opencv_remap(bench->frame, map.values);
    picture_destroy(map);
    double fast = time_render(&bench->cpu, "velocity:engine=blender,shutter=0.5,quality=fast");
    if (fast == 0) {
        puts("| Skipped: there is no shared folder beside the checkout |");
        return;
    }
    report_cost(bench, "Three frames from Blender, quality=fast", fast, "OpenCV remap", remap, 12);
    report_cost(bench, "Three frames from Blender",
                time_render(&bench->cpu, "velocity:engine=blender,shutter=0.5"), "OpenCV remap",
                remap, 25);
}

void bench_velocity(struct bench *bench)
{
    static const char *const unit = "OpenCV remap";
    const struct client *cpu = &bench->cpu;
    struct stage street = stage_named("street", WIDTH, HEIGHT),
                 glide = stage_named("glide", WIDTH, HEIGHT);
    struct stage still = {WIDTH, HEIGHT, .count = 1};
    struct picture map = stage_velocity(&street, 0);
    double remap = time_opencv_remap(bench->frame, map.values);
    picture_destroy(map);

    double three = time_velocity(cpu, FILM_BLUR, (struct shot){&street, 3});
    report_cost(bench, "CPU expose, three frames", three, unit, remap, 15);
    double one = time_velocity(cpu, FILM_BLUR, (struct shot){&street, 1});
    report_cost(bench, "CPU expose, one frame", one, unit, remap, 8);
    report_cost(bench, "CPU expose, 0.5 px of noise",
                time_velocity(cpu, FILM_BLUR, (struct shot){&street, 3, 0.5}), "no noise", three,
                2);
    report_cost(bench, "CPU expose, a pan and zoom",
                time_velocity(cpu, FILM_BLUR, (struct shot){&glide, 1}), unit, remap, 3);
    report_cost(bench, "CPU expose, a still frame",
                time_velocity(cpu, FILM_BLUR, (struct shot){&still, 3}), unit, remap, 2);
    report_cost(bench, "CPU smear",
                time_velocity(cpu, FILM_BLUR ",method=smear", (struct shot){&street, 1}),
                "expose, one frame", one, 1);
    report_cost(bench, "CPU accumulate, 16 frames", time_accumulate(cpu, 16), unit, remap, 0);
    struct client streaming = *cpu;
    streaming.stream = blurd_stream_create(cpu->blurd, NULL);
    report_cost(bench, "CPU trail, 4 frames", time_effect(&streaming, "trail:frames=4"), unit,
                remap, 0);
    blurd_stream_destroy(streaming.stream);
}
