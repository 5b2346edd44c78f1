#include "format/native/write/block_writer.h"

#include "base/checksum.h"
#include "base/prefetch.h"
#include "base/threads.h"
#include "format/native/write/changed_pieces.h"

typedef struct pending_block {
    block_record record;
    const definition *def;
    buffer *records;
} pending_block;

static tuff_status stage_batch(block_job *job, uint64_t first, size_t tiles, bool has_next,
                               int threads)
{
    block_writer *w = job->writer;
    tile_entry entries[MAX_BATCH_TILES];
    if (!buffer_reserve(&w->staged, tiles * job->block.tile_bytes))
        return out_of_memory();
    tile_batch batch = {&job->block,
                        first,
                        tiles,
                        .slots = w->staged.data + w->staged.size,
                        entries,
                        &w->workers,
                        .has_next = has_next};
    TRY(encode_batch(&batch, threads, w->subfile->folder->meter));
    for (size_t i = 0; i < tiles; i++) {
        const uint8_t *slot = batch.slots + i * job->block.tile_bytes;
        if (slot != w->staged.data + w->staged.size)
            memmove(w->staged.data + w->staged.size, slot, entries[i].size);
        w->staged.size += entries[i].size;
        note_tile(job, &entries[i]);
    }
    return TUFF_OK;
}

static tuff_status stage_tiles(block_job *job, uint64_t first, uint64_t end)
{
    block_writer *w = job->writer;
    /* Of the memory, half is for a batch's slots and the threads' scratch. */
    uint64_t affordable = w->memory / 2 / job->block.tile_bytes;
    uint64_t threads = job->block.coding->codec == CODEC_NONE ? 1 : (uint64_t)w->threads;
    if (job->incremental)
        return stage_changed_tiles(job, first, end, affordable, threads);
    threads = max_u64(1, min_u64(threads, affordable / (2 * TILES_PER_THREAD + SCRATCH_TILES)));
    uint64_t batch = threads > 1 ? min_u64(threads * TILES_PER_THREAD, MAX_BATCH_TILES) : 1;
    for (uint64_t tiles; first < end; first += tiles) {
        tiles = min_u64(batch, end - first);
        TRY(stage_batch(job, first, tiles, first + tiles < end,
                        (int)min_u64(threads, divide_up(tiles, 2))));
        if (job->drains)
            TRY(drain_staged(w));
        if (max_u64(w->staged.size, job->open.bytes) + w->tiles.size >= flush_size(w) ||
            job->open.tiles >= PIECE_TILES || first + tiles == job->block.tiling.tiles)
            TRY(end_staged_piece(job));
    }
    return TUFF_OK;
}

/* From the caller's buffer to the kernel, in writes that follow the checksums through the cache. */
static tuff_status write_piece_directly(block_job *job, uint64_t first, uint64_t end)
{
    block_writer *w = job->writer;
    const uint8_t *data = raw_tile(job, first);
    uint64_t bytes = tile_offset(job, end) - tile_offset(job, first), offset, written = 0;
    TRY(subfile_reserve(w->subfile, bytes + (end - first) * tile_entry_size(job->block.type),
                        &offset));
    for (uint64_t i = first; i < end; i++) {
        const uint8_t *tile = data + job->open.bytes;
        size_t size = (size_t)(raw_tile(job, i + 1) - tile);
        /* Min and max are quick, and so have the time to fetch the next tile. */
        uint64_t sum = checksum(tile, size);
        value_range range = range_of_ahead(job->block.type, tile, size / type_size(job->block.type),
                                           size <= MOST_PREFETCHED_BYTES ? size : 0);
        note_tile(job, &(tile_entry){sum, (uint32_t)size, CODEC_NONE, range});
        uint64_t ready = job->open.bytes;
        if (i + 1 < end)
            ready -=
                min_u64(ready, (offset + ready) % (w->is_local ? LOCAL_WRITE_BYTES : WRITE_BYTES));
        if (ready > written) {
            TRY(subfile_write(w->subfile, offset + written, data + written, ready - written));
            written = ready;
        }
    }
    TRY(subfile_write(w->subfile, offset + bytes, w->tiles.data, w->tiles.size));
    return list_piece(job, offset);
}

static tuff_status write_directly(block_job *job, uint64_t first, uint64_t end)
{
    TRY(flush_staged(job->writer));
    uint64_t each = job->incremental ? compared_tiles(job) : PIECE_TILES;
    for (; first < end; first += each)
        TRY((job->incremental ? write_piece_if_changed
                              : write_piece_directly)(job, first, min_u64(first + each, end)));
    return TUFF_OK;
}

static bool is_large(const block_job *job, const uint64_t *count)
{
    return job->record.tiled &&
           box_cells(job->block.tiling.ndim, count) * type_size(job->block.type) >= DIRECT_BYTES;
}

