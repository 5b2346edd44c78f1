#include "engine/read/transfer.h"

#include <stdlib.h>

#include "base/threads.h"
#include "engine/read/plan.h"

enum {
    JOB_BYTES = 256 << 10,   /* read at once, and still in cache when it is checked */
    WORK_A_THREAD = 2 << 20, /* in raw bytes; less would not pay for starting it */
    DECODING_COST = 8,       /* of a compressed tile, against a raw one */
    JOBS_A_ROUND = 1 << 14,  /* these two bound the plan's memory */
    DEMANDS_A_ROUND = 1 << 16,
    MOST_PREFETCHED_TILES = 16,
    SMALL_BLOCK_BYTES = 16 << 10, /* copying a larger one costs more than a read of its own */
    SKIPPED_BYTES = 1 << 10,      /* that one read may pass over between two blocks */
};

static void find_part(const transfer *t, const tiling *tiles, const demand *d, tile_part *part)
{
    find_tile_part(&(region_tiles){t->table, t->cells, region_at(t->regions, d->region), tiles},
                   d->tile, part);
}

static tuff_status scatter(const transfer *t, const demand *first, const demand *end,
                           const tiling *tiles, uint8_t *decoded)
{
    tuff_type type = t->table->def.type;
    for (const demand *d = first; d < end; d++) {
        tile_part part;
        view from;
        find_part(t, tiles, d, &part);
        from.data = decoded;
        from.type = type;
        lattice_view(t->cells, part.low, part.start, part.shape, &from);
        TRY(copy_box(tiles->ndim, part.count, &from, from.data, t->out,
                     view_at(t->out, tiles->ndim, part.low)));
        if (d + 1 < end && d[1].tile != d->tile)
            decoded += part.cells * type_size(type);
    }
    return TUFF_OK;
}

/* Lets a codec fetch the places of the tiles that are wanted whole, while it decodes them. */
static bool find_destinations(const transfer *t, const job *j, const demand *d, const tiling *tiles,
                              prefetcher *ahead)
{
    if (j->demands != j->tiles || j->tiles > MOST_PREFETCHED_TILES ||
        j->bytes > MOST_PREFETCHED_BYTES || tiles->ndim == 0)
        return false;
    for (size_t i = 0; i < j->tiles; i++) {
        tile_part part;
        find_part(t, tiles, d + i, &part);
        if (box_cells(tiles->ndim, part.count) != part.cells)
            return false;
        ahead[i] =
            prefetcher_for(t->out, view_at(t->out, tiles->ndim, part.low), tiles->ndim, part.count);
    }
    return true;
}

static tuff_status run_job(const plan *p, const job *j, worker *own, stored_span read)
{
    const transfer *t = p->transfer;
    const demand *d = first_demand(p, j);
    size_t solid = solid_of(p, j);
    tiling tiles;
    source_tiling(t->source, t->table, solid, &tiles);
    prefetcher ahead[MOST_PREFETCHED_TILES];
    tile_request request = {t->table,  solid,         &tiles, d->tile,          j->tiles,
                            j->direct, &own->scratch, NULL,   own->stored.data, read};
    if (!j->direct) {
        request.out = buffer_reset_aligned(&own->decoded, j->bytes);
        request.ahead = find_destinations(t, j, d, &tiles, ahead) ? ahead : NULL;
    }
    tuff_status rc = request.out ? t->source->ops->decode(t->source, &request) : out_of_memory();
    if (rc == TUFF_OK && !j->direct)
        rc = scatter(t, d, d + j->demands, &tiles, request.out);
    if (rc != TUFF_OK)
        add_error_context("block %" PRIu64, solid_at(t->table, solid)->number);
    return rc;
}

/* Of size 0 unless the job is a small block. */
static stored_span span_of(const plan *p, const job *j)
{
    const transfer *t = p->transfer;
    if (!t->source->ops->find_span || j->bytes > SMALL_BLOCK_BYTES)
        return (stored_span){0};
    stored_span span = t->source->ops->find_span(t->table, solid_of(p, j));
    return span.size <= SMALL_BLOCK_BYTES ? span : (stored_span){0};
}

static tuff_status run_errand(void *context, size_t index, int thread)
{
    const plan *p = context;
    const transfer *t = p->transfer;
    const errand *e = &ITEMS(errand, &p->errands)[index];
    const job *first = ITEMS(job, &p->jobs) + e->first_job;
    worker *own = &p->workers[thread];
    bool is_far = folder_is_far(&t->source->folder);
    stored_span read = {0};
    if (e->span.size && (e->jobs > 1 || is_far)) {
        tuff_status rc = t->source->ops->read_span(t->source, t->table, e->span, &own->stored);
        /* Reading them one by one tells which block is at fault, unless the server is. */
        if (rc == TUFF_OK)
            read = e->span;
        else if (is_far && rc != TUFF_ERR_CORRUPT)
            return rc;
    }
    for (const job *j = first; j < first + e->jobs; j++)
        TRY(run_job(p, j, own, read));
    return TUFF_OK;
}

static tuff_status plan_errands(plan *p)
{
    errand *last = NULL;
    uint64_t bytes = 0; /* that its jobs decode */
    for (size_t i = 0; i < ITEM_COUNT(job, &p->jobs); i++) {
        const job *j = &ITEMS(job, &p->jobs)[i];
        stored_span span = span_of(p, j);
        if (!last || bytes + last->span.size > JOB_BYTES ||
            !extend_span(&last->span, span, SKIPPED_BYTES)) {
            last = buffer_extend(&p->errands, sizeof *last);
            if (!last)
                return out_of_memory();
            *last = (errand){i, 0, span};
            bytes = 0;
        }
        bytes += j->bytes;
        last->jobs++;
    }
    return TUFF_OK;
}

