#include "io/file_cache.h"

#include <sys/resource.h>

/* Asking a server for a file's size takes longer than allocating this in vain. */
enum { TRUSTED_FAR_BYTES = 8 << 20 };

void file_cache_init(file_cache *cache, const folder *in)
{
    *cache = (file_cache){in, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                          .slots = CACHED_FILES};
    /* Under a low limit, most descriptors are left for the program's other files. */
    struct rlimit limit;
    if (folder_is_far(in))
        cache->slots = CACHED_FAR_FILES;
    else if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        cache->slots = min_u64(CACHED_FILES, 1 + limit.rlim_cur / 8);
}

void file_cache_free(file_cache *cache)
{
    for (size_t i = 0; i < cache->slots; i++)
        file_drop(&cache->files[i].file);
    pthread_mutex_destroy(&cache->lock);
    pthread_cond_destroy(&cache->released);
}

void file_cache_reopen(file_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    for (cached_file *c = cache->files; c < cache->files + cache->slots; c++) {
        c->outdated = true;
        if (!c->users)
            file_drop(&c->file);
    }
    pthread_mutex_unlock(&cache->lock);
}

/* The slot that has the file open, else the idle one that was used longest ago, else NULL. */
static cached_file *find_slot(file_cache *cache, const char *name, bool *found)
{
    cached_file *oldest = NULL;
    for (cached_file *c = cache->files; c < cache->files + cache->slots; c++) {
        *found = c->file.io && !c->outdated && strcmp(c->file.name, name) == 0;
        if (*found)
            return c;
        if (!c->users && (!oldest || c->last_use < oldest->last_use))
            oldest = c;
    }
    return oldest;
}

/* Gives descriptors back, or waits until that can be done. False if the cache has none. */
static bool shrink(file_cache *cache)
{
    bool closed = false, busy = false;
    for (cached_file *c = cache->files; c < cache->files + cache->slots; c++) {
        busy |= c->users > 0;
        if (!c->users && c->file.io) {
            file_drop(&c->file);
            closed = true;
        }
    }
    if (!closed && busy)
        pthread_cond_wait(&cache->released, &cache->lock);
    return closed || busy;
}

static tuff_status missing_is_corrupt(tuff_status status)
{
    return status == TUFF_ERR_NOT_FOUND ? TUFF_ERR_CORRUPT : status;
}

static tuff_status acquire_locked(file_cache *cache, const char *name, cached_file **slot)
{
    for (;;) {
        bool found = false;
        *slot = find_slot(cache, name, &found);
        if (found)
            return TUFF_OK;
        if (!*slot) {
            pthread_cond_wait(&cache->released, &cache->lock);
            continue;
        }
        file *f = &(*slot)->file;
        file_drop(f);
        (*slot)->known_size = 0;
        (*slot)->vouched = 0;
        (*slot)->outdated = false;
        tuff_status rc = file_open_on_trust(f, cache->folder, name);
        if (!file_lacked_descriptor(f) || !shrink(cache))
            return rc;
    }
}

static void release(file_cache *cache, cached_file *slot, uint64_t size)
{
    pthread_mutex_lock(&cache->lock);
    slot->users--;
    slot->known_size = max_u64(slot->known_size, size);
    pthread_cond_broadcast(&cache->released);
    pthread_mutex_unlock(&cache->lock);
}

static tuff_status vouch_for(file_cache *cache, cached_file *slot)
{
    uint64_t now = cache->doubts + 1, last = slot->vouched;
    if (last == now)
        return TUFF_OK;
    TRY(cache->vouch(cache->context, &slot->file, last == 0));
    slot->vouched = now;
    return TUFF_OK;
}

static tuff_status acquire(file_cache *cache, const char *name, cached_file **slot, uint64_t *size)
{
    pthread_mutex_lock(&cache->lock);
    tuff_status rc = acquire_locked(cache, name, slot);
    if (rc == TUFF_OK) {
        (*slot)->users++;
        (*slot)->last_use = ++cache->clock;
        *size = (*slot)->known_size;
    }
    pthread_mutex_unlock(&cache->lock);
    if (rc == TUFF_OK && cache->vouch && (rc = vouch_for(cache, *slot)) != TUFF_OK)
        release(cache, *slot, 0);
    return missing_is_corrupt(rc);
}

tuff_status file_cache_read(file_cache *cache, const char *name, uint64_t offset, void *to,
                            size_t size)
{
    cached_file *slot;
    uint64_t end;
    TRY(acquire(cache, name, &slot, &end));
    tuff_status rc = file_read(&slot->file, offset, to, size);
    release(cache, slot, end);
    return missing_is_corrupt(rc);
}

static tuff_status load(const file *f, uint64_t *end, uint64_t offset, uint64_t size, buffer *to)
{
    bool is_trusted = f->io->in_flight && size <= TRUSTED_FAR_BYTES;
    /* The file may have grown since we last asked. */
    if (!is_trusted && (size > *end || offset > *end - size)) {
        TRY(file_size(f, end));
        if (size > *end || offset > *end - size)
            return file_cut_short(f, offset, size);
    }
    return buffer_reset(to, size) ? file_read(f, offset, to->data, size) : out_of_memory();
}

tuff_status file_cache_load(file_cache *cache, const char *name, uint64_t offset, uint64_t size,
                            buffer *to)
{
    cached_file *slot;
    uint64_t end;
    TRY(acquire(cache, name, &slot, &end));
    tuff_status rc = load(&slot->file, &end, offset, size, to);
    release(cache, slot, end);
    return missing_is_corrupt(rc);
}

tuff_status file_cache_size(file_cache *cache, const char *name, uint64_t *size)
{
    cached_file *slot;
    TRY(acquire(cache, name, &slot, size));
    tuff_status rc = file_size(&slot->file, size);
    release(cache, slot, *size);
    return missing_is_corrupt(rc);
}
