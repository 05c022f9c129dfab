/* A fifth of the frame is discs that move 40 px, each its own way. */
#include "bench/bench.h"
#include "bench/opencv.h"

static double time_velocity(const struct client *client, const struct stage *stage,
                            const char *effect, bool two_frames)
{
    struct blurd *blurd = client->blurd;
    struct blurd_chain *chain = blurd_chain_parse(effect, NULL);
    give_scene(blurd, chain, stage, BLURD_FORMAT_RG32F, two_frames);
    struct client scene = {blurd,
                           upload_and_destroy(blurd, stage_frame(stage, 0), BLURD_FORMAT_RGBA8),
                           client->output, .linear = client->linear};
    double time = time_chain(&scene, chain);
    blurd_buffer_destroy(scene.input);
    blurd_chain_destroy(chain);
    return time;
}

double time_exposure(const struct client *client)
{
    const struct blurd_layout *layout = blurd_buffer_layout(client->input);
    struct stage busy = stage_named("busy", (int)layout->width, (int)layout->height);
    return time_velocity(client, &busy, "velocity", true);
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

void bench_velocity(struct bench *bench)
{
    static const char *const unit = "OpenCV remap";
    const struct client *cpu = &bench->cpu;
    struct stage busy = stage_named("busy", WIDTH, HEIGHT), still = busy;
    for (int i = 0; i < still.count; i++)
        still.actors[i].across = still.actors[i].down = 0;
    struct picture map = stage_velocity(&busy, 0);
    double remap = time_opencv_remap(bench->frame, map.values);
    picture_destroy(map);

    report_cost(bench, "CPU expose, two frames", time_velocity(cpu, &busy, "velocity", true), unit,
                remap, 6);
    report_cost(bench, "CPU expose, still frame", time_velocity(cpu, &still, "velocity", true),
                unit, remap, 2);
    report_cost(bench, "CPU expose, one frame",
                time_velocity(cpu, &busy, "velocity:phase=-0.5", false), unit, remap, 0);
    report_cost(bench, "CPU smear", time_velocity(cpu, &busy, "velocity:method=smear", false), unit,
                remap, 0);
    report_cost(bench, "CPU accumulate, 16 frames", time_accumulate(cpu, 16), unit, remap, 0);
    struct client streaming = *cpu;
    streaming.stream = blurd_stream_create(cpu->blurd, NULL);
    report_cost(bench, "CPU trail, 4 frames", time_effect(&streaming, "trail:frames=4"), unit,
                remap, 0);
    blurd_stream_destroy(streaming.stream);
}
