/* Reading by value: the boxes whose min and max allow a value in a range. */
#include <math.h>

#include "base/floats.h"
#include "base/threads.h"
#include "engine/read/read.h"

typedef struct search {
    source *source;
    const table *table;
    long double low, high;
    tuff_box_visitor visit;
    void *context;
    buffer scratch;

    /* A box is held back while the next ones may continue it. */
    bool holding;
    uint64_t block, start[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS];
} search;

typedef enum match { MATCH_NONE, MATCH_SOME, MATCH_ALL } match;

static match match_range(const search *s, const value_range *range)
{
    QUIET_FLOATS();
    if (!range->known)
        return s->table->ranges_complete ? MATCH_NONE : MATCH_SOME;
    long double min = widen(s->table->def.type, &range->min).real;
    long double max = widen(s->table->def.type, &range->max).real;
    if (!(max >= s->low && min <= s->high && s->low <= s->high))
        return MATCH_NONE;
    return min >= s->low && max <= s->high ? MATCH_ALL : MATCH_SOME;
}

static tuff_status hand_over(search *s)
{
    bool held = s->holding;
    s->holding = false;
    tuff_status rc = held ? s->visit(s->context, s->block, s->start, s->count) : TUFF_OK;
    return rc == TUFF_OK ? rc : fail(rc, "the visitor ended the search");
}

static tuff_status report(search *s, uint64_t block, const uint64_t *start, const uint64_t *count)
{
    int ndim = s->table->def.ndim, differing = 0, axis = 0;
    for (int d = 0; s->holding && d < ndim; d++) {
        if (start[d] != s->start[d] || count[d] != s->count[d]) {
            differing++;
            axis = d;
        }
    }
    if (differing == 1 && block == s->block && start[axis] == s->start[axis] + s->count[axis]) {
        s->count[axis] += count[axis];
        return TUFF_OK;
    }
    TRY(hand_over(s));
    s->holding = true;
    s->block = block;
    memcpy(s->start, start, (size_t)ndim * sizeof *start);
    memcpy(s->count, count, (size_t)ndim * sizeof *count);
    return TUFF_OK;
}

static tuff_status test_tile(void *context, const region_tiles *walk, uint64_t index)
{
    search *s = context;
    size_t solid = walk->region.block;
    value_range range;
    TRY(s->source->ops->tile_range(
        s->source,
        &(tile_request){s->table, solid, walk->tiling, index, 1, NULL, .scratch = &s->scratch},
        &range));
    if (match_range(s, &range) == MATCH_NONE)
        return TUFF_OK;
    tile_part part;
    find_tile_part(walk, index, &part);
    return report(s, solid_at(s->table, solid)->number, part.low, part.count);
}

static tuff_status search_region(search *s, const lattice *cells, region r)
{
    const table *t = s->table;
    bool is_gap = r.block == TUFF_NO_BLOCK;
    value_range fill = {t->fill, t->fill, true};
    match found = match_range(s, is_gap ? &fill : &solid_at(t, r.block)->range);
    if (found == MATCH_NONE)
        return TUFF_OK;
    if (found == MATCH_SOME && !is_value(t->def.kind) && s->source->ops->tile_range) {
        tiling tiles;
        source_tiling(s->source, t, r.block, &tiles);
        return visit_tiles(&(region_tiles){t, cells, r, &tiles}, test_tile, s);
    }
    uint64_t count[TUFF_MAX_DIMS];
    for (int d = 0; d < t->def.ndim; d++)
        count[d] = r.high[d] - r.low[d];
    return report(s, is_gap ? TUFF_NO_BLOCK : solid_at(t, r.block)->number, r.low, count);
}

static void select_all(lattice *cells, int ndim, const uint64_t *shape)
{
    cells->ndim = ndim;
    for (int d = 0; d < ndim; d++) {
        cells->start[d] = 0;
        cells->count[d] = shape[d];
        cells->stride[d] = 1;
    }
}

static tuff_status search_local_blocks(search *s)
{
    for (size_t solid = 0; solid < solid_count(s->table); solid++) {
        lattice cells;
        select_all(&cells, s->table->def.ndim, solid_extent(s->table, solid));
        TRY(search_region(s, &cells, (region){solid, zero_dims, cells.count}));
    }
    return TUFF_OK;
}

