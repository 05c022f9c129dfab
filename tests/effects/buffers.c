/* Pixel formats, strides, shared memory and its reuse, on every executor. */
#include "pictures/stage.h"
#include "support/executors.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GUARD_BYTE 0xa5

static const enum blurd_format colour_formats[] = {
    BLURD_FORMAT_RGBA8,   BLURD_FORMAT_BGRA8,   BLURD_FORMAT_RGBA16,  BLURD_FORMAT_RGBA16F,
    BLURD_FORMAT_RGBA32F, BLURD_FORMAT_BGRA16F, BLURD_FORMAT_RGB10A2, BLURD_FORMAT_BGR10A2};
/* Each format, straight and premultiplied. */
#define VARIANTS (2 * COUNT_OF(colour_formats))

/* Memory of the client's own, with a guard pattern wherever there is no pixel. */
struct own_memory {
    struct blurd_layout layout;
    size_t size;
    uint8_t *bytes;
    struct blurd_buffer *buffer;
};

static struct own_memory own_memory_import(struct blurd *blurd, struct blurd_layout layout)
{
    struct own_memory memory = {layout,
                                .size = layout.offset + (size_t)layout.stride * layout.height + 64};
    int fd = memfd_create("test", 0);
    assert_int_equal(ftruncate(fd, (off_t)memory.size), 0);
    memory.bytes = mmap(NULL, memory.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    memset(memory.bytes, GUARD_BYTE, memory.size);
    memory.buffer = blurd_buffer_import(blurd, fd, &memory.layout, NULL);
    close(fd);
    return memory;
}

static struct own_memory own_memory_create(struct blurd *blurd, struct picture like, int variant,
                                           uint64_t *seed)
{
    struct blurd_layout layout = {
        .size = sizeof layout,
        .width = (uint32_t)like.width,
        .height = (uint32_t)like.height,
        .format = colour_formats[variant / 2],
        .alpha = variant % 2,
        .flipped = random_below(seed, 2),
        .offset = (uint64_t)random_below(seed, 5000),
    };
    layout.stride =
        (uint32_t)(like.width * picture_pixel_size(layout.format) + random_below(seed, 9));
    return own_memory_import(blurd, layout);
}

static void own_memory_finish(struct own_memory *memory)
{
    const struct blurd_layout *layout = &memory->layout;
    size_t row = (size_t)layout->width * picture_pixel_size(layout->format);
    for (size_t y = 0; y < layout->height; y++)
        memset(memory->bytes + layout->offset + y * layout->stride, GUARD_BYTE, row);
    for (size_t i = 0; i < memory->size; i++)
        assert_int_equal(memory->bytes[i], GUARD_BYTE);
    blurd_buffer_destroy(memory->buffer);
    munmap(memory->bytes, memory->size);
}

static void any_layout_goes_to_any_other(void **state)
{
    (void)state;
    uint64_t seed = 7;
    struct blurd_error error;
    struct picture clear = picture_noise(37, 23, false, &seed),
                   opaque = picture_noise(37, 23, true, &seed);
    for (int trial = 0; trial < VARIANTS * VARIANTS * EXECUTOR_COUNT; trial++) {
        int e = trial / VARIANTS / VARIANTS;
        struct blurd *blurd = executors[e].blurd;
        struct recipe recipe = {.effects = random_below(&seed, 3) ? "box:radius=1.5" : "",
                                .linear = random_below(&seed, 2)};
        /* Two bits of alpha would round too far. */
        bool packed = colour_formats[trial % VARIANTS / 2] >= BLURD_FORMAT_RGB10A2 ||
                      colour_formats[trial / VARIANTS % VARIANTS / 2] >= BLURD_FORMAT_RGB10A2;
        struct picture noise = packed ? opaque : clear;
        struct own_memory from = own_memory_create(blurd, noise, trial % VARIANTS, &seed);
        struct own_memory to = own_memory_create(blurd, noise, trial / VARIANTS % VARIANTS, &seed);
        picture_write(noise, &from.layout, from.bytes);
        struct blurd_chain *chain = recipe_chain(blurd, recipe);
        assert_done(blurd_render(blurd, chain, from.buffer, to.buffer, &error));

        struct picture input = picture_read(&from.layout, from.bytes);
        struct picture expected = reference_apply(input, recipe);
        struct picture actual = picture_read(&to.layout, to.bytes);
        /* Colour and alpha each round by half a level, and a sampler may work in 8 bits. */
        assert_close(actual, expected, e >= EXECUTOR_GLES ? 1.5 : 1, text("trial %d", trial));
        picture_destroy(input);
        picture_destroy(expected);
        picture_destroy(actual);
        blurd_chain_destroy(chain);
        own_memory_finish(&from);
        own_memory_finish(&to);
    }
    picture_destroy(clear);
    picture_destroy(opaque);
}

/* The CPU reads a map of floats where it lies if that is aligned, and converts any other. */
static void maps_give_one_picture_in_any_layout(void **state)
{
    (void)state;
    struct blurd_error error;
    struct stage stage = stage_named("street", 125, 75);
    struct picture frame = stage_frame(&stage, 0),
                   images[] = {stage_velocity(&stage, 0), stage_velocity(&stage, -1),
                               stage_frame(&stage, -1)};
    struct recipe recipe = {"velocity:map=f0,previous-map=f1,previous=2", .images = images};
    struct blurd *blurd = executors[EXECUTOR_CPU].blurd;
    struct picture expected = render(blurd, frame, recipe, PREMULTIPLIED8);
    for (int trial = 0; trial < 4; trial++) {
        struct blurd_chain *chain = recipe_chain(blurd, recipe);
        struct own_memory maps[2];
        for (int i = 0; i < COUNT_OF(maps); i++) {
            maps[i] = own_memory_import(
                blurd, (struct blurd_layout){sizeof(struct blurd_layout), (uint32_t)frame.width,
                                             (uint32_t)frame.height, BLURD_FORMAT_RGBA32F,
                                             .stride = 16 * ((uint32_t)frame.width + 3),
                                             .offset = trial / 2 ? 4 : 16, .flipped = trial % 2});
            picture_write(images[i], &maps[i].layout, maps[i].bytes);
            assert_done(blurd_chain_set_buffer(chain, 0, i ? "previous-map" : "map", maps[i].buffer,
                                               &error));
        }
        struct blurd_buffer *input = picture_upload(blurd, frame, BLURD_FORMAT_RGBA8,
                                                    BLURD_ALPHA_PREMULTIPLIED),
                            *output = picture_upload(blurd, frame, BLURD_FORMAT_RGBA8,
                                                     BLURD_ALPHA_PREMULTIPLIED);
        assert_done(blurd_render(blurd, chain, input, output, &error));
        struct picture actual = picture_download(output);
        assert_close(actual, expected, 0, text("trial %d", trial));
        picture_destroy(actual);
        blurd_chain_destroy(chain);
        blurd_buffer_destroy(input);
        blurd_buffer_destroy(output);
        for (int i = 0; i < COUNT_OF(maps); i++)
            own_memory_finish(&maps[i]);
    }
    picture_destroy(expected);
    picture_destroy(frame);
    for (int i = 0; i < COUNT_OF(images); i++)
        picture_destroy(images[i]);
}

static void an_opaque_buffer_ignores_its_fourth_channel(void **state)
{
    (void)state;
    struct blurd_error error;
    struct blurd_chain *chain = blurd_chain_parse("gaussian:sigma=5", &error);
    EACH_EXECUTOR (e) {
        struct blurd *blurd = executors[e].blurd;
        struct blurd_buffer *buffer =
            blurd_buffer_create(blurd, 9, 9, BLURD_FORMAT_BGRA8, BLURD_ALPHA_OPAQUE, &error);
        uint8_t(*pixels)[4] = blurd_buffer_data(buffer);
        for (int i = 0; i < 81; i++)
            memcpy(pixels[i], (uint8_t[]){10, 20, 30, (uint8_t)i}, 4);
        assert_done(blurd_render(blurd, chain, buffer, buffer, &error));
        for (int i = 0; i < 81; i++)
            assert_memory_equal(pixels[i], ((uint8_t[]){10, 20, 30, 255}), 4);
        blurd_buffer_destroy(buffer);
    }
    blurd_chain_destroy(chain);
}

static void half_floats_keep_bright_values_and_contain_a_nan(void **state)
{
    (void)state;
    static const char *const blurs[] = {"box:radius=3", "motion:length=40,angle=20",
                                        "frost:sigma=5,noise=0", "zoom:amount=0.2"};
    struct picture bright = picture_flat(200, 60, 0xffffffff);
    for (int i = 0; i < picture_area(bright); i++)
        picture_at(bright, i, 0)[0] = 12.5F;
    picture_at(bright, 20, 30)[1] = NAN;
    picture_at(bright, 22, 30)[2] = INFINITY;
    for (int i = 0; i < 2 * COUNT_OF(blurs) * EXECUTOR_COUNT; i++) {
        struct recipe recipe = {.effects = blurs[i / 2 / EXECUTOR_COUNT],
                                .linear = i / EXECUTOR_COUNT % 2};
        if (recipe.linear)
            picture_at(bright, 22, 30)[2] = 1;
        struct picture result =
            render(executors[i % EXECUTOR_COUNT].blurd, bright, recipe,
                   (struct coding){BLURD_FORMAT_RGBA16F, BLURD_ALPHA_PREMULTIPLIED});
        struct picture far = picture_crop(result, 60, 0, 140, 60),
                       expected = picture_crop(bright, 60, 0, 140, 60);
        assert_close(far, expected, 0.5, recipe_text(recipe));
        assert_true(picture_at(result, 20, 30)[1] > 0.5);
        picture_destroy(far);
        picture_destroy(expected);
        picture_destroy(result);
    }
    picture_destroy(bright);
}

static const char *const frames[] = {
    "motion:length=8,angle=20",         "motion:length=64,angle=30",
    "zoom:amount=0.3,alpha=keep",       "spin:angle=20",
    "gaussian:sigma=9 box:radius=30.5",
};

static void rendering_in_place_gives_the_same_picture(void **state)
{
    (void)state;
    struct blurd_error error;
    struct picture sample = picture_sample(400, 250);
    for (int i = 0; i < COUNT_OF(frames) * EXECUTOR_COUNT; i++) {
        struct blurd *blurd = executors[i % EXECUTOR_COUNT].blurd;
        struct recipe recipe = {.effects = frames[i / EXECUTOR_COUNT]};
        struct picture apart = render(blurd, sample, recipe, PREMULTIPLIED8);
        struct blurd_buffer *buffer =
            picture_upload(blurd, sample, BLURD_FORMAT_RGBA8, BLURD_ALPHA_PREMULTIPLIED);
        struct blurd_chain *chain = recipe_chain(blurd, recipe);
        assert_done(blurd_render(blurd, chain, buffer, buffer, &error));
        struct picture in_place = picture_download(buffer);
        /* The input takes a trip through a working image, which can tip a rounding. */
        assert_close(in_place, apart, 1, recipe.effects);
        picture_destroy(in_place);
        picture_destroy(apart);
        blurd_chain_destroy(chain);
        blurd_buffer_destroy(buffer);
    }
    picture_destroy(sample);
}

static void a_repeated_request_allocates_maps_and_compiles_nothing(void **state)
{
    (void)state;
    struct blurd_error error;
    for (int i = 0; i < COUNT_OF(frames) * EXECUTOR_COUNT; i++) {
        struct blurd *blurd = executors[i % EXECUTOR_COUNT].blurd;
        struct blurd_chain *chain =
            recipe_chain(blurd, (struct recipe){.effects = frames[i / EXECUTOR_COUNT]});
        struct blurd_buffer *buffers[2];
        for (int n = 0; n < 2; n++)
            buffers[n] = blurd_buffer_create(blurd, 640, 480, BLURD_FORMAT_RGBA8, n, &error);

        struct blurd_info before = *blurd_get_info(blurd, &error);
        assert_done(blurd_render(blurd, chain, buffers[0], buffers[1], &error));
        struct blurd_info first = *blurd_get_info(blurd, &error);
        for (int n = 0; n < 3; n++)
            assert_done(blurd_render(blurd, chain, buffers[0], buffers[1], &error));
        const struct blurd_info *later = blurd_get_info(blurd, &error);

        assert_int_equal(first.buffer_mappings, before.buffer_mappings + 2);
        assert_true(first.image_allocations > 0);
        assert_int_equal(first.shader_compiles > 0, i % EXECUTOR_COUNT >= EXECUTOR_GLES);
        assert_int_equal(later->buffer_mappings, first.buffer_mappings);
        assert_int_equal(later->image_allocations, first.image_allocations);
        assert_int_equal(later->shader_compiles, first.shader_compiles);
        blurd_buffer_destroy(buffers[0]);
        blurd_buffer_destroy(buffers[1]);
        blurd_chain_destroy(chain);
    }
}

static void keep_code(void *user, const struct blurd_result *result)
{
    *(enum blurd_code *)user = result->error ? result->error->code : BLURD_OK;
}

static void truncated_memory_is_an_error(void **state)
{
    (void)state;
    struct blurd_error error;
    struct blurd_layout layout = {
        .size = sizeof layout, .width = 300, .height = 200, .format = BLURD_FORMAT_RGBA8};
    struct blurd_chain *chain = blurd_chain_parse("gaussian:sigma=2", &error);
    EACH_EXECUTOR (e) {
        struct blurd *blurd = executors[e].blurd;
        int fd = memfd_create("test", 0);
        assert_int_equal(ftruncate(fd, 240000), 0);
        struct blurd_buffer *buffer = blurd_buffer_import(blurd, fd, &layout, &error);
        assert_done(blurd_render(blurd, chain, buffer, buffer, &error));
        /* First within its last page, which causes no fault. */
        for (off_t size = 239999; size > 0; size -= 239900) {
            assert_int_equal(ftruncate(fd, size), 0);
            assert_refused(blurd_render(blurd, chain, buffer, buffer, &error), BLURD_ERROR_BUFFER,
                           "truncated");
        }
        blurd_buffer_destroy(buffer);

        /* Now while a long render is under way. */
        assert_int_equal(ftruncate(fd, 240000), 0);
        buffer = blurd_buffer_import(blurd, fd, &layout, &error);
        struct blurd_chain *slow = recipe_chain(
            blurd,
            (struct recipe){"motion:length=99,samples=256 motion:length=99,angle=40,samples=256"});
        enum blurd_code code = BLURD_ERROR_BUSY;
        assert_done(blurd_submit(blurd,
                                 &(struct blurd_request){.size = sizeof(struct blurd_request),
                                                         .chain = slow,
                                                         .input = buffer,
                                                         .output = buffer},
                                 keep_code, &code, &error));
        assert_done(blurd_get_info(blurd, &error));
        assert_int_equal(ftruncate(fd, 0), 0);
        wait_until(blurd_dispatch(blurd, NULL) && code != BLURD_ERROR_BUSY);
        /* The render may have won the race. Either way the daemon lives, and the next one fails. */
        assert_true(code == BLURD_ERROR_BUFFER || code == BLURD_OK);
        assert_refused(blurd_render(blurd, chain, buffer, buffer, &error), BLURD_ERROR_BUFFER,
                       "truncated");
        blurd_chain_destroy(slow);
        blurd_buffer_destroy(buffer);
        close(fd);
    }
    blurd_chain_destroy(chain);
}

/* Its working image has bounds, as a slanted one has, but no slant. */
static void a_streak_along_an_axis_is_drawn_whole(void **state)
{
    (void)state;
    for (int side = 20; side < 36; side++) {
        uint32_t colour = 0x07050300U * (uint32_t)side + 255;
        struct picture flat = picture_flat(side, side, colour);
        struct recipe recipe = {text("motion:length=300,phase=-1,angle=%d", side % 2 * 90)};
        EACH_EXECUTOR (e) {
            struct picture actual = render(executors[e].blurd, flat, recipe, STRAIGHT8);
            assert_close(actual, flat, 0, executor_names[e]);
            picture_destroy(actual);
        }
        picture_destroy(flat);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_layout_goes_to_any_other),
        cmocka_unit_test(maps_give_one_picture_in_any_layout),
        cmocka_unit_test(an_opaque_buffer_ignores_its_fourth_channel),
        cmocka_unit_test(half_floats_keep_bright_values_and_contain_a_nan),
        cmocka_unit_test(rendering_in_place_gives_the_same_picture),
        cmocka_unit_test(a_repeated_request_allocates_maps_and_compiles_nothing),
        cmocka_unit_test(truncated_memory_is_an_error),
        cmocka_unit_test(a_streak_along_an_axis_is_drawn_whole),
        cmocka_unit_test(executors_exit_cleanly),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, executors_start_all, NULL);
}
