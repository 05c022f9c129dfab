/* 12-megapixel JPEGs to JPEGs, with every core at work on both sides. Times are per image. */
#include "bench/bench.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <vips/vips.h>

#define QUALITY 80
#define SOAK_IMAGES 2000
#define MAX_CORES 256

struct work {
    int side, sigma;
    atomic_int left;
};

const void *sample_jpeg(size_t *size)
{
    static void *file;
    static size_t file_size;
    if (!file) {
        enum {
            ACROSS = 4000,
            DOWN = 3000
        };
        struct picture picture = picture_sample(ACROSS, DOWN);
        uint8_t *pixels = g_malloc(3 * ACROSS * DOWN);
        uint64_t seed = 1;
        for (int i = 0; i < ACROSS * DOWN; i++) {
            double grain = 12 * random_unit(&seed);
            for (int c = 0; c < 3; c++)
                pixels[3 * i + c] = (uint8_t)(243 * picture.values[4 * i + c] + grain);
        }
        require(VIPS_INIT("blurd-bench") == 0, vips_error_buffer());
        vips_cache_set_max(0);
        VipsImage *image = vips_image_new_from_memory(pixels, 3 * ACROSS * DOWN, ACROSS, DOWN, 3,
                                                      VIPS_FORMAT_UCHAR);
        require(vips_jpegsave_buffer(image, &file, &file_size, "Q", 88, NULL) == 0,
                vips_error_buffer());
        g_object_unref(image);
        g_free(pixels);
        picture_destroy(picture);
    }
    *size = file_size;
    return file;
}

static void *vips_thread(void *argument)
{
    struct work *work = argument;
    while (work->left-- > 0) {
        size_t size;
        void *input = (void *)sample_jpeg(&size), *output;
        VipsImage *small = NULL, *blurred = NULL;
        require(!vips_thumbnail_buffer(input, size, &small, work->side, NULL) &&
                    (!work->sigma || !vips_gaussblur(small, &blurred, work->sigma, NULL)) &&
                    !vips_jpegsave_buffer(blurred ? blurred : small, &output, &size, "Q", QUALITY,
                                          "strip", TRUE, NULL),
                vips_error_buffer());
        g_free(output);
        g_clear_object(&blurred);
        g_object_unref(small);
    }
    return NULL;
}

static double time_vips(int side, int sigma, int images)
{
    struct work work = {side, sigma, images};
    pthread_t threads[MAX_CORES];
    int count = MIN((int)g_get_num_processors(), MAX_CORES);
    double start = now_ms();
    for (int i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, vips_thread, &work) == 0, "there is no thread");
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return (now_ms() - start) / images;
}

static void on_thumbnail(void *user, const struct blurd_result *result)
{
    require(!result->error, result->error->message);
    blurd_buffer_destroy(result->created);
    --*(int *)user;
}

static double time_ours(struct blurd *blurd, int side, int sigma, int images, int window)
{
    char resize[64], gaussian[64];
    snprintf(resize, sizeof resize, "resize:width=%d,height=%d", side, side);
    snprintf(gaussian, sizeof gaussian, "gaussian:sigma=%d", sigma);
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_parse(resize, &error);
    require(chain && (!sigma || blurd_chain_append(chain, gaussian, &error)), error.message);
    struct blurd_request request = {
        .size = sizeof request, .chain = chain, .format = BLURD_FORMAT_JPEG, .quality = QUALITY};

    size_t size;
    const void *file = sample_jpeg(&size);
    double start = now_ms();
    for (int sent = 0, under_way = 0; sent < images || under_way;) {
        for (; sent < images && under_way < window; sent++, under_way++) {
            request.input = blurd_buffer_from_bytes(blurd, file, size, &error);
            require(request.input &&
                        blurd_submit(blurd, &request, on_thumbnail, &under_way, &error),
                    error.message);
            blurd_buffer_destroy(request.input);
        }
        poll(&(struct pollfd){.fd = blurd_fd(blurd), .events = POLLIN}, 1, -1);
        require(blurd_dispatch(blurd, &error), error.message);
    }
    blurd_chain_destroy(chain);
    return (now_ms() - start) / images;
}

/* The two sides take turns, so that a slow spell of the machine falls on both. */
static void compare(struct bench *bench, const char *label, int side, int sigma, double target)
{
    enum {
        ROUNDS = 5
    };
    int cores = (int)g_get_num_processors();
    double ours[ROUNDS], theirs[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        ours[i] = time_ours(bench->cpu.blurd, side, sigma, 12 * cores, 2 * cores);
        theirs[i] = time_vips(side, sigma, 12 * cores);
    }
    report_faster(bench, label, percentile(ours, ROUNDS, 0.5), "libvips",
                  percentile(theirs, ROUNDS, 0.5), target);
}

static char *read_proc(long pid, const char *name)
{
    char path[96], *text;
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    require(g_file_get_contents(path, &text, NULL, NULL), path);
    return text;
}

/* Of a process and its children, in MB. What they share counts for each. */
static double sum_memory(long pid, const char *field)
{
    char name[64], *status = read_proc(pid, "status"), *end;
    double total = strtod(strstr(status, field) + strlen(field), NULL) * 1024 / 1e6;
    snprintf(name, sizeof name, "task/%ld/children", pid);
    char *children = read_proc(pid, name);
    for (long child = strtol(children, &end, 10); child; child = strtol(end, &end, 10))
        total += sum_memory(child, field);
    g_free(children);
    g_free(status);
    return total;
}

void bench_thumbnails(struct bench *bench)
{
    compare(bench, "12 MP to 400 px", 400, 0, 0.9);
    compare(bench, "12 MP to 1600 px, gaussian 20", 1600, 20, 2);

    struct blurd *blurd = connect_private("cpu");
    long pid = blurd_get_info(blurd, NULL)->pid;
    time_ours(blurd, 400, 0, 100, 2);
    double early = sum_memory(pid, "VmRSS:");
    time_ours(blurd, 400, 0, SOAK_IMAGES - 100, 2);
    double peak = sum_memory(pid, "VmHWM:");
    printf("\nThe daemon and its workers, two 400 px thumbnails at a time: %.1f MB resident after "
           "100, "
           "%.1f MB after %d, and at their peak %.1f MB (at most 150%s).\n",
           early, sum_memory(pid, "VmRSS:"), SOAK_IMAGES, peak, peak > 150 ? ", MISSED" : "");
    bench->missed += peak > 150;
    blurd_disconnect(blurd);
}
