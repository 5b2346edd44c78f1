/* What a transfer is going to read, and in which portions. */
#ifndef TUFF_ENGINE_READ_PLAN_H
#define TUFF_ENGINE_READ_PLAN_H

#include "engine/read/transfer.h"

/* A tile, and a region that wants cells of it. */
typedef struct demand {
    uint64_t tile;
    size_t region;
} demand;

/* Consecutive tiles of one block, with all the demands on them, so that each is read once. */
typedef struct job {
    size_t first_demand, demands;
    uint64_t tiles, bytes;
    uint8_t *direct; /* where they can be decoded straight to, or NULL */
} job;

/* Consecutive jobs for one thread, which reads their span first unless its size is 0. */
typedef struct errand {
    size_t first_job, jobs;
    stored_span span;
} errand;

typedef struct worker {
    buffer decoded, scratch, stored;
} worker;

typedef struct plan {
    const transfer *transfer;
    buffer demands, jobs, errands;
    uint64_t work;
    size_t region; /* being planned */
    worker *workers;
} plan;

static inline const demand *first_demand(const plan *p, const job *j)
{
    return &ITEMS(demand, &p->demands)[j->first_demand];
}

static inline size_t solid_of(const plan *p, const job *j)
{
    return region_at(p->transfer->regions, first_demand(p, j)->region).block;
}

static inline bool is_stored_raw(const table *t, size_t solid)
{
    return solid_at(t, solid)->stored_bytes == solid_raw_bytes(t, solid);
}

/* Lets the span take in the next, if that starts in it or at most `skipped` bytes after it. */
static inline bool extend_span(stored_span *span, stored_span next, uint64_t skipped)
{
    uint64_t end = span->offset + span->size;
    if (!span->size || !next.size || next.file != span->file || next.offset < span->offset ||
        next.offset > end + skipped)
        return false;
    span->size = max_u64(end, next.offset + next.size) - span->offset;
    return true;
}

/* For far files, and jobs that each lie in one stored_run: sorts the jobs, makes the errands, and
 * tells on how many threads to run them. */
CHECKED tuff_status plan_far_errands(plan *p, int *threads);

#endif
