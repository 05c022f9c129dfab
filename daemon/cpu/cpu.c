#include "cpu/cpu.h"

#include "base/cache.h"
#include "base/clock.h"
#include "base/counters.h"
#include "base/memory.h"
#include "cpu/rewrite.h"
#include "cpu/scene.h"
#include "cpu/schedule.h"
#include "cpu/threads.h"
#include "cpu/tile.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Address space only: a thread touches the first megabyte or so. */
#define SCRATCH_BYTES ((size_t)64 << 20)
/* How long one piece of a run goes on taking tiles: alone, and when other work waits. */
#define PIECE_NANOSECONDS 50000000
#define CONTENDED_PIECE_NANOSECONDS 1000000

struct cpu {
    struct executor executor;
    const struct kernels *kernels;
    int thread_count;
    struct threads *threads;
    unsigned char *scratch;
    struct cache blocks;
    uint64_t trimmed_epoch;
};

/* The memory of a store. */
struct block {
    struct cache_entry entry;
    void *memory;
    int64_t reserved;
    size_t touched; /* by rehearsals, so that no frame has to fault it in */
};

struct run {
    struct cpu *cpu;
    struct plan *plan;
    struct schedule schedule;
    struct store *stores;  /* by pass */
    struct block **blocks; /* by stage */
    int stage, tile;       /* the next to run */
    int64_t held;          /* in its blocks */
    uint64_t piece_start;
    atomic_bool failed;

    /* While the stage is an exposure. `tile` first counts the tasks of each step of preparing it.
     */
    struct scene scene;
    struct block *scene_block;
    int scene_tasks;
};

