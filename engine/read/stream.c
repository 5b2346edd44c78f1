#include "engine/read/stream.h"

#include "base/memory_space.h"
#include "base/threads.h"

enum {
    BYTES_A_THREAD = 2 << 20, /* in a part; with less, a read would not use all its threads */
    MOST_BUSY_THREADS = 8,
    LEAST_PART_BYTES = 1 << 10,
    PINNING_PAYS = 16, /* from this many parts on: pinning takes far longer than a copy */
};

/* A box of the selection, by the i of its lattice. */
typedef struct part {
    uint64_t low[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS];
    host_buffer *cells;
} part;

typedef struct streaming {
    const cell_stream *stream;
    tuff_consumer consume;
    void *context;
    const tuff_memory_space *pins; /* or NULL */
    uint64_t part_cells;
    part box, ready; /* the one that is being cut or read, and the one before */
    host_buffer buffers[2];
} streaming;

static void lattice_of(const streaming *s, lattice *cells)
{
    *cells = *s->stream->cells;
    for (int d = 0; d < cells->ndim; d++) {
        cells->start[d] += s->box.low[d] * cells->stride[d];
        cells->count[d] = s->box.count[d];
    }
}

static tuff_status read_box(void *context)
{
    const streaming *s = context;
    lattice cells;
    view out;
    lattice_of(s, &cells);
    view_dense(&out, s->box.cells->data, s->stream->type, cells.ndim, cells.count);
    return s->stream->read(s->stream->context, &cells, &out);
}

static tuff_status consume_ready(void *context)
{
    const streaming *s = context;
    return s->consume(s->context, s->ready.low, s->ready.count, s->ready.cells->data);
}

static tuff_status pass_on_box(streaming *s, uint64_t cells)
{
    uint64_t size = type_size(s->stream->type);
    s->box.cells = s->buffers + (s->ready.cells == s->buffers);
    TRY(host_buffer_reserve(s->box.cells, s->pins, max_u64(cells, s->part_cells) * size));
    TRY(s->ready.cells ? run_beside(read_box, consume_ready, s, cells * size) : read_box(s));
    s->ready = s->box;
    return TUFF_OK;
}

static tuff_status find_solid(const cell_stream *s, const lattice *cell, uint64_t *solid)
{
    *solid = s->only_solid;
    if (*solid != TUFF_NO_BLOCK || is_value(s->table->table.def.kind))
        return TUFF_OK;
    region_list regions = {.ndim = cell->ndim};
    tuff_status rc = find_regions(s->reader, s->table, cell, &regions);
    if (rc == TUFF_OK)
        *solid = region_at(&regions, 0).block;
    buffer_free(&regions.words);
    return rc;
}

/* A box's first `length` cells in one dimension, and the rest. No length is no cut. */
typedef struct cut {
    int dimension;
    uint64_t length;
} cut;

/* Cuts in the slowest dimension in which a face of this other box, which holds the middle, can. */
static cut cut_at_face(const lattice *box, const uint64_t *start, const uint64_t *count)
{
    uint64_t low[TUFF_MAX_DIMS], high[TUFF_MAX_DIMS];
    lattice_clip(box, start, count, low, high);
    for (int d = 0; d < box->ndim; d++)
        if (low[d] > 0 || high[d] < box->count[d])
            return (cut){d, low[d] >= box->count[d] - high[d] ? low[d] : high[d]};
    return (cut){0};
}

/* Cuts between blocks first and then between tiles, so that hardly a tile is read for two parts.
 * What lies in one tile stays whole, since the read needs that much memory anyway. */
