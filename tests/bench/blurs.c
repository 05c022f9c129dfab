#include "bench/bench.h"
#include "bench/opencv.h"
#include "bench/shaders.h"

static double time_with_alpha(const struct client *client, enum blurd_alpha alpha,
                              const char *effect)
{
    struct picture frame = picture_download(client->input);
    struct client other = {client->blurd,
                           picture_upload(client->blurd, frame, BLURD_FORMAT_RGBA8, alpha),
                           picture_upload(client->blurd, frame, BLURD_FORMAT_RGBA8, alpha)};
    double time = time_effect(&other, effect);
    blurd_buffer_destroy(other.input);
    blurd_buffer_destroy(other.output);
    picture_destroy(frame);
    return time;
}

void bench_blurs(struct bench *bench)
{
    const struct client *cpu = &bench->cpu;
    const uint8_t *frame = bench->frame;
    static const char *const peer = "OpenCV GaussianBlur";
    report_faster(bench, "CPU gaussian 2", time_effect(cpu, "gaussian:sigma=2"), peer,
                  time_opencv_gaussian(frame, 2), 1.2);
    double gaussian = time_effect(cpu, "gaussian:sigma=8");
    report_faster(bench, "CPU gaussian 8", gaussian, peer, time_opencv_gaussian(frame, 8), 6);
    double wide = time_effect(cpu, "gaussian:sigma=32");
    report_faster(bench, "CPU gaussian 32", wide, peer, time_opencv_gaussian(frame, 32), 60);
    report_faster(bench, "CPU gaussian 32", wide, "OpenCV shrink by 8, blur, enlarge",
                  time_opencv_reduced_gaussian(frame, 32, 8), 1.5);
    report_cost(bench, "CPU gaussian 256", time_effect(cpu, "gaussian:sigma=256"), "sigma 8",
                gaussian, 1);
    report_faster(bench, "CPU box 16", time_effect(cpu, "box:radius=16"), "OpenCV blur",
                  time_opencv_box(frame, 16), 1.2);

    double motion = time_effect(cpu, "motion:length=64,angle=30");
    report_cost(bench, "CPU motion 256", time_effect(cpu, "motion:length=256,angle=30"),
                "length 64", motion, 1.3);
    /* The logarithm of 1024 is 1.67 times that of 64. */
    report_cost(bench, "CPU motion 1024", time_effect(cpu, "motion:length=1024,angle=30"),
                "length 64", motion, 1.67);
    report_cost(bench, "CPU motion 64, straight alpha",
                time_with_alpha(cpu, BLURD_ALPHA_STRAIGHT, "motion:length=64,angle=30"),
                "premultiplied", motion, 0);
    report_faster(bench, "CPU motion 64 at 30°", motion, "OpenCV filter2D",
                  time_opencv_line(frame, 64, 30), 35);
    report_faster(bench, "CPU motion 64 at 30°", motion, "ffmpeg dblur",
                  time_ffmpeg_dblur(frame, 64, 30), 8);
    report_faster(bench, "CPU zoom 0.0563", time_effect(cpu, "zoom:amount=0.0563,alpha=keep"),
                  "classic impact shader", time_impact_shader(frame), 8);
}

void bench_gles(struct bench *bench)
{
    const struct client *gles = &bench->gles;
    double motion = time_effect(gles, "motion:length=64,angle=30");
    report_faster(bench, "GLES motion 64 at 30°", motion, "one loop of 64 taps",
                  time_streak_shader(bench->frame), 3);
    report_cost(bench, "GLES motion 1024", time_effect(gles, "motion:length=1024,angle=30"),
                "length 64", motion, 1.67);

    static const char *const unit = "motion with 64 samples";
    double loop = time_effect(gles, "motion:64,angle=30,samples=64");
    report_cost(bench, "GLES expose, three frames", time_exposure(gles), unit, loop, 6);
    report_cost(bench, "GLES estimate and blur", time_estimation(gles), unit, loop, 6);
    report_cost(bench, "GLES depth of field, radii to 32", time_depth_of_field(gles), unit, loop,
                6);
}
