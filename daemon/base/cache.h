/* Idle images kept for reuse, found by a key that stands for their size and format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

/* Embed this in the cached object. */
struct cache_entry {
    TAILQ_ENTRY(cache_entry) link;
    uint64_t key;
    size_t bytes;
    uint64_t epoch;
    bool fresh;  /* used since the last trim */
    bool warmed; /* a warm-up has used the entry */
};

struct cache {
    TAILQ_HEAD(, cache_entry) idle; /* oldest first */
    size_t idle_bytes;
    /* What entries in use hold beyond their need; the cache's owner counts it. */
    size_t spare_bytes;
    uint64_t epoch;
    bool warming;
    void (*destroy)(struct cache_entry *entry);
};

void cache_init(struct cache *cache, void (*destroy)(struct cache_entry *entry));
void cache_finish(struct cache *cache);

/* Marks the start of a job. What a job has used stays cached, up to a sixth of the memory limit,
 * until a later job needs something else. */
void cache_begin_job(struct cache *cache, bool rehearsal);
/* Destroys the entries not used since the last call. `keeps_warmed` spares those of a warm-up. */
void cache_trim(struct cache *cache, bool keeps_warmed);

/* Takes out an idle entry with that key. If there is none, it evicts to make room, and returns
 * NULL: the caller then makes the object. */
struct cache_entry *cache_take(struct cache *cache, uint64_t key);
/* Takes out the smallest entry for which `fits` is true, or returns NULL. It evicts nothing. */
struct cache_entry *cache_take_fitting(struct cache *cache,
                                       bool (*fits)(uint64_t has, uint64_t wanted), uint64_t key);
void cache_put(struct cache *cache, struct cache_entry *entry);