static tuff_status choose_cut(const streaming *s, cut *chosen)
{
    const table *t = &s->stream->table->table;
    uint64_t solid, start[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS];
    lattice box, middle;
    lattice_of(s, &box);
    middle = box;
    for (int d = 0; d < box.ndim; d++) {
        middle.start[d] += box.count[d] / 2 * box.stride[d];
        middle.count[d] = 1;
    }
    TRY(find_solid(s->stream, &middle, &solid));
    if (solid == TUFF_NO_BLOCK) {
        *chosen = cut_at_face(&box, middle.start, middle.count);
        return TUFF_OK;
    }
    const uint64_t *corner = solid_start(t, solid);
    *chosen = cut_at_face(&box, corner, solid_extent(t, solid));
    if (chosen->length)
        return TUFF_OK;
    tiling tiles;
    source_tiling(s->stream->reader->source, t, solid, &tiles);
    for (int d = 0; d < box.ndim; d++) {
        start[d] = middle.start[d] - (middle.start[d] - corner[d]) % tiles.tile[d];
        count[d] = min_u64(tiles.tile[d], corner[d] + tiles.count[d] - start[d]);
    }
    *chosen = cut_at_face(&box, start, count);
    return TUFF_OK;
}

static tuff_status pass_on_parts(streaming *s)
{
    uint64_t cells = box_cells(s->stream->cells->ndim, s->box.count);
    cut c = {0};
    if (cells > s->part_cells)
        TRY(choose_cut(s, &c));
    if (!c.length)
        return pass_on_box(s, cells);
    uint64_t *low = &s->box.low[c.dimension], *count = &s->box.count[c.dimension], all = *count;
    *count = c.length;
    TRY(pass_on_parts(s));
    *low += c.length;
    *count = all - c.length;
    TRY(pass_on_parts(s));
    *low -= c.length;
    *count = all;
    return TUFF_OK;
}

/* Two parts take half of the memory at most. The rest is for the threads that decode tiles. */
static uint64_t part_bytes(const settings *options)
{
    uint64_t threads = max_u64(2, min_u64(options->threads, MOST_BUSY_THREADS));
    uint64_t bytes = threads * BYTES_A_THREAD;
    return options->memory ? max_u64(LEAST_PART_BYTES, min_u64(bytes, options->memory / 4)) : bytes;
}

static tuff_status run_stream(const cell_stream *stream, tuff_consumer consume, void *context,
                              const tuff_memory_space *space)
{
    const lattice *cells = stream->cells;
    uint64_t all = box_cells(cells->ndim, cells->count);
    uint64_t most = part_bytes(&stream->reader->options) / type_size(stream->type);
    streaming s = {stream, consume, context, .part_cells = min_u64(all, most)};
    s.pins = all / PINNING_PAYS >= s.part_cells ? space : NULL;
    memcpy(s.box.count, cells->count, (size_t)cells->ndim * sizeof *cells->count);
    tuff_status rc = pass_on_parts(&s);
    if (rc == TUFF_OK)
        rc = consume_ready(&s);
    host_buffer_free(&s.buffers[0]);
    host_buffer_free(&s.buffers[1]);
    return rc;
}

typedef struct consumer {
    tuff_consumer consume;
    void *context;
} consumer;

static tuff_status call_consumer(void *context, const uint64_t *start, const uint64_t *count,
                                 const void *cells)
{
    const consumer *c = context;
    set_error("%s", "");
    return callback_result("consumer", c->consume(c->context, start, count, cells));
}

tuff_status stream_to_consumer(const cell_stream *s, tuff_consumer consume, void *context)
{
    return run_stream(s, call_consumer, &(consumer){consume, context}, NULL);
}

typedef struct device_array {
    const tuff_memory_space *space;
    const view *cells;
    int ndim;
} device_array;

static tuff_status copy_to_device(void *context, const uint64_t *start, const uint64_t *count,
                                  const void *cells)
{
    const device_array *a = context;
    view from, to = *a->cells;
    view_dense(&from, cells, to.type, a->ndim, count);
    to.data = view_at(&to, a->ndim, start);
    return space_copy(a->space, TO_DEVICE, a->ndim, count, &from, &to);
}

tuff_status stream_to_space(const cell_stream *s, const tuff_memory_space *space, const view *out)
{
    return run_stream(s, copy_to_device, &(device_array){space, out, s->cells->ndim}, space);
}
