/* blurd-bench [--simd NAME] [SECTION...]: blurd against its peers, as Markdown tables. */
#include "bench/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void bench_python(struct bench *bench)
{
    (void)bench;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        setenv("PYTHONPATH", SOURCE_FOLDER "/client/python", 1);
        execl("/usr/bin/python3", "/usr/bin/python3", "-B", SOURCE_FOLDER "/tests/bench/python.py",
              (char *)NULL);
        _exit(127);
    }
    int status;
    require(waitpid(child, &status, 0) == child && status == 0, "the Python rows failed");
}

static const struct section {
    const char *name;
    void (*run)(struct bench *bench);
    bool has_own_columns;
} sections[] = {
    {"blurs", bench_blurs},
    {"warps", bench_warps},
    {"sweeps", bench_sweeps},
    {"velocity", bench_velocity},
    {"renders", bench_renders},
    {"video", bench_video},
    {"clips", bench_clips},
    {"gameplay", bench_gameplay},
    {"lens", bench_lens},
    {"compositor", bench_compositor},
    {"animations", bench_animations},
    {"linear", bench_linear},
    {"half-floats", bench_half},
    {"scale", bench_scale},
    {"gles", bench_gles},
    {"counts", bench_counts, true},
    {"commands", bench_commands},
    {"compare", bench_compare},
    {"thumbnails", bench_thumbnails},
    {"sharp", bench_sharp},
    {"python", bench_python},
    {"fairness", bench_fairness},
    {"isolation", bench_isolation, true},
};

struct blurd *connect_private(const char *backend)
{
    struct blurd_error error;
    struct blurd_options options = {.size = sizeof options,
                                    .daemon = BLURD_DAEMON_PRIVATE,
                                    .backend = backend,
                                    .timeout_ms = -1};
    struct blurd *blurd = blurd_connect(&options, &error);
    require(blurd, error.message);
    return blurd;
}

static struct client client_create(const char *backend, struct picture frame)
{
    struct blurd_error error;
    struct blurd *blurd = connect_private(backend);
    const struct blurd_info *info = blurd_get_info(blurd, &error);
    require(info, error.message);
    printf("- %s: %s\n", backend, info->device);
    return (struct client){
        blurd,
        picture_upload(blurd, frame, BLURD_FORMAT_RGBA8, BLURD_ALPHA_PREMULTIPLIED),
        picture_upload(blurd, frame, BLURD_FORMAT_RGBA8, BLURD_ALPHA_PREMULTIPLIED),
    };
}

static void client_destroy(struct client client)
{
    blurd_buffer_destroy(client.input);
    blurd_buffer_destroy(client.output);
    blurd_disconnect(client.blurd);
}

static void copy_frame(void *context)
{
    const struct client *client = context;
    memcpy(blurd_buffer_data(client->output), blurd_buffer_data(client->input),
           blurd_buffer_size(client->input));
}

static const struct section *find_section(const char *name)
{
    for (int i = 0; i < COUNT_OF(sections); i++) {
        if (strcmp(name, sections[i].name) == 0)
            return &sections[i];
    }
    fprintf(stderr, "blurd-bench: there is no section \"%s\". The sections are:\n", name);
    for (int i = 0; i < COUNT_OF(sections); i++)
        fprintf(stderr, "  %s\n", sections[i].name);
    exit(2);
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "--simd") == 0) {
        setenv("BLURD_SIMD", argv[2], 1);
        argc -= 2;
        argv += 2;
    }
    for (int i = 1; i < argc; i++)
        find_section(argv[i]);
    struct picture frame = picture_sample(WIDTH, HEIGHT);
    struct bench bench = {0};
    bench.cpu = client_create("cpu", frame);
    bench.gles = client_create("gles", frame);
    picture_destroy(frame);
    bench.frame = blurd_buffer_data(bench.cpu.input);
    bench.memcpy_ms = median_ms(copy_frame, &bench.cpu);
    printf("- one memcpy of a %dx%d frame: %.3g ms\n", WIDTH, HEIGHT, bench.memcpy_ms);

    for (int i = 0; i < (argc > 1 ? argc - 1 : COUNT_OF(sections)); i++) {
        const struct section *section = argc > 1 ? find_section(argv[i + 1]) : &sections[i];
        printf("\n### %s\n\n", section->name);
        if (!section->has_own_columns)
            puts("| Work | ms | memcpys | Against | ms | Ratio | Target "
                 "|\n|---|--:|--:|---|--:|---|---|");
        section->run(&bench);
    }
    printf("\nTargets missed: %d.\n", bench.missed);
    client_destroy(bench.cpu);
    client_destroy(bench.gles);
    return 0;
}