/* Whether a box of the block can go to the kernel as it lies, if it is dense. */
static bool needs_no_staging(const block_job *job, const uint64_t *count)
{
    return is_large(job, count) && job->block.coding->codec == CODEC_NONE &&
           !has_loose_bytes(job->block.type);
}

/* A block that a producer gives in slabs of consecutive tiles. */
typedef struct production {
    block_job *job;
    block_input *input;
    tiling slabs;
    uint8_t *buffers[2];
    uint64_t next; /* the slab to produce; the one before it is to be written */
    tuff_status written;
} production;

static tuff_status produce_slab(void *context)
{
    const production *p = context;
    block_input *input = p->input;
    uint64_t start[TUFF_MAX_DIMS], count[TUFF_MAX_DIMS];
    tiling_box(&p->slabs, p->next, start, count);
    return input->refusal = input->produce(input->context, start, count, p->buffers[p->next % 2]);
}

static tuff_status write_slab(void *context)
{
    production *p = context;
    block_job *job = p->job;
    uint64_t count[TUFF_MAX_DIMS], first = job->first_at_hand;
    tiling within;
    view cells;
    tiling_box(&p->slabs, p->next - 1, job->block.origin, count);
    tiling_init(&within, p->slabs.ndim, count, job->block.tiling.tile);
    view_dense(&cells, p->buffers[(p->next - 1) % 2], job->block.type, within.ndim, count);
    job->block.cells = &cells;
    /* Either way for all of the slabs: staging leaves a piece open from one to the next. */
    p->written = (needs_no_staging(job, p->slabs.tile) ? write_directly : stage_tiles)(
        job, first, first + within.tiles);
    job->block.cells = NULL;
    job->first_at_hand += within.tiles;
    return p->written;
}

/* The producer stays on the caller's thread, which may have a current device or Python's state. */
static tuff_status write_produced(block_job *job, block_input *input)
{
    block_writer *w = job->writer;
    int ndim = job->block.tiling.ndim;
    uint64_t shape[TUFF_MAX_DIMS], size = type_size(job->block.type);
    uint64_t bytes = min_u64(SLAB_BYTES, w->memory / 16);
    choose_run_tile(ndim, input->count, job->block.tiling.tile, bytes / size, shape);
    bytes = divide_up(max_u64(bytes, box_cells(ndim, shape) * size), CACHE_LINE) * CACHE_LINE;
    TRY(host_buffer_reserve(&w->slabs, input->space, 2 * bytes));
    production p = {job, input, .buffers = {w->slabs.data, w->slabs.data + bytes}};
    tiling_init(&p.slabs, ndim, input->count, shape);
    tuff_status rc = produce_slab(&p);
    while (rc == TUFF_OK && ++p.next < p.slabs.tiles)
        rc = run_beside(write_slab, produce_slab, &p, bytes);
    if (p.written != TUFF_OK)
        input->refusal = TUFF_OK;
    return rc == TUFF_OK ? write_slab(&p) : rc;
}

static void start_job(block_job *job, block_writer *w, const block_input *input,
                      const tile_settings *settings)
{
    cut_block(&job->block, input->def, input->count, settings);
    job->writer = w;
    job->incremental = settings->incremental;
    w->sharing.may_share |= settings->incremental;
    job->block.cells = input->cells;
    job->first_at_hand = 0;
    job->open = (piece){0};
    job->record = (block_record){
        .tiled = job->block.tiling.tiles > 1,
        .codec = (uint8_t)settings->coding.codec,
        .subfile = w->subfile->number,
        .first_piece = ITEM_COUNT(piece, &w->lists.pieces),
        .tile_at = ITEM_COUNT(uint64_t, &w->lists.tile_shapes),
    };
    if (job->record.tiled)
        put_bytes(&w->lists.tile_shapes, job->block.tiling.tile,
                  (size_t)input->def->ndim * sizeof(uint64_t));
    w->tiles.size = 0;
}

/* A failure here is the writer's, and counts more than a producer's refusal. */
static tuff_status end_extent(block_writer *w, block_input *input)
{
    tuff_status rc = flush_staged(w);
    if (rc != TUFF_OK)
        input->refusal = TUFF_OK;
    return rc;
}

/* A block that is one raw tile, stored as it lies. The way of the others would take as long again
 * as its bytes do. */
