/* Reads from any number of a dataset's files through a few descriptors, on many threads. A file
 * that is missing or too short is TUFF_ERR_CORRUPT. */
#ifndef TUFF_IO_FILE_CACHE_H
#define TUFF_IO_FILE_CACHE_H

#include <pthread.h>

#include "io/file.h"

enum { CACHED_FILES = 32, CACHED_FAR_FILES = 160 /* which take no descriptors */ };

typedef struct cached_file {
    file file;
    uint64_t known_size, last_use;
    int users;
    bool outdated;
    _Atomic uint64_t vouched; /* 1 + the cache's `doubts` when it last was; 0 if never */
} cached_file;

/* Fails if the file may belong to a dataset that has taken the place of the reader's. It is called
 * from any thread, without the cache's lock. */
typedef tuff_status (*file_voucher)(void *context, const file *f, bool just_opened);

typedef struct file_cache {
    const folder *folder;
    pthread_mutex_t lock;
    pthread_cond_t released;
    uint64_t clock;
    size_t slots;       /* of files that are used */
    file_voucher vouch; /* may be NULL */
    void *context;
    _Atomic uint64_t doubts;
    cached_file files[CACHED_FAR_FILES];
} file_cache;

void file_cache_init(file_cache *cache, const folder *in);
void file_cache_free(file_cache *cache);
/* Makes later reads open their files anew, and gives the idle descriptors back. */
void file_cache_reopen(file_cache *cache);

/* Has each open file vouched for again before its next read, as it may have been overwritten. */
static inline void file_cache_doubt(file_cache *cache)
{
    if (cache->vouch)
        cache->doubts++;
}

CHECKED tuff_status file_cache_read(file_cache *cache, const char *name, uint64_t offset, void *to,
                                    size_t size);
/* Replaces the content of `to`. The size may be untrusted: it is checked before allocating. */
CHECKED tuff_status file_cache_load(file_cache *cache, const char *name, uint64_t offset,
                                    uint64_t size, buffer *to);
CHECKED tuff_status file_cache_size(file_cache *cache, const char *name, uint64_t *size);

#endif
