/* A cache of idle objects that evicts the least recently used. */
#include "base/cache.h"

#include "base/limits.h"

/* Past this many idle bytes, a miss evicts the entries of earlier jobs. */
#define MAX_IDLE_BYTES ((size_t)1 << 30)
/* A cache holds at most the memory limit divided by this. No account is charged for idle memory,
 * so it has to fit beside all that is charged. */
#define IDLE_DIVISOR 6
/* Charged per entry, so that a stream of tiny images cannot make the list long. */
#define ENTRY_OVERHEAD ((size_t)2 << 20)

void cache_init(struct cache *cache, void (*destroy)(struct cache_entry *entry))
{
    *cache = (struct cache){.destroy = destroy};
    TAILQ_INIT(&cache->idle);
}

static struct cache_entry *unlink_entry(struct cache *cache, struct cache_entry *entry)
{
    TAILQ_REMOVE(&cache->idle, entry, link);
    cache->idle_bytes -= entry->bytes + ENTRY_OVERHEAD;
    return entry;
}

void cache_finish(struct cache *cache)
{
    while (!TAILQ_EMPTY(&cache->idle))
        cache->destroy(unlink_entry(cache, TAILQ_FIRST(&cache->idle)));
}

void cache_begin_job(struct cache *cache, bool rehearsal)
{
    cache->epoch++;
    cache->warming = rehearsal;
}

void cache_trim(struct cache *cache, bool keeps_warmed)
{
    for (struct cache_entry *entry = TAILQ_FIRST(&cache->idle), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (entry->fresh || (entry->warmed && keeps_warmed))
            entry->fresh = false;
        else
            cache->destroy(unlink_entry(cache, entry));
    }
}

struct cache_entry *cache_take(struct cache *cache, uint64_t key)
{
    struct cache_entry *entry;
    TAILQ_FOREACH (entry, &cache->idle, link) {
        if (entry->key == key)
            return unlink_entry(cache, entry);
    }
    while (cache->idle_bytes > MAX_IDLE_BYTES && TAILQ_FIRST(&cache->idle)->epoch != cache->epoch)
        cache->destroy(unlink_entry(cache, TAILQ_FIRST(&cache->idle)));
    return NULL;
}

struct cache_entry *cache_take_fitting(struct cache *cache,
                                       bool (*fits)(uint64_t has, uint64_t wanted), uint64_t key)
{
    struct cache_entry *entry, *best = NULL;
    TAILQ_FOREACH (entry, &cache->idle, link) {
        if (fits(entry->key, key) && (!best || entry->bytes < best->bytes))
            best = entry;
    }
    return best ? unlink_entry(cache, best) : NULL;
}

void cache_put(struct cache *cache, struct cache_entry *entry)
{
    entry->epoch = cache->epoch;
    entry->fresh = true;
    entry->warmed |= cache->warming;
    cache->idle_bytes += entry->bytes + ENTRY_OVERHEAD;
    TAILQ_INSERT_TAIL(&cache->idle, entry, link);
    while (!TAILQ_EMPTY(&cache->idle) &&
           cache->idle_bytes + cache->spare_bytes > (size_t)limit_of(LIMIT_MEMORY) / IDLE_DIVISOR)
        cache->destroy(unlink_entry(cache, TAILQ_FIRST(&cache->idle)));
}
