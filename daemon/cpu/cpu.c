#include "cpu/cpu.h"

#include "base/account.h"
#include "base/cache.h"
#include "base/clock.h"
#include "base/counters.h"
#include "base/reclaim.h"
#include "cpu/passes/kinds.h"
#include "cpu/prefault.h"
#include "cpu/schedule/schedule.h"
#include "cpu/shares.h"
#include "cpu/threads.h"
#include "cpu/tile/planes.h"
#include "plan/recode.h"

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

/* The memory of a run. Its entry's `bytes` is how much of it has ever been used. */
struct block {
    struct cache_entry entry;
    unsigned char *memory;
    int touched; /* huge pages from its start */
};

/* All but the first three fields are filled in when the plan is prepared. */
struct run {
    struct cpu *cpu;
    struct block *block; /* NULL if it needs none */
    size_t spare_bytes;  /* of the block, which earlier runs have used */

    struct plan *plan;
    struct schedule schedule;
    struct store *stores; /* by pass */
    int stage, tiles_done;
    struct shares shares;
    struct prefault prefault;
    uint64_t piece_start;
    atomic_bool failed;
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
    reclaim_mapping(block->memory, entry->key);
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

/* A dma-buf that a lost GPU had imported was never mapped. */
bool cpu_prepare(struct plan *plan)
{
    struct schedule schedule;
    if (!plan_recode(plan) || !plan_resolve(plan, cpu_rewrite) || !schedule_build(&schedule, plan))
        return false;
    struct run *run = plan_allocate(plan, 1, sizeof *run);
    struct store *stores = plan_allocate(plan, plan->pass_count, sizeof *stores);
    if (plan->error.code)
        return false;
    *run = (struct run){.plan = plan, .schedule = schedule, .stores = stores};
    plan->prepared = run;
    size_t page = schedule.bytes > HUGE_PAGE / 2 ? HUGE_PAGE : 4096;
    plan->working_bytes = (int64_t)((schedule.bytes + page - 1) / page * page);
    return true;
}

static bool prepare(const struct executor *executor, struct plan *plan)
{
    (void)executor;
    return cpu_prepare(plan);
}

static bool piece_goes_on(const void *context)
{
    const struct run *run = context;
    const atomic_bool *contended = run->cpu->executor.contended;
    return now_nanoseconds() - run->piece_start <
           (contended && *contended ? CONTENDED_PIECE_NANOSECONDS : PIECE_NANOSECONDS);
}

static struct run *start(struct executor *executor, struct plan *plan, struct error *error)
{
    struct run *run = plan->prepared;
    run->cpu = container_of(executor, struct cpu, executor);
    run->prefault =
        (struct prefault){.threads = run->cpu->threads, .goes_on = piece_goes_on, .context = run};
    cache_begin_job(&run->cpu->blocks, plan->rehearsal);
    size_t bytes = (size_t)plan->working_bytes;
    if (!bytes)
        return run;
    /* A warm-up tries only some strengths, and those between them may need a little more. */
    run->block = find_block(run->cpu, plan->rehearsal ? bytes + bytes / 2 : bytes);
    if (!run->block) {
        error_set(error, ERROR_RESOURCES, "there is no memory for %lld MiB of working images",
                  ceil_mib(plan->working_bytes));
        return NULL;
    }
    struct cache_entry *entry = &run->block->entry;
    entry->bytes = bytes > entry->bytes ? bytes : entry->bytes;
    run->cpu->blocks.spare_bytes += run->spare_bytes = entry->bytes - bytes;
    return run;
}

static bool is_fixed(const struct run *run, const struct stage *stage)
{
    return stage->fixed && run->cpu->kernels->fixed;
}

static bool run_task(void *context, int task, int thread)
{
    (void)task;
    struct run *run = context;
    const struct stage *stage = &run->schedule.stages[run->stage];
    unsigned char *scratch = run->cpu->scratch + (size_t)thread * SCRATCH_BYTES;
    struct tiler tiler = {
        cpu_kinds, is_fixed(run, stage) ? run->cpu->kernels->fixed : run->cpu->kernels,
        run->plan, run->stores,
        scratch,   scratch + SCRATCH_BYTES};
    struct rect tile = stage_tile(stage, shares_take(&run->shares, thread));
    bool done = !stage->output ? tile_write_store(&tiler, stage->pass, tile)
                : image_is_yuv(stage->output->image)
                    ? planes_write(&tiler, stage->output, tile)
                    : tile_write_output(&tiler, stage->output, tile);
    if (!done)
        run->failed = true;
    return piece_goes_on(run);
}

static void run_some_tasks(struct run *run)
{
    const struct stage *stage = &run->schedule.stages[run->stage];
    if (!stage->output)
        run->stores[stage->pass->index] =
            (struct store){run->block->memory + stage->offset, stage->stride, is_fixed(run, stage)};
    int count = stage_tile_count(stage);
    if (!run->tiles_done)
        shares_deal(&run->shares, count, run->cpu->thread_count);
    int end = threads_run(run->cpu->threads, run_task, run, run->tiles_done, count,
                          run->stage == run->schedule.stage_count - 1 && !run->plan->has_successor);
    run->tiles_done = end < count ? end : 0;
    run->stage += end == count;
}

static enum run_state step(struct run *run, struct error *error)
{
    run->piece_start = now_nanoseconds();
    struct block *block = run->block;
    if (block && !prefault_block(&run->prefault, run->plan, block->memory, &block->touched))
        return RUN_UNFINISHED;
    if (run->plan->rehearsal)
        return RUN_DONE;
    if (!prefault_images(&run->prefault, run->plan))
        return RUN_UNFINISHED;
    do
        run_some_tasks(run);
    while (!run->failed && run->stage < run->schedule.stage_count && piece_goes_on(run));
    if (run->failed) {
        error_set(error, ERROR_INTERNAL, "a tile did not fit the CPU executor's scratch memory");
        return RUN_FAILED;
    }
    return run->stage == run->schedule.stage_count ? RUN_DONE : RUN_UNFINISHED;
}

static void finish(struct run *run)
{
    run->cpu->blocks.spare_bytes -= run->spare_bytes;
    if (run->block)
        cache_put(&run->cpu->blocks, &run->block->entry);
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

const struct kernels *cpu_kernels(enum simd widest)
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
    static const struct executor_impl impl = {.prepare = prepare,
                                              .start = start,
                                              .step = step,
                                              .finish = finish,
                                              .trim = trim,
                                              .destroy = destroy};
    struct cpu *cpu = calloc(1, sizeof *cpu);
    if (!cpu) {
        error_set_memory(error);
        return NULL;
    }
    cpu->executor = (struct executor){.impl = &impl, .name = "cpu"};
    cpu->kernels = cpu_kernels(widest);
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
