#include "format/adios/common/block_cache.h"

#include <stdlib.h>

enum { CACHE_BYTES = 128 << 20 }; /* a larger block is kept too, until another is decoded */

/* Far files are read by many more threads than there are cores, each of which may want a block. */
enum { MOST_FAR_BYTES = 256 << 20 };

void block_cache_init(block_cache *cache)
{
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->changed, NULL);
    cache->ready = true;
}

static void evict(block_cache *cache, cached_block *slot)
{
    cache->bytes -= slot->bytes;
    free(slot->cells);
    *slot = (cached_block){0};
}

void block_cache_free(block_cache *cache)
{
    if (!cache->ready)
        return;
    for (cached_block *c = cache->blocks; c < cache->blocks + CACHED_BLOCKS; c++)
        evict(cache, c);
    pthread_mutex_destroy(&cache->lock);
    pthread_cond_destroy(&cache->changed);
}

/* The slot with the block's cells, or else one for the caller to fill. */
static cached_block *claim(block_cache *cache, cached_block wanted, bool is_far)
{
    for (;;) {
        cached_block *found = NULL, *empty = NULL, *oldest = NULL;
        for (cached_block *c = cache->blocks; c < cache->blocks + CACHED_BLOCKS && !found; c++) {
            if (c->offset == wanted.offset && c->subfile == wanted.subfile &&
                c->bytes == wanted.bytes)
                found = c;
            else if (!c->bytes)
                empty = empty ? empty : c;
            else if (!c->users && (!oldest || c->last_use < oldest->last_use))
                oldest = c;
        }
        if (found && found->cells)
            return found;
        bool has_room = !is_far || !cache->bytes || cache->bytes + wanted.bytes <= MOST_FAR_BYTES;
        if (!found && oldest && (!empty || cache->bytes + wanted.bytes > CACHE_BYTES)) {
            evict(cache, oldest);
        } else if (!found && empty && has_room) {
            cache->bytes += wanted.bytes;
            *empty = wanted;
            return empty;
        } else {
            pthread_cond_wait(&cache->changed, &cache->lock);
        }
    }
}

tuff_status block_cache_read(block_cache *cache, const bp_stored *block, uint64_t offset, void *to,
                             size_t size)
{
    cached_block wanted = {block->payload.subfile, block->payload.offset,
                           .bytes = block->form.bytes};
    pthread_mutex_lock(&cache->lock);
    cached_block *slot = claim(cache, wanted, folder_is_far(block->files->folder));
    buffer cells = {.data = slot->cells};
    slot->users++;
    slot->last_use = ++cache->clock;
    pthread_mutex_unlock(&cache->lock);

    tuff_status rc = cells.data ? TUFF_OK : bp_decode_frame(block, &cells);
    if (rc == TUFF_OK)
        memcpy(to, cells.data + offset, size);

    pthread_mutex_lock(&cache->lock);
    slot->users--;
    slot->cells = cells.data;
    if (rc != TUFF_OK)
        evict(cache, slot);
    pthread_cond_broadcast(&cache->changed);
    pthread_mutex_unlock(&cache->lock);
    return rc;
}