typedef struct first_of_run {
    size_t solid;
    uint64_t tile;
} first_of_run;

typedef struct far_runs {
    const search *search;
    buffer starts;
} far_runs;

static tuff_status load_ranges_of_run(void *context, size_t index, int thread)
{
    const far_runs *all = context;
    const search *s = all->search;
    first_of_run run = ITEMS(first_of_run, &all->starts)[index];
    buffer scratch = {0};
    tiling tiles;
    (void)thread;
    source_tiling(s->source, s->table, run.solid, &tiles);
    tuff_status rc = s->source->ops->tile_range(
        s->source, &(tile_request){s->table, run.solid, &tiles, run.tile, 1, .scratch = &scratch},
        &(value_range){0});
    buffer_free(&scratch);
    return rc == TUFF_ERR_CORRUPT ? TUFF_OK : rc; /* the search may not need it */
}

/* Side by side, where each would cost the search a round trip. The table keeps them. */
static tuff_status load_far_ranges(const search *s, int threads)
{
    const source_ops *ops = s->source->ops;
    const table *t = s->table;
    if (!folder_is_far(&s->source->folder) || !ops->tile_range || !ops->find_run ||
        is_value(t->def.kind))
        return TUFF_OK;
    far_runs all = {s, {0}};
    for (size_t solid = 0; solid < solid_count(t); solid++) {
        if (match_range(s, &solid_at(t, solid)->range) != MATCH_SOME)
            continue;
        tiling tiles;
        source_tiling(s->source, t, solid, &tiles);
        for (uint64_t tile = 0; tiles.tiles > 1 && tile < tiles.tiles;
             tile = ops->find_run(t, solid, &tiles, tile).end)
            put_bytes(&all.starts, &(first_of_run){solid, tile}, sizeof(first_of_run));
    }
    tuff_status rc = buffer_status(&all.starts);
    if (rc == TUFF_OK)
        rc = parallel_for(ITEM_COUNT(first_of_run, &all.starts), threads, load_ranges_of_run, &all);
    buffer_free(&all.starts);
    return rc;
}

static tuff_status search_table(search *s, tuff_reader *reader, open_table *t)
{
    const definition *def = &t->table.def;
    s->table = &t->table;
    if (!type_table[def->type].ordered)
        return fail(TUFF_ERR_ARGUMENT, "its type, %s, has no order", tuff_type_name(def->type));
    TRY(load_far_ranges(s, (int)reader->options.threads));
    if (def->kind == TUFF_LOCAL_ARRAY)
        return search_local_blocks(s);
    if (box_is_empty(def->ndim, t->table.shape))
        return TUFF_OK;
    lattice cells;
    region_list regions = {.ndim = def->ndim};
    select_all(&cells, def->ndim, t->table.shape);
    tuff_status rc = find_regions(reader, t, &cells, &regions);
    for (size_t i = 0; rc == TUFF_OK && i < region_count(&regions); i++)
        if (region_at(&regions, i).block != TUFF_NO_BLOCK || !reader->options.gaps_are_errors)
            rc = search_region(s, &cells, region_at(&regions, i));
    buffer_free(&regions.words);
    return rc;
}

static tuff_status set_bounds(search *s, tuff_type type, const void *low, const void *high)
{
    QUIET_FLOATS();
    s->low = low ? widen(type, low).real : -INFINITY;
    s->high = high ? widen(type, high).real : INFINITY;
    if (!type_table[type].ordered || isnan(s->low) || isnan(s->high))
        return fail(TUFF_ERR_ARGUMENT, "a bound is complex or NaN");
    return TUFF_OK;
}

tuff_status tuff_find_boxes(tuff_reader *reader, const char *name, uint64_t step, tuff_type type,
                            const void *low, const void *high, tuff_box_visitor visit,
                            void *context)
{
    REQUIRE(reader);
    REQUIRE(visit);
    TRY(check_numeric(type));
    search s = {reader->source, .visit = visit, .context = context};
    TRY(set_bounds(&s, type, low, high));
    open_table *t;
    tuff_status rc = reader_acquire(reader, name, step, &t);
    if (rc == TUFF_OK) {
        rc = search_table(&s, reader, t);
        if (rc == TUFF_OK)
            rc = hand_over(&s);
        reader_release(reader, t);
    }
    buffer_free(&s.scratch);
    return reader_result(reader, "variable", name, step, rc);
}
