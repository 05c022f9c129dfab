/* Estimated motion, on a stream that goes to and fro between two frames of the street scene. */
#include "bench/bench.h"
#include "bench/opencv.h"

struct feed {
    const struct client *client;
    struct blurd_request request;
    struct blurd_buffer *frames[2];
};

static void feed_frame(void *context)
{
    struct feed *feed = context;
    struct blurd_error error;
    feed->request.input = feed->frames[feed->request.input == feed->frames[0]];
    require(blurd_run(feed->client->blurd, &feed->request, &error), error.message);
}

static double time_stream(struct feed feed, const char *effect)
{
    struct blurd_chain *chain = blurd_chain_parse(effect, NULL);
    feed.request = (struct blurd_request){.size = sizeof feed.request,
                                          .chain = chain,
                                          .output = feed.client->output,
                                          .stream = blurd_stream_create(feed.client->blurd, NULL)};
    feed_frame(&feed);
    double time = median_ms(feed_frame, &feed);
    blurd_stream_destroy(feed.request.stream);
    blurd_chain_destroy(chain);
    return time;
}

void bench_video(struct bench *bench)
{
    struct stage street = stage_named("street", WIDTH, HEIGHT);
    struct feed feed = {&bench->cpu};
    const uint8_t *pixels[2];
    for (int i = 0; i < 2; i++) {
        feed.frames[i] = upload_and_destroy(bench->cpu.blurd, stage_frame(&street, -0.25 * i),
                                            BLURD_FORMAT_RGBA8);
        pixels[i] = blurd_buffer_data(feed.frames[i]);
    }
    double medium = time_opencv_flow(pixels[0], pixels[1], false),
           normal = time_stream(feed, FILM_BLUR);
    report_cost(bench, "CPU estimate and blur", normal, "OpenCV DIS, medium", medium, 0.45);
    report_cost(bench, "CPU in-between frame", time_stream(feed, "velocity:at=-0.5"),
                "OpenCV DIS, medium", medium, 0);
    report_cost(bench, "CPU estimate and blur, fast", time_stream(feed, FILM_BLUR ",quality=fast"),
                "OpenCV DIS, fast", time_opencv_flow(pixels[0], pixels[1], true), 1);
    report_faster(bench, "CPU estimate and blur", normal, "ffmpeg minterpolate and tmix",
                  time_ffmpeg_minterpolate(pixels[0], pixels[1]), 0);
    for (int i = 0; i < 2; i++)
        blurd_buffer_destroy(feed.frames[i]);
}