static void *map_memory(size_t bytes, int flags)
{
    void *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* Tiles cross many rows, and with small pages each row costs a TLB entry. */
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void destroy_block(struct cache_entry *entry)
{
    struct block *block = container_of(entry, struct block, entry);
    munmap(block->memory, entry->key);
    free(block);
}

static bool is_enough(uint64_t has, uint64_t wanted)
{
    return has >= wanted;
}

static struct block *find_block(struct cpu *cpu, size_t bytes)
{
    /* Untouched pages cost nothing, and coarse sizes let an animated blur reuse its blocks. */
    size_t size = (size_t)1 << 18;
    while (size < bytes)
        size *= 2;
    struct cache_entry *entry = cache_take_fitting(&cpu->blocks, is_enough, size);
    if (!entry)
        entry = cache_take(&cpu->blocks, size);
    if (entry)
        return container_of(entry, struct block, entry);

    struct block *block = malloc(sizeof *block);
    void *memory = block ? map_memory(size, 0) : NULL;
    if (!memory) {
        free(block);
        return NULL;
    }
    *block = (struct block){.entry = {.key = size}, .memory = memory};
    counters.image_allocations++;
    return block;
}

/* An entry's `bytes` is how much of the block has ever been used. */
static struct block *take_block(struct run *run, size_t bytes, struct error *error)
{
    int64_t own = run->plan->reserved + run->held + (int64_t)bytes;
    if (own > limit_of(LIMIT_MEMORY)) {
        fail_limit(error, ERROR_LIMIT, LIMIT_MEMORY, "this needs %lld MiB,", whole_mib(own));
        return NULL;
    }
    if (!memory_take((int64_t)bytes, error))
        return NULL;
    struct block *block = find_block(run->cpu, bytes);
    if (!block) {
        memory_give((int64_t)bytes);
        error_set(error, ERROR_RESOURCES, "there is no memory for a working image of %lld MiB",
                  whole_mib((int64_t)bytes));
        return NULL;
    }
    run->held += block->reserved = (int64_t)bytes;
    block->entry.bytes = bytes > block->entry.bytes ? bytes : block->entry.bytes;
    return block;
}

static void put_block(struct run *run, struct block **block)
{
    if (!*block)
        return;
    run->held -= (*block)->reserved;
    memory_give((*block)->reserved);
    cache_put(&run->cpu->blocks, &(*block)->entry);
    *block = NULL;
}

/* A dma-buf that a lost GPU had imported was never mapped. */
static bool check_mapped(const struct plan *plan, struct error *error)
{
    bool mapped = true;
    for (int i = 0; i < plan->pass_count; i++)
        mapped &= plan->order[i]->kind != PASS_SOURCE || plan->order[i]->source->pixels;
    for (int i = 0; i < plan->output_count; i++)
        mapped &= plan->outputs[i].image->pixels != NULL;
    return mapped ||
           fail(error, ERROR_BUFFER, "the GPU that used this dma-buf is gone; import it anew");
}

static struct run *start(struct executor *executor, struct plan *plan, struct error *error)
{
    struct cpu *cpu = container_of(executor, struct cpu, executor);
    struct schedule schedule;
    if (!plan_resolve(plan, cpu_rewrite, error) || !check_mapped(plan, error) ||
        !schedule_build(&schedule, plan, error))
        return NULL;

    struct run *run = plan_allocate(plan, 1, sizeof *run);
    struct store *stores = plan_allocate(plan, plan->pass_count, sizeof *stores);
    struct block **blocks = plan_allocate(plan, schedule.stage_count, sizeof(struct block *));
    if (plan->error.code) {
        error_set_memory(error);
        return NULL;
    }
    *run = (struct run){
        .cpu = cpu, .plan = plan, .schedule = schedule, .stores = stores, .blocks = blocks};
    cache_begin_job(&cpu->blocks, plan->rehearsal);
    return run;
}

static bool open_store(struct run *run, const struct stage *stage, struct error *error)
{
    size_t row = (size_t)rect_width(stage->rect) * store_pixel_size(run->plan->storage);
    size_t stride = ((row + 63) / 64 | 1) * 64;
    struct block *block = take_block(run, stride * (size_t)rect_height(stage->rect), error);
    if (!block)
        return false;
    run->blocks[run->stage] = block;
    run->stores[stage->pass->index] = (struct store){block->memory, stride};
    return true;
}

/* Gives back the stores that no stage after `done` reads. */
static void release_stores(struct run *run, int done)
{
    for (int i = 0; i < run->schedule.stage_count; i++) {
        if (run->schedule.stages[i].last_stage <= done)
            put_block(run, &run->blocks[i]);
    }
}

static bool run_task(void *context, int task, int thread)
{
    struct run *run = context;
    const struct stage *stage = &run->schedule.stages[run->stage];
    unsigned char *scratch = run->cpu->scratch + (size_t)thread * SCRATCH_BYTES;
    struct tiler tiler = {run->cpu->kernels, run->plan, run->stores,
                          &run->scene,       scratch,   scratch + SCRATCH_BYTES};
    bool done;
    if (run->scene_tasks)
        done = scene_run_task(&run->scene, &tiler, task);
    else if (stage->output)
        done = tile_write_output(&tiler, stage->output, stage_tile(stage, task));
    else
        done = tile_write_store(&tiler, stage->pass, stage_tile(stage, task));
    if (!done)
        run->failed = true;
    const atomic_bool *contended = run->cpu->executor.contended;
    return now_nanoseconds() - run->piece_start <
           (contended && *contended ? CONTENDED_PIECE_NANOSECONDS : PIECE_NANOSECONDS);
}

static bool begin_stage(struct run *run, const struct stage *stage, struct error *error)
{
    if (stage->pass->kind == PASS_EXPOSURE && !run->stores[stage->pass->index].memory) {
        run->scene_block =
            take_block(run, scene_init(&run->scene, stage->pass, run->cpu->kernels, NULL), error);
        if (!run->scene_block)
            return false;
        scene_init(&run->scene, stage->pass, run->cpu->kernels, run->scene_block->memory);
        run->scene_tasks = scene_next_step(&run->scene);
    }
    return stage->output || open_store(run, stage, error);
}

static void touch(struct block *block, size_t bytes)
{
    for (; block && block->touched < bytes; block->touched += 4096)
        ((volatile char *)block->memory)[block->touched] = 0;
}

static enum run_state rehearse_stage(struct run *run)
{
    const struct stage *stage = &run->schedule.stages[run->stage];
    touch(run->blocks[run->stage],
          run->stores[stage->pass->index].stride * (size_t)rect_height(stage->rect));
    if (run->scene_block)
        touch(run->scene_block, scene_init(&run->scene, stage->pass, run->cpu->kernels, NULL));
    run->scene_tasks = 0;
    put_block(run, &run->scene_block);
    release_stores(run, run->stage++);
    return run->stage == run->schedule.stage_count ? RUN_DONE : RUN_UNFINISHED;
}

static enum run_state step(struct run *run, struct error *error)
{
    const struct stage *stage = &run->schedule.stages[run->stage];
    if (run->tile == 0 && !run->scene_block && !begin_stage(run, stage, error)) {
        put_block(run, &run->scene_block);
        return error->code == ERROR_BUSY ? RUN_SHORT : RUN_FAILED;
    }

    if (run->plan->rehearsal)
        return rehearse_stage(run);

    int count = run->scene_tasks ? run->scene_tasks : stage_tile_count(stage);
    run->piece_start = now_nanoseconds();
    int end = threads_run(run->cpu->threads, run_task, run, run->tile, count,
                          !run->scene_tasks && run->stage == run->schedule.stage_count - 1 &&
                              !run->plan->has_sequel);
    if (run->failed) {
        error_set(error, ERROR_INTERNAL, "a tile did not fit the CPU executor's scratch memory");
        return RUN_FAILED;
    }

    run->tile = end < count ? end : 0;
    if (end == count && run->scene_tasks) {
        run->scene_tasks = scene_next_step(&run->scene);
    } else if (end == count) {
        put_block(run, &run->scene_block);
        release_stores(run, run->stage++);
    }
    return run->stage == run->schedule.stage_count ? RUN_DONE : RUN_UNFINISHED;
}

static void finish(struct run *run)
{
    put_block(run, &run->scene_block);
    release_stores(run, run->schedule.stage_count);
}

static void trim(struct executor *executor, bool keeps_warmed)
{
    struct cpu *cpu = container_of(executor, struct cpu, executor);
    cache_trim(&cpu->blocks, keeps_warmed);
    bool rested = cpu->blocks.epoch == cpu->trimmed_epoch;
    cpu->trimmed_epoch = cpu->blocks.epoch;
    if (rested && !keeps_warmed)
        madvise(cpu->scratch, (size_t)cpu->thread_count * SCRATCH_BYTES, MADV_DONTNEED);
}

static void destroy(struct executor *executor)
{
    struct cpu *cpu = container_of(executor, struct cpu, executor);
    threads_destroy(cpu->threads);
    cache_finish(&cpu->blocks);
    if (cpu->scratch)
        munmap(cpu->scratch, (size_t)cpu->thread_count * SCRATCH_BYTES);
    free(cpu);
}

static const struct kernels *best_kernels(enum simd widest)
{
#ifdef HAS_WIDE_KERNELS
    if (widest <= SIMD_AVX512 && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return &kernels_avx512;
    if (widest <= SIMD_AVX2 && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma")) /* and so F16C */
        return &kernels_avx2;
#endif
    (void)widest;
    return &kernels_portable;
}

struct executor *cpu_create(int threads, enum simd widest, struct error *error)
{
    static const struct executor_impl impl = {
        .start = start, .step = step, .finish = finish, .trim = trim, .destroy = destroy};
    struct cpu *cpu = calloc(1, sizeof *cpu);
    if (!cpu) {
        error_set_memory(error);
        return NULL;
    }
    cpu->executor = (struct executor){.impl = &impl, .name = "cpu"};
    cpu->kernels = best_kernels(widest);
    cpu->thread_count = threads;
    snprintf(cpu->executor.device, sizeof cpu->executor.device, "%s, %d thread%s",
             cpu->kernels->name, threads, threads == 1 ? "" : "s");
    cache_init(&cpu->blocks, destroy_block);

    cpu->scratch = map_memory((size_t)threads * SCRATCH_BYTES, MAP_NORESERVE);
    if (cpu->scratch)
        cpu->threads = threads_create(threads, error);
    else
        error_set_memory(error);
    if (!cpu->threads) {
        destroy(&cpu->executor);
        return NULL;
    }
    return &cpu->executor;
}