static bool goes_by_runs(const source *s)
{
    return folder_is_far(&s->folder) && s->ops->find_run;
}

static tuff_status run_jobs(plan *p)
{
    const source *s = p->transfer->source;
    int threads = p->transfer->threads;
    if (!folder_is_far(&s->folder))
        threads = (int)min_u64((uint64_t)threads, 1 + p->work / WORK_A_THREAD);
    p->errands.size = 0;
    TRY(goes_by_runs(s) ? plan_far_errands(p, &threads) : plan_errands(p));
    tuff_status rc = parallel_for(ITEM_COUNT(errand, &p->errands), threads, run_errand, p);
    p->jobs.size = p->work = 0;
    return rc;
}

/* Whether the next job reads on where the last one ends, in the block and in memory. */
static bool continues(const plan *p, const job *last, const job *next)
{
    const demand *d = first_demand(p, next);
    return d[-1].tile + 1 == d->tile && last->bytes + next->bytes <= JOB_BYTES &&
           next->direct == (last->direct ? last->direct + last->bytes : NULL);
}

/* Makes jobs of the demands from `first` on, which are those of one block, in order. */
static tuff_status plan_jobs(plan *p, size_t first, size_t solid, const tiling *tiles)
{
    const transfer *t = p->transfer;
    const demand *demands = ITEMS(demand, &p->demands);
    bool is_raw = is_stored_raw(t->table, solid);
    uint64_t run_end = goes_by_runs(t->source) ? 0 : UINT64_MAX;
    job *last = NULL;
    for (size_t i = first; i < ITEM_COUNT(demand, &p->demands); i++) {
        if (last && demands[i].tile == demands[i - 1].tile) {
            last->demands++;
            continue;
        }
        tile_part part;
        find_part(t, tiles, &demands[i], &part);
        job next = {i, 1, 1, part.cells * type_size(t->table->def.type), NULL};
        if (t->out->type == t->table->def.type &&
            box_cells(tiles->ndim, part.count) == part.cells &&
            view_is_dense(t->out, tiles->ndim, part.count))
            next.direct = view_at(t->out, tiles->ndim, part.low);
        bool starts_run = demands[i].tile >= run_end;
        if (starts_run)
            run_end = t->source->ops->find_run(t->table, solid, tiles, demands[i].tile).end;
        if (last && !starts_run && continues(p, last, &next)) {
            *last = (job){last->first_demand, last->demands + 1, last->tiles + 1,
                          last->bytes + next.bytes, last->direct};
        } else {
            if (ITEM_COUNT(job, &p->jobs) == JOBS_A_ROUND)
                TRY(run_jobs(p));
            last = buffer_extend(&p->jobs, sizeof next);
            if (!last)
                return out_of_memory();
            *last = next;
        }
        p->work += next.bytes * (is_raw ? 1 : DECODING_COST);
    }
    return TUFF_OK;
}

static tuff_status add_demand(void *context, const region_tiles *walk, uint64_t index)
{
    plan *p = context;
    (void)walk;
    put_bytes(&p->demands, &(demand){index, p->region}, sizeof(demand));
    return buffer_status(&p->demands);
}

/* Regions start with their block, and demands with their tile. */
static int by_first_word(const void *a, const void *b)
{
    return order_u64(load_u64(a), load_u64(b));
}

/* Takes all the regions of the next one's block. */
static tuff_status plan_block(plan *p)
{
    const transfer *t = p->transfer;
    size_t first = ITEM_COUNT(demand, &p->demands), first_region = p->region;
    size_t solid = region_at(t->regions, p->region).block;
    tiling tiles;
    source_tiling(t->source, t->table, solid, &tiles);
    for (; p->region < region_count(t->regions); p->region++) {
        region r = region_at(t->regions, p->region);
        if (r.block != solid)
            break;
        TRY(visit_tiles(&(region_tiles){t->table, t->cells, r, &tiles}, add_demand, p));
    }
    if (p->region > first_region + 1)
        qsort(ITEMS(demand, &p->demands) + first, ITEM_COUNT(demand, &p->demands) - first,
              sizeof(demand), by_first_word);
    return plan_jobs(p, first, solid, &tiles);
}

static tuff_status plan_and_run(plan *p)
{
    region_list *regions = p->transfer->regions;
    size_t count = region_count(regions);
    if (count > 1)
        qsort(regions->words.data, count, regions->words.size / count, by_first_word);
    while (p->region < count && region_at(regions, p->region).block != TUFF_NO_BLOCK) {
        if (ITEM_COUNT(demand, &p->demands) >= DEMANDS_A_ROUND) {
            TRY(run_jobs(p));
            p->demands.size = 0;
        }
        TRY(plan_block(p));
    }
    return run_jobs(p);
}

tuff_status run_transfer(const transfer *t)
{
    plan p = {t, .workers = calloc((size_t)t->threads, sizeof(worker))};
    if (!p.workers)
        return out_of_memory();
    tuff_status rc = plan_and_run(&p);
    for (int i = 0; i < t->threads; i++) {
        buffer_free(&p.workers[i].decoded);
        buffer_free(&p.workers[i].scratch);
        buffer_free(&p.workers[i].stored);
    }
    free(p.workers);
    buffer_free(&p.demands);
    buffer_free(&p.jobs);
    buffer_free(&p.errands);
    return rc;
}
