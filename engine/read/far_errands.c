/* Where each read costs a round trip, a transfer takes two of them, however many tiles it wants.
 * The first brings the tile tables that say where they lie, and the second the tiles. */
#include <stdlib.h>

#include "base/threads.h"
#include "engine/read/plan.h"

enum {
    MERGED_BYTES = 2 << 20,     /* a request grows no further, so that several share a large read */
    WHOLE_RUN_BYTES = 4 << 20,  /* a larger run is cut up, even if all of it is wanted */
    MERGED_WORK = 16 << 20,     /* in raw bytes */
    SKIPPED_BYTES = 64 << 10,   /* cost less than a further request */
    BYTES_A_THREAD = 512 << 10, /* that the threads hold, on average */
    LEAST_THREADS = 4,
};

typedef struct placed_job {
    job job;
    stored_span span;
    /* It is part of a compressed block, which was cut into bricks so that a slice costs few bytes.
     * Fetching what lies between would undo that. */
    bool is_sliver;
} placed_job;

typedef struct placing {
    const plan *plan;
    placed_job *jobs;
    buffer partial_runs; /* an errand for each */
} placing;

static tuff_status place_tiles(void *context, size_t index, int thread)
{
    const placing *all = context;
    const plan *p = all->plan;
    const transfer *t = p->transfer;
    const errand *run = &ITEMS(errand, &all->partial_runs)[index];
    placed_job *first = all->jobs + run->first_job;
    size_t solid = solid_of(p, &first->job);
    tiling tiles;
    source_tiling(t->source, t->table, solid, &tiles);
    for (placed_job *j = first; j < first + run->jobs; j++) {
        tile_request request = {t->table,     solid,
                                &tiles,       first_demand(p, &j->job)->tile,
                                j->job.tiles, .scratch = &p->workers[thread].scratch};
        j->is_sliver = !is_stored_raw(t->table, solid);
        tuff_status rc = t->source->ops->find_tiles(t->source, &request, &j->span);
        if (rc != TUFF_OK) {
            add_error_context("block %" PRIu64, solid_at(t->table, solid)->number);
            return rc;
        }
    }
    return TUFF_OK;
}

/* Gives the jobs in the run of the first its span. Tells how many they are. */
static size_t place_run(placing *all, size_t first)
{
    const plan *p = all->plan;
    const transfer *t = p->transfer;
    const job *jobs = ITEMS(job, &p->jobs);
    size_t solid = solid_of(p, &jobs[first]), end = first;
    tiling tiles;
    source_tiling(t->source, t->table, solid, &tiles);
    stored_run run =
        t->source->ops->find_run(t->table, solid, &tiles, first_demand(p, &jobs[first])->tile);
    uint64_t wanted = 0;
    for (; end < ITEM_COUNT(job, &p->jobs) && solid_of(p, &jobs[end]) == solid &&
           first_demand(p, &jobs[end])->tile < run.end;
         end++) {
        all->jobs[end] = (placed_job){jobs[end], run.span, false};
        wanted += jobs[end].tiles;
    }
    if (run.span.size && (wanted < run.end - run.first || run.span.size > WHOLE_RUN_BYTES))
        put_bytes(&all->partial_runs, &(errand){first, .jobs = end - first}, sizeof(errand));
    return end - first;
}

static int by_place(const void *a, const void *b)
{
    const placed_job *x = a, *y = b;
    if (x->span.file != y->span.file)
        return order_u64(x->span.file, y->span.file);
    return x->span.offset != y->span.offset ? order_u64(x->span.offset, y->span.offset)
                                            : order_u64(x->job.first_demand, y->job.first_demand);
}

/* Whether the errand, whose last job is the one before, takes this one too. */
static bool joins(errand *e, uint64_t work, const placed_job *j)
{
    if (memcmp(&j->span, &j[-1].span, sizeof j->span) == 0)
        return true;
    return e->span.size + j->span.size <= MERGED_BYTES && work < MERGED_WORK &&
           extend_span(&e->span, j->span, j->is_sliver || j[-1].is_sliver ? 0 : SKIPPED_BYTES);
}

static tuff_status merge_jobs(plan *p, const placed_job *placed, uint64_t *most_held)
{
    errand *last = NULL;
    for (uint64_t i = 0, work = 0; i < ITEM_COUNT(job, &p->jobs); i++) {
        const placed_job *j = &placed[i];
        ITEMS(job, &p->jobs)[i] = j->job;
        if (!last || !joins(last, work, j)) {
            last = buffer_extend(&p->errands, sizeof *last);
            if (!last)
                return out_of_memory();
            *last = (errand){i, 0, j->span};
            work = 0;
        }
        work += j->job.bytes;
        last->jobs++;
        uint64_t held = last->span.size ? last->span.size + (j->job.direct ? 0 : j->job.bytes)
                                        : solid_raw_bytes(p->transfer->table, solid_of(p, &j->job));
        *most_held = max_u64(*most_held, held);
    }
    return TUFF_OK;
}

tuff_status plan_far_errands(plan *p, int *threads)
{
    size_t count = ITEM_COUNT(job, &p->jobs);
    uint64_t most = (uint64_t)p->transfer->threads, held = 1;
    placing all = {p, .jobs = malloc((count + 1) * sizeof(placed_job))};
    if (!all.jobs)
        return out_of_memory();
    for (size_t i = 0; i < count;)
        i += place_run(&all, i);
    tuff_status rc = buffer_status(&all.partial_runs);
    if (rc == TUFF_OK)
        rc = parallel_for(ITEM_COUNT(errand, &all.partial_runs), (int)most, place_tiles, &all);
    if (rc == TUFF_OK) {
        qsort(all.jobs, count, sizeof *all.jobs, by_place);
        rc = merge_jobs(p, all.jobs, &held);
    }
    *threads = (int)min_u64(most, max_u64(LEAST_THREADS, most * BYTES_A_THREAD / held));
    buffer_free(&all.partial_runs);
    free(all.jobs);
    return rc;
}