static tuff_status put_plain_tile(block_writer *w, const block_input *input, size_t cells,
                                  buffer *records)
{
    size_t bytes = cells * type_size(input->def->type), offset = w->staged.size;
    size_t first_piece = ITEM_COUNT(piece, &w->lists.pieces);
    const void *tile = input->cells->data;
    put_bytes(&w->staged, tile, bytes);
    piece *only = buffer_extend(&w->lists.pieces, sizeof *only);
    pending_block *block = buffer_extend(&w->blocks, sizeof *block);
    if (w->staged.failed || !only || !block)
        return out_of_memory();
    *only = (piece){.tiles = 1,
                    .offset = offset,
                    .bytes = bytes,
                    .checksum = checksum(tile, bytes),
                    .is_staged = true};
    *block =
        (pending_block){{.subfile = w->subfile->number, .first_piece = first_piece, .pieces = 1},
                        input->def,
                        records};
    block->record.range = range_of(input->def->type, tile, cells);
    return w->staged.size >= flush_size(w) ? flush_staged(w) : TUFF_OK;
}

static tuff_status put_tiles(block_writer *w, block_input *input, const tile_settings *settings,
                             buffer *records)
{
    block_job job;
    start_job(&job, w, input, settings);
    int ndim = input->def->ndim;
    job.drains = is_large(&job, input->count) && w->is_local && !w->subfile->shared_end;
    tuff_status rc;
    if (!input->cells)
        rc = write_produced(&job, input);
    else if (needs_no_staging(&job, input->count) &&
             view_is_dense(input->cells, ndim, input->count))
        rc = write_directly(&job, 0, job.block.tiling.tiles);
    else
        rc = stage_tiles(&job, 0, job.block.tiling.tiles);
    /* Between puts, a frame can take the subfile's next bytes. */
    if (w->drained && (rc == TUFF_OK || input->refusal != TUFF_OK))
        TRY(end_extent(w, input));
    TRY(rc);
    meter *m = settings->coding.codec == CODEC_NONE ? NULL : w->subfile->folder->meter;
    if (m)
        m->counts[BYTES_OPERATOR] += box_cells(ndim, input->count) * type_size(job.block.type);
    put_bytes(&w->blocks, &(pending_block){job.record, input->def, records}, sizeof(pending_block));
    TRY(buffer_status(&w->lists.tile_shapes));
    return buffer_status(&w->blocks);
}

tuff_status block_writer_put(block_writer *w, block_input *input, const tile_settings *settings,
                             buffer *records)
{
    const definition *def = input->def;
    uint64_t cells = box_cells(def->ndim, input->count);
    bool is_plain = cells * type_size(def->type) <= settings->tile_bytes &&
                    settings->coding.codec == CODEC_NONE && !settings->incremental &&
                    input->cells && view_is_dense(input->cells, def->ndim, input->count) &&
                    !has_loose_bytes(def->type);
    return is_plain ? put_plain_tile(w, input, cells, records)
                    : put_tiles(w, input, settings, records);
}

/* The write has pushed the variables out of the cache. A buffer comes first, and then its end. */
static void look_ahead(const pending_block *block, size_t blocks_left)
{
    enum { NEAR = 4, FAR = 8 };
    if (blocks_left <= FAR)
        return;
    __builtin_prefetch(block[FAR].def);
    __builtin_prefetch(block[FAR].records, 1);
    prefetch_address((uintptr_t)block[NEAR].records->data + block[NEAR].records->size);
}

tuff_status block_writer_flush(block_writer *w)
{
    TRY(flush_staged(w));
    meter *m = w->subfile->folder->meter;
    uint64_t stored = 0;
    for (size_t i = 0; i < ITEM_COUNT(pending_block, &w->blocks); i++) {
        const pending_block *block = &ITEMS(pending_block, &w->blocks)[i];
        look_ahead(block, ITEM_COUNT(pending_block, &w->blocks) - i);
        put_block_record(block->records, block->def, &block->record, &w->lists);
        TRY(buffer_status(block->records));
        for (size_t j = 0; j < block->record.pieces; j++)
            stored += ITEMS(piece, &w->lists.pieces)[block->record.first_piece + j].bytes;
    }
    w->sharing.stored_bytes += stored;
    if (m)
        m->counts[BYTES_STORED] += stored;
    w->blocks.size = 0;
    return TUFF_OK;
}

tuff_status block_writer_seal(block_writer *w)
{
    TRY(block_writer_flush(w));
    TRY(remember_pieces(&w->known, &w->lists.pieces));
    block_writer_discard(w);
    return TUFF_OK;
}

void block_writer_discard(block_writer *w)
{
    w->staged.size = w->blocks.size = w->lists.pieces.size = w->lists.tile_shapes.size = 0;
    w->placed_pieces = w->drained = w->known.open.size = 0;
}

void block_writer_free(block_writer *w)
{
    free_workers(&w->workers);
    forget_pieces(&w->known);
    host_buffer_free(&w->slabs);
    buffer *own[] = {&w->slots,  &w->staged,       &w->tiles,
                     &w->blocks, &w->lists.pieces, &w->lists.tile_shapes};
    for (size_t i = 0; i < sizeof own / sizeof own[0]; i++)
        buffer_free(own[i]);
}
